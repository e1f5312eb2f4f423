//! A debugging session: running forwards, going back, and editing the run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::TraceEvents;
use super::timeline::Timeline;
use crate::agent::observe::trace::{SnapshotFilter, observed};
use crate::logic::Limit;
use crate::platform::clock::Stopwatch;
use crate::platform::memory;
use crate::runtime::{Bounds, Ending, Listener, Output, Pause, RunState, Simulation};

/// Cycles between checks for an interrupt and for whether a snapshot is due.
const SLICE: u64 = 2048;

/// The longest sleep between those checks, while the run waits for the outside.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// A longer gap between two slices is a pause, during which the real clock does not count.
const LONGEST_GAP: Duration = Duration::from_millis(100);

/// The time, and the round and time at which the current sleep began, if any.
type Clock = (u64, Option<(u64, u64)>);

/// One round with its trace events.
pub(crate) struct Observed {
    /// The number of completed rounds after it.
    pub round: u64,
    /// The time at which it took place.
    pub time: u64,
    pub events: TraceEvents,
}

impl Observed {
    /// The trace events of the round that produced this state.
    pub(crate) fn leading_to(state: &RunState, events: TraceEvents) -> Observed {
        Observed {
            round: state.round,
            time: state.now.saturating_sub(state.last_round_length()),
            events,
        }
    }
}

/// A simulation with its history. Its position is the number of completed rounds.
pub(crate) struct Session {
    simulation: Simulation,
    timeline: Timeline,
    /// The latest round whose output has been emitted.
    frontier: u64,
    /// Whether the run ended at the frontier, so that there is no new output after it either.
    frontier_is_end: bool,
    /// Whether the session is only inspecting the past, and must not change the snapshots.
    visiting: bool,
    /// Setting this flag, from any thread, pauses the session. The session clears it.
    interrupt: Arc<AtomicBool>,
    /// The last unchanged round, if later ones were rewritten since `take_rewritten` was last
    /// called.
    rewritten: Option<u64>,
    /// Since the latest slice of new rounds.
    gap: Stopwatch,
    /// How many inputs the run has taken by its furthest round.
    inputs: usize,
}

impl Session {
    pub(crate) fn new(mut simulation: Simulation) -> Session {
        simulation.state.society.readings.get_or_insert_default();
        Session {
            timeline: Timeline::new(&mut simulation.state),
            frontier: simulation.state.round,
            frontier_is_end: false,
            visiting: false,
            rewritten: Some(0),
            gap: Stopwatch::start(),
            inputs: 0,
            interrupt: simulation.state.society.abort.clone(),
            simulation,
        }
    }

    /// Sets roughly how much memory the past may use. It counts towards the memory limit, so
    /// most of that is left to the run.
    pub(crate) fn set_budget(&mut self, megabytes: usize) {
        let limit = match self.state().society.limits[Limit::Memory] {
            usize::MAX => memory::megabytes_available(),
            limit => limit,
        };
        self.timeline.budget = megabytes.min(limit / 4).saturating_mul(1 << 20);
    }

    pub(crate) fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn state(&self) -> &RunState {
        &self.simulation.state
    }

    pub(crate) fn round(&self) -> u64 {
        self.state().round
    }

    /// 0, unless the run was opened from a checkpoint, or its oldest inputs have been forgotten.
    pub(crate) fn first_round(&self) -> u64 {
        self.timeline.first_round()
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn first_time(&self) -> u64 {
        self.timeline.first_time()
    }

    /// The round after which the run has changed since this was last called. At first that is 0.
    #[cfg(feature = "viewer")]
    pub(crate) fn take_rewritten(&mut self) -> Option<u64> {
        self.rewritten.take()
    }

    /// The furthest round that the run has reached.
    pub(crate) fn last_round(&self) -> u64 {
        self.frontier
    }

    /// Runs forwards. Rounds that have been run before give no output. A finite number of cycles
    /// is a hint: the session pauses after about that many.
    pub(crate) fn run(&mut self, mut bounds: Bounds, listener: Listener) -> Pause {
        loop {
            let cycles = bounds.cycles.min(SLICE);
            if let Some(pause) = self.slice(Bounds { cycles, ..bounds }, listener) {
                return pause;
            }
            if self.simulation.is_waiting() && bounds.cycles < u64::MAX {
                return Pause::Arrived;
            } else if bounds.cycles < u64::MAX {
                bounds.cycles -= cycles;
            }
        }
    }

    /// Runs one round with tracing on, unless it would begin after `time`. If `accept` rejects the
    /// trace, the round is undone and its output discarded.
    pub(crate) fn observe(
        &mut self,
        time: u64,
        filter: &SnapshotFilter,
        listener: Listener,
        accept: impl FnOnce(&Observed, &RunState) -> bool,
    ) -> Option<Pause> {
        self.observe_or_end(time, filter, listener, accept).0
    }

    /// Like [`Session::observe`]. An alarm can end the run before the round begins, and then this
    /// also returns the trace events of that ending.
    pub(crate) fn observe_or_end(
        &mut self,
        time: u64,
        filter: &SnapshotFilter,
        listener: Listener,
        accept: impl FnOnce(&Observed, &RunState) -> bool,
    ) -> (Option<Pause>, Option<TraceEvents>) {
        let was_running = self.state().ending.is_none();
        let (before, frontier) = (self.round(), (self.frontier, self.frontier_is_end));
        let edit = self.timeline.next_edit(before).filter(|(round, ..)| *round == before + 1);
        let edit = edit.map(|(_, time, events)| Observed {
            round: before + 1,
            time,
            events: events.clone(),
        });
        let mut outputs = Vec::new();
        let bounds = Bounds { round: before + 1, time, cycles: SLICE };
        let (pause, events) =
            observed(filter, || self.slice(bounds, &mut |output| outputs.push(output)));
        let moved = self.round() > before;
        let seen = edit.unwrap_or_else(|| Observed::leading_to(self.state(), events));
        if moved && !accept(&seen, self.state()) {
            self.rewind(before);
            (self.frontier, self.frontier_is_end) = frontier;
            return (None, None);
        }
        outputs.into_iter().for_each(listener);
        let has_ended = was_running && !moved && self.state().ending.is_some();
        (pause.filter(|pause| !moved || *pause != Pause::Arrived), has_ended.then_some(seen.events))
    }

    /// Goes to any round, back or forwards.
    pub(crate) fn go_to(&mut self, round: u64, listener: Listener) -> Pause {
        let round = round.max(self.first_round());
        if round < self.round() {
            self.record(Timeline::take);
        }
        self.approach(round.min(self.frontier), true);
        self.run(Bounds { round, ..Bounds::NONE }, listener)
    }

    /// Goes to just after the last round that begins at this time or earlier.
    pub(crate) fn go_to_time(&mut self, time: u64, listener: Listener) -> Pause {
        let round = self.timeline.round_before(time).min(self.frontier);
        if self.state().now > time || round > self.round() {
            self.approach(round, false);
        }
        self.run(Bounds { time, ..Bounds::NONE }, listener)
    }

    /// Inspects the past, then returns to the present. `look` starts at round `from`, and may move
    /// freely up to [`Session::last_round`]. `None` if it was interrupted before it could begin.
    pub(crate) fn visit<T>(
        &mut self,
        from: u64,
        look: impl FnOnce(&mut Session) -> T,
    ) -> Option<T> {
        let (present, was_stopped) = (self.round(), self.is_stopped());
        self.record(Timeline::take);
        let (was_visiting, clock) = (std::mem::replace(&mut self.visiting, true), self.clock());
        let arrived = self.go_to(from, &mut drop) != Pause::Interrupted;
        let result = arrived.then(|| look(self));
        self.rewind(present);
        if was_stopped && !self.is_stopped() {
            self.run(Bounds { round: present + 1, ..Bounds::NONE }, &mut drop);
        }
        self.visiting = was_visiting;
        self.set_clock(clock);
        result
    }

    /// Replays the rounds from here to `last` with tracing on. False if it was interrupted.
    pub(crate) fn replay(
        &mut self,
        last: u64,
        filter: &SnapshotFilter,
        mut observer: impl FnMut(&Observed, &RunState),
    ) -> bool {
        while self.round() < last.min(self.frontier) {
            let watch = |seen: &Observed, state: &RunState| {
                observer(seen, state);
                true
            };
            if let Some(pause) = self.observe(u64::MAX, filter, &mut drop, watch) {
                return pause != Pause::Interrupted;
            }
        }
        true
    }

    /// Whether an edit here would undo something that has passed to or from the outside.
    pub(super) fn is_bound(&self) -> bool {
        self.state().log.inputs < self.inputs
            || self.simulation.is_bound_by_log(self.round() < self.frontier)
    }

    /// Changes the run. The edit counts as a round, takes no time, and discards any later rounds.
    /// An edit that returns an error has no effect.
    pub(crate) fn edit<T, E>(
        &mut self,
        listener: Listener,
        change: impl FnOnce(&mut Simulation, Listener) -> Result<T, E>,
    ) -> Result<(T, TraceEvents), E> {
        let (before, clock, mut outputs) = (self.round(), self.clock(), Vec::new());
        self.simulation.state.ending = None;
        self.simulation.state.society.replaying = false;
        let (result, events) = observed(&SnapshotFilter::default(), || {
            change(&mut self.simulation, &mut |output| outputs.push(output))
        });
        let value = result.inspect_err(|_| {
            self.rewind(before);
            self.set_clock(clock);
        })?;
        self.simulation.branch(before < self.frontier, &mut |output| outputs.push(output));
        let state = &mut self.simulation.state;
        state.round += 1;
        (self.frontier, self.frontier_is_end) = (state.round, false);
        self.rewritten = Some(self.rewritten.map_or(before, |round| round.min(before)));
        self.timeline.keep_edit(state, events.clone());
        outputs.into_iter().for_each(listener);
        Ok((value, events))
    }

    fn is_stopped(&self) -> bool {
        matches!(self.state().ending, Some(Ending::Stopped(_)))
    }

    fn clock(&self) -> Clock {
        (self.state().now, self.simulation.slept_from)
    }

    fn set_clock(&mut self, clock: Clock) {
        (self.simulation.state.now, self.simulation.slept_from) = clock;
    }

    fn undo_sleep(&mut self) {
        self.set_clock((self.simulation.time_after_round(), None));
    }

    /// Passes the timeline the state as it was at the end of its round. When snapshots are taken
    /// depends on the wall clock, so each must hold exactly the state that a replay would reach.
    fn record(&mut self, record: impl FnOnce(&mut Timeline, &mut RunState)) {
        // An alarm may have stopped the run long after its last round.
        if !self.visiting && !self.is_stopped() {
            let clock = self.clock();
            self.undo_sleep();
            record(&mut self.timeline, &mut self.simulation.state);
            self.set_clock(clock);
        }
    }

    fn approach(&mut self, round: u64, may_stay: bool) {
        self.undo_sleep();
        let files = self.state().society.files.clone();
        self.timeline.approach(round, &mut self.simulation.state, may_stay);
        if !Arc::ptr_eq(&files, &self.state().society.files) {
            self.simulation.forget_templates();
        }
    }

    /// Returns to a round that has been run, whatever the state is now and even if interrupted.
    fn rewind(&mut self, round: u64) {
        let (frontier, bounds) = (self.frontier, Bounds { round, ..Bounds::NONE });
        self.frontier = frontier.max(round);
        loop {
            self.approach(round, false);
            if self.run(bounds, &mut drop) != Pause::Interrupted {
                break;
            }
        }
        self.frontier = frontier;
    }

    fn await_outside(&mut self, until: u64) {
        let gap = self.gap.elapsed();
        if gap > LONGEST_GAP {
            self.simulation.skip_real_time(gap);
        } else if self.simulation.is_waiting() {
            self.simulation.wait(until, Some(LONGEST_WAIT));
        }
    }

    /// Runs a few rounds, either all replayed or all new. `None` if there are more to run.
    fn slice(&mut self, bounds: Bounds, listener: Listener) -> Option<Pause> {
        let start = self.round();
        if self.interrupt.swap(false, Ordering::Relaxed) {
            return Some(Pause::Interrupted);
        }
        let mut last = bounds.round;
        if let Some((edit, time, _)) = self.timeline.next_edit(start) {
            if edit == start + 1 {
                if start >= bounds.round || time > bounds.time || bounds.cycles == 0 {
                    return Some(Pause::Arrived);
                }
                self.approach(edit, false);
                return None;
            }
            last = last.min(edit - 1);
        }
        if start < self.frontier {
            last = last.min(self.frontier);
        }
        let is_old = start < self.frontier || self.frontier_is_end;
        let goes_on = !is_old && start < last;
        if goes_on {
            self.await_outside(bounds.time);
        }
        let (started, mut outputs) = (Stopwatch::start(), Vec::<Output>::new());
        self.simulation.state.society.replaying = is_old;
        let ending = self.simulation.advance(Bounds { round: last, ..bounds }, &mut |output| {
            outputs.extend((!is_old).then_some(output))
        });
        self.inputs = self.inputs.max(self.state().log.inputs);
        if goes_on {
            self.gap = Stopwatch::start();
        }
        if matches!(ending, Some(Ending::Broken(_)))
            && self.interrupt.swap(false, Ordering::Relaxed)
        {
            // A query was interrupted, so its round is discarded.
            let sound = self.round().saturating_sub(1).max(start);
            self.rewind(start);
            self.run(Bounds { round: sound, ..Bounds::NONE }, listener);
            return Some(Pause::Interrupted);
        }
        outputs.into_iter().for_each(listener);
        self.record(|timeline, state| timeline.worked(started.elapsed(), state));
        let state = &self.simulation.state;
        if !is_old {
            (self.frontier, self.frontier_is_end) = (state.round, ending.is_some());
        }
        let arrived = state.round >= bounds.round || state.now > bounds.time || bounds.cycles == 0;
        match ending.filter(|_| self.timeline.next_edit(state.round).is_none()) {
            Some(ending) => Some(Pause::Ended(ending)),
            None => arrived.then_some(Pause::Arrived),
        }
    }
}
