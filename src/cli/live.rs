//! The options that tie a run to the outside, which `run` and `repl` share.

use clap::{Args, ValueEnum};

use super::Refusal;
use super::input::Input;
use super::records::Records;
use crate::runtime::{Ending, Simulation};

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
    #[cfg(feature = "nats")]
    #[command(flatten)]
    node: super::node::Node,
}

impl Live {
    /// The run, ready for its first round.
    pub(super) fn start(
        &self,
        records: &Records,
        input: &Input,
        seed: u64,
    ) -> Result<Simulation, Refusal> {
        #[cfg(feature = "nats")]
        let mut simulation = match self.node.is_wanted() {
            true if self.clock != Clock::Real => {
                let error = crate::Diagnostic::error("nodes cannot share a simulated clock");
                return Err(error.help("add `--clock real`").into());
            }
            true => self.node.start(input, seed)?,
            false => records.start(input, seed)?,
        };
        #[cfg(not(feature = "nats"))]
        let mut simulation = records.start(input, seed)?;
        // A report and a log begin with a copy of this state, which has to know its clock.
        simulation.state.log.is_real |= self.clock == Clock::Real;
        Ok(simulation)
    }

    pub(super) fn is_node(&self) -> bool {
        #[cfg(feature = "nats")]
        return self.node.is_wanted();
        #[cfg(not(feature = "nats"))]
        false
    }

    /// For a run that no driver paces.
    pub(super) fn start_clock(&self, simulation: &mut Simulation, speed: f64) {
        if self.clock == Clock::Real {
            simulation.follow_real_clock(Some(speed));
        }
    }
}

/// Leaves the society, if the run is in one. False if messages were lost.
pub(super) fn leave(simulation: &Simulation) -> bool {
    let Err(error) = simulation.leave_society() else { return true };
    if !matches!(&simulation.state.ending, Some(Ending::Broken(it)) if it.message() == error.message())
    {
        super::console::report(&error);
    }
    false
}
