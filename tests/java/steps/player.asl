!play.

+!play : .my_name(player1) <- for (.range(_, 1, 3)) { .wait(50); move; ?moves(N); .print(N) }; .stopMAS.
+!play <- move; !play.
