//! Drawing schedules at random.

use super::trial::Reference;
use super::{Explorer, Options};
use crate::agent::AgentId;
use crate::random::Random;
use crate::runtime::{Activity, AgentChange, Departure, Schedule};

/// With more agents than this, a sample gets ranks or speeds, and the rest keep the usual ones.
const MOST_AGENTS: usize = 16;
/// PCT looks for faults that need up to this many orderings between cycles.
const DEEPEST: u64 = 3;
const MOST_JITTER: u64 = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strategy {
    /// Random priorities, which drop at random cycles. From "A Randomized Scheduler with
    /// Probabilistic Guarantees of Finding Bugs", by Burckhardt, Kothari, Musuvathi and Nagarakatte.
    Pct,
    /// A few pauses and delays of any length.
    Delays,
    /// The schedule before it with a few more, which may fall on what the usual run never does.
    MoreDelays,
    /// A speed for each agent, and many short pauses and delays.
    Speeds,
}

impl Strategy {
    /// Schedules are drawn in groups, with these strategies in turn.
    pub(super) const GROUP: [Strategy; 4] =
        [Strategy::Delays, Strategy::MoreDelays, Strategy::Pct, Strategy::Speeds];
}

/// Draws the schedules of one group.
pub(super) struct Generator<'a> {
    random: Random,
    options: &'a Options,
    reference: &'a Reference,
    starts_tests: bool,
    departures: Vec<Departure>,
}

/// How many cycles or messages to draw from. Another order may take a few more than were counted.
fn with_margin(count: u64) -> u64 {
    count + count / 4 + 1
}

impl<'a> Generator<'a> {
    pub(super) fn new(explorer: &Explorer<'a>, reference: &'a Reference, group: u64) -> Self {
        let Explorer { options, starts_tests, .. } = *explorer;
        let random = Random::new(options.seed, &format!("schedules {group}"));
        Generator { random, options, reference, starts_tests, departures: Vec::new() }
    }

    /// `previous` is the group's latest schedule, and what the agents did under it.
    pub(super) fn draw(
        &mut self,
        strategy: Strategy,
        previous: Option<(&Schedule, &Activity)>,
    ) -> Schedule {
        let reference = self.reference;
        let mut activity = &reference.activity;
        if let (Strategy::MoreDelays, Some((schedule, its_activity))) = (strategy, previous) {
            (self.departures, activity) = (schedule.departures().to_vec(), its_activity);
        }
        match strategy {
            Strategy::Pct => self.add_ranks(activity),
            Strategy::Delays | Strategy::MoreDelays => {
                for _ in 0..=self.below(2) {
                    self.add_delay(activity, u64::MAX);
                }
                self.add_faults(activity);
            }
            Strategy::Speeds => {
                self.add_speeds(activity);
                let longest = reference.round_length.saturating_mul(4 << self.below(5));
                for _ in 0..self.below(MOST_JITTER) {
                    self.add_delay(activity, longest);
                }
                self.add_faults(activity);
            }
        }
        Schedule::new(std::mem::take(&mut self.departures), self.starts_tests)
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.random.below(bound as usize) as u64
    }

    /// A number from 1 to `most`, whose number of binary digits is uniform.
    fn of_any_scale(&mut self, most: u64) -> u64 {
        let least = 1 << self.below(u64::from(most.max(1).ilog2()) + 1);
        (least + self.below(least)).min(most)
    }

    /// One of all the things counted, each as likely as any other: its owner and its number.
    fn uniform<T: Copy>(&mut self, counts: &[(T, u64)]) -> Option<(T, u64)> {
        let mut left = self.below(counts.iter().map(|(_, count)| with_margin(*count)).sum());
        counts.iter().find_map(|&(owner, count)| {
            let here = (left < with_margin(count)).then_some((owner, left));
            left = left.saturating_sub(with_margin(count));
            here
        })
    }

    /// Like `uniform`, but a quiet owner and the two ends of a long run get their share too.
    fn pick<T: Copy>(&mut self, counts: &[(T, u64)]) -> Option<(T, u64)> {
        let (owner, count) = *counts.get(self.random.below(counts.len()))?;
        match self.below(4) {
            0 => self.uniform(counts),
            1 => Some((owner, self.below(count))),
            2 => Some((owner, self.of_any_scale(count) - 1)),
            _ => Some((owner, count - self.of_any_scale(count))),
        }
    }

    fn sample_of_agents(&mut self, activity: &Activity) -> Vec<AgentId> {
        let mut agents = Vec::from_iter(activity.cycles.iter().map(|(agent, _)| *agent));
        self.random.shuffle(&mut agents);
        agents.truncate(MOST_AGENTS);
        agents
    }

    fn change(&mut self, (agent, cycle): (AgentId, u64), change: AgentChange) {
        self.departures.push(Departure::Agent { agent, cycle, change });
    }

    fn add_ranks(&mut self, activity: &Activity) {
        let (agents, rounds) = (self.sample_of_agents(activity), self.reference.longest_wait());
        let lowest = agents.len() as u64;
        let first = u64::from(activity.cycles.len() > MOST_AGENTS);
        for (rank, agent) in (first..).zip(agents).filter(|(rank, _)| *rank > 0) {
            self.change((agent, 0), AgentChange::Yield { rank, rounds });
        }
        for rank in lowest + 1..lowest + 1 + self.below(DEEPEST) {
            let Some(moment) = self.uniform(&activity.cycles) else { return };
            self.change(moment, AgentChange::Yield { rank, rounds });
        }
    }

    fn add_speeds(&mut self, activity: &Activity) {
        let rounds = self.reference.longest_wait();
        for agent in self.sample_of_agents(activity) {
            if self.below(2) == 0 {
                let period = 2 << self.below(4);
                self.change((agent, 0), AgentChange::Slow { period, rounds });
            }
        }
    }

    /// Pauses an agent or delays a message, within what is left of the schedule's lateness.
    fn add_delay(&mut self, activity: &Activity, longest: u64) {
        let spent: u64 = self.departures.iter().map(Departure::lateness).sum();
        let round = self.reference.round_length;
        let most = longest.min(self.options.max_delay - spent) / round;
        // A message takes one round anyway.
        if most < 2 {
            return;
        }
        let time = round
            * match self.below(8) {
                0 => most,
                1..=3 => 1 + self.of_any_scale(most.min(32) - 1),
                _ => 1 + self.of_any_scale(most - 1),
            };
        let message = self.pick(&activity.messages).filter(|_| self.below(2) == 0);
        if let Some(((from, to), number)) = message {
            self.departures.push(Departure::Message { from, to, number, delay: Some(time) });
        } else if let Some(moment) = self.pick(&activity.cycles) {
            self.change(moment, AgentChange::Pause(time));
        }
    }

    /// Loses messages and kills agents, if the options allow it.
    fn add_faults(&mut self, activity: &Activity) {
        let is_loss = |it: &&Departure| matches!(it, Departure::Message { delay: None, .. });
        let is_kill =
            |it: &&Departure| matches!(it, Departure::Agent { change: AgentChange::Kill, .. });
        let losses = self.options.losses - self.departures.iter().filter(is_loss).count() as u64;
        let kills = self.options.kills - self.departures.iter().filter(is_kill).count() as u64;
        for _ in 0..self.below(losses.min(MOST_JITTER) + 1) {
            let Some(((from, to), number)) = self.pick(&activity.messages) else { break };
            self.departures.push(Departure::Message { from, to, number, delay: None });
        }
        for _ in 0..self.below(kills.min(MOST_JITTER) + 1) {
            let Some(moment) = self.pick(&activity.cycles) else { break };
            self.change(moment, AgentChange::Kill);
        }
    }
}
