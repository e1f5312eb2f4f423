//! Steps that a user types for an agent to take, followed to their end.

use super::ask::{answer_text, named_variables};
use super::{Hit, Observed, Session, TraceEvents};
use crate::agent::IntentionRef;
use crate::agent::observe::trace::TraceEvent;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Listener, RunState};
use crate::syntax::parse_body;
use crate::term::{StepKind, Symbol, Term, VarSlot, sym};

/// A variable that no user can write.
const SHOWN: &str = "_ shown";

/// The body as it will run, with an extra last step whose trace event shows the variables' values.
fn prepared(body: &Term, variables: &[Term]) -> Term {
    let mut steps: Vec<_> =
        body.steps().map(|(kind, operand, _)| (kind, operand.clone())).collect();
    match &mut steps[..] {
        // A single belief change need not wait for the plan that handles it.
        [(kind @ StepKind::Add, _)] => *kind = StepKind::AddApart,
        [(kind @ StepKind::Remove, _)] => *kind = StepKind::RemoveApart,
        _ => {}
    }
    if !variables.is_empty() {
        let values = Term::list(variables.iter().cloned());
        steps.push((
            StepKind::Do,
            Term::compound(
                sym::UNIFY,
                [Term::Variable(VarSlot(body.slot_count()), SHOWN.into()), values],
            ),
        ));
    }
    steps
        .into_iter()
        .rfold(Term::EMPTY_BODY, |rest, (kind, operand)| Term::step(kind, operand, rest, None))
}

fn only_changes_beliefs(body: &Term) -> bool {
    matches!(body.steps().collect::<Vec<_>>()[..], [(StepKind::Replace | StepKind::AddLast, ..)])
}

/// Whether typed steps have left a message, or an event that a plan may handle.
fn leaves_work(events: &TraceEvents, state: &RunState) -> bool {
    events.iter().any(|(by, event)| match event {
        TraceEvent::Raised { kind, literal, .. } => {
            state.agent_named(by.as_str()).is_ok_and(|it| it.has_plan_named(*kind, literal))
        }
        event => matches!(event, TraceEvent::Sent(..)),
    })
}

/// The values shown by the last step of a prepared body, if that step is among these trace events.
fn shown_values(events: &TraceEvents, agent: Symbol, id: u32) -> Option<Term> {
    events.iter().find_map(|(by, event)| match event {
        TraceEvent::Step { intention, operand, .. } if (*by, *intention) == (agent, id) => {
            match operand.args() {
                [Term::Variable(_, name), values] if name.as_str() == SHOWN => Some(values.clone()),
                _ => None,
            }
        }
        _ => None,
    })
}

/// Typed steps that have begun as an intention.
pub(crate) struct TypedSteps {
    agent: Symbol,
    intention: IntentionRef,
    body: Term,
    variables: Vec<Term>,
    /// The list of the variables' values, once the last step has been taken.
    values: Option<Term>,
    /// What happened before the first round.
    events: TraceEvents,
    was_quiet: bool,
    pub have_ended: bool,
}

impl Session {
    /// Parses a plan body, and has the agent take its steps until one has to wait for a round.
    pub(crate) fn start_steps(
        &mut self,
        agent: Symbol,
        text: &str,
        listener: Listener,
    ) -> Result<TypedSteps, Vec<Diagnostic>> {
        let body = parse_body(text).map_err(|error| vec![error])?;
        let (variables, was_quiet) = (named_variables(&body), self.state().is_quiet());
        let body = prepared(&body, &variables);
        let (intention, events) = self.perform(agent, &body, text, listener)?;
        let (values, have_ended) = (shown_values(&events, agent, intention.id), false);
        Ok(TypedSteps { agent, intention, body, variables, values, events, was_quiet, have_ended })
    }
}

impl TypedSteps {
    /// Whether the run should go on until the steps end. A society at rest runs on anyway, and a
    /// mere change of belief is nothing to wait for.
    pub(crate) fn are_awaited(&self, state: &RunState) -> bool {
        let needs_no_wait = self.was_quiet || only_changes_beliefs(&self.body);
        let agent = state.agent_named(self.agent.as_str());
        (!self.variables.is_empty() || !needs_no_wait)
            && agent.is_ok_and(|agent| agent.intention(self.intention).is_some())
    }

    /// The aim of a run that waits for the steps: it hits when they end.
    pub(crate) fn follow(&mut self, seen: &Observed) -> Option<Hit> {
        let (agent, own) = (self.agent, self.intention.id);
        self.values = self.values.take().or_else(|| shown_values(&seen.events, agent, own));
        let is_end = |event: &TraceEvent| {
            matches!(event, TraceEvent::Killed)
                || matches!(event, TraceEvent::Ended(id) if *id == own)
        };
        let (_, end) = seen.events.iter().find(|(by, event)| *by == agent && is_end(event))?;
        self.have_ended = true;
        Some(Hit::of(agent, end))
    }

    /// Whether the steps have left work that waits because the run is paused.
    pub(crate) fn are_held_up(&self, state: &RunState) -> bool {
        !self.was_quiet && state.ending.is_none() && leaves_work(&self.events, state)
    }

    /// A sentence for each belief that the steps added again before the first round.
    pub(crate) fn repetitions(&self) -> impl Iterator<Item = String> {
        let repeated =
            self.events.iter().filter(|(_, it)| matches!(it, TraceEvent::AlreadyBelieved(_)));
        repeated.filter_map(|(agent, event)| Some(format!("{agent} {}", event.in_words()?)))
    }

    /// `X = 1, Y = a`, if the steps have variables and got to their end.
    pub(crate) fn answer(&self, state: &RunState) -> Option<String> {
        let values = self.values.clone().filter(|_| !self.variables.is_empty())?;
        let agent = state.agent_named(self.agent.as_str());
        Some(answer_text(&self.variables, &agent.map_or(values.clone(), |it| it.freeze(values))))
    }
}
