!visit.

+!visit
   <- .random(Delay);
      .wait(Delay * 50000);
      .send(waiter, achieve, order(tea)).

+served(Drink) <- .print("thanks for the ", Drink).
+sold_out(Drink) <- .print("no ", Drink, "? What a pity").
