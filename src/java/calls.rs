//! Calls of internal actions and functions.
//!
//! Each exchange is a query to the world, so that it is recorded. Queries and their answers are
//! terms, and both ends of that conversion are here.

use serde_json::{Value, json};

use super::link::Link;
use super::pace::POLL;
use super::protocol::Record;
use super::{function_for, terms};
use crate::environment::{QueryError, WorldHost};
use crate::logic::BeliefBase;
use crate::term::{Symbol, Term};

pub(crate) enum Question<'a> {
    /// A stored call. One that is a whole step may wait, and needs only its first answer.
    Call { call: &'a Term, is_step: bool },
    /// The next answer of the call with this ticket.
    Next(u64),
    /// The beliefs that Java has asked for: those with this name, or all if it is empty.
    Beliefs { ticket: u64, name: &'a str, beliefs: &'a BeliefBase },
}

pub(crate) enum Outcome {
    False,
    /// A list of the values of the call's variables, and the ticket for further answers.
    Answer(Term, Option<u64>),
    /// The name of the error, and its message.
    Refused(String, String),
    /// The call goes on. The world ends it, as it would an action whose argument is this ticket.
    Pending(u64),
    Needs(String),
    /// Java has ended or failed, and the next update ends the run.
    Ended,
}

impl Question<'_> {
    fn request(&self, agent: Symbol) -> Result<Value, terms::TooDeep> {
        Ok(match *self {
            Question::Call { call, is_step } => {
                let name = call.functor().map_or("", Symbol::as_str);
                let (mode, name) = match function_for(name) {
                    Some(class) => ("function", class),
                    None => (if is_step { "step" } else { "query" }, name),
                };
                let args = call.args().iter().map(terms::json).collect::<Result<Value, _>>()?;
                Value::Array(vec![
                    "call".into(),
                    agent.as_str().into(),
                    mode.into(),
                    name.into(),
                    args,
                ])
            }
            Question::Next(ticket) => json!(["next", ticket]),
            Question::Beliefs { ticket, name, beliefs } => {
                let mut keys = beliefs.predicates();
                keys.retain(|key| name.is_empty() || key.functor.as_str() == name);
                let all = keys.iter().flat_map(|key| beliefs.of(key));
                let all = all.map(|belief| terms::json(&belief.to_term()));
                Value::Array(vec!["beliefs".into(), ticket.into(), all.flatten().collect()])
            }
        })
    }
}

/// Puts a question to Java. `serial` tells it from the agent's others at the same time, which may
/// look alike and have other answers. Also returns in how many microseconds the world needs an update.
pub(crate) fn ask(
    host: &WorldHost,
    (agent, serial, now): (Symbol, u32, u64),
    question: &Question,
) -> Result<(Outcome, Option<u64>), QueryError> {
    let request = question.request(agent).map_err(|error| error.to_string())?;
    let query = Term::list([f64::from(serial).into(), Term::string(request.to_string())]);
    let answer = host.query(agent, &query, now)?;
    let whole = |term: &Term| term.as_number().map(|number| number as u64);
    let (delay, rest) =
        answer.split_first().map_or((None, &[][..]), |(it, rest)| (whole(it), rest));
    let outcome = match rest {
        [] => Outcome::False,
        [values, ticket] if values.is_list() => Outcome::Answer(values.clone(), whole(ticket)),
        [error, message] => Outcome::Refused(error.text().into(), message.text().into()),
        [Term::Number(ticket)] => Outcome::Pending(*ticket as u64),
        [Term::String(name)] => Outcome::Needs(name.to_string()),
        _ => Outcome::Ended,
    };
    Ok((outcome, delay))
}

/// The world's end of [`ask`].
pub(super) fn answer(link: &mut Link, query: &Term) -> Vec<Term> {
    let request = query.items().find_map(Term::as_str).unwrap_or_default();
    let number = |number: Option<u64>| number.map_or(Term::Nil, |it| Term::Number(it as f64));
    let mut outcome = Vec::new();
    for record in link.exchange(request) {
        match record {
            Record::Answer(values, ticket) => outcome = vec![values.0, number(ticket)],
            Record::Refuse(error, message) => {
                outcome = vec![Term::string(error), Term::string(message)]
            }
            Record::Pending(ticket) => outcome = vec![number(Some(ticket))],
            Record::Need(name) => outcome = vec![Term::string(name)],
            other => link.backlog.push(other),
        }
    }
    let has_failed = link.backlog.iter().any(|record| matches!(record, Record::Error(..)));
    // Java reads nothing else until it has the beliefs that it needs.
    if (has_failed || !link.is_running()) && !matches!(outcome[..], [Term::String(_)]) {
        outcome = vec![Term::FALSE];
    }
    // Even a call that reports nothing may have started a thread, or changed what others perceive.
    let is_first = !std::mem::replace(&mut link.was_called, true);
    let delay = match link.backlog.is_empty() {
        true => is_first.then_some(POLL.as_micros() as u64),
        false => Some(0),
    };
    outcome.insert(0, number(delay));
    outcome
}
