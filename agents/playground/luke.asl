// The bully. The story facilitator ends an act when he walks off.

{ include("bully.asl") }

+act(bullying) <- say("Look who's here."); !bully; !walk_off.
+act(second_try) <- enter; !bully; !walk_off.

+!walk_off : down(john) <- say("Ha! Come on, Paul."); rest; leave.
+!walk_off <- rest; say("This is no fun any more."); leave.
