+!greet : colour(C) & warm <- .print(C).
