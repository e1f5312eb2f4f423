// The states of goals that are suspended, resumed, dropped and ended from outside.
!main.
+!main <- !!outer(1); !pause; .suspend(job(1)); !pause; .suspend(job(1)); !pause;
          .resume(job(1)); !pause; .suspend(part(1)); .signal({ +go }); !pause;
          .resume(part(1)); !pause;
          !!outer(2); !pause; .succeed_goal(job(2)); !pause;
          !!outer(3); !pause; .drop_intention(job(3)); !pause;
          !!long; !pause; .succeed_goal(part(4)); !pause;
          ?slow(_); !pause; !count(0, _); !pause; .stopMAS.
+!pause <- for (.range(I, 1, 20)) { I > 0 }.

+!outer(I) <- !job(I); .print("= ", after(I)).
+!job(I) <- !part(I).
+!part(_) <- .wait({ +go }).
+!long <- !job(4); .print("= on").
+?slow(1) <- .wait(1).
+!count(N, R) : N < 2 <- !count(N + 1, R).
+!count(N, N).

^!job(I)[state(S)] <- .print("= ", [job(I), S]).
^!part(I)[state(waiting)[reason(wait(_)[go])]] <- .print("= ", [part(I), waits_for_go]).
^!part(I)[state(suspended)] <- .print("= ", [part(I), suspended]).
^!part(I)[state(S)[reason(R)]] <- .print("= ", [part(I), S, R]).
^!long[state(S)[reason(R)]] <- .print("= ", [long, S, R]).
^?slow(_)[state(S)] <- .print("= ", [slow, S]).
^!count(N, _)[state(S)] <- .print("= ", [count(N), S]).
