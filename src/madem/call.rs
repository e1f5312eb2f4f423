//! A call for bids, and how a bidder answers it (equation 1).

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Options, Space};
use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, ensure, v2};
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
    /// In place of those two.
    pub(super) space: Option<Arc<Space>>,
}

/// A bidder's answer: the utilities that are not 0, each with its cell of the table of bids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ballot(pub(super) Vec<(usize, f64)>);

impl Ballot {
    pub(crate) fn into_cells(self) -> Vec<(usize, f64)> {
        self.0
    }
}

/// A bidder's utility functions. Every value is finite and not negative.
pub(crate) trait Preferences {
    fn single(&mut self, view: Symbol, assignment: &Term) -> Option<f64>;
    /// Whether it is worth asking about pairs at all.
    fn has_pairs(&self, view: Symbol) -> bool;
    fn pair(&mut self, view: Symbol, first: &Term, second: &Term) -> Option<f64>;
    /// The heads of the clauses that may value assignments, or pairs, in a view. `None` if
    /// anything may have a value.
    fn heads(&self, view: Symbol, of_pairs: bool) -> Option<Vec<Term>>;
    /// How many pairs of an option space may be asked about.
    fn most_pairs(&self) -> usize;
    /// Reports that there are more.
    fn refuse_pairs(&mut self);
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
        options: &Options,
    ) -> CallForBids {
        let (options, space) = match options {
            Options::Listed(options) => (&options[..], None),
            Options::Described(space) => (&[][..], Some(space.clone())),
        };
        let mut distinct = IndexSet::with_capacity_and_hasher(options.len(), FxBuildHasher);
        let allocations = options
            .iter()
            .map(|option| {
                assignments_of(option).map(|a| distinct.insert_full(a).0 as u32).collect()
            })
            .collect();
        let assignments = distinct.into_iter().cloned().collect();
        CallForBids { auctioneer, id, views, assignments, allocations, space }
    }

    /// Options that bidders value as they do this call's own.
    pub(crate) fn options(&self) -> Term {
        let assignment = |at: &u32| self.assignments[*at as usize].clone();
        let listed = self.allocations.iter().map(|it| Term::list(it.iter().map(assignment)));
        self.space.as_ref().map_or_else(|| Term::list(listed), |space| space.term.clone())
    }

    /// The call with these [options](Self::options), of which there may be `most`. An error says
    /// what is wrong with it.
    pub(crate) fn about(
        auctioneer: Symbol,
        id: u32,
        views: Vec<Symbol>,
        options: &Term,
        most: usize,
    ) -> Result<CallForBids, String> {
        let options = match options {
            _ if !options.is_ground() => return Err("its options have variables".to_owned()),
            _ if Space::size_of(options).is_some_and(|size| size > most) => {
                return Err("its options exceed the limit `allocations`".to_owned());
            }
            list if list.is_list() => Options::Listed(list.items().cloned().collect()),
            space => {
                let space =
                    Space::read(space).map_err(|problem| format!("its options {problem}"))?;
                Options::Described(Arc::new(space))
            }
        };
        Ok(CallForBids::new(auctioneer, id, views, &options))
    }

    /// The ballot with these cells, if it could be an answer to this call.
    pub(crate) fn ballot(&self, cells: Vec<(usize, f64)>) -> Option<Ballot> {
        let in_a_view = self.space.as_ref().map_or(self.allocations.len(), |space| space.cells());
        let fits = |&(cell, utility): &(usize, f64)| {
            cell < self.views.len() * in_a_view && super::is_amount(utility)
        };
        (cells.iter().all(fits) && cells.is_sorted_by(|a, b| a.0 < b.0)).then_some(Ballot(cells))
    }

    pub(crate) fn answer(&self, preferences: &mut impl Preferences) -> Ballot {
        if let Some(space) = &self.space {
            return space.answer(&self.views, preferences);
        }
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

impl Stored<v2::CallForBids> for CallForBids {
    fn to_stored(&self, to: &mut Exporter) -> v2::CallForBids {
        let space = self.space.as_deref();
        v2::CallForBids {
            auctioneer: to.export(&self.auctioneer),
            id: self.id,
            views: to.export(&self.views),
            assignments: to.export(space.map_or(&self.assignments, |space| &space.assignments)),
            allocations: to.export(&self.allocations),
            space: space.map(|space| to.export(&space.term)),
        }
    }

    fn from_stored(stored: &v2::CallForBids, from: &Importer) -> Checked<Self> {
        let mut call = CallForBids {
            auctioneer: from.import(&stored.auctioneer)?,
            id: stored.id,
            views: from.import(&stored.views)?,
            assignments: from.import(&stored.assignments)?,
            allocations: from.import(&stored.allocations)?,
            space: None,
        };
        if let Some(term) = &stored.space {
            let space = Space::read(&from.import(term)?);
            let space = space.map_err(|problem| format!("an option space {problem}"))?;
            let assignments = std::mem::take(&mut call.assignments);
            ensure(space.assignments == assignments, "an option space has other assignments")?;
            call.space = Some(Arc::new(space));
        }
        Ok(call)
    }
}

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
