// Prints the skill with which the tasks are done.

!decide.

+!decide : .all_names(Names) & .delete(host, Names, Workers)
   <- .findall(Task, .range(Task, 1, .length(Workers)), Tasks);
      .madem_decide(matchings(Tasks, Workers), Workers, [skill], _, report(_, Welfare, [_], _));
      .print("= ", Welfare).
