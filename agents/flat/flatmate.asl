// A flatmate works on its own wishes, and walks about when it can think of nothing to do.

// What comes before the include replaces the library's own plans and defaults.
+!reach(Other) <- reach(Other).

// The pause lets anybody whom the task has interrupted call, before this agent walks off.
+!perform(Task) <- Task; .wait(400).

// Errands are longer than the look ahead, so one task that seems not to help starts a complete search.
patience(tasks, 1).

{ include("sofa.asl") }
{ include("joint_tasks.asl") }
{ include("memory.asl") }

/* What can be done */

operator(pick(Thing, From),
         [empty_handed(Me), on(Thing, From), clear(Thing), in(Thing, Room), at(Me, Room)],
         [holding(Me, Thing), clear(From)],
         [empty_handed(Me), on(Thing, From), clear(Thing), in(Thing, Room)]) :- .my_name(Me).

operator(drop(Thing, Onto),
         [holding(Me, Thing), clear(Onto), in(Onto, Room), at(Me, Room),
          (not fragile(Onto)), (Thing \== Onto)],
         [empty_handed(Me), on(Thing, Onto), clear(Thing), in(Thing, Room)],
         [holding(Me, Thing), clear(Onto)]) :- .my_name(Me).

operator(go(From, To), [at(Me, From), door(From, To)], [at(Me, To)], [at(Me, From)]) :- .my_name(Me).

at_rest(empty_handed(Me)) :- .my_name(Me).
shareable(Room) :- door(Room, _).

/* Working */

!live.

// Things may be out of sight, or be moved again later, so it never stops looking.
+!live <-
    .wait(remembered(_, _));
    .findall(Fact, wants(Fact), Goal);
    while (true) {
        !tidy(Goal);
        !look_around;
    }.

+!tidy(Goal) <- !pursue(Goal).
-!tidy(_)[error(Error)] : .member(Error, [no_plan, out_of_budget]).

+!look_around : pledged(_, _) <- !help.
+!look_around <-
    .wait(not dialogue(_, _));
    .my_name(Me);
    ?at(Me, Here);
    ?stalest_neighbour(Here, Room);
    go(Here, Room).

/* Telling the story */

+interrupted(Task, Other) <- .print("is interrupted by ", Other, " and cannot ", Task).
+dialogue(_, calling) <- say("A word, please!").
+dialogue(_, talking) <- say("Here is what I am after.").

in_words(not_related, "have nothing in common").
in_words(partially_related, "only overlap").

+declined(Other, Relation) : in_words(Relation, Words) <-
    .print("declines to team up with ", Other, ": their goals ", Words);
    say("We want different things.").
+mate(Other) <-
    .print("joins ", Other, " in a team");
    say("Let us work together.");
    join(Other).
-mate(Other) <-
    .print("leaves the team with ", Other);
    leave(Other).
