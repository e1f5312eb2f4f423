// The bar's ontology with the values that benches/fit/fit_bar.py found. A juice takes two minutes.

// ---- People. An agent called waiter3 is an instance of waiter. ----

class(person, agent).
class(waiter, person).
class(customer, person).

relation(friend, person, person)[symmetric].   // drawn afresh for each seed
relation(sits_at, customer, seating_place).    // kept up to date by the world

property(waiter, speed, 2.4).
property(waiter, hands, 2).
property(waiter, earshot, 8.7).
property(waiter, order_time, 1).
property(waiter, pick_up_time, 1).
property(waiter, hand_over_time, 1).

property(customer, shortest_stay, 120).
property(customer, longest_stay, 240).

// ---- Products, with their shares of the orders ----

class(product).

instance(snack, product).    property(snack, breakfast, 0.0637).
instance(juice, product).    property(juice, breakfast, 0.012).
instance(coffee, product).   property(coffee, breakfast, 0.415).
instance(sandwich, product). property(sandwich, breakfast, 0.255).
instance(drink, product).    property(drink, breakfast, 0.191).
instance(pastry, product).   property(pastry, breakfast, 0.0637).

// ---- The kitchen ----

class(place).
class(desk, place).
class(serving_point, place).
class(dispenser, place).

relation(supplies, dispenser, product).

instance(cash_desk, desk).         property(cash_desk, x, 3).  property(cash_desk, y, 2).
instance(counter, serving_point).  property(counter, x, 5).    property(counter, y, 2).

// One waiter operates a dispenser at a time. It makes up to `capacity` products at once.
property(dispenser, y, 0).

instance(shelf, dispenser).  related(supplies, shelf, snack).
property(shelf, x, 0).  property(shelf, use_time, 3).  property(shelf, capacity, 21).

instance(juicer, dispenser).  related(supplies, juicer, juice).
property(juicer, x, 2).  property(juicer, use_time, 120).  property(juicer, capacity, 21).

instance(coffee_machine, dispenser).  related(supplies, coffee_machine, coffee).
property(coffee_machine, x, 4).  property(coffee_machine, use_time, 22).  property(coffee_machine, capacity, 21).

instance(grill, dispenser).  related(supplies, grill, sandwich).
property(grill, x, 6).  property(grill, use_time, 10).  property(grill, capacity, 21).

instance(fridge, dispenser).  related(supplies, fridge, drink).
property(fridge, x, 8).  property(fridge, use_time, 3).  property(fridge, capacity, 21).

instance(larder, dispenser).  related(supplies, larder, pastry).
property(larder, x, 10).  property(larder, use_time, 3).  property(larder, capacity, 21).

// ---- Where to sit ----

class(seating_place, place).
class(table, seating_place).

instance(bar, seating_place).  property(bar, x, 5).  property(bar, y, 2).  property(bar, seats, 20).

property(table, seats, 4).

instance(table1, table).   property(table1, x, 1).    property(table1, y, 5).
instance(table2, table).   property(table2, x, 4).    property(table2, y, 5).
instance(table3, table).   property(table3, x, 7).    property(table3, y, 5).
instance(table4, table).   property(table4, x, 10).   property(table4, y, 5).
instance(table5, table).   property(table5, x, 1).    property(table5, y, 8).
instance(table6, table).   property(table6, x, 4).    property(table6, y, 8).
instance(table7, table).   property(table7, x, 7).    property(table7, y, 8).
instance(table8, table).   property(table8, x, 10).   property(table8, y, 8).
instance(table9, table).   property(table9, x, 1).    property(table9, y, 11).
instance(table10, table).  property(table10, x, 4).   property(table10, y, 11).
instance(table11, table).  property(table11, x, 7).   property(table11, y, 11).
instance(table12, table).  property(table12, x, 10).  property(table12, y, 11).
instance(table13, table).  property(table13, x, 1).   property(table13, y, 14).
instance(table14, table).  property(table14, x, 4).   property(table14, y, 14).
instance(table15, table).  property(table15, x, 7).   property(table15, y, 14).
instance(table16, table).  property(table16, x, 10).  property(table16, y, 14).
