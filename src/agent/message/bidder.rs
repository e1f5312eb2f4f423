//! A bidder's side of an auction: valuing assignments by its beliefs, or by a Rust function.

use crate::agent::{Agent, CycleContext, Effect};
use crate::diagnostic::Diagnostic;
use crate::logic::{Belief, Clauses, Fault, Limit, Machine};
use crate::madem::{Ballot, Bidder, CallForBids, Preferences, is_amount};
use crate::term::{Predicate, Symbol, Term, VarSlot, sym};

const SINGLE: Predicate = Predicate::new(sym::UTILITY, 4);
const PAIR: Predicate = Predicate::new(sym::PAIR_UTILITY, 5);

/// Where the assignments start among the arguments of both, after the view and the auctioneer.
const FIRST_ASSIGNMENT: usize = 2;

/// Limits warnings, since a table of invalid facts would otherwise give one for each.
const MOST_BLAMED: usize = 20;

struct BidContext<'a, 't> {
    agent: &'a mut Agent,
    cx: &'a mut CycleContext<'t>,
    auctioneer: Symbol,
    decision: u32,
    machine: &'a mut Machine,
    singles: Option<&'a Clauses>,
    pairs: Option<&'a Clauses>,
    /// What this bid has warned about. It is added to the `Society` when the round is committed.
    blamed: Vec<Term>,
}

impl Agent {
    pub(in crate::agent) fn bid(&mut self, call: &CallForBids, cx: &mut CycleContext) -> Ballot {
        let mut borrowed = cx.outbox.spare_intentions.pop().unwrap_or_default();
        let (singles, pairs) = (self.beliefs.clauses(&SINGLE), self.beliefs.clauses(&PAIR));
        let ballot = call.answer(&mut BidContext {
            agent: self,
            cx,
            auctioneer: call.auctioneer,
            decision: call.id,
            machine: &mut borrowed.machine,
            singles: singles.as_ref(),
            pairs: pairs.as_ref(),
            blamed: Vec::new(),
        });
        if borrowed.reset() {
            cx.outbox.spare_intentions.push(borrowed);
        }
        ballot
    }
}

impl Preferences for BidContext<'_, '_> {
    fn single(&mut self, view: Symbol, assignment: &Term) -> Option<f64> {
        match self.cx.society.utilities.get(&view) {
            Some(function) => {
                self.ask_function(view, |bidder| Some(function.single(bidder, assignment)))
            }
            None => self.ask_beliefs(
                SINGLE,
                self.singles?,
                &[view.into(), self.auctioneer.into(), assignment.clone()],
            ),
        }
    }

    fn has_pairs(&self, view: Symbol) -> bool {
        let function = self.cx.society.utilities.get(&view);
        function.map_or(self.pairs.is_some(), |function| function.has_pairs())
    }

    fn heads(&self, view: Symbol, of_pairs: bool) -> Option<Vec<Term>> {
        let (clauses, predicate) =
            if of_pairs { (self.pairs, PAIR) } else { (self.singles, SINGLE) };
        let heads =
            || clauses.map_or(Vec::new(), |it| it.heads_for(view, predicate.arity as usize));
        (!self.cx.society.utilities.contains_key(&view)).then(heads)
    }

    fn most_pairs(&self) -> usize {
        self.cx.society.limits[Limit::Allocations]
    }

    fn refuse_pairs(&mut self) {
        let culprit = ", counting the pairs of assignments that `pair_utility` must be asked about";
        let fault = self.cx.society.limits.exceeded(Limit::Allocations, culprit);
        self.blame(Term::Nil, "", Err(fault));
    }

    fn pair(&mut self, view: Symbol, first: &Term, second: &Term) -> Option<f64> {
        match self.cx.society.utilities.get(&view) {
            Some(function) => {
                self.ask_function(view, |bidder| function.pair(bidder, first, second))
            }
            None => {
                let given = [view.into(), self.auctioneer.into(), first.clone(), second.clone()];
                self.ask_beliefs(PAIR, self.pairs?, &given)
            }
        }
    }
}

impl BidContext<'_, '_> {
    fn ask_function(
        &mut self,
        view: Symbol,
        ask: impl FnOnce(&mut Bidder) -> Option<f64>,
    ) -> Option<f64> {
        let (name, auctioneer) = (self.agent.name, self.auctioneer);
        let mut fault = None;
        let beliefs = &mut |query: &Term| {
            let answers = self.agent.ask(query, query, 1, self.cx);
            answers.map_err(|found| fault = Some(found)).ok()?.pop()
        };
        let mut bidder = Bidder { name, auctioneer, beliefs, failure: None };
        let asked = crate::diagnostic::catch_panic(|| ask(&mut bidder));
        let failure = bidder.failure;
        let value = asked.unwrap_or_else(|cause| {
            let message = format!("the Rust function for the view {view} panicked: {cause}");
            fault = Some(Fault::fatal(message));
            None
        });
        let answer = match failure.map(Fault::fatal).or(fault) {
            Some(fault) => Err(fault),
            None if value.is_none_or(is_amount) => return value,
            None => Ok(value?.into()),
        };
        self.blame(view.into(), &format!("the function for the view {view}"), answer);
        Some(0.0)
    }

    #[inline]
    fn ask_beliefs(
        &mut self,
        predicate: Predicate,
        clauses: &Clauses,
        given: &[Term],
    ) -> Option<f64> {
        match clauses.first_value(
            given,
            FIRST_ASSIGNMENT,
            self.machine,
            &mut self.agent.query_context(self.cx),
        )? {
            (_, Ok(Term::Number(value))) if is_amount(value) => Some(value),
            (clause, bad) => {
                self.blame_clause(clause, predicate, given, bad);
                Some(0.0)
            }
        }
    }

    #[cold]
    fn blame_clause(
        &mut self,
        clause: &Belief,
        predicate: Predicate,
        given: &[Term],
        answer: Result<Term, Fault>,
    ) {
        let value = Term::Variable(VarSlot(0), Symbol::new("U"));
        let question = Term::compound(predicate.functor, given.iter().cloned().chain([value]));
        self.blame(clause.to_term(), &format!("`{}`", question.brief()), answer);
    }

    /// Warns once per run about each culprit: a clause, or failing that a view.
    #[cold]
    fn blame(&mut self, culprit: Term, asked: &str, answer: Result<Term, Fault>) {
        const RULE: &str = "but a utility must be a finite number, 0 or more";
        let problem = match answer {
            Err(fault) if fault.is_fatal() => {
                (self.singles, self.pairs) = (None, None);
                let error = self.agent.error_in_auction(&fault);
                return self.cx.emit(match culprit.place() {
                    Some(place) => Effect::Halt(error.at(place)),
                    None => Effect::HaltInBid(error, self.auctioneer, self.decision),
                });
            }
            Err(fault) => format!("went wrong: {fault}"),
            Ok(value) if value.is_variable() => format!("gives no value, {RULE}"),
            Ok(value) => format!("gives `{}`, {RULE}", value.brief()),
        };
        let known = &self.cx.society.blamed;
        if known.len() + self.blamed.len() >= MOST_BLAMED
            || known.contains(&culprit)
            || self.blamed.contains(&culprit)
        {
            return;
        }
        let mut warning = Diagnostic::warning(format!("{}: {asked} {problem}", self.agent.name))
            .at(culprit.place());
        if culprit.place().is_none() && !culprit.args().is_empty() {
            warning = warning.note(format!("it comes from {}", clause_in_words(&culprit)));
        }
        self.blamed.push(culprit.clone());
        self.cx.emit(Effect::Blame(culprit, warning.note("the bid counts as 0")));
    }
}

fn clause_in_words(clause: &Term) -> String {
    match clause.as_rule() {
        Some((head, body)) if *body == Term::TRUE => {
            format!("the belief `{}`", head.without_annotations().brief())
        }
        Some(_) => format!("the rule `{}`", clause.brief()),
        None => format!("the belief `{}`", clause.without_annotations().brief()),
    }
}
