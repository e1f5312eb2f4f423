//! What a user can refer to in a run, for a breakpoint or a "why" question.

use super::ask::{Values, named_variables, values_of};
use super::causes::Link;
use super::inspect::{formula_text, matched};
use crate::agent::Message;
use crate::agent::observe::trace::TraceEvent;
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::syntax::{parse_term, parse_trigger};
use crate::term::{Form, StepKind, Term, TriggerKind, VarSlot, sym};

#[derive(Clone)]
pub(crate) enum Subject {
    Event(TriggerKind, Term),
    /// An internal action, or one in the world.
    Action(Term),
    /// The sending of a message with this content.
    Message(Term),
    /// A failure with this `error(...)`.
    Failure(Term),
    /// A decision with this number or this winner.
    Decision(Term),
    /// A belief or a query, which is about the present and matches no trace event.
    Formula(Term),
    /// Any step.
    Step,
}

impl Subject {
    pub(crate) fn parse(text: &str) -> Result<Subject, Diagnostic> {
        let text = text.trim().trim_end_matches('.');
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let pattern = || match rest.trim() {
            "" => Ok(Term::Variable(VarSlot(0), sym::ANONYMOUS)),
            rest => parse_term(rest),
        };
        let event = |text: &str| {
            let trigger = parse_trigger(text)?;
            let parts = trigger.as_trigger().map(|(kind, it)| Subject::Event(kind, it.clone()));
            parts.ok_or_else(|| Diagnostic::error(format!("`{text}` is not an event")))
        };
        match (word, word.chars().next()) {
            (_, None) => Ok(Subject::Step),
            ("action", _) => pattern().map(Subject::Action),
            ("message", _) => pattern().map(Subject::Message),
            ("failure", _) => pattern().map(Subject::Failure),
            ("decision", _) => pattern().map(Subject::Decision),
            ("belief", _) if !rest.is_empty() => pattern().map(Subject::Formula),
            (_, Some('!')) => event(&format!("+!{}", text.trim_start_matches('!'))),
            (_, Some('+' | '-' | '^')) => event(text),
            (_, Some('?')) => parse_term(&text[1..]).map(Subject::Formula),
            _ => parse_term(text).map(|term| match term.form() {
                Some(Form::Action) => Subject::Action(term),
                _ => Subject::Formula(term),
            }),
        }
    }

    /// Its name without an article, such as `event +open` or `decision`.
    pub(crate) fn noun(&self) -> String {
        let kind_of = |name: &str, pattern: &Term| match pattern {
            Term::Variable(..) => name.to_owned(),
            _ => format!("{name} {}", pattern.brief()),
        };
        match self {
            Subject::Action(pattern) => kind_of("action", pattern),
            Subject::Message(pattern) => kind_of("message", pattern),
            Subject::Failure(pattern) => kind_of("failure", pattern),
            Subject::Decision(pattern) => kind_of("decision", pattern),
            Subject::Event(kind, pattern) => format!("event {}{}", kind.prefix(), pattern.brief()),
            Subject::Formula(formula) => formula_text(formula),
            Subject::Step => "step".to_owned(),
        }
    }

    /// The values of the pattern's variables, if the trace event is about this subject.
    pub(super) fn matches(&self, event: &TraceEvent) -> Option<Values> {
        match (self, event) {
            (Subject::Event(wanted, pattern), TraceEvent::Raised { kind, literal, .. })
                if wanted == kind =>
            {
                values_for(pattern, literal)
            }
            (Subject::Action(pattern), TraceEvent::Acted(action)) => values_for(pattern, action),
            (Subject::Action(pattern), TraceEvent::Step { plan, index, operand, .. })
                if plan.steps[index.index()].kind == StepKind::Do
                    && operand.form() == Some(Form::Action)
                    && !pattern.is_variable() =>
            {
                values_for(pattern, operand)
            }
            (Subject::Message(pattern), TraceEvent::Sent(_, message)) => {
                values_in(pattern, message)
            }
            (Subject::Failure(pattern), TraceEvent::Failed { fault, .. }) => {
                values_for(pattern, &fault.error().into())
            }
            (Subject::Decision(pattern), TraceEvent::Decided(record)) => {
                let by_number = pattern.as_number() == Some(record.id.into());
                values_for(pattern, record.winner()).or(by_number.then(Vec::new))
            }
            (Subject::Step, TraceEvent::Step { .. }) => Some(Vec::new()),
            _ => None,
        }
    }

    /// Whether the trace event is the reading of a message that this subject is about.
    pub(super) fn is_read_in(&self, event: &TraceEvent) -> bool {
        match (self, event) {
            (Subject::Message(pattern), TraceEvent::Read(it)) => values_in(pattern, it).is_some(),
            _ => false,
        }
    }

    /// Whether the link is this belief change or this message, in a case where it raised no event.
    pub(super) fn is_repeated_in(&self, link: &Link) -> bool {
        let TraceEvent::AlreadyBelieved(literal) = &link.record.event else { return false };
        match self {
            Subject::Event(TriggerKind::Added, pattern) => values_for(pattern, literal).is_some(),
            _ => link.cause.link().is_some_and(|cause| self.is_read_in(&cause.record.event)),
        }
    }
}

fn values_in(pattern: &Term, message: &Message) -> Option<Values> {
    let by_performative = pattern.as_atom() == Some(message.performative);
    values_for(pattern, &message.content).or(by_performative.then(Vec::new))
}

fn values_for(pattern: &Term, term: &Term) -> Option<Values> {
    if pattern.is_literal() && pattern.functor() != term.functor() {
        return None;
    } else if pattern.as_atom().is_some() && pattern.functor() == term.functor() {
        return Some(Vec::new());
    }
    let variables = named_variables(pattern);
    let with_list = |term: &Term, list| Term::compound("with", [term.clone(), list]);
    let any_list = Term::Variable(VarSlot(u32::MAX), sym::ANONYMOUS);
    let pattern = with_list(pattern, Term::list(variables.iter().cloned()));
    Some(values_of(&variables, &matched(&pattern, &with_list(term, any_list))?.args()[1]))
}
