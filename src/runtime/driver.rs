//! Running a simulation against the outside: real time, stopping points, inputs and interrupts.
//!
//! The driver runs the rounds in slices, and sleeps between two if there is nothing to do yet.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::live::Pace;
use super::{Bounds, Ending, Inbox, Output, RunState, Simulation};
use crate::diagnostic::Diagnostic;

/// Cycles in a slice: a few milliseconds' worth.
const SLICE: u64 = 20_000;
/// How often a sleeping driver reads a flag that cannot wake it.
const FLAG_INTERVAL: Duration = Duration::from_millis(50);

/// How a run's clock relates to real time. A speed is in seconds of the run for each real second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Clock {
    /// The run goes as fast as it can, and waiting costs nothing.
    Simulated,
    /// The same run as on the simulated clock, held back to this speed.
    Paced(f64),
    /// The run's clock follows real time at this speed, so runs need not repeat exactly.
    Real(f64),
}

/// Why a driver returned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pause {
    /// It has reached the round or the time that was asked for.
    Arrived,
    /// It is over.
    Ended(Ending),
    /// It was interrupted, and can be continued.
    Interrupted,
}

/// Runs a [`Simulation`] on a [`Clock`], up to a stopping point, with input from an [`Inbox`].
pub struct Driver {
    clock: Clock,
    bounds: Bounds,
    /// Made when it is first asked for, since a run without one need not look at it.
    inbox: OnceLock<Inbox>,
    pub(super) interrupt_flag: Option<Arc<AtomicBool>>,
}

/// A driver's caller: it receives the output, and may have work of its own in each slice.
pub(crate) trait Client {
    fn show(&mut self, output: Output);

    /// Runs a slice, or the first part of it.
    fn advance(&mut self, simulation: &mut Simulation, bounds: Bounds) -> Option<Ending> {
        simulation.advance(bounds, &mut |output| self.show(output))
    }

    /// Whether to interrupt the run after the latest slice.
    fn is_done(&self) -> bool {
        false
    }
}

impl<F: FnMut(Output)> Client for F {
    fn show(&mut self, output: Output) {
        self(output);
    }
}

impl Default for Driver {
    fn default() -> Driver {
        Driver::new()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.inbox.get().into_iter().for_each(Inbox::close);
    }
}

impl Driver {
    /// A driver on the simulated clock, with no stopping point.
    pub fn new() -> Driver {
        Driver::within(Bounds::NONE)
    }

    pub(crate) fn within(bounds: Bounds) -> Driver {
        Driver { clock: Clock::Simulated, bounds, inbox: OnceLock::new(), interrupt_flag: None }
    }

    /// Chooses the clock. A speed must be a number above 0.
    pub fn set_clock(&mut self, clock: Clock) -> Result<(), Diagnostic> {
        if let Clock::Paced(speed) | Clock::Real(speed) = clock
            && !(speed > 0.0 && speed.is_finite())
        {
            return Err(Diagnostic::error(format!(
                "a speed must be a number above 0, not {speed}"
            )));
        }
        self.clock = clock;
        Ok(())
    }

    /// Pauses when the simulation has done this many rounds in all, as `--max-cycles` does.
    pub fn set_max_rounds(&mut self, rounds: Option<u64>) {
        self.bounds.round = rounds.unwrap_or(u64::MAX);
    }

    /// Pauses after the last round that begins by this time on the run's clock, as `--until` does.
    pub fn set_until(&mut self, time: Option<Duration>) {
        self.bounds.time = time.map_or(u64::MAX, super::microseconds);
    }

    /// A handle for sending inputs and interrupts to this driver.
    pub fn inbox(&self) -> Inbox {
        self.inbox.get_or_init(Inbox::new).clone()
    }

    /// Treats a set flag as an interrupt. This is for signal handlers, which may take no lock and
    /// so cannot use the inbox.
    pub(crate) fn interrupt_on(&mut self, flag: Arc<AtomicBool>) {
        self.interrupt_flag = Some(flag);
    }

    /// Runs until the end, the stopping point or an interrupt, and passes output to `listener` as
    /// it is produced. Another call continues from there, with the inputs that are still in the
    /// inbox.
    pub fn run(&mut self, simulation: &mut Simulation, mut listener: impl FnMut(Output)) -> Pause {
        self.run_for(simulation, &mut listener)
    }

    pub(crate) fn run_for(
        &mut self,
        simulation: &mut Simulation,
        client: &mut dyn Client,
    ) -> Pause {
        if let Clock::Real(speed) = self.clock {
            simulation.follow_real_clock(Some(speed));
        }
        simulation.outside.interrupt_flag = self.interrupt_flag.clone();
        simulation.outside.inbox = self.inbox.get().cloned();
        let pause = self.run_slices(simulation, client);
        (simulation.outside.interrupt_flag, simulation.outside.inbox) = (None, None);
        if let Clock::Real(_) = self.clock {
            simulation.follow_real_clock(None);
        }
        pause
    }

    fn run_slices(&self, simulation: &mut Simulation, client: &mut dyn Client) -> Pause {
        let pace = match self.clock {
            Clock::Paced(speed) => Some(Pace::start(simulation.state.now, speed)),
            Clock::Simulated | Clock::Real(_) => None,
        };
        let last_time = self.bounds.time;
        loop {
            let time = pace.as_ref().map_or(last_time, |pace| pace.now().min(last_time));
            if pace.is_some() && simulation.has_input() && !self.is_past_bounds(&simulation.state) {
                // The clock stood still while the driver slept.
                let state = &mut simulation.state;
                let limit = if state.is_asleep() { state.next_alarm() } else { Some(state.now) };
                state.now = state.now.max(time.min(limit.unwrap_or(time)));
            }
            let bounds = Bounds { cycles: SLICE, time, ..self.bounds };
            if let Some(ending) = client.advance(simulation, bounds) {
                return Pause::Ended(ending);
            }
            // No round moves the clock of an idle run past the stopping point.
            let idles_at_pace = pace.is_some() && simulation.is_waiting();
            if idles_at_pace {
                simulation.state.now = simulation.state.now.max(time);
            }
            if client.is_done() || self.take_interrupt() {
                return Pause::Interrupted;
            } else if self.is_past_bounds(&simulation.state) || idles_at_pace && time == last_time {
                return Pause::Arrived;
            } else if pace.is_some() || simulation.is_waiting() {
                self.sleep(simulation, pace.as_ref());
            }
        }
    }

    fn is_past_bounds(&self, state: &RunState) -> bool {
        state.round >= self.bounds.round || state.now > self.bounds.time
    }

    fn take_interrupt(&self) -> bool {
        let is_raised = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
        self.inbox.get().is_some_and(Inbox::take_interrupt)
            || self.interrupt_flag.as_ref().is_some_and(is_raised)
    }

    /// Sleeps until the next round is due, or there is news.
    fn sleep(&self, simulation: &Simulation, pace: Option<&Pace>) {
        let next = simulation.state.next_round_time().min(self.bounds.time);
        let due = pace.and_then(|pace| pace.until(next));
        let check = self.interrupt_flag.as_ref().map(|_| FLAG_INTERVAL);
        simulation.wait(self.bounds.time, due.into_iter().chain(check).min());
    }
}
