n(1). n(2). n(3).
big(N) :- n(N) & N > 1.

!start.

+!start : my.recall(N, big(N), Big)
   <- .print(Big); my.change; .wait(100);
      ?quiet; my.recall(M, n(M), Left); .print(Left);
      my.write(bob, news(1)); .wait(200); my.peek(news(X)); .print(X); .stopMAS.

+told(N)[source(S)] <- .print("+told ", N, " ", S).
-n(N) <- .print("-n ", N).
+quiet <- .print("there must be no event").
+!greet(Who) <- .print("hello ", Who).
