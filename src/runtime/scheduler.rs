//! The scheduler: which agents run in each round, and how the run's clock advances.

use std::sync::atomic::{AtomicBool, Ordering};

use super::steps::ROUNDS_BETWEEN_CHECKS;
use super::{Alarm, Ending, Listener, RunState, Simulation};
use crate::agent::observe::trace::is_observing;
use crate::agent::{AgentId, CycleContext, Effect, Lookahead, Outbox};
use crate::index::Idx;

/// Where [`Simulation::advance`] pauses, if the run has not ended by then.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// When this many rounds are complete.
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

impl Simulation {
    /// Runs rounds until the run ends, or pauses at a bound and returns `None`. It also pauses if it
    /// [has to wait](Simulation::is_waiting) for the outside.
    pub(crate) fn advance(&mut self, mut bounds: Bounds, listener: Listener) -> Option<Ending> {
        self.outside.is_waiting = false;
        if self.is_live() {
            return self.advance_live(bounds, listener);
        }
        loop {
            if self.state.ending.is_some() {
                self.sample_to_the_end(listener);
                return self.state.ending.clone();
            }
            if self.state.awake.is_empty() {
                self.state.note_idleness();
                let Some(next) = self.state.next_alarm() else {
                    self.sample_to_the_end(listener);
                    return Some(Ending::Idle);
                };
                if self.state.round < bounds.round && bounds.cycles > 0 {
                    if next > bounds.time {
                        self.slept_from = Some((self.state.round, self.time_after_round()));
                    }
                    self.state.now = self.state.now.max(next.min(bounds.time.saturating_add(1)));
                }
            }
            self.sample_before(self.state.now, listener);
            if self.state.round >= bounds.round
                || self.state.now > bounds.time
                || bounds.cycles == 0
                || self.outside.is_interrupted()
            {
                return None;
            }
            if !self.state.alarms.is_empty() {
                self.ring_alarms(listener);
            }
            bounds.cycles = bounds.cycles.saturating_sub(self.reason(bounds, listener));
        }
    }

    /// Runs the round whose alarms have rung, and perhaps more. Returns how many cycles that counts
    /// for, which is all of them if the slice must end.
    #[inline(always)]
    pub(super) fn reason(&mut self, bounds: Bounds, listener: Listener) -> u64 {
        if self.state.ending.is_some() {
            return 0;
        }
        let mut stretch = Bounds { time: bounds.time.min(self.next_sample()), ..bounds };
        let is_model = self.state.is_model();
        if is_model {
            let check = (self.state.round + 1).next_multiple_of(ROUNDS_BETWEEN_CHECKS);
            stretch.round = stretch.round.min(check);
        }
        let done = match self.state.schedule {
            None => self.round(stretch, listener),
            Some(_) => self.scheduled_round(stretch, listener),
        };
        if is_model {
            self.after_round(listener);
        }
        // The debugger looks at its interrupt only between slices.
        let is_aborted = self.state.society.abort.load(Ordering::Relaxed);
        if std::mem::take(&mut self.has_waited) || is_aborted { u64::MAX } else { done }
    }

    /// The time at the end of the latest round. A time bound may have advanced the clock since.
    pub(crate) fn time_after_round(&self) -> u64 {
        let slept = self.slept_from.filter(|(round, _)| *round == self.state.round);
        slept.map_or(self.state.now, |(_, time)| time)
    }

    #[inline]
    pub(super) fn ring_alarms(&mut self, listener: Listener) {
        while self.state.next_alarm().is_some_and(|time| time <= self.state.now) {
            match self.state.alarms.pop_first() {
                Some((_, Alarm::Wake(id))) => {
                    self.state.members[id.index()].has_alarm = false;
                    self.state.wake(id);
                }
                Some((_, Alarm::World)) => self.update_world(listener),
                Some((_, Alarm::Kill(id))) => self.kill(id),
                Some((_, Alarm::Stop(status))) => self.state.end(Ending::Stopped(status)),
                Some((_, Alarm::Schedule)) => self.state.release_due(),
                Some((_, Alarm::Step)) => self.state.begin_step(),
                None => {}
            }
        }
    }

    /// Runs a round, or several while only one agent at a time is awake. Returns the number of cycles.
    #[inline(always)]
    pub(super) fn round(&mut self, bounds: Bounds, listener: Listener) -> u64 {
        let cycles = match self.state.awake[..] {
            [alone] => {
                let (outbox, interrupt) =
                    (&mut self.pool.workers[0].outbox, self.outside.interrupt_flag());
                let cycles = self.state.reason_alone(alone, outbox, bounds, interrupt);
                self.commit_worker(0, listener);
                cycles
            }
            _ => self.reason_together(listener),
        };
        if !self.instant_actions.is_empty() {
            self.perform_instant_actions(listener);
        }
        self.state.round += 1;
        self.state.now = self.state.now.saturating_add(self.state.round_length);
        cycles.max(1)
    }

    /// Gives each awake agent a cycle, commits their effects, and returns how many they are.
    #[inline(never)]
    fn reason_together(&mut self, listener: Listener) -> u64 {
        let (state, pool) = (&mut self.state, &mut self.pool);
        let cycles = state.awake.len() as u64;
        // The agents that are still busy are already in order, and this sort exploits that.
        state.awake.sort();
        let workers = if pool.reason_in_parallel(state) {
            pool.workers.len()
        } else {
            let RunState { awake, members, society, now, .. } = state;
            pool.workers[0].reason(awake, members, AgentId(0), society, *now);
            1
        };
        state.awake.clear();
        for worker in &mut pool.workers[..workers] {
            state.awake.append(&mut worker.busy);
            worker.retimed.drain(..).for_each(|id| _ = state.refile_alarm(id));
        }
        (0..workers).for_each(|worker| self.commit_worker(worker, listener));
        cycles
    }

    #[inline(always)]
    fn commit_worker(&mut self, worker: usize, listener: Listener) {
        for mut block in std::mem::take(&mut self.pool.workers[worker].blocks) {
            self.commit(&mut block, listener);
        }
        let effects = &mut self.pool.workers[worker].outbox.effects;
        if !effects.is_empty() {
            let mut effects = std::mem::take(effects);
            self.commit(&mut effects, listener);
            self.pool.workers[worker].outbox.effects = effects;
        }
    }
}

impl RunState {
    #[inline]
    pub(crate) fn next_alarm(&self) -> Option<u64> {
        self.alarms.first().map(|(time, _)| *time)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.ending.is_some() || self.is_asleep() && self.alarms.is_empty() && !self.log.is_open
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// Runs the only awake agent through the rounds in which nothing else can happen. If all that it
    /// then does is to send a message and fall asleep, the receiver takes over. The caller commits
    /// what is left of the last round.
    #[inline(never)]
    fn reason_alone(
        &mut self,
        mut id: AgentId,
        outbox: &mut Outbox,
        bounds: Bounds,
        interrupt: &AtomicBool,
    ) -> u64 {
        let last_time =
            bounds.time.min(self.next_alarm().map_or(u64::MAX, |alarm| alarm.saturating_sub(1)));
        let rounds = bounds.cycles.min(bounds.round - self.round).saturating_sub(1);
        let mut ahead = Lookahead { rounds, round_length: self.round_length, interrupt };
        let rounds = ahead.rounds_until(self.now, last_time);
        ahead.rounds = rounds;
        let can_take_over = self.schedule.is_none()
            && self.nodes.is_none()
            && self.society.world.is_none()
            && !is_observing();
        loop {
            let member = &mut self.members[id.index()];
            let Some(agent) = &mut member.agent else {
                self.awake.clear();
                break;
            };
            let mut cx = CycleContext { society: &self.society, outbox, me: id, now: self.now };
            let busy = loop {
                let busy = agent.cycle(&mut cx, Some(&mut ahead));
                if !busy || !cx.outbox.effects.is_empty() || !ahead.next_round(&mut cx.now) {
                    break busy;
                }
            };
            self.now = cx.now;
            if busy {
                break;
            }
            member.awake = false;
            self.awake.clear();
            if (member.has_alarm || agent.next_timer().is_some()) && self.refile_alarm(id) {
                break;
            }
            if !can_take_over || !matches!(outbox.effects[..], [(_, Effect::Send(..))]) {
                break;
            }
            let Some((_, Effect::Send(receiver, message))) = outbox.effects.pop() else { break };
            self.put_in_mailbox(receiver, message);
            if self.awake.is_empty() || self.ending.is_some() || !ahead.next_round(&mut self.now) {
                break;
            }
            id = receiver;
        }
        self.round += rounds - ahead.rounds;
        1 + rounds - ahead.rounds
    }

    /// Sets an agent's alarm to its earliest timer, and returns whether that changed it. An awake
    /// agent checks its timers itself.
    pub(super) fn refile_alarm(&mut self, id: AgentId) -> bool {
        let member = &mut self.members[id.index()];
        let next = member.agent.as_ref().and_then(|agent| agent.next_timer());
        let old = member.has_alarm.then(|| self.alarm_times[id.index()]);
        if old == next {
            return false;
        }
        member.has_alarm = false;
        if let Some(time) = old {
            self.alarms.remove(&(time, Alarm::Wake(id)));
        }
        if let Some(time) = next {
            self.alarms.insert((time, Alarm::Wake(id)));
            self.note_alarm(id, time);
        }
        true
    }

    pub(super) fn note_alarm(&mut self, id: AgentId, time: u64) {
        self.members[id.index()].has_alarm = true;
        self.alarm_times.resize(self.alarm_times.len().max(id.index() + 1), 0);
        self.alarm_times[id.index()] = time;
    }
}
