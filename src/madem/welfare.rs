//! Collective utility functions (equation 9).

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Score;

/// How the voters' weighted utilities for one allocation become its social welfare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Welfare {
    /// Their sum.
    #[default]
    Utilitarian,
    /// Their minimum.
    Egalitarian,
    /// Their maximum.
    Elitist,
    /// Their product.
    Nash,
    /// Their minimum; ties are broken by the second smallest, then the third, and so on.
    Leximin,
}

impl Welfare {
    /// Every built-in welfare function.
    pub const ALL: &[Welfare] = &[
        Welfare::Utilitarian,
        Welfare::Egalitarian,
        Welfare::Elitist,
        Welfare::Nash,
        Welfare::Leximin,
    ];

    /// The name that AgentSpeak programs use.
    pub fn name(self) -> &'static str {
        match self {
            Welfare::Utilitarian => "utilitarian",
            Welfare::Egalitarian => "egalitarian",
            Welfare::Elitist => "elitist",
            Welfare::Nash => "nash",
            Welfare::Leximin => "leximin",
        }
    }

    /// The welfare function with this name.
    pub fn named(name: &str) -> Option<Welfare> {
        Welfare::ALL.iter().copied().find(|welfare| welfare.name() == name)
    }

    /// The function that ranks costs as this one ranks utilities. The worst off pays the most.
    pub(super) fn for_costs(self) -> Welfare {
        match self {
            Welfare::Egalitarian | Welfare::Leximin => Welfare::Elitist,
            Welfare::Elitist => Welfare::Egalitarian,
            Welfare::Utilitarian | Welfare::Nash => self,
        }
    }

    /// The welfare of an allocation, from the weight and utility of those of the `voters` who bid.
    pub(super) fn of(
        self,
        bids: impl ExactSizeIterator<Item = (f64, f64)>,
        voters: usize,
    ) -> Score {
        let somebody_gets_nothing = bids.len() < voters || voters == 0;
        let weighted = |(weight, utility): (f64, f64)| weight * utility;
        match self {
            Welfare::Utilitarian => Score::new(bids.map(weighted).sum()),
            Welfare::Elitist => Score::new(bids.map(weighted).fold(0.0, f64::max)),
            _ if somebody_gets_nothing => Score::ZERO,
            Welfare::Egalitarian | Welfare::Leximin => {
                Score::new(bids.map(weighted).fold(f64::INFINITY, f64::min))
            }
            Welfare::Nash => bids
                .map(|(weight, utility)| Score::new(weight).times(Score::new(utility)))
                .fold(Score::new(1.0), Score::times),
        }
    }
}

impl fmt::Display for Welfare {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
