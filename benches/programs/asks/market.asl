// Starts 200 traders and adds up what they were told. Size is the number of asks by each.
size(500).

traders(200).

!main.

+!main : traders(N) & size(Asks)
   <- for (.range(I, 1, N)) {
         .concat("trader", I, Trader);
         .send(Trader, achieve, trade(I, N, Asks));
      }.

+open(_) : traders(N) & .count(open(_), N) <- .broadcast(tell, started).

@all_paid[atomic]
+paid(_, _) : traders(N) & .count(paid(_, _), N) & not done
   <- +done;
      .findall(Sum, paid(_, Sum), Sums);
      .print("= ", math.sum(Sums));
      .stopMAS.
