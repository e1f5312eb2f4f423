// The bar's waiter, whose chats take two seconds.

+!meet(Friend) <- !conversations::plan_meeting(Friend, 60000, 2000).

{ include("../waiter.asl") }
