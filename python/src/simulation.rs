//! A run, with or without the debugger.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tertulia::tools::{self, Debugger, Hit, Stop};
use tertulia::{Clock, Diagnostic, Driver, Ending, Output, Pause, Symbol};

use crate::errors::{Raised, Refusal, error, seconds};
use crate::output::Collector;
use crate::project::Program;
use crate::values::{atoms, literal, number, to_python};

/// How long work may go on before Python gets to handle signals.
const PATIENCE: Duration = Duration::from_millis(100);

enum Engine {
    Plain(Box<tertulia::Simulation>),
    Debugged(Box<Debugger>),
}

struct State {
    engine: Engine,
    driver: Driver,
    output: Collector,
    /// The time at which the run is paused. Its clock is just past it.
    until: Option<Duration>,
}

/// The number of a breakpoint, the agent, what it did, and the file and line.
type PythonHit = (Option<usize>, &'static str, String, Option<String>, Option<u32>);

fn hit(hit: &Hit) -> PythonHit {
    let (file, line) = hit.location().map(|at| (at.file, at.line)).unzip();
    (hit.breakpoint(), hit.agent().as_str(), hit.description().to_owned(), file, line)
}

impl State {
    fn simulation(&self) -> &tertulia::Simulation {
        match &self.engine {
            Engine::Plain(simulation) => simulation,
            Engine::Debugged(debugger) => debugger.simulation(),
        }
    }

    fn debugger(&mut self) -> Result<(&mut Debugger, &mut Collector), Diagnostic> {
        match &mut self.engine {
            Engine::Plain(_) => Err(Diagnostic::error("this run has no debugger")),
            Engine::Debugged(debugger) => Ok((debugger, &mut self.output)),
        }
    }

    fn edit(
        &mut self,
        change: impl FnOnce(&mut tertulia::Simulation, &mut Collector) -> Result<(), Diagnostic>,
    ) -> Result<(), Refusal> {
        Ok(match &mut self.engine {
            Engine::Plain(simulation) => change(simulation, &mut self.output),
            Engine::Debugged(debugger) => debugger.edit(|it| change(it, &mut self.output)),
        }?)
    }

    /// The exit status, if the run is over.
    fn conclude(&mut self, pause: Pause) -> Result<Option<i32>, Refusal> {
        match pause {
            Pause::Ended(Ending::Broken(error)) => Err(error.into()),
            Pause::Ended(Ending::Stopped(status)) => Ok(Some(status)),
            Pause::Ended(_) => {
                let blocked = self.simulation().blocked().into_iter();
                blocked.for_each(|warning| self.output.add(Output::Warning(warning)));
                Ok(Some(0))
            }
            _ => Ok(None),
        }
    }
}

#[pyclass(module = "tertulia._native", frozen)]
pub struct Simulation {
    state: Mutex<State>,
    raised: Raised,
    /// Takes lists of new lines and warnings.
    log: Py<PyAny>,
}

impl Simulation {
    /// Waiting for the lock would hang a callback that uses its own run.
    fn state(&self) -> Result<MutexGuard<'_, State>, Diagnostic> {
        self.state.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => Diagnostic::error("this run is busy")
                .help("neither a callback nor another thread can use a run while it goes on"),
            TryLockError::Poisoned(_) => {
                Diagnostic::error("Tertulia itself has failed in this run")
            }
        })
    }

    /// Does some work without the GIL, and passes its output on even if it fails.
    fn work<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State) -> Result<T, Refusal> + Send,
    ) -> PyResult<T> {
        // The run that is under way keeps its own exception.
        drop(self.state().map_err(error)?);
        let outcome = self.raised.detach(py, || work(&mut *self.state()?));
        let flushed = self.state().map_or(Ok(()), |mut it| it.output.flush(self.log.bind(py)));
        outcome.and_then(|value| flushed.map(|()| value))
    }

    fn goes_on(&self, output: &mut Collector) -> bool {
        self.raised.goes_on() && self.raised.attempt(|py| output.flush(self.log.bind(py))).is_some()
    }
}

#[pymethods]
impl Simulation {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        py: Python,
        program: &Program,
        seed: u64,
        checkpoint: Option<PathBuf>,
        threads: usize,
        sample: Option<f64>,
        debug: bool,
        log: Py<PyAny>,
    ) -> PyResult<Simulation> {
        let (Program { project, raised }, sample) = (program, sample.map(seconds).transpose()?);
        let mut state = raised.detach(py, || {
            let (mut simulation, warnings) = match checkpoint {
                Some(path) => (tertulia::Simulation::from_checkpoint(path, project)?, Vec::new()),
                None => tools::check_and_start(project, seed).map_err(Refusal)?,
            };
            simulation.set_threads(threads);
            simulation.watch_rows(sample);
            let mut output = Collector::default();
            warnings.into_iter().for_each(|warning| output.add(Output::Warning(warning)));
            let engine = match debug {
                true => Engine::Debugged(Debugger::new(simulation).into()),
                false => Engine::Plain(simulation.into()),
            };
            Ok(State { engine, driver: Driver::new(), output, until: None })
        })?;
        state.output.flush(log.bind(py))?;
        Ok(Simulation { state: state.into(), raised: raised.clone(), log })
    }

    /// Gives the exit status, if the run is over.
    fn run(
        &self,
        py: Python,
        until: Option<f64>,
        max_rounds: Option<u64>,
        real: bool,
        speed: Option<f64>,
    ) -> PyResult<Option<i32>> {
        let until = until.map(seconds).transpose()?;
        self.work(py, |state| {
            let State { engine: Engine::Plain(simulation), driver, output, .. } = state else {
                return Err(Diagnostic::error("the debugger runs by rounds").into());
            };
            driver.set_clock(match (real, speed) {
                (true, speed) => Clock::Real(speed.unwrap_or(1.0)),
                (false, speed) => speed.map_or(Clock::Simulated, Clock::Paced),
            })?;
            driver.set_until(until);
            driver.set_max_rounds(max_rounds);
            let (before, output) = (simulation.time(), RefCell::new(output));
            let listener = |item| output.borrow_mut().add(item);
            let is_plain = until.is_none() && !real && speed.is_none();
            // The driver starts a thread, which would take longer than most rounds.
            let pause = if is_plain && max_rounds == Some(simulation.rounds() + 1) {
                simulation.step(listener).map_or(Pause::Arrived, Pause::Ended)
            } else {
                driver.run_while(simulation, listener, || self.goes_on(&mut output.borrow_mut()))
            };
            if simulation.time() > before {
                state.until = until;
            }
            state.conclude(pause)
        })
    }

    /// Runs the debugger forwards, and gives the breakpoints that it hit, and the exit status.
    fn debug(
        &self,
        py: Python,
        last_round: Option<u64>,
        heeds_breakpoints: bool,
    ) -> PyResult<(Vec<PythonHit>, Option<i32>)> {
        let (last_round, mut rounds) = (last_round.unwrap_or(u64::MAX), 1);
        self.work(py, |state| {
            loop {
                let (started, (debugger, output)) = (Instant::now(), state.debugger()?);
                let round = last_round.min(debugger.simulation().rounds().saturating_add(rounds));
                let listener = |item| output.add(item);
                let stop = match heeds_breakpoints {
                    true => debugger.run(Some(round), listener),
                    false => Stop::Paused(debugger.go_to(round, listener)),
                };
                match stop {
                    Stop::Hit(hits) => return Ok((hits.iter().map(hit).collect(), None)),
                    Stop::Paused(Pause::Arrived) if round < last_round && self.goes_on(output) => {}
                    Stop::Paused(pause) => return Ok((Vec::new(), state.conclude(pause)?)),
                    _ => return Ok((Vec::new(), None)),
                }
                rounds = if started.elapsed() < PATIENCE { rounds * 2 } else { rounds.div_ceil(2) };
            }
        })
    }

    fn run_backwards(&self, py: Python) -> PyResult<Vec<PythonHit>> {
        self.work(py, |state| match state.debugger()?.0.run_backwards() {
            Stop::Hit(hits) => Ok(hits.iter().map(hit).collect()),
            _ => Ok(Vec::new()),
        })
    }

    fn add_breakpoint(&self, py: Python, text: &str) -> PyResult<usize> {
        self.work(py, |state| {
            let (debugger, output) = state.debugger()?;
            Ok(debugger.add_breakpoint(text, |item| output.add(item))?)
        })
    }

    fn remove_breakpoint(&self, py: Python, number: usize) -> PyResult<bool> {
        self.work(py, |state| Ok(state.debugger()?.0.remove_breakpoint(number)))
    }

    fn why(&self, py: Python, agent: &str, subject: &str) -> PyResult<Vec<String>> {
        self.work(py, |state| Ok(state.debugger()?.0.why(agent, subject)?))
    }

    fn add_agent(&self, py: Python, name: &str, source: &str) -> PyResult<()> {
        self.work(py, |state| state.edit(|run, _| run.add_agent(name, source)))
    }

    fn load(&self, py: Python, agent: &str, source: &str) -> PyResult<()> {
        self.work(py, |state| {
            state.edit(|run, output| run.load(agent, source, |it| output.add(it)))
        })
    }

    fn add_belief(&self, agent: &str, belief: &Bound<PyAny>) -> PyResult<()> {
        let term = literal(belief)?;
        self.work(belief.py(), |state| state.edit(|run, _| run.add_belief(agent, &term)))
    }

    fn remove_belief(&self, agent: &str, belief: &Bound<PyAny>) -> PyResult<()> {
        let term = literal(belief)?;
        self.work(belief.py(), |state| state.edit(|run, _| run.remove_belief(agent, &term)))
    }

    fn add_goal(&self, agent: &str, goal: &Bound<PyAny>) -> PyResult<()> {
        let term = literal(goal)?;
        self.work(goal.py(), |state| state.edit(|run, _| run.add_goal(agent, &term)))
    }

    fn send(
        &self,
        sender: &str,
        receiver: &str,
        performative: &str,
        content: &Bound<PyAny>,
    ) -> PyResult<()> {
        let term = literal(content)?;
        self.work(content.py(), |state| {
            state.edit(|run, _| run.send(sender, receiver, performative, &term))
        })
    }

    fn query<'py>(
        &self,
        py: Python<'py>,
        agent: &str,
        formula: &str,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let answers = self.work(py, |state| Ok(state.simulation().bindings(agent, formula)?))?;
        let answer = |bindings: &Vec<(Symbol, _)>| {
            let answer = PyDict::new(py);
            for (name, value) in bindings {
                answer.set_item(name.as_str(), to_python(py, value)?)?;
            }
            Ok(answer)
        };
        answers.iter().map(answer).collect()
    }

    fn agents<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let names = Vec::from_iter(self.state().map_err(error)?.simulation().agents());
        atoms(py, &names)
    }

    /// The time, the rounds and the goals that have failed.
    fn counts(&self) -> PyResult<(f64, u64, u64)> {
        let state = self.state().map_err(error)?;
        let simulation = state.simulation();
        let time = simulation.time().min(state.until.unwrap_or(Duration::MAX));
        Ok((time.as_micros() as f64 / 1e6, simulation.rounds(), simulation.failed_goals()))
    }

    fn metrics<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let metrics = self.work(py, |state| {
            Ok(state.simulation().metrics_at(state.until.unwrap_or(Duration::MAX)))
        })?;
        let all = PyDict::new(py);
        metrics.into_iter().try_for_each(|(name, value)| all.set_item(name, number(py, value)))?;
        Ok(all)
    }

    fn table_names(&self) -> PyResult<Vec<&'static str>> {
        Ok(self.state().map_err(error)?.output.table_names())
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        self.state().map_err(error)?.output.table(py, name)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.work(py, |state| Ok(state.simulation().save_checkpoint(path)?))
    }

    fn world_report(&self, py: Python) -> PyResult<Option<String>> {
        self.work(py, |state| Ok(state.simulation().world_report()?))
    }

    fn finish_world(&self, py: Python) -> PyResult<()> {
        self.work(py, |state| {
            state.simulation().finish_world()?;
            if let Some(text) = state.simulation().last_java_output() {
                text.lines()
                    .for_each(|line| state.output.add(Output::Line("".into(), line.into())));
            }
            Ok(())
        })
    }

    /// Runs `program` again from the start, for the report of this run.
    fn report(&self, py: Python, program: &Program, seed: u64, title: &str) -> PyResult<String> {
        program.raised.detach(py, || {
            let (state, mut asked) = (self.state()?, Instant::now());
            let goes_on = || {
                asked.elapsed() < PATIENCE || {
                    asked = Instant::now();
                    program.raised.goes_on()
                }
            };
            let start = tertulia::Simulation::new(&program.project, seed)?;
            Ok(tools::report_page(title, start, state.simulation(), state.until, goes_on)?)
        })
    }

    /// Fails as a fault of Tertulia's own would. No input is known to cause one, so tests use this.
    fn panic(&self, py: Python) -> PyResult<()> {
        self.work(py, |_| panic!("this panic was asked for"))
    }
}
