//! Sharing the reasoning of a round among threads.

use super::{Member, RunState, Simulation};
use crate::agent::observe::trace;
use crate::agent::{AgentId, CycleContext, Effect, Outbox, Profile, Society};
use crate::index::Idx;
use crate::platform::threads::ThreadPool;

/// With fewer awake agents than this, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 512;
/// In a round of more agents than this, each gives back the memory that it does not need.
const CROWD: usize = 16_384;
/// The effects of such a round are kept in blocks of about so many, which are freed one by one as
/// they are committed. Blocks this small fit where the agents have freed memory.
const BLOCK: usize = 128;
const MOST_THREADS: usize = 256;

/// One thread's share of a round.
#[derive(Default)]
// Neighbouring workers must not share a cache line.
#[repr(align(128))]
pub(super) struct Worker {
    pub outbox: Outbox,
    /// The effects that come before those in the outbox.
    pub blocks: Vec<Vec<(AgentId, Effect)>>,
    pub busy: Vec<AgentId>,
    /// Agents that fell asleep with a timer or an alarm.
    pub retimed: Vec<AgentId>,
}

/// The threads and their buffers. None of this affects results.
pub(super) struct WorkerPool {
    pub workers: Vec<Worker>,
    threads: usize,
    thread_pool: Option<ThreadPool>,
}

impl Default for WorkerPool {
    fn default() -> WorkerPool {
        WorkerPool { workers: vec![Worker::default()], threads: 1, thread_pool: None }
    }
}

impl Worker {
    /// Gives each agent one cycle. `members` starts at the agent `first`.
    #[inline(never)]
    pub(super) fn reason(
        &mut self,
        awake: &[AgentId],
        members: &mut [Member],
        first: AgentId,
        society: &Society,
        now: u64,
    ) {
        let is_crowd = awake.len() > CROWD;
        let cx = &mut CycleContext { society, outbox: &mut self.outbox, me: first, now };
        for &id in awake {
            let member = &mut members[id.index() - first.index()];
            let Some(agent) = &mut member.agent else { continue };
            cx.me = id;
            member.awake = agent.cycle(cx, None);
            if member.awake {
                self.busy.push(id);
            } else if member.has_alarm || agent.next_timer().is_some() {
                self.retimed.push(id);
            }
            if is_crowd {
                agent.shrink();
                if cx.outbox.effects.len() >= BLOCK {
                    let next = Vec::with_capacity(BLOCK);
                    self.blocks.push(std::mem::replace(&mut cx.outbox.effects, next));
                }
            }
        }
    }
}

impl WorkerPool {
    /// Splits the round among the threads. False if that is not worthwhile or no threads are
    /// available.
    pub(super) fn reason_in_parallel(&mut self, state: &mut RunState) -> bool {
        if self.threads < 2 || state.awake.len() < WORTH_SHARING || trace::is_observing() {
            return false;
        }
        if self.thread_pool.is_none() {
            // The calling thread takes a share too.
            self.thread_pool = ThreadPool::new(self.threads - 1).ok();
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
        let (society, now) = (&*society, *now);
        thread_pool.for_each(shares, |(worker, awake, members, first)| {
            worker.reason(awake, members, first, society, now)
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
}
