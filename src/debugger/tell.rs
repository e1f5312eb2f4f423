//! Notes and chains of causes in words.

use super::causes::{Cause, Link, Origin};
use super::inspect::{event_text, heading, line_of};
use crate::agent::notes::Note;
use crate::term::{Symbol, TriggerKind};

impl Note {
    /// What the agent does, as the rest of a sentence. `None` for mere bookkeeping.
    pub(crate) fn in_words(&self) -> Option<String> {
        Some(match self {
            Note::Raised { kind, literal, .. } => {
                let verb = if kind.is_goal() { "posts" } else { "notices" };
                format!("{verb} {}", event_text(*kind, literal))
            }
            Note::Selected { kind, literal, plan: Some(plan), .. } => {
                format!("takes up {} with the plan {}", event_text(*kind, literal), heading(plan))
            }
            Note::Selected { kind, literal, .. } => {
                format!("has no plan that applies to {}", event_text(*kind, literal))
            }
            Note::Step { plan, index, operand, .. } => {
                format!("does {}", plan.steps[*index as usize].describe(operand))
            }
            Note::Failed { fault, .. } => format!("fails: {fault} ({})", fault.error()),
            Note::Sent(to, message) => format!(
                "sends {} {} to {}",
                message.performative,
                message.content.brief(),
                to.map_or("everybody", Symbol::as_str)
            ),
            Note::Read(message) => format!(
                "reads the message {} {} from {}",
                message.performative,
                message.content.brief(),
                message.sender
            ),
            Note::Acted(action) => format!("asks the world for {}", action.brief()),
            Note::Printed(text) => format!("prints {text:?}"),
            Note::Decided(record) => format!("decides on {}", record.winner().brief()),
            Note::Due(_) => "reaches the time set by .at".to_owned(),
            Note::Creating(name) => format!("creates {name}"),
            Note::Created(_) => "is created".to_owned(),
            Note::Killed => "is killed".to_owned(),
            Note::Typed(text) => format!("is told `{}`", text.replace('\n', " ")),
            Note::Forked { .. }
            | Note::Launched(_)
            | Note::Ended(_)
            | Note::CloseUp(_)
            | Note::Committing => return None,
        })
    }

    /// A row of a table: the round, the agent, the deed and its place.
    pub(crate) fn row(&self, round: u64, agent: Symbol) -> Option<Vec<String>> {
        let place = self.place().map(line_of).unwrap_or_default();
        Some(vec![format!("  round {round}"), place, format!("{agent} {}", self.in_words()?)])
    }
}

impl Link {
    /// Whether the next link in the chain says the same.
    fn is_implied(&self) -> bool {
        let cause = self.cause.link().map(|link| &link.happening.note);
        match (&self.happening.note, cause) {
            (Note::Raised { kind: TriggerKind::GoalFailed, .. }, Some(Note::Failed { .. })) => true,
            (Note::Raised { .. }, Some(Note::Read(_))) => true,
            (Note::Raised { kind, .. }, Some(Note::Step { .. })) => kind.is_goal(),
            (Note::Sent(..) | Note::Creating(_), Some(Note::Step { .. })) => true,
            _ => false,
        }
    }

    /// This happening and what led to it, latest first.
    pub(super) fn story(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for (index, link) in self.chain().enumerate() {
            let it = &link.happening;
            if index == 0 || !link.is_implied() {
                rows.extend(it.note.row(it.round, it.agent));
            }
            if let Cause::After(_, left_out @ 1..) = link.cause {
                rows.push(vec![
                    "  ...".to_owned(),
                    String::new(),
                    format!("{left_out} more links"),
                ]);
            }
        }
        let earliest = self.chain().last().map(|link| &link.happening.note);
        let origin = match (self.origin(), earliest) {
            (Origin::Program, Some(Note::Raised { kind: TriggerKind::Goal, .. })) => {
                "as an initial goal"
            }
            (Origin::Program, _) => "as an initial belief",
            (Origin::World, Some(Note::Created(_))) => "by the world",
            (Origin::World, _) => "as a percept from the world",
            (Origin::Prompt, _) => "at the prompt",
            (Origin::Earlier, _) => {
                "after earlier events, which `:goto` and another `:why` can reach"
            }
            (Origin::Runtime, _) => return super::columns(&rows),
        };
        if let Some(deed) = rows.last_mut().and_then(|row| row.last_mut()) {
            *deed += &format!(", {origin}");
        }
        super::columns(&rows)
    }
}
