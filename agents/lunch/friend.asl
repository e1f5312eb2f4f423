// What every friend knows and wants. Their tastes, budgets and breaks are in tertulia.toml.
// A friend needs no plan to take part in a decision: its utility rules answer for it.

// place(Name, Euros, MinutesOnFoot)
place(pizzeria,    11,  6).
place(sushi_bar,   18, 12).
place(canteen,      6,  4).
place(curry_house, 12,  9).

// utility(View, WhoAsks, Option, U): three points of view, each from 0 to 1.
// Where no rule gives a value, as for a place beyond the budget, it is 0.
utility(taste, _, Place, Mark / 10)
   :- likes(Place, Mark).

utility(price, _, Place, 1 - Euros / Budget)
   :- place(Place, Euros, _) & budget(Budget) & Euros < Budget.

utility(distance, _, Place, 1 - Minutes / Patience)
   :- place(Place, _, Minutes) & would_walk(Patience) & Minutes < Patience.

+lunch_at(Place) : likes(Place, Mark) & Mark >= 8 <- .print("The ", Place, "! My kind of place.").
+lunch_at(Place) : likes(Place, Mark) & Mark >= 4 <- .print("The ", Place, " will do.").
+lunch_at(Place)                                  <- .print("The ", Place, "? Only for the company.").
