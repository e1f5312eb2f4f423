// The friend who asks the others where to eat. She has a vote too.
{ include("friend.asl") }

!choose_lunch.

+!choose_lunch : welfare(Welfare) & attitude(Attitude)
   <- .print("Where shall we eat? My welfare function is ", Welfare, " and my attitude is ", Attitude, ".");
      .set_weights(utility, [taste(1), price(0.7), distance(0.5)]);
      // Under reciprocity, a friend who gave way last time weighs more.
      for (gave_way(Friend)) { .add_favour(from, Friend) }

      !decide(Welfare, Attitude, Place, Report);
      !explain(Place, Report);

      .print("With the same bids, other societies would choose:");
      for (.member(W, [utilitarian, egalitarian, elitist, nash]) & W \== Welfare) {
         !compare(W, Attitude);
      }
      for (.member(A, [indifference, egoism, altruism]) & A \== Attitude) {
         !compare(Welfare, A);
      }

      .broadcast(tell, lunch_at(Place));
      +lunch_at(Place).

// One auction for each point of view. The best of the three winners is the decision.
+!decide(Welfare, Attitude, Place, Report)
   <- .set_welfare(Welfare);
      .set_weights(personal, Attitude);
      .findall(Name, place(Name, _, _), Places);
      .madem_decide(Places, all, [taste, price, distance], Place, Report).

+!explain(Place, report(DecidingView, _, Auctions, _))
   <- .get_weights(utility, Weights);
      for (.member(auction(View, Best, Welfare), Auctions) & Entry =.. [View, [Weight], []] & .member(Entry, Weights)) {
         .printf("  by %-8s the %-11s wins with welfare %.3f x importance %.1f = %.3f",
                 View, Best, Welfare, Weight, Welfare * Weight);
      }
      .print("Decision: the ", Place, ", because of ", DecidingView, ".").

+!compare(Welfare, Attitude)
   <- !decide(Welfare, Attitude, Place, report(View, _, _, _));
      .printf("  %-11s with %-12s the %s, because of %s", Welfare, Attitude, Place, View).
