//! The debug console, which is the REPL's prompt, and the queries of watches and hovers.

use serde::Deserialize;
use serde_json::json;

use super::{Reply, Run, client, refuse};
use crate::cli::repl::is_long_command;
use crate::diagnostic::Diagnostic;
use crate::syntax::parse_term;
use crate::term::{Form, Symbol, Term};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluation {
    expression: String,
    frame_id: Option<usize>,
    context: Option<String>,
}

/// Whether an entry of the console is a query with one of the frame's bound variables.
fn asks_about(entry: &str, values: &[(Symbol, String)]) -> bool {
    let is_bound = |(_, name)| values.iter().any(|(own, _)| *own == name);
    parse_term(entry.trim_start_matches('?')).is_ok_and(|query| {
        matches!(
            query.form(),
            Some(Form::Literal | Form::Relation(_) | Form::And | Form::Or | Form::Not)
        ) && query.variables().any(is_bound)
    })
}

/// The query with the frame's values, as they are shown, in place of its variables.
fn in_frame(query: &Term, values: &[(Symbol, String)]) -> Result<Term, Diagnostic> {
    let used = values.iter().filter(|(name, _)| query.variables().any(|(_, own)| own == *name));
    let read = |(name, shown): &(Symbol, String)| match parse_term(shown) {
        Ok(value) => Ok((*name, value)),
        Err(_) => Err(Diagnostic::error(format!("the value of `{name}` cannot be put in a query"))),
    };
    let values: Vec<_> = used.map(read).collect::<Result<_, _>>()?;
    Ok(crate::debugger::ask::with_values(query, &values).renumbered())
}

impl Run {
    pub(super) fn evaluate(&mut self, request: Evaluation) -> Reply {
        let text = request.expression.trim();
        let frame = request.frame_id.and_then(|id| self.view.frame(id).ok());
        let agent = frame.map(|frame| frame.agent);
        let bound = frame.and_then(|it| it.values.iter().find(|(name, _)| name.as_str() == text));
        let values = frame.map_or(Vec::new(), |it| it.values.clone());
        let result = match (bound, request.context.as_deref()) {
            (Some((_, value)), _) => value.clone(),
            (_, Some("hover")) => return refuse(format!("`{text}` has no value")),
            (_, Some("repl") | None) if !asks_about(text, &values) => {
                // An agent chosen with `:agent` stays until another's frame is selected.
                if let Some(agent) =
                    agent.filter(|it| self.view.addressed.replace(*it) != Some(*it))
                {
                    self.switch_to(agent);
                }
                self.command(text)?
            }
            _ => {
                let query = in_frame(&parse_term(text.trim_start_matches('?'))?, &values)?;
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
