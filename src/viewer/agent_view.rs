//! One agent as the page shows it.

use serde::Serialize;

use super::clipped;
use crate::agent::{Agent, AgentId};
use crate::debugger::inspect::{AgentView, IntentionView};
use crate::index::Idx;
use crate::runtime::RunState;
use crate::term::abridged;

/// The maximum length of a list of agents, beliefs or intentions.
pub(super) const MOST_LISTED: usize = 200;

#[derive(Serialize)]
pub(super) struct AgentDetail {
    /// Its place in the order of creation, which tells whether a broadcast went to it.
    number: usize,
    summary: AgentView,
    beliefs: Vec<String>,
    /// How many beliefs fit the filter, listed or not.
    belief_matches: usize,
    intentions: Vec<IntentionView>,
}

impl AgentDetail {
    /// Includes the beliefs that fit `filter`.
    pub(super) fn of(id: AgentId, agent: &Agent, state: &RunState, filter: &str) -> AgentDetail {
        let mut beliefs = agent.beliefs_like(None);
        beliefs.retain(|belief| filter.is_empty() || fits(&abridged(belief), filter));
        let mut intentions = agent.intention_views(&state.society.files);
        intentions.truncate(MOST_LISTED);
        AgentDetail {
            number: id.index(),
            summary: agent.view(),
            belief_matches: beliefs.len(),
            beliefs: beliefs.iter().take(MOST_LISTED).map(|it| clipped(abridged(it))).collect(),
            intentions,
        }
    }
}

/// The first agents whose names fit `filter`, and how many there are in all.
pub(super) fn roster(state: &RunState, filter: &str) -> (Vec<AgentView>, usize) {
    let mut found = state.agents().filter(|(_, agent)| fits(agent.name.as_str(), filter));
    let listed: Vec<_> = found.by_ref().take(MOST_LISTED).map(|(_, agent)| agent.view()).collect();
    let count = listed.len() + found.count();
    (listed, count)
}

/// Whether the text contains the filter, ignoring case. A number that ends the filter must end in
/// the text too, so `waiter1` does not find `waiter10`. `page/dom.js` has the same rule.
fn fits(text: &str, filter: &str) -> bool {
    let (text, filter) = (text.to_lowercase(), filter.to_lowercase());
    let is_digit = |it: char| it.is_ascii_digit();
    if !filter.ends_with(is_digit) {
        return text.contains(&filter);
    }
    let mut rests = text.char_indices().filter_map(|(at, _)| text[at..].strip_prefix(&filter));
    rests.any(|rest| !rest.starts_with(is_digit))
}
