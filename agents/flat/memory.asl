// An agent sees only the stacks in its room, and remembers the others as it last saw them.

// A table that it has never seen is taken to be bare.
known_stack(Table, Things) :-
    table(Table, _) & (remembered(Table, Things) | not remembered(Table, _) & Things = []).

on(Thing, Support) :- known_stack(Table, Things) & rests(Thing, Support, [Table | Things]).
clear(Top) :- known_stack(Table, Things) & .reverse([Table | Things], [Top | _]).
in(Object, Room) :- known_stack(Table, Things) & table(Table, Room) & .member(Object, [Table | Things]).

rests(Thing, Support, [Support, Thing | _]).
rests(Thing, Support, [_ | Higher]) :- rests(Thing, Support, Higher).

@[atomic]
+stack(Table, Things) <-
    for (.member(Thing, Things)) { !forget_place_of(Thing) }
    -remembered(Table, _);
    +remembered(Table, Things).

@[atomic]
+holding(_, Thing) <- !forget_place_of(Thing).

+!forget_place_of(Thing) : remembered(Table, Things) & .member(Thing, Things) <-
    .delete(Thing, Things, Others);
    -remembered(Table, Things);
    +remembered(Table, Others).
+!forget_place_of(_).

// The rooms it has been in, the latest first.
visited([]).

+at(Me, Room) : .my_name(Me) & visited(Rooms) <-
    .delete(Room, Rooms, Earlier);
    -+visited([Room | Earlier]).

stalest_neighbour(Here, Room) :- door(Here, Room) & visited(Rooms) & not .member(Room, Rooms).
stalest_neighbour(Here, Room) :-
    visited(Rooms) & .reverse(Rooms, Oldest) & .member(Room, Oldest) & door(Here, Room).
