//! A finished run as one page. The run is replayed, so that samples can be spread over its length.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::agent_view::{AgentDetail, MOST_LISTED};
use super::event_log::{EventLog, Known};
use super::protocol::Moment;
use super::{assets, last_words, scene_of, verdict};
use crate::agent::observe::trace::{SnapshotFilter, observed};
use crate::debugger::{DecisionView, Observed};
use crate::diagnostic::Diagnostic;
use crate::environment::scene::SceneStream;
use crate::runtime::{Bounds, RunState, Simulation};
use crate::source;
use crate::term::Symbol;

const DECISION_BYTES: usize = 3 << 20;

/// A report that will be written when its run is over.
pub(crate) struct Report {
    path: PathBuf,
    title: String,
    start: RunState,
}

/// Samples of one kind, spread over the run, as many as fit its byte budget.
struct Track {
    samples: Vec<Value>,
    most_samples: f64,
    most_bytes: f64,
    /// The progress, from 0 to 1, at which the next sample is due.
    due: f64,
}

impl Track {
    fn new(most_samples: f64, megabytes: f64) -> Track {
        Track { samples: Vec::new(), most_samples, most_bytes: megabytes * 1e6, due: 0.0 }
    }

    /// The end is always sampled.
    fn offer(&mut self, progress: f64, state: &RunState, sample: impl FnOnce() -> Option<Value>) {
        if progress < self.due.min(1.0) {
            return;
        }
        let sample =
            sample().map(|it| json!({ "round": state.round, "time": state.now, "it": it }));
        let bytes = sample.as_ref().map_or(0, |sample| sample.to_string().len());
        self.due = progress + (bytes as f64 / self.most_bytes).max(1.0 / self.most_samples);
        self.samples.extend(sample);
    }
}

/// The agent views that differ from those `shown`, with `null` for an agent that is gone.
fn details(state: &RunState, shown: &mut IndexMap<Symbol, Value>) -> Value {
    let detail = |agent| json!(AgentDetail::of(agent, state, ""));
    let now: IndexMap<_, _> =
        state.agents().take(MOST_LISTED).map(|(_, agent)| (agent.name, detail(agent))).collect();
    let gone = shown.keys().filter(|name| !now.contains_key(*name)).map(|name| json!([name, null]));
    let changed = now.iter().filter(|(name, detail)| shown.get(*name) != Some(detail));
    let changes: Vec<Value> = gone.chain(changed.map(|change| json!(change))).collect();
    *shown = now;
    json!({ "population": state.agents().count(), "changes": changes })
}

impl Report {
    /// Rejects, before the run, a file that could not be written after it.
    pub(crate) fn begin(
        path: PathBuf,
        title: String,
        start: &mut RunState,
    ) -> Result<Report, Diagnostic> {
        source::check_replaceable(&path)?;
        // The replay must get the same results from files and the wall clock as the run did.
        start.society.readings.get_or_insert_default();
        Ok(Report { path, title, start: start.clone() })
    }

    /// Writes the run up to the position of `end`.
    pub(crate) fn write(self, end: &Simulation, until: Option<u64>) -> Result<(), Diagnostic> {
        let first = Moment { round: self.start.round, time: self.start.now };
        let time = end.state.now.min(until.unwrap_or(u64::MAX)).max(first.time);
        let last = Moment { round: end.state.round, time };
        let mut replay = Simulation::from_state(self.start);
        replay.state.society.replaying = true;
        let (mut scenes, mut agents) = (Track::new(20_000.0, 8.0), Track::new(200.0, 4.0));
        let (mut stream, mut shown) = (SceneStream::default(), IndexMap::new());
        let mut sample = |progress: f64, state: &RunState| {
            scenes.offer(progress, state, || stream.line(scene_of(state), state.now));
            agents.offer(progress, state, || Some(details(state, &mut shown)));
        };
        let mut event_log = EventLog::default();
        while replay.state.round < last.round && replay.state.ending.is_none() {
            let (state, round) = (&replay.state, replay.state.round + 1);
            let part = |at: u64, from: u64, to: u64| (at - from) as f64 / (to - from + 1) as f64;
            let by_time = part(state.now.min(last.time), first.time, last.time);
            sample(by_time.midpoint(part(state.round, first.round, last.round)), state);
            event_log.measure(&replay);
            let bounds = Bounds { round, ..Bounds::NONE };
            let (_, notes) =
                observed(&SnapshotFilter::default(), || replay.advance(bounds, &mut drop));
            if replay.state.round < round {
                break;
            }
            event_log.note(&Observed::leading_to(&replay.state, notes));
        }
        sample(1.0, &end.state);
        let mut bytes = 0;
        let decisions =
            event_log.decisions().rev().map(|(id, it)| json!([id, DecisionView::of(it)]));
        let decisions = decisions.take_while(|decision| {
            bytes += decision.to_string().len();
            bytes <= DECISION_BYTES
        });
        let recording = json!({
            "title": self.title,
            "first": first,
            "last": last,
            "verdict": verdict(&end.state).unwrap_or("Stopped".to_owned()),
            "last_words": last_words(end),
            "scenes": scenes.samples,
            "agents": agents.samples,
            "news": event_log.since(Known::default()),
            "metrics": end.metrics_until(until),
            "decisions": decisions.collect::<Value>(),
        });
        source::replace(&self.path, &[assets::bundle(&recording.to_string()).as_bytes()])
    }
}
