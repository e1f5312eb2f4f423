//! The JSON that nodes and clients exchange. `docs/wire-format.md` describes it.

use serde::{Deserialize, Serialize};

use crate::agent::{Message, MessageRole};
use crate::runtime::worlds::{packed, unpacked};
use crate::syntax::{parse_term_with_json_strings, text_with_json_strings};
use crate::term::{Form, Symbol, Term};

pub(crate) const VERSION: u32 = 1;

/// In bytes. With its envelope, a line fits in the largest message that NATS takes by default.
pub(crate) const LONGEST_LINE: usize = 1_000_000;

/// Whether a name can be that of a society, a node or a client, and so part of a subject.
pub(crate) fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
}

/// What one node tells another.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::runtime) enum Line {
    Message(Letter),
    /// A client's message, passed on by the node that it was sent to.
    Relayed(Letter),
    Unanswered {
        from: Symbol,
        to: Symbol,
        ask: u64,
        reason: String,
    },
    Call {
        from: Symbol,
        decision: u32,
        views: Vec<Symbol>,
        options: Written,
        voters: Vec<(Symbol, u32)>,
    },
    Bid {
        to: Symbol,
        decision: u32,
        voter: u32,
        utilities: Option<Vec<(usize, f64)>>,
    },
    Created(Symbol),
    Killed(Symbol),
    Offer {
        agent: Symbol,
        service: String,
    },
    Withdraw {
        agent: Symbol,
        service: String,
    },
    Kill {
        agent: Symbol,
        delay: u64,
    },
    Stop {
        delay: u64,
        status: i32,
    },
}

/// A message. Only one to or from a client has a version of its own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::runtime) struct Letter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    pub from: Symbol,
    /// `None` for a broadcast.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Symbol>,
    pub performative: Symbol,
    pub content: Written,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<u64>,
}

/// A term as text or, if no text would be read as the same term, as the list of its nodes.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a term must be AgentSpeak in a JSON string")]
pub(in crate::runtime) enum Written {
    Text(String),
    Nodes(Term),
}

pub(super) fn too_long() -> String {
    format!("it is longer than {LONGEST_LINE} bytes")
}

impl Written {
    /// A term that shares its parts may be far longer as text than it is in memory.
    fn text(term: &Term) -> Result<String, String> {
        let name = |part: &Term| part.as_atom().map(Symbol::as_str).map(str::len);
        let bytes = |part: &Term| part.as_str().map(str::len).or(name(part)).unwrap_or(0) + 1;
        let mut parts = term.subterms(|_| true);
        let room = parts.try_fold(2 * LONGEST_LINE, |room, part| room.checked_sub(bytes(part)));
        room.map(|_| text_with_json_strings(term)).ok_or_else(too_long)
    }

    pub(super) fn exactly(term: &Term) -> Result<Written, String> {
        let text = Written::text(term)?;
        let is_same = |read: Term| read == *term || read.renumbered() == term.renumbered();
        Ok(match parse_term_with_json_strings(&text).is_ok_and(is_same) {
            true => Written::Text(text),
            false => Written::Nodes(term.clone()),
        })
    }

    pub(super) fn read(&self) -> Result<Term, String> {
        match self {
            Written::Text(text) => parse_term_with_json_strings(text)
                .map_err(|error| format!("its content is not a term: {}", error.message())),
            Written::Nodes(term) => {
                let mut parts = term.subterms(|_| true);
                match parts.any(|part| part.form() == Some(Form::Handle)) {
                    true => Err("it refers to a collection of another agent".to_owned()),
                    false => Ok(term.renumbered()),
                }
            }
        }
    }
}

impl Letter {
    fn new(to: Option<Symbol>, message: &Message, content: Written) -> Letter {
        let (id, ask, answers) = match message.role {
            MessageRole::Notice(id) => (Some(id), None, None),
            MessageRole::Question(wait_id) => (None, Some(packed(wait_id)), None),
            MessageRole::Reply(wait_id) => (None, None, Some(packed(wait_id))),
        };
        let Message { sender: from, performative, .. } = *message;
        Letter { version: None, from, to, performative, content, id, ask, answers }
    }

    pub(super) fn for_node(to: Option<Symbol>, message: &Message) -> Result<Letter, String> {
        Ok(Letter::new(to, message, Written::exactly(&message.content)?))
    }

    pub(super) fn for_client(to: Symbol, message: &Message) -> Result<Letter, String> {
        let content = Written::Text(Written::text(&message.content)?);
        Ok(Letter { version: Some(VERSION), ..Letter::new(Some(to), message, content) })
    }

    /// An error says what is wrong with it.
    pub(super) fn from_client(text: &str) -> Result<Letter, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        // serde would also accept a JSON array as the fields in order.
        if !text.trim_start().starts_with('{') {
            return Err("it is not a JSON object".to_owned());
        }
        match serde_json::from_str::<Versioned>(text).map_err(|it| it.to_string())?.version {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!("it has wire version {other}, and this node speaks {VERSION}"));
            }
            None => return Err(format!("it lacks `\"version\": {VERSION}`")),
        }
        match serde_json::from_str(text).map_err(|it| it.to_string())? {
            Letter { to: None, .. } => Err("it lacks `to`".to_owned()),
            Letter { content: Written::Nodes(_), .. } => {
                Err("its content is not a string".to_owned())
            }
            letter => Ok(letter),
        }
    }

    pub(super) fn message(&self) -> Result<Message, String> {
        let role = match (self.ask, self.answers) {
            (Some(_), Some(_)) => return Err("it has both `ask` and `answers`".to_owned()),
            (Some(ask), None) => MessageRole::Question(unpacked(ask)),
            (None, Some(ask)) => MessageRole::Reply(unpacked(ask)),
            (None, None) => MessageRole::Notice(self.id.unwrap_or(0)),
        };
        let content = self.content.read()?;
        Ok(Message { sender: self.from, performative: self.performative, content, role })
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String, String> {
    let json = serde_json::to_string(value).map_err(|error| error.to_string())?;
    if json.len() > LONGEST_LINE { Err(too_long()) } else { Ok(json) }
}
