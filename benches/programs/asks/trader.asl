// Asks other traders for a price, one after another, and waits for each answer.
+!trade(Id, Traders, Asks)
   <- +price(tea, Id);
      .send(market, tell, open(Id));
      .wait(started);
      !ask(Id, Traders, Asks, 0).

+!ask(Id, _, 0, Sum) <- .send(market, tell, paid(Id, Sum)).
+!ask(Id, Traders, Left, Sum)
   <- .concat("trader", (Id + Left mod (Traders - 1)) mod Traders + 1, Other);
      .send(Other, askOne, price(tea, _), price(_, Price));
      !ask(Id, Traders, Left - 1, Sum + Price).
