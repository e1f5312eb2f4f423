// A mechanic auctions the repairs that customers bring, and works through those that it wins.

{ include("tasks.asl") }
{ include("coordination.asl") }
{ include("reciprocity.asl") }
{ include("conversations.asl") }

team([ana, bo, chen]).

minutes(Part, 10) :- good_at(Part).
minutes(Part, 30) :- not good_at(Part).

// ---- Who takes a repair? ----

utility(speed, _, assign(repair(_, Part), executor, Me), U)
   :- .my_name(Me) & minutes(Part, Minutes)
    & U = 1 / (Minutes + 20 * .count(tasks::pending(_))).
utility(company, Owner, assign(_, executor, Me), 1) :- .my_name(Me) & friend(Owner).

+!receive(Repairs) : team(Team) & sociability(S)
   <- +reciprocity::sociability(S);
      for (.member(Repair, Repairs)) {
         !reciprocity::choose_view(speed, company, View);
         !coordination::auction(Repair, Team, [View], Winner);
         .print(Repair, " goes to ", Winner, ", for ", View, ".");
         .wait(60000);
      }.

+!coordination::take_on(Repair) <- !tasks::add(Repair).

+tasks::done(Repair) <- !coordination::report(Repair, mended).

+coordination::result(repair(Bicycle, _), mended, Winner)
   <- .print("The ", Bicycle, " bicycle is ready.");
      if (friend(Winner)) { !conversations::plan_meeting(Winner, 900000, 300000); }.

// ---- Doing a repair ----

tasks::steps(repair(Bicycle, wheel), [borrow(spoke_key), mend(wheel), test_ride(Bicycle)]).
tasks::steps(repair(Bicycle, Part), [mend(Part), test_ride(Bicycle)]).

+!tasks::perform(borrow(Tool)) : has(Tool).
+!tasks::perform(borrow(Tool))
   <- !conversations::ask_favour(bo, lend(Tool), 60000, Answer);
      .print("Bo, may I have the ", Tool, "? (", Answer, ")").
+!tasks::perform(mend(Part)) : minutes(Part, Minutes) <- .wait(Minutes * 60000).
+!tasks::perform(test_ride(_)) <- .wait(120000).

conversations::willing(_, lend(Tool)) :- has(Tool).

+!lend(_) <- .wait(10000).

// ---- Coffee with a friend who has helped, if I am free within a quarter of an hour ----

+!conversations::approach(_, _) <- .wait(tasks::idle).

+conversations::chatting(Friend, _) : reciprocity::credit(Friend, Credit)
   <- .print("Coffee with ", Friend, ". Favours in my credit: ", Credit, ".").

+conversations::lapsed(Friend) <- .print("No time for coffee with ", Friend, ".").
