// The friend who asks the others where to eat. She has a vote too.
{ include("friend.asl") }

importance(taste, 1).
importance(price, 0.7).
importance(distance, 0.5).

!choose_lunch.

+!choose_lunch : welfare(Welfare) & attitude(Attitude)
   <- .print("Where shall we eat? I will decide by ", Welfare, " welfare, with ", Attitude, ".");
      !weigh_up;
      !decide(Welfare, Attitude, Place, Report);
      !explain(Place, Report);
      !wonder(Welfare, Attitude);
      .broadcast(tell, lunch_at(Place));
      +lunch_at(Place).

+!weigh_up : importance(taste, T) & importance(price, P) & importance(distance, D)
   <- .set_weights(utility, [taste(T), price(P), distance(D)]);
      // Under reciprocity, a friend who gave way last time weighs more.
      for (gave_way(Friend)) { .add_favour(from, Friend) }.

// One auction for each point of view. The best of the three winners is the decision.
+!decide(Welfare, Attitude, Place, Report)
   <- .set_welfare(Welfare);
      .set_weights(personal, Attitude);
      .findall(Name, place(Name, _, _), Places);
      .madem_decide(Places, all, [taste, price, distance], Place, Report).

+!explain(Place, report(DecidingView, _, Auctions, _))
   <- for (.member(auction(View, Best, Welfare), Auctions) & importance(View, Weight)) {
         .printf("  on %-8s the %-11s wins: welfare %.3f x importance %.1f = %.3f",
                 View, Best, Welfare, Weight, Welfare * Weight);
      }
      .print("Decision: the ", Place, ", because of ", DecidingView, ".").

+!wonder(Welfare, Attitude)
   <- .print("With the same bids, other ways to decide would give:");
      for (.member(Other, [utilitarian, egalitarian, elitist, nash]) & Other \== Welfare) {
         !compare(Other, Attitude);
      }
      for (.member(Other, [indifference, egoism, altruism]) & Other \== Attitude) {
         !compare(Welfare, Other);
      }.

+!compare(Welfare, Attitude)
   <- !decide(Welfare, Attitude, Place, report(View, _, _, _));
      .printf("  %-11s with %-12s -> the %s, because of %s", Welfare, Attitude, Place, View).
