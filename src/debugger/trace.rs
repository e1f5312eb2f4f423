//! Trace events as JSON lines.

use std::io::{self, Write};
use std::rc::Rc;

use serde::Serialize;

use super::causes::{Cause, Causes, Link, Origin};
use super::decision::DecisionView;
use super::{Observed, Session};
use crate::agent::Message;
use crate::agent::observe::trace::{SnapshotFilter, TraceEvent, observed};
use crate::diagnostic::{Diagnostic, Place};
use crate::index::Idx;
use crate::runtime::{Bounds, Ending, Listener, RunState, Simulation};
use crate::term::{Symbol, abridged};

const HEADER: &str = r#"{"format":"tertulia-trace","version":1}"#;

/// A trace event as plain data.
#[derive(Serialize)]
pub(crate) struct Entry {
    pub id: u64,
    pub round: u64,
    /// In microseconds.
    pub time: u64,
    pub agent: Symbol,
    #[serde(flatten)]
    pub what: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    pub cause: Blame,
}

/// The id of an earlier entry, or the name of an origin.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Blame {
    Entry(u64),
    Origin(&'static str),
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum What {
    Event { event: String },
    Plan { intention: u32, event: String, plan: Option<String> },
    Step { intention: u32, step: String },
    Failure { intention: u32, error: Symbol, message: String },
    Message { to: Option<Symbol>, performative: Symbol, content: String },
    Read { from: Symbol, performative: Symbol, content: String },
    Action { action: String },
    Print { text: String },
    Decision(Box<DecisionView>),
    Timer,
    Create { name: Symbol },
    Created,
    Killed,
    Typed { text: String },
}

impl Origin {
    fn name(self) -> &'static str {
        match self {
            Origin::Program => "program",
            Origin::World => "world",
            Origin::Runtime => "runtime",
            Origin::Outside => "outside",
            Origin::Prompt => "prompt",
            Origin::Earlier => "earlier",
        }
    }
}

impl TraceEvent {
    /// Where in the source it happened.
    pub(crate) fn place(&self) -> Option<Place> {
        match self {
            TraceEvent::Selected { plan, .. } => plan.as_ref()?.source.place(),
            TraceEvent::Step { plan, index, .. } => plan.steps[index.index()].place,
            TraceEvent::Failed { place, .. } | TraceEvent::Due(place) => *place,
            _ => None,
        }
    }

    fn as_data(&self) -> Option<What> {
        Some(match self {
            TraceEvent::Raised { kind, literal, .. } => {
                What::Event { event: abridged(format_args!("{}{literal}", kind.prefix())) }
            }
            TraceEvent::Selected { intention, kind, literal, plan, .. } => What::Plan {
                intention: *intention,
                event: abridged(format_args!("{}{literal}", kind.prefix())),
                plan: plan.as_ref().map(|plan| super::inspect::heading(plan)),
            },
            TraceEvent::Step { intention, plan, index, operand, .. } => What::Step {
                intention: *intention,
                step: plan.steps[index.index()].describe(operand),
            },
            TraceEvent::Failed { intention, fault, .. } => What::Failure {
                intention: *intention,
                error: fault.error(),
                message: fault.message().to_owned(),
            },
            TraceEvent::Sent(to, Message { performative, content, .. }) => {
                What::Message { to: *to, performative: *performative, content: abridged(content) }
            }
            TraceEvent::Read(Message { sender, performative, content, .. }) => What::Read {
                from: *sender,
                performative: *performative,
                content: abridged(content),
            },
            TraceEvent::Acted(action) => What::Action { action: abridged(action) },
            TraceEvent::Printed(text) => What::Print { text: text.clone() },
            TraceEvent::Decided(record) => What::Decision(Box::new(DecisionView::of(record))),
            TraceEvent::Due(_) => What::Timer,
            TraceEvent::Creating(name) => What::Create { name: *name },
            TraceEvent::Created(_) => What::Created,
            TraceEvent::Killed => What::Killed,
            TraceEvent::Typed(text) => What::Typed { text: text.clone() },
            TraceEvent::Forked { .. }
            | TraceEvent::Launched(_)
            | TraceEvent::Narrated(_)
            | TraceEvent::Warned(_)
            | TraceEvent::Delivery(..)
            | TraceEvent::Departure(_)
            | TraceEvent::AlreadyBelieved(_)
            | TraceEvent::Ended(_)
            | TraceEvent::AgentSnapshot(_)
            | TraceEvent::Committing => return None,
        })
    }
}

impl Link {
    pub(crate) fn entry(&self) -> Option<Entry> {
        let it = &self.record;
        Some(Entry {
            id: it.id,
            round: it.round,
            time: it.time,
            agent: it.agent,
            what: it.event.as_data()?,
            place: it.event.place().map(|place| place.to_string()),
            cause: match &self.cause {
                Cause::After(link, _) => Blame::Entry(link.record.id),
                Cause::Origin(origin) => Blame::Origin(origin.name()),
            },
        })
    }
}

impl Session {
    /// Passes `reader` the trace events after round `from` and up to round `to`, without changing
    /// the session's position. From round 0 that includes the initial events.
    pub(crate) fn for_each_record(
        &mut self,
        from: u64,
        to: u64,
        filter: &SnapshotFilter,
        mut reader: impl FnMut(&Rc<Link>),
    ) -> Result<(), Diagnostic> {
        let follow = |past: &mut Session| {
            let mut causes = Causes::new(past.state(), &mut reader);
            past.replay(to, filter, |seen, state| causes.follow(seen, state, &mut reader))
        };
        self.visit(from, follow)
            .filter(|whole| *whole)
            .map(drop)
            .ok_or_else(super::why::interrupted)
    }

    /// Writes the trace of the run up to the present.
    pub(crate) fn write_trace(&mut self, out: impl Write) -> io::Result<()> {
        let mut lines = Lines::new(out);
        match self.for_each_record(
            self.first_round(),
            self.round(),
            &SnapshotFilter::default(),
            |link| lines.write(link),
        ) {
            Ok(()) => lines.finish(),
            Err(_) => Err(io::Error::other("interrupted")),
        }
    }
}

/// A writer that stops at its first error.
struct Lines<W> {
    out: W,
    result: io::Result<()>,
}

impl<W: Write> Lines<W> {
    fn new(mut out: W) -> Lines<W> {
        Lines { result: writeln!(out, "{HEADER}"), out }
    }

    fn write(&mut self, link: &Link) {
        if let (Ok(()), Some(entry)) = (&self.result, link.entry()) {
            let written = serde_json::to_writer(&mut self.out, &entry).map_err(io::Error::from);
            self.result = written.and_then(|()| self.out.write_all(b"\n"));
        }
    }

    fn finish(mut self) -> io::Result<()> {
        self.result.and_then(|()| self.out.flush())
    }
}

/// Writes the trace of a run as it executes.
pub(crate) struct Tracer<W> {
    causes: Causes,
    lines: Lines<W>,
}

impl<W: Write> Tracer<W> {
    pub(crate) fn new(state: &RunState, out: W) -> Tracer<W> {
        let mut lines = Lines::new(out);
        Tracer { causes: Causes::new(state, &mut |link| lines.write(link)), lines }
    }

    /// Like [`Simulation::advance`], with trace events counted as cycles.
    pub(crate) fn advance(
        &mut self,
        simulation: &mut Simulation,
        mut bounds: Bounds,
        listener: Listener,
    ) -> Option<Ending> {
        loop {
            let before = simulation.state.round;
            let one = Bounds { round: bounds.round.min(before + 1), ..bounds };
            let (ending, events) =
                observed(&SnapshotFilter::default(), || simulation.advance(one, listener));
            let state = &simulation.state;
            bounds.cycles = bounds.cycles.saturating_sub(events.len().max(1) as u64);
            let seen = Observed::leading_to(state, events);
            self.causes.follow(&seen, state, &mut |link| self.lines.write(link));
            if ending.is_some() || state.round == before || bounds.cycles == 0 {
                return ending;
            }
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.lines.result.is_err()
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.lines.finish()
    }
}
