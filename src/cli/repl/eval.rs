//! Evaluating AgentSpeak typed for an agent: queries, steps, plans and whole files.

use super::args::{file_name, first_word};
use super::{Done, Repl, entry, refuse, shown};
use crate::cli::{Refusal, console};
use crate::debugger::ask::{QueryTarget, answer_text, error_of, named_variables};
use crate::debugger::{Pause, Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Ending, Listener};
use crate::syntax::parse_term;
use crate::term::{Form, Term, TriggerKind};

/// A query may have infinitely many answers.
const MOST_ANSWERS: usize = 1000;

impl Repl<'_> {
    pub(super) fn talk(&mut self, entry: &str) -> Done {
        let (text, has_dot) = entry::trimmed(entry);
        if text.is_empty() {
            return Ok(());
        } else if entry::is_source(entry) {
            let is_closed = has_dot || text.ends_with('}') && !text.contains("<-");
            return self
                .add_source(&format!("{text}{}", if is_closed && !has_dot { "" } else { "." }));
        } else if let Some(query) =
            text.strip_prefix('?').filter(|_| !entry::has_several_steps(text))
        {
            return self.query(&parse_term(query)?);
        }
        let term = parse_term(text).ok().filter(|_| !text.starts_with(['+', '-', '!']));
        let world = self.debugger.session.state().society.world.as_ref();
        let is_action =
            |term: &Term| world.is_some_and(|world| world.vocabulary().refusal(term).is_none());
        match (term.as_ref().and_then(Term::form), &term) {
            (Some(Form::And | Form::Or | Form::Not | Form::Relation(_)), Some(formula)) => {
                self.query(formula)
            }
            (Some(Form::Literal), Some(literal)) if !is_action(literal) => match has_dot {
                true => self.add_source(&format!("{text}.")),
                false => refuse(
                    format!("`{}` is not an action in this world", literal.brief()),
                    "ask with `?`, add a belief with `+`, post a goal with `!`, or see `:help`",
                ),
            },
            _ => self.perform(text),
        }
    }

    pub(in crate::cli) fn query(&mut self, formula: &Term) -> Done {
        let state = self.debugger.session.state();
        let target = QueryTarget { agent: state.agent_named(self.agent.as_str())?, state };
        let variables = named_variables(formula);
        let most = if variables.is_empty() { 1 } else { MOST_ANSWERS + 1 };
        let outcome = target.ask(formula, &Term::list(variables.iter().cloned()), most);
        let (answers, printed) = outcome.map_err(|fault| error_of(&fault))?;
        let speaker = self.agent;
        let has_plan = target.agent.has_plan_named(TriggerKind::Test, formula);
        self.answer(printed.iter().map(|line| format!("[{speaker}] {line}")));
        self.answer(
            answers.iter().take(MOST_ANSWERS).map(|answer| answer_text(&variables, answer)),
        );
        match answers.len() {
            0 => {
                self.answer(["false"]);
                if has_plan {
                    let text = formula.brief();
                    self.remark(format!("a query runs no `+?` plan; the steps `?{text}; true` do"));
                }
            }
            1..=MOST_ANSWERS => {}
            _ => self.remark(format!("there are more than these {MOST_ANSWERS} answers")),
        }
        Ok(())
    }

    /// `:all QUERY`.
    pub(super) fn query_all(&mut self, words: &str) -> Done {
        let formula = parse_term(entry::trimmed(words).0.trim_start_matches('?'))?;
        let (state, variables) = (self.debugger.session.state(), named_variables(&formula));
        let (template, mut rows) = (Term::list(variables.iter().cloned()), Vec::new());
        for (_, agent) in state.agents() {
            let left = MOST_ANSWERS + 1 - rows.len();
            let most = if variables.is_empty() { 1 } else { left };
            let outcome = QueryTarget { agent, state }.ask(&formula, &template, most);
            let (answers, _) =
                outcome.map_err(|it| error_of(&it).note(format!("in {}", agent.name)))?;
            rows.extend(
                answers.iter().map(|it| format!("{}: {}", agent.name, answer_text(&variables, it))),
            );
            if rows.len() > MOST_ANSWERS {
                break;
            }
        }
        self.answer(rows.iter().take(MOST_ANSWERS));
        match rows.len() {
            0 => self.answer(["false"]),
            1..=MOST_ANSWERS => {}
            _ => self.remark(format!("there are more than these {MOST_ANSWERS} answers")),
        }
        Ok(())
    }

    pub(super) fn perform(&mut self, text: &str) -> Done {
        let (agent, was_quiet) = (self.agent, self.debugger.session.state().is_quiet());
        let mut steps = self.change(|session, out| session.start_steps(agent, text, out))?;
        steps.repetitions().for_each(|line| self.remark(line));
        let mut stop = Stop::Paused(Pause::Arrived);
        if steps.are_awaited(self.debugger.session.state()) {
            stop = self.run_to_stop(self.limits(), Some(&mut |seen| steps.follow(seen)), false);
            if let Stop::Hit(hits) = &mut stop {
                hits.retain(|hit| hit.breakpoint.is_some());
            }
            if !steps.have_ended || matches!(&stop, Stop::Hit(hits) if !hits.is_empty()) {
                return self.report(stop);
            }
        }
        let is_held_up = steps.are_held_up(self.debugger.session.state());
        self.answer(steps.answer(self.debugger.session.state()));
        match stop {
            Stop::Hit(_) if !was_quiet => self.report(Stop::Paused(Pause::Arrived)),
            _ if is_held_up => {
                self.remark("the run is paused: `:step` or `:run` lets the agents react");
                Ok(())
            }
            _ => self.settle(was_quiet),
        }
    }

    /// After a change to a run that was idle, runs until it is idle again.
    fn settle(&mut self, was_quiet: bool) -> Done {
        let state = self.debugger.session.state();
        if let Some(ending) = state.ending.clone() {
            return self.report(Stop::Paused(Pause::Ended(ending)));
        } else if !was_quiet || state.is_quiet() {
            return Ok(());
        }
        match self.run_to_stop(self.limits(), None, false) {
            Stop::Paused(Pause::Ended(Ending::Idle)) => Ok(()),
            stop => self.report(stop),
        }
    }

    /// Makes a change to the run, and tells the user if that discards later rounds.
    fn change<T>(
        &mut self,
        edit: impl FnOnce(&mut Session, Listener) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Refusal> {
        let (round, last) = (self.debugger.session.round(), self.debugger.session.last_round());
        let result = edit(&mut self.debugger.session, &mut shown(&mut self.console))?;
        if round < last && self.debugger.session.round() > round {
            self.remark(format!("a new future begins; the old one, to round {last}, is forgotten"));
        }
        Ok(result)
    }

    fn add_source(&mut self, text: &str) -> Done {
        let (agent, was_quiet) = (self.agent, self.debugger.session.state().is_quiet());
        let warnings = self.change(|session, out| session.add_source(agent, text, out))?;
        warnings.iter().for_each(console::report);
        self.settle(was_quiet)
    }

    pub(super) fn load(&mut self, file: &str) -> Done {
        let (agent, was_quiet) = (self.agent, self.debugger.session.state().is_quiet());
        let warnings = self.change(|session, out| session.load(agent, &file_name(file), out))?;
        warnings.iter().for_each(console::report);
        self.remark(format!("{agent} has loaded {file}"));
        self.settle(was_quiet)
    }

    pub(super) fn reload(&mut self, file: &str) -> Done {
        if !file.is_empty() {
            return self.load(file);
        }
        let agent = self.agent;
        let (count, warnings) = self.change(|session, out| session.reload(agent, out))?;
        warnings.iter().for_each(console::report);
        self.remark(match count {
            0 => "no agent's source has changed".to_owned(),
            1 => "1 agent has new plans and rules".to_owned(),
            _ => format!("{count} agents have new plans and rules"),
        });
        Ok(())
    }

    pub(super) fn create(&mut self, words: &str) -> Done {
        let (name, file) = first_word(words);
        let source = (!file.is_empty()).then(|| file_name(file));
        if parse_term(name).ok().and_then(|name| name.as_atom()).is_none() {
            return refuse(
                format!("`{name}` cannot be an agent's name"),
                "start it with a small letter",
            );
        }
        let (by, was_quiet) = (self.agent, self.debugger.session.state().is_quiet());
        let name = self.change(|session, out| session.create(by, name, source.as_deref(), out))?;
        if self.debugger.session.state().agent_named(by.as_str()).is_err() {
            self.agent = name;
        }
        self.remark(format!("created {name}"));
        self.settle(was_quiet)
    }

    pub(super) fn kill(&mut self, name: &str) -> Done {
        self.change(|session, out| session.kill(name.into(), out))?;
        self.remark(format!("killed {name}"));
        let state = self.debugger.session.state();
        if let (true, Some((_, heir))) = (self.agent.as_str() == name, state.agents().next()) {
            self.agent = heir.name;
        }
        Ok(())
    }

    pub(super) fn send(&mut self, words: &str) -> Done {
        let (to, rest) = first_word(words);
        match first_word(rest) {
            (_, "") => refuse(
                "a message needs a receiver, a performative and a content",
                "write `:send bob tell open(door)`",
            ),
            (ask @ ("askOne" | "askAll"), content) => {
                self.perform(&format!(".send({to}, {ask}, {content}, Answer)"))
            }
            (performative, content) => {
                self.perform(&format!(".send({to}, {performative}, {content})"))
            }
        }
    }
}
