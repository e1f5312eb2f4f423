// The mayor chooses among all the sets of projects that the budget allows, without listing them.

to_try(Welfare) :- welfare(each) & .member(Welfare, [utilitarian, elitist, egalitarian, nash, leximin]).
to_try(Welfare) :- welfare(Welfare) & Welfare \== each.

!hold_vote.

+!hold_vote : budget(Budget) & .my_name(Me) & .all_names(Everybody)
   <- .findall(item(Project, Cost), project(Project, Cost), Items);
      .findall(Voter, .member(Voter, Everybody) & Voter \== Me, Voters);
      .print(.length(Voters), " voters, ", .length(Items), " projects and a budget of ", Budget);
      for (to_try(Welfare)) {
         .set_welfare(Welfare);
         .madem_decide(subsets(Items, Budget), Voters, [approval], Funded);
         !announce(Welfare, Funded, Voters);
      }.

+!announce(Welfare, Funded, Voters)
   <- .findall(Cost, .member(Project, Funded) & project(Project, Cost), Costs);
      .print(Welfare, " spends ", math.sum(Costs), " on ", Funded);
      .send(Voters, askOne, verdict(Funded, _, _), Verdicts);
      .setof(District, .member(verdict(_, District, _), Verdicts), Districts);
      for (.member(District, Districts)) {
         .findall(Count, .member(verdict(_, District, Count), Verdicts), Counts);
         .printf("  %-10s %3d of %3d voters get something, %.1f projects each", District,
                 .count(.member(N, Counts) & N > 0), .length(Counts), math.average(Counts));
      }
      .metric_set(left_out(Welfare), .count(.member(verdict(_, _, 0), Verdicts))).
