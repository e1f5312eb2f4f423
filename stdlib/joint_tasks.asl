// Tasks that take several agents: operator(Task, Preconditions, Adds, Deletes, agents(N)).
//
// The agent whose plan has such a task leads it. It recruits partners in dialogues, all of them get
// ready, and they start together. Each needs the operator, written with its own name.
//
//   candidate(Other)          somebody whom the leader can ask now
//   unwilling(Leader, Task)   this agent refuses
//   +!seek_partners(Task)     what the leader does when nobody is left to ask
//   +!take_position(Task)     where to stand, once the preconditions hold
//
// A partner believes pledged(Leader, Task), and withdraws by removing that. !pursue keeps pledges.
// An agent that is pursuing nothing calls !help.

// How often a leader looks for partners, and asks whether they are ready. Then the seconds that a
// partner waits, that the task may take, and for which a leader who found nobody plans alone.
patience(searches, 12).
patience(roll_calls, 15).
patience(waiting, 90).
patience(acting, 60).
patience(alone, 20).

patience_ms(What, 1000 * Seconds) :- .findall(Most, patience(What, Most), [Seconds | _]).

planner_option(team(1)) :- short_handed.

// What this agent must see to itself: the preconditions that name it.
own_part(Task, Part) :-
    operator(Task, Needs, _, _, _) & .my_name(Me) &
    .findall(Need, .member(Need, Needs) & Need =.. [_, _, Objects, _] & .member(Me, Objects), Part).

/* The leader */

+!attempt(Task, Outcome) : operator(Task, Needs, _, _, agents(Count)) & all_believed(Needs) <-
    +leading(Task);
    !lead(Task, Count - 1, Outcome);
    !disband.

+!lead(Task, Wanted, Outcome) <-
    !recruit(Task, Wanted, 0);
    if (.count(partner(_)) < Wanted) {
        Outcome = short_handed;
    } else {
        !meet(Task);
        !roll_call(Task, 0);
        if (.count(partner(_)) < Wanted) {
            !lead(Task, Wanted, Outcome);
        } else {
            for (partner(Other)) { !mention(Other, start(Task)) }
            !do_together(Task, Outcome);
        }
    }.

// It could not get ready itself, so it plans again.
-!lead(_, _, spoilt) <- .wait(1000).

unasked(Other) :- candidate(Other) & not partner(Other) & not passed_over(Other).

// Whoever has let the leader down is asked again only when it has looked for others.
+!recruit(_, Wanted, _) : .count(partner(_)) >= Wanted | pledged(_, _).
+!recruit(Task, Wanted, Searches) : dialogue(_, _) <-
    .wait(not dialogue(_, _));
    !recruit(Task, Wanted, Searches).
+!recruit(Task, Wanted, Searches) : unasked(Other) <-
    !invite(Other, Task);
    !recruit(Task, Wanted, Searches).
+!recruit(_, _, Searches) : beyond_patience(searches, Searches) <-
    +short_handed;
    !!try_again_later.
+!recruit(Task, Wanted, Searches) <-
    !seek_partners(Task);
    if (Searches mod 4 == 3) { .abolish(passed_over(_)) }
    !recruit(Task, Wanted, Searches + 1).

+!try_again_later : patience_ms(alone, Time) <- .wait(Time); -short_handed.

to_tell(request(Task)) :- inviting(Other, Task) & dialogue(Other, _).

+!invite(Other, Task) <-
    +inviting(Other, Task);
    !converse(Other, Outcome);
    if (Outcome == talked) {
        .wait(not inviting(Other, _), 100, _);
    } elif (Outcome \== unheard) {
        // One of the two was in another dialogue.
        .wait(1000);
    }
    -inviting(Other, Task);
    if (not partner(Other) & .member(Outcome, [talked, unheard])) { +passed_over(Other) }.

+heard(Other, agreed(Task)) : leading(Task) <- +partner(Other); -inviting(Other, Task).
+heard(Other, refused(Task)) <- +refusal(Other, Task); -refusal(Other, Task); -inviting(Other, Task).

// Asks until all are ready. One who is still silent or not ready in the end is dropped.
+!roll_call(Task, Rounds) <-
    .abolish(awaited(_));
    for (partner(Other)) {
        !ask_aloud(Other, ready_for(Task, _), Answer);
        !note_answer(Other, Task, Answer, Rounds);
    }
    if (awaited(_)) {
        .wait(1000);
        !roll_call(Task, Rounds + 1);
    }.

+!note_answer(_, _, ready_for(_, yes), _).
+!note_answer(Other, Task, ready_for(_, withdrawn), _) <- !drop_partner(Other, Task).
+!note_answer(Other, Task, _, Rounds) : beyond_patience(roll_calls, Rounds) <- !drop_partner(Other, Task).
+!note_answer(Other, _, _, _) <- +awaited(Other).

+!drop_partner(Other, Task) <-
    -partner(Other);
    +passed_over(Other);
    +lost(Other, Task);
    -lost(Other, Task);
    !mention(Other, released(Task)).

+!disband : leading(Task) <-
    for (partner(Other)) { !mention(Other, released(Task)) }
    .abolish(partner(_));
    .abolish(passed_over(_));
    -leading(Task).

/* A partner */

// Of two leaders who need each other, the first in the alphabet stays one.
is_free_for(Leader) :-
    not (pledged(Other, _) & Other \== Leader) &
    (not leading(_) | not partner(_) & .my_name(Me) & Leader < Me).

@[atomic]
+heard(Leader, request(Task)) : own_part(Task, _) & is_free_for(Leader) & not unwilling(Leader, Task) <-
    .abolish(cue(_));
    .abolish(pledged(_, _));
    ++pledged(Leader, Task);
    !mention(Leader, agreed(Task)).
+heard(Leader, request(Task)) <- !mention(Leader, refused(Task)).

+heard(Leader, start(Task)) : pledged(Leader, Task) <- +cue(Task).
+heard(Leader, released(Task)) <- -pledged(Leader, Task).

+?ready_for(Task, yes)[source(Leader)] : pledged(Leader, Task) & in_position(Task).
+?ready_for(Task, not_yet)[source(Leader)] : pledged(Leader, Task).
+?ready_for(_, withdrawn).

+!take_step(_) : pledged(_, _) <- !help.
+!stand_by(_, _) : pledged(_, _).
+!follow(_) : pledged(_, _).

// It waits only so long for a leader who may be gone. Afterwards it lingers, in case there is more.
+!help : pledged(Leader, Task) & patience_ms(waiting, Time) <-
    !meet(Task);
    +in_position(Task);
    .wait(cue(Task) | not pledged(Leader, Task), Time, _);
    -in_position(Task);
    if (cue(Task)) { !do_together(Task, _) }
    -pledged(Leader, Task);
    .abolish(cue(_));
    .wait(1000).
+!help.
-!help <- .abolish(pledged(_, _)); .abolish(in_position(_)).

/* Both */

// Each plans its own way to the task, and fails if a few tasks do not get it there.
+!meet(Task) : own_part(Task, Part) <-
    !make_true(Part, 0);
    .wait(not dialogue(_, _));
    !take_position(Task).

+!make_true(Part, _) : all_believed(Part).
+!make_true(Part, Tasks) : dialogue(_, _) <- .wait(not dialogue(_, _)); !make_true(Part, Tasks).
+!make_true(Part, Tasks) : Tasks < 20 <-
    planner.solve(Part, _, [team(1), tasks([Next | _])]);
    !attempt(Next, _);
    !make_true(Part, Tasks + 1).

+!do_together(Task, done) : patience_ms(acting, Time) <- !perform(Task)[hard_deadline(Time)].
-!do_together(Task, spoilt)[error_msg(Why)] <-
    +broken_off(Task, Why);
    -broken_off(Task, Why);
    .wait(1000).

// A partner or a mate may have died.
-!mention(_, _)[error(receiver_not_found)].

+!seek_partners(_) <- .wait(1000).
+!take_position(_).

{ include("task_controller.asl") }
