//! The text of messages about failures and limits.

use super::{Agent, CycleContext, Effect, Frame, Intention, Posted};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::logic::{Base, Fault, Limit};
use crate::plan::KQML_RECEIVED;
use crate::term::{Symbol, Term, sym};

/// For a deeper goal stack, only the top and bottom frames are shown.
const SHOWN_FRAMES: usize = 12;

const MOST_WARNINGS: usize = 100;

impl Intention {
    /// The active goals, innermost first, each with the location that its plan has reached.
    pub(crate) fn goal_stack(&self) -> Vec<String> {
        let frames: Vec<_> = self
            .own_frames()
            .rev()
            .map(|(_, frame)| frame)
            .filter(|frame| !frame.is_inline())
            .collect();
        let describe = |frame: &&Frame| {
            let goal = self.machine.bindings.view(&frame.goal, Base::ZERO).without_annotations();
            let place = frame.place().map(|place| format!(" at {place}")).unwrap_or_default();
            format!("{}{}{place}", frame.plan.kind.prefix(), goal.brief())
        };
        if frames.len() <= SHOWN_FRAMES {
            return frames.iter().map(describe).collect();
        }
        let (top, bottom) =
            (&frames[..SHOWN_FRAMES / 2], &frames[frames.len() - SHOWN_FRAMES / 2..]);
        let gap = format!("... {} more", frames.len() - SHOWN_FRAMES);
        top.iter().map(describe).chain([gap]).chain(bottom.iter().map(describe)).collect()
    }

    pub(crate) fn with_goal_stack(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.goal_stack() {
            stack if stack.is_empty() => diagnostic,
            stack => diagnostic.note(format!("goal stack, innermost first:\n{}", stack.join("\n"))),
        }
    }
}

impl Term {
    /// The other agent that a goal names as its source.
    pub(crate) fn sender(&self) -> Option<Symbol> {
        let source = self.annotation(sym::SOURCE, 1)?.args()[0].as_atom();
        source.filter(|name| ![sym::SELF, sym::PERCEPT].contains(name))
    }
}

pub(super) fn with_help(diagnostic: Diagnostic, fault: &Fault) -> Diagnostic {
    match fault.help() {
        Some(help) => diagnostic.help(help),
        None => diagnostic,
    }
}

impl Agent {
    pub(super) fn missing_plan(&self, intention: &Intention, event: &Posted) -> Fault {
        let goal = format!(
            "{}{}",
            event.kind.prefix(),
            self.freeze(event.literal.without_annotations()).brief()
        );
        let Some(key) = event.literal.predicate() else {
            return Fault::new("no_relevant", format!("`{goal}` is not a goal"));
        };
        if key == KQML_RECEIVED {
            let [sender, performative, content, _] = event.literal.args() else {
                return Fault::new("no_relevant", goal);
            };
            let message = format!(
                "no plan receives `{}` from {sender} with the performative `{performative}`",
                content.brief()
            );
            return Fault::new("no_applicable", message);
        }
        if self.library.has_relevant(event.kind, &key)
            || intention.has_sub_plan(intention.frames.len(), event.kind, &key)
        {
            return Fault::new(
                "no_applicable",
                format!(
                    "no plan for `{goal}` applies: each has another trigger or a false context"
                ),
            );
        }
        let known: Vec<_> = self
            .library
            .plans()
            .iter()
            .filter(|plan| plan.kind == event.kind)
            .filter_map(|plan| plan.predicate)
            .collect();
        let name = nearest(key.functor.as_str(), known.iter().map(|other| other.functor.as_str()));
        let fault = Fault::new("no_relevant", format!("there is no plan for `{goal}`"));
        match known.iter().find(|other| Some(other.functor.as_str()) == name) {
            Some(near) => fault.with_help(format!("there are plans for `{near}`")),
            None => fault,
        }
    }

    /// `posted` is the goal that failed, if it has no frame.
    pub(super) fn report_failure(
        &self,
        intention: &Intention,
        posted: &Term,
        fault: &Fault,
        place: Option<Place>,
        note: Option<String>,
        cx: &mut CycleContext,
    ) {
        let message =
            format!("a goal of {} failed: {} ({})", self.name, fault.message(), fault.error());
        let diagnostic =
            note.into_iter().fold(Diagnostic::warning(message).at(place), Diagnostic::note);
        let diagnostic = with_help(intention.with_goal_stack(diagnostic), fault);
        let root =
            intention.frames.first().map_or(Some(posted), |it| it.is_goal().then_some(&it.goal));
        let root = root.map(|goal| intention.machine.bindings.view(goal, Base::ZERO));
        cx.emit(match root.filter(|goal| goal.sender().is_some()) {
            Some(goal) => Effect::RequestFailed(intention.name, diagnostic, goal),
            None => Effect::Failed(intention.name, diagnostic),
        });
    }

    pub(super) fn warn_of_deadlock(&self, intention: &Intention, cx: &mut CycleContext) {
        let message = format!("{} is deadlocked: an atomic intention is suspended", self.name);
        let warning = Diagnostic::warning(message)
            .at(intention.frames.last().and_then(Frame::place))
            .note("no other intention runs before the atomic plan ends, so none can resume it")
            .help("remove `atomic` from the plan's label, or suspend after the plan has ended");
        cx.emit(Effect::Warn(intention.with_goal_stack(warning)));
    }

    /// Ends the run for a fault that no plan can handle.
    #[cold]
    pub(super) fn halt(
        &mut self,
        intention: Box<Intention>,
        fault: &Fault,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) {
        let diagnostic = Diagnostic::error(format!("{}: {}", self.name, fault.message())).at(place);
        cx.emit(Effect::Halt(with_help(intention.with_goal_stack(diagnostic), fault)));
        self.retire(intention, cx);
    }

    /// Ends the run because too much work is queued, and names the latest item.
    #[cold]
    pub(super) fn halt_for_backlog(&self, fault: &Fault, cx: &mut CycleContext) {
        let mut diagnostic = Diagnostic::error(format!("{}: {}", self.name, fault.message()));
        if let Some((_, (kind, literal, place))) = self.events.external().last() {
            diagnostic = diagnostic.at(place).note(format!(
                "the latest event is `{}{}`",
                kind.prefix(),
                literal.brief()
            ));
            let source = literal.annotation(sym::SOURCE, 1).and_then(|it| it.args()[0].as_atom());
            if let (None, Some(sender)) = (place, source) {
                return cx.emit(Effect::HaltInFlood(with_help(diagnostic, fault), sender));
            }
        } else if let Some(latest) = self.intentions.iter().next_back() {
            diagnostic =
                latest.with_goal_stack(diagnostic.at(latest.frames.last().and_then(Frame::place)));
        }
        cx.emit(Effect::Halt(with_help(diagnostic, fault)));
    }

    #[cold]
    pub(super) fn halt_for_beliefs(&self, cx: &mut CycleContext) {
        let biggest =
            self.beliefs.predicates().into_iter().max_by_key(|key| self.beliefs.of(key).count());
        let culprit = biggest.map(|key| format!(", most of them `{key}`")).unwrap_or_default();
        let fault = cx.society.limits.exceeded(Limit::Beliefs, &culprit);
        let place = biggest.and_then(|key| self.beliefs.of(&key).next()?.to_term().place());
        let diagnostic = Diagnostic::error(format!("{}: {fault}", self.name)).at(place);
        cx.emit(Effect::Halt(with_help(diagnostic, &fault)));
    }

    /// Warns about a fault that does not stop the agent, once for each location.
    #[cold]
    pub(crate) fn warn_once(
        &mut self,
        fault: &Fault,
        consequence: &str,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) {
        let warned = &mut self.cold_mut().warned;
        if warned.len() < MOST_WARNINGS && !warned.contains(&place) {
            warned.push(place);
            let diagnostic = Diagnostic::warning(format!("{}: {}", self.name, fault.message()))
                .at(place)
                .note(consequence);
            cx.emit(Effect::Warn(with_help(diagnostic, fault)));
        }
    }
}
