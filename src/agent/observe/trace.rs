//! Trace events that record what agents do, for the debugger, the trace and the profile.
//!
//! The event buffer is thread-local, so a hook needs no argument to reach it and costs one
//! predictable branch when tracing is off. Tracing never affects a run.

use std::cell::{Cell, RefCell};

use triomphe::Arc;

use crate::agent::intention::Posted;
use crate::agent::{Agent, CycleContext, Effect, Event, Intention, Message, MessageRole};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Base, Bindings, End, Fault};
use crate::madem::Record;
use crate::plan::{Plan, StepIndex};
use crate::term::{Symbol, Term, TriggerKind, sym};

/// Something that an agent did. Intentions are identified by id, and `depth` counts their frames.
#[derive(Clone)]
pub(crate) enum TraceEvent {
    /// The agent was created, with these beliefs and events.
    Created(Box<Agent>),
    Killed,
    /// What the user typed for this agent in the debugger.
    Typed(String),
    Read(Message),
    /// An event that `.at` scheduled is due.
    Due(Option<Place>),
    Raised {
        kind: TriggerKind,
        literal: Term,
        route: Route,
    },
    /// A belief was added again, which raises no event.
    AlreadyBelieved(Term),
    /// An event was selected. If there is no plan, none was applicable.
    Selected {
        intention: u32,
        depth: usize,
        kind: TriggerKind,
        literal: Term,
        plan: Option<Arc<Plan>>,
    },
    /// A step is about to be executed. The operand has its variables' values substituted.
    Step {
        intention: u32,
        depth: usize,
        plan: Arc<Plan>,
        index: StepIndex,
        operand: Term,
        /// The plan's variables that have values, if the [`SnapshotFilter`] wants them.
        values: Vec<(Symbol, Term)>,
    },
    Forked {
        from: u32,
        to: u32,
    },
    Failed {
        intention: u32,
        fault: Fault,
        place: Option<Place>,
    },
    Ended(u32),
    /// With no receiver, a broadcast.
    Sent(Option<Symbol>, Message),
    /// What became of a message that the agent sent in this round.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer shows it"))]
    Delivery(MessageRole, Delivery),
    /// An action for the environment.
    Acted(Term),
    Printed(String),
    /// The world prints a line, under a name that need not be an agent's.
    Narrated(String),
    /// A warning about something that the agent did.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer shows it"))]
    Warned(Diagnostic),
    /// The agent requests a new agent with this name.
    Creating(Symbol),
    /// The call for bids on the decision with this id has gone out.
    Launched(u32),
    Decided(Arc<Record>),
    /// The agent as it was just before a context was tested or a step taken. See [`SnapshotFilter`].
    AgentSnapshot(Box<AgentSnapshot>),
    /// A departure of the run's schedule takes effect, worded to follow the agent's name.
    Departure(String),
    /// The following events come from the runtime, not from the latest step.
    Committing,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer shows it"))]
pub(crate) enum Delivery {
    /// A broadcast goes to the agents whose ids are below this.
    Audience(usize),
    /// The world did not let it through to this agent.
    Blocked(Symbol),
}

/// Where an event goes once it is raised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    /// No plan is relevant to it.
    Nowhere,
    /// It will start an intention.
    Queue,
    Within(u32),
}

#[derive(Clone)]
pub(crate) struct AgentSnapshot {
    pub agent: Agent,
    pub plan: Arc<Plan>,
    /// The plan's variables that have values.
    pub values: Vec<(Symbol, Term)>,
    /// The context with those values substituted, if the context is about to be tested.
    pub context: Option<Term>,
    /// The intention that is about to take a step. It is not in `agent` meanwhile.
    pub intention: Option<Intention>,
}

/// When to take an [`AgentSnapshot`], which costs a copy of the agent.
#[derive(Clone, Default)]
pub(crate) struct SnapshotFilter {
    /// The agent whose contexts are wanted.
    pub contexts_of: Option<Symbol>,
    /// The files and lines whose steps are wanted.
    pub lines: Vec<(std::sync::Arc<str>, u32)>,
    /// Whether each step comes with the values of its plan's variables.
    pub wants_values: bool,
}

thread_local! {
    static OBSERVING: Cell<bool> = const { Cell::new(false) };
    static EVENTS: RefCell<Vec<(Symbol, TraceEvent)>> = RefCell::default();
    static FILTER: RefCell<SnapshotFilter> = RefCell::default();
}

#[inline(always)]
pub(crate) fn is_observing() -> bool {
    OBSERVING.get()
}

/// Records a trace event for an agent, if tracing is on.
#[inline(always)]
pub(crate) fn observe(agent: Symbol, note: impl FnOnce() -> TraceEvent) {
    if is_observing() {
        write(agent, note);
    }
}

#[cold]
#[inline(never)]
fn write(agent: Symbol, note: impl FnOnce() -> TraceEvent) {
    let note = note();
    // The template that new agents are copied from is called `self`, and is not part of the run.
    if agent != sym::SELF || matches!(note, TraceEvent::Committing) {
        EVENTS.with_borrow_mut(|notes| notes.push((agent, note)));
    }
}

/// Runs some work with tracing on, and returns its trace events, each with its agent.
pub(crate) fn observed<T>(
    filter: &SnapshotFilter,
    work: impl FnOnce() -> T,
) -> (T, Vec<(Symbol, TraceEvent)>) {
    FILTER.with_borrow_mut(|current| current.clone_from(filter));
    OBSERVING.set(true);
    let result = work();
    OBSERVING.set(false);
    (result, EVENTS.take())
}

impl CycleContext<'_> {
    #[cold]
    pub(in crate::agent) fn trace_effect(&self, effect: &Effect) {
        let directory = &self.society.directory;
        let note = match effect {
            Effect::Send(to, message) => TraceEvent::Sent(directory.name(*to), message.clone()),
            Effect::Broadcast(message) => TraceEvent::Sent(None, message.clone()),
            Effect::Act(_, action) => TraceEvent::Acted(action.clone()),
            Effect::Decided(record) => TraceEvent::Decided(Arc::new((**record).clone())),
            Effect::Print(text) => TraceEvent::Printed(text.clone()),
            Effect::Write(text) => TraceEvent::Printed(text.trim_end_matches('\n').into()),
            Effect::Create { name, .. } | Effect::Adopt(name, ..) | Effect::Hatch(name, ..) => {
                TraceEvent::Creating(*name)
            }
            _ => return,
        };
        if let Some(author) = directory.name(self.me) {
            write(author, || note);
        }
    }
}

impl Agent {
    /// The events that wait to start an intention, with the locations that raised them.
    pub(crate) fn external_events(
        &self,
    ) -> impl Iterator<Item = (TriggerKind, &Term, Option<Place>)> {
        let goal_states = self.cold().into_iter().flat_map(|cold| &cold.goal_states);
        goal_states.filter_map(Event::as_external).chain(self.events.external().map(|it| it.1))
    }

    /// Adds a stored literal to the beliefs, and returns what is new of it.
    #[inline(always)]
    pub(in crate::agent) fn add_traced(&mut self, literal: Term, end: End) -> Option<Term> {
        if is_observing() {
            self.add_and_trace(literal, end)
        } else {
            self.beliefs.add(literal, end)
        }
    }

    #[cold]
    fn add_and_trace(&mut self, literal: Term, end: End) -> Option<Term> {
        let new = self.beliefs.add(literal.clone(), end);
        if new.is_none() {
            write(self.name, || TraceEvent::AlreadyBelieved(literal));
        }
        new
    }

    /// Traces an event that an intention raises for itself. The literal is a run-time term.
    #[inline(always)]
    pub(in crate::agent) fn trace_raised(
        &self,
        intention: &Intention,
        kind: TriggerKind,
        literal: &Term,
    ) {
        observe(self.name, || TraceEvent::Raised {
            kind,
            literal: intention.machine.bindings.view(literal, Base::ZERO),
            route: Route::Within(intention.name.id),
        });
    }

    #[inline(always)]
    pub(in crate::agent) fn trace_selected(
        &self,
        intention: &Intention,
        event: &Posted,
        plan: Option<&Arc<Plan>>,
    ) {
        observe(self.name, || TraceEvent::Selected {
            intention: intention.name.id,
            depth: intention.frames.len() + 1,
            kind: event.kind,
            literal: event.literal.clone(),
            plan: plan.cloned(),
        });
    }

    #[cold]
    pub(in crate::agent) fn trace_step(&self, intention: &Intention) {
        let Some(frame) = intention.frames.last() else { return };
        let Some(step) = frame.current_step() else { return };
        let bindings = &intention.machine.bindings;
        let is_wanted = |filter: &SnapshotFilter| {
            let span = step.place.filter(|_| !filter.lines.is_empty()).map(Place::span);
            span.is_some_and(|span| filter.lines.contains(&(span.file, span.line)))
        };
        if FILTER.with_borrow(is_wanted) {
            self.trace_snapshot(&frame.plan, bindings, frame.base, None, Some(intention));
        }
        write(self.name, || TraceEvent::Step {
            intention: intention.name.id,
            depth: intention.frames.len(),
            plan: frame.plan.clone(),
            index: frame.step,
            operand: bindings.view(step.heading(), frame.base),
            values: match FILTER.with_borrow(|filter| filter.wants_values) {
                true => frame.variable_values(bindings),
                false => Vec::new(),
            },
        });
    }

    #[cold]
    pub(in crate::agent) fn trace_context(
        &self,
        plan: &Arc<Plan>,
        bindings: &Bindings,
        base: Base,
    ) {
        if FILTER.with_borrow(|filter| filter.contexts_of == Some(self.name)) {
            let context = plan.source.as_plan().map(|parts| bindings.view(&parts.context, base));
            self.trace_snapshot(plan, bindings, base, context, None);
        }
    }

    fn trace_snapshot(
        &self,
        plan: &Arc<Plan>,
        bindings: &Bindings,
        base: Base,
        context: Option<Term>,
        intention: Option<&Intention>,
    ) {
        let (agent, values) = (self.clone(), plan.variable_values(bindings, base));
        let (plan, intention) = (plan.clone(), intention.cloned());
        let snapshot = AgentSnapshot { agent, plan, values, context, intention };
        write(self.name, || TraceEvent::AgentSnapshot(Box::new(snapshot)));
    }
}
