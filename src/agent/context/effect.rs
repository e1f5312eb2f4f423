//! What an agent asks the runtime to do.

use crate::agent::{Agent, AgentId, AuctionMessage, IntentionRef, Listing, Message, WaitId};
use crate::diagnostic::{Diagnostic, Place};
use crate::madem::Record;
use crate::term::{Symbol, Term};

/// An agent's effect on anything outside itself. Effects are applied when the round is committed.
// With a wide tag, an effect is moved in aligned pieces.
#[repr(u32)]
pub(crate) enum Effect {
    Send(AgentId, Message),
    /// To every other agent.
    Broadcast(Message),
    /// A call for bids, or a bid.
    Auction(AgentId, AuctionMessage),
    /// A group decision was made.
    Decided(Box<Record>),
    /// A warning about an invalid bid, shown only once for each clause or view.
    Blame(Term, Diagnostic),
    Print(String),
    /// Output with no name before it and no line break added.
    Write(String),
    Metric(Symbol, Measure, f64),
    /// A row for a table: a list of `Name(Value)`.
    Record(Symbol, Term, Option<Place>),
    /// The agent's new value in the census's column with this index.
    Census(u32, Option<Term>),
    /// Whether two agents are to be linked in the network.
    Link(AgentId, AgentId, bool),
    Warn(Diagnostic),
    /// A goal of this intention failed and no plan handled it, or an assertion failed.
    Failed(IntentionRef, Diagnostic),
    /// Like `Failed`, for an intention whose outermost goal came by message. Holds that goal.
    RequestFailed(IntentionRef, Diagnostic, Term),
    /// A change to the directory of services.
    List(Listing, String),
    /// A limit was hit: the run ends.
    Halt(Diagnostic),
    /// Like `Halt`, in a bid with no source location. Holds the auctioneer and the decision's
    /// number.
    HaltInBid(Diagnostic, Symbol, u32),
    /// Like `Halt`, for too many events when the latest has no source location. Holds its sender.
    HaltInFlood(Diagnostic, Symbol),
    /// An action for the environment, which replies with the same `WaitId`.
    Act(WaitId, Term),
    /// The intention that waited for this action is gone.
    Cancel(WaitId),
    /// A call has changed the world, which needs an update within so many microseconds.
    WakeWorld(u64),
    Create {
        name: Symbol,
        source: Option<Term>,
        place: Option<Place>,
    },
    /// A clone of an agent, to be added under this name.
    Adopt(Symbol, Box<Agent>, Option<Place>),
    /// A child, to be added under this name where its parent stands.
    Hatch(Symbol, Box<Agent>, Option<Place>),
    Kill {
        victim: AgentId,
        delay: u64,
    },
    Stop {
        delay: u64,
        status: i32,
    },
}

/// How a value updates a metric.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Add,
    Set,
    Sample,
}
