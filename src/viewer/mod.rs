//! A run in the browser: live on loopback, or recorded in one file.
//!
//! The page polls, and the thread that owns the run answers between rounds. Nothing is queued for a
//! browser, so one that is slow or gone costs nothing.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a shell does its own input and output"
)]

mod agent_view;
mod assets;
mod decision_detail;
mod event_log;
mod http;
mod metric_log;
mod player;
mod protocol;
mod report;
mod tracks;

pub(crate) use player::Player;
pub(crate) use report::Report;
pub use report::report_page;

use crate::diagnostic::Diagnostic;
use crate::environment::scene::Scene;
use crate::runtime::{Ending, RunState, Simulation};
use protocol::LastWord;

/// If the world panics while building its scene, there is none, so watching cannot change the run.
fn scene_of(state: &RunState) -> Scene {
    state.scene().unwrap_or_default()
}

/// Why the run can go no further, if it cannot.
fn verdict(state: &RunState) -> Option<String> {
    state.is_over().then(|| match &state.ending {
        Some(Ending::Broken(error)) => format!("Broke off: {}", error.message()),
        Some(Ending::Stopped(0)) => "Finished".to_owned(),
        Some(Ending::Stopped(status)) => format!("Finished with status {status}"),
        Some(Ending::Idle) | None => "Nothing left to do".to_owned(),
    })
}

/// The time at which the next round will begin. Nothing changes before then.
fn next_change(state: &RunState) -> u64 {
    match state.is_over() {
        true => u64::MAX,
        false if state.log.is_unforeseeable(state.round) => state.now,
        false => state.next_round_time(),
    }
}

/// The final messages that the terminal would show if the run stopped here.
fn last_words(simulation: &Simulation) -> Vec<LastWord> {
    const LONGEST_REPORT: usize = 100_000;
    let word = |kind, it: &Diagnostic| LastWord { kind, text: in_brief(it) };
    let blocked = match &simulation.state.ending {
        Some(Ending::Broken(error)) => return vec![word("error", error)],
        Some(Ending::Idle) | None if simulation.state.is_over() => simulation.blocked(),
        _ => Vec::new(),
    };
    let report = match simulation.world_report() {
        Ok(text) => text.map(|text| LastWord { kind: "report", text: cut(text, LONGEST_REPORT) }),
        Err(error) => Some(word("error", &error)),
    };
    report.into_iter().chain(blocked.iter().map(|it| word("warning", it))).collect()
}

/// A diagnostic for a narrow panel: the cause on the first line, and no quoted source.
fn in_brief(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.message().to_owned()];
    lines.extend(diagnostic.place().map(|place| format!("at {place}")));
    lines.extend_from_slice(diagnostic.notes());
    lines.extend(diagnostic.help_text().map(|help| format!("help: {help}")));
    lines.into_iter().map(clipped).collect::<Vec<_>>().join("\n")
}

/// The text, truncated if it is too long to show.
fn clipped(text: String) -> String {
    cut(text, 500)
}

fn cut(mut text: String, most_characters: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most_characters) {
        text = format!("{}…", &text[..end]);
    }
    text
}
