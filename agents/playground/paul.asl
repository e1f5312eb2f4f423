// The bully's assistant.

{ include("bully.asl") }

+act(bullying) <- rest; !bully; rest; rest; leave.
+act(second_try) <- enter; !bully; rest; rest; leave.
