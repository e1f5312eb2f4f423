//! `tertulia explore`: searching the schedules of a program for one under which it goes wrong.
//!
//! What is tried and what is found follow from the program and the options alone. Schedules are
//! numbered, and their results are taken in that order whichever thread ran them.

mod blocked;
mod properties;
mod shrink;
mod strategy;
mod trial;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::Diagnostic;
use crate::platform::threads::ThreadPool;
use crate::project::Project;
use crate::runtime::Schedule;
pub(crate) use properties::{Monitor, Properties};
use strategy::Generator;
pub(crate) use strategy::Strategy;
pub(crate) use trial::{Fault, FaultKind};
use trial::{Outcome, Reference, Runner};

/// With no number of runs given, the search ends at `DEFAULT_RUNS`, or earlier if the runs have
/// taken `DEFAULT_CYCLES` and there have been `FEWEST_RUNS`.
const DEFAULT_RUNS: u64 = 4000;
const DEFAULT_CYCLES: u64 = 100_000_000;
const FEWEST_RUNS: u64 = 20;
const MOST_FINDINGS: usize = 10;
/// How many groups of schedules are handed to the threads at once.
const GROUPS_AT_ONCE: u64 = 4096;

pub(crate) struct Options {
    pub seed: u64,
    pub runs: Option<u64>,
    pub max_rounds: Option<u64>,
    pub until: Option<u64>,
    /// The most that the pauses and delays of one schedule add up to, in microseconds.
    pub max_delay: u64,
    /// How many messages one schedule may lose, and how many agents it may kill.
    pub losses: u64,
    pub kills: u64,
    /// Whether the search goes on after a finding, for others of another kind or place.
    pub keeps_going: bool,
    pub properties: Option<Properties>,
}

/// A fault with the shortest schedule that was found to cause it.
pub(crate) struct Finding {
    pub fault: Fault,
    pub schedule: Schedule,
    /// The round in which each departure takes effect, and a sentence about it.
    pub departures: Vec<(u64, String)>,
    /// The round at which the run must be stopped to see the fault, if it would go on.
    pub cut_off: Option<u64>,
}

/// What a search has found, and how much it has tried.
#[derive(Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    /// The usual order is one of them.
    pub runs: u64,
    pub by_strategy: BTreeMap<Strategy, u64>,
    pub cycles: u64,
    /// How many runs were stopped before their end.
    pub unfinished: u64,
    /// The rounds that each run was given, if the usual run did not end and no bound was set.
    pub horizon: Option<u64>,
    /// How many intentions still wait when the usual run goes idle.
    pub servers: usize,
    /// The conditions of `leads_to` that never hold in the usual run.
    pub untriggered: Vec<String>,
}

pub(crate) struct Explorer<'a> {
    pub project: &'a Project,
    pub options: &'a Options,
    /// Whether the runs start the program's tests.
    pub starts_tests: bool,
}

impl Explorer<'_> {
    /// `progress` gets the number of runs so far, and the most that there will be. It returns
    /// whether to go on.
    pub(crate) fn explore(
        &self,
        threads: usize,
        mut progress: impl FnMut(u64, u64) -> bool,
    ) -> Result<Report, Diagnostic> {
        let mut runner = Runner::new(self)?;
        let (reference, faults) = runner.run_usual()?;
        let mut report = Report {
            runs: 1,
            cycles: reference.cycles,
            unfinished: u64::from(reference.rounds.is_none()),
            horizon: reference.horizon,
            servers: reference.servers,
            untriggered: self.options.properties.iter().flat_map(Properties::untriggered).collect(),
            ..Report::default()
        };
        let usual = Schedule::new(Vec::new(), self.starts_tests);
        let mut found: Vec<_> = faults.into_iter().map(|fault| (usual.clone(), fault)).collect();
        let most = self.options.runs.unwrap_or(DEFAULT_RUNS);
        let is_done = |report: &Report, findings: usize| {
            let is_spent = report.cycles >= DEFAULT_CYCLES && report.runs >= FEWEST_RUNS;
            report.runs >= most
                || findings >= if self.options.keeps_going { MOST_FINDINGS } else { 1 }
                || self.options.runs.is_none() && is_spent
        };
        let idle = Mutex::new(vec![runner]);
        if !is_done(&report, found.len()) {
            self.run_all(most - 1, &reference, &idle, threads, |strategy, schedule, outcome| {
                report.runs += 1;
                report.cycles += outcome.cycles;
                report.unfinished += u64::from(outcome.is_unfinished);
                *report.by_strategy.entry(strategy).or_default() += 1;
                let is_new = |fault: &Fault| !found.iter().any(|(_, known)| known.is_like(fault));
                found.extend(outcome.fault.filter(is_new).map(|fault| (schedule, fault)));
                progress(report.runs, most) && !is_done(&report, found.len())
            })?;
        }
        runner = self.take_runner(&idle)?;
        for (schedule, fault) in found {
            report.findings.push(shrink::finding(&mut runner, &reference, schedule, fault)?);
        }
        Ok(report)
    }

    fn take_runner<'a>(&'a self, idle: &Mutex<Vec<Runner<'a>>>) -> Result<Runner<'a>, Diagnostic> {
        let runner = idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        runner.map_or_else(|| Runner::new(self), Ok)
    }

    /// Runs `count` schedules, and gives their outcomes to `take` in order while it returns true.
    fn run_all<'a>(
        &'a self,
        count: u64,
        reference: &Reference,
        idle: &Mutex<Vec<Runner<'a>>>,
        threads: usize,
        mut take: impl FnMut(Strategy, Schedule, Outcome) -> bool,
    ) -> Result<(), Diagnostic> {
        let size = Strategy::GROUP.len() as u64;
        let run_group = |&group: &u64| {
            let run = || {
                let mut runner = self.take_runner(idle)?;
                let mut generator = Generator::new(self, reference, group);
                let mut runs: Vec<(Strategy, Schedule, Outcome)> = Vec::new();
                for &strategy in
                    Strategy::GROUP.iter().take(size.min(count - group * size) as usize)
                {
                    let previous = runs.last().map(|(_, schedule, it)| (schedule, &it.activity));
                    let schedule = generator.draw(strategy, previous);
                    let outcome = runner.run(&schedule, reference)?;
                    runs.push((strategy, schedule, outcome));
                }
                idle.lock().unwrap_or_else(PoisonError::into_inner).push(runner);
                Ok::<_, Diagnostic>(runs)
            };
            (group, run())
        };
        let groups = count.div_ceil(size);
        let threads = threads.min(groups.min(256) as usize);
        let pool = ThreadPool::new(threads).map_err(|error| {
            Diagnostic::error(format!("cannot start {threads} threads: {error}"))
        })?;
        let (mut next, mut early) = (0, BTreeMap::new());
        while next < groups {
            let batch = Vec::from_iter(next..groups.min(next + GROUPS_AT_ONCE));
            // An error of `None` only ends the search.
            let stop = pool.map_unordered(&batch, run_group, |(group, runs)| {
                early.insert(group, runs);
                while let Some(runs) = early.remove(&next) {
                    next += 1;
                    for (strategy, schedule, outcome) in runs.map_err(Some)? {
                        take(strategy, schedule, outcome).then_some(()).ok_or(None)?;
                    }
                }
                Ok::<(), Option<Diagnostic>>(())
            });
            if let Err(error) = stop {
                return error.map_or(Ok(()), Err);
            }
        }
        Ok(())
    }
}
