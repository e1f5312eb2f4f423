// The usher gives out tickets, and matches the waiting citizens to all the free clerks at once.

handles(Clerk, Step) :- .ontology(related(handles, Clerk, Step)).

can_serve(Step) :- free(Clerk) & handles(Clerk, Step).
can_call :- ticket(_, Step) & can_serve(Step).
all_gone :- expected(Count) & .count(gone(_)) == Count.

!work.

+!work : fairness(F)
   <- .set_selection(probabilistic);
      .set_weights(utility, [waiting(F), speed(1 - F)]);
      while (not all_gone) {
         .wait(can_call | all_gone);
         if (can_call) { !call_next }
      }
      .print("closes the office after ", math.round(system.time / 60000), " minutes").

// The eight oldest tickets that can be served compete. One that is matched to a chair goes on waiting.
+!call_next
   <- .findall(ticket(Citizen, Step), ticket(Citizen, Step) & .count(can_serve(Step)) > 0, Latest);
      .reverse(Latest, Oldest);
      .findall(Ticket, .nth(Position, Oldest, Ticket) & Position < 8, Tickets);
      .findall(Who, free(Who) | .range(N, 1, .length(Tickets)) & Who = chair(N), Servers);
      .findall(Who, free(Who) | .member(ticket(Who, _), Tickets), Voters);
      .madem_decide(matchings(Tickets, Servers), Voters, [waiting, speed], Calls, report(View, _, _, _));
      for (.member(assign(ticket(Citizen, Step), executor, Clerk), Calls) & handles(Clerk, Step)) {
         .abolish(free(Clerk));
         .abolish(ticket(Citizen, _));
         .print("calls ", Citizen, " to ", Clerk, " for ", Step, ", going by ", View);
         .send(Citizen, tell, called(Clerk));
      }.
