//! The scenes and the agents of a report: as many moments as fit a budget of bytes.
//!
//! Each sample says how long it stays true, so that the page can tell which moments were not kept.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::agent_view::{AgentDetail, MOST_LISTED};
use super::protocol::Moment;
use super::{next_change, scene_of};
use crate::agent::AgentId;
use crate::environment::scene::SceneStream;
use crate::index::Idx;
use crate::runtime::RunState;
use crate::term::Symbol;

/// The bytes for each track, beyond its first and last sample.
const BUDGET: f64 = 8e6;
/// The share of the budget that can be spent from the start.
const ADVANCE: f64 = 0.1;
/// Moments at which agents are busy are short, so they are sampled at most this often.
const MOST_BUSY_SAMPLES: u64 = 1000;
/// The least that a scene or an agent counts for, which bounds the time that a report takes.
const LEAST_BYTES: usize = 400;

#[derive(Serialize)]
struct Sample {
    round: u64,
    time: u64,
    /// The last round and time at which it is still true.
    until: Moment,
    it: Value,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
struct Track {
    samples: Vec<Sample>,
    #[serde(skip)]
    spent: usize,
}

impl Track {
    /// `changes` is `None` if all is as in the last sample.
    fn add(&mut self, now: Moment, until: Moment, changes: Option<Value>, bytes: usize) {
        self.spent += if self.samples.is_empty() { 0 } else { bytes.max(LEAST_BYTES) };
        match self.samples.last_mut() {
            Some(last) if changes.is_none() && last.until.round + 1 >= now.round => {
                last.until = until;
            }
            _ => {
                let it = changes.unwrap_or_default();
                self.samples.push(Sample { round: now.round, time: now.time, until, it });
            }
        }
    }
}

/// JSON values, each stored once. An array or object holds the positions of its members.
#[derive(Default)]
struct Pool {
    values: IndexSet<Value>,
    bytes: usize,
}

impl Pool {
    fn intern(&mut self, mut value: Value) -> usize {
        let mut replace = |member: &mut Value| *member = self.intern(member.take()).into();
        match &mut value {
            Value::Array(members) => members.iter_mut().for_each(&mut replace),
            Value::Object(members) => members.values_mut().for_each(&mut replace),
            _ => {}
        }
        let (at, is_new) = self.values.insert_full(value);
        if is_new {
            self.bytes += self.values[at].to_string().len() + 1;
        }
        at
    }
}

pub(super) struct Tracks {
    first: Moment,
    last: Moment,
    scenes: Track,
    stream: SceneStream,
    has_scene: bool,
    agents: Track,
    pool: Pool,
    /// The agents of the last sample, each with its position in the pool.
    shown: BTreeMap<AgentId, (Symbol, usize)>,
    population: usize,
}

impl Serialize for Tracks {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.scenes, &self.agents, &self.pool.values).serialize(serializer)
    }
}

impl Tracks {
    pub(super) fn new(first: Moment, last: Moment) -> Tracks {
        let (scenes, stream, has_scene, agents, pool, shown, population) = Default::default();
        Tracks { first, last, scenes, stream, has_scene, agents, pool, shown, population }
    }

    /// Samples the state if the budget allows. It uses the marks of which agents were touched.
    pub(super) fn offer(&mut self, state: &mut RunState, round: u64) {
        let (now, until) = self.span(state, round);
        let (first, last) = (self.first, self.last);
        let part = |at: u64, from: u64, to: u64| (at - from) as f64 / (to - from).max(1) as f64;
        // A state that lasts long has the budget of all that time.
        let by_time = part(until.time, first.time, last.time);
        let progress = by_time.midpoint(part(round, first.round, last.round));
        let allowance = (BUDGET * (ADVANCE + (1.0 - ADVANCE) * progress)) as usize;
        // As on the page's timeline, distance is in time if there is a scene.
        let place = |moment: Moment| if self.has_scene { moment.time } else { moment.round };
        let gap = (place(last) - place(first)) / MOST_BUSY_SAMPLES;
        let [is_scene_due, are_agents_due] = [&self.scenes, &self.agents].map(|track| {
            let is_far = track
                .samples
                .last()
                .is_none_or(|it| place(now) > place(it.until).saturating_add(gap));
            track.spent <= allowance && (is_far || until.time > now.time)
        });
        if is_scene_due {
            self.sample_scene(state, now, until);
        }
        if are_agents_due {
            self.sample_agents(state, now, until, |id| state.members[id.index()].touched);
            for id in self.shown.keys() {
                let member = &mut state.members[id.index()];
                member.touched = member.is_awake();
            }
        }
    }

    /// The end is always sampled.
    pub(super) fn finish(&mut self, state: &RunState, round: u64) {
        let (now, until) = self.span(state, round);
        self.sample_scene(state, now, until);
        self.sample_agents(state, now, until, |_| true);
    }

    fn span(&self, state: &RunState, round: u64) -> (Moment, Moment) {
        let moment = |time: u64| Moment { round, time: time.min(self.last.time) };
        (moment(state.now), moment(next_change(state)))
    }

    fn sample_scene(&mut self, state: &RunState, now: Moment, until: Moment) {
        let line = self.stream.line(scene_of(state), state.now);
        let bytes = line.as_ref().map_or(0, |line| line.to_string().len());
        self.has_scene |= line.is_some();
        self.scenes.add(now, until, line, bytes);
    }

    /// The sample has the agents that changed, with `null` for one that is gone.
    fn sample_agents(
        &mut self,
        state: &RunState,
        now: Moment,
        until: Moment,
        may_differ: impl Fn(AgentId) -> bool,
    ) {
        let (mut before, mut changes, mut bytes) = (std::mem::take(&mut self.shown), Vec::new(), 0);
        for (id, agent) in state.agents().take(MOST_LISTED) {
            let known = before.remove(&id).map(|(_, at)| at);
            let at = known.filter(|_| !may_differ(id)).unwrap_or_else(|| {
                let used = self.pool.bytes;
                let at = self.pool.intern(json!(AgentDetail::of(id, agent, state, "")));
                bytes += (self.pool.bytes - used).max(LEAST_BYTES);
                at
            });
            changes.extend((known != Some(at)).then(|| json!([agent.name, at])));
            self.shown.insert(id, (agent.name, at));
        }
        // These come first, since a new agent may have taken the name.
        let gone = before.values().map(|(name, _)| json!([name, null]));
        let changes: Vec<Value> = gone.chain(changes).collect();
        let population = state.society.directory.len();
        let is_new = std::mem::replace(&mut self.population, population) != population;
        let sample = (is_new || !changes.is_empty())
            .then(|| json!({ "population": population, "changes": changes }));
        self.agents.add(now, until, sample, bytes);
    }
}
