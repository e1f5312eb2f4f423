// A builder wants the same stacks as every other, but does not know that until they talk.

{ include("task_controller.asl") }

solitary :- mode(simple).

/* What can be done */

operator(pick(Block, From),
         [empty_handed(Me), on(Block, From), clear(Block)],
         [holding(Me, Block), clear(From)],
         [empty_handed(Me), on(Block, From), clear(Block)]) :- .my_name(Me).

operator(drop(Block, Onto),
         [holding(Me, Block), clear(Onto)],
         [empty_handed(Me), on(Block, Onto), clear(Block)],
         [holding(Me, Block), clear(Onto)]) :- .my_name(Me).

at_rest(empty_handed(Me)) :- .my_name(Me).

/* How far a state is from the goal */

planner_option(heuristic(moves_left)).

moves_left(State, Goal, Moves) :- moves_for(Goal, State, Goal, Moves).

moves_for([], _, _, 0).
moves_for([Fact | Rest], State, Goal, Own + Others) :-
    moves_of(Fact, State, Goal, Own) & moves_for(Rest, State, Goal, Others).

// The first rule that fits counts.
moves_of(on(Block, Onto), State, Goal, Moves) :-
    .member(on(Block, Below), State) &
    (Below \== Onto & above(Block, State, Over) & above(Onto, State, InTheWay) &
     Moves = 2 + 2 * Over + 2 * InTheWay
     | well_placed(Onto, State, Goal) & Moves = 0
     | above(Block, State, Over) & Moves = 2 + 2 * Over).
moves_of(on(Block, Onto), State, _, 1 + 2 * InTheWay) :-
    .my_name(Me) & .member(holding(Me, Block), State) & above(Onto, State, InTheWay).
// A block in another's hand is left to that builder.
moves_of(_, _, _, 0).

well_placed(Thing, State, Goal) :-
    .member(on(Thing, Below), Goal) & .member(on(Thing, Below), State) & well_placed(Below, State, Goal).
well_placed(Thing, _, Goal) :- not .member(on(Thing, _), Goal).

above(Thing, State, Count + 1) :- .member(on(Block, Thing), State) & above(Block, State, Count).
above(_, _, 0).

/* Working */

!build.

+!build <-
    .wait(wants(_));
    .findall(Fact, wants(Fact), Goal);
    !pursue(Goal).

// There may be no plan only because the others have the blocks.
-!build[error(no_plan)] : holding(_, _) <-
    .wait(1000);
    !!build.
-!build[error(Error)] <- .print("gives up: ", Error).

+interrupted(Task, Other) <- .print("cannot ", Task, ": ", Other, " came first").
+dialogue(_, talking) <- say("Here is what I am after.").
+mate(Other) <- .print("teams up with ", Other); join(Other).
-mate(Other) <- leave(Other).
