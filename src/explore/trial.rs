//! Running the program under one schedule, and judging the run.

use super::blocked::{self, Waits};
use super::{Explorer, MOST_FINDINGS, Monitor};
use crate::agent::observe::trace::{SnapshotFilter, TraceEvent, observed};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Activity, Bounds, Departure, Ending, RunState, Schedule, Simulation};
use crate::testing::{self, StartedTest};

/// With no bound given, a usual run that takes more cycles than this is taken to be endless, and
/// only its first `HORIZON` rounds are explored.
const ENDLESS: u64 = 5_000_000;
const HORIZON: u64 = 10_000;
/// A run is taken never to end after this many times the usual rounds, and `SPARE_ROUNDS` more.
const SLOWDOWN: u64 = 20;
const SPARE_ROUNDS: u64 = 200_000;
const ROUNDS_AFTER_TESTS: u64 = 2000;
/// How often a run is judged, if it has no properties.
const SLICE: Bounds = Bounds { round: 1024, time: u64::MAX, cycles: 1 << 16 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// A goal with no handler, an assertion or a test.
    Failure,
    Blocked,
    Property,
    /// A limit, a broken world or an exit status.
    Error,
    Endless,
}

/// Something that went wrong in a run.
#[derive(Clone)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    pub diagnostic: Diagnostic,
    /// The round after which it was seen.
    pub round: u64,
}

impl Fault {
    /// Whether the two count as one finding.
    pub(super) fn is_like(&self, other: &Fault) -> bool {
        self.kind == other.kind && self.diagnostic.place() == other.diagnostic.place()
    }
}

/// What the usual run did, with which the others are compared.
#[derive(Default)]
pub(super) struct Reference {
    pub activity: Activity,
    pub cycles: u64,
    pub round_length: u64,
    /// `None` if it did not end.
    pub rounds: Option<u64>,
    pub horizon: Option<u64>,
    pub servers: usize,
    /// `None` while the usual run itself is judged.
    waits: Option<Waits>,
    /// These are reported once, and other runs go on past them.
    faults: Vec<Fault>,
}

impl Reference {
    /// Enough rounds for all the agents to do their work one at a time.
    pub(super) fn longest_wait(&self) -> u64 {
        2 * self.cycles + 100
    }
}

pub(super) struct Outcome {
    /// The first one, at which the run was stopped.
    pub fault: Option<Fault>,
    pub activity: Activity,
    pub cycles: u64,
    /// Whether it was stopped by a bound.
    pub is_unfinished: bool,
    ending: Option<Ending>,
}

/// Runs one program again and again.
pub(super) struct Runner<'a> {
    pub explorer: &'a Explorer<'a>,
    simulation: Simulation,
    /// `None` if the world is another program, which must be started for each run.
    start: Option<RunState>,
    tests: Vec<StartedTest>,
}

/// The round of each departure, and a sentence about it.
pub(super) type Departures = Vec<(u64, String)>;

impl<'a> Runner<'a> {
    pub(super) fn new(explorer: &'a Explorer<'a>) -> Result<Runner<'a>, Diagnostic> {
        let (project, seed) = (explorer.project, explorer.options.seed);
        let (simulation, tests) = match explorer.starts_tests {
            true => testing::start_with_tests(project, seed)
                .map_err(|mut errors| errors.swap_remove(0))?,
            false => (Simulation::new(project, seed)?, Vec::new()),
        };
        let world = simulation.state.society.world.as_ref();
        let can_copy = world.is_none_or(|world| world.check_storable().is_ok());
        Ok(Runner {
            explorer,
            start: can_copy.then(|| simulation.state.clone()),
            simulation,
            tests,
        })
    }

    /// Runs the usual order. Gives its faults too: the first, or all if the search keeps going.
    pub(super) fn run_usual(&mut self) -> Result<(Reference, Vec<Fault>), Diagnostic> {
        let options = self.explorer.options;
        let usual = Schedule::new(Vec::new(), self.explorer.starts_tests);
        let mut reference = Reference::default();
        let outcome = loop {
            let mut outcome = self.run(&usual, &reference)?;
            let is_unbounded = options.max_rounds.or(options.until).or(reference.horizon).is_none();
            if let Some(fault) = outcome.fault.take() {
                reference.faults.push(fault);
                if !options.keeps_going || reference.faults.len() == MOST_FINDINGS {
                    break outcome;
                }
            } else if outcome.is_unfinished && is_unbounded {
                reference.horizon = Some(HORIZON.min(self.simulation.state.round / 4 + 1));
            } else {
                options
                    .properties
                    .iter()
                    .try_for_each(|it| it.check_names(&self.simulation.state))?;
                break outcome;
            }
        };
        let state = &self.simulation.state;
        let waits = Waits::at_end(state, outcome.ending.as_ref());
        let faults = reference.faults.clone();
        reference = Reference {
            activity: outcome.activity,
            cycles: outcome.cycles,
            round_length: state.round_length.max(1),
            rounds: (!outcome.is_unfinished).then_some(state.round),
            servers: if outcome.ending == Some(Ending::Idle) { waits.count() } else { 0 },
            waits: Some(waits),
            ..reference
        };
        Ok((reference, faults))
    }

    pub(super) fn run(
        &mut self,
        schedule: &Schedule,
        reference: &Reference,
    ) -> Result<Outcome, Diagnostic> {
        self.run_until(schedule, reference, None)
    }

    /// Runs again a schedule that gave this fault, a round at a time. Gives the fault with its
    /// exact round, and the departures before it.
    pub(super) fn trace(
        &mut self,
        schedule: &Schedule,
        reference: &Reference,
        fault: &Fault,
    ) -> Result<(Outcome, Departures), Diagnostic> {
        let mut departures = Vec::new();
        let others = reference.faults.iter().take_while(|known| !known.is_like(fault));
        let waits = reference.waits.clone().filter(|_| !schedule.departures().is_empty());
        let reference = Reference {
            activity: Activity::default(),
            faults: others.cloned().collect(),
            waits,
            ..*reference
        };
        let outcome = self.run_until(schedule, &reference, Some((fault.round, &mut departures)))?;
        Ok((outcome, departures))
    }

    fn restart(&mut self, schedule: &Schedule) -> Result<(), Diagnostic> {
        if !self.simulation.take_saved_files().is_empty() {
            self.simulation.forget_templates();
        }
        match &self.start {
            Some(start) => self.simulation.state.clone_from(start),
            None => *self = Runner::new(self.explorer)?,
        }
        self.simulation.withhold_saved_files();
        self.simulation.withheld_failures = Some(Vec::new());
        self.simulation.set_schedule(schedule.clone());
        Ok(())
    }

    /// The round at which a run that has not ended is taken never to end.
    fn patience(schedule: &Schedule, reference: &Reference) -> Option<u64> {
        let waited = schedule.departures().iter().map(Departure::rounds).sum::<u64>();
        let late = schedule.lateness() / reference.round_length.max(1);
        let rounds = reference.rounds.filter(|_| reference.waits.is_some())?;
        Some((rounds * SLOWDOWN + SPARE_ROUNDS + waited).saturating_add(late))
    }

    /// With `trace`, the run goes no further than that round, and its departures are collected.
    fn run_until(
        &mut self,
        schedule: &Schedule,
        reference: &Reference,
        mut trace: Option<(u64, &mut Departures)>,
    ) -> Result<Outcome, Diagnostic> {
        self.restart(schedule)?;
        let (options, simulation, tests) =
            (self.explorer.options, &mut self.simulation, &self.tests);
        let mut monitor =
            options.properties.as_ref().map(|it| it.monitor(&simulation.state)).transpose()?;
        let bounds = Bounds::up_to(options.max_rounds.or(reference.horizon), options.until);
        let is_unbounded = options.max_rounds.or(options.until).is_none();
        let patience = Runner::patience(schedule, reference).filter(|_| is_unbounded);
        let is_probe = is_unbounded && reference.waits.is_none() && reference.horizon.is_none();
        let mut last = bounds.round.min(patience.unwrap_or(u64::MAX));
        let slice = if monitor.is_some() || trace.is_some() { 1 } else { SLICE.round };
        let mut judge = Judge { known: &reference.faults, fault: None };
        let (mut ending, mut tests_ended) = (None, false);
        loop {
            judge.after_round(simulation, monitor.as_mut())?;
            let state = &simulation.state;
            if !tests_ended && !tests.is_empty() && !tests.iter().any(|it| it.is_running(state)) {
                tests_ended = true;
                last = last.min(if trace.is_some() {
                    u64::MAX
                } else {
                    state.round + ROUNDS_AFTER_TESTS
                });
            }
            let is_spent = match &trace {
                // An alarm may end the run after its last round.
                Some((round, _)) => {
                    state.round >= *round && !state.is_asleep() || state.round > *round
                }
                None => is_probe && !tests_ended && cycles_of(state) > ENDLESS,
            };
            let is_at_bound = state.round >= last || state.now > bounds.time || is_spent;
            if judge.fault.is_some() || ending.is_some() || is_at_bound {
                break;
            }
            let bounds =
                Bounds { round: last.min(state.round + slice), cycles: SLICE.cycles, ..bounds };
            let mut advance = || simulation.advance(bounds, &mut drop);
            let Some((_, departures)) = &mut trace else {
                ending = advance();
                continue;
            };
            let events;
            (ending, events) = observed(&SnapshotFilter::default(), advance);
            for (agent, event) in events {
                if let TraceEvent::Departure(words) = event {
                    departures.push((simulation.state.round, format!("{agent} {words}")));
                }
            }
        }

        let state = &simulation.state;
        let is_unfinished = judge.fault.is_none() && ending.is_none() && !tests_ended;
        let is_endless =
            is_unfinished && (is_probe || patience.is_some_and(|it| state.round >= it));
        let mut blame = |kind, diagnostic| judge.blame(kind, diagnostic, state);
        match &ending {
            Some(Ending::Broken(error)) => blame(FaultKind::Error, error.clone()),
            Some(Ending::Stopped(status)) if *status != 0 => {
                let problem = format!("`.stopMAS` ended the run with status {status}");
                blame(FaultKind::Error, Diagnostic::error(problem));
            }
            _ => {}
        }
        for test in tests.iter().filter(|_| ending.is_some() || is_endless) {
            let problem = test.unfinished(state, ending.as_ref());
            problem.into_iter().for_each(|problem| blame(FaultKind::Failure, problem));
        }
        let for_ever = blocked::for_ever(simulation, ending.as_ref(), reference.waits.as_ref());
        for_ever.for_each(|problem| blame(FaultKind::Blocked, problem));
        if let Some(monitor) = &mut monitor {
            let broken = monitor.conclude(state, !is_unfinished)?;
            broken.into_iter().for_each(|problem| blame(FaultKind::Property, problem));
        }
        if let Some(usual) = reference.rounds.filter(|_| is_endless && !is_probe) {
            blame(FaultKind::Endless, blocked::endless(state, usual));
        }
        let activity = state.schedule.as_ref().map(|it| it.activity()).unwrap_or_default();
        Ok(Outcome {
            fault: judge.fault,
            activity,
            cycles: cycles_of(state),
            is_unfinished,
            ending,
        })
    }
}

fn cycles_of(state: &RunState) -> u64 {
    state.schedule.as_ref().map_or(0, |schedule| schedule.cycles())
}

/// Keeps the first fault of a run that is not known already.
struct Judge<'a> {
    known: &'a [Fault],
    fault: Option<Fault>,
}

impl Judge<'_> {
    fn blame(&mut self, kind: FaultKind, diagnostic: Diagnostic, state: &RunState) {
        let fault = Fault { kind, diagnostic, round: state.round };
        if self.fault.is_none() && !self.known.iter().any(|known| known.is_like(&fault)) {
            let diagnostic = state.society.files.quote(fault.diagnostic.into_error());
            self.fault = Some(Fault { diagnostic, ..fault });
        }
    }

    fn after_round(
        &mut self,
        simulation: &mut Simulation,
        monitor: Option<&mut Monitor>,
    ) -> Result<(), Diagnostic> {
        let state = &simulation.state;
        for (_, _, failure) in simulation.withheld_failures.iter_mut().flat_map(|it| it.drain(..)) {
            self.blame(FaultKind::Failure, failure, state);
        }
        for broken in monitor.map(|monitor| monitor.check(state)).transpose()?.unwrap_or_default() {
            self.blame(FaultKind::Property, broken, state);
        }
        Ok(())
    }
}
