//! The definition of an internal action, and the context of a call to one.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{Agent, CycleContext, Frame, IntentionRef, Posted};
use crate::diagnostic::{Place, nearest};
use crate::logic::{
    Answer, Base, BeliefBase, Bindings, Fault, Functions, Limits, QueryHost, Rule, Template,
};
use crate::term::{Symbol, Term};

/// One entry of the registry, which `check`, the REPL and the reference page also use.
#[derive(Clone)]
pub(crate) struct Action {
    pub name: &'static str,
    /// The ways to call it, such as `"(Item, List)"`.
    pub forms: &'static [&'static str],
    pub arity: RangeInclusive<usize>,
    pub help: &'static str,
    /// Whether it can give more than one answer.
    pub backtracks: bool,
    /// Whether it is an error in a context or a rule.
    pub body_only: bool,
    pub run: fn(&mut Call) -> Result<Answer, Fault>,
}

impl Action {
    pub(crate) const fn new(
        name: &'static str,
        forms: &'static [&'static str],
        arity: RangeInclusive<usize>,
        help: &'static str,
        run: fn(&mut Call) -> Result<Answer, Fault>,
    ) -> Action {
        Action { name, forms, arity, help, backtracks: false, body_only: false, run }
    }

    pub(crate) const fn backtracking(self) -> Action {
        Action { backtracks: true, ..self }
    }

    pub(crate) const fn body_only(self) -> Action {
        Action { body_only: true, ..self }
    }

    /// The help with its remarks, as Markdown.
    pub(crate) fn description(&self) -> String {
        let backtracks = if self.backtracks { " *Backtracks.*" } else { "" };
        let body_only = if self.body_only { " *Only in a body.*" } else { "" };
        format!("{}{backtracks}{body_only}", self.help)
    }

    pub(crate) fn usage(&self) -> String {
        if self.forms.is_empty() {
            return format!("`{}` with {} arguments", self.name, self.arity.start());
        }
        let forms: Vec<_> =
            self.forms.iter().map(|form| format!("`{}{form}`", self.name)).collect();
        forms.join(" or ")
    }
}

#[derive(Clone, Default)]
pub(crate) struct Registry {
    actions: FxHashMap<Symbol, Action>,
    /// The closures of embedders' actions, which their `run` looks up by name.
    closures: FxHashMap<Symbol, Closure>,
}

type Closure = std::sync::Arc<dyn Fn(&mut Call) -> Result<Answer, Fault> + Send + Sync>;

impl Registry {
    pub(crate) fn add(&mut self, action: Action) {
        self.actions.insert(Symbol::new(action.name), action);
    }

    pub(crate) fn add_closure(&mut self, action: Action, closure: Closure) {
        self.closures.insert(Symbol::new(action.name), closure);
        self.add(action);
    }

    /// Whether an embedder has replaced an action.
    #[inline(always)]
    pub(super) fn is_replaced(&self, name: Symbol) -> bool {
        !self.closures.is_empty() && self.closure(name).is_some()
    }

    pub(crate) fn closure(&self, name: Symbol) -> Option<&Closure> {
        self.closures.get(&name)
    }

    #[inline]
    pub(crate) fn get(&self, name: Symbol) -> Option<&Action> {
        self.actions.get(&name)
    }

    /// Every action, sorted by name.
    pub(crate) fn all(&self) -> Vec<&Action> {
        let mut actions: Vec<_> = self.actions.values().collect();
        actions.sort_by_key(|action| action.name);
        actions
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&'static str> {
        nearest(name, self.actions.values().map(|action| action.name))
    }
}

/// The intention that a query runs for. It is out of the agent's intention set meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Running<'a> {
    pub intention: IntentionRef,
    /// Outermost first. Their goals are resolved by the call's bindings.
    pub frames: &'a [Frame],
    /// Whether the query is a step of a body.
    pub in_body: bool,
    /// The event for which a plan is being selected, if the query is that plan's context.
    pub choosing: Option<&'a Posted>,
}

impl<'a> Running<'a> {
    #[inline(always)]
    pub(super) fn new(intention: IntentionRef, frames: &'a [Frame]) -> Running<'a> {
        Running { intention, frames, in_body: false, choosing: None }
    }
}

/// One call of an internal action.
pub(crate) struct Call<'a, 't> {
    pub name: Symbol,
    /// Resolved run-time terms: any variable in them is unbound.
    pub args: &'a [Term],
    /// On backtracking, the term that the action returned in `Answer::YesAndRetry`.
    pub retry: Option<Term>,
    pub bindings: &'a mut Bindings,
    pub agent: &'a mut Agent,
    pub cx: &'a mut CycleContext<'t>,
    pub running: Running<'a>,
}

impl Call<'_, '_> {
    /// Answers by unifying an argument with a run-time term.
    #[inline]
    pub(crate) fn give(&mut self, index: usize, value: impl Into<Term>) -> Result<Answer, Fault> {
        self.bindings
            .unify(&self.args[index], Base::ZERO, &value.into(), Base::ZERO)
            .map(Answer::from)
    }

    /// The source location of the running step.
    pub(crate) fn place(&self) -> Option<Place> {
        self.running.frames.last().and_then(Frame::place)
    }

    /// Whether the action is the step itself, and not part of a query such as that of `.findall`.
    /// Only then do the variables in its arguments outlive the call.
    #[inline]
    pub(crate) fn is_whole_step(&self) -> bool {
        let step = self.running.frames.last().and_then(Frame::current_step);
        self.running.in_body && step.is_some_and(|step| step.operand.functor() == Some(self.name))
    }

    /// The fault for an argument that is not `wanted`, which reads like "a list".
    #[cold]
    pub(crate) fn wrong(&self, index: usize, wanted: &str) -> Fault {
        let got = match &self.args[index] {
            Term::Variable(_, name) => format!("`{name}` has no value"),
            other => format!("it is `{}`", self.agent.freeze(other.clone()).brief()),
        };
        Fault::wrong_arguments(format!(
            "argument {} of `{}` must be {wanted}, but {got}",
            index + 1,
            self.name
        ))
    }

    #[inline]
    pub(crate) fn number(&self, index: usize) -> Result<f64, Fault> {
        self.args[index].as_number().ok_or_else(|| self.wrong(index, "a number"))
    }

    /// An argument in milliseconds, converted to microseconds.
    pub(crate) fn delay(&self, index: usize) -> Result<u64, Fault> {
        self.number(index).map(super::microseconds)
    }
}

/// The agent's state, as made available to a query.
pub(super) struct QueryContext<'a, 't> {
    pub agent: &'a mut Agent,
    pub cx: &'a mut CycleContext<'t>,
    pub running: Running<'a>,
}

impl QueryHost for QueryContext<'_, '_> {
    #[inline]
    fn beliefs(&self) -> &BeliefBase {
        &self.agent.beliefs
    }

    fn functions(&self) -> &Functions {
        &self.agent.library.functions
    }

    #[inline]
    fn limits(&self) -> &Limits {
        &self.cx.society.limits
    }

    fn freeze(&self, term: Term) -> Term {
        self.agent.freeze(term)
    }

    #[inline(always)]
    fn is_lowered(&self) -> bool {
        self.cx.is_lowered()
    }

    fn act(
        &mut self,
        (term, templates): (&Term, Option<&[Template]>),
        base: Base,
        bindings: &mut Bindings,
        retry: Option<Term>,
    ) -> Result<Answer, Fault> {
        let Some(name) = term.functor() else { return Ok(Answer::No) };
        let registry = &self.cx.society.actions;
        let action = registry.get(name).ok_or_else(|| unknown(name, registry))?;
        if !action.arity.contains(&term.args().len()) {
            let message = format!("`{name}` does not take {} arguments", term.args().len());
            return Err(
                Fault::wrong_arguments(message).with_help(format!("write {}", action.usage()))
            );
        }
        if action.body_only && !self.running.in_body {
            return Err(Fault::internal_action(format!(
                "`{name}` can only be a step of a plan's body"
            )));
        }
        if self.cx.outbox.is_measuring {
            super::context::census::check_in_figure(name)?;
        }
        let mut args = Term::placeholders(term.args().len());
        if templates.and_then(|it| bindings.build_into(it, base, &mut args)).is_none() {
            args.fill(Term::Nil);
            bindings.resolve_into(term.args(), base, &mut args)?;
        }
        let QueryContext { agent, cx, running } = self;
        let running = *running;
        let answer =
            (action.run)(&mut Call { name, args: &args, retry, bindings, agent, cx, running });
        if !args.spilled() {
            // This spares a call to drop each number and atom.
            args.iter_mut().for_each(Term::clear);
            std::mem::forget(args);
        }
        answer
    }

    #[inline(always)]
    fn enter(&mut self, rule: &Rule) {
        if let Some(profile) = &mut self.cx.outbox.profile {
            profile.rule(self.cx.me, rule);
        }
    }

    fn check_interrupt(&mut self) -> Result<(), Fault> {
        self.cx.society.check_interrupt()
    }
}

#[cold]
fn unknown(name: Symbol, registry: &Registry) -> Fault {
    let fault = Fault::new("action_failed", format!("there is no internal action `{name}`"));
    if let Some(help) = crate::madem::in_place_of_jmadem(name.as_str()) {
        return fault.with_help(help);
    }
    match registry.nearest(name.as_str()) {
        Some(near) => fault.with_help(format!("did you mean `{near}`?")),
        None => fault,
    }
}
