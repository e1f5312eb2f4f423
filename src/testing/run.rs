//! Running the tests of one file, and deciding which of them failed.

use std::collections::VecDeque;

use super::{Suite, Test};
use crate::agent::{AgentId, Frame, Intention};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Bounds, Ending, Output, Simulation};
use crate::term::{TriggerKind, sym};

const TESTER: AgentId = AgentId(0);
/// How long what the tests started may go on after them, since it may make assertions too.
const ROUNDS_AFTER_TESTS: u64 = 200_000;
/// A test that fails or prints in an endless loop must not fill memory.
const MOST_PROBLEMS: usize = 20;
const MOST_LINES: usize = 1000;

pub(crate) struct Verdict {
    pub name: String,
    /// None if the test passed.
    pub problems: Vec<Diagnostic>,
}

pub(crate) struct Report {
    pub file: String,
    pub verdicts: Vec<Verdict>,
    /// The end of what the agents printed, and the warnings among it.
    pub output: VecDeque<Output>,
}

struct Run {
    simulation: Simulation,
    tests: Vec<Test>,
    /// The indexes of the tests that have not ended.
    running: Vec<usize>,
    /// For each test, and then for the rest of the run.
    problems: Vec<Vec<Diagnostic>>,
}

impl Suite {
    /// Runs for `most_rounds` at most, and shows `listener` the output as it comes.
    pub(crate) fn run(self, most_rounds: u64, listener: &mut dyn FnMut(&Output)) -> Report {
        let Suite { file, tests, simulation, .. } = self;
        let mut output = VecDeque::new();
        let listener = &mut |item: Output| {
            listener(&item);
            if output.len() == MOST_LINES {
                output.pop_front();
            }
            output.push_back(item);
        };
        let mut run = Run::start(simulation, tests, listener);
        let ending = run.go_on(most_rounds, listener);
        run.conclude(ending.as_ref(), most_rounds);
        let names = run.tests.into_iter().map(|test| test.name).chain(["(other goals)".to_owned()]);
        let mut verdicts: Vec<_> =
            names.zip(run.problems).map(|(name, problems)| Verdict { name, problems }).collect();
        verdicts.pop_if(|rest| rest.problems.is_empty());
        Report { file, verdicts, output }
    }
}

impl Run {
    fn start(
        mut simulation: Simulation,
        tests: Vec<Test>,
        listener: &mut dyn FnMut(Output),
    ) -> Run {
        simulation.withheld_failures = Some(Vec::new());
        simulation.with_agent(TESTER, listener, |agent, cx| {
            for (number, test) in tests.iter().enumerate() {
                agent.post(TriggerKind::Goal, test.goal.clone().or_source(sym::SELF), test.place);
                let intention = agent.promote_event(agent.events.len() - 1, cx);
                intention.into_iter().for_each(|name| agent.tag(name, number));
            }
        });
        let (running, problems) = ((0..tests.len()).collect(), vec![Vec::new(); tests.len() + 1]);
        Run { simulation, tests, running, problems }
    }

    fn go_on(&mut self, mut last_round: u64, listener: &mut dyn FnMut(Output)) -> Option<Ending> {
        while self.simulation.state.round < last_round {
            let round = self.simulation.state.round + 1;
            let ending = self.simulation.advance(Bounds { round, ..Bounds::NONE }, listener);
            for (agent, intention, problem) in
                self.simulation.withheld_failures.replace(Vec::new()).unwrap_or_default()
            {
                let tester = self.simulation.state.agent(TESTER).filter(|_| agent == TESTER);
                self.blame(tester.and_then(|tester| tester.tag_of(intention)), problem);
            }
            if let Some(tester) = self.simulation.state.agent(TESTER) {
                self.running.retain(|test| tester.tagged(*test).is_some());
            }
            if ending.is_some() {
                return ending;
            }
            if self.running.is_empty() {
                last_round = last_round.min(round + ROUNDS_AFTER_TESTS);
            }
        }
        None
    }

    /// What no test's own intention did is the only test's fault, or else the file's.
    fn blame(&mut self, test: Option<usize>, problem: Diagnostic) {
        let rest = if self.tests.len() == 1 { 0 } else { self.tests.len() };
        let problems = &mut self.problems[test.unwrap_or(rest)];
        if problems.len() < MOST_PROBLEMS {
            problems.push(self.simulation.state.society.files.quote(problem.into_error()));
        }
    }

    fn conclude(&mut self, ending: Option<&Ending>, most_rounds: u64) {
        match ending {
            Some(Ending::Broken(error)) => self.blame(None, error.clone()),
            Some(Ending::Stopped(status)) if *status != 0 => {
                self.blame(
                    None,
                    Diagnostic::error(format!("`.stopMAS` ended the run with status {status}")),
                );
            }
            _ => {}
        }
        for test in std::mem::take(&mut self.running) {
            let tester = self.simulation.state.agent(TESTER);
            let intention = tester.and_then(|tester| tester.tagged(test));
            let problem = unfinished(&self.tests[test], intention, ending, most_rounds);
            self.blame(Some(test), problem);
        }
    }
}

fn unfinished(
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
