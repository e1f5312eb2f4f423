//! Telling an intention that is blocked for ever from a server that waits for work.
//!
//! The two look the same. The usual run decides: a wait that it ends with is a server's.

use rustc_hash::FxHashMap;

use crate::agent::{Agent, Frame, Intention, IntentionState, Wait, Waiting};
use crate::diagnostic::{Diagnostic, Place};
use crate::runtime::{Ending, RunState, Simulation};
use crate::term::{Symbol, Term};

/// Where an intention waits, and the name of its outermost goal.
type Site = (Option<Place>, Option<Symbol>);

/// The waits with which a run ends.
#[derive(Clone)]
pub(super) struct Waits {
    counts: FxHashMap<Site, usize>,
    /// A run that ends by `.stopMAS` shows no server: one that goes idle has not reached that step.
    was_stopped: bool,
}

fn site(intention: &Intention) -> Site {
    let root = intention.frames.first();
    // An intention can be suspended at any step.
    let place = intention.frames.last().and_then(Frame::place).filter(|_| !intention.suspended);
    (place, root.and_then(|frame| frame.plan.trigger.functor()))
}

fn waiting(intention: &Intention) -> Option<&Waiting> {
    if let IntentionState::Waiting(waiting) = &intention.state { Some(waiting) } else { None }
}

fn awaits_reply(intention: &Intention) -> bool {
    waiting(intention)
        .is_some_and(|it| matches!(it.wait, Wait::Reply { .. }) && it.until().is_none())
}

/// Whether the program says that the intention may wait for ever.
fn is_meant(intention: &Intention) -> bool {
    let is_daemon = |label: &Term| label.annotations().find(Symbol::new("daemon"), 0).is_some();
    let is_never = |it: &Waiting| match &it.wait {
        Wait::Condition(Term::Atom(name), _) => {
            ["never", "forever", "false"].contains(&name.as_str())
        }
        _ => false,
    };
    waiting(intention).is_some_and(is_never)
        || intention.frames.iter().any(|frame| frame.plan.label().is_some_and(is_daemon))
}

fn blocked(state: &RunState) -> impl Iterator<Item = (&Agent, &Intention)> {
    let agents = state.agents().map(|(_, agent)| agent);
    let all = agents.flat_map(|agent| agent.intentions().into_iter().map(move |it| (agent, it)));
    all.filter(|(_, it)| it.suspended || waiting(it).is_some() || awaits_condition(it))
}

fn awaits_condition(intention: &Intention) -> bool {
    matches!(intention.state, IntentionState::AwaitingCondition)
}

impl Waits {
    pub(super) fn at_end(state: &RunState, ending: Option<&Ending>) -> Waits {
        let mut counts = FxHashMap::default();
        blocked(state).for_each(|(_, it)| *counts.entry(site(it)).or_default() += 1);
        Waits { counts, was_stopped: matches!(ending, Some(Ending::Stopped(_))) }
    }

    pub(super) fn count(&self) -> usize {
        self.counts.values().sum()
    }
}

/// Whether something that has been awaited since this time is taken never to come, in a run that
/// is stopped while there is still work. It has been awaited for most of the run, and far longer
/// than the schedule has held anything back.
pub(super) fn is_overdue(since: u64, state: &RunState) -> bool {
    const FEWEST_ROUNDS: u64 = 1000;
    let late = state.schedule.as_ref().map_or(0, |it| it.schedule().lateness());
    let least =
        late.saturating_mul(2).saturating_add(state.round_length.saturating_mul(FEWEST_ROUNDS));
    state.now - since > least.max(state.now / 2)
}

/// The intentions that are blocked for ever, those that are no servers first. `usual` is `None`
/// for the usual run.
pub(super) fn for_ever<'a>(
    simulation: &'a Simulation,
    ending: Option<&Ending>,
    usual: Option<&Waits>,
) -> impl Iterator<Item = Diagnostic> + use<'a> {
    let state = &simulation.state;
    let is_new = |it: &Intention| usual.is_some_and(|usual| !usual.counts.contains_key(&site(it)));
    let is_stuck = |it: &Intention| match ending {
        Some(Ending::Idle) => {
            awaits_reply(it) || is_new(it) || usual.is_some_and(|it| it.was_stopped)
        }
        _ => {
            awaits_reply(it)
                && is_new(it)
                && waiting(it).is_some_and(|it| is_overdue(it.since, state))
        }
    };
    let mut stuck = Vec::from_iter(blocked(state).filter(|(_, it)| is_stuck(it) && !is_meant(it)));
    stuck.sort_by_key(|(_, it)| (!awaits_reply(it), !is_new(it)));
    (0..stuck.len().min(super::MOST_FINDINGS)).map(move |index| {
        let (agent, intention) = stuck[index];
        let others = stuck.iter().filter(|(_, other)| !std::ptr::eq(*other, intention)).take(3);
        others.fold(simulation.describe_blocked(agent, intention), |problem, (agent, it)| {
            problem.note(format!(
                "an intention of {} {}",
                agent.name,
                it.obstacle().unwrap_or_default()
            ))
        })
    })
}

/// The fault of a run that goes on long after the usual one has ended.
pub(super) fn endless(state: &RunState, usual_rounds: u64) -> Diagnostic {
    let problem = Diagnostic::error(format!(
        "the run has not ended after {} rounds, and in the usual order it takes {usual_rounds}",
        state.round
    ));
    let active = state.agents().filter(|(_, it)| it.is_busy() || it.next_timer().is_some());
    active.take(3).fold(problem, |problem, (_, agent)| {
        let goal = agent.intentions().iter().find_map(|it| it.goal_stack().into_iter().next());
        let goal = goal.map(|goal| format!(", in {goal}")).unwrap_or_default();
        problem.note(format!("{} is still at work{goal}", agent.name))
    })
}
