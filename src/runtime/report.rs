//! Reports that need the whole run: who is still blocked, and who sent a goal that failed.

use std::collections::BTreeSet;

use super::{RunState, Simulation};
use crate::agent::{Agent, AgentId, Frame, Intention, IntentionState, Wait};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::logic::Base;
use crate::plan::Step;
use crate::term::{Symbol, Term, sym};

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
    pub fn blocked(&self) -> Vec<Diagnostic> {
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

/// The content of a step that could have sent this goal to the receiver.
fn content_sent<'a>(step: &'a Step, goal: &Term, receiver: Symbol) -> Option<&'a Term> {
    let (performative, content) = match (step.operand.functor()?.as_str(), step.operand.args()) {
        (".send", [to, ..]) if to.as_atom().is_some_and(|to| to != receiver) => return None,
        (".send", [_, performative, content, ..]) | (".broadcast", [performative, content]) => {
            (performative, content)
        }
        _ => return None,
    };
    let agrees =
        |(own, sent): (&Term, &Term)| !own.is_ground() || !own.is_evaluated() || own == sent;
    let could_be = |it: &Term| {
        !it.is_literal()
            || it.predicate() == goal.predicate() && it.args().iter().zip(goal.args()).all(agrees)
    };
    let fits = if content.is_list() { content.items().any(could_be) } else { could_be(content) };
    (fits && performative.as_atom().is_none_or(|it| it == sym::ACHIEVE)).then_some(content)
}

impl RunState {
    /// A sentence about who sent a goal, and where. A message does not carry its line, so this
    /// gives each line of the sender's that fits.
    pub(super) fn origin_of(&self, goal: &Term, receiver: AgentId) -> Option<String> {
        const MOST_LINES: usize = 3;
        let (sender, receiver) = (goal.sender()?, self.members[receiver.index()].name);
        let agent = self.society.directory.find(sender).and_then(|id| self.agent(id));
        let mut plans = Vec::from_iter(agent.iter().flat_map(|agent| agent.library.plans()));
        let mut sends = Vec::new();
        while let Some(plan) = plans.pop() {
            plans.extend(plan.scope.iter().flat_map(|scope| &scope.sub_plans));
            let steps = plan.steps.iter();
            sends.extend(
                steps.filter_map(|step| content_sent(step, goal, receiver).zip(step.place)),
            );
        }
        let is_its_text =
            |content: &Term| goal.place().is_some() && content.place() == goal.place();
        if sends.iter().any(|(content, _)| is_its_text(content)) {
            sends.retain(|(content, _)| is_its_text(content));
        }
        let spans = sends.iter().map(|(_, place)| place.span());
        let lines = BTreeSet::from_iter(spans.map(|span| (span.file, span.line)));
        let lines = Vec::from_iter(lines.iter().map(|(file, line)| format!("{file}:{line}")));
        let place = match lines.len() {
            1..=MOST_LINES => format!(" at {}", lines.join(" or ")),
            _ => String::new(),
        };
        Some(format!("{sender} sent the goal `{}`{place}", goal.without_annotations().brief()))
    }
}
