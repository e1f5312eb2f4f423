// Sociability that follows both an agent's social life so far and its friendships.
//
// An agent believes  sociability::friendship(Other, Strength), from 0 to 1,
// and calls          !sociability::regulate(Group, Had, Wanted, Range) before it chooses a view.
//
// It needs reciprocity.asl, whose Sociability it sets.

{ begin namespace(sociability) }

strength(Other, math.max(0, math.min(1, Strength))) :- friendship(Other, Strength).
strength(_, 0).

// The degree of friendship: the mean strength of my ties to the others in a group.
degree(Group, Degree)
   :- .my_name(Me)
    & .findall(Tie, .member(Other, Group) & Other \== Me & .max(S, ::strength(Other, S), Tie), Ties)
    & Degree = math.sum(Ties) / math.max(1, .length(Ties)).

// A social decision is likelier to pay off among friends, and never does among strangers. So the
// Sociability that the shortfall calls for is scaled down. The root keeps an agent with few friends
// from giving up on them.
@sociability_regulate[atomic]
+!regulate(Group, Had, Wanted, Range) : degree(Group, Degree)
   <- -+reciprocity::sociability(math.sqrt(Degree) * math.max(0, math.min(1, (Wanted - Had) / Range))).

{ end }
