// A clerk does the steps that it handles, for citizens who have the stamps that those need.

{ include("conversations.asl") }

seconds(Step, Usual / Pace)
   :- .my_name(Me) & .ontology(related(handles, Me, Step))
    & .ontology(property(Step, seconds, Usual)) & .ontology(property(Me, pace, Pace)).

// The quicker I would be done, the better.
utility(speed, _, assign(ticket(_, Step), executor, Me), U) :- .my_name(Me) & seconds(Step, S) & U = 60 / S.

lacks(Step, Stamps, Missing) :- .ontology(related(needs, Step, Missing)) & not .member(Missing, Stamps).

conversations::willing(_, process(Step, Stamps)) :- seconds(Step, _) & not lacks(Step, Stamps, _).

!next_please.

+!next_please : .my_name(Me) <- .send(usher, tell, free(Me)).

+!process(Step, _) : seconds(Step, Seconds)
   <- .wait(1000 * Seconds);
      .metric_add(stamps).
