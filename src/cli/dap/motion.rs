//! Running and stepping, and telling the editor where that has stopped.

use std::time::{Duration, Instant};

use serde_json::json;

use super::breakpoints::Breakpoints;
use super::{Run, client};
use crate::cli::{FAILED, FINISHED, Refusal, console};
use crate::debugger::{Aim, Hit, Observed, Pause, Stop, step_into, stride};
use crate::runtime::{Bounds, Ending};
use crate::term::Symbol;

/// About how long the run goes on before the editor's requests are looked at.
const SLICE: Duration = Duration::from_millis(25);

type OwnedAim = Box<dyn FnMut(&Observed) -> Option<Hit>>;

/// A run forwards that is under way.
pub(super) struct Motion {
    aim: Option<OwnedAim>,
    /// The number of rounds in the next slice.
    rounds: u64,
}

impl Run {
    pub(super) fn start(&mut self, breakpoints: &Breakpoints) {
        self.has_started = true;
        match self.launch.stop_on_entry && !self.launch.no_debug {
            true => self.announce("entry", breakpoints),
            false => self.go(None),
        }
    }

    pub(super) fn switch_to(&mut self, agent: Symbol) {
        if self.repl.agent != agent {
            (self.repl.agent, self.repl.intention) = (agent, None);
        }
    }

    fn go(&mut self, aim: Option<OwnedAim>) {
        self.motion = Some(Motion { aim, rounds: 1 });
    }

    /// Does what a request has been told will happen.
    pub(super) fn follow_up(&mut self, command: &str, breakpoints: &Breakpoints) {
        let (agent, state) = (self.repl.agent, self.repl.debugger.session.state());
        let ahead = self.view.next_intention(agent);
        let followed =
            ahead.or(self.repl.intention.filter(|id| state.has_intention(agent, Some(*id))));
        match command {
            "continue" | "next" | "stepIn" | "stepOut" if self.is_at_end => self.end(FINISHED),
            "continue" => self.go(None),
            "next" if ahead.is_some() => self.go(Some(Box::new(stride(agent, followed, false)))),
            "next" | "stepIn" => {
                self.go(Some(Box::new(step_into(agent, followed, ahead.is_some()))))
            }
            "stepOut" => self.go(Some(Box::new(stride(agent, followed, true)))),
            "stepBack" => {
                let stop = self.repl.debugger.session.step_back(agent, followed);
                self.halt(stop, "step", breakpoints);
            }
            "reverseContinue" => {
                let stop = self.repl.debugger.run_backwards();
                self.halt(stop, "entry", breakpoints);
            }
            "pause" if self.motion.is_some() => {
                self.halt(Stop::Paused(Pause::Arrived), "pause", breakpoints);
            }
            "evaluate" if self.repl.is_leaving => self.end(FINISHED),
            "evaluate" if self.view.is_stale => self.announce("goto", breakpoints),
            _ => {}
        }
    }

    /// Runs one slice.
    pub(super) fn advance(&mut self, breakpoints: &Breakpoints) {
        let Some(Motion { aim, rounds }) = &mut self.motion else { return };
        let (round, started) = (self.repl.debugger.session.round() + *rounds, Instant::now());
        let aim = aim.as_mut().map(|aim| &mut **aim as Aim);
        let stop = self.repl.run_to_stop(Bounds { round, ..Bounds::NONE }, aim, false);
        match stop {
            // The request that interrupted it is next.
            Stop::Paused(Pause::Interrupted) => {}
            Stop::Paused(Pause::Arrived) if self.repl.debugger.session.round() >= round => {
                *rounds = if started.elapsed() < SLICE { *rounds * 2 } else { rounds.div_ceil(2) };
            }
            Stop::Paused(ref pause) if !self.launch.stop_at_end || self.launch.no_debug => {
                let is_broken = matches!(pause, Pause::Ended(Ending::Broken(_)));
                self.report(stop);
                self.view.reset(None);
                self.end(if is_broken { FAILED } else { FINISHED });
            }
            Stop::Paused(_) => {
                self.halt(stop, "end", breakpoints);
                self.is_at_end = true;
            }
            Stop::Hit(_) => self.halt(stop, "step", breakpoints),
        }
    }

    fn end(&mut self, status: u8) {
        self.motion = None;
        client::event("exited", json!({ "exitCode": status }));
        client::event("terminated", json!({}));
    }

    fn report(&mut self, stop: Stop) {
        if let Err(Refusal(errors)) = self.repl.report(stop) {
            errors.iter().for_each(console::report);
        }
    }

    fn halt(&mut self, stop: Stop, reason: &str, breakpoints: &Breakpoints) {
        self.report(stop);
        self.announce(reason, breakpoints);
    }

    /// Tells of the stop that the session has reported. A breakpoint overrides the `reason`.
    fn announce(&mut self, reason: &str, breakpoints: &Breakpoints) {
        (self.motion, self.is_at_end) = (None, false);
        let hits = std::mem::take(&mut self.repl.hits);
        self.view.reset(hits.first().and_then(|hit| self.repl.debugger.session.preview(hit)));
        let numbers = hits.iter().filter_map(Hit::breakpoint);
        let (ids, reasons): (Vec<u64>, Vec<&str>) =
            numbers.filter_map(|number| breakpoints.identify(number)).unzip();
        let reason = reasons.first().copied().unwrap_or(reason);
        let mut body = json!({
            "reason": reason,
            "description": format!("Round {}", self.repl.debugger.session.round()),
            "threadId": self.view.thread_of(self.repl.agent),
            "allThreadsStopped": true,
            "hitBreakpointIds": ids,
        });
        hits.first().into_iter().for_each(|hit| body["text"] = json!(hit.to_string()));
        client::event("stopped", body);
    }
}
