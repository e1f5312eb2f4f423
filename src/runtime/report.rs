//! Reports the intentions that are still blocked when a run goes idle.

use super::Simulation;
use crate::agent::{Agent, Frame, Intention, IntentionState, Wait};
use crate::diagnostic::Diagnostic;
use crate::logic::Base;

/// When many agents are blocked, it is usually for the same reason.
const MOST_REPORTED: usize = 10;

impl Intention {
    /// What keeps the intention from running, as the end of a sentence about it.
    pub(crate) fn obstacle(&self) -> Option<String> {
        let show = |term| self.machine.bindings.view(term, Base::ZERO).brief();
        let step = || {
            self.frames.last().and_then(|frame| {
                Some(self.machine.bindings.view(&frame.current_step()?.operand, frame.base))
            })
        };
        Some(match &self.state {
            _ if self.suspended => "is suspended".to_owned(),
            IntentionState::AwaitingCondition => "waits for its goal condition".to_owned(),
            IntentionState::Waiting(waiting) => match &waiting.wait {
                Wait::Time => format!(
                    "waits until {} ms",
                    waiting.until().unwrap_or_default() as f64 / 1000.0
                ),
                Wait::Event(kind, literal) => {
                    format!("waits for the event `{}{}`", kind.prefix(), show(literal))
                }
                Wait::Condition(formula, _) => format!("waits until `{}` holds", show(formula)),
                Wait::Reply { .. } => {
                    format!("waits for a reply from {}", step()?.args().first()?.brief())
                }
                Wait::Action(action) => format!("waits for the action `{}`", show(action)),
                Wait::Decision(..) => "waits for the bids on a decision".to_owned(),
            },
            IntentionState::Ready | IntentionState::Posted(_) | IntentionState::Stepped => {
                return None;
            }
        })
    }
}

fn blocked_in(agent: &Agent) -> impl Iterator<Item = (&Agent, &Intention)> {
    agent
        .intentions()
        .into_iter()
        .filter(|intention| intention.obstacle().is_some())
        .map(move |intention| (agent, intention))
}

impl Simulation {
    /// A warning for each blocked intention, up to a limit, and one that counts the rest.
    pub(crate) fn blocked(&self) -> Vec<Diagnostic> {
        let mut blocked = self.state.agents().flat_map(|(_, agent)| blocked_in(agent));
        let describe = |(agent, intention)| self.describe_blocked(agent, intention);
        let mut warnings: Vec<_> = blocked.by_ref().take(MOST_REPORTED).map(describe).collect();
        match blocked.count() {
            0 => {}
            more => warnings
                .push(Diagnostic::warning(format!("{more} more intentions are still blocked"))),
        }
        warnings
    }

    pub(crate) fn describe_blocked(&self, agent: &Agent, intention: &Intention) -> Diagnostic {
        let message = format!(
            "{} is still blocked: an intention {}",
            agent.name,
            intention.obstacle().unwrap_or_default()
        );
        let mut warning = intention.with_goal_stack(
            Diagnostic::warning(message).at(intention.frames.last().and_then(Frame::place)),
        );
        if intention.frames.iter().any(|frame| frame.plan.atomic) {
            warning = warning.note(format!(
                "the plan is atomic, so {} can do nothing else meanwhile, not even answer",
                agent.name
            ));
        }
        self.state.society.files.quote(warning)
    }
}
