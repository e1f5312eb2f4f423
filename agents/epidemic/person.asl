// A person worries once as many friends have said that they are ill as their nerve can bear.
sick_friends(N) :- .count(sick(_), N).
worried :- sick_friends(N) & nerve(Limit) & N >= Limit.

danger(P) :- worried & risk(Full, Care) & P = Full * (1 - Care).
danger(P) :- risk(P, _).

+day(Day) : role(warden) & Day mod 7 == 0 <- !!vote(Day + 7); !live(Day).
+day(Day) : state(ill) | closed(Day) <- !live(Day).

+!live(Day) : closed(Until) & Until <= Day <- -closed(Until); !live(Day).
+!live(_) : state(ill) & math.random < 0.1 <- -+state(recovered); !tell_friends(untell).
+!live(_) : state(ill) & not closed(_) & .pick_near(links, true, Friend) <- .send(Friend, signal, visit).
+!live(_).

+visit : state(susceptible) & not closed(_) & danger(P)
   <- if (math.random < P) { -+state(ill); !tell_friends(tell) }.

+!tell_friends(News) : .my_name(Me) & .all_near(links, true, Friends) <- .send(Friends, News, sick(Me)).

// A neighbourhood is everybody within two links of a warden. It weighs health against trade.
utility(health, _, close, N) :- sick_friends(N).
utility(trade, _, stay_open, 0.3).

+!vote(Until) : .all_near(links(2), true, Neighbours)
   <- .metric_add(closures, 0);
      .madem_decide([stay_open, close], Neighbours, [health, trade], Choice);
      if (Choice == close) { .metric_add(closures); .send(Neighbours, signal, close(Until)) }.

+close(Until) <- -+closed(Until).
