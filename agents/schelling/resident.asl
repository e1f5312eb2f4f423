// A resident stays if enough of its neighbours are of its own group, and otherwise moves.

!join.
+!join : .my_number(N) <- +group(N mod 2).

+step : group(G) & wants(Needed, Radius) & .count_near(Radius, group(G), Alike) & Alike >= Needed
   <- +happy.
+step : happy <- -happy; jump.
+step <- jump.
