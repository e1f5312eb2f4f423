// Each answer of a context is an option of its own, for goals and for beliefs.
shop(south). shop(east). shop(north).
select__option(_, _, Plan, _) :- not refused(Plan).
refused({ @_ +!buy : shop(south) <- _ }).
refused({ @_ +!rent : shop(_) <- _ }).
refused({ @_ +sale : shop(Where) <- _ }) :- Where \== north.

!main.
+!main <- !buy; !rent; +sale; .stopMAS.
+!buy : shop(Where) <- .print("= buy ", Where).
+!rent : shop(Where) <- .print("= rent ", Where).
+!rent <- .print("= rent nowhere").
+sale : shop(Where) <- .print("= sale ", Where).
