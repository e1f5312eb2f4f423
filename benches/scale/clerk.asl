// The harness writes facts.asl.
{ include("facts.asl") }

!main.

+!main <- .count(stock(_, _, _, _, _), N); .print("= ", N); .stopMAS.
