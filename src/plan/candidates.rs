//! The plans for one kind of event and one predicate, and the choice among their lowered forms.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::Plan;
use crate::logic::{Base, BeliefBase, Bindings, Parts, cold_path};
use crate::term::{Annotations, Term};

/// Up to this many plans, trying each is quicker than an index.
const FEW: usize = 8;
/// Building an index costs about as much as so many scans of all the plans.
const SCANS_FOR_INDEX: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct Candidates {
    plans: Vec<Arc<Plan>>,
    /// Present if there are more than a few. Results do not depend on it.
    index: Option<Arc<LazyIndex>>,
}

/// An index is built only once scanning has cost as much, since the plans may change again.
#[derive(Default)]
struct LazyIndex {
    scanned: AtomicUsize,
    built: OnceLock<Option<Index>>,
}

/// The plans by the argument in which most of their triggers have a number or an atom.
struct Index {
    argument: usize,
    /// For the fingerprint of each such value, the positions of its plans and of the `others`.
    by_value: FxHashMap<u64, Vec<usize>>,
    others: Vec<usize>,
}

pub(crate) enum Selection<'a> {
    /// The first applicable plan. Its cells, from this base, are bound.
    Applicable(&'a Arc<Plan>, Base),
    /// No earlier plan applies, and only the numbered form can tell whether this one does.
    Undecided(usize),
    None,
}

fn value_at(args: &[Term], argument: usize) -> Option<u64> {
    let is_simple = |arg: &&Term| matches!(arg, Term::Number(_) | Term::Atom(_));
    args.get(argument).filter(is_simple).map(Term::fingerprint)
}

impl Index {
    fn of(plans: &[Arc<Plan>]) -> Option<Index> {
        let value = |plan: &Plan, at| {
            value_at(plan.trigger.args(), at).filter(|_| plan.predicate.is_some())
        };
        let arity = plans.iter().find_map(|plan| plan.predicate)?.arity as usize;
        let count = |at: &usize| plans.iter().filter_map(|plan| value(plan, *at)).count();
        let argument = (0..arity).rev().max_by_key(count)?;
        // The others are repeated under each value.
        if plans.len() - count(&argument) > FEW {
            return None;
        }
        let (mut by_value, mut others) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (position, plan) in plans.iter().enumerate() {
            match value(plan, argument) {
                Some(value) => {
                    by_value.entry(value).or_insert_with(|| others.clone()).push(position)
                }
                None => by_value.values_mut().chain([&mut others]).for_each(|it| it.push(position)),
            }
        }
        Some(Index { argument, by_value, others })
    }
}

impl Candidates {
    #[inline(always)]
    pub(crate) fn plans(&self) -> &[Arc<Plan>] {
        &self.plans
    }

    /// A change may add one plan at most.
    pub(super) fn plans_mut(&mut self) -> &mut Vec<Arc<Plan>> {
        self.index = (self.plans.len() >= FEW).then(Arc::default);
        &mut self.plans
    }

    /// Looks for a plan, from position `from` on, for an event that awaits no calculation. Binds
    /// nothing unless it finds one.
    #[inline(always)]
    pub(crate) fn select(
        &self,
        from: usize,
        event: Parts,
        bindings: &mut Bindings,
        beliefs: &BeliefBase,
    ) -> Selection<'_> {
        match &self.index {
            Some(index) => {
                self.select_by_index(index, from, event.args, event.annotations, bindings, beliefs)
            }
            None => Candidates::first_of(self.from(from), event, bindings, beliefs),
        }
    }

    #[inline(never)]
    fn select_by_index(
        &self,
        index: &LazyIndex,
        from: usize,
        args: &[Term],
        annotations: &Annotations,
        bindings: &mut Bindings,
        beliefs: &BeliefBase,
    ) -> Selection<'_> {
        let event = Parts { args, annotations, base: Base::ZERO };
        let listed = index.built.get().and_then(Option::as_ref).and_then(|index| {
            let all =
                index.by_value.get(&value_at(event.args, index.argument)?).unwrap_or(&index.others);
            Some(if from == 0 {
                all
            } else {
                &all[all.partition_point(|position| *position < from)..]
            })
        });
        if let Some(listed) = listed {
            let plans = listed.iter().map(|at| (*at, &self.plans[*at]));
            return Candidates::first_of(plans, event, bindings, beliefs);
        }
        let mut scanned = 0;
        let plans = self.from(from).inspect(|_| scanned += 1);
        let selection = Candidates::first_of(plans, event, bindings, beliefs);
        if index.built.get().is_none()
            && index.scanned.fetch_add(scanned, Ordering::Relaxed)
                > SCANS_FOR_INDEX * self.plans.len()
        {
            index.built.get_or_init(|| Index::of(&self.plans));
        }
        selection
    }

    #[inline(always)]
    fn from(&self, first: usize) -> impl Iterator<Item = (usize, &Arc<Plan>)> {
        (first..self.plans.len()).zip(self.plans.get(first..).unwrap_or_default())
    }

    #[inline(always)]
    fn first_of<'a>(
        plans: impl Iterator<Item = (usize, &'a Arc<Plan>)>,
        event: Parts,
        bindings: &mut Bindings,
        beliefs: &BeliefBase,
    ) -> Selection<'a> {
        let undecided = |position| {
            cold_path();
            Selection::Undecided(position)
        };
        let mark = bindings.mark();
        let base = mark.cells.as_base();
        for (position, plan) in plans {
            let Some(trigger) = &plan.lowered else { return undecided(position) };
            let Some(passed) = trigger.screen(event.args) else { continue };
            let Some(context) = &plan.context.lowered else { return undecided(position) };
            let holds = match trigger.matches(bindings, plan.slots, event) {
                Some(true) => bindings.solve_context(context, passed, base, beliefs),
                other => other,
            };
            if holds == Some(true) {
                return Selection::Applicable(plan, base);
            }
            bindings.undo(mark);
            if holds.is_none() {
                return undecided(position);
            }
        }
        Selection::None
    }
}
