//! A decision among agents, both while bids are being collected and once it is made.

use std::sync::Arc;

use super::{Ballot, Bids, CallForBids, Decision, Error, Settings, WelfareChoice};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
use crate::term::{Symbol, Term, sym};

/// A decision that waits for bids. It holds the settings that it was launched with.
#[derive(Clone, Debug)]
pub(crate) struct OpenDecision {
    pub call: Arc<CallForBids>,
    pub voters: Vec<Symbol>,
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
    pub allocations: Vec<Term>,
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
        allocations: Vec<Term>,
        voters: Vec<Symbol>,
        (views, view_weights): (Vec<Symbol>, Vec<f64>),
        settings: &Settings,
    ) -> Result<OpenDecision, Error> {
        let weights = voters.iter().map(|voter| settings.weight_of(*voter, auctioneer)).collect();
        Ok(OpenDecision {
            bids: Bids::new(allocations.len(), weights, view_weights)?,
            call: Arc::new(CallForBids::new(auctioneer, id, views, &allocations)),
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
    /// that the auctioneer's rule finds for a list of weighted utilities.
    pub(crate) fn close<E>(
        self,
        alive: impl Fn(Symbol) -> bool,
        mut ask_rule: impl FnMut(Symbol, Term) -> Result<f64, E>,
    ) -> Result<Record, E> {
        let OpenDecision { call, voters, allocations, welfare, mut bids, ballots, .. } = self;
        let mut silent = Vec::new();
        for (voter, (name, ballot)) in voters.iter().zip(ballots).enumerate() {
            match ballot.filter(|_| alive(*name)) {
                None => silent.push(*name),
                Some(Ballot(values)) => {
                    for (cell, utility) in values {
                        bids.bid_in_cell(voter, cell, utility);
                    }
                }
            }
        }
        let decision = match welfare {
            WelfareChoice::BuiltIn(welfare) => bids.decide(welfare),
            WelfareChoice::Rule(name) => bids.decide_with(|utilities| {
                ask_rule(name, Term::list(utilities.iter().copied().map(Term::Number)))
            })?,
        };
        let (auctioneer, id, views) = (call.auctioneer, call.id, call.views.clone());
        Ok(Record { auctioneer, id, allocations, voters, views, silent, welfare, decision })
    }
}

impl Record {
    /// The winning allocation, as it was given.
    pub(crate) fn winner(&self) -> &Term {
        &self.allocations[self.decision.winner().allocation]
    }

    /// `report(View, Welfare, Auctions, Silent)`.
    pub(crate) fn report(&self) -> Term {
        let auctions = self.decision.auctions().map(|won| {
            let (view, allocation) = (self.views[won.view], &self.allocations[won.allocation]);
            Term::compound(
                sym::AUCTION,
                [view.into(), allocation.clone(), won.welfare.value().into()],
            )
        });
        let won = self.decision.winner();
        let silent = Term::list(self.silent.iter().copied().map(Term::Atom));
        let view = self.views[won.view].into();
        Term::compound(
            sym::REPORT,
            [view, won.welfare.value().into(), Term::list(auctions), silent],
        )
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
        }
    }

    fn from_stored(stored: &v2::OpenDecision, from: &Importer) -> Checked<Self> {
        let bids = Bids::new(
            stored.allocations.len(),
            stored.voter_weights.clone(),
            stored.view_weights.clone(),
        );
        Ok(OpenDecision {
            call: from.import(&stored.call)?,
            voters: from.import(&stored.voters)?,
            allocations: from.import(&stored.allocations)?,
            welfare: from.import(&stored.welfare)?,
            bids: bids.map_err(|error| error.to_string())?,
            ballots: from.import(&stored.ballots)?,
            awaited: from.import(&stored.awaited)?,
        })
    }
}
