!start.

+!start
   <- .wait(300);
      post([p(3), p(1), ~q, p(2)]); .print(first); .print(second); .wait(100);
      .abolish(~q); .wait(100); post([r[sure(0.5)]]); .wait(100);
      ?r[sure(S), source(percept)]; .print(S, " ", .count(secret(_)));
      wipe; .wait(100);
      share("text"); .wait(1500); !refused; .stopMAS.

+!refused <- nonsense.
-!refused[error(E)] <- .print(E).

+p(N) <- .print("+p", N).
-p(N) <- .print("-p", N).
+~q <- .print("+~q").
