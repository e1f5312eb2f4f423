//! A run in the browser: live on loopback, or recorded in one file.
//!
//! The page asks, and the thread that owns the run answers between rounds. Nothing is queued for
//! a browser, so one that is slow or gone costs nothing.

mod assets;
mod chronicle;
mod http;
mod player;
mod portrait;
mod protocol;
mod report;

pub(crate) use player::Player;
pub(crate) use report::Report;

use crate::environment::scene::Scene;
use crate::runtime::{Ending, State};

/// A world that panics over its picture has none, so that watching cannot change the run.
fn scene_of(state: &State) -> Scene {
    state.society.world.as_ref().and_then(|host| host.scene().ok()).unwrap_or_default()
}

/// Why the run can go no further, if it cannot.
fn verdict(state: &State) -> Option<String> {
    state.is_over().then(|| match &state.ending {
        Some(Ending::Broken(error)) => format!("Broke off: {}", error.message()),
        Some(Ending::Stopped(_)) => "Finished".to_owned(),
        Some(Ending::Idle) | None => "Nothing left to do".to_owned(),
    })
}

/// The text, or as much of its beginning as is worth showing.
fn clipped(mut text: String) -> String {
    const MOST_CHARACTERS: usize = 500;
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text = format!("{}…", &text[..end]);
    }
    text
}
