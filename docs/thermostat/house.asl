+temperature(T)[source(Room)] : T < 18 <- .send(Room, achieve, heat(21)); .stopMAS(100).
