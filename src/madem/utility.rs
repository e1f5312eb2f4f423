//! Utility functions written in Rust.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::term::{Symbol, Term};

/// The functions of a run, by view.
pub(crate) type Utilities = Arc<BTreeMap<Symbol, Arc<dyn Utility>>>;

/// Every agent's preferences from one point of view, in place of its `utility` and
/// `pair_utility` beliefs. An allocation is worth the sum of both (equation 1).
///
/// A value that is negative or not finite counts as 0, with a warning. A run is reproducible only
/// if the result depends on nothing but the arguments. A closure can serve as [`Utility::single`].
///
/// ```
/// use tertulia::Term;
/// use tertulia::madem::{Bidder, Utility};
///
/// /// Agents want the tasks that name them.
/// struct Ambition;
///
/// impl Utility for Ambition {
///     fn single(&self, bidder: &mut Bidder, assignment: &Term) -> f64 {
///         f64::from(assignment.args().contains(&bidder.name().into()))
///     }
/// }
///
/// tertulia::Project::new().add_utility("ambition", Ambition);
/// ```
pub trait Utility: Send + Sync {
    /// u(p): what one assignment is worth to the bidder.
    fn single(&self, bidder: &mut Bidder, assignment: &Term) -> f64;

    /// u(p1, p2): what two assignments are worth together, on top of their own values. It is called
    /// for each pair in list order, and in reverse order only if that returns `None`.
    fn pair(&self, _bidder: &mut Bidder, _first: &Term, _second: &Term) -> Option<f64> {
        None
    }

    /// Return `false` if [`Utility::pair`] never has a value. A large option space has too many
    /// pairs to ask about.
    fn has_pairs(&self) -> bool {
        true
    }
}

impl<F: Fn(&mut Bidder, &Term) -> f64 + Send + Sync> Utility for F {
    fn single(&self, bidder: &mut Bidder, assignment: &Term) -> f64 {
        self(bidder, assignment)
    }

    fn has_pairs(&self) -> bool {
        false
    }
}

/// The agent for which a [`Utility`] function is called.
pub struct Bidder<'a> {
    pub(crate) name: Symbol,
    pub(crate) auctioneer: Symbol,
    pub(crate) beliefs: &'a mut dyn FnMut(&Term) -> Option<Term>,
    pub(crate) failure: Option<String>,
}

impl Bidder<'_> {
    /// The bidder's name.
    pub fn name(&self) -> Symbol {
        self.name
    }

    /// Who holds the auction.
    pub fn auctioneer(&self) -> Symbol {
        self.auctioneer
    }

    /// Queries the bidder's beliefs and rules, and returns the query instantiated with its first
    /// answer.
    pub fn ask(&mut self, query: &Term) -> Option<Term> {
        (self.beliefs)(query)
    }

    /// Ends the run with this error, whatever the function returns.
    pub fn fail(&mut self, message: impl Into<String>) {
        self.failure = Some(message.into());
    }
}
