//! MADeM: group decisions by sealed bids, from several points of view.
//!
//! This is the mathematics alone; it needs no agents. Voters, views and allocations are numbered
//! from 0. Collect [`Bids`], choose a [`Welfare`] function, and read the [`Decision`].
//!
//! ```
//! use tertulia::madem::{Bids, Welfare};
//!
//! let (pizza, sushi, taste) = (0, 1, 0);
//! let mut bids = Bids::new(2, vec![1.0, 1.0, 1.0], vec![1.0])?;
//! for (voter, for_pizza, for_sushi) in [(0, 0.9, 0.5), (1, 0.9, 0.5), (2, 0.1, 0.5)] {
//!     bids.bid(voter, taste, pizza, for_pizza)?;
//!     bids.bid(voter, taste, sushi, for_sushi)?;
//! }
//!
//! let decision = bids.decide(Welfare::Utilitarian);
//! assert_eq!(decision.winner().allocation, pizza);
//! assert_eq!(decision.winner_under(Welfare::Egalitarian).allocation, sushi);
//! # Ok::<(), tertulia::madem::Error>(())
//! ```
//!
//! The model is from "MADeM: a multi-modal decision making for social MAS", by Grimaldo, Lozano
//! and Barber. Equation numbers in this module are that paper's.

mod allocations;
mod attitude;
mod bids;
mod call;
mod decision;
mod jmadem;
mod ranking;
mod record;
mod score;
mod search;
mod settings;
mod space;
mod utility;
mod welfare;

pub(crate) use allocations::{combinations, size as option_set_size};
pub use attitude::{Attitude, Favours};
pub(crate) use bids::is_amount;
pub use bids::{Bids, Error, draw_view};
pub(crate) use call::{Ballot, CallForBids, Preferences, assignments_of};
pub use decision::{Decision, Winner};
pub(crate) use jmadem::in_place_of_jmadem;
pub(crate) use record::{OpenDecision, Options, Record};
pub use score::Score;
pub(crate) use settings::{Settings, WelfareChoice, cost_view, not_one_of};
pub(crate) use space::Space;
pub(crate) use utility::Utilities;
pub use utility::{Bidder, Utility};
pub use welfare::Welfare;
