stock(tea, 2).

available(Drink) :- stock(Drink, N) & N > 0.

+!order(Drink)[source(Guest)] : available(Drink)
   <- !brew(Drink);
      ?stock(Drink, N);
      -+stock(Drink, N - 1);
      .send(Guest, tell, served(Drink)).

+!order(Drink)[source(Guest)]
   <- .send(Guest, tell, sold_out(Drink)).

+!brew(Drink) <- .wait(60000).

+stock(Drink, N) : N < 0 <- .print("we owe the kitchen ", -N, " ", Drink).
