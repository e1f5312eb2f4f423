//! Counting facts without a search. An agent that counts the replies so far after each reply would
//! otherwise take quadratic time.

use std::ops::ControlFlow;

use super::belief::{Belief, Detail};
use super::key::{INDEXED_ARGUMENTS, Mask};
use super::table::Table;
use crate::term::{Annotations, Term};

/// Up to this many candidates, visiting them costs less than keeping counts up to date.
const FEW: usize = 64;

#[derive(Clone, Copy, Default)]
pub(in crate::logic) struct Count {
    pub facts: usize,
    /// The facts, each counted once for each of its sources.
    pub sources: usize,
}

/// The number of facts for each combination of values of some arguments.
#[derive(Clone)]
pub(super) struct Counts {
    mask: Mask,
    by_values: im::OrdMap<Vec<Term>, Count>,
    /// The entries that only a search can match.
    uncountable: usize,
}

impl Belief {
    /// Whether comparing with its arguments is the same as unifying with them.
    #[inline(always)]
    fn is_countable(&self) -> bool {
        !matches!(self.detail(), Detail::Rule(_))
            && !self.head.args().iter().any(|arg| arg.owns_memory() && arg.unifies_specially())
    }

    #[inline]
    fn count_sources(&self) -> usize {
        match (self.detail(), self.head.annotations()) {
            (Detail::Annotations(all), _) => {
                // Sources sort together, so any other annotations are at the two ends.
                let is_other = |annotation: &&Term| !annotation.is_source();
                all.len().saturating_sub(
                    all.iter().take_while(is_other).count()
                        + all.iter().rev().take_while(is_other).count(),
                )
            }
            (_, Annotations::Source(_)) => 1,
            (_, annotations) => {
                annotations.to_list().items().filter(|annotation| annotation.is_source()).count()
            }
        }
    }
}

impl Counts {
    pub(super) fn of<'a>(mask: Mask, beliefs: impl Iterator<Item = &'a Belief>) -> Counts {
        let mut counts = Counts { mask, by_values: im::OrdMap::new(), uncountable: 0 };
        beliefs.for_each(|belief| counts.add(belief));
        counts
    }

    pub(super) fn mask(&self) -> Mask {
        self.mask
    }

    fn values(&self, args: &[Term]) -> Vec<Term> {
        let covered = args.iter().enumerate().filter(|(at, _)| self.mask >> at & 1 == 1);
        covered.map(|(_, arg)| arg.clone()).collect()
    }

    pub(super) fn get(&self, args: &[Term]) -> Option<Count> {
        let count = || self.by_values.get(&self.values(args)).copied().unwrap_or_default();
        (self.uncountable == 0).then(count)
    }

    pub(super) fn add(&mut self, belief: &Belief) {
        if !belief.is_countable() {
            return self.uncountable += 1;
        }
        let count = self.by_values.entry(self.values(belief.head.args())).or_default();
        count.facts += 1;
        count.sources += belief.count_sources();
    }

    pub(super) fn subtract(&mut self, belief: &Belief) {
        if !belief.is_countable() {
            return self.uncountable -= 1;
        }
        let values = self.values(belief.head.args());
        let Some(count) = self.by_values.get_mut(&values) else { return };
        count.facts -= 1;
        count.sources -= belief.count_sources();
        if count.facts == 0 {
            self.by_values.remove(&values);
        }
    }
}

/// Whether the arguments match, if the bound ones are numbers and atoms on both sides.
#[inline(always)]
fn compare_simply(asked: &[Term], stored: &[Term]) -> Option<bool> {
    for (asked, stored) in asked.iter().zip(stored) {
        if let (Term::Number(asked), Term::Number(stored)) = (asked, stored) {
            if asked != stored {
                return (!asked.is_nan()).then_some(false);
            }
        } else if !asked.is_variable() && asked.as_atom()? != stored.as_atom()? {
            return Some(false);
        }
    }
    Some(true)
}

impl Table {
    /// The facts that match, or `None` if that takes a search. Each argument must be a variable
    /// that occurs once, or be ground and without annotations.
    pub(in crate::logic) fn count(&self, args: &[Term]) -> Option<Count> {
        if args.iter().all(Term::is_variable) && self.holds_only_simple_facts() {
            return Some(Count { facts: self.len(), sources: self.len() });
        }
        let kept = || {
            let bound = args.iter().enumerate().filter(|(_, arg)| !arg.is_variable());
            let big = self.big().filter(|_| args.len() <= INDEXED_ARGUMENTS)?;
            big.count(bound.fold(0, |mask, (at, _)| mask | 1 << at), args)
        };
        let (mut count, mut visited) = (Count::default(), 0);
        let is_simple = self.holds_only_simple_facts();
        let early = self.scan(
            i64::MIN,
            args,
            #[inline(always)]
            |belief| {
                visited += 1;
                if visited == FEW
                    && let Some(count) = kept()
                {
                    return ControlFlow::Break(Some(count));
                }
                match compare_simply(args, belief.head.args()) {
                    Some(false) => return ControlFlow::Continue(()),
                    Some(true) if is_simple => {
                        (count.facts, count.sources) = (count.facts + 1, count.sources + 1);
                        return ControlFlow::Continue(());
                    }
                    _ => {}
                }
                if !belief.is_countable() {
                    return ControlFlow::Break(None);
                }
                let mut pairs = args.iter().zip(belief.head.args());
                if pairs.all(|(asked, stored)| asked.is_variable() || asked == stored) {
                    count.facts += 1;
                    count.sources += belief.count_sources();
                }
                ControlFlow::Continue(())
            },
        );
        early.unwrap_or(Some(count))
    }
}
