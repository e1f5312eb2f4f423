// What Luke and Paul share. Both see the same yard in a beat, so they push in the same beat.

cornered :- distance(luke, john, L) & L <= 1.5 & distance(paul, john, P) & P <= 1.5.

+!bully : cornered <- push(john).
+!bully <- step_towards(john); !bully.
