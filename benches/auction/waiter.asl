// Ten waiters each decide N times who does a job: ten allocations, three views, ten bidders.
{ include("decide.asl") }

staff([waiter1, waiter2, waiter3, waiter4, waiter5, waiter6, waiter7, waiter8, waiter9, waiter10]).

seat(Name, K) :- staff(Staff) & .nth(K, Staff, Name).

utility(speed, _, assign(job(J), executor, Me), U) :- me(Me, K) & U = (J * (K + 3) + K) mod 11.
utility(rest, _, assign(job(J), executor, Me), U) :- me(Me, K) & U = (J * 5 + K * K) mod 23.
utility(company, Asker, assign(job(J), executor, Asker), U)
   :- friend(Asker) & me(_, K) & U = (J + K) mod 7.

!join.

+!join : .my_name(Me) & seat(Me, K)
   <- +me(Me, K);
      for (seat(Other, L) & Other \== Me & (K + L) mod 3 == 0) { +friend(Other) }
      .send(host, tell, ready).

+!work(Jobs) : staff(Staff) & me(Me, _)
   <- !prepare;
      .findall(Other, .member(Other, Staff) & Other \== Me, Others);
      !work(Jobs, Me, Staff, Others, 0).

+!work(0, _, _, _, Sum) <- .send(host, tell, done(Sum)).
+!work(J, Me, Staff, Others, Sum)
   <- Next = assign(job(J - 1), executor, Me);
      .findall([assign(job(J), executor, Other), Next], .member(Other, Others), Passes);
      !decide([[assign(job(J), executor, Me)] | Passes], Staff, [assign(_, _, Who) | _]);
      .nth(K, Staff, Who);
      !work(J - 1, Me, Staff, Others, Sum + J * K).
