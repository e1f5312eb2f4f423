// Gives each parcel to the courier that the bids favour. It does not know where the couriers run.

!dispatch.

+!dispatch : .parameter(couriers, Couriers) & .parameter(parcels, Parcels)
   <- .set_bid_timeout(60000);
      .df_subscribe(delivery);
      .wait(.count(provider(_, "delivery")) >= Couriers);
      for (.range(Number, 1, Parcels)) {
         !give(parcel(Number, math.floor(math.random(100))));
      }
      .print("Every parcel is on its way.");
      .stopMAS.

+!give(Parcel) : Parcel = parcel(Number, Place) & .df_search(delivery, Couriers) & Couriers \== []
   <- .findall(carry(Courier, Place), .member(Courier, Couriers), Options);
      .madem_decide(Options, Couriers, [nearness, leisure], carry(Winner, _), report(View, _, _, _));
      .send(Winner, askOne, takes(Parcel), _);
      .print("Parcel ", Number, " for km ", Place, " goes to ", Winner, ", because of ", View, ".").

// The winner's node went before it could answer.
-!give(Parcel)[error(ask_failed)] <- !give(Parcel).

+node_left(Node, Agents) <- .print("We go on without ", Agents, " of ", Node, ".").
