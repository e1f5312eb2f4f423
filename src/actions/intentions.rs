//! Intentions as terms that a program can inspect.

use super::arguments::Outcome;
use super::plans::with_place;
use crate::agent::{Action, Call, Frame, Intention, IntentionRef, IntentionState, Posted};
use crate::logic::{Answer, Base, Bindings};
use crate::source::Files;
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".intention",
        &["(Id, State)", "(Id, State, Stack)", "(Id, State, Stack, current)"],
        2..=4,
        "Each intention, or only this one. The state is `running`, `waiting[reason(Why)]` or \
         `suspended`. The stack has an `im(Label, Trigger, Body, Bindings)` for each plan, \
         innermost first.",
        intention,
    )
    .backtracking(),
    Action::new(
        ".current_intention",
        &["(intention(Id, Stack))"],
        1..=1,
        "The older form of `.intention(Id, _, Stack, current)`.",
        current_intention,
    ),
];

/// A uniform view of an intention, running or not.
pub(super) struct IntentionView<'a> {
    pub name: IntentionRef,
    pub frames: &'a [Frame],
    pub bindings: &'a Bindings,
    /// `None` for the running one.
    parked: Option<&'a Intention>,
}

/// The running intention, then the others, oldest first.
pub(super) fn intention_views<'a>(call: &'a Call) -> impl Iterator<Item = IntentionView<'a>> {
    std::iter::once(IntentionView::running(call))
        .chain(call.agent.intentions().into_iter().map(IntentionView::of))
}

impl<'a> IntentionView<'a> {
    fn running(call: &'a Call) -> IntentionView<'a> {
        IntentionView {
            name: call.running.intention,
            frames: call.running.frames,
            bindings: call.bindings,
            parked: None,
        }
    }

    pub(super) fn of(intention: &'a Intention) -> IntentionView<'a> {
        let Intention { name, frames, machine, .. } = intention;
        IntentionView { name: *name, frames, bindings: &machine.bindings, parked: Some(intention) }
    }

    /// The frames of plans that handle events, with their indexes, innermost first.
    pub(super) fn plans(&self) -> impl Iterator<Item = (usize, &'a Frame)> + use<'a> {
        let inherited = self.parked.map_or(0, |intention| intention.inherited as usize);
        self.frames.iter().enumerate().skip(inherited).rev().filter(|(_, frame)| !frame.is_inline())
    }

    pub(super) fn posted(&self) -> Option<&'a Posted> {
        match &self.parked?.state {
            IntentionState::Posted(event) => Some(event),
            _ => None,
        }
    }

    pub(super) fn is_suspended(&self) -> bool {
        self.parked.is_some_and(|intention| intention.suspended)
    }

    /// Why the intention is blocked, as a stored term.
    pub(super) fn waiting_reason(&self) -> Option<Term> {
        match &self.parked?.state {
            IntentionState::Waiting(waiting) => {
                Some(waiting.description(self.name, self.bindings).renumbered())
            }
            _ => self.is_suspended().then(|| Term::atom("suspend_ia")),
        }
    }

    fn id(&self) -> Term {
        Term::Number(self.name.id.into())
    }

    fn state(&self) -> Term {
        match self.waiting_reason() {
            None => Term::atom("running"),
            Some(_) if self.is_suspended() => Term::atom("suspended"),
            Some(reason) => Term::atom("waiting").annotated(Term::compound("reason", [reason])),
        }
    }

    /// A stored term.
    fn stack(&self, files: &Files) -> Term {
        let describe = |(_, frame): (usize, &Frame)| {
            let label = frame.plan.label().cloned().unwrap_or(Term::atom("no_label"));
            let label = if frame.current_step().is_some() {
                self.bindings.view(&label, frame.base)
            } else {
                label
            };
            let trigger =
                Term::trigger(frame.plan.kind, self.bindings.view(&frame.goal, Base::ZERO), None);
            let steps: Vec<_> = frame.steps_left().collect();
            let body = steps.into_iter().rfold(Term::EMPTY_BODY, |rest, step| {
                Term::step(
                    step.kind,
                    self.bindings.view(&step.operand, frame.base),
                    rest,
                    step.place,
                )
            });
            let values = frame.variable_values(self.bindings).into_iter();
            let values = values
                .map(|(name, value)| Term::compound("map", [Term::string(name.as_str()), value]));
            Term::compound(
                "im",
                [with_place(&label, &frame.plan.source, files), trigger, body, Term::list(values)],
            )
        };
        Term::list(self.plans().map(describe)).renumbered()
    }
}

fn intention(call: &mut Call) -> Outcome {
    if call.args.get(3).is_some_and(|which| which.text() != "current") {
        return Err(call.wrong(3, "`current`"));
    }
    let with_stack = call.args.len() > 2;
    let considered = intention_views(call).take(if call.args.len() == 4 { 1 } else { usize::MAX });
    let named = |view: &IntentionView| call.args[0].is_variable() || call.args[0] == view.id();
    let row = |view: IntentionView| {
        [view.id(), view.state()]
            .into_iter()
            .chain(with_stack.then(|| view.stack(&call.cx.society.files)))
            .collect()
    };
    let rows: Vec<_> =
        considered.filter(|view| !view.frames.is_empty() && named(view)).map(row).collect();
    call.each_row(0, rows)
}

fn current_intention(call: &mut Call) -> Outcome {
    let running = IntentionView::running(call);
    if running.frames.is_empty() {
        return Ok(Answer::No);
    }
    call.each_row(
        0,
        [vec![Term::compound("intention", [running.id(), running.stack(&call.cx.society.files)])]],
    )
}
