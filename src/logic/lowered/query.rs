//! The first answer of a query that reads only facts, found without the query machine.

use std::cell::Cell;
use std::ops::ControlFlow;

use triomphe::Arc;

use super::Comparison;
use crate::index::Idx;
use crate::logic::beliefs::table::{Detail, Table, sender};
use crate::logic::bindings::{copy_into, deref};
use crate::logic::query::Instruction;
use crate::logic::{Base, Belief, BeliefBase, Bindings, Fault, Parts};
use crate::term::{Annotations, Args, Contents, Predicate, Relation, Term};

/// Each look-up may recurse.
const MOST_TESTS: usize = 64;
/// A search that tries more facts than this is left to the machine, which has the limits.
const MOST_TRIES: u32 = 4096;

/// A conjunction. Each relation at the start of the query is the test with the same number.
#[derive(Clone)]
pub(crate) struct LoweredQuery(Arc<[Test]>);

#[repr(u8)]
enum Test {
    Relation(Option<Comparison>, Relation, Term, Term),
    Fact(Predicate, Term),
    NoFact(Predicate, Term),
    Count(Predicate, Term, Term),
}

impl LoweredQuery {
    /// The comparison, if that is all.
    pub(crate) fn only_comparison(&self) -> Option<&Comparison> {
        match &*self.0 {
            [Test::Relation(comparison, ..)] => comparison.as_ref(),
            _ => None,
        }
    }

    pub(in crate::logic) fn of(instructions: &[Instruction]) -> Option<LoweredQuery> {
        use Instruction::*;
        let (mut tests, mut at) = (Vec::new(), 0);
        while at < instructions.len() {
            let (test, next) = match &instructions[at..] {
                [Relation(relation, left, right, numeric), ..] => {
                    let numeric = numeric.as_deref().cloned();
                    (Test::Relation(numeric, *relation, left.clone(), right.clone()), at + 1)
                }
                [Lookup { predicate, literal, .. }, ..] => {
                    (Test::Fact(*predicate, literal.clone()), at + 1)
                }
                [
                    Try(other),
                    Lookup { predicate, literal, .. },
                    Commit { .. },
                    Fail,
                    Jump(end),
                    ..,
                ] if other == end => (Test::NoFact(*predicate, literal.clone()), end.index()),
                [CountAll { predicate, literal, result, done }, ..] => {
                    (Test::Count(*predicate, literal.clone(), result.clone()), done.index())
                }
                _ => return None,
            };
            tests.push(test);
            at = next;
        }
        (tests.len() <= MOST_TESTS).then(|| LoweredQuery(tests.into()))
    }
}

impl Bindings {
    /// Whether the query has an answer, given that its first `passed` tests hold. Unless it has,
    /// nothing is left bound.
    #[inline(always)]
    pub(crate) fn solve(
        &mut self,
        query: &LoweredQuery,
        passed: usize,
        base: Base,
        beliefs: &BeliefBase,
    ) -> Option<bool> {
        if passed < query.0.len() {
            self.search(&query.0[passed..], base, beliefs)
        } else {
            Some(true)
        }
    }

    #[inline(never)]
    fn search(&mut self, tests: &[Test], base: Base, beliefs: &BeliefBase) -> Option<bool> {
        let mark = self.mark();
        let holds = Solver { bindings: self, beliefs, base, tries: 0 }.all(tests);
        if holds != Some(true) {
            self.undo(mark);
        }
        holds
    }

    /// Does what [`Bindings::unify_literals`] does with a query's literal and a fact that has no
    /// variable.
    #[inline(always)]
    pub(in crate::logic) fn match_fact(
        &mut self,
        (literal, base): (&Term, Base),
        fact: &Term,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let (cells, trail, mut matched) = (&self.cells[..], &mut self.trail, 0);
        for (asked, value) in literal.args().iter().zip(fact.args()) {
            match (deref(cells, asked, base), value) {
                ((&Term::Variable(slot, _), base), _) => {
                    if !copy_into(&cells[(base + slot).index()], value) {
                        break;
                    }
                    trail.push(base + slot);
                }
                ((Term::Number(a), _), Term::Number(b)) if a != b => return Ok(false),
                ((Term::Atom(a), _), Term::Atom(b)) if a != b => return Ok(false),
                ((Term::Number(_), _), Term::Number(_)) | ((Term::Atom(_), _), Term::Atom(_)) => {}
                _ => break,
            }
            matched += 1;
        }
        if matched == fact.args().len() && (!annotated || literal.annotations().is_empty()) {
            return Ok(true);
        }
        let (asked, fact) = (Parts::of((literal, base)), Parts::of((fact, Base::ZERO)));
        self.unify_rest(asked, fact, matched, self.end(), annotated)
    }

    /// Unifies a run-time literal with its first fact, and returns that fact's annotations. Declines
    /// if there is none, or if any fact of the predicate has more than a source.
    pub(crate) fn first_simple_fact(
        &mut self,
        literal: &Term,
        beliefs: &BeliefBase,
    ) -> Option<Annotations> {
        let table =
            beliefs.table(&literal.predicate()?).filter(|it| it.holds_only_simple_facts())?;
        let (mark, mut from) = (self.mark(), i64::MIN);
        loop {
            let (belief, next) = table.candidate(from, literal, Base::ZERO, self)?;
            let outcome = self.match_fact((literal, Base::ZERO), &belief.head, false);
            if let Ok(true) = outcome {
                return Some(belief.head.annotations().clone());
            }
            self.undo(mark);
            from = outcome.ok().and(next)?;
        }
    }
}

/// Its methods leave it to their callers to undo the bindings of a failure.
struct Solver<'a> {
    bindings: &'a mut Bindings,
    beliefs: &'a BeliefBase,
    base: Base,
    tries: u32,
}

impl Solver<'_> {
    #[inline(always)]
    fn all(&mut self, mut tests: &[Test]) -> Option<bool> {
        while let [test, rest @ ..] = tests {
            let holds = match test {
                Test::Relation(numeric, relation, left, right) => {
                    if let Some(comparison) = numeric
                        && let Some(holds) = comparison.run(self.bindings, self.base)
                    {
                        holds
                    } else {
                        self.relate(*relation, left, right)?
                    }
                }
                Test::Fact(predicate, literal) => match self.beliefs.table(predicate) {
                    Some(table) => match table.small() {
                        Some([only]) => self.matches(literal, only)?,
                        _ => return self.any_fact(table, literal, rest),
                    },
                    None => false,
                },
                Test::NoFact(predicate, literal) => match self.beliefs.table(predicate) {
                    Some(table) => !self.any_fact(table, literal, &[])?,
                    None => true,
                },
                Test::Count(predicate, literal, result) => {
                    self.count(predicate, literal, result)?
                }
            };
            if !holds {
                return Some(false);
            }
            tests = rest;
        }
        Some(true)
    }

    #[inline(never)]
    fn rest(&mut self, tests: &[Test]) -> Option<bool> {
        self.all(tests)
    }

    #[inline(never)]
    fn relate(&mut self, relation: Relation, left: &Term, right: &Term) -> Option<bool> {
        // Only the agent knows what its collections hold.
        let has_handle = Cell::new(false);
        let note_handle = |term: Term| {
            has_handle.set(has_handle.get() || term.contents().has(Contents::HANDLE));
            term
        };
        let holds = self.bindings.relate(relation, left, right, self.base, &note_handle);
        holds.ok().filter(|_| !has_handle.get())
    }

    #[inline(never)]
    fn count(&mut self, predicate: &Predicate, literal: &Term, result: &Term) -> Option<bool> {
        let count = self.bindings.count_at_once(self.beliefs, predicate, literal, self.base)?;
        self.bindings.unify(result, self.base, &count.into(), Base::ZERO).ok()
    }

    /// Declines a rule, and a fact that could match the annotations in several ways.
    #[inline(always)]
    fn matches(&mut self, literal: &Term, belief: &Belief) -> Option<bool> {
        let is_simple = match belief.detail {
            Detail::Rule(_) => false,
            _ if literal.annotations().is_empty() => true,
            Detail::None => matches!(belief.head.annotations(), Annotations::Source(_)),
            Detail::Annotations(_) => false,
        };
        is_simple.then_some(())?;
        self.bindings.match_fact((literal, self.base), &belief.head, true).ok()
    }

    /// Whether a fact matches the literal in such a way that the remaining tests hold.
    #[inline(never)]
    fn any_fact(&mut self, table: &Table, literal: &Term, rest: &[Test]) -> Option<bool> {
        if let Some(entries) = table.small() {
            let key = self.bindings.key_of(literal, self.base);
            for belief in entries.iter().filter(|it| key.admits(&it.head)) {
                if let ControlFlow::Break(outcome) = self.attempt(literal, belief, rest) {
                    return outcome;
                }
            }
            return Some(false);
        }
        self.any_indexed_fact(table, literal, rest)
    }

    #[inline(never)]
    fn any_indexed_fact(&mut self, table: &Table, literal: &Term, rest: &[Test]) -> Option<bool> {
        let view = |arg| self.bindings.view(arg, self.base);
        let args: Args = literal.args().iter().map(view).collect();
        let sender = sender(literal, self.base, self.bindings);
        let attempt = |belief| self.attempt(literal, belief, rest);
        table.scan_by_sender(i64::MIN, &args, sender, attempt).unwrap_or(Some(false))
    }

    #[inline(always)]
    fn attempt(
        &mut self,
        literal: &Term,
        belief: &Belief,
        rest: &[Test],
    ) -> ControlFlow<Option<bool>> {
        let mark = self.bindings.mark();
        self.tries += 1;
        let holds = match self.matches(literal, belief) {
            _ if self.tries > MOST_TRIES => None,
            Some(true) if !rest.is_empty() => self.rest(rest),
            other => other,
        };
        if holds != Some(false) {
            return ControlFlow::Break(holds);
        }
        self.bindings.undo(mark);
        ControlFlow::Continue(())
    }
}
