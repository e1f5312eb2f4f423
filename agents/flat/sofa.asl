// With `--set sofa=true` there is a sofa to move, and that takes two.

operator(carry(sofa, From, To),
         [at(Me, From), empty_handed(Me), in(sofa, From), door(From, To)],
         [at(Me, To), in(sofa, To)],
         [at(Me, From), in(sofa, From)],
         agents(2)) :- .my_name(Me).

in(sofa, Room) :- sofa(Room).

// Only one who wants it moved leads. To the others' planners, carrying is just a way to the next room.
planner_option(team(1)) :- sofa(_) & not wants(in(sofa, _)).

candidate(Other) :- .my_name(Me) & at(Me, Room) & at(Other, Room) & Other \== Me.

// The others go round the flat as fast as the leader would, so it first waits for one to come by.
+!seek_partners(_) <-
    .wait(unasked(_) | pledged(_, _), 20000, _);
    if (not unasked(_) & not pledged(_, _)) { !look_around }.

+!take_position(_) <- reach(sofa).

/* What becomes of the first partner */

// The first request says so, which lets the one who hears it play its part.
to_tell(first_request) :- inviting(Other, _) & dialogue(Other, _) & not asked_before.

+heard(_, first_request) : first_partner(Fate) <- +fate(Fate).

unwilling(_, _) :- fate(refuses).

+in_position(_) : fate(leaves) <-
    .print("has second thoughts");
    -fate(leaves);
    .abolish(pledged(_, _)).

+cue(_) : fate(dies) & .my_name(Me) <-
    .wait(4000);
    .print("collapses on the way");
    .kill_agent(Me).

/* Telling the story */

+partner(Other) : leading(Task) <- +asked_before; .print("recruits ", Other, " to ", Task).
+refusal(Other, _) <- +asked_before; .print("is refused by ", Other).
+lost(Other, _) <- .print("has lost ", Other, " as a partner").
+broken_off(Task, Why) <- .print("breaks off ", Task, ": ", Why).
+sofa(Room) : leading(_) <- .print("has got the sofa into ", Room).
