//! Numbers that a tool attaches to intentions to follow them, as `tertulia test` does for each test.
//!
//! A test passes when its intention is gone and has reported no failure. So whatever ends a tagged
//! intention before the end of its plan must report one.

use std::collections::{BTreeMap, BTreeSet};

use super::Posted;
use crate::agent::{
    Agent, Call, CycleContext, Effect, Frame, Intention, IntentionRef, IntentionState, Intervention,
};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::plan::{END, Plan};
use crate::term::{Symbol, Term, TriggerKind};

fn is_test(plan: &Plan) -> bool {
    plan.label().is_some_and(|label| label.annotations().find(Symbol::new("test"), 0).is_some())
}

#[derive(Clone, Default)]
pub(in crate::agent) struct Tags {
    /// By the intention's id. An entry outlives its intention, whose failure is reported later.
    by_intention: BTreeMap<u32, usize>,
    by_tag: BTreeMap<usize, Vec<IntentionRef>>,
    /// The tags of intentions that have ended since a tool last asked. It is not stored.
    ended: BTreeSet<usize>,
}

impl Tags {
    pub(in crate::agent) fn of(pairs: Vec<(IntentionRef, usize)>) -> Tags {
        let mut tags = Tags::default();
        pairs.into_iter().for_each(|(name, tag)| tags.add(name, tag));
        tags
    }

    pub(in crate::agent) fn pairs(&self) -> Vec<(IntentionRef, usize)> {
        self.by_tag.iter().flat_map(|(tag, names)| names.iter().map(|it| (*it, *tag))).collect()
    }

    fn add(&mut self, name: IntentionRef, tag: usize) {
        self.by_intention.insert(name.id, tag);
        self.by_tag.entry(tag).or_default().push(name);
    }

    #[inline]
    pub(super) fn note_end(&mut self, name: IntentionRef) {
        self.ended.extend(self.by_intention.get(&name.id));
    }
}

impl Agent {
    pub(crate) fn tag(&mut self, name: IntentionRef, tag: usize) {
        self.cold_mut().tags.add(name, tag);
    }

    pub(crate) fn tag_of(&self, name: IntentionRef) -> Option<usize> {
        self.cold()?.tags.by_intention.get(&name.id).copied()
    }

    /// An intention that has this tag and has not ended. After a fork there can be several.
    pub(crate) fn tagged(&self, tag: usize) -> Option<&Intention> {
        self.cold()?.tags.by_tag.get(&tag)?.iter().find_map(|name| self.intention(*name))
    }

    /// The tags whose last intention has ended since the previous call.
    pub(crate) fn take_ended_tags(&mut self) -> Vec<usize> {
        let ended = self.cold.as_mut().map(|cold| std::mem::take(&mut cold.tags.ended));
        ended.into_iter().flatten().filter(|tag| self.tagged(*tag).is_none()).collect()
    }

    /// Call this for an intention that is dropped, once it is out of the table. A test may drop
    /// one of its branches from another, and a `|||` needs only one branch.
    pub(super) fn report_dropped_test(&self, intention: &Intention, cx: &mut CycleContext) {
        let Some(tag) = self.tag_of(intention.name) else { return };
        let by_itself = intention.has_dropped_itself();
        let cuts_short = match self.tagged(tag) {
            Some(_) => by_itself && !intention.is_optional_branch(),
            None => !(by_itself && intention.is_at_end()),
        };
        if cuts_short {
            intention.report_test("the test was dropped before it ended", cx);
        }
    }

    /// Call this before an intention's outermost goal is ended as achieved.
    pub(super) fn report_achieved_test(&self, intention: &Intention, cx: &mut CycleContext) {
        if self.tag_of(intention.name).is_some() && !intention.is_at_end() {
            let problem =
                "`.succeed_goal`, `.done` or a goal condition ended the test before its last step";
            intention.report_test(problem, cx);
        }
    }

    /// Call this when a plan is chosen for an intention that has no frames.
    #[inline(never)]
    pub(in crate::agent) fn report_displaced_test(
        &self,
        intention: &Intention,
        event: &Posted,
        plan: &Plan,
        cx: &mut CycleContext,
    ) {
        let starts = event.kind == TriggerKind::Goal && !event.replaces;
        if starts && self.tag_of(intention.name).is_some() && !is_test(plan) {
            let problem = Diagnostic::error("the test did not run: this plan was chosen for its goal")
                .at(plan.source.place())
                .help("give the test a goal of its own and a context that holds, and put it before any plan for `+!Goal`");
            cx.emit(Effect::Failed(intention.name, problem));
        }
    }

    /// Whether `goal`, which has failed, is a test that has no failure plan of its own. A plan for
    /// any goal counts only in the test's file: one in the agent under test does not show that the
    /// test was meant to fail.
    pub(in crate::agent) fn is_test_without_handler(
        &self,
        intention: &Intention,
        goal: &Term,
    ) -> bool {
        let is_test_goal = intention.frames.is_empty() && self.tag_of(intention.name).is_some();
        let Some(key) = goal.predicate().filter(|_| is_test_goal) else { return false };
        let file = |plan: &Plan| plan.source.place().map(|place| place.span().file);
        let test = self.library.candidates(TriggerKind::Goal, &key).iter().find(|it| is_test(it));
        let is_own = |handler: &Plan| {
            handler.predicate.is_some() || test.is_some_and(|test| file(test) == file(handler))
        };
        !self.library.candidates(TriggerKind::GoalFailed, &key).iter().any(|it| is_own(it))
    }

    /// Gives the branches of a fork the tag of the running intention that made them.
    pub(super) fn share_tag(
        &mut self,
        running: IntentionRef,
        branches: impl Iterator<Item = IntentionRef>,
    ) {
        let Some(tag) = self.tag_of(running) else { return };
        let mut tags = std::mem::take(&mut self.cold_mut().tags);
        let has_ended =
            |name: &mut IntentionRef| *name != running && self.intention(*name).is_none();
        for name in tags.by_tag.entry(tag).or_default().extract_if(.., has_ended) {
            tags.by_intention.remove(&name.id);
        }
        branches.for_each(|name| tags.add(name, tag));
        self.cold_mut().tags = tags;
    }
}

impl Call<'_, '_> {
    /// Call this after an action that ends goals. Fails each test of which the code under test is
    /// about to drop a branch, or to end a sealed goal.
    pub(crate) fn report_tampering(&mut self) {
        let (agent, running) = (&*self.agent, self.running);
        // In a query, the place is that of the caller, and not that of the rule or context.
        if self.is_whole_step() && agent.library.trusts(self.place()) {
            return;
        }
        let is_sealed = |name: IntentionRef, index: usize| {
            let target = agent.intention(name);
            let frames = target.map_or(running.frames, |it| &it.frames);
            let posted = target.map_or(running.choosing, |it| match &it.state {
                IntentionState::Posted(event) => Some(event),
                _ => None,
            });
            let goal = frames.get(index).map(|it| (it.plan.kind, &it.goal));
            let goal = goal.or(posted.map(|it| (it.kind, &it.literal)));
            goal.is_some_and(|(kind, goal)| agent.library.is_sealed(kind, goal.predicate()))
        };
        let victims = self.cx.outbox.interventions.iter().filter_map(|it| match *it {
            Intervention::Drop(name) => Some(name),
            Intervention::Succeed(name, frame)
            | Intervention::Done(name, frame)
            | Intervention::Fail(name, frame, _) => is_sealed(name, frame.index()).then_some(name),
            _ => None,
        });
        for test in Vec::from_iter(victims.filter(|name| agent.tag_of(*name).is_some())) {
            let problem = format!("the code under test used `{}` on a goal of the test", self.name);
            let problem = Diagnostic::error(problem).at(self.place());
            self.cx.emit(Effect::Failed(test, problem));
        }
    }
}

impl Intention {
    /// Whether it has just called an action that drops intentions.
    fn has_dropped_itself(&self) -> bool {
        let step = self.frames.last().and_then(Frame::current_step);
        let action = step.and_then(|step| step.operand.functor());
        matches!(self.state, IntentionState::Stepped)
            && action.is_some_and(|name| name.as_str().starts_with(".drop_"))
    }

    /// Whether the outermost plan has completed its last step.
    fn is_at_end(&self) -> bool {
        let [frame] = &self.frames[..] else { return false };
        let is_last = frame.current_step().is_none_or(|step| step.next == END);
        match &self.state {
            IntentionState::AwaitingCondition => true,
            IntentionState::Stepped => is_last,
            IntentionState::Posted(event) => is_last && !event.kind.is_goal(),
            IntentionState::Ready => frame.current_step().is_none(),
            IntentionState::Waiting(_) => false,
        }
    }

    fn report_test(&self, problem: &str, cx: &mut CycleContext) {
        let problem = Diagnostic::error(problem).at(self.frames.last().and_then(Frame::place));
        cx.emit(Effect::Failed(self.name, self.with_goal_stack(problem)));
    }
}
