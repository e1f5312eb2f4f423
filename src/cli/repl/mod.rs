//! `tertulia repl`: the debugger at a prompt.
//!
//! Answers and the program's own lines go to standard output. Where the run has stopped, and
//! why, goes to standard error.

mod args;
mod breakpoints;
mod commands;
mod editor;
mod entry;
mod eval;
mod inspect;
mod navigate;
mod terminal;

use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use clap::{Args, FromArgMatches};

use super::console::{self, Console};
use super::input::{Input, duration};
use super::live::Live;
use super::records::{Records, TraceFile};
use super::signals::{self, Response};
use super::{FAILED, FINISHED, Outcome, Refusal};
use crate::debugger::{Debugger, Hit};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::runtime::{Bounds, Output, Simulation};
use crate::term::Symbol;
pub(super) use commands::is_long_command;

/// The name of the default agent, used when no program is given.
const LONE_AGENT: &str = "repl";
/// How often a prompt that waits for input looks for a signal.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Never run past this time on the run's clock, such as 90s or 10min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    until: Option<u64>,
    /// Never run past this round
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// How many threads may reason at once [default: the cores available]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Roughly how much memory the snapshots and inputs for going back may take
    #[arg(long, value_name = "MEGABYTES", default_value_t = crate::debugger::DEFAULT_BUDGET >> 20)]
    snapshot_memory: usize,
    /// Exit with status 1 if a goal has failed with no handler
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    records: Records,
    /// Serve a page that shows the run, and can play it while the prompt waits
    #[cfg(feature = "viewer")]
    #[arg(long)]
    view: bool,
    #[command(flatten)]
    live: Live,
}

/// The result of a line. An error is reported, and the next line is read.
type Done = Result<(), Refusal>;

pub(super) struct Repl<'a> {
    arguments: &'a Arguments,
    pub debugger: Debugger,
    pub console: Console,
    interrupt: Arc<AtomicBool>,
    /// The current agent, and the intention of that agent that `:next` follows.
    pub agent: Symbol,
    pub intention: Option<u32>,
    /// Those of the latest stop that was reported.
    pub hits: Vec<Hit>,
    /// The round at which the world's final report was shown.
    reported_at: Option<u64>,
    pub is_leaving: bool,
    /// Whether the latest `:save` failed.
    is_unsaved: bool,
    trace: Option<TraceFile>,
    /// The terminal as it was before the line editor changed it.
    terminal: Option<terminal::Settings>,
    #[cfg(feature = "viewer")]
    player: Option<crate::viewer::Player>,
}

fn refuse<T>(message: impl Into<String>, help: &str) -> Result<T, Refusal> {
    Err(Diagnostic::error(message).help(help).into())
}

/// Shows the program's output as it is produced, since a run may take a long time.
fn shown(console: &mut Console) -> impl FnMut(Output) {
    move |output| {
        console.show(output);
        console.flush();
    }
}

impl Arguments {
    /// Parses what would follow `tertulia repl`.
    pub(super) fn from_words(words: impl Iterator<Item = String>) -> Result<Arguments, Diagnostic> {
        let command =
            Arguments::augment_args(clap::Command::new("tertulia repl").no_binary_name(true));
        let parsed =
            command.try_get_matches_from(words).and_then(|it| Arguments::from_arg_matches(&it));
        parsed.map_err(|error| Diagnostic::error(error.to_string().trim_start_matches("error: ")))
    }

    fn debugger(
        &self,
        mut simulation: Simulation,
        interrupt: &Arc<AtomicBool>,
    ) -> (Debugger, Symbol) {
        simulation.set_threads(super::threads(self.threads));
        simulation.state.society.abort = interrupt.clone();
        self.live.start_clock(&mut simulation, 1.0);
        let first = simulation.state.agents().next().map(|(_, agent)| agent.name);
        let mut debugger = Debugger::new(simulation);
        debugger.session.set_budget(self.snapshot_memory);
        (debugger, first.unwrap_or(LONE_AGENT.into()))
    }

    fn simulation(&self) -> Result<Simulation, Refusal> {
        if !self.input.is_empty() || self.records.origin().is_some() || self.live.is_node() {
            let mut simulation = self.live.start(&self.records, &self.input, self.seed)?;
            simulation.hear_of_start(&mut shown(&mut Console::new()));
            return Ok(simulation);
        }
        Input { paths: vec![".".into()], ..self.input.clone() }.enter_sandbox();
        let mut project = Project::new();
        project.limits.extend(self.input.limits.iter().cloned());
        self.input.settings.iter().try_for_each(|(key, value)| project.set(key, value))?;
        let mut simulation = Simulation::new(&project, self.seed)?;
        simulation.create(LONE_AGENT.into(), None, None)?;
        Ok(simulation)
    }
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let simulation = arguments.simulation()?;
    crate::platform::memory::end_loading();
    let interrupt = Arc::new(AtomicBool::new(false));
    signals::respond_with(Response::Pause(interrupt.clone()));
    let trace = arguments.records.prepare(&simulation.state, &[])?;
    let mut repl = Repl { trace, ..Repl::new(arguments, simulation, interrupt) };
    #[cfg(feature = "viewer")]
    if arguments.view {
        repl.player = Some(super::view::open(
            &arguments.input,
            repl.debugger.session.state(),
            repl.limits(),
            1.0,
        )?);
    }
    let conversation = if io::stdin().is_terminal() {
        repl.terminal = terminal::Settings::current();
        repl.converse()
    } else {
        repl.read_script(io::stdin())
    };
    let status = repl.wind_up(conversation);
    let session = repl.debugger.session;
    // Freeing every snapshot would only delay the exit, but a child process must not outlive it.
    if session.state().society.world.as_ref().is_none_or(|world| world.check_storable().is_ok()) {
        std::mem::forget(session);
    }
    Ok(status)
}

/// Runs a script, never going past this round.
#[cfg(fuzzing)]
pub(super) fn try_script(input: Input, rounds: u64, script: &[u8]) {
    let words = ["--threads=1".to_owned(), format!("--max-cycles={rounds}")];
    let arguments = Arguments { input, ..Arguments::from_words(words.into_iter()).unwrap() };
    let simulation = arguments.simulation().ok().expect("the program loads");
    let mut repl = Repl::new(&arguments, simulation, Arc::default());
    drop((repl.read_script(script), repl.debugger.session.write_trace(io::sink())));
}

impl<'a> Repl<'a> {
    fn new(arguments: &'a Arguments, simulation: Simulation, interrupt: Arc<AtomicBool>) -> Self {
        let (debugger, agent) = arguments.debugger(simulation, &interrupt);
        Repl {
            arguments,
            debugger,
            console: Console::new(),
            interrupt,
            agent,
            intention: None,
            hits: Vec::new(),
            reported_at: None,
            is_leaving: false,
            is_unsaved: false,
            trace: None,
            terminal: None,
            #[cfg(feature = "viewer")]
            player: None,
        }
    }

    /// A session for an editor, which has no prompt.
    pub(super) fn launch(
        arguments: &'a Arguments,
        interrupt: Arc<AtomicBool>,
        console: Console,
    ) -> Result<Self, Refusal> {
        let simulation = arguments.simulation()?;
        crate::platform::memory::end_loading();
        let trace = arguments.records.prepare(&simulation.state, &[])?;
        Ok(Repl { trace, console, ..Repl::new(arguments, simulation, interrupt) })
    }

    /// Writes what is due at the end of the session, and gives the exit status.
    pub(super) fn wind_up(&mut self, conversation: Result<(), Diagnostic>) -> u8 {
        let (arguments, session) = (self.arguments, &mut self.debugger.session);
        // A terminal that has closed cannot be read, and that is no error.
        let conversation = if signals::status().is_some() { Ok(()) } else { conversation };
        self.interrupt.store(false, Ordering::Relaxed);
        let has_left = super::live::leave(session.simulation());
        let traced = self.trace.take().map_or(Ok(()), |file| session.write_trace(file));
        let kept = arguments.records.conclude(session.simulation(), arguments.until, traced);
        let is_sound = conversation.inspect_err(console::report).is_ok() && kept && has_left;
        let is_strictly_failed = arguments.strict && session.state().failures > 0;
        let is_failed = !is_sound || self.is_unsaved || is_strictly_failed;
        self.console.conclude(if is_failed {
            FAILED
        } else {
            signals::status().unwrap_or(FINISHED)
        })
    }

    /// Waits for input. A read cannot be cancelled, so another thread has the session meanwhile.
    fn wait_for<T>(&mut self, read: impl FnOnce() -> T) -> T {
        let (reading, is_read) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || self.stand_by(is_read));
            let _reading = reading;
            read()
        })
    }

    /// Serves the page, if there is one, until the input is read. A signal ends the process.
    fn stand_by(&mut self, is_read: Receiver<()>) {
        let wait = move || loop {
            match is_read.recv_timeout(SIGNAL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if signals::status().is_some() => return true,
                Err(RecvTimeoutError::Timeout) => {}
                _ => return false,
            }
        };
        #[cfg(feature = "viewer")]
        let wait = || match &mut self.player {
            Some(player) => {
                let session = &mut self.debugger.session;
                super::view::serve_during(player, session, &mut self.console, wait)
            }
            None => wait(),
        };
        if wait() {
            self.terminal.iter().for_each(terminal::Settings::restore);
            std::process::exit(self.wind_up(Ok(())).into());
        }
    }

    fn read_script(&mut self, script: impl Read) -> Result<(), Diagnostic> {
        let (mut script, mut entries) = (BufReader::new(script), entry::Splitter::default());
        loop {
            let is_at_hand = script.buffer().contains(&b'\n');
            let mut read = || script.by_ref().split(b'\n').next();
            let Some(line) = (if is_at_hand { read() } else { self.wait_for(read) }) else { break };
            let line =
                line.map_err(|error| Diagnostic::error(format!("cannot read the input: {error}")))?;
            for entry in entries.take(&String::from_utf8_lossy(&line), false) {
                self.obey(&entry);
            }
            if self.is_leaving {
                return Ok(());
            }
        }
        entries.rest().iter().for_each(|entry| self.obey(entry));
        Ok(())
    }

    /// Executes one entry, and reports any error in it.
    fn obey(&mut self, entry: &str) {
        self.interrupt.store(false, Ordering::Relaxed);
        self.is_leaving |= signals::status().is_some();
        if self.is_leaving {
            return;
        }
        if let Err(Refusal(errors)) = self.execute(entry) {
            errors.iter().for_each(console::report);
        }
        self.is_leaving |= self.console.is_closed() || signals::status().is_some();
    }

    pub(super) fn execute(&mut self, entry: &str) -> Done {
        let outcome = match entry.trim() {
            word @ ("help" | "quit" | "exit") => self.command(word),
            entry => match entry.strip_prefix(':') {
                Some(command) => self.command(command),
                None => self.talk(entry),
            },
        };
        self.console.flush();
        outcome
    }

    fn answer(&mut self, lines: impl IntoIterator<Item: std::fmt::Display>) {
        lines.into_iter().for_each(|line| self.console.line(format_args!("{line}")));
    }

    /// Prints a status message about the session, as opposed to an answer.
    fn remark(&mut self, text: impl std::fmt::Display) {
        self.console.flush();
        tracing::info!("{text}");
    }

    /// The bounds that the command line sets on every run.
    fn limits(&self) -> Bounds {
        Bounds::up_to(self.arguments.max_cycles, self.arguments.until)
    }
}
