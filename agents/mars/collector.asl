// Searches the ground row by row. It takes each piece of garbage to the furnace, and then goes on
// from where it found it.

garbage_here :- at(X, Y) & item(garbage, X, Y).

!search.

+!search : grid_size(Width, Height)
   <- for (.range(Y, 0, Height - 1) & .range(Step, 0, Width - 1)) {
         // Odd rows are walked backwards.
         if (Y mod 2 == 0) { !clean(Step, Y) } else { !clean(Width - 1 - Step, Y) }
      };
      .print("I have searched everywhere");
      .send(burner, tell, finished).

+!clean(X, Y) : not at(X, Y) <- !go(X, Y); !clean(X, Y).
+!clean(X, Y) : garbage_here & place(furnace, FX, FY)
   <- .print("garbage at ", X, ",", Y);
      !grab;
      !go(FX, FY);
      drop(garbage);
      !clean(X, Y).
+!clean(_, _).

// The gripper is unreliable, so the robot tries until it holds the garbage.
+!grab : grip(Chance) & .random(Draw) & Draw < Chance <- pick(garbage).
+!grab <- skip; .print("it slipped"); !grab.

+!go(X, Y) : at(X, Y).
+!go(X, Y) <- move_towards(X, Y); !go(X, Y).
