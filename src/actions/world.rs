//! Queries to the world: its ontology, and the internal actions that it provides.

use std::sync::Arc;

use crate::agent::{Action, Call, Frame, Registry};
use crate::diagnostic::Diagnostic;
use crate::environment::{Ontology, QueryError, Vocabulary};
use crate::logic::{Answer, Fault};
use crate::term::{Contents, Form, Term, sym};

pub(super) const ACTIONS: &[Action] = &[Action::new(
    ".ontology",
    &["(Fact)"],
    1..=1,
    "Gives each fact of the world's ontology that unifies with `Fact`, inherited ones included.",
    ontology,
)
.backtracking()];

/// Converts a diagnostic's message and help into a step failure.
pub(super) fn refusal(error: &Diagnostic) -> Fault {
    with_help(Fault::wrong_arguments(error.message()), error)
}

fn with_help(fault: Fault, error: &Diagnostic) -> Fault {
    error.help_text().into_iter().fold(fault, Fault::with_help)
}

impl Call<'_, '_> {
    pub(crate) fn ontology(&self) -> Option<&Ontology> {
        self.cx.society.world.as_ref()?.ontology()
    }

    /// The whole call as a stored term that is independent of this agent.
    pub(super) fn as_term(&self) -> Term {
        self.with_lists(Term::compound(self.name, self.args.iter().cloned()).into_stored())
    }

    /// Answers once for each stored term that the whole call unifies with.
    pub(super) fn each_answer(&mut self, answers: &[Term]) -> Answer {
        let mut pattern = Term::compound(self.name, self.args.iter().cloned());
        // An answer has a list where the call has a collection.
        if pattern.contents().has(Contents::HANDLE) {
            let mut anything = || self.bindings.allocate(1).first_cell().variable(sym::ANONYMOUS);
            pattern = pattern.replace(|it| (it.form() == Some(Form::Handle)).then(&mut anything));
        }
        let imported = answers.iter().map(|answer| self.bindings.import(&answer.renumbered()));
        Answer::OneOf { pattern, candidates: Term::list(imported) }
    }
}

/// Most queries want an early answer, so the first few facts are tried one at a time, and the rest
/// are listed only if backtracking gets that far.
fn ontology(call: &mut Call) -> Result<Answer, Fault> {
    const TRIED_SINGLY: usize = 8;
    // A `for` goes on over several rounds, and must not see the world change.
    let step = call.running.frames.last().and_then(Frame::current_step);
    let is_loop = step.is_some_and(|step| step.operand.functor() == Some(sym::FOR));
    let tried = call.retry.as_ref().and_then(Term::as_number).map_or(0, |count| count as usize);
    let society = call.cx.society;
    let ontology = society.world.as_ref().and_then(|world| world.ontology()).ok_or_else(|| {
        Fault::internal_action("`.ontology` needs a world with an ontology").with_help(
            "give the project a `[world]` with `kind = \"ontology\"` and an `ontology` file",
        )
    })?;
    let mut facts =
        ontology.facts_like(&call.args[0]).map_err(|error| refusal(&error))?.skip(tried);
    for (count, fact) in (tried + 1..=if is_loop { 0 } else { TRIED_SINGLY }).zip(&mut facts) {
        if call.bindings.try_unify(&call.args[0], &fact)? {
            return Ok(Answer::YesAndRetry(count.into()));
        }
    }
    Ok(Answer::OneOf { pattern: call.args[0].clone(), candidates: Term::list(facts) })
}

/// The registry extended with a world's queries.
pub(crate) fn with_queries(registry: &Arc<Registry>, vocabulary: &Vocabulary) -> Arc<Registry> {
    let mut registry = Arc::clone(registry);
    for signature in &vocabulary.queries {
        let name = signature.name;
        let namesakes = || vocabulary.queries.iter().filter(|other| other.name == name);
        let least = namesakes().map(|other| other.arity.unwrap_or(0)).min();
        let most = namesakes().map(|other| other.arity.unwrap_or(usize::MAX)).max();
        let arity = least.unwrap_or(0)..=most.unwrap_or(usize::MAX);
        let action =
            Action::new(name.as_str(), &[], arity, "A query that the world answers.", query);
        Arc::make_mut(&mut registry).add(action.backtracking());
    }
    registry
}

/// Converts an error from a world or an embedder into a fault in the agent.
pub(super) fn fault(error: QueryError) -> Fault {
    match error {
        QueryError::Refused(reason) => Fault::internal_action(reason),
        QueryError::Broken(error) => with_help(Fault::fatal(error.message()), &error),
    }
}

fn query(call: &mut Call) -> Result<Answer, Fault> {
    let Some(world) = &call.cx.society.world else { return Ok(Answer::No) };
    let answers = world.query(call.agent.name, &call.as_term(), call.cx.now).map_err(fault)?;
    Ok(call.each_answer(&answers))
}
