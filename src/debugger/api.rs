//! A session with its breakpoints: what the prompt and Rust programs both drive.

use super::breakpoints::{Breakpoint, Breakpoints};
use super::subject::Subject;
use super::why::Whose;
use super::{Aim, Session, Stop, qualified};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Bounds, Listener, Output, Pause, Simulation};
use crate::term::Symbol;

/// A run that can stop at breakpoints, go back, and explain itself.
///
/// Each round gives its output once. A round that is run again after going back is silent.
pub struct Debugger {
    pub(crate) session: Session,
    pub(crate) breakpoints: Breakpoints,
    /// The round at which the run has stopped before a step.
    held_at: Option<u64>,
}

impl Debugger {
    /// Takes over a simulation. The past begins at the round that it has reached.
    pub fn new(mut simulation: Simulation) -> Debugger {
        simulation.names_senders = true;
        let mut session = Session::new(simulation);
        session.set_budget(super::DEFAULT_BUDGET >> 20);
        Debugger { session, breakpoints: Breakpoints::default(), held_at: None }
    }

    /// The run as it stands at the current round, for queries, metrics and checkpoints.
    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    /// Sets a breakpoint, written as after `:break`, and gives its number. If the breakpoint names
    /// an agent or a goal that does not exist yet, the listener gets a warning.
    pub fn add_breakpoint(
        &mut self,
        text: &str,
        mut listener: impl FnMut(Output),
    ) -> Result<usize, Diagnostic> {
        self.add_trap(text.trim(), None, &mut listener)
    }

    /// Removes a breakpoint, and tells whether there was one with this number.
    pub fn remove_breakpoint(&mut self, number: usize) -> bool {
        self.breakpoints.by_number.remove(&number).is_some()
    }

    /// Runs forwards to a breakpoint or the end, or until `max_rounds` rounds are over in all.
    pub fn run(&mut self, max_rounds: Option<u64>, mut listener: impl FnMut(Output)) -> Stop {
        let stop = self.run_to_stop(Bounds::up_to(max_rounds, None), None, false, &mut listener);
        self.rest_at(&stop);
        stop
    }

    /// Runs backwards to the latest stop at a breakpoint, or else to the start.
    pub fn run_backwards(&mut self) -> Stop {
        let stop = self.session.run_backwards(&self.breakpoints);
        self.rest_at(&stop);
        stop
    }

    /// Goes back or forwards to the moment when this many rounds are over, past any breakpoints.
    pub fn go_to(&mut self, round: u64, mut listener: impl FnMut(Output)) -> Pause {
        self.held_at = None;
        self.session.go_to(round, &mut listener)
    }

    /// Explains a goal, belief, action, message, failure or decision, written as after `:why`.
    /// The search begins with `agent`. The lines are for people, and their wording may change.
    pub fn why(&mut self, agent: &str, subject: &str) -> Result<Vec<String>, Diagnostic> {
        let (subject, named) = qualified(subject, "in");
        let whose = Whose { agent: named.unwrap_or(agent).into(), only: named.is_some() };
        self.session.why(&Subject::parse(subject)?, whose)
    }

    /// Changes the run. The change counts as a round, and discards any later rounds. It must not
    /// run a round itself. If it returns an error, it has no effect.
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Simulation) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let (value, _) = self.session.edit(&mut drop, |simulation, _| change(simulation))?;
        self.held_at = None;
        Ok(value)
    }

    /// Sets a breakpoint, or with a `watcher` a watch on a query.
    pub(crate) fn add_trap(
        &mut self,
        words: &str,
        watcher: Option<Symbol>,
        listener: Listener,
    ) -> Result<usize, Diagnostic> {
        let breakpoint = Breakpoint::parse(words, watcher, self.session.state(), listener)?;
        Ok(self.breakpoints.add(breakpoint))
    }

    /// Whether a run with this aim has to be observed round by round.
    pub(crate) fn must_observe(&self, aim: &Option<Aim>) -> bool {
        aim.is_some() || !self.breakpoints.by_number.is_empty()
    }

    /// Runs until a bound, a breakpoint or the aim. With `leaving`, or after a stop ahead of a
    /// step, a breakpoint on a line does not hold up the first round.
    pub(crate) fn run_to_stop(
        &mut self,
        bounds: Bounds,
        aim: Option<Aim>,
        leaving: bool,
        listener: Listener,
    ) -> Stop {
        if !self.must_observe(&aim) {
            return Stop::Paused(self.session.run(bounds, listener));
        }
        let leaving = leaving || self.held_at == Some(self.session.round());
        self.session.run_to_stop(bounds, &self.breakpoints, aim, leaving, listener)
    }

    /// Records that the user has been shown this stop, so that the next run gets past it.
    pub(crate) fn rest_at(&mut self, stop: &Stop) {
        let is_ahead =
            matches!(stop, Stop::Hit(hits) if hits.first().is_some_and(|it| it.is_ahead));
        self.held_at = is_ahead.then(|| self.session.round());
    }

    /// Changes to another run, and keeps the breakpoints.
    pub(crate) fn replace_run(&mut self, other: Debugger) {
        (self.session, self.held_at) = (other.session, None);
    }
}
