//! The JSON lines that pass between Tertulia and a `process` world.

use std::time::Duration;

use indexmap::IndexMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::environment::scene::SceneChange;
use crate::environment::{Action, ActionId, Audience, Context, NewAgent, Round};
use crate::syntax::{parse_term_with_json_strings, text_with_json_strings as written};
use crate::{Symbol, Term};

pub(super) const LATEST: u32 = 2;

/// Lists that nest deeper are sent as text: JSON libraries recurse.
const DEEPEST_LIST: usize = 32;

impl Term {
    /// The term as the process protocol has it: AgentSpeak, with the escapes of JSON in its strings.
    pub fn to_protocol_text(&self) -> String {
        written(self)
    }

    /// Reads a term as the process protocol has it.
    pub fn from_protocol_text(text: &str) -> Result<Term, crate::Diagnostic> {
        parse_term_with_json_strings(text)
    }
}

fn value(term: &Term, depth: usize) -> Value {
    match term.as_number() {
        Some(number) if number.fract() == 0.0 && number.abs() < 9e15 => json!(number as i64),
        Some(number) if number.is_finite() => json!(number),
        _ if term.is_list() && term.is_ground() && depth < DEEPEST_LIST => {
            term.items().map(|item| value(item, depth + 1)).collect()
        }
        _ if term.is_variable() => Value::Null,
        _ => term.as_str().map_or_else(|| json!(written(term)), |text| json!(text)),
    }
}

fn call(agent: Symbol, term: &Term) -> Value {
    let args: Vec<Value> = term.args().iter().map(|arg| value(arg, 0)).collect();
    json!({ "agent": agent, "name": term.functor(), "args": args, "text": written(term) })
}

pub(super) fn update(round: &Round) -> Value {
    let listed = |actions: &[Action]| -> Value {
        let with_id = |action: &Action| {
            let mut call = call(action.agent, &action.term);
            call["id"] = json!(action.id);
            call
        };
        actions.iter().map(with_id).collect()
    };
    json!({
        "type": "update",
        "time": round.now.as_secs_f64(),
        "joined": round.joined,
        "left": round.left,
        "actions": listed(&round.actions),
        "deferred": listed(&round.deferred),
        "cancelled": listed(&round.cancelled),
        "timers": round.timers.iter().map(written).collect::<Value>(),
        "idle": round.idle,
    })
}

pub(super) fn query(agent: Symbol, term: &Term, now: Duration) -> Value {
    let mut query = call(agent, term);
    (query["type"], query["time"]) = (json!("query"), json!(now.as_secs_f64()));
    query
}

/// A term, written as AgentSpeak in a JSON string.
pub(super) struct Written(pub Term);

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Written, D::Error> {
        let text = String::deserialize(deserializer)?;
        parse_term_with_json_strings(&text).map(Written).map_err(|error| {
            D::Error::custom(format!("`{text}` is not a term: {}", error.message()))
        })
    }
}

fn terms(written: Vec<Written>) -> Vec<Term> {
    written.into_iter().map(|term| term.0).collect()
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Seconds, String> {
        let duration = Duration::try_from_secs_f64(seconds);
        duration.map(Seconds).map_err(|_| format!("{seconds} is not a number of seconds"))
    }
}

/// Any answer, when the questions are numbered.
#[derive(Deserialize)]
pub(super) struct Numbered {
    pub number: Option<Value>,
    #[serde(flatten)]
    pub answer: IndexMap<String, Value>,
}

/// The answer to `start` and to `update`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reply {
    pub protocol: Option<u32>,
    pub effects: Vec<ReplyEffect>,
    pub scene: Vec<SceneChange>,
    pub ontology: Vec<Written>,
    pub metrics: IndexMap<String, f64>,
    pub report: Option<String>,
    pub error: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct QueryReply {
    pub answers: Vec<Written>,
    pub error: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DeliveryReply {
    pub deliver: bool,
}

/// One for each method of [`Context`].
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ReplyEffect {
    AddPercept {
        agent: Option<Symbol>,
        percept: Written,
    },
    RemovePercept {
        agent: Option<Symbol>,
        percept: Written,
    },
    SetPercept {
        agent: Option<Symbol>,
        percept: Written,
    },
    SetPercepts {
        agent: Option<Symbol>,
        name: Symbol,
        percepts: Vec<Written>,
    },
    Signal {
        agent: Option<Symbol>,
        event: Written,
    },
    Succeed {
        id: ActionId,
        result: Option<Written>,
    },
    Fail {
        id: ActionId,
        reason: String,
    },
    Defer {
        id: ActionId,
        delay: Seconds,
    },
    SetTimer {
        delay: Seconds,
        tag: Written,
    },
    CancelTimer {
        tag: Written,
    },
    WakeWhenIdle {},
    CreateAgent {
        name: Symbol,
        source: String,
        beliefs: Option<Vec<Written>>,
        goals: Option<Vec<Written>>,
    },
    RemoveAgent {
        name: Symbol,
    },
    Print {
        name: Option<Symbol>,
        text: String,
    },
    Say {
        name: Symbol,
        text: String,
    },
    Stop {},
}

impl ReplyEffect {
    /// The action that it ends.
    pub(super) fn answered(&self) -> Option<ActionId> {
        match self {
            ReplyEffect::Succeed { id, .. } | ReplyEffect::Fail { id, .. } => Some(*id),
            _ => None,
        }
    }

    pub(super) fn apply(self, context: &mut Context) {
        let to = |agent: Option<Symbol>| agent.map_or(Audience::All, Audience::Agent);
        match self {
            ReplyEffect::AddPercept { agent, percept } => context.add_percept(to(agent), percept.0),
            ReplyEffect::RemovePercept { agent, percept } => {
                context.remove_percept(to(agent), percept.0)
            }
            ReplyEffect::SetPercept { agent, percept } => context.set_percept(to(agent), percept.0),
            ReplyEffect::SetPercepts { agent, name, percepts } => {
                context.set_percepts(to(agent), name, terms(percepts));
            }
            ReplyEffect::Signal { agent, event } => context.signal(to(agent), event.0),
            ReplyEffect::Succeed { id, result: None } => context.succeed(id),
            ReplyEffect::Succeed { id, result: Some(result) } => context.succeed_with(id, result.0),
            ReplyEffect::Fail { id, reason } => context.fail(id, reason),
            ReplyEffect::Defer { id, delay } => context.defer(id, delay.0),
            ReplyEffect::SetTimer { delay, tag } => context.set_timer(delay.0, tag.0),
            ReplyEffect::CancelTimer { tag } => context.cancel_timer(tag.0),
            ReplyEffect::WakeWhenIdle {} => context.wake_when_idle(),
            ReplyEffect::CreateAgent { name, source, beliefs, goals } => {
                let mut agent = NewAgent::new(name, source);
                agent.beliefs = terms(beliefs.unwrap_or_default());
                agent.goals = terms(goals.unwrap_or_default());
                context.create_agent(agent);
            }
            ReplyEffect::RemoveAgent { name } => context.remove_agent(name),
            ReplyEffect::Print { name, text } => {
                context.print(name.unwrap_or("world".into()), text)
            }
            ReplyEffect::Say { name, text } => context.say(name, text),
            ReplyEffect::Stop {} => context.stop(),
        }
    }
}
