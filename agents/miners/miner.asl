// A miner does the jobs that it is given, and explores when it has none.

// Speed: the nearer the find and the fewer jobs in hand, the better.
utility(speed, _, assign(fetch(X, Y), digger, Me), U) :-
    .my_name(Me) & at(MyX, MyY) & grid.distance(MyX, MyY, X, Y, Steps) &
    .count(job(_, _), Jobs) & U = 10 / (10 + Steps + 20 * Jobs).

// Fairness: the less a miner has been given so far, the better.
utility(fairness, _, assign(_, digger, Me), U) :-
    .my_name(Me) & .count(job(_, _), Jobs) & .count(fetched(_, _), Done) &
    U = 1 / (1 + Jobs + Done).

boss_of(X, Boss) :- .ontology(property(Boss, columns, [First, Last])) & X >= First & X <= Last.

!work.

+item(gold, X, Y) : boss_of(X, Boss) <- .send(Boss, achieve, allocate(X, Y)).

+!work : remaining(gold, 0).
+!work : job(X, Y) <- !fetch(X, Y); !work.
+!work <- !explore; !work.

+!fetch(X, Y) : place(depot, DepotX, DepotY)
   <- !go(X, Y);
      pick(gold);
      !go(DepotX, DepotY);
      drop(gold);
      .abolish(job(X, Y));
      +fetched(X, Y);
      .print("brings in the gold from (", X, ", ", Y, ")").

+!go(X, Y) : at(X, Y).
+!go(X, Y) <- move_towards(X, Y); !go(X, Y).

// One step towards a random spot, so that a new job never waits long.
+!explore : heading(X, Y) & at(MyX, MyY) & grid.distance(MyX, MyY, X, Y, Steps) & Steps > 0
   <- move_towards(X, Y).
+!explore : grid_size(Width, Height)
   <- -+heading(math.floor(math.random(Width)), math.floor(math.random(Height))).
