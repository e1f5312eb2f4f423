// Assertions. One that does not hold is reported, and the plan that made it goes on.

// Two lists count as equal when each item of one unifies with an item of the other.
assertion_equal(A, B) :- A == B.
assertion_equal(A, B) :- .list(A) & .list(B) & assertion_within(A, B) & assertion_within(B, A).
assertion_within(A, B) :- .difference(A, B, Rest) & not (.member(X, Rest) & not .member(X, B)).

+!assert_equals(N::Expected, M::Actual) : N::Expected == M::Actual.
// This repeats the rules above, since the code under test could add to those.
+!assert_equals(A, B)
   :  A == B |
      .list(A) & .list(B) & (.ground(B) | not .ground(A)) &
      .difference(A, B, OnlyA) & not (.member(X, OnlyA) & not .member(X, B)) &
      .difference(B, A, OnlyB) & not (.member(Y, OnlyB) & not .member(Y, A)).
+!assert_equals(N::Expected, M::Actual)
   <- .assertion_failed("expected %s, but got %s", N::Expected, M::Actual).

+!assert_equals(Expected, Actual, Tolerance)
   :  .number(Expected) & .number(Actual) & .number(Tolerance) &
      Actual >= Expected - Tolerance & Actual <= Expected + Tolerance.
+!assert_equals(Expected, Actual, Tolerance)
   <- .assertion_failed("expected %s give or take %s, but got %s", Expected, Tolerance, Actual).

+!assert_not_equals(N::Unwanted, M::Actual) : N::Unwanted \== M::Actual.
+!assert_not_equals(N::Unwanted, _::_)
   <- .assertion_failed("expected anything but %s", N::Unwanted).

+!assert_true(N::Formula) : .literal(N::Formula) & .eval(true, N::Formula).
+!assert_true(N::Formula) <- .assertion_failed("expected %s to hold", N::Formula).

+!assert_false(N::Formula) : .literal(N::Formula) & .eval(false, N::Formula).
+!assert_false(N::Formula) <- .assertion_failed("expected %s not to hold", N::Formula).

+!assert_contains(Items, N::Item)
   :  .eval(true, .member(N::Item, Items)) &
      (not .ground(N::Item) | .member(M::Other, Items) & .ground(M::Other) & N::Item = M::Other).
+!assert_contains(Items, N::Item)
   <- .assertion_failed("expected %s to contain %s", Items, N::Item).

+!assert_not_contains(Items, N::Item) : not .member(N::Item, Items).
+!assert_not_contains(Items, N::Item)
   <- .assertion_failed("expected %s not to contain %s", Items, N::Item).

+!assert_greater_than(A, B) : .ground([A, B]) & A > B.
+!assert_greater_than(A, B) <- .assertion_failed("expected %s to be greater than %s", A, B).

+!assert_greater_than_equals(A, B) : .ground([A, B]) & A >= B.
+!assert_greater_than_equals(A, B) <- .assertion_failed("expected %s to be at least %s", A, B).

+!assert_between(Value, Least, Most) : .ground([Value, Least, Most]) & Value >= Least & Value <= Most.
+!assert_between(Value, Least, Most)
   <- .assertion_failed("expected %s to be from %s to %s", Value, Least, Most).

+!force_pass.

+!force_failure <- .assertion_failed("this step should not be reached").
+!force_failure(Message) <- .assertion_failed(Message).
