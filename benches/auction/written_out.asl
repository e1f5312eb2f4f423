// The same decision in plain AgentSpeak: one question and one reply for each bidder, with only
// the bids that are not 0.

importance(speed, 4).
importance(rest, 2).
importance(company, 1).

weight(Bidder, 0.25) :- me(Bidder, _).
weight(Bidder, 0.75) :- not me(Bidder, _).

bids(Asker, Views, Options, Bids)
   :- .findall(bid(View, I, U),
               .member(View, Views) & .nth(I, Options, Option) & .member(Assignment, Option)
                  & utility(View, Asker, Assignment, U) & U > 0,
               Bids).

+!prepare.

+!decide(Options, Voters, Winner) : me(Me, _)
   <- Views = [speed, rest, company];
      .send(Voters, askOne, bids(Me, Views, Options, _), Replies, 60000);
      .findall(bid(View, I, W * U),
               .member(bids(_, _, _, Bids)[source(Bidder)], Replies) & weight(Bidder, W)
                  & .member(bid(View, I, U), Bids),
               Weighted);
      .findall(score(-Importance * math.sum([0 | Us]), V, I, Option),
               .nth(V, Views, View) & importance(View, Importance) & .nth(I, Options, Option)
                  & .findall(U, .member(bid(View, I, U), Weighted), Us),
               Scores);
      .min(Scores, score(_, _, _, Winner)).
