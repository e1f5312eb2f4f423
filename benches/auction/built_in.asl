// The decision as one action.

+!prepare
   <- .set_weights(utility, [speed(4), rest(2), company(1)]);
      .set_weights(personal, altruism).

+!decide(Options, Voters, Winner)
   <- .madem_decide(Options, Voters, [speed, rest, company], Winner).
