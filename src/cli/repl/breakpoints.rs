//! The commands that set where a run stops.

use super::args::qualified;
use super::{Done, Repl, refuse};
use crate::cli::{Refusal, console};
use crate::debugger::{Breakpoint, Subject, Trap};
use crate::diagnostic::Diagnostic;
use crate::syntax::parse_term;
use crate::term::{Form, Symbol, Term, TriggerKind};

impl Repl<'_> {
    /// What the words of `:break` point at. A name that is sure to be a slip is refused.
    fn subject_of(&self, words: &str) -> Result<Subject, Refusal> {
        let state = self.session.state();
        let is_deed = |literal: &Term| {
            state.society.world.as_ref().is_some_and(|world| {
                let known = world.vocabulary().actions.as_ref();
                known.is_none_or(|known| known.iter().any(|it| Some(it.name) == literal.functor()))
            })
        };
        let subject = Subject::parse(words)?;
        match &subject {
            Subject::Formula(deed) if deed.is_literal() && is_deed(deed) => {
                return Ok(Subject::Action(deed.clone()));
            }
            Subject::Formula(_) => {
                let help = "give FILE:LINE, an event such as `+n(17)` or `+!goal`, an action, \
                            `message`, `failure` or `decision`; `:watch` takes a query";
                return refuse(format!("`{words}` is no place to stop at"), help);
            }
            Subject::Action(action) if action.form() == Some(Form::Action) => {
                self.internal_action(action.functor().map_or("", Symbol::as_str))?;
            }
            Subject::Event(kind @ TriggerKind::Goal, goal)
                if goal.is_literal()
                    && !state.agents().any(|(_, agent)| agent.has_plan_named(*kind, goal)) =>
            {
                let doubt = format!("no agent has a plan for `+!{}` yet", goal.brief());
                console::report(&Diagnostic::warning(doubt));
            }
            _ => {}
        }
        Ok(subject)
    }

    pub(super) fn set_breakpoint(&mut self, words: &str, is_watch: bool) -> Done {
        if words.is_empty() {
            let all =
                self.breakpoints.by_number.iter().map(|(number, it)| format!("{number}: {it}"));
            let lines: Vec<_> = all.collect();
            self.answer(if lines.is_empty() { vec!["no breakpoints".to_owned()] } else { lines });
            return Ok(());
        }
        let (words, condition) = qualified(words, "if");
        let (words, agent) = qualified(words, "in");
        let (condition, mut agent) =
            (condition.map(parse_term).transpose()?, agent.map(Into::into));
        let state = self.session.state();
        let line = words.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let trap = match line {
            _ if is_watch => {
                agent = agent.or(Some(self.agent));
                Trap::Watch(parse_term(words.trim_start_matches('?'))?)
            }
            Some((file, line)) => Trap::line(state, file, line)?,
            None => Trap::On(self.subject_of(words)?),
        };
        if let Some(Err(unknown)) = agent.map(|name: Symbol| state.agent_named(name.as_str())) {
            console::report(&unknown.into_warning());
        }
        let breakpoint = Breakpoint { trap, agent, condition };
        let text = breakpoint.to_string();
        let number = self.breakpoints.add(breakpoint);
        self.remark(format!("breakpoint {number} is set: {text}"));
        Ok(())
    }

    pub(super) fn delete(&mut self, words: &str) -> Done {
        let all = &mut self.breakpoints.by_number;
        if words.is_empty() {
            all.clear();
        } else if words.parse().ok().and_then(|number| all.remove(&number)).is_none() {
            return refuse(format!("there is no breakpoint `{words}`"), "`:break` lists them");
        }
        Ok(())
    }
}
