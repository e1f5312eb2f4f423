//! How much an auctioneer cares about each voter (equations 5 and 6).

use serde::{Deserialize, Serialize};

/// A rule that gives each voter its weight.
///
/// ```
/// use tertulia::madem::{Attitude, Favours};
///
/// assert_eq!(Attitude::EGOISM.own_weight(), 0.75);
/// assert_eq!(Attitude::Reciprocity.weight_of_other(Favours { from: 0, to: 3 }), 0.25);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Attitude {
    /// Every voter has weight 1.
    #[default]
    Indifference,
    /// Each other voter has this weight, from 0 to 1, and the auctioneer has 1 minus it.
    Concern(f64),
    /// Each other voter has weight (1 + favours from it) / (1 + favours to it), and the auctioneer
    /// 1.
    Reciprocity,
}

/// The tasks that have passed between an agent and one other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Favours {
    /// How many the other has passed to this agent.
    pub from: u64,
    /// How many this agent has passed to the other.
    pub to: u64,
}

impl Attitude {
    /// The auctioneer has three times the weight of each other voter.
    pub const EGOISM: Attitude = Attitude::Concern(0.25);
    /// Each other voter has three times the weight of the auctioneer.
    pub const ALTRUISM: Attitude = Attitude::Concern(0.75);

    /// The weight of the auctioneer's own bid.
    pub fn own_weight(self) -> f64 {
        match self {
            Attitude::Concern(for_others) => 1.0 - for_others,
            Attitude::Indifference | Attitude::Reciprocity => 1.0,
        }
    }

    /// The weight of another voter's bid, given the favours exchanged with it.
    pub fn weight_of_other(self, favours: Favours) -> f64 {
        match self {
            Attitude::Indifference => 1.0,
            Attitude::Concern(for_others) => for_others,
            Attitude::Reciprocity => (1.0 + favours.from as f64) / (1.0 + favours.to as f64),
        }
    }
}
