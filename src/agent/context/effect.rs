//! What an agent asks the runtime to do.

use crate::agent::{Agent, AgentId, AuctionMessage, IntentionRef, Listing, Message, WaitId};
use crate::diagnostic::{Diagnostic, Place};
use crate::madem::Record;
use crate::term::{Symbol, Term};

/// What an agent does to the outside. Effects take place when the round is committed.
pub(crate) enum Effect {
    Send(AgentId, Message),
    /// To every other agent.
    Broadcast(Message),
    /// A call for bids, or a bid.
    Auction(AgentId, AuctionMessage),
    /// A group decision was made.
    Decided(Box<Record>),
    /// A warning about a bad bid, unless this clause or view has had one.
    Blame(Term, Diagnostic),
    Print(String),
    Metric(Symbol, Measure, f64),
    Warn(Diagnostic),
    /// A goal of this intention failed and no plan handled it, or an assertion did.
    Failed(IntentionRef, Diagnostic),
    /// A change to the directory of services.
    List(Listing, String),
    /// A limit was hit: the run ends.
    Halt(Diagnostic),
    /// The same in a bid with no source of its own, for this auctioneer's decision of this number.
    HaltInBid(Diagnostic, Symbol, u32),
    /// The same for too many events, the latest of which has no place and came from this agent.
    HaltInFlood(Diagnostic, Symbol),
    /// An action for the environment, which answers by the ticket.
    Act(WaitId, Term),
    /// The intention that waited for this action is gone.
    Cancel(WaitId),
    Create {
        name: Symbol,
        source: Option<Term>,
        place: Option<Place>,
    },
    /// A copy of an agent, to live under this name.
    Adopt(Symbol, Box<Agent>, Option<Place>),
    Kill {
        victim: AgentId,
        delay: u64,
    },
    Stop {
        delay: u64,
        status: i32,
    },
}

/// How a number enters a metric.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Add,
    Set,
    Sample,
}
