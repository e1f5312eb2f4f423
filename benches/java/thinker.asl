// Computes a Fibonacci number with sub-goals N times, and acts once for each.
!think(0).

+!think(N) : size(N) <- .send(judge, tell, done).
+!think(N) <- !fibonacci(18, F); F == 2584; show(N + 1); ?shown(M); !think(M).

+!fibonacci(N, N) : N < 2.
+!fibonacci(N, F) <- !fibonacci(N - 1, A); !fibonacci(N - 2, B); F = A + B.
