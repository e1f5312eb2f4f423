// Prints the approvals that the winning projects have.

!decide.

+!decide : budget(Budget)
   <- .findall(item(Project, Cost), project(Project, Cost), Items);
      .madem_decide(subsets(Items, Budget), all, [approval], _, report(_, Welfare, [_], _));
      .print("= ", Welfare).
