// A plan that ends with a suspension or a wait for an event takes one more step to end.
!caller. !other.
+!caller <- !sleep; .print("= a1"); .print("= a2"); !listen; .print("= a3"); .print("= a4");
            !watch; .print("= a5"); .print("= a6").
+!sleep <- .suspend.
+!listen <- .wait({ +go }).
+!watch <- .wait(open).
+!other <- !say(4); .resume(sleep); !say(8); .signal({ +go }); !say(8); +open; !say(6); .stopMAS.
+!say(N) <- for (.range(I, 1, N)) { .print("= ", I) }.
