// A voter is a row of ballots.csv: district(D), first(P), second(P) and third(P).

approves(Project) :- first(Project) | second(Project) | third(Project).

utility(approval, _, Project, 1) :- approves(Project).

// How many of its projects were funded.
verdict(Funded, District, Count)
   :- district(District) & Count = .count(approves(Project) & .member(Project, Funded)).
