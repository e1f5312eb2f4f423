// A customer orders one thing, asks around for where to have it, and goes home.

// ---- What a place is worth ----

// Seated, I would like a friend to join my table.
utility(sociability, Asker, assign(sit, place, Table), 1)
   :- seated(Table) & .ontology(instance(Table, table)) & friend(Asker).

// For myself, the bar is the least trouble, and after it the nearest tables.
utility(laziness, Me, assign(sit, place, bar), 1) :- .my_name(Me).
utility(laziness, Me, assign(sit, place, Table), U)
   :- .my_name(Me) & nearest_table(Least) & bar.distance(counter, Table, Metres)
    & U = Least / Metres.

friend(Other) :- .my_name(Me) & .ontology(related(friend, Me, Other)).

// ---- The visit ----

+wants(Product) : sociability(S)
   <- .set_welfare(utilitarian);
      .set_selection(probabilistic);
      .set_weights(utility, [sociability(S), laziness(1 - S)]);
      order(Product);
      !look_around;
      !find_place;
      go_home.

+!look_around
   <- if (.min(Metres, .ontology(instance(T, table)) & bar.distance(counter, T, Metres), Least)) {
         +nearest_table(Least);
      }.

// Only friends who are in their seats have anything to say, so nobody else is asked.
+!find_place : bar.free_places([Place | Places]) & .my_name(Me)
   <- .findall(Friend, friend(Friend) & .ontology(related(sits_at, Friend, _)), Friends);
      .madem_allocations(sit, [slot(place, [Place | Places])], Options);
      .madem_decide(Options, [Me | Friends], [sociability, laziness], [assign(sit, place, Best)]);
      sit(Best);
      consume.
+!find_place.   // The bar is full, so I take it away.

// Somebody else got the last seat there.
-!find_place[code(sit(_))] <- !find_place.
