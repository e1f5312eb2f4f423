{ include("animal.asl") }

sheep.
needs(1).

// Only grass that is fully grown can be eaten.
+graze : energy(E) <- wander; harvest(grass, 1, Eaten); !live(E - 1 + 5 * Eaten).
