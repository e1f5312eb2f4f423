//! Numbers with an extended exponent range, since a Nash product has a factor for every voter.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Scores that differ by no more than this fraction of the greater are tied, so that rounding (0.1
/// + 0.2 against 0.3) never picks a winner.
pub(super) const TOLERANCE: f64 = 1e-9;

/// A social welfare value: an `f64` that neither underflows nor overflows.
///
/// It prints to the formatter's precision in significant digits, 6 by default: `0.25`, `3.1e-904`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// 0, or from 0.5 up to 1 in magnitude.
    fraction: f64,
    /// The power of two that multiplies the fraction; 0 when the fraction is 0.
    exponent: i64,
}

impl Score {
    pub(super) const ZERO: Score = Score { fraction: 0.0, exponent: 0 };

    /// Infinities become the largest finite number, and NaN becomes 0.
    pub(super) fn new(value: f64) -> Score {
        Score::scaled(value.clamp(f64::MIN, f64::MAX), 0)
    }

    fn scaled(value: f64, exponent: i64) -> Score {
        if value == 0.0 || value.is_nan() {
            return Score::ZERO;
        }
        let (fraction, shift) = libm::frexp(value);
        Score { fraction, exponent: exponent + i64::from(shift) }
    }

    /// The nearest `f64`: 0 or infinity when the score is out of its range.
    pub fn value(self) -> f64 {
        self.in_units_of(0)
    }

    /// The decimal logarithm of the magnitude, which is finite for every score but 0.
    pub fn log10(self) -> f64 {
        libm::log10(self.fraction.abs()) + self.exponent as f64 * std::f64::consts::LOG10_2
    }

    fn in_units_of(self, exponent: i64) -> f64 {
        let shift = (self.exponent - exponent).clamp(i32::MIN.into(), i32::MAX.into());
        libm::scalbn(self.fraction, shift as i32)
    }

    /// Both scores scaled to a common exponent, chosen so that the greater magnitude is near 1.
    fn aligned(self, other: Score) -> (f64, f64, i64) {
        let unit = match (self == Score::ZERO, other == Score::ZERO) {
            (true, _) => other.exponent,
            (_, true) => self.exponent,
            _ => self.exponent.max(other.exponent),
        };
        (self.in_units_of(unit), other.in_units_of(unit), unit)
    }

    pub(super) fn times(self, other: Score) -> Score {
        Score::scaled(self.fraction * other.fraction, self.exponent + other.exponent)
    }

    pub(super) fn minus(self, other: Score) -> Score {
        let (mine, theirs, unit) = self.aligned(other);
        Score::scaled(mine - theirs, unit)
    }

    pub(super) fn negated(self) -> Score {
        Score::ZERO.minus(self)
    }

    /// A cost as a utility, 1 / (1 + cost). Below 0 it goes on rising, as 1 - cost.
    pub(super) fn cheapness(self) -> Score {
        let sum = Score::new(1.0).minus(if self.fraction < 0.0 { self } else { self.negated() });
        if self.fraction < 0.0 { sum } else { Score::scaled(1.0 / sum.fraction, -sum.exponent) }
    }

    pub(super) fn ties_with(self, other: Score) -> bool {
        let (mine, theirs, _) = self.aligned(other);
        (mine - theirs).abs() <= TOLERANCE * mine.abs().max(theirs.abs())
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Score) -> Option<Ordering> {
        let (mine, theirs, _) = self.aligned(*other);
        mine.partial_cmp(&theirs)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = f.precision().unwrap_or(6).clamp(1, 15) - 1;
        let rounded = |value: f64| format!("{value:.decimals$e}").parse().unwrap_or(value);
        let magnitude = self.log10();
        let text = if *self == Score::ZERO || (-4.0..15.0).contains(&magnitude) {
            rounded(self.value().abs()).to_string()
        } else {
            let power = magnitude.floor();
            match rounded(libm::exp10(magnitude - power)) {
                10.0 => format!("1e{}", power + 1.0),
                digits => format!("{digits}e{power}"),
            }
        };
        f.pad_integral(self.fraction >= 0.0, "", &text)
    }
}
