// A boss stays off the grid. For each find in its half, it asks the miners who should fetch it.

!start.

+!start : fairness(F)
   <- .set_welfare(elitist);
      .set_weights(utility, [speed(1 - F), fairness(F)]).

+!allocate(X, Y) : allocated(X, Y).

// Atomic, or two miners who report one find together would both have it allocated.
@[atomic]
+!allocate(X, Y)[source(Finder)]
   <- +allocated(X, Y);
      // The ontology gives both the candidates and, by the slot's type, the voters.
      .madem_allocations(fetch(X, Y), [slot(digger, class(miner))], Options);
      .madem_decide(Options, typed, [speed, fairness], [assign(_, _, Miner)], report(View, _, _, _));
      .print(Finder, " found gold at (", X, ", ", Y, "): ", Miner, " fetches it, for ", View);
      .send(Miner, tell, job(X, Y)).

+remaining(gold, 0) : .my_name(west_boss) <- .wait(500); .print("All the gold is in the depot.").
