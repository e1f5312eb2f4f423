// Asks the robot for one beer after another, until it refuses.

{ include("walking.asl") }

!ask.

+!ask <- .print("a beer, please"); .send(robot, achieve, serve).

+!drink : table(X, Y) & place(recycling, BinX, BinY)
   <- pick(beer);
      .wait(3000);
      .print("that was good");
      !go(BinX, BinY);
      drop(beer);
      !go(X, Y);
      !ask.

+refused(Reason) <- .print("no more today? ", Reason, "? Oh well").
