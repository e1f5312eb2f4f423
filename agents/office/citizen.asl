// A citizen comes for one procedure, and queues for each of its steps.

{ include("tasks.asl") }
{ include("conversations.asl") }

// The longer I have waited, the more I want any clerk who can help me.
utility(waiting, _, assign(ticket(Me, Step), executor, Clerk), U)
   :- .my_name(Me) & waiting_since(Then) & .ontology(related(handles, Clerk, Step))
    & U = 1 + (system.time - Then) / 60000.

tasks::steps(visit(Procedure), [walk(hall), Procedure, walk(door)]).
tasks::steps(Procedure, Steps) :- .atom(Procedure) & .ontology(property(Procedure, steps, Steps)).

!arrive.

+!arrive : prepared(Chance)
   <- .wait(math.random(300000));
      if (math.random < Chance) { +stamp(address) }
      .findall(Procedure, .ontology(instance(Procedure, procedure)), Procedures);
      .shuffle(Procedures, [Mine | _]);
      .print("comes about a ", Mine);
      !tasks::add(visit(Mine)).

+tasks::done(visit(Procedure)) : .my_name(Me)
   <- .print("has settled the ", Procedure);
      .metric_add(settled);
      .send(usher, tell, gone(Me)).

+!tasks::perform(walk(Place)) <- !walk(Place).
+!tasks::perform(Step) <- !get_stamp(Step).

+!walk(Place) : place(Place, X, Y) <- while (not at(X, Y)) { move_towards(X, Y) }.

+!get_stamp(Step)
   <- !queue(Step, Clerk);
      .ontology(property(Clerk, desk, Desk));
      !walk(Desk);
      .findall(Stamp, stamp(Stamp), Stamps);
      !conversations::ask_favour(Clerk, process(Step, Stamps), 3600000, Answer);
      !conclude(Answer, Clerk, Step, Stamps).

+!conclude(done, Clerk, Step, _) <- +stamp(Step); !leave(Clerk).
+!conclude(refused, Clerk, Step, Stamps)
   <- .send(Clerk, askOne, lacks(Step, Stamps, _), lacks(_, _, Missing));
      .print("is turned away by ", Clerk, " for lack of the ", Missing, " stamp");
      .metric_add(turned_away);
      !leave(Clerk);
      !get_stamp(Missing);
      !get_stamp(Step).

+!queue(Step, Clerk) : .my_name(Me)
   <- +waiting_since(system.time);
      .send(usher, tell, ticket(Me, Step));
      .wait(called(_));
      ?called(Clerk);
      .abolish(called(_));
      -waiting_since(Then);
      .metric_sample(wait, (system.time - Then) / 1000).

+!leave(Clerk) <- .send(Clerk, achieve, next_please); !walk(hall).
