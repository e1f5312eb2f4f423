//! Goals that call each other last.
//!
//! A plan whose last step is another goal has nothing left to do, but its goal is still intended.
//! Deep in a stack it is replaced, as in a tail call, if no code of the agent could notice.

use std::collections::BTreeSet;

use crate::agent::{Agent, FrameIndex, Intention};
use crate::index::Idx;
use crate::term::{Form, Predicate, Term, TriggerKind};

/// The outermost frames always stay, for goal stacks in messages and for another agent's
/// `unachieve`.
pub(in crate::agent) const KEPT_FRAMES: usize = 32;

/// The actions whose first argument is a pattern for goals.
const MATCH_GOALS: [&str; 9] = [
    ".intend",
    ".desire",
    ".drop_intention",
    ".drop_desire",
    ".succeed_goal",
    ".fail_goal",
    ".suspend",
    ".resume",
    ".suspended",
];
/// The actions that show a whole stack, or bring in code that could.
const SEE_ALL_GOALS: [&str; 4] = [".intention", ".current_intention", ".add_plan", ".include"];

/// The goals that an agent's plans and rules could notice in a stack.
#[derive(Clone, Default)]
pub(in crate::agent) struct ObservedGoals {
    all: bool,
    named: BTreeSet<Predicate>,
}

impl ObservedGoals {
    fn of(agent: &Agent) -> ObservedGoals {
        let plans = agent.library.plans().iter().map(|plan| &plan.source);
        let mut pending = Vec::from_iter(plans.chain(agent.beliefs.rules()));
        let mut observed = ObservedGoals::default();
        while let Some(term) = pending.pop() {
            pending.extend(term.children());
            let name = term.functor().map_or("", |name| name.as_str());
            let is_handler = term.form() == Some(Form::Trigger(TriggerKind::GoalFailed));
            observed.all |= SEE_ALL_GOALS.contains(&name);
            if is_handler || MATCH_GOALS.contains(&name) {
                match term.args().first().map(Term::predicate) {
                    Some(Some(goal)) => _ = observed.named.insert(goal),
                    Some(None) => observed.all = true,
                    None => {}
                }
            }
        }
        observed
    }
}

impl Agent {
    /// Whether the top frame can give way to the goal that its last step has just posted.
    #[inline(always)]
    pub(super) fn can_drop_caller(&mut self, intention: &Intention) -> bool {
        intention.frames.len() > KEPT_FRAMES && self.is_unobserved_last_call(intention)
    }

    #[inline(never)]
    fn is_unobserved_last_call(&mut self, intention: &Intention) -> bool {
        let Some((frame, below)) = intention.frames.split_last() else { return false };
        let index = FrameIndex::new(below.len());
        let is_plain = frame.plan.kind == TriggerKind::Goal
            && frame.plan.scope.is_none()
            && !frame.plan.atomic
            && !self.library.watches_goals()
            && intention.cold.as_ref().is_none_or(|cold| {
                cold.deadlines.last().is_none_or(|(at, _)| *at != index)
                    && cold.atomic_handlers.last() != Some(&index)
            });
        let Some(goal) = frame.goal.predicate().filter(|_| is_plain) else { return false };
        let cached = self.cold_mut().observed_goals.take();
        let observed = cached.unwrap_or_else(|| Box::new(ObservedGoals::of(self)));
        let is_observed = observed.all || observed.named.contains(&goal);
        self.cold_mut().observed_goals = Some(observed);
        !is_observed
    }

    /// Call this whenever a plan or a rule is added.
    pub(in crate::agent) fn forget_observed_goals(&mut self) {
        self.cold.iter_mut().for_each(|cold| cold.observed_goals = None);
    }
}
