//! Running the tests of one file, and deciding which of them failed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Test, TestSuite};
use crate::agent::{AgentId, Frame, Intention};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::runtime::{
    Bounds, Client, Driver, Ending, Output, Pause, RunState, SavedFiles, Simulation,
};
use crate::source::path;

/// How long intentions started by the tests may run after the tests end. They may assert too.
const ROUNDS_AFTER_TESTS: u64 = 200_000;
/// A test that fails or prints in an endless loop must not fill memory.
const MOST_PROBLEMS: usize = 20;
const MOST_LINES: usize = 1000;
const LONGEST_LINE: usize = 4000;

/// How one test went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestVerdict {
    /// The test's goal, or `(other goals)` for failures that belong to no single test.
    pub name: String,
    /// What went wrong. It is empty if the test passed.
    pub problems: Vec<Diagnostic>,
}

impl TestVerdict {
    /// Whether the test passed.
    pub fn passed(&self) -> bool {
        self.problems.is_empty()
    }
}

/// How the tests of one file went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestReport {
    /// The file's path from the working directory.
    pub file: String,
    /// One for each test, in the order of the file.
    pub verdicts: Vec<TestVerdict>,
    /// The last lines that the agents printed, with the warnings among them.
    pub output: Vec<Output>,
}

/// A bound on real time, and the flag that is raised when it is reached.
pub(crate) struct Timeout {
    pub length: Duration,
    pub flag: Arc<AtomicBool>,
}

pub(crate) struct FinishedRun {
    pub report: TestReport,
    /// What its agents saved, if that was withheld.
    pub saved: SavedFiles,
    pub has_timed_out: bool,
}

/// The tests of a file while they run.
struct Run<'a> {
    tester: AgentId,
    tests: Vec<Test>,
    /// The indexes of the tests that have not ended.
    running: BTreeSet<usize>,
    /// For each test, and then for the rest of the run.
    problems: Vec<Vec<Diagnostic>>,
    /// For how many more rounds the run may continue once no test is running.
    rounds_after: u64,
    output: VecDeque<Output>,
    listener: &'a mut dyn FnMut(&Output),
}

impl TestSuite {
    /// Runs the tests, and passes output to `listener` as it is produced.
    pub fn run(self, listener: impl FnMut(&Output)) -> TestReport {
        self.run_apart(None, false, listener).report
    }

    /// The same for one file of many. With `withholds`, the files that its agents save come back
    /// unwritten.
    pub(crate) fn run_apart(
        self,
        timeout: Option<Timeout>,
        withholds: bool,
        mut listener: impl FnMut(&Output),
    ) -> FinishedRun {
        let TestSuite { file, tests, mut simulation, tester, submission, max_rounds, .. } = self;
        if withholds {
            simulation.withhold_saved_files();
        }
        let mut run = Run::start(&mut simulation, tester, tests, &mut listener);
        let mut driver = Driver::within(Bounds::up_to(Some(max_rounds), None));
        if let Some(Timeout { flag, .. }) = &timeout {
            driver.interrupt_on(flag.clone());
            simulation.state.society.abort = flag.clone();
        }
        let ending = match driver.run_for(&mut simulation, &mut run) {
            Pause::Ended(ending) => Some(ending),
            Pause::Arrived | Pause::Interrupted => None,
        };
        // A query that is interrupted breaks the run.
        let is_cut_short = matches!(ending, None | Some(Ending::Broken(_)));
        let expired = timeout.filter(|it| is_cut_short && it.flag.load(Ordering::Relaxed));
        let state = &simulation.state;
        match &expired {
            Some(timeout) => run.time_out(state, timeout.length),
            None => run.conclude(state, ending.as_ref(), max_rounds),
        }
        if let (Err(error), false) =
            (simulation.finish_world(), matches!(ending, Some(Ending::Broken(_))))
        {
            run.blame(state, None, error);
        }
        if let Some(problem) = submission.and_then(|folder| unused_submission(state, &folder)) {
            run.problems.iter_mut().take(run.tests.len()).for_each(|it| it.push(problem.clone()));
        }
        let names = run.tests.into_iter().map(|test| test.name).chain(["(other goals)".to_owned()]);
        let mut verdicts: Vec<_> = names
            .zip(run.problems)
            .map(|(name, problems)| TestVerdict { name, problems })
            .collect();
        verdicts.pop_if(|rest| rest.problems.is_empty());
        let report = TestReport { file, verdicts, output: run.output.into() };
        FinishedRun {
            report,
            saved: simulation.take_saved_files(),
            has_timed_out: expired.is_some(),
        }
    }
}

/// The problem if the run has read nothing from a submission, whose verdict would then be that of
/// some other code.
fn unused_submission(state: &RunState, folder: &str) -> Option<Diagnostic> {
    let inside = format!("{}/", path::absolute(folder));
    let read = state.society.files.given_out();
    (!read.iter().any(|file| path::absolute(&file.name).starts_with(&inside))).then(|| {
        Diagnostic::error(format!("no file of `{folder}` was loaded"))
            .help("a file of the same name beside the tests or in their project is found first")
    })
}

impl Client for Run<'_> {
    fn show(&mut self, mut output: Output) {
        (self.listener)(&output);
        if let Output::Line(_, text) | Output::Text(_, text) = &mut output
            && let Some((end, _)) = text.char_indices().nth(LONGEST_LINE)
        {
            *text = format!("{}...", &text[..end]);
        }
        if self.output.len() == MOST_LINES {
            self.output.pop_front();
        }
        self.output.push_back(output);
    }

    /// Runs one round, so that a failure is charged to its test while that is still known.
    fn advance(&mut self, simulation: &mut Simulation, bounds: Bounds) -> Option<Ending> {
        self.rounds_after -= u64::from(self.running.is_empty());
        let round = bounds.round.min(simulation.state.round + 1);
        let ending = simulation.advance(Bounds { round, ..bounds }, &mut |it| self.show(it));
        let failures = simulation.withheld_failures.replace(Vec::new()).unwrap_or_default();
        let tester = simulation.state.agent(self.tester);
        for (agent, intention, problem) in failures {
            let test = tester.filter(|_| agent == self.tester).and_then(|it| it.tag_of(intention));
            self.blame(&simulation.state, test, problem);
        }
        // A limit ends the intention that hits it, and that test has not passed.
        let tester =
            simulation.state.members.get_mut(self.tester.index()).and_then(|it| it.agent.as_mut());
        if let Some(tester) = tester.filter(|_| !matches!(ending, Some(Ending::Broken(_)))) {
            tester.take_ended_tags().iter().for_each(|test| _ = self.running.remove(test));
        }
        // Input that may still come is of no use once the tests are over.
        ending.or((self.running.is_empty() && simulation.is_waiting()).then_some(Ending::Idle))
    }

    fn is_done(&self) -> bool {
        self.rounds_after == 0
    }
}

impl<'a> Run<'a> {
    fn start(
        simulation: &mut Simulation,
        tester: AgentId,
        tests: Vec<Test>,
        listener: &'a mut dyn FnMut(&Output),
    ) -> Run<'a> {
        let run = Run {
            tester,
            tests: Vec::new(),
            running: (0..tests.len()).collect(),
            problems: vec![Vec::new(); tests.len() + 1],
            rounds_after: ROUNDS_AFTER_TESTS,
            output: VecDeque::new(),
            listener,
        };
        simulation.withheld_failures = Some(Vec::new());
        super::start::post_tests(simulation, tester, &tests);
        Run { tests, ..run }
    }

    /// Records a problem. One from outside any test's intention is attributed to the test if there
    /// is only one, and otherwise to the file.
    fn blame(&mut self, state: &RunState, test: Option<usize>, problem: Diagnostic) {
        let rest = if self.tests.len() == 1 { 0 } else { self.tests.len() };
        let problems = &mut self.problems[test.unwrap_or(rest)];
        if problems.len() < MOST_PROBLEMS {
            problems.push(state.society.files.quote(problem.into_error()));
        }
    }

    /// Fails the tests that are still running.
    fn time_out(&mut self, state: &RunState, length: Duration) {
        for test in std::mem::take(&mut self.running) {
            let problem =
                Diagnostic::error(format!("the test did not end within {length:?} of real time"));
            let problem = match state.agent(self.tester).and_then(|tester| tester.tagged(test)) {
                Some(it) => it.with_goal_stack(problem.at(it.frames.last().and_then(Frame::place))),
                None => problem.at(self.tests[test].place),
            };
            self.blame(state, Some(test), problem);
        }
    }

    fn conclude(&mut self, state: &RunState, ending: Option<&Ending>, most_rounds: u64) {
        let tester = state.agent(self.tester);
        match ending {
            Some(Ending::Broken(error)) => {
                let has_ended = |test: &usize| tester.is_some_and(|it| it.tagged(*test).is_none());
                let culprit = self.running.iter().copied().find(has_ended);
                self.running.retain(|test| Some(*test) != culprit);
                self.blame(state, culprit, error.clone());
            }
            Some(Ending::Stopped(status)) if *status != 0 => {
                let problem = format!("`.stopMAS` ended the run with status {status}");
                self.blame(state, None, Diagnostic::error(problem));
            }
            _ => {}
        }
        for test in std::mem::take(&mut self.running) {
            let intention = tester.and_then(|tester| tester.tagged(test));
            let problem = unfinished(&self.tests[test], intention, ending, most_rounds);
            self.blame(state, Some(test), problem);
        }
    }
}

pub(super) fn unfinished(
    test: &Test,
    intention: Option<&Intention>,
    ending: Option<&Ending>,
    most_rounds: u64,
) -> Diagnostic {
    let Some(intention) = intention else {
        return Diagnostic::error("the agent was killed before the test ended").at(test.place);
    };
    let problem = match (ending, intention.obstacle()) {
        (Some(Ending::Idle), Some(obstacle)) => {
            Diagnostic::error(format!("the test never ends: it {obstacle}"))
        }
        (Some(Ending::Idle), None) => {
            Diagnostic::error("the test never ends: an atomic plan holds the agent")
        }
        (Some(_), _) => Diagnostic::error("the run was stopped before the test ended"),
        (None, _) => Diagnostic::error(format!("the test did not end within {most_rounds} rounds"))
            .help("if it is only long, allow more with `--max-cycles N`"),
    };
    intention
        .with_goal_stack(problem.at(intention.frames.last().and_then(Frame::place).or(test.place)))
}
