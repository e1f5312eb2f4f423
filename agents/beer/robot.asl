// Brings beer from the fridge, orders more when it takes the last, and obeys the doctor.

{ include("walking.asl") }

served(0).

beer_here :- at(X, Y) & item(beer, X, Y).

+!serve[source(Owner)] : served(N) & limit(Limit) & N >= Limit
   <- .print("the doctor allows only ", Limit, " a day");
      .send(Owner, tell, refused("Doctor's orders")).

+!serve[source(Owner)] : served(N) & fridge(FX, FY) & table(X, Y)
   <- !go(FX, FY);
      .wait(beer_here);
      pick(beer);
      !restock;
      !go(X, Y);
      drop(beer);
      -+served(N + 1);
      .print("here is beer ", N + 1);
      .send(Owner, achieve, drink).

+!restock : not beer_here & batch(N)
   <- .print("the fridge is empty, so I order ", N);
      .send(supermarket, achieve, deliver(N)).
+!restock.

+delivered(Order, N) <- .print("order ", Order, " has come, with ", N, " beers").
