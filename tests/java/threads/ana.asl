!start.

+!start <- pass; .print(passed); alarm.
+bell <- .print(bell); my.nap(R); .print(R); my.later(X); .print(X); !expire; .stopMAS.
+!expire <- my.later.
-!expire <- .print(expired).
