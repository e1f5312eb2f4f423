//! The options that tie a run to the outside, which `run` and `repl` share.

use clap::{Args, ValueEnum};

use super::Refusal;
use super::input::Input;
use super::records::Records;
use crate::runtime::Simulation;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Clock {
    /// Time passes only on the program's own clock, and waiting costs nothing
    Simulated,
    /// The program's clock follows the wall clock, so runs need not repeat exactly
    Real,
}

#[derive(Args)]
pub(super) struct Live {
    #[arg(long, value_enum, default_value_t = Clock::Simulated)]
    pub clock: Clock,
}

impl Live {
    /// The run, ready for its first round.
    pub(super) fn start(
        &self,
        records: &Records,
        input: &Input,
        seed: u64,
    ) -> Result<Simulation, Refusal> {
        let mut simulation = records.start(input, seed)?;
        // A report and a log begin with a copy of this state, which has to know its clock.
        simulation.state.log.is_real |= self.clock == Clock::Real;
        Ok(simulation)
    }

    /// For a run that no driver paces.
    pub(super) fn start_clock(&self, simulation: &mut Simulation, speed: f64) {
        if self.clock == Clock::Real {
            simulation.follow_real_clock(Some(speed));
        }
    }
}
