//! One agent as the page shows it.

use serde::Serialize;

use super::clipped;
use crate::agent::Agent;
use crate::debugger::inspect::{AgentView, IntentionView};
use crate::runtime::RunState;
use crate::term::abridged;

/// The maximum length of a list of agents, beliefs or intentions.
pub(super) const MOST_LISTED: usize = 200;

#[derive(Serialize)]
pub(super) struct AgentDetail {
    summary: AgentView,
    beliefs: Vec<String>,
    intentions: Vec<IntentionView>,
}

impl AgentDetail {
    /// Includes the beliefs whose text contains `filter`, ignoring case.
    pub(super) fn of(agent: &Agent, state: &RunState, filter: &str) -> AgentDetail {
        let filter = filter.to_lowercase();
        let beliefs = agent.beliefs_like(None).into_iter().map(|it| clipped(abridged(it)));
        let beliefs = beliefs.filter(|text| text.to_lowercase().contains(&filter));
        let mut intentions = agent.intention_views(&state.society.files);
        intentions.truncate(MOST_LISTED);
        AgentDetail {
            summary: agent.view(),
            beliefs: beliefs.take(MOST_LISTED).collect(),
            intentions,
        }
    }
}

/// The first agents whose names contain `part`, ignoring case.
pub(super) fn roster(state: &RunState, part: &str) -> Vec<AgentView> {
    let part = part.to_lowercase();
    let found = state.agents().filter(|(_, it)| it.name.as_str().to_lowercase().contains(&part));
    found.take(MOST_LISTED).map(|(_, agent)| agent.view()).collect()
}
