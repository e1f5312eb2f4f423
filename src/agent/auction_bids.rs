//! A bidder's side of an auction: valuing assignments by its beliefs, or by a Rust function.

use std::sync::LazyLock;

use super::{Agent, Turn};
use crate::logic::{Compiler, Fault, Functions, Machine, Query};
use crate::madem::{Ballot, Bidder, CallForBids, Preferences, is_amount};
use crate::term::{Predicate, Symbol, Term, sym};

const SINGLE: Predicate = Predicate::new(sym::UTILITY, 4);
const PAIR: Predicate = Predicate::new(sym::PAIR_UTILITY, 5);

/// Both questions are compiled once, with a variable for each argument.
static QUERIES: LazyLock<[Query; 2]> = LazyLock::new(|| {
    [SINGLE, PAIR].map(|Predicate { functor, arity, .. }| {
        let variables = (0..arity).map(|slot| Term::Variable(slot, sym::ANONYMOUS));
        Compiler::new(&Functions::default(), arity).query(&Term::compound(functor, variables))
    })
});

struct Valuer<'a, 't> {
    agent: &'a mut Agent,
    turn: &'a mut Turn<'t>,
    call: &'a CallForBids,
    machine: &'a mut Machine,
    /// Set by a fault that ends the run, after which nothing more is asked.
    halted: bool,
}

impl Agent {
    pub(super) fn bid(&mut self, call: &CallForBids, turn: &mut Turn) -> Ballot {
        let mut borrowed = turn.outbox.spare.pop().unwrap_or_default();
        let ballot = call.answer(&mut Valuer {
            agent: self,
            turn,
            call,
            machine: &mut borrowed.machine,
            halted: false,
        });
        if borrowed.reset() {
            turn.outbox.spare.push(borrowed);
        }
        ballot
    }
}

impl Preferences for Valuer<'_, '_> {
    fn single(&mut self, view: Symbol, assignment: &Term) -> f64 {
        let value = match self.turn.society.utilities.get(&view) {
            Some(function) => {
                self.ask_function(view, |bidder| Some(function.single(bidder, assignment)))
            }
            None => self.ask_beliefs(view, &[assignment]),
        };
        value.unwrap_or(0.0)
    }

    fn has_pairs(&self, view: Symbol) -> bool {
        self.agent.beliefs.has(&PAIR) || self.turn.society.utilities.contains_key(&view)
    }

    fn pair(&mut self, view: Symbol, first: &Term, second: &Term) -> Option<f64> {
        match self.turn.society.utilities.get(&view) {
            Some(function) => {
                self.ask_function(view, |bidder| function.pair(bidder, first, second))
            }
            None => self.ask_beliefs(view, &[first, second]),
        }
    }
}

impl Valuer<'_, '_> {
    fn ask_function(
        &mut self,
        view: Symbol,
        ask: impl FnOnce(&mut Bidder) -> Option<f64>,
    ) -> Option<f64> {
        let (name, auctioneer) = (self.agent.name, self.call.auctioneer);
        let mut fault = None;
        let beliefs = &mut |query: &Term| {
            let answers = self.agent.ask(query, query, 1, self.turn);
            answers.map_err(|found| fault = Some(found)).ok()?.pop()
        };
        let value = ask(&mut Bidder { name, auctioneer, beliefs });
        let fault = fault.or_else(|| {
            let bad = value.filter(|value| !is_amount(*value))?;
            Some(not_a_utility(&format!("the Rust function for the view {view}"), &bad.into()))
        });
        let Some(fault) = fault else { return value };
        self.complain(&fault, None);
        Some(0.0)
    }

    #[inline]
    fn ask_beliefs(&mut self, view: Symbol, assignments: &[&Term]) -> Option<f64> {
        if self.halted {
            return None;
        }
        let search = self.machine.begin();
        let last = assignments.len() as u32 + 2;
        let bindings = &mut self.machine.bindings;
        bindings.allocate(last + 1);
        bindings.bind(0, view.into());
        bindings.bind(1, self.call.auctioneer.into());
        for (cell, assignment) in (2..).zip(assignments) {
            bindings.bind(cell, Term::clone(assignment));
        }
        let query = &QUERIES[assignments.len() - 1];
        let answer = match self.machine.first(query, 0, &mut self.agent.asker(self.turn)) {
            Ok(true) => {
                self.machine.bindings.export(&Term::Variable(last, sym::ANONYMOUS), 0).map(Some)
            }
            other => other.map(|_| None),
        };
        self.machine.abandon(search);
        match answer.transpose()? {
            Ok(Term::Number(value)) if is_amount(value) => Some(value),
            bad => {
                self.blame_clause(view, assignments, bad);
                Some(0.0)
            }
        }
    }

    #[cold]
    fn blame_clause(&mut self, view: Symbol, assignments: &[&Term], answer: Result<Term, Fault>) {
        let predicate = if assignments.len() == 1 { SINGLE } else { PAIR };
        let given = [view, self.call.auctioneer].map(Term::Atom).into_iter();
        let given = given.chain(assignments.iter().copied().cloned());
        let question =
            Term::compound(predicate.functor, given.chain([Term::Variable(0, Symbol::new("U"))]));
        let asked = format!("`{}`", question.brief());
        let fault = match answer {
            Err(fault) if fault.is_fatal() => return self.complain(&fault, None),
            Err(fault) => Fault::internal_action(format!("{asked} went wrong: {fault}")),
            Ok(value) => not_a_utility(&asked, &value),
        };
        let clause = self.first_to_answer(predicate, &question);
        self.complain(&fault, clause.as_ref());
    }

    /// The fact or rule that answers a question, found by trying each alone and leaving no trace.
    fn first_to_answer(&mut self, predicate: Predicate, question: &Term) -> Option<Term> {
        let (random, effects) = (self.agent.random.clone(), self.turn.outbox.effects.len());
        let beliefs = self.agent.beliefs.clone();
        let found = beliefs.of(&predicate).map(|belief| belief.to_term()).find(|clause| {
            let apart = clause.replace_variables(|slot, name| Term::Variable(slot + 1, name));
            let (head, body) = apart
                .as_rule()
                .map_or((apart.clone(), Term::TRUE), |(head, body)| (head.clone(), body.clone()));
            let matches = Term::compound(sym::UNIFY, [question.clone(), head]);
            let formula = Term::compound(sym::AND, [matches, body]);
            !matches!(self.agent.ask(&formula, question, 1, self.turn).as_deref(), Ok([]))
        });
        self.agent.random = random;
        self.turn.outbox.effects.truncate(effects);
        found
    }

    fn complain(&mut self, fault: &Fault, clause: Option<&Term>) {
        if fault.is_fatal() {
            self.halted = true;
            return self.agent.halt_in_auction(fault, None, self.turn);
        }
        let note = match clause {
            Some(clause) => format!("the bid counts as 0; it comes from `{}`", clause.brief()),
            None => "the bid counts as 0".to_owned(),
        };
        self.agent.warn_once(fault, &note, clause.and_then(Term::place), self.turn);
    }
}

fn not_a_utility(source: &str, value: &Term) -> Fault {
    let value =
        if value.is_variable() { "no value".to_owned() } else { format!("`{}`", value.brief()) };
    Fault::internal_action(format!(
        "{source} gives {value}, but a utility must be a finite number, 0 or more"
    ))
}
