//! Formatted output, logging, and listings for debugging.

use super::arguments::Outcome;
use super::format;
use crate::agent::{Action, Call, Effect};
use crate::logic::{Answer, Fault};
use crate::term::{Symbol, Term};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".printf",
        &["(Format, Value, ...)"],
        1..=usize::MAX,
        "Writes a line in a Java format: `%s`, `%d`, `%f`, `%e`, `%g`, `%x`, `%o`, `%c` and \
         `%b`, with flags, width and precision.",
        printf,
    ),
    Action::new(
        ".puts",
        &["(String, ...)", "(String, ..., Result)"],
        1..=usize::MAX,
        "Writes a line, or makes a string, with each `#{Name}` replaced by that variable of the \
         plan.",
        puts,
    ),
    Action::new(
        ".log",
        &["(Level, Term, ...)"],
        1..=usize::MAX,
        "Writes a line if `.verbose` lets the level through: `severe` and `warning` always, \
         `fine`, `finer` and `finest` at 2, and `info` or any other name from 1.",
        log,
    ),
    Action::new(
        ".verbose",
        &["(Level)"],
        1..=1,
        "Sets how much `.log` writes for this agent: 0, 1 (at the start) or 2. At 0, `.print`, \
         `.println` and `.printf` leave out the agent's name, `.print` does not end the line, and \
         `.puts` and the listings write nothing.",
        verbose,
    ),
    Action::new(".list_rules", &[""], 0..=0, "Writes the agent's rules.", list_rules),
    Action::new(
        ".print_unifier",
        &[""],
        0..=0,
        "Writes the values of the plan's variables.",
        print_unifier,
    ),
];

/// The verbosity that agents start with.
const USUAL_VERBOSITY: u8 = 1;

impl Call<'_, '_> {
    fn verbosity(&self) -> u8 {
        self.agent.cold().and_then(|cold| cold.verbosity).unwrap_or(USUAL_VERBOSITY)
    }

    /// Answers by writing a line of the program's output, unless the verbosity is 0.
    pub(super) fn say(&mut self, line: String) -> Outcome {
        if self.verbosity() > 0 {
            self.cx.print(line);
        }
        Ok(Answer::Yes)
    }

    /// Like [`Call::say`], but at verbosity 0 it writes the bare text and then `end`.
    pub(super) fn print(&mut self, text: String, end: &str) -> Outcome {
        match self.verbosity() {
            0 => self.cx.emit(Effect::Write(text + end)),
            _ => self.cx.print(text),
        }
        Ok(Answer::Yes)
    }

    /// The concatenated texts of the arguments from `first` on.
    pub(super) fn line_from(&self, first: usize) -> Result<String, Fault> {
        (first..self.args.len())
            .try_fold(String::new(), |line, index| Ok(line + &self.text_at(index)?))
    }
}

fn printf(call: &mut Call) -> Outcome {
    let mut line = format::fill(call)?;
    if call.verbosity() > 0 {
        line.truncate(line.strip_suffix('\n').map_or(line.len(), str::len));
    }
    call.print(line, "\n")
}

fn plan_variables(call: &Call) -> Vec<(Symbol, Term)> {
    let frame = call.running.frames.iter().rfind(|frame| !frame.is_inline());
    frame.map(|frame| frame.variable_values(call.bindings)).unwrap_or_default()
}

fn puts(call: &mut Call) -> Outcome {
    let has_result = call.last() > 0 && call.args[call.last()].is_variable();
    let variables = plan_variables(call);
    let mut line = String::new();
    for index in 0..call.args.len() - usize::from(has_result) {
        let mut rest = call.string(index)?;
        while let Some((plain, (name, after))) =
            rest.split_once("#{").and_then(|(plain, inside)| Some((plain, inside.split_once('}')?)))
        {
            line += plain;
            match variables.iter().find(|(variable, _)| variable.as_str() == name) {
                Some((_, value)) => line += &call.text_of(value)?,
                None => line += name,
            }
            call.check_size(line.len())?;
            rest = after;
        }
        line += rest;
    }
    if has_result { call.give(call.last(), Term::string(line)) } else { call.say(line) }
}

fn log(call: &mut Call) -> Outcome {
    let needed = match call.text_at(0)?.to_lowercase().as_str() {
        "severe" | "warning" => 0,
        "fine" | "finer" | "finest" => 2,
        "info" => USUAL_VERBOSITY,
        _ if call.args[0].as_atom().is_some() => USUAL_VERBOSITY,
        _ => return Err(call.wrong(0, "a level such as `warning`, `info` or `fine`")),
    };
    if call.verbosity() >= needed {
        call.cx.print(call.line_from(1)?);
    }
    Ok(Answer::Yes)
}

fn verbose(call: &mut Call) -> Outcome {
    call.require_value(0)?;
    let level = u8::try_from(call.whole(0)?).ok().filter(|level| *level <= 2);
    call.agent.cold_mut().verbosity = Some(level.ok_or_else(|| call.wrong(0, "0, 1 or 2"))?);
    Ok(Answer::Yes)
}

fn list_rules(call: &mut Call) -> Outcome {
    let beliefs = call.agent.beliefs.clone();
    for predicate in beliefs.predicates() {
        for rule in beliefs.of(&predicate).filter_map(|belief| belief.rule()) {
            call.say(rule.source.unbraced().to_string())?;
        }
    }
    Ok(Answer::Yes)
}

fn print_unifier(call: &mut Call) -> Outcome {
    for (name, value) in plan_variables(call) {
        call.say(format!("{name}={}", call.printed(&value)?))?;
    }
    Ok(Answer::Yes)
}
