// The story facilitator creates this agent for the second act, and removes it afterwards.

!help.

+!help : distance(friend, john, D) & D <= 1.5
   <- say("Next time, plant your feet and stand firm.");
      .send(john, tell, advice(stand_firm)).
+!help <- step_towards(john); !help.

+thanks <- leave.
