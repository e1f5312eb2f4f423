//! Breakpoints and watches, and matching them against the trace events of a round.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Observed;
use super::ask::{QueryTarget, Values, answer_text, named_variables, values_text, with_values};
use super::causes::queued_events;
use super::inspect::formula_text;
use super::subject::Subject;
use crate::agent::Agent;
use crate::agent::observe::trace::{SnapshotFilter, TraceEvent};
use crate::diagnostic::{Diagnostic, Location, Place};
use crate::plan::Plan;
use crate::runtime::RunState;
use crate::term::{Symbol, Term};

/// A watch compares no more answers than this.
const MOST_ANSWERS: usize = 1000;
const MOST_ANSWERS_SHOWN: usize = 5;

pub(crate) enum Trap {
    /// Before the first step on a line of a file.
    Line(Arc<str>, u32),
    /// After the round in which this happens.
    On(Subject),
    /// After a round that changes the answers to a query.
    Watch(Term),
}

pub(crate) struct Breakpoint {
    pub trap: Trap,
    /// `None` for every agent.
    pub agent: Option<Symbol>,
    pub condition: Option<Term>,
}

/// Something that an agent did or is about to do, at which a debugger has stopped.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The number of the breakpoint, if it was one.
    pub(crate) breakpoint: Option<usize>,
    pub(crate) agent: Symbol,
    pub(crate) intention: Option<u32>,
    /// What the agent did or is about to do, worded to follow its name in a sentence.
    pub(crate) description: String,
    pub(crate) place: Option<Place>,
    /// Whether to stop before the round rather than after it.
    pub(crate) is_ahead: bool,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    pub by_number: BTreeMap<usize, Breakpoint>,
    last_number: usize,
}

/// The breakpoints being checked during a run, with the latest answers to each watch.
pub(super) struct BreakpointChecker<'a> {
    breakpoints: &'a Breakpoints,
    answers: BTreeMap<usize, Vec<String>>,
    /// Hits on the initial events, which no round raises. They stop the run before its first round.
    initial: Vec<Hit>,
}

impl Hit {
    /// The number of the breakpoint, if it was one that stopped the run.
    pub fn breakpoint(&self) -> Option<usize> {
        self.breakpoint
    }

    /// The agent that caused the stop.
    pub fn agent(&self) -> Symbol {
        self.agent
    }

    /// What the agent did or is about to do, worded to follow its name. The wording may change.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The step or plan concerned, if there is one.
    pub fn location(&self) -> Option<Location> {
        self.place.map(Place::location)
    }

    pub(crate) fn of(agent: Symbol, event: &TraceEvent) -> Hit {
        let intention = match event {
            TraceEvent::Step { intention, .. } | TraceEvent::Failed { intention, .. } => {
                Some(*intention)
            }
            TraceEvent::Raised {
                route: crate::agent::observe::trace::Route::Within(intention),
                ..
            } => Some(*intention),
            _ => None,
        };
        let description = event.in_words().unwrap_or_default();
        Hit {
            breakpoint: None,
            agent,
            intention,
            description,
            place: event.place(),
            is_ahead: false,
        }
    }

    /// A stop before the step of this trace event.
    pub(super) fn ahead_of(agent: Symbol, event: &TraceEvent) -> Hit {
        let hit = Hit::of(agent, event);
        Hit {
            description: hit.description.replacen("does", "is about to do", 1),
            is_ahead: true,
            ..hit
        }
    }
}

/// A sentence for people, whose wording may change.
impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.breakpoint.iter().try_for_each(|number| write!(f, "breakpoint {number}: "))?;
        write!(f, "{} {}", self.agent, self.description)
    }
}

impl Trap {
    /// The first line with a step, at or after this one, in the file whose path ends with `name`.
    pub(crate) fn line(state: &RunState, name: &str, line: u32) -> Result<Trap, Diagnostic> {
        let files = state.society.files.given_out();
        let ending = format!("/{}", name.trim_start_matches("./"));
        let fitting = |name: &str| files.iter().find(|file| *file.name == *name);
        let file = fitting(&ending[1..])
            .or_else(|| files.iter().find(|file| file.name.ends_with(&ending)));
        let file = match file {
            Some(file) => file.clone(),
            None => state.society.files.find(name, None).map_err(|_| {
                let names: Vec<&str> = files.iter().map(|file| &*file.name).collect();
                Diagnostic::error(format!("the program has no file `{name}`"))
                    .help(format!("its files are: {}", names.join(", ")))
            })?,
        };
        let mut seen = FxHashSet::default();
        let libraries = state.agents().map(|(_, agent)| &agent.library);
        let libraries = libraries.filter(|library| seen.insert(triomphe::Arc::as_ptr(library)));
        let mut plans: Vec<&Plan> =
            libraries.flat_map(|it| it.plans()).map(|plan| &**plan).collect();
        let mut lines = Vec::new();
        while let Some(plan) = plans.pop() {
            plans.extend(plan.scope.iter().flat_map(|scope| &scope.sub_plans).map(|plan| &**plan));
            let spans = plan.steps.iter().filter_map(|step| step.place).map(Place::span);
            lines.extend(spans.filter(|span| span.file == file.name).map(|span| span.line));
        }
        // No agent runs the file yet, so the line cannot be checked for steps.
        if lines.is_empty() && line as usize <= file.text.lines().count() {
            lines.push(line);
        }
        let found = lines.into_iter().filter(|own| *own >= line).min();
        found.map(|line| Trap::Line(file.name.clone(), line)).ok_or_else(|| {
            Diagnostic::error(format!("`{}` has no step on line {line} or after it", file.name))
        })
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.trap {
            Trap::Line(file, line) => write!(f, "{file}:{line}")?,
            Trap::On(subject) => write!(f, "any {}", subject.noun())?,
            Trap::Watch(query) => write!(f, "watch {}", formula_text(query))?,
        }
        self.agent.iter().try_for_each(|agent| write!(f, " in {agent}"))?;
        self.condition.iter().try_for_each(|condition| write!(f, " if {}", formula_text(condition)))
    }
}

impl Breakpoints {
    pub(crate) fn add(&mut self, breakpoint: Breakpoint) -> usize {
        self.last_number += 1;
        self.by_number.insert(self.last_number, breakpoint);
        self.last_number
    }

    pub(super) fn filter(&self) -> SnapshotFilter {
        let lines = self.by_number.values().filter_map(|breakpoint| match &breakpoint.trap {
            Trap::Line(file, line) => Some((file.clone(), *line)),
            _ => None,
        });
        SnapshotFilter { lines: lines.collect(), ..SnapshotFilter::default() }
    }

    pub(super) fn checker(&self, state: &RunState) -> BreakpointChecker<'_> {
        let answers = self.by_number.iter().map(|(number, it)| (*number, it.answers(state)));
        let initial =
            self.by_number.iter().filter(|_| state.round == 0).filter_map(|(number, it)| {
                let hit = state.agents().find_map(|(_, agent)| it.find_at_birth(agent, state))?;
                Some(Hit { breakpoint: Some(*number), is_ahead: true, ..hit })
            });
        BreakpointChecker {
            breakpoints: self,
            answers: answers.collect(),
            initial: initial.collect(),
        }
    }
}

fn living(state: &RunState, name: Symbol) -> Option<&Agent> {
    state.agent(state.society.directory.find(name)?)
}

/// Whether no other step of the plan starts further left on the same line.
fn opens_line(plan: &Plan, place: Place) -> bool {
    let own = place.span();
    let mut spans = plan.steps.iter().filter_map(|step| step.place).map(Place::span);
    !spans.any(|span| span.line == own.line && span.column < own.column)
}

impl Breakpoint {
    /// The answers to a watch, as text.
    fn answers(&self, state: &RunState) -> Vec<String> {
        let (Trap::Watch(query), Some(agent)) =
            (&self.trap, self.agent.and_then(|it| living(state, it)))
        else {
            return Vec::new();
        };
        let variables = named_variables(query);
        let template = Term::list(variables.iter().cloned());
        let describe = |answer: &Term| answer_text(&variables, answer);
        match (QueryTarget { agent, state }).ask(query, &template, MOST_ANSWERS) {
            Ok((answers, _)) => answers.iter().map(describe).collect(),
            Err(fault) => vec![format!("an error: {fault}")],
        }
    }

    /// The hit, if the condition holds. A condition that raises an error also stops the run, with a
    /// message.
    fn confirm(
        &self,
        mut hit: Hit,
        agent: Option<&Agent>,
        values: &Values,
        state: &RunState,
    ) -> Option<Hit> {
        let Some(condition) = &self.condition else { return Some(hit) };
        match (QueryTarget { agent: agent?, state })
            .first(&with_values(condition, values), &Term::Nil)
        {
            Ok(answer) => answer.map(|_| hit),
            Err(fault) => {
                hit.description += &format!(" (the condition is an error: {fault})");
                Some(hit)
            }
        }
    }

    fn is_for(&self, agent: Symbol) -> bool {
        self.agent.is_none_or(|wanted| wanted == agent)
    }

    /// Looks among the initial beliefs and goals of a new agent.
    fn find_at_birth(&self, agent: &Agent, state: &RunState) -> Option<Hit> {
        let Trap::On(subject) = &self.trap else { return None };
        queued_events(agent).filter(|_| self.is_for(agent.name)).find_map(|event| {
            let values = subject.matches(&event)?;
            self.confirm(Hit::of(agent.name, &event), Some(agent), &values, state)
        })
    }

    fn find_in(&self, seen: &Observed, state: &RunState) -> Option<Hit> {
        let mut events = seen.events.iter().enumerate().filter(|(_, (agent, event))| {
            self.is_for(*agent) || self.agent.is_some_and(|it| event.is_sent_to(it))
        });
        events.find_map(|(index, (agent, event))| match (&self.trap, event) {
            (_, TraceEvent::Created(created)) => self.find_at_birth(created, state),
            (Trap::On(subject), _) => {
                let values = subject.matches(event)?;
                let mut hit = Hit::of(*agent, event);
                // An event or a message has no location of its own, so use that of its step.
                let earlier = seen.events[..index].iter().rev().take_while(|(by, _)| by == agent);
                let mut steps = earlier
                    .map(|(_, event)| event)
                    .filter(|event| matches!(event, TraceEvent::Step { .. }));
                hit.place = hit.place.or_else(|| steps.next()?.place());
                self.confirm(hit, living(state, self.agent.unwrap_or(*agent)), &values, state)
            }
            (Trap::Line(file, line), TraceEvent::AgentSnapshot(snapshot)) => {
                let (_, step) = seen.events.get(index + 1)?;
                let (place, mut hit) = (step.place()?, Hit::ahead_of(*agent, step));
                let span = place.span();
                if (&span.file, &span.line) != (file, line) || !opens_line(&snapshot.plan, place) {
                    return None;
                }
                if !snapshot.values.is_empty() {
                    hit.description += &format!(", with {}", values_text(&snapshot.values));
                }
                self.confirm(hit, Some(&snapshot.agent), &snapshot.values, state)
            }
            _ => None,
        })
    }
}

fn summary(answers: &[String]) -> String {
    match answers.len() {
        0 => "false".to_owned(),
        1..=MOST_ANSWERS_SHOWN => answers.join("; "),
        all => format!("{}; ... ({all} answers)", answers[..MOST_ANSWERS_SHOWN].join("; ")),
    }
}

impl BreakpointChecker<'_> {
    /// The breakpoints that a round hits. `state` is the state after it.
    pub(super) fn hits(&mut self, seen: &Observed, state: &RunState) -> Vec<Hit> {
        let mut hits = std::mem::take(&mut self.initial);
        for (number, breakpoint) in &self.breakpoints.by_number {
            let hit = match (&breakpoint.trap, breakpoint.agent) {
                (Trap::Watch(query), Some(agent))
                    if seen.events.iter().any(|(by, _)| *by == agent) =>
                {
                    let new = breakpoint.answers(state);
                    let old = self.answers.insert(*number, new.clone()).unwrap_or_default();
                    let changed = (old != new).then(|| {
                        let (query, old, new) = (formula_text(query), summary(&old), summary(&new));
                        Hit {
                            description: format!("now answers {query} with {new} (was {old})"),
                            ..Hit::of(agent, &TraceEvent::Committing)
                        }
                    });
                    changed.and_then(|hit| {
                        breakpoint.confirm(hit, living(state, agent), &Vec::new(), state)
                    })
                }
                _ => breakpoint.find_in(seen, state),
            };
            hits.extend(hit.map(|hit| Hit { breakpoint: Some(*number), ..hit }));
        }
        hits
    }
}
