// The usher gives out tickets, and matches all the waiting citizens to the free clerks at once.

handles(Clerk, Step) :- .ontology(related(handles, Clerk, Step)).

can_call :- ticket(_, Step) & free(Clerk) & handles(Clerk, Step).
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

// A citizen who is matched to one of the chairs goes on waiting.
+!call_next
   <- .findall(ticket(Citizen, Step), ticket(Citizen, Step), Latest);
      .reverse(Latest, Tickets);
      .findall(Who, free(Who) | .range(N, 1, .length(Tickets)) & Who = chair(N), Servers);
      .findall(Who, free(Who) | ticket(Who, _), Voters);
      .madem_decide(matchings(Tickets, Servers), Voters, [waiting, speed], Calls, report(View, _, _, _));
      for (.member(assign(ticket(Citizen, Step), executor, Clerk), Calls) & handles(Clerk, Step)) {
         .abolish(free(Clerk));
         .abolish(ticket(Citizen, _));
         .print("calls ", Citizen, " to ", Clerk, " for ", Step, ", going by ", View);
         .send(Citizen, tell, called(Clerk));
      }.
