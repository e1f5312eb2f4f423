//! Internal actions that an embedder writes in Rust.

use std::sync::Arc;
use std::time::Duration;

use super::world::fault;
use crate::agent::{Action, Call, Registry};
use crate::diagnostic::catch_panic;
use crate::environment::QueryError;
use crate::logic::{Answer, Fault};
use crate::random::Random;
use crate::term::{Symbol, Term};

/// One call of an internal action that was added with [`Project::add_action`](crate::Project::add_action).
pub struct Invocation<'a> {
    agent: Symbol,
    now: Duration,
    name: Symbol,
    args: &'a [Term],
    random: &'a mut Random,
    answers: Vec<Term>,
}

impl<'a> Invocation<'a> {
    /// The calling agent.
    pub fn agent(&self) -> Symbol {
        self.agent
    }

    /// The time on the run's clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The arguments, with their bound variables replaced. A set or queue comes as the list of its
    /// items, and a map as a list of `[Key, Value]`.
    pub fn args(&self) -> &'a [Term] {
        self.args
    }

    /// The calling agent's random number generator.
    pub fn random(&mut self) -> &mut Random {
        self.random
    }

    /// Adds an answer in which one argument unifies with `value`. Backtracking finds later ones.
    ///
    /// # Panics
    ///
    /// If there is no such argument.
    pub fn give(&mut self, index: usize, value: impl Into<Term>) {
        let mut args = self.args.to_vec();
        args[index] = value.into();
        self.give_all(args);
    }

    /// Adds an answer in which the arguments unify with `values`, which has one for each.
    pub fn give_all(&mut self, values: impl IntoIterator<Item = Term>) {
        self.answers.push(Term::compound(self.name, values));
    }
}

type Function = dyn Fn(&mut Invocation) -> Result<bool, QueryError> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Native {
    pub name: Symbol,
    pub arity: usize,
    pub function: Arc<Function>,
}

impl Native {
    pub(crate) fn register(&self, registry: &mut Registry) {
        let help = "An action that the embedding program provides.";
        let action = Action::new(self.name.as_str(), &[], self.arity..=self.arity, help, dispatch);
        let function = Arc::clone(&self.function);
        registry.add_closure(action.backtracking(), Arc::new(move |call| run(&*function, call)));
    }
}

fn dispatch(call: &mut Call) -> Result<Answer, Fault> {
    let society = call.cx.society;
    society.actions.closure(call.name).map_or(Ok(Answer::No), |closure| closure(call))
}

fn run(function: &Function, call: &mut Call) -> Result<Answer, Fault> {
    let (term, name, agent) = (call.as_term(), call.name, call.agent.name);
    let now = Duration::from_micros(call.cx.now);
    let random = &mut call.agent.random;
    let mut invocation =
        Invocation { agent, now, name, args: term.args(), random, answers: vec![] };
    let holds = catch_panic(|| function(&mut invocation))
        .map_err(|cause| Fault::fatal(format!("`{}` panicked: {cause}", term.brief())))?;
    let answers = invocation.answers;
    Ok(match holds.map_err(fault)? {
        true if !answers.is_empty() => call.each_answer(&answers),
        holds => holds.into(),
    })
}
