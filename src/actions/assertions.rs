//! Interpreter support for the assertions in stdlib/test_assert.asl.

use super::arguments::Outcome;
use crate::agent::{Action, Call, Effect, Frame};
use crate::diagnostic::Diagnostic;
use crate::logic::Answer;
use crate::source::STDLIB;

pub(super) const ACTIONS: &[Action] = &[Action::new(
    ".assertion_failed",
    &["(Message, Term, ...)"],
    1..=usize::MAX,
    "Reports a failed assertion and lets the plan go on. Each `%s` in the message shows the \
         next term.",
    assertion_failed,
)];

fn assertion_failed(call: &mut Call) -> Outcome {
    let mut terms =
        call.args[1..].iter().map(|term| format!("`{}`", call.agent.freeze(term.clone()).brief()));
    let template = call.text_at(0)?;
    let mut pieces = template.split("%s");
    let mut message = format!("assertion failed: {}", pieces.next().unwrap_or_default());
    for piece in pieces {
        message += terms.next().as_deref().unwrap_or("%s");
        message += piece;
    }
    let mut places = call.running.frames.iter().rev().filter_map(Frame::place);
    let place = places.find(|place| !place.span().file.starts_with(STDLIB));
    call.cx.emit(Effect::Failed(call.running.intention, Diagnostic::error(message).at(place)));
    Ok(Answer::Yes)
}
