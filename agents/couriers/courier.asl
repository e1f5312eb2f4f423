// A courier on a road of 100 km. Its random numbers follow from its name, so they are the same on
// any node.

load(0).

utility(nearness, _, carry(Me, Place), 1 - math.abs(Place - Here) / 100) :- .my_name(Me) & at(Here).
utility(leisure, _, carry(Me, _), 0.9 / (1 + Load)) :- .my_name(Me) & load(Load).

!report.

+!report <- +at(math.floor(math.random(100))); .df_register(delivery).

+?takes(parcel(_, Place)) : load(Load) <- -+load(Load + 1); -+at(Place).
