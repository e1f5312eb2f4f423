// A reciprocal waiter whose Sociability depends on its friendships as well as on its chats.

{ include("sociability.asl") }

sociability::friendship(Other, 1) :- friend(Other).

// This comes before the include, and so replaces the plan that goes by chats alone.
+!regulate : chat_share(Share) & team(Team) & conversations::chatted(_, Ms) & bar.clock(Now)
   <- !sociability::regulate(Team, Ms / 1000, Share * Now, 30).

{ include("../waiter.asl") }
