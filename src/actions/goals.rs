//! Finding an agent's goals, and dropping, ending or suspending them.

use super::arguments::Outcome;
use super::intentions::{IntentionView, intention_views};
use crate::agent::{Action, Call, Effect, FrameIndex, IntentionRef, IntentionState, Intervention};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::logic::{Answer, Base, Fault};
use crate::term::{StepKind, Symbol, Term, TriggerKind, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".intend",
        &["(Goal)", "(Goal, Intention)"],
        1..=2,
        "Each goal that has a plan or a failure plan under way, at any level of any intention that \
         is not suspended.",
        intend,
    )
    .backtracking(),
    Action::new(
        ".desire",
        &["(Goal)", "(Goal, Intention)"],
        1..=2,
        "Like `.intend`, and also the goals that await a plan or are suspended.",
        desire,
    )
    .backtracking(),
    Action::new(
        ".drop_intention",
        &["", "(Goal)"],
        0..=1,
        "Drops this intention, or each whole intention that pursues the goal. No failure plan \
         runs.",
        |call| drop_goals(call, |stage| stage == Stage::Adopted),
    ),
    Action::new(
        ".drop_event",
        &["(Goal)"],
        1..=1,
        "Drops the matching goals that still await a plan.",
        |call| drop_goals(call, |stage| stage == Stage::Posted),
    ),
    Action::new(
        ".drop_desire",
        &["", "(Goal)"],
        0..=1,
        "Does both `.drop_event` and `.drop_intention`.",
        |call| drop_goals(call, |_| true),
    ),
    Action::new(
        ".drop_future_intention",
        &["(Goal)"],
        1..=1,
        "Drops each intention whose innermost plan has `!Goal` among its steps to come.",
        drop_future,
    ),
    Action::new(
        ".drop_all_events",
        &[""],
        0..=0,
        "Drops every event that awaits a plan.",
        |call| drop_all(call, true, false),
    ),
    Action::new(
        ".drop_all_intentions",
        &[""],
        0..=0,
        "Drops every other intention, and what `.at` has scheduled.",
        |call| drop_all(call, false, true),
    ),
    Action::new(
        ".drop_all_desires",
        &[""],
        0..=0,
        "Does both `.drop_all_events` and `.drop_all_intentions`.",
        |call| drop_all(call, true, true),
    ),
    Action::new(
        ".succeed_goal",
        &["(Goal)"],
        1..=1,
        "Ends the matching goals as achieved. The plans that posted them go on.",
        |call| intervene(call, |_| true, Intervention::Succeed),
    ),
    Action::new(
        ".done",
        &[""],
        0..=0,
        "Ends the goal of this plan as achieved, even from inside a loop. In a sub-plan for a \
         belief, it ends the enclosing goal.",
        done,
    ),
    Action::new(
        ".fail_goal",
        &["(Goal)"],
        1..=1,
        "Makes the matching goals fail, so that their failure plans run.",
        fail_goal,
    ),
    Action::new(
        ".suspend",
        &["", "(Goal)"],
        0..=1,
        "Suspends this intention, or each that has the goal, until `.resume`. The oldest match \
         binds the goal's variables, so `g(_)` names one goal and not all.",
        suspend,
    ),
    Action::new(
        ".resume",
        &["(Goal)"],
        1..=1,
        "Resumes each suspended intention that has the goal. The oldest match binds the goal's \
         variables, so `g(_)` names one goal and not all.",
        resume,
    ),
    Action::new(
        ".suspended",
        &["(Goal, Reason)"],
        2..=2,
        "Each goal whose intention is suspended or waiting, and why.",
        suspended,
    )
    .backtracking(),
];

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Its event is queued, and no plan has been selected yet.
    Posted,
    Adopted,
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    /// The event at this index in the queue, which will start an intention.
    Queue(usize),
    Intention(IntentionRef),
}

struct Goal {
    /// A stored term.
    literal: Term,
    holder: Holder,
    frame: FrameIndex,
    stage: Stage,
    suspended: bool,
}

/// Whether the literal of a `-!goal` event says that the goal was ended from outside, or never had
/// a plan.
fn is_over(failed: &Term) -> bool {
    let detail = |name: Symbol| Some(failed.annotation(name, 1)?.args()[0].clone());
    match detail(sym::ERROR).as_ref().map(Term::text).as_deref() {
        Some("fail_goal" | "deadline_reached") => true,
        Some("no_relevant" | "no_applicable") => detail(sym::CODE)
            .is_some_and(|code| code.without_annotations() == failed.without_annotations()),
        _ => false,
    }
}

fn without_failure(failed: &Term) -> Term {
    let details = [sym::ERROR, sym::ERROR_MSG, sym::CODE, sym::CODE_SRC, sym::CODE_LINE];
    let is_detail = |item: &Term| item.functor().is_some_and(|name| details.contains(&name));
    failed.with_annotations(failed.annotations().keeping(|item| !is_detail(item)))
}

fn check_pattern(call: &Call) -> Result<(), Fault> {
    let pattern = &call.args[0];
    let is_goal = pattern.head().is_some() && call.agent.collection(pattern).is_none();
    if is_goal || pattern.is_variable() { Ok(()) } else { Err(call.wrong(0, "a goal")) }
}

/// The goals that may match the first argument, by intention and innermost first. A goal whose plan
/// failed is included until the failure has been handled.
fn candidates(call: &Call) -> Result<Vec<Goal>, Fault> {
    check_pattern(call)?;
    let wanted = call.args[0].predicate();
    let plausible = |kind, literal: &Term| {
        matches!(kind, TriggerKind::Goal | TriggerKind::GoalFailed)
            && (wanted.is_none() || literal.predicate() == wanted)
    };
    let mut goals = Vec::new();
    for (index, (kind, literal, _)) in call.agent.events.external() {
        if kind == TriggerKind::Goal && plausible(kind, literal) {
            let holder = Holder::Queue(index);
            goals.push(Goal {
                literal: literal.clone(),
                holder,
                frame: FrameIndex(0),
                stage: Stage::Posted,
                suspended: false,
            });
        }
    }
    for view in intention_views(call) {
        let failing = call.running.choosing.filter(|event| {
            event.kind == TriggerKind::GoalFailed && view.name == call.running.intention
        });
        let posted = view
            .posted()
            .or(failing)
            .map(|event| (view.frames.len(), event.kind, &event.literal, Stage::Posted));
        let adopted = view
            .plans()
            .map(|(index, frame)| (index, frame.plan.kind, &frame.goal, Stage::Adopted));
        for (frame, kind, literal, stage) in posted.into_iter().chain(adopted) {
            if plausible(kind, literal) {
                let literal = view.bindings.view(literal, Base::ZERO);
                let (literal, stage) = match kind {
                    TriggerKind::Goal => (literal, stage),
                    _ if is_over(&literal) => continue,
                    _ => (without_failure(&literal), Stage::Adopted),
                };
                let literal = literal.renumbered();
                let holder = Holder::Intention(view.name);
                goals.push(Goal {
                    literal,
                    holder,
                    frame: FrameIndex::new(frame),
                    stage,
                    suspended: view.is_suspended(),
                });
            }
        }
    }
    Ok(goals)
}

impl Goal {
    /// The goal and the number of its intention, which is 0 if it has none yet.
    fn into_row(self) -> Vec<Term> {
        match self.holder {
            Holder::Intention(name) => vec![self.literal, Term::Number(name.id.into())],
            Holder::Queue(_) => vec![self.literal, 0.into()],
        }
    }
}

fn intend(call: &mut Call) -> Outcome {
    let is_intended = |goal: &Goal| goal.stage == Stage::Adopted && !goal.suspended;
    call.each_row(0, candidates(call)?.into_iter().filter(is_intended).map(Goal::into_row))
}

fn desire(call: &mut Call) -> Outcome {
    let id = Term::Number(call.running.intention.id.into());
    let choosing = call.running.choosing.filter(|event| event.kind == TriggerKind::Goal);
    let own =
        choosing.map(|event| vec![call.bindings.view(&event.literal, Base::ZERO).renumbered(), id]);
    call.each_row(0, own.into_iter().chain(candidates(call)?.into_iter().map(Goal::into_row)))
}

fn is_match(call: &mut Call, stored: &Term) -> Result<bool, Fault> {
    let mark = call.bindings.mark();
    let goal = call.bindings.import(stored);
    let matched = call.matches(0, [goal]);
    call.bindings.undo(mark);
    matched
}

/// The innermost matching goal that `wanted` accepts, in each intention or event.
fn matching(call: &mut Call, wanted: impl Fn(&Goal) -> bool) -> Result<Vec<Goal>, Fault> {
    let mut found: Vec<Goal> = Vec::new();
    for goal in candidates(call)?.into_iter().filter(wanted) {
        if found.last().is_none_or(|last| last.holder != goal.holder)
            && is_match(call, &goal.literal)?
        {
            found.push(goal);
        }
    }
    Ok(found)
}

/// Requests a change to each intention that has the goal, or to the current one if no goal is
/// given.
fn intervene(
    call: &mut Call,
    wanted: fn(&Goal) -> bool,
    change: impl Fn(IntentionRef, FrameIndex) -> Intervention,
) -> Outcome {
    if call.args.is_empty() {
        call.cx.intervene(change(call.running.intention, FrameIndex(0)));
        return Ok(Answer::Yes);
    }
    for goal in matching(call, wanted)? {
        let name = match goal.holder {
            Holder::Intention(name) => Some(name),
            Holder::Queue(index) => call.agent.promote_event(index, call.cx),
        };
        if let Some(name) = name {
            call.cx.intervene(change(name, goal.frame));
        }
    }
    Ok(Answer::Yes)
}

/// Binds the goal's variables to the first match, as in Jason, where programs rely on
/// `.resume(g(_))` resuming one intention at a time.
fn bind_to_first(call: &mut Call, wanted: fn(&Goal) -> bool) -> Result<(), Fault> {
    if call.args.first().is_some_and(|goal| !goal.is_ground())
        && let Some(first) = matching(call, wanted)?.first()
    {
        let goal = call.bindings.import(&first.literal);
        call.matches(0, [goal])?;
    }
    Ok(())
}

fn suspend(call: &mut Call) -> Outcome {
    bind_to_first(call, |goal| !goal.suspended)?;
    let is_named = !call.args.is_empty();
    intervene(call, |_| true, |name, frame| Intervention::Suspend(name, is_named.then_some(frame)))
}

fn resume(call: &mut Call) -> Outcome {
    bind_to_first(call, |goal| goal.suspended)?;
    intervene(call, |goal| goal.suspended, |name, _| Intervention::Resume(name))
}

fn drop_intention(call: &mut Call, name: IntentionRef) {
    // A test that another intention drops would otherwise seem to have passed.
    let test = call.agent.tag_of(name);
    if test.is_some() && test != call.agent.tag_of(call.running.intention) {
        let problem =
            Diagnostic::error(format!("`{}` dropped the test before it ended", call.name));
        call.cx.emit(Effect::Failed(name, problem.at(call.place())));
    }
    call.cx.intervene(Intervention::Drop(name));
}

fn drop_goals(call: &mut Call, wanted: fn(Stage) -> bool) -> Outcome {
    if call.args.is_empty() {
        return intervene(call, |_| true, |name, _| Intervention::Drop(name));
    }
    let mut dropped = vec![false; call.agent.events.len()];
    for goal in matching(call, |goal| wanted(goal.stage))? {
        match goal.holder {
            Holder::Intention(name) => drop_intention(call, name),
            Holder::Queue(index) => dropped[index] = true,
        }
    }
    let mut dropped = dropped.into_iter();
    call.agent.events.retain(|_| dropped.next() != Some(true));
    Ok(Answer::Yes)
}

fn drop_future(call: &mut Call) -> Outcome {
    check_pattern(call)?;
    let mut future = Vec::new();
    for view in intention_views(call) {
        let Some(frame) = view.frames.last() else { continue };
        for step in frame.steps_left().filter(|step| step.kind == StepKind::Achieve) {
            future.push((view.name, view.bindings.view(&step.operand, frame.base).renumbered()));
        }
    }
    for (name, goal) in future {
        if is_match(call, &goal)? {
            drop_intention(call, name);
        }
    }
    Ok(Answer::Yes)
}

fn drop_all(call: &mut Call, events: bool, intentions: bool) -> Outcome {
    let mut doomed = Vec::new();
    for other in call.agent.intentions() {
        let has_event = matches!(other.state, IntentionState::Posted(_) | IntentionState::Stepped);
        let only_suspended = other.suspended && !other.frames.is_empty();
        if (events && has_event && !only_suspended) || (intentions && !other.frames.is_empty()) {
            doomed.push(other.name);
        }
    }
    doomed.into_iter().for_each(|name| drop_intention(call, name));
    if events {
        call.agent.events.retain(|_| false);
    }
    if intentions {
        call.agent.cancel_scheduled_events();
    }
    Ok(Answer::Yes)
}

fn done(call: &mut Call) -> Outcome {
    let Some(frame) = call.running.frames.iter().rposition(|frame| !frame.is_inline()) else {
        return Ok(Answer::No);
    };
    call.cx.intervene(Intervention::Done(call.running.intention, FrameIndex::new(frame)));
    Ok(Answer::Yes)
}

fn fail_goal(call: &mut Call) -> Outcome {
    let fault = Fault::new("fail_goal", "`.fail_goal` was called for the goal");
    intervene(call, |_| true, |name, frame| Intervention::Fail(name, frame, fault.clone()))
}

fn suspended(call: &mut Call) -> Outcome {
    let row = |goal: Goal| {
        let Holder::Intention(name) = goal.holder else { return None };
        Some(vec![goal.literal, IntentionView::of(call.agent.intention(name)?).waiting_reason()?])
    };
    let rows: Vec<_> = candidates(call)?.into_iter().filter_map(row).collect();
    call.each_row(0, rows)
}
