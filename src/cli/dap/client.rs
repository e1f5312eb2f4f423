//! What goes to the editor: responses, events, and the text of its debug console.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::Reply;
use crate::cli::{Refusal, frames};

/// More text than this is no answer to a command, and is shown as it comes.
const LONGEST_CAPTURE: usize = 1 << 20;

/// The number of the latest message.
static SEQUENCE: Mutex<u64> = Mutex::new(0);
static CAPTURED: Mutex<Option<String>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn send(mut message: Value) {
    let mut sequence = lock(&SEQUENCE);
    *sequence += 1;
    message["seq"] = json!(*sequence);
    frames::write(&message);
}

pub(super) fn event(name: &str, body: Value) {
    send(json!({ "type": "event", "event": name, "body": body }));
}

pub(super) fn respond(request: &Value, reply: Reply) {
    let mut response = json!({
        "type": "response",
        "request_seq": request["seq"].as_u64().unwrap_or(0),
        "command": request["command"].as_str().unwrap_or(""),
        "success": reply.is_ok(),
    });
    match reply {
        Ok(body) => response["body"] = body,
        Err(Refusal(errors)) => {
            let texts = Vec::from_iter(errors.iter().map(ToString::to_string));
            response["message"] = json!(texts.join("\n").trim_start_matches("error: "));
        }
    }
    send(response);
}

/// Returns the text that `work` would have shown in the console.
pub(super) fn capture<T>(work: impl FnOnce() -> T) -> (T, String) {
    *lock(&CAPTURED) = Some(String::new());
    let result = work();
    (result, lock(&CAPTURED).take().unwrap_or_default())
}

/// A category of text in the debug console.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Pane(&'static str);

impl Pane {
    pub(super) const PROGRAM: Pane = Pane("stdout");
    pub(in crate::cli) const LOG: Pane = Pane("console");
}

impl Write for Pane {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut captured, text) = (lock(&CAPTURED), String::from_utf8_lossy(bytes));
        match captured.as_mut().filter(|it| it.len() < LONGEST_CAPTURE) {
            Some(earlier) => *earlier += &text,
            None => {
                let output = captured.take().unwrap_or_default() + &text;
                event("output", json!({ "category": self.0, "output": output }));
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
