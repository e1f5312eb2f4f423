//! Running a simulation against the outside: real time, stopping points, inputs and interrupts.
//!
//! The driver runs the rounds in slices, and takes inputs only between two slices. Where the
//! slices are cut changes no result, except through the round at which an input is taken.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Bounds, Ending, Inbox, Input, Output, RunState, Simulation};
use crate::diagnostic::Diagnostic;
use crate::platform::clock::Stopwatch;

/// Cycles in a slice: a few milliseconds' worth.
const SLICE: u64 = 20_000;
/// On the real clock a slice also ends after this long, so that output is not held back.
const REAL_SLICE: Duration = Duration::from_millis(20);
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
    inbox: Inbox,
    interrupt_flag: Option<Arc<AtomicBool>>,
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

/// Converts between real time and the run's time, in microseconds.
#[derive(Clone, Copy)]
struct Pace {
    started: Stopwatch,
    /// The run's time at `started`.
    offset: u64,
    speed: f64,
}

impl Pace {
    fn now(&self) -> u64 {
        self.offset.saturating_add((self.started.elapsed().as_secs_f64() * self.speed * 1e6) as u64)
    }

    /// The real time until the run's clock may show `time`. `None` if it is too long to hold.
    fn until(&self, time: u64) -> Option<Duration> {
        let seconds = time.saturating_sub(self.now()) as f64 / 1e6 / self.speed;
        Duration::try_from_secs_f64(seconds).ok()
    }
}

/// What cannot wait for the end of a slice, since a round or the world may take any time.
#[derive(Default)]
pub(super) struct Outside {
    interrupt_flag: Option<Arc<AtomicBool>>,
    /// The real clock if the run follows it, and the time since the slice began.
    real_clock: Option<(Pace, Stopwatch)>,
}

impl Outside {
    /// How many rounds may pass unseen while one agent is awake alone.
    #[inline]
    pub(super) fn rounds_at_once(&self) -> u64 {
        if self.is_real() { 1 } else { u64::MAX }
    }

    #[inline]
    pub(super) fn interrupt_flag(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        self.interrupt_flag.as_deref().unwrap_or(&NEVER)
    }

    #[inline]
    pub(super) fn is_real(&self) -> bool {
        self.real_clock.is_some()
    }

    #[inline]
    pub(super) fn follow_real_clock(&self, now: &mut u64) {
        if let Some((pace, _)) = &self.real_clock {
            *now = pace.now().max(*now);
        }
    }

    #[inline]
    pub(super) fn ends_slice(&self) -> bool {
        self.interrupt_flag().load(Ordering::Relaxed)
            || self.real_clock.as_ref().is_some_and(|(_, slice)| slice.elapsed() > REAL_SLICE)
    }
}

impl Default for Driver {
    fn default() -> Driver {
        Driver::new()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.inbox.close();
    }
}

impl Driver {
    /// A driver on the simulated clock, with no stopping point.
    pub fn new() -> Driver {
        Driver::within(Bounds::NONE)
    }

    pub(crate) fn within(bounds: Bounds) -> Driver {
        Driver { clock: Clock::Simulated, bounds, inbox: Inbox::new(), interrupt_flag: None }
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
        self.inbox.clone()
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
        let round_length = simulation.state.round_length;
        if self.is_real() {
            // On the real clock only real time passes.
            simulation.state.round_length = 0;
        }
        simulation.outside.interrupt_flag = self.interrupt_flag.clone();
        let pause = self.run_slices(simulation, client);
        simulation.outside = Outside::default();
        if self.is_real() {
            simulation.state.round_length = round_length;
        }
        pause
    }

    fn is_real(&self) -> bool {
        matches!(self.clock, Clock::Real(_))
    }

    fn run_slices(&self, simulation: &mut Simulation, client: &mut dyn Client) -> Pause {
        let pace = match self.clock {
            Clock::Simulated => None,
            Clock::Paced(speed) | Clock::Real(speed) => {
                Some(Pace { started: Stopwatch::start(), offset: simulation.state.now, speed })
            }
        };
        let last_time = self.bounds.time;
        loop {
            let time = pace.as_ref().map_or(last_time, |pace| pace.now().min(last_time));
            if self.is_real() {
                simulation.state.now = simulation.state.now.max(time);
            }
            self.take_inputs(simulation, pace.is_some().then_some(time), client);
            // The last slice stays at the stopping point, to do what is due by then.
            let real_clock = pace.filter(|_| self.is_real() && time < last_time);
            simulation.outside.real_clock = real_clock.map(|pace| (pace, Stopwatch::start()));
            let bounds = Bounds { cycles: SLICE, ..self.bounds };
            let bounds = if real_clock.is_some() { bounds } else { Bounds { time, ..bounds } };
            let ending = client.advance(simulation, bounds);
            let is_idle = match ending {
                Some(Ending::Idle) if self.inbox.expects_input() => true,
                Some(ending) => return Pause::Ended(ending),
                None => false,
            };
            let state = &mut simulation.state;
            if is_idle && pace.is_some() {
                state.now = state.now.max(time);
            }
            // In these two cases no round moves the clock past the stopping point.
            let follows_pace = self.is_real() || is_idle && pace.is_some();
            if client.is_done() || self.take_interrupt() {
                return Pause::Interrupted;
            } else if self.is_past_bounds(state) || follows_pace && time == last_time {
                return Pause::Arrived;
            } else if is_idle || pace.is_some() {
                self.sleep(state, pace.as_ref(), is_idle);
            }
        }
    }

    fn is_past_bounds(&self, state: &RunState) -> bool {
        state.round >= self.bounds.round || state.now > self.bounds.time
    }

    fn take_interrupt(&self) -> bool {
        let is_raised = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
        self.inbox.take_interrupt() || self.interrupt_flag.as_ref().is_some_and(is_raised)
    }

    /// Sleeps until the next round is due, or the inbox has news.
    fn sleep(&self, state: &RunState, pace: Option<&Pace>, is_idle: bool) {
        let next = if state.is_asleep() { state.next_alarm() } else { Some(state.now) };
        let next = next.unwrap_or(if is_idle { u64::MAX } else { 0 }).min(self.bounds.time);
        let due = pace.and_then(|pace| pace.until(next));
        let check = self.interrupt_flag.as_ref().map(|_| FLAG_INTERVAL);
        self.inbox.wait(due.into_iter().chain(check).min(), is_idle);
    }

    /// Gives the waiting inputs to their agents, unless no round would follow to see them.
    fn take_inputs(
        &self,
        simulation: &mut Simulation,
        paced_time: Option<u64>,
        client: &mut dyn Client,
    ) {
        if simulation.state.ending.is_some() || self.is_past_bounds(&simulation.state) {
            return;
        }
        for (agent, source) in self.inbox.take_inputs() {
            let state = &mut simulation.state;
            if let Some(time) = paced_time.filter(|_| state.is_asleep()) {
                // The clock stood still while the driver slept.
                state.now = state.now.max(time.min(state.next_alarm().unwrap_or(time)));
            }
            let input = Input { round: state.round, time: simulation.time(), agent, source };
            client.show(Output::Input(input.clone()));
            let loaded = simulation.load(&input.agent, &input.source, |output| client.show(output));
            if let Err(error) = loaded {
                client.show(Output::Warning(error.into_warning()));
            }
        }
    }
}
