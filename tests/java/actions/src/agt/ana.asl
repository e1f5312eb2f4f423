{ register_function("my.Half") }

root(Square, N) :- my.naturals(N) & N * N >= Square.

!start.

+!start : my.naturals(A) & A > 2 & my.ticket(T1) & my.ticket(T2)
   <- ?root(50, R); .print(A, " ", R, " ", T1, " ", T2);
      my.same(f(X, [1, 2 | T], "é\\", ~g(1.5)[k], Y, ns::h(1)), f(a, [_, _, 3], S, G, X, ns::h(_)));
      .print(X, " ", T, " ", S, " ", G, " ", Y);
      if (not my.same(1, 2)) { .print(differ) };
      my.box(B); +kept(B); ?kept(C); my.box(C, L1); my.box(B, L2); .print(L1, " ", L2);
      .print(my.half(my.half(10)) + 1);
      !try({ my.strict }); !try({ my.strict(1) }); !try({ my.same(1, 2) });
      .stopMAS.

+!try(Step) <- Step.
-!try(_)[error(E)] <- .print(E).
