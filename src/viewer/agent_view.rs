//! One agent as the page shows it.

use serde::Serialize;

use super::clipped;
use crate::agent::Agent;
use crate::debugger::inspect::{AgentView, IntentionView};
use crate::runtime::State;
use crate::term::abridged;

/// No list of agents, beliefs or intentions is longer.
pub(super) const MOST_LISTED: usize = 200;

#[derive(Serialize)]
pub(super) struct Portrait {
    summary: AgentView,
    beliefs: Vec<String>,
    intentions: Vec<IntentionView>,
}

impl Portrait {
    /// With the beliefs whose text holds `filter`, in either case.
    pub(super) fn of(agent: &Agent, state: &State, filter: &str) -> Portrait {
        let filter = filter.to_lowercase();
        let beliefs = agent.beliefs_like(None).into_iter().map(|it| clipped(abridged(it)));
        let beliefs = beliefs.filter(|text| text.to_lowercase().contains(&filter));
        let mut intentions = agent.intention_views(&state.society.files);
        intentions.truncate(MOST_LISTED);
        Portrait { summary: agent.view(), beliefs: beliefs.take(MOST_LISTED).collect(), intentions }
    }
}

/// The first agents whose names hold `part`, in either case.
pub(super) fn roster(state: &State, part: &str) -> Vec<AgentView> {
    let part = part.to_lowercase();
    let found = state.agents().filter(|(_, it)| it.name.as_str().to_lowercase().contains(&part));
    found.take(MOST_LISTED).map(|(_, agent)| agent.view()).collect()
}
