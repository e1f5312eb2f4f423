//! Reading what a user writes to set a breakpoint.

use super::breakpoints::{Breakpoint, Trap};
use super::subject::Subject;
use crate::agent::Action;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Listener, Output, RunState};
use crate::syntax::parse_term;
use crate::syntax::scan::{Kind, tokens};
use crate::term::{Form, Symbol, Term, TriggerKind};

/// The words before and after a keyword such as `if`, which must stand outside all brackets.
pub(crate) fn qualified<'a>(words: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    let mut depth = 0;
    let found = tokens(words, 0).find(|token| {
        depth += i64::from(token.kind == Kind::Open) - i64::from(token.kind == Kind::Close);
        let (before, after) = (&words[..token.start], &words[token.start + token.text.len()..]);
        let stands_alone = (before.is_empty() || before.ends_with(' ')) && after.starts_with(' ');
        depth == 0 && token.text == keyword && stands_alone
    });
    match found {
        Some(token) => {
            (words[..token.start].trim(), Some(words[token.start + keyword.len()..].trim()))
        }
        None => (words, None),
    }
}

impl Breakpoint {
    /// Reads `WHERE [in AGENT] [if CONDITION]`. With a `watcher`, `WHERE` is a query, which that
    /// agent answers unless another is named. Doubts go to the listener as warnings.
    pub(super) fn parse(
        words: &str,
        watcher: Option<Symbol>,
        state: &RunState,
        listener: Listener,
    ) -> Result<Breakpoint, Diagnostic> {
        let (words, condition) = qualified(words, "if");
        let (words, agent) = qualified(words, "in");
        let condition = condition.map(parse_term).transpose()?;
        let agent = agent.map(Into::into).or(watcher);
        let line = words.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let trap = match line {
            _ if watcher.is_some() => Trap::Watch(parse_term(words.trim_start_matches('?'))?),
            Some((file, line)) => Trap::line(state, file, line)?,
            None => Trap::On(subject_of(words, state, listener)?),
        };
        if let Some(Err(unknown)) = agent.map(|name| state.agent_named(name.as_str())) {
            listener(Output::Warning(unknown.into_warning()));
        }
        Ok(Breakpoint { trap, agent, condition })
    }
}

/// What the words point at. A name that is sure to be a mistake is refused.
fn subject_of(words: &str, state: &RunState, listener: Listener) -> Result<Subject, Diagnostic> {
    let is_world_action = |literal: &Term| {
        state.society.world.as_ref().is_some_and(|world| {
            let known = world.vocabulary().actions.as_ref();
            known.is_none_or(|known| known.iter().any(|it| Some(it.name) == literal.functor()))
        })
    };
    let subject = Subject::parse(words)?;
    match &subject {
        Subject::Formula(action) if action.is_literal() && is_world_action(action) => {
            return Ok(Subject::Action(action.clone()));
        }
        Subject::Formula(_) => {
            let help = "give FILE:LINE, an event such as `+n(17)` or `+!goal`, an action, \
                        `message`, `failure` or `decision`; `:watch` takes a query";
            return Err(Diagnostic::error(format!("`{words}` is no place to stop at")).help(help));
        }
        Subject::Action(action) if action.form() == Some(Form::Action) => {
            state.internal_action(action.functor().map_or("", Symbol::as_str))?;
        }
        Subject::Event(kind @ TriggerKind::Goal, goal)
            if goal.is_literal()
                && !state.agents().any(|(_, agent)| agent.has_plan_named(*kind, goal)) =>
        {
            let doubt = format!("no agent has a plan for `+!{}` yet", goal.brief());
            listener(Output::Warning(Diagnostic::warning(doubt)));
        }
        _ => {}
    }
    Ok(subject)
}

impl RunState {
    pub(crate) fn internal_action(&self, name: &str) -> Result<&Action, Diagnostic> {
        let actions = &self.society.actions;
        Symbol::existing(name).and_then(|name| actions.get(name)).ok_or_else(|| {
            let near = actions.nearest(name).map(|near| format!("did you mean `{near}`?"));
            let help = near.as_deref().unwrap_or("type a dot and press Tab to list them");
            Diagnostic::error(format!("there is no internal action `{name}`")).help(help)
        })
    }
}
