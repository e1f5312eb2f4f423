{ include("animal.asl") }

wolf.
needs(0).

+hunt : energy(E) <- wander; !feed(E - 1).

// Another wolf may get the same sheep first.
+!feed(E) : .pick_near(0, sheep, Sheep)
   <- catch(Sheep, Caught);
      if (Caught == true) { !live(E + 13) } else { !feed(E) }.
+!feed(E) <- !live(E).
