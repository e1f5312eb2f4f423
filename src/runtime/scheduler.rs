//! The schedule: who reasons when, on how many threads, and how the clock moves.

use super::{Alarm, Ending, Listener, Member, RunState, Simulation};
use crate::agent::observe::trace;
use crate::agent::{AgentId, CycleContext, Outbox, Profile, Society};
use crate::index::Idx;

/// With fewer awake agents than this, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 512;
const MOST_THREADS: usize = 256;

/// Where [`Simulation::advance`] pauses, if the run has not ended by then.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// When this many rounds are over.
    pub round: u64,
    /// When the next round would begin after this time.
    pub time: u64,
    /// After the round in which the agents have together done this many cycles.
    pub cycles: u64,
}

impl Bounds {
    pub(crate) const NONE: Bounds = Bounds { round: u64::MAX, time: u64::MAX, cycles: u64::MAX };

    pub(crate) fn up_to(round: Option<u64>, time: Option<u64>) -> Bounds {
        Bounds { round: round.unwrap_or(u64::MAX), time: time.unwrap_or(u64::MAX), ..Bounds::NONE }
    }
}

/// One thread's share of a round.
#[derive(Default)]
// Neighbouring lanes must not share a cache line.
#[repr(align(128))]
struct Worker {
    outbox: Outbox,
    busy: Vec<AgentId>,
    /// Agents that fell asleep with another timer than the one that they are filed under.
    retimed: Vec<AgentId>,
}

/// The threads and their buffers. None of it bears on the result.
pub(super) struct WorkerPool {
    workers: Vec<Worker>,
    threads: usize,
    thread_pool: Option<rayon::ThreadPool>,
}

impl Default for WorkerPool {
    fn default() -> WorkerPool {
        WorkerPool { workers: vec![Worker::default()], threads: 1, thread_pool: None }
    }
}

impl Worker {
    /// Gives each agent one cycle. `members` starts at the agent `first`.
    fn reason(
        &mut self,
        awake: &[AgentId],
        members: &mut [Member],
        first: AgentId,
        society: &Society,
        now: u64,
    ) {
        for &id in awake {
            let member = &mut members[id.index() - first.index()];
            let Some(agent) = &mut member.agent else { continue };
            let busy =
                agent.cycle(&mut CycleContext { society, outbox: &mut self.outbox, me: id, now });
            self.settle(id, member, busy);
        }
    }

    #[inline]
    fn settle(&mut self, id: AgentId, member: &mut Member, busy: bool) {
        member.awake = busy;
        if busy {
            self.busy.push(id);
        } else if member.agent.as_ref().and_then(|agent| agent.next_timer()) != member.alarm {
            self.retimed.push(id);
        }
    }
}

impl WorkerPool {
    /// Shares the round among the threads. False if it is not worth it, or they cannot be had.
    fn reason_in_parallel(&mut self, state: &mut RunState) -> bool {
        if self.threads < 2 || state.awake.len() < WORTH_SHARING || trace::is_observing() {
            return false;
        }
        if self.thread_pool.is_none() {
            // The calling thread takes a share too.
            self.thread_pool =
                rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
            self.workers.resize_with(self.threads, Worker::default);
            if self.workers[0].outbox.profile.is_some() {
                self.workers[1..]
                    .iter_mut()
                    .for_each(|worker| worker.outbox.profile = Some(Box::default()));
            }
        }
        let Some(thread_pool) = &self.thread_pool else {
            self.threads = 1;
            return false;
        };
        let RunState { awake, members, society, now, .. } = state;
        let (mut rest, mut first) = (members.as_mut_slice(), AgentId(0));
        let mut shares = Vec::new();
        for (worker, awake) in
            self.workers.iter_mut().zip(awake.chunks(awake.len().div_ceil(self.threads)))
        {
            let end = awake.last().map_or(first, |last| last.next());
            let (own, later) = rest.split_at_mut(end.index() - first.index());
            shares.push((worker, awake, own, first));
            (rest, first) = (later, end);
        }
        let (society, now, mut shares) = (&*society, *now, shares.into_iter());
        thread_pool.in_place_scope(|scope| {
            let own_share = shares.next();
            for (worker, awake, members, first) in shares {
                scope.spawn(move |_| worker.reason(awake, members, first, society, now));
            }
            if let Some((worker, awake, members, first)) = own_share {
                worker.reason(awake, members, first, society, now);
            }
        });
        true
    }
}

impl Simulation {
    /// Sets how many threads may reason at once. The results are the same for any number.
    pub fn set_threads(&mut self, threads: usize) {
        self.pool = WorkerPool { threads: threads.clamp(1, MOST_THREADS), ..WorkerPool::default() };
    }

    /// Counts the work of plans, rules and agents from now on. Set the threads first.
    pub(crate) fn start_profile(&mut self) {
        self.pool
            .workers
            .iter_mut()
            .for_each(|worker| worker.outbox.profile = Some(Box::default()));
    }

    pub(crate) fn take_profile(&mut self) -> Profile {
        let mut total = Profile::default();
        self.pool
            .workers
            .iter_mut()
            .filter_map(|worker| worker.outbox.profile.take())
            .for_each(|profile| total.absorb(*profile));
        total
    }

    /// Runs rounds until the run ends, or pauses at a bound and gives `None`.
    pub(crate) fn advance(&mut self, mut bounds: Bounds, listener: Listener) -> Option<Ending> {
        loop {
            if let Some(ending) = &self.state.ending {
                return Some(ending.clone());
            }
            if self.state.awake.is_empty() {
                self.state.note_idleness();
                let Some(next) = self.state.next_alarm() else { return Some(Ending::Idle) };
                if self.state.round < bounds.round && bounds.cycles > 0 {
                    if next > bounds.time {
                        self.slept_from = Some((self.state.round, self.time_after_round()));
                    }
                    self.state.now = self.state.now.max(next.min(bounds.time.saturating_add(1)));
                }
            }
            if self.state.round >= bounds.round
                || self.state.now > bounds.time
                || bounds.cycles == 0
            {
                return None;
            }
            self.ring_alarms(listener);
            if self.state.ending.is_none() {
                bounds.cycles = bounds.cycles.saturating_sub(self.round(bounds, listener));
            }
        }
    }

    /// The clock as the latest round left it. A bound in time may have moved it on since.
    pub(crate) fn time_after_round(&self) -> u64 {
        let slept = self.slept_from.filter(|(round, _)| *round == self.state.round);
        slept.map_or(self.state.now, |(_, time)| time)
    }

    fn ring_alarms(&mut self, listener: Listener) {
        while self.state.next_alarm().is_some_and(|time| time <= self.state.now) {
            match self.state.alarms.pop_first() {
                Some((_, Alarm::Wake(id))) => {
                    self.state.members[id.index()].alarm = None;
                    self.state.wake(id);
                }
                Some((_, Alarm::World)) => self.update_world(listener),
                Some((_, Alarm::Kill(id))) => self.kill(id),
                Some((_, Alarm::Stop(status))) => self.state.end(Ending::Stopped(status)),
                None => {}
            }
        }
    }

    /// Runs a round, or several while one agent is alone. Gives the number of cycles.
    #[inline]
    fn round(&mut self, bounds: Bounds, listener: Listener) -> u64 {
        let (state, pool) = (&mut self.state, &mut self.pool);
        let mut cycles = state.awake.len() as u64;
        let mut workers = 1;
        if let [alone] = state.awake[..] {
            cycles = state.reason_alone(alone, &mut pool.workers[0], bounds);
        } else {
            // Those still busy are in order already, and this sort makes use of that.
            state.awake.sort();
            if pool.reason_in_parallel(state) {
                workers = pool.workers.len();
            } else {
                pool.workers[0].reason(
                    &state.awake,
                    &mut state.members,
                    AgentId(0),
                    &state.society,
                    state.now,
                );
            }
        }
        state.awake.clear();
        for worker in &mut pool.workers[..workers] {
            state.awake.append(&mut worker.busy);
            worker.retimed.drain(..).for_each(|id| state.refile_alarm(id));
        }
        for worker in 0..workers {
            if !self.pool.workers[worker].outbox.effects.is_empty() {
                let mut effects = std::mem::take(&mut self.pool.workers[worker].outbox.effects);
                self.commit(&mut effects, listener);
                self.pool.workers[worker].outbox.effects = effects;
            }
        }
        self.state.round += 1;
        self.state.now = self.state.now.saturating_add(self.state.round_length);
        cycles.max(1)
    }
}

impl RunState {
    #[inline]
    pub(crate) fn next_alarm(&self) -> Option<u64> {
        self.alarms.first().map(|(time, _)| *time)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.ending.is_some() || self.is_asleep() && self.alarms.is_empty()
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// Runs the only awake agent through the rounds in which nothing else can happen, and through
    /// the reasoning of one more, which the caller commits.
    #[inline]
    fn reason_alone(&mut self, id: AgentId, worker: &mut Worker, bounds: Bounds) -> u64 {
        let last_time =
            bounds.time.min(self.next_alarm().map_or(u64::MAX, |alarm| alarm.saturating_sub(1)));
        let most = bounds.cycles.min(bounds.round - self.round);
        let member = &mut self.members[id.index()];
        let Some(agent) = &mut member.agent else { return 1 };
        let mut cx = CycleContext {
            society: &self.society,
            outbox: &mut worker.outbox,
            me: id,
            now: self.now,
        };
        let mut cycles = 1;
        let busy = loop {
            let busy = agent.cycle(&mut cx);
            let next = cx.now.saturating_add(self.round_length);
            if !busy || !cx.outbox.effects.is_empty() || cycles >= most || next > last_time {
                break busy;
            }
            cx.now = next;
            cycles += 1;
        };
        (self.now, self.round) = (cx.now, self.round + cycles - 1);
        worker.settle(id, member, busy);
        cycles
    }

    /// Files an agent under its earliest timer. An awake agent watches its timers itself.
    pub(super) fn refile_alarm(&mut self, id: AgentId) {
        let member = &mut self.members[id.index()];
        let next = member.agent.as_ref().and_then(|agent| agent.next_timer());
        if let Some(old) = std::mem::replace(&mut member.alarm, next) {
            self.alarms.remove(&(old, Alarm::Wake(id)));
        }
        self.alarms.extend(next.map(|time| (time, Alarm::Wake(id))));
    }
}
