//! The first answer of a query that reads only facts, found without the query machine.

use std::cell::Cell;
use std::ops::ControlFlow;

use triomphe::Arc;

use super::{Comparison, decline};
use crate::index::Idx;
use crate::logic::beliefs::belief::{Detail, sender};
use crate::logic::beliefs::table::Table;
use crate::logic::bindings::copy_into;
use crate::logic::query::Instruction;
use crate::logic::unify::{Key, NO_FRESH_CELLS};
use crate::logic::{Base, Belief, BeliefBase, Bindings, CellIndex, Fault, Parts};
use crate::term::{Annotations, Contents, Predicate, Relation, Term};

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
    /// Whether the query has an answer. Unless it has, nothing is left bound.
    #[inline(always)]
    pub(crate) fn solve(
        &mut self,
        query: &LoweredQuery,
        base: Base,
        beliefs: &BeliefBase,
    ) -> Option<bool> {
        let mark = self.mark();
        let holds = self.search(&query.0, base, NO_FRESH_CELLS, beliefs);
        if holds != Some(true) {
            self.undo(mark);
        }
        holds
    }

    /// Whether a plan's context holds, given that its first `passed` tests do. Unless it holds, the
    /// caller must undo the bindings and free the plan's cells.
    #[inline(always)]
    pub(crate) fn solve_context(
        &mut self,
        context: &LoweredQuery,
        passed: usize,
        base: Base,
        beliefs: &BeliefBase,
    ) -> Option<bool> {
        match context.0.get(passed..) {
            Some(tests @ [_, ..]) => self.search(tests, base, base.first_cell(), beliefs),
            _ => Some(true),
        }
    }

    /// The cells from `fresh` up need no trail unless the search may backtrack. After a failure the
    /// caller must undo the bindings.
    #[inline(always)]
    fn search(
        &mut self,
        mut tests: &[Test],
        base: Base,
        fresh: CellIndex,
        beliefs: &BeliefBase,
    ) -> Option<bool> {
        while let [test, rest @ ..] = tests {
            let holds = match test {
                Test::Fact(predicate, literal) => {
                    let Some(table) = beliefs.table(predicate) else { return Some(false) };
                    match table.only_fact() {
                        Some(only) => self.match_only_fact(literal, base, &only.head, fresh)?,
                        None => {
                            return Solver::new(self, beliefs, base).any_fact(table, literal, rest);
                        }
                    }
                }
                Test::Relation(Some(comparison), ..) => match self.compare(comparison, base) {
                    Some(holds) => holds,
                    None => break,
                },
                _ => break,
            };
            if !holds || rest.is_empty() {
                return Some(holds);
            }
            tests = rest;
        }
        Solver::new(self, beliefs, base).all(tests)
    }

    #[inline(never)]
    fn compare(&mut self, comparison: &Comparison, base: Base) -> Option<bool> {
        comparison.run(self, base)
    }

    #[inline(never)]
    fn match_only_fact(
        &mut self,
        literal: &Term,
        base: Base,
        fact: &Term,
        fresh: CellIndex,
    ) -> Option<bool> {
        self.match_fact((literal, base), fact, fresh, true).ok()
    }

    /// Does what [`Bindings::unify_literals`] does with a query's literal and a fact that has no
    /// variable. The cells from `fresh` up need no trail.
    #[inline(always)]
    pub(in crate::logic) fn match_fact(
        &mut self,
        (literal, base): (&Term, Base),
        fact: &Term,
        fresh: CellIndex,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let (Term::Compound(asked), Term::Compound(stored)) = (literal, fact) else {
            return self.match_rest((literal, base), fact, 0, annotated);
        };
        let (cells, trail) = (&self.cells[..], &mut self.trail);
        let mut pairs = asked.args().iter().zip(stored.args());
        while let Some((mut asked, value)) = pairs.next() {
            if let Term::Variable(slot, _) = asked {
                let (index, cell) = (base + *slot, &cells[(base + *slot).index()]);
                match cell.get() {
                    Some(bound) => asked = bound,
                    None if copy_into(cell, value) => {
                        if index < fresh {
                            trail.push(index);
                        }
                        continue;
                    }
                    None => {}
                }
            }
            let is_equal = match (asked, value) {
                (Term::Number(a), Term::Number(b)) => a == b,
                (Term::Atom(a), Term::Atom(b)) => a == b,
                _ => {
                    let matched = stored.args().len() - pairs.len() - 1;
                    return self.match_rest((literal, base), fact, matched, annotated);
                }
            };
            if !is_equal {
                return Ok(false);
            }
        }
        match annotated && !asked.annotations().is_empty() {
            true => self.match_rest((literal, base), fact, stored.args().len(), true),
            false => Ok(true),
        }
    }

    #[cold]
    #[inline(never)]
    fn match_rest(
        &mut self,
        literal: (&Term, Base),
        fact: &Term,
        from: usize,
        annotated: bool,
    ) -> Result<bool, Fault> {
        self.unify_rest(
            Parts::of(literal),
            Parts::of((fact, Base::ZERO)),
            from,
            self.end(),
            annotated,
        )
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
            let outcome =
                self.match_fact((literal, Base::ZERO), &belief.head, NO_FRESH_CELLS, false);
            if let Ok(true) = outcome {
                return Some(belief.head.annotations().clone());
            }
            self.undo(mark);
            from = outcome.ok().and(next)?;
        }
    }
}

#[inline(always)]
fn next_admitted<'a>(entries: &mut std::slice::Iter<'a, Belief>, key: Key) -> Option<&'a Belief> {
    // Each kind of key gets a loop of its own.
    match key {
        Key::None => entries.next(),
        Key::Number(..) => entries.find(|it| key.admits(it.head.args())),
        Key::Atom(..) => entries.find(|it| key.admits(it.head.args())),
    }
}

/// Its methods leave it to their callers to undo the bindings of a failure.
struct Solver<'a> {
    bindings: &'a mut Bindings,
    beliefs: &'a BeliefBase,
    base: Base,
    tries: u32,
}

impl<'a> Solver<'a> {
    #[inline(always)]
    fn new(bindings: &'a mut Bindings, beliefs: &'a BeliefBase, base: Base) -> Solver<'a> {
        Solver { bindings, beliefs, base, tries: 0 }
    }

    #[inline(never)]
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
        let is_simple = match belief.detail() {
            Detail::Rule(_) => false,
            _ if literal.annotations().is_empty() => true,
            Detail::None => matches!(belief.head.annotations(), Annotations::Source(_)),
            Detail::Annotations(_) => false,
        };
        is_simple.then_some(())?;
        self.bindings.match_fact((literal, self.base), &belief.head, NO_FRESH_CELLS, true).ok()
    }

    /// Whether a fact matches the literal in such a way that the remaining tests hold.
    #[inline(never)]
    fn any_fact(&mut self, table: &Table, literal: &Term, rest: &[Test]) -> Option<bool> {
        if let Some(entries) = table.small() {
            let key = Key::of(literal.args().iter().map(|it| self.bindings.deref(it, self.base).0));
            let mut entries = entries.iter();
            while let Some(belief) = next_admitted(&mut entries, key) {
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
        let args = self.bindings.view_all(literal.args(), self.base);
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
            _ if self.tries > MOST_TRIES => decline(),
            Some(true) if !rest.is_empty() => self.all(rest),
            other => other,
        };
        if holds != Some(false) {
            return ControlFlow::Break(holds);
        }
        self.bindings.undo(mark);
        ControlFlow::Continue(())
    }
}
