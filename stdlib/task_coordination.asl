// What other agents are doing, as far as it matters to this agent's plans.
//
// A c_belief(Other, Operator) is the task that Other said it has begun, as an operator with no
// variables. The task's arguments are locked, unless the agent believes shareable(Object).
// coordination(Options) makes the planner respect both.

{ include("team_formation.asl") }

coordination([after(Operators), locked(Objects)]) :-
    .findall(Operator, trusted(_, Operator), Operators) &
    .findall(Object, locked(Object), Objects).

trusted(Other, Operator) :- c_belief(Other, Operator) & feasible(Operator).

locked(Object) :- trusted(_, operator(Task, _, _, _)) & uses(Task, Object).

touches_locked(Task) :- uses(Task, Object) & locked(Object).

uses(Task, Object) :- Task =.. [_, _, Objects, _] & .member(Object, Objects) & not shareable(Object).

feasible(operator(_, Preconditions, _, _)) :- all_believed(Preconditions).

all_believed([]).
all_believed([Condition | Rest]) :- Condition & all_believed(Rest).

/* Telling */

// Anybody learns of the task in a dialogue; mates are told of every one.
to_tell(task(Operator)) :- doing(Operator).

+!announce(Operator) <-
    -+doing(Operator);
    if (mate(_)) { !!tell_mates(Operator) }.

+!tell_mates(Operator) : dialogue_time(talking, Time) <-
    .wait(Time);
    for (doing(Operator) & mate(Mate)) { !mention(Mate, task(Operator)) }.

+!announce_end <-
    -doing(_);
    for (mate(Mate)) { !mention(Mate, no_task) }.

/* Hearing */

// The seconds that this agent has spent waiting since it last heard of a task.
quiet_for(0).

// The first to announce is trusted: a later task that needs a locked object is not believed.
@[atomic]
+heard(Other, task(operator(Task, Preconditions, Adds, Deletes))) <-
    -+quiet_for(0);
    -c_belief(Other, _);
    if (not touches_locked(Task)) {
        ++c_belief(Other, operator(Task, Preconditions, Adds, Deletes));
    }.

+heard(Other, no_task) <- -c_belief(Other, _).

// A c_belief lasts until the agent perceives that its preconditions no longer hold.
+c_belief(Other, Operator) <-
    .wait(not trusted(Other, Operator));
    -c_belief(Other, Operator).
