//! The page's requests and their answers. `page/types.js` has the same shapes. Times are
//! microseconds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::agent_view::AgentDetail;
use super::decision_detail::DecisionDetail;
use super::event_log::{Known, News};
use crate::debugger::inspect::AgentView;
use crate::environment::scene::SceneChange;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Question {
    pub orders: Vec<Order>,
    /// The version of the scene that the page has.
    pub scene: u64,
    pub known: Known,
    /// Part of a name, if the page wants a list of agents.
    pub roster: Option<String>,
    pub agent: Option<String>,
    /// Part of the text of the agent's beliefs.
    pub filter: String,
    /// The id of a decision's event.
    pub decision: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Play(bool),
    Speed(f64),
    Step(i8),
    Round(u64),
    Time(u64),
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Moment {
    pub round: u64,
    pub time: u64,
}

#[derive(Serialize)]
pub(super) struct Answer {
    pub title: String,
    pub now: Moment,
    /// The events up to this round have happened. See [`super::event_log::EventLog::position`].
    pub position: u64,
    pub first: Moment,
    /// The furthest point that the run has reached.
    pub last: Moment,
    pub playing: bool,
    pub speed: f64,
    pub verdict: Option<String>,
    /// Empty until the run can go no further.
    pub last_words: Vec<LastWord>,
    pub scene: SceneUpdate,
    pub news: News,
    pub metrics: BTreeMap<String, f64>,
    pub population: usize,
    pub roster: Vec<AgentView>,
    /// How many agents fit the filter, listed or not.
    pub roster_matches: usize,
    pub agent: Option<AgentDetail>,
    pub decision: Option<DecisionDetail>,
}

#[derive(Serialize)]
pub(super) struct LastWord {
    /// `warning`, `error` or the world's `report`.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Serialize)]
pub(super) struct SceneUpdate {
    pub version: u64,
    /// Whether the changes start from an empty scene.
    pub fresh: bool,
    pub changes: Vec<SceneChange>,
}
