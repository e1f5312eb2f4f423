//! A finished run as one page. The run is replayed, so that samples can be spread over its length.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::event_log::{EventLog, Known};
use super::protocol::Moment;
use super::tracks::Tracks;
use super::{assets, last_words, verdict};
use crate::agent::observe::trace::{SnapshotFilter, observed};
use crate::debugger::{DEFAULT_BUDGET, Observed};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Bounds, RunState, Simulation};
use crate::source;

const DECISION_BYTES: usize = 3 << 20;

/// A report that will be written when its run is over.
pub(crate) struct Report {
    path: PathBuf,
    title: String,
    start: RunState,
    /// Where the report will start instead, if the run goes on to take much more input.
    later: Option<RunState>,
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
        Ok(Report { path, title, start: start.clone(), later: None })
    }

    /// Called between rounds. Forgets the oldest part of a live run, when the inputs that are kept
    /// for its replay outgrow the budget.
    pub(crate) fn follow(&mut self, state: &RunState) {
        let latest = self.later.as_ref().unwrap_or(&self.start);
        if state.ending.is_none()
            && state.log.bytes.saturating_sub(latest.log.bytes) > DEFAULT_BUDGET / 4
            && let Some(later) = self.later.replace(state.clone())
        {
            self.start = later;
        }
    }

    /// Writes the run up to the position of `end`.
    pub(crate) fn write(self, end: &Simulation, until: Option<u64>) -> Result<(), Diagnostic> {
        let path = self.path.clone();
        let (page, _) = self.replay(end, until, &mut || true)?;
        source::replace(&path, &[page.as_bytes()])
    }

    /// The page, and the replay that it was made from.
    fn replay(
        self,
        end: &Simulation,
        until: Option<u64>,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<(String, Simulation), Diagnostic> {
        let first = Moment { round: self.start.round, time: self.start.now };
        let time = end.state.now.min(until.unwrap_or(u64::MAX)).max(first.time);
        let last = Moment { round: end.state.round, time };
        let mut replay = Simulation::from_state(self.start);
        replay.state.society.replaying = true;
        let (mut tracks, mut event_log) = (Tracks::new(first, last), EventLog::default());
        // An alarm may have ended the run after its last round.
        let has_ended = end.state.ending.is_some();
        while replay.state.ending.is_none() && (replay.state.round < last.round || has_ended) {
            if !goes_on() {
                return Err(Diagnostic::error("the report was interrupted"));
            }
            let round = replay.state.round;
            tracks.offer(&mut replay.state, round);
            event_log.measure(&replay, last.time);
            let bounds = Bounds { round: round + 1, ..Bounds::NONE };
            let (_, notes) =
                observed(&SnapshotFilter::default(), || replay.advance(bounds, &mut drop));
            if replay.state.round > last.round {
                break;
            } else if replay.state.round == round {
                event_log.note_ending(&replay.state, notes);
                break;
            }
            event_log.note(&Observed::leading_to(&replay.state, notes));
        }
        if !has_ended {
            event_log.measure(&replay, last.time);
        }
        event_log.measure(end, last.time);
        let position = event_log.position(&end.state);
        // With an ending, the replay may have stopped short of it.
        tracks.finish(if has_ended { &end.state } else { &replay.state }, position);
        let mut bytes = 0;
        let decisions = event_log.decisions().rev().map(|id| json!([id, event_log.decision(id)]));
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
            "position": position,
            "round_length": end.state.round_length,
            "tracks": tracks,
            "news": event_log.since(Known::default()),
            "metrics": end.metrics_until(until),
            "decisions": decisions.collect::<Value>(),
        });
        Ok((assets::bundle(&recording.to_string()), replay))
    }
}

/// The page that `--report` writes, for the run `end`, which was paused at `until` or has ended.
///
/// `start` is a new run of the same project and seed, and is played to the same round. It is an
/// error if it ends up with other metrics, or if `goes_on` returns `false` before a round.
pub fn report_page(
    title: &str,
    start: Simulation,
    end: &Simulation,
    until: Option<std::time::Duration>,
    mut goes_on: impl FnMut() -> bool,
) -> Result<String, Diagnostic> {
    let until = until.map(crate::runtime::microseconds);
    let (path, title) = (PathBuf::new(), title.to_owned());
    let report = Report { path, title, start: start.state, later: None };
    let (page, mut replay) = report.replay(end, until, &mut goes_on)?;
    replay.state.now = end.state.now;
    let is_same = replay.metrics_until(until) == end.metrics_until(until);
    replay.finish_world()?;
    match is_same {
        true => Ok(page),
        false => Err(Diagnostic::error("the run did not repeat, so it has no report")
            .help("let its actions and its world depend on nothing but their input and the seed")),
    }
}
