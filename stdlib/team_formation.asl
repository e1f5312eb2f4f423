// Teams of two, between agents whose goals are fully related: one goal holds all of the other.
//
// !aim_at(Goal) sets this agent's goal, a list of facts. Goals are compared in every dialogue,
// which ends in mate(Other) or in declined(Other, Relation). A mate's mate is not a mate.

{ include("dialogues.asl") }

to_tell(goal(Goal)) :- own_goal(Goal).

// The mates hear of a new goal, and both sides decide again.
+!aim_at(Goal) : own_goal(Goal).
+!aim_at(Goal) <-
    -+own_goal(Goal);
    .findall(Mate, mate(Mate), Mates);
    for (.member(Mate, Mates) & goal_of(Mate, Theirs)) {
        !mention(Mate, goal(Goal));
        !compare_goals(Mate, Theirs);
    }.

+heard(Other, goal(Theirs)) <-
    -goal_of(Other, _);
    +goal_of(Other, Theirs);
    !compare_goals(Other, Theirs).

+!compare_goals(Other, Theirs) : own_goal(Mine) & planner.match(Mine, Theirs, fully_related) <-
    -declined(Other, _);
    +mate(Other).
+!compare_goals(Other, Theirs) : own_goal(Mine) & planner.match(Mine, Theirs, Relation) <-
    -mate(Other);
    -declined(Other, _);
    +declined(Other, Relation).
+!compare_goals(_, _).
