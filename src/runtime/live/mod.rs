//! Rounds that depend on the outside: on the real clock, and on input that comes at any moment.
//!
//! Invariant: the outside reaches the run only in the [`Opening`] of a round, and every opening is
//! logged. A round that has been run before takes its opening from the log, so it repeats exactly.
//! While the run waits, only its clock moves, and that as in any sleep.

mod clock;
mod log;
mod log_file;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub(super) use clock::Pace;
pub(crate) use log::LogPosition;
use log::{Arrival, Opening};

use super::nodes::Transport;
use super::{Bounds, Ending, Inbox, Input, Listener, Output, RunState, Simulation};
use crate::agent::AgentId;
use crate::index::Idx;
use crate::platform::clock::{Stopwatch, sleep};
use crate::platform::queue::{Supplier, Supply};

/// On the real clock a slice ends after this long, so that output is not held back.
const REAL_SLICE: Duration = Duration::from_millis(20);
/// On the simulated clock, an agent that is awake alone has this many cycles between two looks at
/// the outside.
const CYCLES_UNSEEN: u64 = 1024;
/// Once the real clock has passed a stopping point, what was due by then still gets these cycles.
const OVERTIME: u64 = 20_000;
/// A round takes this many inputs from each source, and more if many agents are awake.
const BATCH: usize = 32;
/// An agent with more messages, events and ready intentions than this holds back further input.
const CROWDED: usize = 32;
/// With more unread messages and events than this behind an atomic plan, it does so for as long as
/// that plan runs or pauses. One that waits for anything but time may need the input.
const FLOODED: usize = 1000;

/// A run's ties to the outside. None of this is part of its state.
#[derive(Default)]
pub(super) struct Outside {
    pub interrupt_flag: Option<Arc<AtomicBool>>,
    pub inbox: Option<Inbox>,
    pub transport: Option<Box<dyn Transport>>,
    clock: Option<clock::RealClock>,
    writer: Option<log_file::Writer>,
    reader: Option<log_file::Reader>,
    /// Input waits for this agent to catch up, until this round at the latest.
    crowded: Option<(AgentId, u64)>,
    overtime: u64,
    /// Whether the latest slice ended for lack of anything to do yet.
    pub is_waiting: bool,
}

impl Outside {
    #[inline]
    pub(super) fn interrupt_flag(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        self.interrupt_flag.as_deref().unwrap_or(&NEVER)
    }

    #[inline]
    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt_flag().load(Ordering::Relaxed)
    }
}

/// When the next round begins, and whether it takes input.
type Start = (u64, bool);

impl RunState {
    /// When the next round would begin if nothing came from outside.
    fn due(&self) -> Option<u64> {
        if self.is_asleep() { Some(self.next_alarm()?.max(self.now)) } else { Some(self.now) }
    }

    /// The same, unless the log knows of an earlier time. `u64::MAX` if there is no such round.
    pub(crate) fn next_round_time(&self) -> u64 {
        self.log.opening_of(self.round).map(|it| it.time).or(self.due()).unwrap_or(u64::MAX)
    }

    fn backlog(&self, id: AgentId) -> usize {
        let member = self.members.get(id.index()).filter(|member| member.awake);
        member.and_then(|member| member.agent.as_ref()).map_or(0, |agent| agent.backlog())
    }

    fn is_flooded(&self, id: AgentId) -> bool {
        self.agent(id).is_some_and(|agent| {
            agent.mailbox.len() + agent.events.len() > FLOODED && agent.is_atomically_occupied()
        })
    }
}

impl Simulation {
    pub(super) fn is_live(&self) -> bool {
        let Outside { inbox, writer, reader, .. } = &self.outside;
        inbox.is_some()
            || writer.is_some()
            || reader.is_some()
            || self.state.log.is_in_use()
            || self.feed().is_some()
    }

    fn feed(&self) -> Option<&dyn Supplier> {
        self.state.society.world.as_ref()?.feed()
    }

    fn suppliers(&self) -> impl Iterator<Item = &dyn Supplier> {
        let news = self.outside.transport.iter().map(|it| it.news() as &dyn Supplier);
        self.outside.inbox.iter().map(Inbox::supplier).chain(self.feed()).chain(news)
    }

    fn is_congested(&self) -> bool {
        self.outside.transport.as_ref().is_some_and(|transport| transport.is_congested())
    }

    fn holds_input_back(&self) -> bool {
        let state = &self.state;
        self.outside.crowded.is_some_and(|(id, until)| {
            state.round < until && state.backlog(id) > CROWDED || state.is_flooded(id)
        })
    }

    fn supply(&self) -> Supply {
        self.suppliers().map(Supplier::supply).max().unwrap_or(Supply::Ended)
    }

    pub(super) fn has_input(&self) -> bool {
        self.supply() == Supply::Ready
    }

    /// Whether the latest slice ended because the run has to wait for input or for real time.
    pub(crate) fn is_waiting(&self) -> bool {
        self.outside.is_waiting
    }

    /// Sleeps until there may be something to do by the time `until`, or for `longest`. The sleep
    /// may end early.
    pub(crate) fn wait(&self, until: u64, longest: Option<Duration>) {
        self.suppliers().for_each(Supplier::watch);
        if self.is_congested() {
            return sleep(Some(longest.unwrap_or(REAL_SLICE)));
        }
        let due = self.state.next_round_time();
        let is_over = |it| {
            it == Supply::Ready && !self.holds_input_back()
                || it == Supply::Ended && due == u64::MAX
        };
        if !is_over(self.supply()) && !self.outside.inbox.iter().any(Inbox::is_interrupted) {
            let next = due.min(until.saturating_add(1));
            let timer = self.outside.clock.as_ref().and_then(|clock| clock.pace.until(next));
            sleep(timer.into_iter().chain(longest).min());
        }
    }

    pub(super) fn advance_live(&mut self, bounds: Bounds, listener: Listener) -> Option<Ending> {
        let ending = self.run_live_rounds(bounds, listener);
        self.flush_log();
        self.state.ending.clone().or(ending)
    }

    fn run_live_rounds(&mut self, mut bounds: Bounds, listener: Listener) -> Option<Ending> {
        let slice = Stopwatch::start();
        loop {
            if self.state.ending.is_some() {
                self.sample_to_the_end(listener);
                return None;
            } else if self.state.is_asleep() {
                self.state.note_idleness();
            }
            let may_run = self.state.round < bounds.round && bounds.cycles > 0;
            if !self.read_ahead(may_run) {
                self.state.ending.as_ref()?;
                continue;
            }
            let (supply, state) = (self.supply(), &self.state);
            let is_logged = state.log.has_reached(state.round);
            let is_past = is_logged || may_run && state.society.replaying;
            let start = match is_past {
                true => state.log.opening_of(state.round).map(|it| it.time).or(state.due()),
                false => state.due(),
            };
            let is_open = is_logged || !is_past && supply != Supply::Ended;
            self.state.log.is_open = is_open;
            if start.is_none() && (is_past || !is_open) {
                self.sample_to_the_end(listener);
                return Some(Ending::Idle);
            }
            let is_cut = self.outside.is_interrupted()
                || self.outside.clock.is_some() && slice.elapsed() > REAL_SLICE;
            let start = match start {
                _ if !may_run || is_cut || self.state.now > bounds.time => None,
                Some(time) if is_past => self.sleep_until(time, bounds.time),
                due => self.next_start(due, supply == Supply::Ready, bounds.time),
            };
            self.sample_before(start.map_or(self.state.now, |(time, _)| time), listener);
            let start = start?;
            let done = match is_past {
                true => self.repeat_round(start.0, bounds, listener),
                false => self.new_round(start, bounds, listener),
            };
            bounds.cycles = bounds.cycles.saturating_sub(done);
        }
    }

    /// Lets the clock run up to `time`, and stops it just after `last` if that comes first.
    fn sleep_until(&mut self, time: u64, last: u64) -> Option<Start> {
        if time > last {
            self.pass_time(last + 1);
        }
        (time <= last).then_some((time, false))
    }

    fn pass_time(&mut self, time: u64) {
        self.slept_from = Some((self.state.round, self.time_after_round()));
        self.state.now = self.state.now.max(time);
    }

    /// `None` if the run has to wait, or if no further round begins by the time `last`.
    fn next_start(&mut self, due: Option<u64>, has_input: bool, last: u64) -> Option<Start> {
        let state = &self.state;
        let takes_input = has_input && !self.holds_input_back();
        let Some(real) = self.real_time() else {
            self.outside.is_waiting = due.is_none() && !takes_input;
            return if takes_input {
                Some((state.now, true))
            } else {
                self.sleep_until(due?, last)
            };
        };
        if real > last {
            self.outside.overtime += state.awake.len().max(1) as u64;
            let is_owed = due.is_some_and(|due| due <= last) && self.outside.overtime <= OVERTIME;
            return self.sleep_until(if is_owed { last } else { real }, last);
        }
        self.outside.overtime = 0;
        let may_send = !self.is_congested();
        if may_send && takes_input {
            Some((real, true))
        } else if may_send && due.is_some_and(|due| due <= real) {
            Some((self.coarse_time(real), false))
        } else {
            self.outside.is_waiting = true;
            self.pass_time(real);
            None
        }
    }

    fn new_round(&mut self, (time, takes_input): Start, bounds: Bounds, listener: Listener) -> u64 {
        let (round, is_real) = (self.state.round, self.outside.clock.is_some());
        let has_moved = is_real && time != self.time_after_round();
        let inputs = if takes_input { self.take_inputs() } else { Vec::new() };
        let mut opening = Opening { round, time, later: 0, epoch: self.new_epoch(time), inputs };
        let updates = self.open(&opening, listener);
        if let Some(real) = self.real_time().filter(|_| updates) {
            // The world may have taken a while.
            opening.later = real.min(bounds.time).saturating_sub(self.state.now);
            self.state.now += opening.later;
        }
        if takes_input {
            self.note_crowding(opening.inputs.iter().map(Arrival::count).sum());
        }
        let is_plain = !has_moved && !takes_input && opening.later == 0 && opening.epoch.is_none();
        let cycles = bounds.cycles.min(if is_real { 1 } else { CYCLES_UNSEEN });
        let done = self.reason_live(Bounds { cycles, ..bounds }, listener);
        self.dispatch(true, listener);
        // An alarm may have ended the run before the round could count.
        let (opening, reached) = ((!is_plain).then_some(opening), self.state.round.max(round + 1));
        let opening = self.write_record(opening, time, reached);
        self.state.log.append(opening, reached);
        done
    }

    fn repeat_round(&mut self, time: u64, mut bounds: Bounds, listener: Listener) -> u64 {
        let was_replaying = self.state.society.replaying;
        self.state.society.replaying |= self.outside.reader.is_some();
        let (position, round) = (self.state.log.clone(), self.state.round);
        if let Some(opening) = position.opening_of(round) {
            self.state.log.step();
            self.open(opening, listener);
            self.state.now += opening.later;
        } else {
            self.state.now = time;
            self.ring_alarms(listener);
        }
        bounds.round = bounds.round.min(self.state.log.plain_until().max(round + 1));
        let done = self.reason_live(bounds, listener);
        self.dispatch(false, listener);
        self.state.society.replaying = was_replaying;
        done
    }

    /// On the real clock only real time passes.
    fn reason_live(&mut self, bounds: Bounds, listener: Listener) -> u64 {
        let round_length = self.state.round_length;
        if !self.state.log.is_real {
            return self.reason(bounds, listener);
        }
        self.state.round_length = 0;
        let done = self.reason(bounds, listener);
        self.state.round_length = round_length;
        done
    }

    fn take_inputs(&mut self) -> Vec<Arrival> {
        let most = BATCH + self.state.awake.len() / 4;
        let texts = self.outside.inbox.iter().flat_map(|inbox| inbox.take(most));
        let texts = texts.map(|(agent, source)| Arrival::Text { agent, source });
        let is_fed = self.feed().is_some_and(|feed| feed.supply() == Supply::Ready);
        let news = self.take_news(most).into_iter().map(Arrival::News);
        texts.chain(is_fed.then_some(Arrival::World(most))).chain(news).collect()
    }

    /// Applies an opening and rings the alarms. Returns whether the world was updated.
    fn open(&mut self, opening: &Opening, listener: Listener) -> bool {
        self.state.now = opening.time;
        self.state.society.epoch = opening.epoch.unwrap_or(self.state.society.epoch);
        for input in &opening.inputs {
            match input {
                Arrival::Text { agent, source } => {
                    let (round, time) = (opening.round, self.time());
                    let input = Input { round, time, agent: agent.clone(), source: source.clone() };
                    listener(Output::Input(input));
                    if let Err(error) = self.load(agent, source, &mut *listener) {
                        listener(Output::Warning(error.into_warning()));
                    }
                }
                Arrival::News(news) => self.hear(news, listener),
                Arrival::World(most) => {
                    _ = self.state.tell_world(|host| host.take_from_feed(*most))
                }
            }
        }
        let updates = self.state.world_alarm.is_some_and(|time| time <= opening.time);
        self.ring_alarms(listener);
        updates
    }

    /// Each input that was taken earns the busiest agent a round for each item by which it is
    /// behind. Its backlog then settles near the number of cycles that one input costs it, however
    /// fast the inputs come, and an agent that is always busy cannot shut them out.
    fn note_crowding(&mut self, taken: usize) {
        let state = &self.state;
        let busiest = state.awake.iter().map(|id| (state.backlog(*id), *id)).max();
        self.outside.crowded = busiest.map(|(backlog, id)| {
            (id, state.round + (taken * backlog.saturating_sub(CROWDED)) as u64)
        });
    }

    /// Whether a change to the run here would undo what a log says, or what other nodes have seen.
    /// `is_behind` says that the debugger has later rounds.
    #[cfg(feature = "tools")]
    pub(crate) fn is_bound_by_log(&self, is_behind: bool) -> bool {
        let RunState { log, nodes, round, .. } = &self.state;
        self.outside.reader.is_some() || nodes.is_some() && (is_behind || log.has_reached(*round))
    }

    /// Begins a new future, after a change that no round has made.
    #[cfg(feature = "tools")]
    pub(crate) fn branch(&mut self, is_behind: bool, listener: Listener) {
        self.dispatch(true, listener);
        if is_behind {
            self.restart_real_clock();
        }
        self.state.log.branch();
    }
}
