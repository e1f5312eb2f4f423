// Reciprocal relations: an agent that is sometimes rational and sometimes social, and that in its
// social moods passes work to those who owe it favours.
//
// An agent believes  reciprocity::sociability(S), from 0 to 1,
// and calls          !reciprocity::choose_view(Rational, Social, View) before each decision.

{ begin namespace(reciprocity) }

// The favours that I have done an agent, less those that it has done me.
credit(Agent, From - To) :- .favours(Agent, From, To).

// Counts a favour that an agent has done me, in its books and in mine.
+!thank(Agent)
   <- .add_favour(to, Agent);
      .send(Agent, achieve, ::be_thanked).

+!be_thanked[source(Agent)] <- .add_favour(from, Agent).

// Sociability is the chance of the social view. The personal weights are set to suit the view.
+!choose_view(_, Social, Social) : sociability(S) & .random(Draw) & Draw < S
   <- .set_weights(personal, reciprocity).
+!choose_view(Rational, _, Rational) : attitude(Attitude)
   <- .set_weights(personal, Attitude).
+!choose_view(Rational, _, Rational)
   <- .set_weights(personal, indifference).

// Self-regulation. An agent that has had less social life than it wants becomes more sociable,
// and one that has had more becomes less so. A shortfall of Range makes it fully sociable.
@reciprocity_regulate[atomic]
+!regulate(Had, Wanted, Range)
   <- -+sociability(math.max(0, math.min(1, (Wanted - Had) / Range))).

{ end }
