// Which goals are told of a failure, and why they failed.
!main.
+!main <- for (.range(I, 1, 7)) { !!outer(I); !pause };
          !!outer(8); !pause; .fail_goal(job(8)); !pause;
          !!bare(1); !pause; !!bare(2); !pause;
          !!bare(3); !pause; .fail_goal(task(3)); !pause; .stopMAS.
+!pause <- for (.range(I, 1, 20)) { I > 0 }.

+!outer(I) <- !job(I); .print("= ", after(I)).
+!job(1) <- ?absent.
+!job(2) <- !unplanned.
+!job(3) <- 1 > 2.
+!job(4) <- .sort(1, _).
+!job(5) <- !part.
+!job(6) <- !_.
+!job(8) <- !nap.
-!job(I) <- .print("= ", handled(I)).

+!bare(I) <- !task(I); .print("= ", after(I)).
+!task(1) <- !part.
+!task(2) <- !unplanned.
+!task(3) <- !nap.

+!part <- .fail.
+!nap <- .suspend.

^!Goal[state(S)[reason(R)]]
   :  .member(Goal, [job(_), bare(_), task(_), part, nap, unplanned])
   <- .print("= ", [Goal, S, R]).
