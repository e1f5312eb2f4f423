// Starts the waiters when all are ready, and adds up what they decided.

@start[atomic]
+ready : not started & .count(ready[source(_)], 10) & size(N)
   <- +started;
      .broadcast(achieve, work(N)).

@report[atomic]
+done(_) : not reported & .count(done(_)[source(_)], 10)
   <- +reported;
      .findall(Sum, done(Sum)[source(_)], Sums);
      .print("= ", math.sum(Sums));
      .stopMAS.
