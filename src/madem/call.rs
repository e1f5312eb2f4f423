//! A call for bids, and how a bidder answers it (equation 1).

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, stored_struct, v2};
use crate::term::{Symbol, Term};

/// What an auctioneer asks. One call is shared by all its targets, and holds each distinct
/// assignment once, so that a bidder values it once however many allocations contain it.
#[derive(Clone, Debug)]
pub(crate) struct CallForBids {
    pub auctioneer: Symbol,
    /// The auctioneer's number for the decision.
    pub id: u32,
    pub views: Vec<Symbol>,
    assignments: Vec<Term>,
    /// Each allocation as positions in `assignments`.
    allocations: Vec<SmallVec<[u32; 4]>>,
}

/// A bidder's answer: the utilities that are not 0, each with its cell of the table of bids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ballot(pub(super) Vec<(usize, f64)>);

/// A bidder's utility functions. Every value is finite and not negative.
pub(crate) trait Preferences {
    fn single(&mut self, view: Symbol, assignment: &Term) -> Option<f64>;
    /// Whether it is worth asking about pairs at all.
    fn has_pairs(&self, view: Symbol) -> bool;
    fn pair(&mut self, view: Symbol, first: &Term, second: &Term) -> Option<f64>;
}

/// The items of a list. Any other term is a single assignment.
pub(crate) fn assignments_of(allocation: &Term) -> impl Iterator<Item = &Term> {
    allocation.items().chain((!allocation.is_list()).then_some(allocation))
}

impl CallForBids {
    pub(super) fn new(
        auctioneer: Symbol,
        id: u32,
        views: Vec<Symbol>,
        options: &[Term],
    ) -> CallForBids {
        let mut distinct = IndexSet::with_capacity_and_hasher(options.len(), FxBuildHasher);
        let allocations = options
            .iter()
            .map(|option| {
                assignments_of(option).map(|a| distinct.insert_full(a).0 as u32).collect()
            })
            .collect();
        let assignments = distinct.into_iter().cloned().collect();
        CallForBids { auctioneer, id, views, assignments, allocations }
    }

    pub(crate) fn answer(&self, preferences: &mut impl Preferences) -> Ballot {
        let mut ballot = Vec::new();
        let mut singles: SmallVec<[f64; 32]> = SmallVec::new();
        for (row, &view) in self.views.iter().enumerate() {
            singles.clear();
            singles.extend(
                self.assignments.iter().map(|each| preferences.single(view, each).unwrap_or(0.0)),
            );
            let mut pairs = preferences.has_pairs(view).then(FxHashMap::default);
            for (number, allocation) in self.allocations.iter().enumerate() {
                let mut utility: f64 = allocation.iter().map(|at| singles[*at as usize]).sum();
                if let Some(known) = &mut pairs {
                    utility += sum_of_pairs(allocation, known, |a, b| {
                        preferences.pair(view, &self.assignments[a], &self.assignments[b])
                    });
                }
                if utility > 0.0 {
                    ballot.push((row * self.allocations.len() + number, utility.min(f64::MAX)));
                }
            }
        }
        Ballot(ballot)
    }
}

/// Pairs grow with the square of an allocation's length, so only this many are cached.
const MAX_KNOWN_PAIRS: usize = 1 << 16;

fn sum_of_pairs(
    allocation: &[u32],
    known: &mut FxHashMap<(u32, u32), f64>,
    mut ask: impl FnMut(usize, usize) -> Option<f64>,
) -> f64 {
    let mut sum = 0.0;
    for (at, &first) in allocation.iter().enumerate() {
        for &second in &allocation[at + 1..] {
            let value = known.get(&(first, second)).copied().unwrap_or_else(|| {
                let (first, second) = (first as usize, second as usize);
                ask(first, second).or_else(|| ask(second, first)).unwrap_or(0.0)
            });
            if known.len() < MAX_KNOWN_PAIRS {
                known.insert((first, second), value);
            }
            sum += value;
        }
    }
    sum
}

impl CallForBids {
    pub(crate) fn load_table(rows: &[v2::CallForBids], into: &mut Importer) -> Checked {
        into.load(rows, |row, from| from.import::<CallForBids, _>(row).map(Arc::new))
    }
}

stored_struct!(CallForBids as CallForBids { auctioneer, id, views, assignments, allocations });

impl Stored<v2::CallId> for Arc<CallForBids> {
    fn to_stored(&self, to: &mut Exporter) -> v2::CallId {
        to.share(Identity::of(&**self), |to| to.export(&**self))
    }

    fn from_stored(stored: &v2::CallId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

impl Stored<v2::Ballot> for Ballot {
    fn to_stored(&self, to: &mut Exporter) -> v2::Ballot {
        to.export(&self.0)
    }

    fn from_stored(stored: &v2::Ballot, from: &Importer) -> Checked<Self> {
        from.import(stored).map(Ballot)
    }
}
