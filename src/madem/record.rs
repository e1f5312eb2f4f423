//! A decision among agents, both while bids are being collected and once it is made.

use std::sync::Arc;

use super::space::{Auctions, Searched};
use super::{Ballot, Bids, CallForBids, Decision, Error, Settings, Space, WelfareChoice};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
use crate::term::{Symbol, Term, sym};

/// What a decision chooses from.
pub(crate) enum Options {
    Listed(Vec<Term>),
    Described(Arc<Space>),
}

/// A decision that waits for bids. It holds the settings that it was launched with.
#[derive(Clone, Debug)]
pub(crate) struct OpenDecision {
    pub call: Arc<CallForBids>,
    pub voters: Vec<Symbol>,
    /// None if the call is about an option space.
    allocations: Vec<Term>,
    welfare: WelfareChoice,
    bids: Bids,
    ballots: Vec<Option<Ballot>>,
    /// How many voters have neither answered nor been found missing.
    awaited: usize,
}

/// A decision as it was made, with names for the numbers of its [`Decision`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub auctioneer: Symbol,
    pub id: u32,
    /// Of an option space, only the winners of the auctions.
    pub allocations: Vec<Term>,
    pub search: Option<Searched>,
    pub voters: Vec<Symbol>,
    /// The views whose auctions were held: one, under probabilistic selection.
    pub views: Vec<Symbol>,
    pub silent: Vec<Symbol>,
    pub welfare: WelfareChoice,
    pub decision: Decision,
}

impl OpenDecision {
    /// `views` and their weights are those that [`Settings::select`] returned.
    pub(crate) fn new(
        auctioneer: Symbol,
        id: u32,
        options: Options,
        voters: Vec<Symbol>,
        (views, view_weights): (Vec<Symbol>, Vec<f64>),
        cost_views: &[Symbol],
        settings: &Settings,
    ) -> Result<OpenDecision, Error> {
        let weights = voters.iter().map(|voter| settings.weight_of(*voter, auctioneer)).collect();
        let call = Arc::new(CallForBids::new(auctioneer, id, views, &options));
        let (count, allocations) = match options {
            Options::Listed(allocations) => (allocations.len(), allocations),
            Options::Described(_) => (call.views.len(), Vec::new()),
        };
        let mut bids = Bids::new(count, weights, view_weights)?;
        for (at, view) in call.views.iter().enumerate() {
            if cost_views.contains(view) {
                bids.minimise(at)?;
            }
        }
        Ok(OpenDecision {
            bids,
            call,
            ballots: vec![None; voters.len()],
            awaited: voters.len(),
            welfare: settings.welfare,
            voters,
            allocations,
        })
    }

    /// Records the only answer of the voter at this position. `None` means that it will never
    /// answer.
    pub(crate) fn receive(&mut self, voter: usize, ballot: Option<Ballot>) {
        self.ballots[voter] = ballot;
        self.awaited = self.awaited.saturating_sub(1);
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.awaited == 0
    }

    /// Decides on the ballots of the voters that are still `alive`. `ask_rule` gives the welfare
    /// that the auctioneer's rule finds for a list of weighted utilities. `steps` limits the search
    /// of an option space in each view.
    pub(crate) fn close<E>(
        self,
        steps: usize,
        alive: impl Fn(Symbol) -> bool,
        mut ask_rule: impl FnMut(Symbol, Term) -> Result<f64, E>,
    ) -> Result<Record, E> {
        let OpenDecision { call, voters, mut allocations, welfare, mut bids, ballots, .. } = self;
        let (mut silent, mut kept) = (Vec::new(), Vec::new());
        for (voter, (name, ballot)) in voters.iter().zip(ballots).enumerate() {
            let ballot = ballot.filter(|_| alive(*name)).unwrap_or_else(|| {
                silent.push(*name);
                Ballot::default()
            });
            if call.space.is_some() {
                kept.push(ballot);
            } else {
                ballot.0.into_iter().for_each(|(cell, it)| bids.bid_in_cell(voter, cell, it));
            }
        }
        let mut rule = |name, utilities: &[f64]| {
            ask_rule(name, Term::list(utilities.iter().copied().map(Term::Number)))
        };
        let mut search = None;
        if let Some(space) = call.space.clone() {
            let auctions = Auctions { space, ballots: kept, weights: bids, steps };
            let searched;
            (allocations, bids, searched) = auctions.hold(welfare, &mut rule)?;
            search = Some(searched);
        }
        let decision = match welfare {
            WelfareChoice::BuiltIn(welfare) => bids.decide(welfare),
            WelfareChoice::Rule(name) => bids.decide_with(|utilities| rule(name, utilities))?,
        };
        let (auctioneer, id, views) = (call.auctioneer, call.id, call.views.clone());
        Ok(Record { auctioneer, id, allocations, search, voters, views, silent, welfare, decision })
    }
}

impl Record {
    /// The winning allocation, as it was given.
    pub(crate) fn winner(&self) -> &Term {
        &self.allocations[self.decision.winner().allocation]
    }

    /// False if the search of an option space was cut short.
    pub(crate) fn is_proven(&self) -> bool {
        self.search.as_ref().is_none_or(Searched::is_proven)
    }

    /// `report(View, Welfare, Auctions, Silent)`. `Auctions` ends in `unproven(View)` for each
    /// search that was cut short. An annotation would stop the report from unifying as usual.
    pub(crate) fn report(&self) -> Term {
        let auctions = self.decision.auctions().map(|won| {
            let (view, allocation) = (self.views[won.view], &self.allocations[won.allocation]);
            let parts = [view.into(), allocation.clone(), won.welfare.value().into()];
            Term::compound(sym::AUCTION, parts)
        });
        let searches = self.search.iter().flat_map(|search| search.proven.iter().zip(&self.views));
        let unproven = searches.filter(|(is_proven, _)| !**is_proven);
        let auctions =
            auctions.chain(unproven.map(|(_, view)| Term::compound("unproven", [(*view).into()])));
        let won = self.decision.winner();
        let silent = Term::list(self.silent.iter().copied().map(Term::Atom));
        let view = self.views[won.view].into();
        let parts = [view, won.welfare.value().into(), Term::list(auctions), silent];
        Term::compound(sym::REPORT, parts)
    }
}

/// `bids` holds only weights until the decision closes.
impl Stored<v2::OpenDecision> for OpenDecision {
    fn to_stored(&self, to: &mut Exporter) -> v2::OpenDecision {
        let (voter_weights, view_weights) = self.bids.weights();
        v2::OpenDecision {
            call: to.export(&self.call),
            voters: to.export(&self.voters),
            allocations: to.export(&self.allocations),
            welfare: to.export(&self.welfare),
            voter_weights: voter_weights.to_vec(),
            view_weights: view_weights.to_vec(),
            ballots: to.export(&self.ballots),
            awaited: to.export(&self.awaited),
            cost_views: to.export_all(&Vec::from_iter(
                (0..view_weights.len()).filter(|view| self.bids.is_cost(*view)),
            )),
        }
    }

    fn from_stored(stored: &v2::OpenDecision, from: &Importer) -> Checked<Self> {
        let call: Arc<CallForBids> = from.import(&stored.call)?;
        let count = if call.space.is_some() { call.views.len() } else { stored.allocations.len() };
        let cost_views: Vec<usize> = from.import(&stored.cost_views)?;
        let bids = Bids::new(count, stored.voter_weights.clone(), stored.view_weights.clone())
            .and_then(|mut bids| {
                cost_views.into_iter().try_for_each(|view| bids.minimise(view)).map(|()| bids)
            });
        Ok(OpenDecision {
            call,
            voters: from.import(&stored.voters)?,
            allocations: from.import(&stored.allocations)?,
            welfare: from.import(&stored.welfare)?,
            bids: bids.map_err(|error| error.to_string())?,
            ballots: from.import(&stored.ballots)?,
            awaited: from.import(&stored.awaited)?,
        })
    }
}
