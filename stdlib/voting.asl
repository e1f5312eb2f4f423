// Elections on ranked ballots: plurality, approval, borda, copeland and runoff.
//
// A chair calls   !voting::hold(Topic, Method, Candidates, Voters, Ms, Result).
// A voter has     voting::ballot(Topic, Candidates, Ranking), as a belief, rule or +? plan.

{ begin namespace(voting) }

+!hold(Topic, Method, Candidates, Voters, Ms, result(Winner, Scores, Absent))
   <- !collect(Topic, Candidates, Voters, Ms, Ballots, Absent);
      !count(Method, Candidates, Ballots, Winner, Scores).

// Absent lists the voters that have left, were late, or gave no list.
+!collect(Topic, Candidates, all, Ms, Ballots, Absent)
   <- .all_names(Everybody);
      !collect(Topic, Candidates, Everybody, Ms, Ballots, Absent).
+!collect(_, _, Voters, _, _, _) : not .list(Voters)
   <- .concat("the voters must be a list or `all`, not ", Voters, Why);
      .fail(error(wrong_arguments), error_msg(Why)).
+!collect(Topic, Candidates, Voters, Ms, Ballots, Absent)
   <- .all_names(Everybody);
      .intersection(Voters, Everybody, Present);
      if (Present == []) {
         Replies = [];
      } else {
         .send(Present, askOne, ::ballot(Topic, Candidates, _), Replies, Ms);
      }
      .setof(cast(Voter, Ranking),
             .member(::ballot(_, _, Ranking)[source(Voter)], Replies) & .list(Ranking),
             Cast);
      .findall(Ranking, .member(cast(_, Ranking), Cast), Ballots);
      .findall(Voter, .member(cast(Voter, _), Cast), Voted);
      .difference(Voters, Voted, Absent).

// Scores is a list of score(Candidate, Points), best first. Ties go to the first candidate.
+!count(_, [], _, _, _)
   <- .fail(error(wrong_arguments), error_msg("an election needs a candidate")).
+!count(runoff, Candidates, Ballots, Winner, Scores)
   <- !count(plurality, Candidates, Ballots, Leader, Standing);
      .findall(Points, .member(score(_, Points), Standing), [Most | Rest]);
      if (Rest == [] | Most > math.sum([0 | Rest])) {
         Winner = Leader;
         Scores = Standing;
      } else {
         .reverse(Standing, [score(Last, _) | _]);
         .findall(C, .member(C, Candidates) & C \== Last, Remaining);
         !count(runoff, Remaining, Ballots, Winner, Scores);
      }.
+!count(Method, Candidates, Ballots, Winner, Scores) : Candidates = [C | _] & points(Method, [C], [], C, _)
   <- .findall(Valid, .member(Ballot, Ballots) & ::valid(Ballot, Candidates, Valid), Counted);
      .setof(place(-Points, Listed, score(Candidate, Points)),
             .nth(Listed, Candidates, Candidate)
             & ::points(Method, Candidates, Counted, Candidate, Points),
             Places);
      .findall(Score, .member(place(_, _, Score), Places), Scores);
      Scores = [score(Winner, _) | _].
+!count(Method, _, _, _, _)
   <- .concat("there is no voting method called ", Method, Why);
      .fail(error(wrong_arguments), error_msg(Why)).

// A ballot without repeats, and without names that are not standing.
valid(Ballot, Candidates, Valid)
   :- .findall(C,
               .nth(I, Ballot, C) & .member(C, Candidates) & not (.nth(J, Ballot, C) & J < I),
               Valid).

// points(Method, Candidates, Ballots, Candidate, Points). A program can add methods of its own.
points(plurality, _, Ballots, C, Points)
   :- .count(.member([C | _], Ballots), Points).
points(approval, _, Ballots, C, Points)
   :- .count(.member(Ballot, Ballots) & .member(C, Ballot), Points).
points(borda, Candidates, Ballots, C, Points)
   :- .length(Candidates, N)
    & .findall(N - 1 - Place, .member(Ballot, Ballots) & .nth(Place, Ballot, C), Earned)
    & Points = math.sum([0 | Earned]).
points(copeland, Candidates, Ballots, C, Points)
   :- .count(.member(Rival, Candidates) & ::lead(Ballots, C, Rival, Lead) & Lead > 0, Wins)
    & .count(.member(Rival, Candidates) & Rival \== C & ::lead(Ballots, C, Rival, 0), Draws)
    & Points = Wins + Draws / 2.

lead(Ballots, C, Rival, Lead)
   :- .count(.member(Ballot, Ballots) & ::prefers(Ballot, C, Rival), For)
    & .count(.member(Ballot, Ballots) & ::prefers(Ballot, Rival, C), Against)
    & Lead = For - Against.

prefers(Ballot, C, Rival) :- .nth(I, Ballot, C) & not (.nth(J, Ballot, Rival) & J <= I).

{ end }
