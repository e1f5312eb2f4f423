+!go(X, Y) : at(X, Y).
+!go(X, Y) <- move_towards(X, Y); !go(X, Y).
