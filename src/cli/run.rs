//! `tertulia run`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::Args;
use tracing::info;

use super::console::{self, Console};
use super::input::{Input, duration, interval};
use super::live::{Clock, Live};
use super::records::{Records, TraceFile};
use super::{FAILED, FINISHED, Outcome, signals};
use crate::debugger::Tracer;
use crate::diagnostic::Diagnostic;
use crate::explore::{Monitor, Properties};
use crate::runtime::recorder::Recorder;
use crate::runtime::{self, Bounds, Client, Driver, Ending, Output, Pause, RunState, Simulation};

const INTERRUPTED: u8 = 130;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub input: Input,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Log all that comes from outside, so that `--replay` can repeat the run
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    log: Option<std::path::PathBuf>,
    /// Pace the run at X seconds of its clock for each real second
    #[arg(long, value_name = "X", value_parser = speed)]
    pub speed: Option<f64>,
    /// Stop at this time on the run's clock, such as 90s or 10min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub until: Option<u64>,
    /// Stop after this many rounds
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// How many threads may reason at once [default: the cores available]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Exit with status 1 if a goal fails with no handler
    #[arg(long)]
    strict: bool,
    /// End with status 1 if a property in this AgentSpeak file does not hold, as `explore` checks it
    #[arg(long, value_name = "FILE")]
    #[cfg_attr(feature = "viewer", arg(conflicts_with = "view"))]
    properties: Option<String>,
    /// Show where the program spends its steps, by plan, rule and agent
    #[arg(long)]
    profile: bool,
    /// Write what an engine needs to draw the world, as JSON lines
    #[arg(long, value_name = "FILE")]
    scene: Option<std::path::PathBuf>,
    /// Write the rows of `.record` as DIR/TABLE.csv
    #[arg(long = "records", value_name = "DIR")]
    record_folder: Option<std::path::PathBuf>,
    /// Also write the metrics at this interval, as DIR/series.csv
    #[arg(long, value_name = "DURATION", value_parser = interval, requires = "record_folder")]
    sample: Option<u64>,
    #[command(flatten)]
    records: Records,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    watching: super::view::Watching,
    #[command(flatten)]
    pub live: Live,
}

impl Arguments {
    pub(super) fn limits(&self) -> Bounds {
        Bounds::up_to(self.max_cycles, self.until)
    }

    fn start_recording(&self, simulation: &mut Simulation) -> Result<Option<Recorder>, Diagnostic> {
        let Some(folder) = &self.record_folder else { return Ok(None) };
        crate::platform::sandbox::allow(folder);
        crate::platform::files::create_folder(folder)
            .map_err(|cause| crate::source::cannot_write(folder, cause))?;
        simulation.watch_rows(self.sample.map(Duration::from_micros));
        Recorder::open(folder, &simulation.state, self.sample.is_some()).map(Some)
    }
}

fn speed(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|speed: &f64| *speed > 0.0 && speed.is_finite())
        .ok_or("give a number above 0".to_owned())
}

/// From now on a signal asks the run to stop after its round, and a second ends the process.
pub(super) fn watch_for_interrupt() -> Arc<AtomicBool> {
    signals::stop_flag()
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    // The user's own file, which is read before any sandbox is entered.
    let properties = arguments.properties.as_deref().map(Properties::load).transpose()?;
    let is_unwatched = arguments.records.are_plain()
        && properties.is_none()
        && arguments.log.is_none()
        && !arguments.live.is_node()
        && arguments.live.clock == Clock::Simulated;
    #[cfg(feature = "viewer")]
    let is_unwatched =
        is_unwatched && !arguments.watching.view && arguments.watching.report.is_none();
    let mut simulation = match is_unwatched {
        true => arguments.input.start_unwatched(arguments.seed)?,
        false => arguments.live.start(&arguments.records, &arguments.input, arguments.seed)?,
    };
    crate::platform::memory::end_loading();
    #[cfg(feature = "viewer")]
    let mut report = arguments.watching.prepare(arguments, &mut simulation.state)?;
    let outputs = [
        &arguments.log,
        &arguments.scene,
        #[cfg(feature = "viewer")]
        &arguments.watching.report,
    ];
    // Before any output file is opened, so that none is left half written.
    watch_for_interrupt();
    let trace = arguments.records.prepare(&simulation.state, &outputs)?;
    if let Some(path) = &arguments.log {
        simulation.log_to(path)?;
    }
    simulation.set_threads(super::threads(arguments.threads));
    let mut console = Console::new();
    console.recorder = arguments.start_recording(&mut simulation)?;
    #[cfg(feature = "viewer")]
    if arguments.watching.view {
        return super::view::watch(simulation, arguments, console, trace, report);
    }
    if arguments.profile {
        simulation.start_profile();
    }
    if let Some(path) = &arguments.scene {
        console.scene = Some(super::scene_file::SceneFile::create(path)?);
        simulation.watch_scene(|output| console.show(output));
    }
    let mut tracer = trace.map(|file| Tracer::new(&simulation.state, file));
    let follow = &mut |_state: &RunState| {
        #[cfg(feature = "viewer")]
        report.iter_mut().for_each(|report| report.follow(_state));
    };
    let sinks = Sinks { console: &mut console, tracer: &mut tracer, monitor: None, follow };
    let status = drive(&mut simulation, sinks, properties.as_ref(), arguments)?;
    let traced = tracer.map_or(Ok(()), Tracer::finish);
    let status = wind_up(&simulation, arguments, traced, status, &mut console);
    #[cfg(feature = "viewer")]
    let status = super::view::write_report(report, &simulation, arguments, status);
    if arguments.profile {
        console.flush();
        info!("{}", super::profile::report(&mut simulation));
    }
    // A world may hold a child process, which must not outlive the run.
    console.flush();
    simulation.state.society.world = None;
    // Freeing a million agents one by one would only delay the exit.
    std::mem::forget(simulation);
    Ok(console.finish(status))
}

/// Writes the final outputs of a run that has stopped, and returns the exit status.
pub(super) fn wind_up(
    simulation: &Simulation,
    arguments: &Arguments,
    traced: std::io::Result<()>,
    mut status: u8,
    console: &mut Console,
) -> u8 {
    console.flush();
    if !super::live::leave(simulation) {
        status = FAILED;
    }
    if let Some(Err(error)) = console.recorder.take().map(Recorder::finish) {
        console::report(&error);
        status = FAILED;
    }
    if !arguments.records.conclude(simulation, arguments.until, traced) {
        status = FAILED;
    }
    // The world's final report is left to the run that resumes from the checkpoint.
    let goes_on = arguments.records.save.is_some() && !simulation.state.is_over();
    if !goes_on && !matches!(simulation.state.ending, Some(Ending::Broken(_))) {
        match simulation.world_report() {
            Ok(text) => {
                text.iter().for_each(|text| console.line(format_args!("{}", text.trim_end())))
            }
            Err(error) => status = conclude(simulation, &Ending::Broken(error)),
        }
    }
    console.flush();
    if let Err(error) = simulation.finish_world() {
        status = conclude(simulation, &Ending::Broken(error));
    }
    if let Some(text) = simulation.last_java_output() {
        console.line(format_args!("{text}"));
        console.flush();
    }
    if arguments.strict && status == FINISHED && simulation.state.failures > 0 {
        status = FAILED;
    }
    status
}

/// Where the output and the trace of a run go.
struct Sinks<'a> {
    console: &'a mut Console,
    tracer: &'a mut Option<Tracer<TraceFile>>,
    monitor: Option<Monitor>,
    /// Sees the run after each slice.
    follow: &'a mut dyn FnMut(&RunState),
}

/// The ending of a run in which a property has a mistake or does not hold.
fn broken_property(verdicts: Result<Vec<Diagnostic>, Diagnostic>) -> Option<Ending> {
    verdicts.map_or_else(Some, |broken| broken.into_iter().next()).map(Ending::Broken)
}

impl Client for Sinks<'_> {
    fn show(&mut self, output: Output) {
        self.console.show(output);
    }

    fn advance(&mut self, simulation: &mut Simulation, mut bounds: Bounds) -> Option<Ending> {
        if let Some(monitor) = &mut self.monitor {
            if let Some(ending) = broken_property(monitor.check(&simulation.state)) {
                return Some(ending);
            }
            bounds.round = bounds.round.min(simulation.state.round + 1);
        }
        let listener = &mut |output| self.console.show(output);
        let ending = match self.tracer {
            Some(tracer) => tracer.advance(simulation, bounds, listener),
            None => simulation.advance(bounds, listener),
        };
        self.console.flush();
        (self.follow)(&simulation.state);
        ending
    }

    fn is_done(&self) -> bool {
        self.console.is_closed() || self.tracer.as_ref().is_some_and(Tracer::has_failed)
    }
}

fn drive(
    simulation: &mut Simulation,
    mut sinks: Sinks,
    properties: Option<&Properties>,
    arguments: &Arguments,
) -> Result<u8, Diagnostic> {
    let mut driver = Driver::within(arguments.limits());
    driver.interrupt_on(watch_for_interrupt());
    driver.set_clock(match (arguments.live.clock, arguments.speed) {
        (Clock::Real, speed) => runtime::Clock::Real(speed.unwrap_or(1.0)),
        (Clock::Simulated, Some(speed)) => runtime::Clock::Paced(speed),
        (Clock::Simulated, None) => runtime::Clock::Simulated,
    })?;
    sinks.monitor = properties.map(|it| it.monitor(&simulation.state)).transpose()?;
    let mut pause = driver.run_for(simulation, &mut sinks);
    let Sinks { console, tracer, mut monitor, .. } = sinks;
    let state = &simulation.state;
    if let Some((properties, monitor)) = properties.zip(monitor.as_mut())
        && !matches!(pause, Pause::Interrupted | Pause::Ended(Ending::Broken(_)))
    {
        let broken =
            broken_property(properties.check_names(state).and_then(|()| monitor.check(state)))
                .or_else(|| broken_property(monitor.conclude(state, pause != Pause::Arrived)));
        pause = broken.map_or(pause, Pause::Ended);
    }
    if let Some(unused @ 1..) =
        state.schedule.as_ref().map(|it| it.unused()).filter(|_| state.is_over())
    {
        let warning =
            format!("{} of the schedule did not apply", super::counted(unused, "departure"));
        let help = "a schedule belongs to the program, settings and seed that it was found with";
        console::report(&Diagnostic::warning(warning).help(help));
    }
    Ok(match pause {
        _ if console.is_closed() => FINISHED,
        _ if tracer.as_ref().is_some_and(Tracer::has_failed) => FAILED,
        Pause::Ended(ending) => conclude(simulation, &ending),
        Pause::Interrupted => conclude_interrupted(&simulation.state, arguments),
        Pause::Arrived => conclude_at_limit(&simulation.state, arguments),
    })
}

fn moment(state: &RunState, arguments: &Arguments) -> String {
    let time = Duration::from_micros(state.now.min(arguments.limits().time));
    format!("after {} rounds, at {time:?} on the run's clock", state.round)
}

pub(super) fn conclude_interrupted(state: &RunState, arguments: &Arguments) -> u8 {
    info!("interrupted {}", moment(state, arguments));
    signals::status().unwrap_or(INTERRUPTED)
}

pub(super) fn conclude_at_limit(state: &RunState, arguments: &Arguments) -> u8 {
    let option = if state.round >= arguments.limits().round { "--max-cycles" } else { "--until" };
    info!("stopped by {option} {}", moment(state, arguments));
    FINISHED
}

pub(super) fn conclude(simulation: &Simulation, ending: &Ending) -> u8 {
    match ending {
        Ending::Idle => {
            simulation.blocked().iter().for_each(console::report);
            FINISHED
        }
        Ending::Stopped(status) => *status as u8,
        Ending::Broken(error) => {
            console::report(error);
            FAILED
        }
    }
}
