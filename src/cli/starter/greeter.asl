// Greets the others, and says who has greeted it.

!greet.

+!greet : greeting(Words)
   <- .print("I am here");
      .broadcast(tell, greeted(Words)).

+greeted(Words)[source(Friend)]
   <- .print(Friend, " says ", Words);
      .metric_add(greetings).
