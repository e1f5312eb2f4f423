//! Grounding: finds every task that is reachable when delete effects are ignored.
//!
//! Facts are processed in discovery order. Each is matched against the preconditions it fits, and
//! the other preconditions against earlier facts, so each task is found once.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::operator::malformed;
use super::problem::{FactId, Task};
use super::{Budget, Failure, Operator};
use crate::logic::{Base, Bindings, Fault, Mark};
use crate::term::{Predicate, Term};

pub(super) type Facts = IndexSet<Term, FxBuildHasher>;

/// The steps charged for one unification.
const MATCH: usize = 10;

/// From this many nodes on, a term's hash no longer covers all of it.
const LARGE: usize = 32;

/// The facts of one predicate in discovery order, with an index on each argument.
#[derive(Default)]
struct Shelf {
    all: Vec<FactId>,
    by_argument: FxHashMap<(usize, Term), Vec<FactId>>,
}

/// The facts that have been matched so far.
#[derive(Default)]
struct Index(FxHashMap<Predicate, Shelf>);

impl Index {
    fn add(&mut self, predicate: Predicate, fact: &Term, id: FactId) {
        let shelf = self.0.entry(predicate).or_default();
        shelf.all.push(id);
        for argument in fact.args().iter().cloned().enumerate() {
            shelf.by_argument.entry(argument).or_default().push(id);
        }
    }

    /// The shortest index list that contains every fact the pattern may match.
    fn candidates(&self, pattern: &Term, bindings: &Bindings) -> &[FactId] {
        let Some(shelf) = pattern.predicate().and_then(|key| self.0.get(&key)) else { return &[] };
        let values = pattern.args().iter().map(|argument| bindings.deref(argument, Base::ZERO).0);
        let known = values.enumerate().filter(|(_, value)| value.is_ground());
        known
            .map(|(at, value)| {
                shelf.by_argument.get(&(at, value.clone())).map_or(&[][..], Vec::as_slice)
            })
            .min_by_key(|facts| facts.len())
            .unwrap_or(&shelf.all)
    }
}

/// A precondition, and the facts that are still to be tried for it.
struct Level<'a> {
    need: usize,
    untried: &'a [FactId],
    mark: Mark,
}

struct Grounder<'a> {
    facts: &'a mut Facts,
    locked: &'a FxHashSet<Term>,
    budget: &'a mut Budget,
    bindings: Bindings,
    large_facts: usize,
    /// Each task with the facts it forbids and deletes, which may not have been discovered yet.
    tasks: Vec<(Task, Vec<Term>, Vec<Term>)>,
}

/// The tasks that mention no locked object. Their add effects are appended to `facts`.
pub(super) fn ground(
    operators: &[Operator],
    facts: &mut Facts,
    locked: &FxHashSet<Term>,
    budget: &mut Budget,
) -> Result<Vec<Task>, Failure> {
    let mut grounder = Grounder {
        facts,
        locked,
        budget,
        bindings: Bindings::default(),
        large_facts: 0,
        tasks: Vec::new(),
    };
    grounder.bindings.allocate(operators.iter().map(|operator| operator.slots).max().unwrap_or(0));
    let mut users: FxHashMap<Predicate, Vec<(&Operator, usize)>> = FxHashMap::default();
    for operator in operators {
        for (need, predicate) in operator.needs.iter().filter_map(Term::predicate).enumerate() {
            users.entry(predicate).or_default().push((operator, need));
        }
        if operator.needs.is_empty() {
            grounder.record(operator, &[])?;
        }
    }
    let (mut index, mut newest) = (Index::default(), 0);
    while let Some(fact) = grounder.facts.get_index(newest).cloned() {
        if let Some((predicate, users)) = fact.predicate().and_then(|key| users.get_key_value(&key))
        {
            index.add(*predicate, &fact, newest);
            for (operator, need) in users {
                grounder.join(operator, *need, newest, &index)?;
            }
        }
        newest += 1;
    }
    let Grounder { facts, tasks, .. } = grounder;
    let ids = |terms: Vec<Term>| terms.iter().filter_map(|term| facts.get_index_of(term)).collect();
    let complete =
        |(task, forbids, deletes)| Task { forbids: ids(forbids), deletes: ids(deletes), ..task };
    Ok(tasks.into_iter().map(complete).collect())
}

impl Grounder<'_> {
    /// Records the operator's tasks whose first precondition to use `newest` is `trigger`.
    fn join(
        &mut self,
        operator: &Operator,
        trigger: usize,
        newest: FactId,
        index: &Index,
    ) -> Result<(), Failure> {
        let only_newest = [newest];
        let mut chosen = vec![newest; operator.needs.len()];
        let mut levels =
            vec![Level { need: trigger, untried: &only_newest, mark: self.bindings.mark() }];
        while let Some(level) = levels.last_mut() {
            self.bindings.undo(level.mark);
            let Some(&fact) = level.untried.split_off_first() else {
                levels.pop();
                continue;
            };
            self.budget.spend(MATCH)?;
            let need = level.need;
            if (need < trigger && fact == newest)
                || !self.bindings.unify(
                    &operator.needs[need],
                    Base::ZERO,
                    &self.facts[fact],
                    Base::ZERO,
                )?
            {
                continue;
            }
            chosen[need] = fact;
            match (0..chosen.len()).filter(|other| *other != trigger).nth(levels.len() - 1) {
                Some(need) => {
                    let untried = index.candidates(&operator.needs[need], &self.bindings);
                    levels.push(Level { need, untried, mark: self.bindings.mark() });
                }
                None => self.record(operator, &chosen)?,
            }
        }
        Ok(())
    }

    fn record(&mut self, operator: &Operator, needs: &[FactId]) -> Result<(), Failure> {
        let mark = self.bindings.mark();
        let recorded = self.record_if_allowed(operator, needs);
        self.bindings.undo(mark);
        recorded.map_err(|failure| match failure {
            Failure::Fault(fault) => malformed(&operator.task, fault.message()).into(),
            other => other,
        })
    }

    fn record_if_allowed(&mut self, operator: &Operator, needs: &[FactId]) -> Result<(), Failure> {
        for test in &operator.tests {
            if !test.holds(&mut self.bindings)? {
                return Ok(());
            }
        }
        let name = self.bindings.resolve(&operator.task, Base::ZERO)?;
        if name.args().iter().any(|object| self.locked.contains(object)) {
            return Ok(());
        }
        let fill = |terms: &[Term]| -> Result<Vec<Term>, Fault> {
            terms.iter().map(|term| self.bindings.resolve(term, Base::ZERO)).collect()
        };
        let (forbids, adds, deletes) =
            (fill(&operator.forbids)?, fill(&operator.adds)?, fill(&operator.deletes)?);
        self.budget.spend(Budget::STORED * (1 + forbids.len() + adds.len() + deletes.len()))?;
        adds.iter().try_for_each(|fact| self.pay_for_size(fact))?;
        let adds = adds.into_iter().map(|fact| self.facts.insert_full(fact).0).collect();
        let task = Task { name, needs: needs.into(), adds, ..Task::default() };
        self.tasks.push((task, forbids, deletes));
        Ok(())
    }

    /// Charges the budget for a large fact. Operators can build ever larger facts, and those that
    /// differ only deep inside have the same hash, so one may be compared with all the others.
    fn pay_for_size(&mut self, fact: &Term) -> Result<(), Failure> {
        let size = fact.subterms(|_| true).take(self.budget.0.saturating_add(LARGE)).count();
        if size >= LARGE {
            self.budget.spend(size.saturating_mul(self.large_facts + 1))?;
            self.large_facts += usize::from(!self.facts.contains(fact));
        }
        Ok(())
    }
}
