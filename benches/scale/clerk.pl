% The same as clerk.asl. The harness writes facts.pl.
main :-
    consult(facts),
    aggregate_all(count, stock(_, _, _, _, _), N),
    format("[clerk] = ~d~n", [N]).

:- initialization(main, main).
