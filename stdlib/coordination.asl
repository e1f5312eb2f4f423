// Passing tasks within a group, by first-price sealed-bid auction. The winner is committed: it
// cannot auction the task again, and it reports the result to the task's owner.
//
// An owner calls        !coordination::auction(Task, Group, Views, Winner)
// and gets the event    +coordination::result(Task, Result, Winner).
// A member bids with    utility(View, Owner, assign(Task, executor, Member), U),
// has a plan for        +!coordination::take_on(Task),
// and in the end calls  !coordination::report(Task, Result).

{ begin namespace(coordination) }

// ---- The owner ----

+!auction(Task, Group, Views, Winner)
   <- !options(Task, Group, Options);
      .madem_decide(Options, Group, Views, Choice);
      !award(Choice, Winner).

// Keeping the task comes first, so it wins a tie.
+!options(Task, _, _) : committed(Task, _) | awarded(Task, _)
   <- .concat(Task, " has been auctioned already", Why);
      .fail(error(already_auctioned), error_msg(Why)).
+!options(Task, Group, [[assign(Task, executor, Me) | Kept] | Passes])
   :  .my_name(Me) & successors(Me, Group, Others) & keeping(Task, Kept) & passing(Task, Passed)
   <- .findall([assign(Task, executor, Other) | Passed], .member(Other, Others), Passes).

// An owner can say what else would follow from either choice, for bidders' pair utilities.
keeping(Task, [Sequel]) :- if_kept(Task, Sequel).
keeping(_, []).

passing(Task, [Sequel]) :- if_passed(Task, Sequel).
passing(_, []).

// Each owner starts from the member after itself, or ties would all go to one member.
successors(Me, Group, Others)
   :- .nth(Mine, Group, Me)
    & .findall(Other, .nth(I, Group, Other) & I > Mine | .nth(I, Group, Other) & I < Mine, Others).
successors(_, Group, Group).

+!award([assign(Task, executor, Me) | _], Me) : .my_name(Me)
   <- +awarded(Task, Me);
      +committed(Task, Me);
      !take_on(Task).
+!award([assign(Task, executor, Winner) | _], Winner)
   <- .send(Winner, achieve, ::accept(Task));
      +awarded(Task, Winner);
      .add_favour(to, Winner).

+!close(Task, Result) : awarded(Task, Winner)
   <- -awarded(Task, Winner);
      .signal({ +::result(Task, Result, Winner) }).

// ---- The winner ----

+!accept(Task)[source(Owner)]
   <- .add_favour(from, Owner);
      +committed(Task, Owner);
      !take_on(Task).

+!report(Task, Result) : committed(Task, Owner)
   <- -committed(Task, Owner);
      .send(Owner, achieve, ::close(Task, Result)).

{ end }
