finished(0).

@[atomic]
+done : finished(N) & agents(N + 1) <- .print("= ", N + 1); .stopMAS.
@[atomic]
+done : finished(N) <- -+finished(N + 1).
