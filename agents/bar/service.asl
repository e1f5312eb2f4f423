// How a waiter does its two tasks.

// ---- Use: queue for the dispenser, and keep it running while I have orders for it ----

+!tasks::perform(use(Dispenser, Customer))
   <- join_queue(Dispenser);
      go(Dispenser);
      wait_turn;
      load(Customer);
      !operate(Dispenser);
      leave_queue.

+!operate(Dispenser) : can_load(Dispenser, Customer)
   <- !tasks::take_along(use(Dispenser, Customer));
      load(Customer);
      !operate(Dispenser).
+!operate(Dispenser) : tasks::current(_)
   <- .wait(can_load(Dispenser, _) | not tasks::current(_));
      !operate(Dispenser).
+!operate(_).

can_load(Dispenser, Customer)
   :- tasks::queued(use(Dispenser, Customer))
    & capacity(Dispenser, Capacity) & .count(tasks::current(_)) < Capacity.

+ready(Customer) <- !tasks::finish(use(_, Customer)).

// ---- Give: fetch the product, and another if I have a hand for it ----

+!tasks::perform(give(Product, Customer))
   <- !fetch(Product, Customer);
      go(counter);
      while (tasks::current(give(Held, Owner))) {
         hand_over(Owner);
         !tasks::finish(give(Held, Owner));
      }.

+!fetch(Product, Customer) : supplies(Dispenser, Product) & hands(Hands)
   <- go(Dispenser);
      pick_up(Customer);
      if (tasks::queued(give(Next, Other)) & .count(tasks::current(_)) < Hands) {
         !tasks::take_along(give(Next, Other));
         !fetch(Next, Other);
      }.
