// Stays beside the furnace, and burns whatever is put in it.

+stored(furnace, garbage, N) : N > 0 <- .print("burning piece ", N).

+finished : stored(furnace, garbage, N) <- .print("Mars is clean; pieces burnt: ", N).
+finished <- .print("Mars was clean already").
