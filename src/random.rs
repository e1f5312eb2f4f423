//! Seeded random numbers that are the same on every machine.

use std::convert::Infallible;

use rand_core::{Rng, TryRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
use crate::term::hash_text;

/// One named stream of random numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random(pub(crate) Generator);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Generator {
    Pcg(Pcg32),
    /// The 48-bit linear congruential generator specified for `java.util.Random`.
    Java(u64),
}

const JAVA_MULTIPLIER: u64 = 0x5_deec_e66d;

fn java_bits(state: &mut u64, bits: u32) -> u64 {
    *state = state.wrapping_mul(JAVA_MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
    *state >> (48 - bits)
}

/// SplitMix64's finaliser: neighbouring seeds must not give related streams.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

impl Random {
    /// The stream called `name` under `seed`. Streams with different names are independent.
    pub fn new(seed: u64, name: &str) -> Random {
        let stream = scramble(hash_text(name));
        Random(Generator::Pcg(Pcg32::new(scramble(scramble(seed) ^ stream), stream)))
    }

    /// The stream whose [`Random::unit`] gives the numbers that Jason draws from this seed.
    pub(crate) fn like_java(seed: i64) -> Random {
        Random(Generator::Java(seed as u64 ^ JAVA_MULTIPLIER))
    }

    fn bits(&mut self) -> u64 {
        match &mut self.0 {
            Generator::Pcg(generator) => generator.next_u64(),
            Generator::Java(state) => java_bits(state, 26) << 38 | java_bits(state, 27) << 11,
        }
    }

    /// A number from 0 up to, and not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A whole number below `bound`, or 0 if `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// A stream as the generator that the distributions' crate draws from.
pub(crate) struct Bits<'a>(pub &'a mut Random);

impl TryRng for Bits<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.0.bits() >> 32) as u32)
    }

    /// From two draws, since the low bits of Java's generator are 0.
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(u64::from(self.next_u32()) << 32 | u64::from(self.next_u32()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.next_u32() as u8);
        Ok(())
    }
}

/// `Pcg32` gives access to its two words only through serde.
fn recast<T: serde::de::DeserializeOwned>(words: &impl Serialize) -> T {
    let mut buffer = [0; 20];
    let value =
        postcard::to_slice(words, &mut buffer).and_then(|bytes| postcard::from_bytes(bytes));
    value.expect("a `Pcg32` is two 64-bit words")
}

impl Stored<v2::Random> for Random {
    fn to_stored(&self, _: &mut Exporter) -> v2::Random {
        match &self.0 {
            Generator::Pcg(generator) => {
                let (state, increment) = recast(generator);
                v2::Random::Pcg { state, increment }
            }
            Generator::Java(state) => v2::Random::Java(*state),
        }
    }

    fn from_stored(stored: &v2::Random, _: &Importer) -> Checked<Self> {
        Ok(Random(match *stored {
            v2::Random::Pcg { state, increment } => Generator::Pcg(recast(&(state, increment))),
            v2::Random::Java(state) => Generator::Java(state),
        }))
    }
}
