// The victim. He backs away from Luke, until a friend gives him better advice.

+act(bullying) <- !keep_away.

+!keep_away : down(john) | not act(bullying).
+!keep_away : distance(john, luke, D) & D < 3 <- step_away(luke); !keep_away.
+!keep_away <- rest; !keep_away.

+down(john) <- rest; say("Leave me alone!").

+advice(stand_firm)[source(friend)]
   <- get_up;
      say("I'll try.");
      stand_firm;
      .send(friend, tell, thanks).

+pushed(john, _) : not down(john) <- say("I'm not afraid of you.").
