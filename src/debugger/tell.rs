//! Describing trace events and chains of causes in words.

use std::hash::Hash;
use std::mem::discriminant;

use rustc_hash::FxHashMap;

use super::causes::{Link, Origin, TraceRecord};
use super::inspect::{event_text, heading, line_of};
use crate::agent::observe::trace::TraceEvent;
use crate::index::Idx;
use crate::term::{Symbol, TriggerKind};

impl TraceEvent {
    /// What the agent does, worded to follow its name in a sentence. `None` for bookkeeping events.
    pub(crate) fn in_words(&self) -> Option<String> {
        Some(match self {
            TraceEvent::Raised { kind, literal, .. } => {
                let verb = if kind.is_goal() { "posts" } else { "notices" };
                format!("{verb} {}", event_text(*kind, literal))
            }
            TraceEvent::Selected { kind, literal, plan: Some(plan), .. } => {
                format!("takes up {} with the plan {}", event_text(*kind, literal), heading(plan))
            }
            TraceEvent::Selected { kind, literal, .. } => {
                format!("has no plan that applies to {}", event_text(*kind, literal))
            }
            TraceEvent::Step { plan, index, operand, .. } => {
                format!("does {}", plan.steps[index.index()].describe(operand))
            }
            TraceEvent::Failed { fault, .. } => format!("fails: {fault} ({})", fault.error()),
            TraceEvent::Sent(to, message) => format!(
                "sends {} {} to {}",
                message.performative,
                message.content.brief(),
                to.map_or("everybody", Symbol::as_str)
            ),
            TraceEvent::Read(message) => format!(
                "reads the message {} {} from {}",
                message.performative,
                message.content.brief(),
                message.sender
            ),
            TraceEvent::Acted(action) => format!("asks the world for {}", action.brief()),
            TraceEvent::Printed(text) | TraceEvent::Narrated(text) => format!("prints {text:?}"),
            TraceEvent::Decided(record) => format!("decides on {}", record.winner().brief()),
            TraceEvent::Due(_) => "reaches the time set by .at".to_owned(),
            TraceEvent::Creating(name) => format!("creates {name}"),
            TraceEvent::Created(_) => "is created".to_owned(),
            TraceEvent::Killed => "is killed".to_owned(),
            TraceEvent::Typed(text) => format!("is told `{}`", text.replace('\n', " ")),
            TraceEvent::AlreadyBelieved(literal) => {
                format!("already believes {}, so there is no event", literal.brief())
            }
            TraceEvent::Departure(words) => words.clone(),
            TraceEvent::Forked { .. }
            | TraceEvent::Launched(_)
            | TraceEvent::Warned(_)
            | TraceEvent::Delivery(..)
            | TraceEvent::Ended(_)
            | TraceEvent::AgentSnapshot(_)
            | TraceEvent::Committing => return None,
        })
    }

    /// Whether this is the sending of a message to the agent, or to everybody.
    pub(super) fn is_sent_to(&self, agent: Symbol) -> bool {
        matches!(self, TraceEvent::Sent(to, _) if to.is_none_or(|to| to == agent))
    }

    /// A row of a table: the round, the agent, what it did, and the source location.
    pub(crate) fn row(&self, round: u64, agent: Symbol) -> Option<Vec<String>> {
        let place = self.place().map(line_of).unwrap_or_default();
        Some(vec![format!("  round {round}"), place, format!("{agent} {}", self.in_words()?)])
    }
}

/// A repetitive part of a chain, which is shown collapsed.
#[derive(Default)]
struct Fold {
    rows: Vec<Vec<String>>,
    repeated: u64,
    /// The number of links dropped from a long chain.
    forgotten: u64,
}

impl Fold {
    const MOST_ROWS_SHOWN: usize = 3;

    fn into_rows(self) -> Vec<Vec<String>> {
        let remark = match self.forgotten {
            0 if self.rows.len() <= Fold::MOST_ROWS_SHOWN => return self.rows,
            0 => ", which repeat those shown",
            _ => "",
        };
        let count = self.repeated + self.forgotten;
        vec![vec!["  ...".to_owned(), String::new(), format!("{count} more links{remark}")]]
    }
}

impl Link {
    /// Whether the next link in the chain says the same.
    fn is_implied(&self) -> bool {
        let cause = self.cause.link().map(|link| &link.record.event);
        match (&self.record.event, cause) {
            (
                TraceEvent::Raised { kind: TriggerKind::GoalFailed, .. },
                Some(TraceEvent::Failed { .. }),
            ) => true,
            (TraceEvent::Raised { .. }, Some(TraceEvent::Read(_))) => true,
            (TraceEvent::Raised { kind, .. }, Some(TraceEvent::Step { .. })) => kind.is_goal(),
            (TraceEvent::Sent(..) | TraceEvent::Creating(_), Some(TraceEvent::Step { .. })) => true,
            _ => false,
        }
    }

    /// A key that stays the same across iterations of a loop.
    fn role(&self) -> impl Eq + Hash {
        let TraceRecord { agent, event, .. } = &*self.record;
        let name = match event {
            TraceEvent::Raised { literal, .. } | TraceEvent::Selected { literal, .. } => {
                literal.functor()
            }
            TraceEvent::Sent(_, message) | TraceEvent::Read(message) => message.content.functor(),
            _ => None,
        };
        let place = event.place().map(|it| it.span()).map(|it| (it.file, it.line, it.column));
        (*agent, discriminant(event), name, place)
    }

    /// A row for each link of the chain, but only the first and last iterations of a loop.
    fn rows(&self) -> Vec<Vec<String>> {
        let mut extents = FxHashMap::default();
        for (index, link) in self.chain().enumerate() {
            extents.entry(link.role()).or_insert([index; 2])[1] = index;
        }
        let (mut rows, mut fold) = (Vec::new(), Fold::default());
        for (index, link) in self.chain().enumerate() {
            let it = &link.record;
            let row = it.event.row(it.round, it.agent).filter(|_| index == 0 || !link.is_implied());
            if row.is_some() && extents[&link.role()].contains(&index) {
                rows.extend(std::mem::take(&mut fold).into_rows());
                rows.extend(row);
            } else {
                fold.repeated += 1;
                fold.rows.extend(row);
            }
            fold.forgotten += link.left_out();
        }
        rows.extend(fold.into_rows());
        rows
    }

    /// A sentence about the message by which this agent was given the goal that led here, if it was.
    pub(super) fn request(&self) -> Option<String> {
        let mut own = self.chain().take_while(|link| link.record.agent == self.record.agent);
        own.find_map(|link| match &link.record.event {
            TraceEvent::Read(message) if message.performative == crate::term::sym::ACHIEVE => {
                let place = link.chain().take(3).find_map(|link| link.record.event.place());
                let line = place.map(|place| format!(" at {}", line_of(place))).unwrap_or_default();
                let (goal, sender) = (message.content.brief(), message.sender);
                Some(format!("it comes from the goal {goal}, which {sender} sent{line}"))
            }
            _ => None,
        })
    }

    /// This trace event and its causes, latest first.
    pub(super) fn story(&self) -> Vec<String> {
        let mut rows = self.rows();
        let earliest = self.chain().last().map(|link| &link.record.event);
        let origin = match (self.origin(), earliest) {
            (Origin::Program, Some(TraceEvent::Raised { kind: TriggerKind::Goal, .. })) => {
                "as an initial goal"
            }
            (Origin::Program, _) => "as an initial belief",
            (Origin::World, Some(TraceEvent::Created(_))) => "by the world",
            (Origin::World, _) => "as a percept from the world",
            (Origin::Outside, _) => "from outside this node",
            (Origin::Prompt, _) => "at the prompt",
            (Origin::Earlier, _) => {
                "after earlier events, which `:goto` and another `:why` can reach"
            }
            (Origin::Runtime, _) => return super::columns(&rows),
        };
        if let Some(description) = rows.last_mut().and_then(|row| row.last_mut()) {
            *description += &format!(", {origin}");
        }
        super::columns(&rows)
    }
}
