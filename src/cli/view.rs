//! `--view` and `--report`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::Args;
use tracing::info;

use super::console::Console;
use super::input::Input;
use super::records::TraceFile;
use super::{Outcome, run};
use crate::debugger::Session;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Bounds, Ending, RunState, Simulation};
use crate::viewer::{Player, Report};

#[derive(Args)]
pub(super) struct Watching {
    /// Serve a page on which to watch the run, pause it and go back
    #[arg(long, conflicts_with_all = ["scene", "profile"])]
    pub view: bool,
    /// Write the finished run as one web page that needs nothing else
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl Watching {
    /// Checks the options before the run, and begins the report if one is wanted.
    pub(super) fn prepare(
        &self,
        arguments: &run::Arguments,
        start: &mut RunState,
    ) -> Result<Option<Report>, Diagnostic> {
        let begin = |path: std::path::PathBuf| {
            crate::platform::sandbox::allow(&path);
            crate::runtime::checkpoint_file::check_not_a_source(start, &path)?;
            Report::begin(path, title(&arguments.input), start)
        };
        self.report.clone().map(begin).transpose()
    }
}

fn title(input: &Input) -> String {
    let name = |path: &PathBuf| {
        let whole = path.canonicalize().ok()?;
        let named = if whole.ends_with("tertulia.toml") { whole.parent()? } else { &whole };
        Some(named.file_stem()?.to_string_lossy().into_owned())
    };
    let names = input.example.iter().cloned().chain(input.paths.iter().filter_map(name));
    names.collect::<Vec<_>>().join(", ")
}

/// Starts serving the page, and prints its address.
pub(super) fn open(
    input: &Input,
    state: &RunState,
    limits: Bounds,
    speed: f64,
) -> Result<Player, Diagnostic> {
    let player = Player::open(title(input), state, limits, speed)?;
    info!("watch at {}", player.address);
    Ok(player)
}

/// Plays the run, finishes it as it would without the viewer, and serves the page until Ctrl-C.
pub(super) fn watch(
    mut simulation: Simulation,
    arguments: &run::Arguments,
    mut console: Console,
    trace: Option<TraceFile>,
    mut report: Option<Report>,
) -> Outcome {
    let interrupted = run::watch_for_interrupt();
    let speed = arguments.speed.unwrap_or(1.0);
    let mut player = open(&arguments.input, &simulation.state, arguments.limits(), speed)?;
    arguments.live.start_clock(&mut simulation, speed);
    let mut session = Session::new(simulation);
    player.playing = true;
    let mut is_over = false;
    while !is_over && !interrupted.load(Ordering::Relaxed) && !console.is_closed() {
        is_over = tick(&mut player, &mut session, &mut console);
        report.iter_mut().for_each(|report| report.follow(session.state()));
    }
    if !is_over && session.round() < session.last_round() {
        session.go_to(session.last_round(), &mut drop);
    }
    let state = session.state();
    let status = match state.ending.clone().or(state.is_over().then_some(Ending::Idle)) {
        _ if console.is_closed() => super::FINISHED,
        Some(ending) => run::conclude(session.simulation(), &ending),
        None if is_over => run::conclude_at_limit(state, arguments),
        None => run::conclude_interrupted(state, arguments),
    };
    let traced = trace.map_or(Ok(()), |file| session.write_trace(file));
    let status = run::wind_up(session.simulation(), arguments, traced, status, &mut console);
    let status = write_report(report, session.simulation(), arguments, status);
    if is_over && !console.is_closed() {
        info!("the run is over; the page stays up until Ctrl-C");
        while !interrupted.load(Ordering::Relaxed) {
            tick(&mut player, &mut session, &mut console);
        }
    }
    Ok(console.finish(status))
}

fn tick(player: &mut Player, session: &mut Session, console: &mut Console) -> bool {
    let is_over = player.tick(session, &mut |output| console.show(output));
    console.flush();
    is_over
}

/// Returns the run's exit status, unless the report cannot be written.
pub(super) fn write_report(
    report: Option<Report>,
    end: &Simulation,
    arguments: &run::Arguments,
    status: u8,
) -> u8 {
    let written = report.map_or(Ok(()), |report| report.write(end, arguments.until));
    written.inspect_err(super::console::report).map_or(super::FAILED, |()| status)
}

/// Lets the viewer control the session while the prompt waits for `read`.
pub(super) fn serve_during<T: Send>(
    player: &mut Player,
    session: &mut Session,
    console: &mut Console,
    read: impl FnOnce() -> T + Send,
) -> T {
    std::thread::scope(|scope| {
        let reader = scope.spawn(read);
        while !reader.is_finished() {
            tick(player, session, console);
        }
        // Pause playback, so that typed commands act on a stopped run.
        player.playing = false;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
