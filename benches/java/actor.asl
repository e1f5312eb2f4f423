// Acts N times, and reads what it perceives each time.
!count(0).

+!count(N) : size(N) <- .send(judge, tell, done).
+!count(N) <- show(N + 1); ?shown(M); !count(M).
