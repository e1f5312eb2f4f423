//! Internal actions and functions that a project has in Java.

use std::sync::Arc;

use indexmap::IndexSet;

use super::world::fault;
use crate::agent::{Action, Call, Effect, Registry, Wait};
use crate::environment::Vocabulary;
use crate::java::{self, Outcome, Question};
use crate::logic::{Answer, Base, Fault};
use crate::platform::threads::wait_for_earlier_jobs;
use crate::term::Term;

/// The registry extended with the actions that the world of Java lists as its queries.
pub(crate) fn with_java(registry: &Arc<Registry>, vocabulary: &Vocabulary) -> Arc<Registry> {
    let mut registry = Arc::clone(registry);
    for signature in &vocabulary.queries {
        let action = Action::new(signature.name.as_str(), &[], 0..=usize::MAX, "In Java.", run);
        Arc::make_mut(&mut registry).add(action.backtracking());
    }
    registry
}

/// Asks Java, and gives it the beliefs that it needs on the way.
fn outcome(call: &mut Call, stored: &Term) -> Result<Outcome, Fault> {
    let Some(host) = &call.cx.society.world else { return Ok(Outcome::False) };
    let mut needed: Option<String> = None;
    loop {
        let asker = (call.agent.name, call.agent.next_serial(), call.cx.now);
        let question = match (&needed, call.retry.as_ref().and_then(Term::as_number)) {
            (Some(name), _) => Question::Beliefs { ticket: 0, name, beliefs: &call.agent.beliefs },
            (None, Some(ticket)) => Question::Next(ticket as u64),
            (None, None) => Question::Call { call: stored, is_step: call.is_whole_step() },
        };
        let (outcome, delay) = java::ask(host, asker, &question).map_err(fault)?;
        if let Some(delay) = delay {
            call.cx.emit(Effect::WakeWorld(delay));
        }
        match outcome {
            Outcome::Needs(name) => needed = Some(name),
            outcome => return Ok(outcome),
        }
    }
}

fn run(call: &mut Call) -> Result<Answer, Fault> {
    // Java has state, so agents must call it in their order.
    wait_for_earlier_jobs();
    let whole = Term::compound(call.name, call.args.iter().cloned());
    let variables: IndexSet<_> = whole.variables().collect();
    let mut slots = IndexSet::new();
    let variables: Vec<Term> = (variables.into_iter().filter(|(slot, _)| slots.insert(*slot)))
        .map(|(slot, name)| Term::Variable(slot, name))
        .collect();
    // Java answers with the value of each variable, in the order of these numbers.
    let numbered = whole.replace_variables(|slot, name| {
        Term::Variable(crate::index::Idx::new(slots.get_index_of(&slot).unwrap_or(0)), name)
    });
    let stored = call.with_lists(numbered);
    match outcome(call, &stored)? {
        Outcome::Answer(values, ticket) => {
            let values = call.bindings.import(&values);
            let values = Term::list(values.items().take(variables.len()).cloned());
            let known = Term::list(variables.into_iter().take(values.items().count()));
            let holds = call.bindings.unify(&known, Base::ZERO, &values, Base::ZERO)?;
            Ok(match ticket {
                Some(ticket) if holds => Answer::YesAndRetry(Term::Number(ticket as f64)),
                _ => holds.into(),
            })
        }
        Outcome::Refused(error, message) => Err(Fault::new(&error, message)),
        Outcome::Pending(ticket) => {
            let wait_id =
                call.wait(Wait::Action(Term::compound(call.name, variables)), None)?.wait_id;
            call.cx.emit(Effect::Act(wait_id, Term::compound(call.name, [(ticket as f64).into()])));
            Ok(Answer::Yes)
        }
        // A failure would be reported, and distract from the cause.
        Outcome::Ended if call.is_whole_step() => call.wait(Wait::Time, None).map(|_| Answer::Yes),
        Outcome::False | Outcome::Ended | Outcome::Needs(_) => Ok(Answer::No),
    }
}
