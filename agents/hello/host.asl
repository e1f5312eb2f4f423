// An initial goal: the agent starts on it as soon as the run begins.
!welcome.

// A plan: to achieve the goal, take these steps.
+!welcome
   <- .print("Hello, everybody!");
      .broadcast(tell, welcome).

// This plan reacts to a new belief. The annotation says who told it.
+greeting(Words)[source(Guest)]
   <- .print(Guest, " says \"", Words, "\". Come in, ", Guest, ".").
