//! Failure handling: finding the goal that handles a failure, and reporting it when none does.

use crate::agent::goal_states::GoalState;
use crate::agent::intention::Posted;
use crate::agent::message::default_plans;
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, CycleContext, Frame, FrameIndex, Intention, IntentionState};
use crate::diagnostic::Place;
use crate::index::Idx;
use crate::logic::{Base, Fault};
use crate::plan::KQML_RECEIVED;
use crate::source::Files;
use crate::term::{Annotations, Symbol, Term, TriggerKind, sym};

pub(in crate::agent) struct Failure {
    pub fault: Fault,
    /// The step that failed, as a run-time term.
    pub code: Term,
    pub place: Option<Place>,
}

/// Where a failure begins, which decides the goal states that it raises.
enum Origin {
    Step,
    /// A goal that has no frame.
    Posted(TriggerKind, Term),
    Outside(FrameIndex),
}

fn failure_kind(kind: TriggerKind) -> TriggerKind {
    if kind == TriggerKind::Test { TriggerKind::TestFailed } else { TriggerKind::GoalFailed }
}

impl Failure {
    /// The annotations of the `-!goal` event. Those of `.fail(...)` replace the standard ones,
    /// except that an `error` is added alongside `error(internal_action)`.
    fn annotations(&self, files: &Files) -> Vec<Term> {
        let span = self.place.map(Place::span);
        let standard = [
            (sym::ERROR_MSG, Term::string(self.fault.message())),
            (sym::CODE, self.code.clone()),
            (
                sym::CODE_SRC,
                span.as_ref()
                    .map_or(Term::atom("no_source"), |span| Term::string(files.url(&span.file))),
            ),
            (
                sym::CODE_LINE,
                span.map_or(Term::atom("no_line"), |span| Term::Number(span.line.into())),
            ),
        ];
        let own = self.fault.annotations();
        let is_given = |name: Symbol| {
            own.iter().any(|item| item.functor() == Some(name) && item.args().len() == 1)
        };
        let kept = standard.into_iter().filter(|(name, _)| !is_given(*name));
        let all = kept.chain([(sym::ERROR, Term::Atom(self.fault.error()))]);
        all.map(|(name, value)| Term::compound(name, [value])).chain(own.iter().cloned()).collect()
    }
}

impl Agent {
    /// Fails the top frame's current step.
    #[cold]
    pub(in crate::agent) fn fail_step(
        &mut self,
        intention: Box<Intention>,
        fault: Fault,
        cx: &mut CycleContext,
    ) {
        self.fail_frames(intention, None, fault, cx);
    }

    /// Fails the top frame, or a `target` that is failed from outside. The frames above that are
    /// abandoned.
    pub(in crate::agent) fn fail_frames(
        &mut self,
        intention: Box<Intention>,
        target: Option<FrameIndex>,
        fault: Fault,
        cx: &mut CycleContext,
    ) {
        let top = intention.frames.last();
        let code = top.and_then(|frame| {
            Some(intention.machine.bindings.view(&frame.current_step()?.operand, frame.base))
        });
        let failure = Failure {
            fault,
            code: code.unwrap_or(Term::atom("no_code")),
            place: top.and_then(Frame::place),
        };
        self.trace_failure(&intention, &failure);
        let origin = target.map_or(Origin::Step, Origin::Outside);
        self.unwind(intention, origin, failure, cx);
    }

    fn trace_failure(&self, intention: &Intention, Failure { fault, place, .. }: &Failure) {
        let (intention, place) = (intention.name.id, *place);
        observe(self.name, || TraceEvent::Failed { intention, fault: fault.clone(), place });
    }

    #[cold]
    pub(in crate::agent) fn fail_for_lack_of_plan(
        &mut self,
        intention: Box<Intention>,
        event: Posted,
        cx: &mut CycleContext,
    ) {
        let fault = self.missing_plan(&intention, &event);
        self.fail_posted(intention, event, fault, cx);
    }

    /// Fails a goal that has been posted and has no frame.
    pub(in crate::agent) fn fail_posted(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        fault: Fault,
        cx: &mut CycleContext,
    ) {
        if event.replaces {
            intention.pop();
        }
        let failure = Failure { fault, code: event.literal.clone(), place: event.place };
        self.trace_failure(&intention, &failure);
        let frames = intention.frames.len();
        let goal = event.literal.renumbered();
        self.raise_goal_state(event.kind, &goal, &GoalState::Failed(Some(&failure.fault)));
        if self.has_handler(&intention, frames, event.kind, &event.literal) {
            self.raise_goal_state(event.kind, &goal, &GoalState::Recovering);
            self.post_failure(intention, event, &failure, None, cx);
        } else {
            self.unwind(intention, Origin::Posted(event.kind, goal), failure, cx);
        }
    }

    fn has_handler(
        &self,
        intention: &Intention,
        frames: usize,
        kind: TriggerKind,
        goal: &Term,
    ) -> bool {
        let kind = failure_kind(kind);
        goal.predicate().is_some_and(|key| {
            let asks = key == KQML_RECEIVED && goal.args()[1].as_atom() == Some(sym::ASK_ONE);
            self.library.has_relevant(kind, &key)
                || intention.has_sub_plan(frames, kind, &key)
                || asks && default_plans().has_relevant(kind, &key)
        })
    }

    fn unwind(
        &mut self,
        mut intention: Box<Intention>,
        origin: Origin,
        failure: Failure,
        cx: &mut CycleContext,
    ) {
        if failure.fault.is_fatal() {
            return self.halt(intention, &failure.fault, failure.place, cx);
        }
        let frames = match origin {
            Origin::Outside(target) => target.index() + 1,
            _ => intention.frames.len(),
        };
        let handles = |(index, frame): &(FrameIndex, &Frame)| {
            index.index() < frames
                && frame.is_goal()
                && self.has_handler(&intention, index.index(), frame.plan.kind, &frame.goal)
        };
        let handler = intention.own_frames().rev().find(handles).map(|(index, _)| index);
        if !self.leave_forks_in_failure(&mut intention, handler.unwrap_or_default(), cx) {
            return self.retire(intention, cx);
        }
        if self.library.watches_goals() {
            self.raise_failure_states(&intention, origin, &failure.fault, handler.is_some());
        }
        let Some(index) = handler else {
            self.report_failure(&intention, &failure.code, &failure.fault, failure.place, None, cx);
            return self.retire(intention, cx);
        };
        let atomic_frames = intention.atomic_frames;
        while intention.next_frame() > index.next() {
            self.pop_frame(&mut intention);
        }
        let frame = intention.frames[index.index()].clone();
        self.pop_frame(&mut intention);
        if intention.atomic_frames < atomic_frames {
            intention.atomic_frames += 1;
            intention.cold.get_or_insert_default().atomic_handlers.push(index);
        }
        let event = Posted {
            kind: frame.plan.kind,
            literal: frame.goal.clone(),
            floor: frame.floor,
            replaces: false,
            place: None,
        };
        self.post_failure(intention, event, &failure, Some(frame.start()), cx);
    }

    /// Only the goal in which a failure begins is told of it, unless the whole intention fails.
    fn raise_failure_states(
        &mut self,
        intention: &Intention,
        origin: Origin,
        fault: &Fault,
        is_handled: bool,
    ) {
        let outcome = if is_handled { GoalState::Recovering } else { GoalState::Finished };
        let states = [GoalState::Failed(Some(fault)), outcome];
        let first = match origin {
            Origin::Step => {
                self.raise_states_at(intention, intention.innermost(), &states);
                intention.innermost()
            }
            Origin::Posted(kind, goal) => {
                self.raise_goal_state(kind, &goal, &states[1]);
                intention.next_frame()
            }
            Origin::Outside(target) => {
                let states = if is_handled { &states[..1] } else { &states };
                return self.raise_states_at(intention, target, states);
            }
        };
        if !is_handled {
            let states = [GoalState::Failed(None), GoalState::Finished];
            self.raise_states_in(intention, FrameIndex(0)..first, &states);
        }
    }

    fn post_failure(
        &mut self,
        mut intention: Box<Intention>,
        goal: Posted,
        failure: &Failure,
        undo_to: Option<crate::logic::Mark>,
        cx: &mut CycleContext,
    ) {
        if self.is_test_without_handler(&intention, &goal.literal) {
            let note = "a failure plan for any goal, in another file, does not make a test pass"
                .to_owned();
            self.report_failure(
                &intention,
                &goal.literal,
                &failure.fault,
                failure.place,
                Some(note),
                cx,
            );
        }
        let bindings = &mut intention.machine.bindings;
        let details = bindings
            .view(&Term::list(failure.annotations(&cx.society.files)), Base::ZERO)
            .renumbered();
        if let Some(mark) = undo_to {
            bindings.undo(mark);
        }
        let details = Annotations::from_list(&bindings.import(&details));
        let literal = goal.literal.with_annotations(goal.literal.annotations().union(&details));
        let kind = failure_kind(goal.kind);
        self.announce(kind, &literal, Some(bindings));
        self.trace_raised(&intention, kind, &literal);
        intention.state = IntentionState::Posted(Posted {
            kind,
            literal,
            floor: goal.floor,
            replaces: false,
            place: failure.place,
        });
        self.park(intention);
    }

    /// Ends an intention whose failure event has relevant plans but no applicable one.
    #[cold]
    pub(in crate::agent) fn fail_unhandled(
        &mut self,
        mut intention: Box<Intention>,
        event: &Posted,
        cx: &mut CycleContext,
    ) {
        let detail = |name| {
            event
                .literal
                .annotations()
                .find(name, 1)
                .map(|item| item.args()[0].text().into_owned())
                .unwrap_or_default()
        };
        let fault = Fault::new(&detail(sym::ERROR), detail(sym::ERROR_MSG));
        if self.leave_forks_in_failure(&mut intention, FrameIndex(0), cx) {
            let note = format!(
                "none of the plans for `{}{}` applies",
                event.kind.prefix(),
                event.literal.without_annotations().brief()
            );
            self.report_failure(&intention, &event.literal, &fault, event.place, Some(note), cx);
        }
        self.retire(intention, cx);
    }
}
