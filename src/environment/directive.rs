//! What the world that hosts Java asks for, beyond what other worlds can.

use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::logic::End;
use crate::term::{Symbol, Term, TriggerKind};

#[derive(Clone, Debug)]
pub(crate) enum Directive {
    /// Real time has passed, and the clock must show at least this.
    Elapse(Duration),
    /// Ends the run with this exit status.
    Stop(i32),
    /// Ends the run with an error, after the effects that came before.
    Break(Diagnostic),
    Revise(Symbol, Revision),
}

/// Something to do inside an agent. The terms are stored terms.
#[derive(Clone, Debug)]
pub(crate) enum Revision {
    /// Restores the percepts that the agent has removed from its beliefs, as Jason does.
    KeepPercepts,
    Believe(Term),
    Forget(Term),
    /// Like `Believe`, without the event.
    Insert(Term, End),
    /// Like `Forget`, without the event.
    Delete(Term),
    Post(TriggerKind, Term),
    Receive {
        sender: Symbol,
        performative: Symbol,
        content: Term,
    },
    /// Sends Java the beliefs with this name.
    Show {
        ticket: u64,
        name: String,
    },
}
