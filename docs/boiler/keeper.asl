+temperature(T) : T > 80 & not venting
   <- +venting;
      .print("too hot at ", T);
      vent;
      .print("vented");
      .stopMAS.
