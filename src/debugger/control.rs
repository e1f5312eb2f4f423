//! Running until something happens, forwards or backwards.

use super::breakpoints::{Breakpoints, Hit};
use super::{Observed, Pause, Session};
use crate::agent::observe::trace::TraceEvent;
use crate::runtime::{Bounds, Listener};
use crate::term::Symbol;

pub(super) const FIRST_WINDOW: u64 = 256;

/// Why a debugger has stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// No breakpoint was hit.
    Paused(Pause),
    /// These breakpoints were hit in one round.
    Hit(Vec<Hit>),
}

/// Decides, round by round, whether a run has reached the user's target.
pub(crate) type Aim<'a> = &'a mut dyn FnMut(&Observed) -> Option<Hit>;

/// The target of `:next`, or with `leaves_plan` of `:finish`. If no intention is given, it follows
/// the first of the agent's intentions to take a step.
pub(crate) fn stride(
    agent: Symbol,
    mut followed: Option<u32>,
    leaves_plan: bool,
) -> impl FnMut(&Observed) -> Option<Hit> {
    let mut deepest = None;
    move |seen| {
        let mut events = seen.events.iter().filter(|(by, _)| *by == agent);
        events.find_map(|(_, event)| match event {
            TraceEvent::Step { intention, depth, .. }
                if *followed.get_or_insert(*intention) == *intention =>
            {
                match deepest {
                    Some((most, round)) if *depth <= most && seen.round > round => {
                        return Some(Hit::ahead_of(agent, event));
                    }
                    Some(_) => {}
                    None => deepest = Some((depth - usize::from(leaves_plan), seen.round)),
                }
                None
            }
            TraceEvent::Ended(intention) if followed == Some(*intention) => Some(Hit {
                description: format!("has ended intention {intention}"),
                ..Hit::of(agent, event)
            }),
            _ => None,
        })
    }
}

impl Session {
    /// Runs until a bound, a breakpoint or the target. With `leaving`, line breakpoints are ignored
    /// in the first round, since the session has stopped there already.
    pub(crate) fn run_to_stop(
        &mut self,
        bounds: Bounds,
        breakpoints: &Breakpoints,
        mut aim: Option<Aim>,
        mut leaving: bool,
        listener: Listener,
    ) -> Stop {
        let (filter, mut checker) = (breakpoints.filter(), breakpoints.checker(self.state()));
        while self.round() < bounds.round {
            let mut hits = Vec::new();
            let pause = self.observe(bounds.time, &filter, listener, |seen, state| {
                hits = checker.hits(seen, state);
                hits.retain(|hit| !(leaving && hit.is_ahead));
                if !hits.iter().any(|hit| hit.is_ahead) {
                    hits.extend(aim.as_mut().and_then(|aim| aim(seen)));
                }
                let is_early = hits.iter().any(|hit| hit.is_ahead);
                hits.retain(|hit| hit.is_ahead == is_early);
                !is_early
            });
            match pause {
                _ if !hits.is_empty() => return Stop::Hit(hits),
                Some(pause) => return Stop::Paused(pause),
                None => leaving = false,
            }
        }
        Stop::Paused(Pause::Arrived)
    }

    /// Goes back to the latest stop at a breakpoint, or else to the start.
    pub(crate) fn run_backwards(&mut self, breakpoints: &Breakpoints) -> Stop {
        let (present, first, filter) = (self.round(), self.first_round(), breakpoints.filter());
        let (mut last, mut window) = (present, FIRST_WINDOW);
        while last > first && !breakpoints.by_number.is_empty() {
            let from = last.saturating_sub(window).max(first);
            let mut latest: Option<(u64, Vec<Hit>)> = None;
            let whole = self.visit(from, |past| {
                let mut checker = breakpoints.checker(past.state());
                past.replay(last, &filter, |seen, state| {
                    for hit in checker.hits(seen, state) {
                        let round = seen.round - u64::from(hit.is_ahead);
                        match &mut latest {
                            _ if round >= present => {}
                            Some((known, hits)) if *known == round => hits.push(hit),
                            Some((known, _)) if *known > round => {}
                            _ => latest = Some((round, vec![hit])),
                        }
                    }
                })
            });
            match latest {
                _ if whole != Some(true) => return Stop::Paused(Pause::Interrupted),
                Some((round, hits)) => {
                    return match self.go_to(round, &mut drop) {
                        Pause::Interrupted => Stop::Paused(Pause::Interrupted),
                        _ => Stop::Hit(hits),
                    };
                }
                None => (last, window) = (from, window.saturating_mul(2)),
            }
        }
        Stop::Paused(self.go_to(first, &mut drop))
    }
}
