//! What the bridge reports. A request is a JSON array on a line, and its reply is one of records.
//!
//! The bridge is compiled from this binary's own copy, so the protocol needs no version.

use serde::Deserialize;

use super::terms::Received;
use crate::environment::ActionId;
use crate::term::Symbol;

/// Comes before each reply. Other text is from native code that wrote to standard output.
pub(super) const MARK: u8 = 0x1e;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    // The outcome of a call. A call with none of these is false.
    /// The values of its variables, and the ticket for further answers.
    Answer(Received, Option<u64>),
    /// The name of the error, and its message.
    Refuse(String, String),
    /// It goes on, and will end with `Resume` or `Abort`.
    Pending(u64),
    /// It goes on once it has the caller's beliefs of this name.
    Need(String),

    // Actions, and calls that were pending.
    Succeed(ActionId),
    Fail(ActionId, String),
    Resume(u64, Received),
    Abort(u64, String),

    // An agent's percepts.
    Add(Symbol, Received),
    Remove(Symbol, Received),
    /// It has perceived the others again.
    Keep(Symbol),

    // An agent's mind.
    Believe(Symbol, Received),
    /// Without an event, and first or last among its kind.
    Insert(Symbol, Received, bool),
    /// Without an event.
    Delete(Symbol, Received),
    /// The trigger's prefix, such as `+!`, and its literal.
    Event(Symbol, String, Received),
    /// The receiver, the sender, the performative and the content.
    Send(Symbol, Symbol, Symbol, Received),
    /// A thread with this ticket waits for the beliefs of this name.
    Read(Symbol, u64, String),

    // The run.
    /// The name, the source, and lists of beliefs and goals.
    Create(Symbol, String, Received, Received),
    Kill(Symbol),
    Stop(i32),
    /// The speaker, who is nobody for standard output, and the text.
    Print(Symbol, String),
    Warning(String),
    /// The message and the help.
    Error(String, String),
    /// The JVM is exiting, and this is the place of the call.
    Exit(String),
    /// Whether something may happen without an agent doing anything. After a call, it only asks
    /// for an update.
    Active(bool),

    // A `GridWorldModel`.
    /// A new, empty grid of this width and height.
    Grid(u32, u32),
    /// The cell, the bit and name of a kind of object, and whether one is there.
    Cell([i32; 2], u8, String, bool),
    Body(u32, Option<[i32; 2]>),
}
