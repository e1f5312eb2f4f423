//! Which of the awake agents reason in a round, under a schedule.
//!
//! Invariant: a round in which an awake agent is passed over takes no time. So ranks and speeds
//! change only the order of cycles, and can never make a timeout expire.

use super::{AgentChange, Departure, Schedule, ScheduleState, time_text};
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, AgentId};
use crate::index::Idx;
use crate::runtime::{Alarm, Bounds, Listener, Simulation};

/// One agent's place in a schedule.
#[derive(Clone)]
pub(super) struct Progress {
    pub cycles: u64,
    /// How many of its departures have taken effect.
    pub taken: usize,
    pub rank: u64,
    pub period: u64,
    /// In how many more rounds it may be passed over, before its rank and period lapse.
    pub rounds_left: u64,
    /// The cycle of its next departure, which follows from `taken`.
    pub next: u64,
}

impl Schedule {
    /// One of an agent's departures, counted in the order of their cycles.
    fn change_of(&self, id: AgentId, index: usize) -> Option<(u64, AgentChange)> {
        let is_before =
            |it: &Departure| matches!(it, Departure::Agent { agent, .. } if *agent < id);
        match self.departures.get(self.departures.partition_point(is_before).checked_add(index)?)? {
            Departure::Agent { agent, cycle, change } if *agent == id => Some((*cycle, *change)),
            _ => None,
        }
    }

    pub(super) fn cycle_of(&self, id: AgentId, index: usize) -> u64 {
        self.change_of(id, index).map_or(u64::MAX, |(cycle, _)| cycle)
    }
}

impl AgentChange {
    /// Worded to follow the agent's name in a sentence.
    fn in_words(self, agent: &Agent) -> String {
        let ready = agent.intentions().into_iter().filter(|it| it.obstacle().is_none());
        let step = ready.filter_map(|it| it.frames.last()?.place()).next();
        let moment = match (step, agent.mailbox.iter().next(), agent.external_events().next()) {
            (Some(place), ..) => format!(", at {}:{}", place.span().file, place.span().line),
            (_, Some(message), _) => format!(", before it reads `{}`", message.content.brief()),
            (.., Some((kind, literal, _))) => {
                format!(", before `{}{}`", kind.prefix(), literal.without_annotations().brief())
            }
            _ => String::new(),
        };
        let change = match self {
            AgentChange::Pause(time) => format!("pauses for {}", time_text(time)),
            AgentChange::Yield { rank, .. } => format!("gives way to the others (rank {rank})"),
            AgentChange::Slow { period, .. } => format!("slows to 1/{period} of its speed"),
            AgentChange::Kill => "crashes".to_owned(),
        };
        change + &moment
    }
}

impl ScheduleState {
    /// Moves from `awake` to `passed_over` the agents that must wait in this round. Returns for
    /// how many rounds that choice stands, if nobody wakes or falls asleep.
    fn choose(&mut self, awake: &mut Vec<AgentId>, round: u64) -> u64 {
        let ScheduleState { agents, passed_over, .. } = self;
        let pace = |id: &AgentId| (agents[id.index()].rank, agents[id.index()].period);
        let Some((top_rank, least_period)) = awake.iter().map(pace).min() else { return 1 };
        let mut stands = u64::MAX;
        awake.retain(|id| {
            let Progress { rank, period, rounds_left, .. } = agents[id.index()];
            if (rank, period) == (top_rank, least_period) {
                return true;
            } else if rank == top_rank {
                let period = period / least_period;
                if round.is_multiple_of(period) {
                    return true;
                }
                stands = stands.min(period - round % period);
            }
            stands = stands.min(rounds_left.max(1));
            passed_over.push(*id);
            false
        });
        stands
    }
}

impl Simulation {
    /// Like [`Simulation::round`], for a run that has a schedule.
    #[inline(never)]
    pub(in crate::runtime) fn scheduled_round(
        &mut self,
        bounds: Bounds,
        listener: Listener,
    ) -> u64 {
        self.apply_agent_departures();
        let state = &mut self.state;
        let Some(schedule) = &mut state.schedule else { return 1 };
        let mut cycles = bounds.cycles.min(schedule.choose(&mut state.awake, state.round));
        let alone = if let [only] = state.awake[..] { Some(only) } else { None };
        for id in &state.awake {
            let agent = &mut schedule.agents[id.index()];
            cycles = cycles.min(agent.next - agent.cycles);
            agent.cycles += 1;
        }
        let (first_round, round_length) = (state.round, state.round_length);
        if !schedule.passed_over.is_empty() {
            state.round_length = 0;
        }
        let done = self.round(Bounds { cycles, ..bounds }, listener);

        let state = &mut self.state;
        state.round_length = round_length;
        let Some(schedule) = &mut state.schedule else { return done };
        let rounds = state.round - first_round;
        if let Some(id) = alone {
            schedule.agents[id.index()].cycles += rounds - 1;
        }
        for id in schedule.passed_over.drain(..) {
            let agent = &mut schedule.agents[id.index()];
            agent.rounds_left = agent.rounds_left.saturating_sub(rounds);
            if agent.rounds_left == 0 {
                (agent.rank, agent.period) = (0, 1);
            }
            schedule.untimed_round = Some(state.round);
            state.awake.push(id);
        }
        done
    }

    /// Afterwards every agent in the list of those awake is alive, and has no departure due.
    fn apply_agent_departures(&mut self) {
        let state = &mut self.state;
        let Some(schedule) = &mut state.schedule else { return };
        for id in (schedule.agents.len()..state.members.len()).map(AgentId::new) {
            let next = schedule.schedule.cycle_of(id, 0);
            let usual = Progress { cycles: 0, taken: 0, rank: 0, period: 1, rounds_left: 0, next };
            schedule.agents.push(usual);
        }
        let mut victims = Vec::new();
        state.awake.retain(|&id| {
            let (member, progress) =
                (&mut state.members[id.index()], &mut schedule.agents[id.index()]);
            let Some(agent) = &member.agent else { return false };
            while progress.next <= progress.cycles {
                let Some((_, change)) = schedule.schedule.change_of(id, progress.taken) else {
                    break;
                };
                progress.taken += 1;
                progress.next = schedule.schedule.cycle_of(id, progress.taken);
                schedule.taken += 1;
                observe(member.name, || TraceEvent::Departure(change.in_words(agent)));
                match change {
                    AgentChange::Yield { rank, rounds } => {
                        (progress.rank, progress.rounds_left) = (rank, rounds)
                    }
                    AgentChange::Slow { period, rounds } => {
                        (progress.period, progress.rounds_left) = (period.max(1), rounds)
                    }
                    AgentChange::Pause(time) => {
                        let end = state.now.saturating_add(time);
                        schedule.paused.push((end, id));
                        state.alarms.insert((end, Alarm::Schedule));
                        return false;
                    }
                    AgentChange::Kill => {
                        victims.push(id);
                        return false;
                    }
                }
            }
            true
        });
        victims.into_iter().for_each(|victim| self.kill(victim));
    }
}
