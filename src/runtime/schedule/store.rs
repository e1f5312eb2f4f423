//! The state of a schedule in a checkpoint.

use std::sync::Arc;

use super::{Channel, Payload, Progress, Schedule, ScheduleState};
use crate::agent::AgentId;
use crate::checkpoint::{Checked, Exporter, Importer, Stored, ensure, stored_enum, v2};

impl ScheduleState {
    pub(in crate::runtime) fn paused(&self) -> impl Iterator<Item = AgentId> {
        self.paused.iter().map(|(_, id)| *id)
    }
}

impl Stored<v2::Schedule> for ScheduleState {
    fn to_stored(&self, to: &mut Exporter) -> v2::Schedule {
        let progress = |it: &Progress| v2::ScheduledAgent {
            cycles: it.cycles,
            taken: it.taken as u64,
            rank: it.rank,
            period: it.period,
            rounds_left: it.rounds_left,
        };
        let in_transit =
            self.in_transit.iter().map(|(&(due, serial), (from, receiver, payload))| {
                v2::InTransit {
                    due,
                    serial,
                    from: from.0,
                    to: receiver.0,
                    payload: to.export(payload),
                }
            });
        v2::Schedule {
            in_transit: in_transit.collect(),
            token: self.schedule.to_string(),
            agents: self.agents.iter().map(progress).collect(),
            sent: to.export(&self.activity().messages),
            delayed: self.delayed,
            paused: to.export(&self.paused),
            taken: self.taken,
        }
    }

    fn from_stored(stored: &v2::Schedule, from: &Importer) -> Checked<Self> {
        let schedule: Schedule = stored.token.parse()?;
        let progress = |(id, it): (AgentId, &v2::ScheduledAgent)| {
            let v2::ScheduledAgent { cycles, taken, rank, period, rounds_left } = *it;
            ensure(period > 0 && cycles < u64::MAX / 2, "an agent is at no point of its schedule")?;
            let (taken, next) = (taken as usize, schedule.cycle_of(id, taken as usize));
            Ok(Progress { cycles, taken, rank, period, rounds_left, next })
        };
        let agents =
            (0..).map(AgentId).zip(&stored.agents).map(progress).collect::<Checked<_>>()?;
        let mut state = ScheduleState {
            agents,
            schedule: Arc::new(schedule),
            channels: Default::default(),
            in_transit: Default::default(),
            delayed: stored.delayed,
            paused: from.import(&stored.paused)?,
            taken: stored.taken,
            untimed_round: None,
            passed_over: Vec::new(),
        };
        for &((sender, receiver), sent) in &stored.sent {
            let ends = (AgentId(sender), AgentId(receiver));
            state.channels.entry(ends).or_insert(Channel::new(&state.schedule, ends)).sent = sent;
        }
        for it in &stored.in_transit {
            let ends = (AgentId(it.from), AgentId(it.to));
            let channel = state.channels.get_mut(&ends).ok_or("a message was never sent")?;
            (channel.in_transit, channel.last_due) = (channel.in_transit + 1, it.due);
            state
                .in_transit
                .insert((it.due, it.serial), (ends.0, ends.1, from.import(&it.payload)?));
        }
        Ok(state)
    }
}

stored_enum!(Payload as Payload {
    Message(message) => Message(message),
    Auction(message) => Auction(message),
});
