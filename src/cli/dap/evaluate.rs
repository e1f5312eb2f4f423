//! The debug console, which is the REPL's prompt, and the queries of watches and hovers.

use serde::Deserialize;
use serde_json::json;

use super::{Reply, Run, client, refuse};
use crate::cli::repl::is_long_command;
use crate::syntax::parse_term;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluation {
    expression: String,
    frame_id: Option<usize>,
    context: Option<String>,
}

impl Run {
    pub(super) fn evaluate(&mut self, request: Evaluation) -> Reply {
        let text = request.expression.trim();
        let frame = request.frame_id.and_then(|id| self.view.frame(id).ok());
        let agent = frame.map(|frame| frame.agent);
        let bound = frame.and_then(|it| it.values.iter().find(|(name, _)| name.as_str() == text));
        let result = match (bound, request.context.as_deref()) {
            (Some((_, value)), _) => value.clone(),
            (_, Some("hover")) => return refuse(format!("`{text}` has no value")),
            (_, Some("repl") | None) => {
                // An agent chosen with `:agent` stays until another's frame is selected.
                if let Some(agent) =
                    agent.filter(|it| self.view.addressed.replace(*it) != Some(*it))
                {
                    self.switch_to(agent);
                }
                self.command(text)?
            }
            _ => {
                let query = parse_term(text.trim_start_matches('?'))?;
                let current = self.repl.agent;
                self.repl.agent = agent.unwrap_or(current);
                let (outcome, answers) = client::capture(|| {
                    let outcome = self.repl.query(&query);
                    self.repl.console.flush();
                    outcome
                });
                self.repl.agent = current;
                outcome.map(|()| answers.trim_end().replace('\n', "; "))?
            }
        };
        Ok(json!({ "result": result.trim_end(), "variablesReference": 0 }))
    }

    /// What the REPL would print. While a command runs the program, that is shown as it comes.
    fn command(&mut self, entry: &str) -> Result<String, crate::cli::Refusal> {
        let before = self.repl.position();
        let (outcome, text) = match is_long_command(entry) {
            true => {
                let thread = self.view.thread_of(self.repl.agent);
                client::event(
                    "continued",
                    json!({ "threadId": thread, "allThreadsContinued": true }),
                );
                self.view.is_stale = true;
                (self.repl.execute(entry), String::new())
            }
            false => client::capture(|| self.repl.execute(entry)),
        };
        self.view.is_stale |= self.repl.position() != before || entry.starts_with(":open");
        outcome.map(|()| text)
    }
}
