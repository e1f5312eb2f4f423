//! Moving from one step of an agent to another, as an editor's buttons do.

use super::breakpoints::{Breakpoint, Trap};
use super::control::FIRST_WINDOW;
use super::{Debugger, Hit, Observed, Pause, Session, Stop};
use crate::agent::observe::trace::{AgentSnapshot, SnapshotFilter, TraceEvent};
use crate::diagnostic::Diagnostic;
use crate::runtime::RunState;
use crate::syntax::parse_term;
use crate::term::Symbol;

/// The stop before the step that the agent takes in this round, if that has a place.
fn step_in(seen: &Observed, agent: Symbol) -> Option<Hit> {
    let is_step = |event: &TraceEvent| matches!(event, TraceEvent::Step { .. });
    let mut steps = seen.events.iter().filter(|(by, event)| *by == agent && is_step(event));
    steps.find_map(|(_, event)| event.place().map(|_| Hit::ahead_of(agent, event)))
}

/// The aim of stopping before the intention's next step, at any depth. With no intention, or after
/// its end, any of the agent's will do. `leaving` passes over the first round.
pub(crate) fn step_into(
    agent: Symbol,
    mut followed: Option<u32>,
    mut leaving: bool,
) -> impl FnMut(&Observed) -> Option<Hit> {
    move |seen| {
        let hit = step_in(seen, agent).filter(|it| followed.is_none() || it.intention == followed);
        let ends = |(by, event): &(Symbol, TraceEvent)| {
            *by == agent && matches!(event, TraceEvent::Ended(it) if Some(*it) == followed)
        };
        if seen.events.iter().any(ends) {
            followed = None;
        }
        if std::mem::take(&mut leaving) { None } else { hit }
    }
}

impl RunState {
    pub(crate) fn has_intention(&self, agent: Symbol, id: Option<u32>) -> bool {
        let agent = self.agent_named(agent.as_str());
        agent.is_ok_and(|agent| agent.intentions().iter().any(|it| Some(it.name.id) == id))
    }
}

impl Session {
    /// Goes back to just before the intention's latest step. If it has taken none, goes to the
    /// agent's latest, or else to the start.
    pub(crate) fn step_back(&mut self, agent: Symbol, followed: Option<u32>) -> Stop {
        let (first, mut last, mut window) = (self.first_round(), self.round(), FIRST_WINDOW);
        let (mut of_agent, mut of_intention, mut may_be_earlier) = (None, None, true);
        while last > first && of_intention.is_none() && (may_be_earlier || of_agent.is_none()) {
            let (from, mut latest) = (last.saturating_sub(window).max(first), None);
            let is_whole = self.visit(from, |past| {
                may_be_earlier = past.state().has_intention(agent, followed);
                past.replay(last, &SnapshotFilter::default(), |seen, _| {
                    let Some(hit) = step_in(seen, agent) else { return };
                    let slot =
                        if hit.intention == followed { &mut of_intention } else { &mut latest };
                    *slot = Some((seen.round - 1, hit));
                })
            });
            if is_whole != Some(true) {
                return Stop::Paused(Pause::Interrupted);
            }
            (of_agent, last, window) = (of_agent.or(latest), from, window.saturating_mul(2));
        }
        let (round, hit) = of_intention.or(of_agent).unzip();
        match (self.go_to(round.unwrap_or(first), &mut drop), hit) {
            (pause @ Pause::Interrupted, _) | (pause, None) => Stop::Paused(pause),
            (_, Some(hit)) => Stop::Hit(vec![hit]),
        }
    }

    /// The agent as it will be in the next round, just before the step that the run is held at. It
    /// may choose the step's plan in that same round, so the present state need not show it.
    pub(crate) fn preview(&mut self, hit: &Hit) -> Option<AgentSnapshot> {
        let span = hit.place.filter(|_| hit.is_ahead)?.span();
        let filter = SnapshotFilter { lines: vec![(span.file, span.line)], ..Default::default() };
        let mut found = None;
        self.observe(u64::MAX, &filter, &mut drop, |seen, _| {
            found = seen.events.iter().find_map(|(by, event)| match event {
                TraceEvent::AgentSnapshot(snapshot) if *by == hit.agent => {
                    Some((**snapshot).clone())
                }
                _ => None,
            });
            false
        });
        found
    }
}

impl Debugger {
    /// Gives the breakpoint's number, and the line at or after this one where it is set.
    pub(crate) fn break_at_line(
        &mut self,
        file: &str,
        line: u32,
        condition: Option<&str>,
    ) -> Result<(usize, u32), Diagnostic> {
        let condition = condition.map(parse_term).transpose()?;
        match Trap::line(self.session.state(), file, line)? {
            Trap::Line(found, line) if *found == *file => {
                let trap = Trap::Line(found, line);
                Ok((self.breakpoints.add(Breakpoint { trap, agent: None, condition }), line))
            }
            _ => Err(Diagnostic::error(format!("the program has no file `{file}`"))),
        }
    }
}
