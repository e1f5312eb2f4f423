//! The present state of agents, as plain data.

use serde::Serialize;

use crate::agent::{Agent, Frame, Intention, IntentionState};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::logic::{Base, Bindings};
use crate::plan::Plan;
use crate::runtime::RunState;
use crate::source::Files;
use crate::term::{Symbol, Term, TriggerKind};

/// For a deeper stack, only the top and bottom frames are shown.
const MOST_FRAMES: usize = 40;

#[derive(Serialize)]
pub(crate) struct AgentView {
    pub name: Symbol,
    /// `busy`, `waiting` or `idle`.
    pub status: &'static str,
    pub beliefs: usize,
    pub intentions: usize,
    pub events: usize,
    pub messages: usize,
}

#[derive(Serialize)]
pub(crate) struct IntentionView {
    pub id: u32,
    /// The end of a sentence about it, such as `waits for a reply from bob`.
    pub status: String,
    /// Innermost first.
    pub frames: Vec<FrameView>,
    /// How many frames are left out of the middle.
    pub hidden: usize,
}

#[derive(Serialize)]
pub(crate) struct FrameView {
    pub goal: String,
    /// The next or current step, with its variables' values substituted.
    pub step: Option<String>,
    /// `file:line`.
    pub place: Option<String>,
    pub source_line: Option<String>,
    pub values: Vec<(Symbol, String)>,
}

/// `file:line`.
pub(crate) fn line_of(place: Place) -> String {
    let span = place.span();
    format!("{}:{}", span.file, span.line)
}

pub(crate) fn source_line(files: &Files, place: Place) -> Option<String> {
    let span = place.span();
    let text = files.text(&span.file)?;
    Some(text.lines().nth(span.line.checked_sub(1)? as usize)?.trim().to_owned())
}

/// An event without the `source(self)` that nearly all have, and without a failure's details.
pub(crate) fn event_text(kind: TriggerKind, literal: &Term) -> String {
    let shown = match kind {
        TriggerKind::GoalFailed | TriggerKind::TestFailed => literal.without_annotations(),
        _ if literal.is_literal() => {
            literal.with_annotations(literal.annotations().without(&crate::term::Annotations::SELF))
        }
        _ => literal.clone(),
    };
    format!("{}{}", kind.prefix(), shown.brief())
}

/// A plan's trigger and context.
pub(crate) fn heading(plan: &Plan) -> String {
    let context = plan.source.as_plan().map(|parts| parts.context).filter(|it| *it != Term::TRUE);
    let context =
        context.map(|context| format!(" : {}", formula_text(&context))).unwrap_or_default();
    format!("{}{}{context}", plan.kind.prefix(), plan.trigger)
}

/// A formula as it is written, without the brackets that terms print with.
pub(crate) fn formula_text(formula: &Term) -> String {
    use crate::term::Form;
    let part = |part: &Term| match (part.form(), part.args()) {
        (Some(Form::Relation(_)), [left, right]) => {
            let relation = part.functor().map(Symbol::as_str).unwrap_or_default();
            format!("{} {} {}", left.brief(), relation.trim(), right.brief())
        }
        _ => part.brief(),
    };
    conjuncts(formula).iter().map(part).collect::<Vec<_>>().join(" & ")
}

pub(super) fn conjuncts(formula: &Term) -> Vec<Term> {
    let (mut parts, mut open) = (Vec::new(), vec![formula]);
    while let Some(formula) = open.pop() {
        match (formula.form(), formula.args()) {
            (Some(crate::term::Form::And), [left, right]) => open.extend([right, left]),
            _ => parts.push(formula.clone()),
        }
    }
    parts
}

/// The stored `pattern` instantiated by matching a stored term, if it matches.
pub(crate) fn matched(pattern: &Term, term: &Term) -> Option<Term> {
    let mut bindings = Bindings::default();
    bindings.allocate(pattern.slot_count());
    let term = bindings.import(&term.renumbered());
    bindings
        .unify(pattern, Base::ZERO, &term, Base::ZERO)
        .ok()?
        .then(|| bindings.view(pattern, Base::ZERO))
}

/// Whether a literal matches a pattern. A bare name matches that name with any arguments.
pub(crate) fn fits(pattern: &Term, literal: &Term) -> bool {
    pattern.as_atom().is_some_and(|name| literal.functor() == Some(name))
        || matched(pattern, literal).is_some()
}

impl RunState {
    pub(crate) fn agent_named(&self, name: &str) -> Result<&Agent, Diagnostic> {
        let directory = &self.society.directory;
        let found = Symbol::existing(name).and_then(|name| self.agent(directory.find(name)?));
        found.ok_or_else(|| {
            let message = format!("there is no agent called `{name}` at round {}", self.round);
            Diagnostic::error(message).help(
                match nearest(name, directory.iter().map(|(_, name)| name.as_str())) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "`:agents` lists them".to_owned(),
                },
            )
        })
    }
}

impl Agent {
    pub(crate) fn view(&self) -> AgentView {
        let intentions = self.intentions().len();
        let status = match self.is_busy() {
            true => "busy",
            false if intentions > 0 || self.next_timer().is_some() => "waiting",
            false => "idle",
        };
        AgentView {
            name: self.name,
            status,
            beliefs: self.beliefs.predicates().iter().map(|key| self.beliefs.of(key).count()).sum(),
            intentions,
            events: self.pending_events().len(),
            messages: self.mailbox.len(),
        }
    }

    /// Whether a plan for this kind of event has the literal's name.
    pub(crate) fn has_plan_named(&self, kind: TriggerKind, literal: &Term) -> bool {
        let mut plans = self.library.plans().iter().filter(|plan| plan.kind == kind);
        plans.any(|plan| plan.predicate.is_some_and(|key| Some(key.functor) == literal.functor()))
    }

    /// All facts and rules, or those that match a pattern, with collections by value.
    pub(crate) fn beliefs_like(&self, pattern: Option<&Term>) -> Vec<Term> {
        let predicates = self.beliefs.predicates();
        let all = predicates.iter().flat_map(|key| self.beliefs.of(key)).map(|it| it.to_term());
        let is_wanted = |belief: &Term| {
            let head = belief.as_rule().map_or(belief, |(head, _)| head);
            pattern.is_none_or(|pattern| fits(pattern, head))
        };
        all.filter(is_wanted).map(|belief| self.freeze(belief)).collect()
    }

    /// The events that have no plan yet, each with the intention that raised it, if one did.
    pub(crate) fn pending_events(&self) -> Vec<(String, Option<u32>)> {
        let external =
            self.external_events().map(|(kind, literal, _)| (event_text(kind, literal), None));
        let internal = self
            .intentions()
            .into_iter()
            .filter_map(|intention| Some((posted_event(intention)?, Some(intention.name.id))));
        external.chain(internal).collect()
    }

    pub(crate) fn intention_views(&self, files: &Files) -> Vec<IntentionView> {
        self.intentions().into_iter().map(|it| self.intention_view(it, files)).collect()
    }

    pub(crate) fn intention_view(&self, intention: &Intention, files: &Files) -> IntentionView {
        let frames: Vec<_> = intention.own_frames().rev().map(|(_, frame)| frame).collect();
        let hidden = frames.len().saturating_sub(MOST_FRAMES);
        let (top, rest) = frames.split_at(frames.len().min(MOST_FRAMES / 2));
        let shown = top.iter().chain(&rest[hidden..]);
        let posted = || Some(format!("awaits a plan for {}", posted_event(intention)?));
        IntentionView {
            id: intention.name.id,
            status: intention.obstacle().or_else(posted).unwrap_or("is ready".to_owned()),
            frames: shown.map(|frame| self.frame_view(intention, frame, files)).collect(),
            hidden,
        }
    }

    fn frame_view(&self, intention: &Intention, frame: &Frame, files: &Files) -> FrameView {
        let bindings = &intention.machine.bindings;
        let step = frame.current_step();
        // A finished plan may have no cells left.
        let values = step.map(|_| frame.plan.variable_values(bindings, frame.base));
        let value = |(name, value)| (name, self.freeze(value).brief());
        FrameView {
            goal: match frame.is_inline() {
                true => "{ ... }".to_owned(),
                false => event_text(frame.plan.kind, &bindings.view(&frame.goal, Base::ZERO)),
            },
            step: step.map(|step| step.describe(&bindings.view(step.heading(), frame.base))),
            place: frame.place().map(line_of),
            source_line: frame.place().and_then(|place| source_line(files, place)),
            values: values.into_iter().flatten().map(value).collect(),
        }
    }

    /// The approximate size of a copy in bytes, excluding shared data.
    pub(super) fn bytes_to_copy(&self) -> usize {
        let intention = |it: &&Intention| {
            size_of::<Intention>()
                + it.frames.len() * size_of::<Frame>()
                + it.machine.bindings.len() as usize * 2 * size_of::<Term>()
        };
        let queued = (self.mailbox.len() + self.events.len()) * size_of::<crate::agent::Message>();
        2 * size_of::<Agent>() + queued + self.intentions().iter().map(intention).sum::<usize>()
    }
}

fn posted_event(intention: &Intention) -> Option<String> {
    let IntentionState::Posted(event) = &intention.state else { return None };
    Some(event_text(event.kind, &intention.machine.bindings.view(&event.literal, Base::ZERO)))
}
