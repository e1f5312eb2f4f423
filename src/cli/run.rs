//! `tertulia run`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use signal_hook::consts::SIGINT;
use tracing::info;

use super::console::{self, Console};
use super::input::{Input, duration};
use super::records::{Records, TraceFile};
use super::{FAILED, FINISHED, Outcome};
use crate::debugger::Tracer;
use crate::runtime::{Bounds, Ending, RunState, Simulation};

/// Cycles between looks at the terminal, the wall clock and Ctrl-C: a few milliseconds' worth.
const SLICE: u64 = 20_000;
const LONGEST_NAP: Duration = Duration::from_millis(50);
const INTERRUPTED: u8 = 130;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Clock {
    /// Time passes only on the program's own clock, and waiting costs nothing
    Simulated,
    /// The program's clock follows the wall clock, so runs need not repeat exactly
    Real,
}

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub input: Input,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t = Clock::Simulated)]
    pub clock: Clock,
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
    /// Show where the program spends its steps, by plan, rule and agent
    #[arg(long)]
    profile: bool,
    /// Write what an engine needs to draw the world, as JSON lines
    #[arg(long, value_name = "FILE")]
    scene: Option<std::path::PathBuf>,
    #[command(flatten)]
    records: Records,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    watching: super::view::Watching,
}

impl Arguments {
    pub(super) fn limits(&self) -> Bounds {
        Bounds::up_to(self.max_cycles, self.until)
    }
}

fn speed(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|speed: &f64| *speed > 0.0 && speed.is_finite())
        .ok_or("give a number above 0".to_owned())
}

/// Holds the run's clock to the wall clock.
struct Pace {
    started: Instant,
    /// The run's time at `started`.
    offset: u64,
    speed: f64,
}

impl Pace {
    fn now(&self) -> u64 {
        self.offset.saturating_add((self.started.elapsed().as_secs_f64() * self.speed * 1e6) as u64)
    }

    fn nap_towards(&self, time: u64) {
        let seconds = time.saturating_sub(self.now()) as f64 / 1e6 / self.speed;
        std::thread::sleep(Duration::from_secs_f64(seconds.min(LONGEST_NAP.as_secs_f64())));
    }
}

/// The first Ctrl-C asks the run to stop after its round, and the second ends the process.
pub(super) fn watch_for_interrupt() -> Arc<AtomicBool> {
    let interrupted = Arc::new(AtomicBool::new(false));
    // Without the handlers Ctrl-C just ends the process, which is no reason to refuse the run.
    let _ = signal_hook::flag::register_conditional_shutdown(
        SIGINT,
        INTERRUPTED.into(),
        interrupted.clone(),
    );
    let _ = signal_hook::flag::register(SIGINT, interrupted.clone());
    interrupted
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let mut simulation = arguments.records.start(&arguments.input, arguments.seed)?;
    #[cfg(feature = "viewer")]
    let report = arguments.watching.prepare(arguments, &mut simulation.state)?;
    let outputs = [
        &arguments.scene,
        #[cfg(feature = "viewer")]
        &arguments.watching.report,
    ];
    let trace = arguments.records.prepare(&simulation.state, &outputs)?;
    simulation.set_threads(super::threads(arguments.threads));
    #[cfg(feature = "viewer")]
    if arguments.watching.view {
        return super::view::watch(simulation, arguments, trace, report);
    }
    if arguments.profile {
        simulation.start_profile();
    }
    let mut console = Console::new();
    if let Some(path) = &arguments.scene {
        console.scene = Some(super::scene_file::SceneFile::create(path)?);
        simulation.watch_scene(|output| console.show(output));
    }
    let mut tracer = trace.map(|file| Tracer::new(&simulation.state, file));
    let round_length = simulation.state.round_length;
    let status = drive(&mut simulation, &mut tracer, arguments, &mut console);
    simulation.state.round_length = round_length;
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

/// Writes what is due when a run has stopped, and gives the exit status.
pub(super) fn wind_up(
    simulation: &Simulation,
    arguments: &Arguments,
    traced: std::io::Result<()>,
    mut status: u8,
    console: &mut Console,
) -> u8 {
    if !arguments.records.conclude(simulation, arguments.until, traced) {
        status = FAILED;
    }
    // The world has its last word in the run that goes on from the checkpoint.
    let goes_on = arguments.records.save.is_some() && !simulation.state.is_over();
    if !goes_on && !matches!(simulation.state.ending, Some(Ending::Broken(_))) {
        match simulation.world_report() {
            Ok(text) => {
                text.iter().for_each(|text| console.line(format_args!("{}", text.trim_end())))
            }
            Err(error) => status = conclude(simulation, &Ending::Broken(error)),
        }
    }
    if arguments.strict && status == FINISHED && simulation.state.failures > 0 {
        status = FAILED;
    }
    console.flush();
    status
}

fn drive(
    simulation: &mut Simulation,
    tracer: &mut Option<Tracer<TraceFile>>,
    arguments: &Arguments,
    console: &mut Console,
) -> u8 {
    let interrupted = watch_for_interrupt();
    let real = arguments.clock == Clock::Real;
    let speed = arguments.speed.or(real.then_some(1.0));
    let pace =
        speed.map(|speed| Pace { started: Instant::now(), offset: simulation.state.now, speed });
    let Bounds { round: last_round, time: last_time, .. } = arguments.limits();
    if real {
        simulation.state.round_length = 0;
    }
    loop {
        let time = pace.as_ref().map_or(last_time, |pace| pace.now().min(last_time));
        if real {
            simulation.state.now = simulation.state.now.max(time);
        }
        let bounds = Bounds { round: last_round, time, cycles: SLICE };
        let listener = &mut |output| console.show(output);
        let ending = match tracer {
            Some(tracer) => tracer.advance(simulation, bounds, listener),
            None => simulation.advance(bounds, listener),
        };
        console.flush();
        let state = &simulation.state;
        match ending {
            _ if console.is_closed() => return FINISHED,
            _ if tracer.as_ref().is_some_and(Tracer::has_failed) => return FAILED,
            Some(ending) => return conclude(simulation, &ending),
            None if interrupted.load(Ordering::Relaxed) => {
                return conclude_interrupted(state, arguments);
            }
            None if state.round >= last_round
                || state.now > last_time
                || real && time == last_time =>
            {
                return conclude_at_limit(state, arguments);
            }
            None => {
                let next =
                    if state.is_asleep() { state.next_alarm().unwrap_or(0) } else { state.now };
                pace.iter().for_each(|pace| pace.nap_towards(next.min(last_time)));
            }
        }
    }
}

fn moment(state: &RunState, arguments: &Arguments) -> String {
    let time = Duration::from_micros(state.now.min(arguments.limits().time));
    format!("after {} rounds, at {time:?} on the run's clock", state.round)
}

pub(super) fn conclude_interrupted(state: &RunState, arguments: &Arguments) -> u8 {
    info!("interrupted {}", moment(state, arguments));
    INTERRUPTED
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
