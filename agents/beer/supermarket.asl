// Takes orders one at a time, fetches the beer from its shelves and carries it to the fridge.

{ include("walking.asl") }

orders(0).
taken(0).

@[atomic]
+!deliver(Count)[source(Customer)] : orders(Last) & fridge(X, Y)
   <- -+orders(Last + 1);
      for (.range(_, 1, Count)) { !fetch };
      !go(X, Y);
      for (.range(_, 1, Count)) { drop(beer) };
      .send(Customer, tell, delivered(Last + 1, Count)).

// The shelves are emptied row by row.
+!fetch : taken(N) & shelves(Left, Top, Width)
   <- !go(Left + N mod Width, Top + N div Width);
      pick(beer);
      -+taken(N + 1).
