!start.

+!start <- .wait(200); .print(opening); open.
