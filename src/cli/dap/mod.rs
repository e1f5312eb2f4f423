//! `tertulia dap`: the REPL's session, driven by the Debug Adapter Protocol.

mod breakpoints;
mod client;
mod evaluate;
mod inspect;
mod motion;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender, TryRecvError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::console::Console;
use super::repl::{self, Repl};
use super::{FINISHED, Refusal, frames};
use crate::diagnostic::Diagnostic;
use breakpoints::Breakpoints;
pub(super) use client::Pane;
use inspect::View;
use motion::Motion;

/// The body of a response.
type Reply = Result<Value, Refusal>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Launch {
    program: PathBuf,
    #[serde(default)]
    seed: u64,
    /// More options, as for `tertulia repl`.
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    stop_on_entry: bool,
    #[serde(default)]
    stop_at_end: bool,
    #[serde(default)]
    no_debug: bool,
}

/// What there is before a program is launched, and after.
#[derive(Default)]
struct Adapter {
    interrupt: Arc<AtomicBool>,
    /// 1 if the editor counts lines from 0.
    line_shift: u32,
    breakpoints: Breakpoints,
    is_configured: bool,
    run: Option<Run>,
}

/// A launched program.
struct Run {
    repl: Repl<'static>,
    launch: Launch,
    has_started: bool,
    /// `None` while it is stopped.
    motion: Option<Motion>,
    /// Whether it has stopped at its end, so that going on ends the session.
    is_at_end: bool,
    view: View,
}

fn refuse<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err(Diagnostic::error(message).into())
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Refusal> {
    T::deserialize(arguments).or_else(|error| refuse(format!("the request is malformed: {error}")))
}

/// Reads on a thread of its own, so that a pause can break off a long query. A run on the real
/// clock `may_sleep` for long within a slice, so then every request interrupts it.
fn read_requests(requests: &Sender<Value>, interrupt: &AtomicBool, may_sleep: &AtomicBool) {
    let mut input = std::io::stdin().lock();
    while let Some(message) = frames::read(&mut input) {
        match message {
            Ok(request) => {
                if matches!(request["command"].as_str(), Some("pause" | "terminate" | "disconnect"))
                {
                    interrupt.store(true, Ordering::Relaxed);
                }
                drop(requests.send(request));
                interrupt.fetch_or(may_sleep.load(Ordering::SeqCst), Ordering::Relaxed);
            }
            Err(error) => tracing::warn!("warning: ignored a message that is not JSON: {error}"),
        }
    }
    interrupt.store(true, Ordering::Relaxed);
}

pub(super) fn main() -> u8 {
    let (mut adapter, (sender, requests)) = (Adapter::default(), mpsc::channel());
    let may_sleep = Arc::<AtomicBool>::default();
    let flags = (adapter.interrupt.clone(), may_sleep.clone());
    std::thread::spawn(move || read_requests(&sender, &flags.0, &flags.1));
    loop {
        let moving = adapter.run.as_mut().filter(|run| run.motion.is_some());
        let is_real =
            moving.as_ref().is_some_and(|it| it.repl.debugger.simulation().follows_real_clock());
        if may_sleep.swap(is_real, Ordering::SeqCst) {
            adapter.interrupt.store(false, Ordering::Relaxed);
        }
        let request = match moving {
            None => requests.recv().ok(),
            Some(run) => match requests.try_recv() {
                Err(TryRecvError::Empty) => {
                    run.advance(&adapter.breakpoints);
                    continue;
                }
                request => request.ok(),
            },
        };
        let Some(request) = request else { break };
        adapter.serve(&request);
        if request["command"] == "disconnect" {
            break;
        }
    }
    adapter.close()
}

impl Adapter {
    /// Writes the files that the options ask for, and ends any world in another process.
    fn close(&mut self) -> u8 {
        self.run.take().map_or(FINISHED, |mut run| run.repl.wind_up(Ok(())))
    }

    fn serve(&mut self, request: &Value) {
        let (command, arguments) =
            (request["command"].as_str().unwrap_or(""), &request["arguments"]);
        let reply = self.reply(command, arguments);
        let is_done = reply.is_ok();
        client::respond(request, reply);
        // Events follow the response to the request that causes them.
        match (command, &mut self.run) {
            ("initialize", _) => client::event("initialized", json!({})),
            ("terminate", _) => client::event("terminated", json!({})),
            ("launch", Some(run)) if is_done => self.breakpoints.set_pending(run, self.line_shift),
            (_, Some(run)) if is_done || command == "evaluate" => {
                run.follow_up(command, &self.breakpoints);
            }
            _ => {}
        }
        if let Some(run) = self.run.as_mut().filter(|run| self.is_configured && !run.has_started) {
            run.start(&self.breakpoints);
        }
    }

    fn reply(&mut self, command: &str, arguments: &Value) -> Reply {
        match (command, &mut self.run) {
            ("initialize", _) => {
                self.line_shift = u32::from(arguments["linesStartAt1"] == false);
                return Ok(json!({
                    "supportsConfigurationDoneRequest": true,
                    "supportsConditionalBreakpoints": true,
                    "supportsFunctionBreakpoints": true,
                    "supportsExceptionFilterOptions": true,
                    "supportsEvaluateForHovers": true,
                    "supportsStepBack": true,
                    "supportsTerminateRequest": true,
                    "exceptionBreakpointFilters": breakpoints::filters(),
                }));
            }
            ("launch", None) => self.run = Some(Run::launch(parse(arguments)?, &self.interrupt)?),
            ("launch", Some(_)) => return refuse("a program is launched already"),
            ("configurationDone", _) => self.is_configured = true,
            ("setBreakpoints" | "setFunctionBreakpoints" | "setExceptionBreakpoints", run) => {
                return self.breakpoints.replace(command, arguments, run.as_mut(), self.line_shift);
            }
            ("terminate" | "disconnect", _) => drop(self.close()),
            ("threads", None) => return Ok(json!({ "threads": [] })),
            (_, None) => return refuse(format!("`{command}` needs a launched program")),
            ("threads", Some(run)) => return Ok(run.threads()),
            ("stackTrace", Some(run)) => return run.stack(parse(arguments)?, self.line_shift),
            ("scopes", Some(run)) => return run.scopes(parse(&arguments["frameId"])?),
            ("variables", Some(run)) => {
                return run.variables(parse(&arguments["variablesReference"])?);
            }
            ("evaluate", Some(run)) => return run.evaluate(parse(arguments)?),
            ("pause", Some(_)) => self.interrupt.store(false, Ordering::Relaxed),
            ("continue", Some(_)) => return Ok(json!({ "allThreadsContinued": true })),
            ("reverseContinue", Some(_)) => {}
            ("next" | "stepIn" | "stepOut" | "stepBack", Some(run)) => {
                run.switch_to(run.view.agent_of(parse(&arguments["threadId"])?)?);
            }
            _ => return refuse(format!("there is no request `{command}`")),
        }
        Ok(json!({}))
    }
}

impl Run {
    /// It runs in the program's folder unless `cwd` names another, so that messages name files
    /// briefly.
    fn launch(launch: Launch, interrupt: &Arc<AtomicBool>) -> Result<Run, Refusal> {
        let program = launch.cwd.clone().unwrap_or_default().join(&launch.program);
        let program = std::path::absolute(&program).unwrap_or(program);
        let own = program.ancestors().find(|it| it.is_dir()).unwrap_or(Path::new("."));
        let folder = launch.cwd.as_deref().unwrap_or(own);
        std::env::set_current_dir(folder)
            .or_else(|error| refuse(format!("cannot work in `{}`: {error}", folder.display())))?;
        let relative = format!("./{}", breakpoints::name_in_run(&program.to_string_lossy()));
        let words =
            [relative, format!("--seed={}", launch.seed)].into_iter().chain(launch.args.clone());
        // The session borrows its options, and there is one session in the life of the process.
        let arguments = Box::leak(Box::new(repl::Arguments::from_words(words)?));
        let repl = Repl::launch(arguments, interrupt.clone(), Console::writing_to(Pane::PROGRAM))?;
        let view = View::default();
        Ok(Run { repl, launch, has_started: false, motion: None, is_at_end: false, view })
    }
}
