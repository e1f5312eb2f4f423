// Works towards a goal one task at a time, and talks to whoever gets in the way.
//
// !pursue(Goal) needs operator/4 beliefs, and fails with error(no_plan) or error(out_of_budget).
// The agent may also believe:
//
//   interrupted(Task, Other)   Other spoilt the task that has just failed
//   planner_option(Option)     passed on to the planner, such as depth(6)
//   at_rest(Fact)              must hold too before the agent stops or waits
//   solitary                   it starts no dialogue, and so joins no team of its own accord

{ include("task_coordination.asl") }

// How many tasks may bring the goal no nearer, how many seconds the agent waits while it hears of
// no task, and how often it calls one who refuses to talk.
patience(tasks, 20).
patience(seconds, 10).
patience(calls, 3).

// Only the first answer counts, so that one written above the include replaces these.
beyond_patience(What, Count) :- .findall(Most, patience(What, Most), [Most | _]) & Count >= Most.

planning(Options) :-
    coordination(Shared) &
    .findall(Option, planner_option(Option), Own) &
    .concat(Own, [best_effort | Shared], Options).

+!pursue(Goal) <-
    planner.partition(Goal, Subgoals);
    .findall(Fact, .member(Subgoal, Subgoals) & .member(Fact, Subgoal), Facts);
    !aim_at(Facts);
    .findall(Fact, .member(Fact, Facts) | at_rest(Fact), Aim);
    -+progress(none, 0);
    while (not all_believed(Aim)) { !take_step(Aim) }.

/* Choosing */

+!take_step(_) : dialogue(_, _) <- .wait(not dialogue(_, _)).

// A short look ahead can go round in circles. A complete search gets out, or shows that nothing can.
+!take_step(Aim) : progress(_, Tasks) & beyond_patience(tasks, Tasks) & not trusted(_, _) <-
    ?planning(Options);
    -+progress(none, 0);
    planner.solve(Aim, _, [tasks(Plan) | Options]);
    !follow(Plan).

+!take_step(Aim) <-
    ?planning(Options);
    planner.next(Aim, Task, [outcome(Outcome), estimate(Estimate), gain(Gain) | Options]);
    if (Outcome == found & (Gain > 0 & in_free_subgoal(Task, Options) | must_act)) {
        !note_progress(Estimate);
        !attempt(Task, _);
    } elif (Outcome == found | Outcome == done | trusted(_, _)) {
        !stand_by(Aim);
    } else {
        // Asked for no outcome, the planner fails and says why.
        planner.next(Aim, _, Options);
    }.

// An agent with a mate can leave the work to it, and so takes only tasks that clearly help.
must_act :- not mate(_) | impatient | at_rest(Fact) & not Fact.

in_free_subgoal(_, _) :- not trusted(_, _).
in_free_subgoal(Task, Options) :-
    own_goal(Goal) &
    planner.partition(Goal, Subgoals) &
    .member(Subgoal, Subgoals) &
    not (.member(Fact, Subgoal) & touches_locked(Fact)) &
    planner.next(Subgoal, Task, [outcome(found), gain(Gain) | Options]) &
    Gain > 0.

// Any number is less than the atom `none`.
+!note_progress(Estimate) : progress(Lowest, _) & Estimate < Lowest <- -+progress(Estimate, 0).
+!note_progress(_) : progress(Lowest, Tasks) <- -+progress(Lowest, Tasks + 1).

/* Waiting */

situation(Aim, [Facts, Options]) :- planner.state(Aim, Facts) & coordination(Options).

// The mates may be elsewhere, or waiting too.
impatient :- quiet_for(Seconds) & beyond_patience(seconds, Seconds).

// Planning again is of no use until something has changed.
+!stand_by(Aim) : situation(Aim, Situation) <- !stand_by(Aim, Situation).

+!stand_by(Aim, Situation) <-
    .wait(1000);
    ?quiet_for(Seconds);
    -+quiet_for(Seconds + 1);
    if (impatient) {
        .abolish(c_belief(_, _));
    } elif (situation(Aim, Situation)) {
        !stand_by(Aim, Situation);
    }.

/* Doing */

+!follow([Task | Rest]) : not dialogue(_, _) & not touches_locked(Task) <-
    !attempt(Task, Outcome);
    if (Outcome == done) { !follow(Rest) }.
+!follow(_).

+!attempt(Task, Outcome) : operator(Task, Needs, Adds, Deletes) & all_believed(Needs) <-
    !announce(operator(Task, Needs, Adds, Deletes));
    !try_task(Task, Outcome);
    !announce_end;
    if (Outcome = spoilt_by(Other) & not solitary & patience(calls, Calls)) { !confer(Other, Calls) }.

// The task was planned on a promise that has yet to be kept.
+!attempt(_, too_early) <- .wait(1000).

+!try_task(Task, done) <- !perform(Task).

-!try_task(Task, spoilt_by(Other)) : interrupted(Task, Other).
-!try_task(_, spoilt) : doing(Operator) & not feasible(Operator).
-!try_task(_, _)[error(Error), error_msg(Message)] <-
    !announce_end;
    .fail(error(Error), error_msg(Message)).

// A task is an action in the world, unless a plan for this is written above the include.
+!perform(Task) <- Task.

// Mates have nothing to discuss: they announce their tasks anyway.
+!confer(Other, Calls) : mate(Other) | Calls == 0.
+!confer(Other, Calls) <-
    .wait(not dialogue(_, _));
    !converse(Other, Outcome);
    if (Outcome == refused | Outcome == busy) {
        .wait(1800);
        !confer(Other, Calls - 1);
    }.
