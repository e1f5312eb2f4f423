// An animal ends its turn with some energy. It starves, shares that with a child, or just lives.

+!live(Energy) : needs(Least) & Energy < Least <- .kill_agent(self).
+!live(Energy) : fertility(P) & math.random < P <- -+energy(Energy / 2); .hatch.
+!live(Energy) <- -+energy(Energy).
