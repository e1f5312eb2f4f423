//! The `^!goal[state(S)[reason(R)]]` events, for the states that goals pass through.
//!
//! As in Jason, most changes to an intention are told only of the goal that they concern, which is
//! usually the innermost. All its goals are told only when the whole intention ends early.

use super::observe::trace::{Route, TraceEvent, observe};
use super::{Agent, Event, FrameIndex, Intention, IntentionState, Posted, Wait};
use crate::index::Idx;
use crate::logic::{Base, Fault};
use crate::term::{Term, TriggerKind, sym};

pub(super) enum GoalState<'a> {
    Pending,
    Executing,
    /// Executing again, since a failure plan was found.
    Recovering,
    /// Executing again, since a sub-goal that had stopped was made to succeed.
    Released,
    /// With the reason, as a term of the goal's intention.
    Waiting(Term),
    Suspended,
    Resumed,
    Achieved,
    /// With the fault, unless the goal fails because its sub-goal did.
    Failed(Option<&'a Fault>),
    Dropped,
    Finished,
}

impl GoalState<'_> {
    fn annotation(&self) -> Term {
        let (state, reason) = match self {
            GoalState::Pending => ("pending", None),
            GoalState::Executing => ("executing", None),
            GoalState::Recovering => ("executing", Some(Term::atom("has_failure_plan"))),
            // Spelt as in Jason.
            GoalState::Released => ("executing", Some(Term::atom("suceed_internal_action"))),
            GoalState::Waiting(reason) => ("waiting", Some(reason.clone())),
            GoalState::Suspended => ("suspended", Some(Term::atom("suspend_ia"))),
            GoalState::Resumed => ("resumed", Some(Term::atom("resume_ia"))),
            GoalState::Achieved => ("achieved", None),
            GoalState::Failed(fault) => ("failed", fault.and_then(failure_reason)),
            GoalState::Dropped => ("dropped", None),
            GoalState::Finished => ("finished", None),
        };
        let reason = Term::compound("reason", [reason.unwrap_or_else(|| Term::string(""))]);
        Term::compound(sym::STATE, [Term::atom(state)]).annotated(reason)
    }
}

fn failure_reason(fault: &Fault) -> Option<Term> {
    Some(Term::atom(match fault.error().as_str() {
        "no_relevant" => "no_relevant_plan",
        "no_applicable" => "no_applicable_plan",
        "fail_goal" | "deadline_reached" => "drop_by_fail_goal",
        "body_var_without_value" | "body_var_not_literal" => return None,
        same @ ("test_goal_failed" | "constraint_failed" | "action_failed" | "wait_timeout") => {
            same
        }
        _ => "ia_failed",
    }))
}

impl Intention {
    /// The event of a frame. One past the top frame is the event just posted.
    fn event_at(&self, index: FrameIndex) -> Option<(TriggerKind, &Term)> {
        match (self.frames.get(index.index()), &self.state) {
            (Some(frame), _) => Some((frame.plan.kind, &frame.goal)),
            (None, IntentionState::Posted(event)) => Some((event.kind, &event.literal)),
            (None, _) => None,
        }
    }

    /// The event just posted, or else the innermost plan's.
    pub(super) fn innermost(&self) -> FrameIndex {
        let plan = || self.own_frames().rev().find(|(_, frame)| !frame.is_inline());
        match self.state {
            IntentionState::Posted(_) => self.next_frame(),
            _ => plan().map_or(self.next_frame(), |(index, _)| index),
        }
    }

    /// The state of the innermost goal, unless the intention is suspended.
    pub(super) fn goal_state(&self) -> GoalState<'static> {
        let bindings = &self.machine.bindings;
        match &self.state {
            IntentionState::Posted(_) => GoalState::Pending,
            IntentionState::Waiting(waiting) => GoalState::Waiting(match &waiting.wait {
                Wait::Action(action) => {
                    Term::compound("action", [bindings.view(action, Base::ZERO)])
                }
                Wait::Reply { .. } => Term::atom("waiting_ask"),
                _ => waiting.description(self.name, bindings),
            }),
            _ => GoalState::Executing,
        }
    }
}

impl Agent {
    /// Raises a state for a goal with no bound variables, if a plan could answer it.
    pub(super) fn raise_goal_state(&mut self, kind: TriggerKind, goal: &Term, state: &GoalState) {
        let kind = match kind {
            TriggerKind::Goal | TriggerKind::GoalFailed => TriggerKind::GoalState,
            TriggerKind::Test | TriggerKind::TestFailed => TriggerKind::TestState,
            _ => return,
        };
        if goal.predicate().is_some_and(|key| self.library.has_relevant(kind, &key)) {
            let literal = goal.annotated(state.annotation()).renumbered();
            let route = Route::Queue;
            observe(self.name, || TraceEvent::Raised { kind, literal: literal.clone(), route });
            self.cold_mut().goal_states.push_back(Event::External { kind, literal, place: None });
        }
    }

    /// Raises the states for one goal of an intention.
    #[cold]
    pub(super) fn raise_states_at(
        &mut self,
        intention: &Intention,
        index: FrameIndex,
        states: &[GoalState],
    ) {
        let event = intention.event_at(index).filter(|_| self.library.watches_goals());
        let Some((kind, goal)) = event else { return };
        let goal = intention.machine.bindings.view(goal, Base::ZERO);
        states.iter().for_each(|state| self.raise_goal_state(kind, &goal, state));
    }

    /// Raises the states for those of an intention's own goals that lie in `frames`, innermost
    /// first.
    pub(super) fn raise_states_in(
        &mut self,
        intention: &Intention,
        frames: std::ops::Range<FrameIndex>,
        states: &[GoalState],
    ) {
        if self.library.watches_goals() {
            let first = frames.start.index().max(intention.inherited as usize);
            for index in (first..frames.end.index()).rev() {
                self.raise_states_at(intention, FrameIndex::new(index), states);
            }
        }
    }

    /// The goals from frame `from` up have been dropped.
    pub(super) fn raise_dropped(&mut self, intention: &Intention, from: FrameIndex) {
        let frames = from..intention.next_frame().next();
        self.raise_states_in(intention, frames, &[GoalState::Dropped, GoalState::Finished]);
    }

    /// Raises a state for an intention that stops or goes on. A failure plan has none.
    #[inline]
    pub(super) fn raise_progress(
        &mut self,
        intention: &Intention,
        state: impl FnOnce(&Intention) -> GoalState<'static>,
    ) {
        if self.library.watches_goals()
            && let index = intention.innermost()
            && let Some((TriggerKind::Goal | TriggerKind::Test, _)) = intention.event_at(index)
        {
            self.raise_states_at(intention, index, &[state(intention)]);
        }
    }

    /// A goal has got a plan. A goal that it replaces in a tail call counts as achieved.
    #[cold]
    pub(super) fn raise_adoption(&mut self, intention: &Intention, event: &Posted) {
        if event.kind == TriggerKind::Goal {
            let goal = intention.machine.bindings.view(&event.literal, Base::ZERO);
            self.raise_goal_state(event.kind, &goal, &GoalState::Executing);
        }
        if event.replaces {
            self.raise_achieved(intention, FrameIndex::new(intention.frames.len() - 1));
        }
    }

    pub(super) fn raise_achieved(&mut self, intention: &Intention, index: FrameIndex) {
        self.raise_states_at(intention, index, &[GoalState::Achieved, GoalState::Finished]);
    }
}
