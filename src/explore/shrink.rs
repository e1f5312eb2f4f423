//! Shrinking a schedule to the fewest and shortest departures that still cause its fault.

use super::trial::{Reference, Runner};
use super::{Fault, Finding};
use crate::diagnostic::Diagnostic;
use crate::runtime::{AgentChange, Departure, Schedule};

/// The search for one departure that does the work of several stops at either of these.
const MOST_RUNS: u64 = 3000;
const MOST_CYCLES: u64 = 10_000_000;

struct Shrinker<'a, 'r> {
    runner: &'a mut Runner<'r>,
    reference: &'a Reference,
    schedule: Schedule,
    fault: Fault,
    /// What the runs have taken so far.
    cycles: u64,
}

fn with_lateness(mut departure: Departure, shorter: u64) -> Departure {
    if let Departure::Agent { change: AgentChange::Pause(time), .. }
    | Departure::Message { delay: Some(time), .. } = &mut departure
    {
        *time = shorter;
    }
    departure
}

impl Shrinker<'_, '_> {
    /// Changes to these departures if they cause the same fault.
    fn adopt(&mut self, departures: Vec<Departure>) -> Result<bool, Diagnostic> {
        let schedule = Schedule::new(departures, self.schedule.starts_tests);
        let outcome = self.runner.run(&schedule, self.reference)?;
        self.cycles += outcome.cycles;
        let Some(fault) = outcome.fault.filter(|fault| fault.is_like(&self.fault)) else {
            return Ok(false);
        };
        (self.schedule, self.fault) = (schedule, fault);
        Ok(true)
    }

    /// Removes runs of departures, of halving lengths, until not even one can go.
    fn remove_departures(&mut self) -> Result<(), Diagnostic> {
        let mut length = self.schedule.departures().len() / 2;
        while length > 0 {
            let (before, mut start) = (self.schedule.departures().len(), 0);
            while start < self.schedule.departures().len() {
                let mut rest = self.schedule.departures().to_vec();
                rest.drain(start..rest.len().min(start + length));
                if rest.is_empty() || !self.adopt(rest)? {
                    start += length;
                }
            }
            if length > 1 || self.schedule.departures().len() == before {
                length /= 2;
            }
        }
        Ok(())
    }

    /// Tries each delay and each pause alone, which is also the easiest to understand.
    fn try_single_departures(&mut self) -> Result<(), Diagnostic> {
        if matches!(self.schedule.departures(), [only] if only.rounds() == 0) {
            return Ok(());
        }
        let (activity, round) = (&self.reference.activity, self.reference.round_length);
        let longest = self.runner.explorer.options.max_delay;
        let lengths =
            [100, u64::MAX, 2, 3, 4, 6, 10].map(|it| round.saturating_mul(it).min(longest));
        let candidates = lengths.into_iter().filter(|time| *time > round).flat_map(|time| {
            let delays = activity.messages.iter().flat_map(move |&((from, to), count)| {
                (0..count).map(move |number| Departure::Message {
                    from,
                    to,
                    number,
                    delay: Some(time),
                })
            });
            let change = AgentChange::Pause(time);
            delays.chain(activity.cycles.iter().flat_map(move |&(agent, count)| {
                (0..count).map(move |cycle| Departure::Agent { agent, cycle, change })
            }))
        });
        let spent = self.cycles + MOST_CYCLES;
        for departure in candidates.take(MOST_RUNS as usize) {
            if self.cycles > spent || self.adopt(vec![departure])? {
                break;
            }
        }
        Ok(())
    }

    /// Shortens each pause and delay by bisection, in whole rounds.
    fn shorten(&mut self) -> Result<(), Diagnostic> {
        let (round, mut departures) =
            (self.reference.round_length, self.schedule.departures().to_vec());
        for index in 0..departures.len() {
            let (mut too_short, mut enough) = (0, departures[index].lateness() / round);
            while too_short + 1 < enough {
                let middle = u64::midpoint(too_short, enough);
                let mut shorter = departures.clone();
                shorter[index] = with_lateness(shorter[index], middle * round);
                if self.adopt(shorter.clone())? {
                    (departures, enough) = (shorter, middle);
                } else {
                    too_short = middle;
                }
            }
        }
        Ok(())
    }
}

pub(super) fn finding(
    runner: &mut Runner,
    reference: &Reference,
    schedule: Schedule,
    fault: Fault,
) -> Result<Finding, Diagnostic> {
    let mut shrinker = Shrinker { runner, reference, schedule, fault, cycles: 0 };
    if !shrinker.schedule.departures().is_empty() {
        shrinker.remove_departures()?;
        shrinker.try_single_departures()?;
        shrinker.shorten()?;
        shrinker.remove_departures()?;
    }
    let Shrinker { runner, schedule, fault, .. } = shrinker;
    let (outcome, departures) = runner.trace(&schedule, reference, &fault)?;
    let fault = outcome.fault.filter(|again| again.is_like(&fault)).unwrap_or(fault);
    let cut_off = (outcome.is_unfinished || reference.rounds.is_none()).then_some(fault.round);
    Ok(Finding { fault, schedule, departures, cut_off })
}
