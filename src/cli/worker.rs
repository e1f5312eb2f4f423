//! Child processes that do the runs of a sweep, or the files of `tertulia test`.
//!
//! Memory is measured and exhausted by the process, and interned names are never freed. So only a
//! process of its own keeps a run from failing the others. Parent and worker are the same
//! program, and exchange CBOR on the worker's standard input and output.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::signals::{self, Response};
use super::{console, test};
use crate::checkpoint::cbor;
use crate::diagnostic::Diagnostic;
use crate::experiment::{Job, JobResult, JobRunner, Runner};
use crate::logic::Limit;
use crate::platform::memory;
use crate::platform::sandbox::{self, Scope};
use crate::project::Project;

/// The first argument of a worker. The second is its verbosity.
const FLAG: &str = "--worker";
/// A worker that has grown by more megabytes than this is replaced.
const MOST_GROWTH: usize = 32;

/// How to start the command, if it is not this process's own program.
pub(super) static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// The project of the jobs that follow, with the sources that the parent has read.
    Project(Box<Project>),
    /// A run, and the megabytes that it may take at most.
    Run(Job, usize),
    Test(Box<test::Job>),
    /// The parent's sandbox, which the worker enters too.
    Sandbox(Scope),
}

#[derive(Serialize, Deserialize)]
enum Reply<T> {
    Answer(T),
    /// Loading exceeded this many megabytes, and the worker has ended.
    OutOfMemory(usize),
}

/// In a worker, sends the parent an answer.
pub(super) fn answer(answer: impl Serialize) {
    reply(&Reply::Answer(answer));
}

fn reply(reply: &Reply<impl Serialize>) {
    if send(reply, &mut io::stdout().lock()).is_err() {
        std::process::exit(0);
    }
}

fn send(message: &impl Serialize, pipe: &mut impl Write) -> io::Result<()> {
    let mut bytes = Vec::new();
    cbor::write(message, &mut bytes).map_err(io::Error::other)?;
    pipe.write_all(&[&(bytes.len() as u64).to_le_bytes(), &bytes[..]].concat())?;
    pipe.flush()
}

/// The next message, or `None` if the other process has gone.
fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> Option<T> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length).ok()?;
    pipe.take(u64::from_le_bytes(length)).read_to_end(&mut bytes).ok()?;
    cbor::read(&bytes).ok().map(|(message, _)| message)
}

/// If this process is a worker, serves its parent and never returns.
pub(super) fn serve_if_asked(arguments: &[OsString]) {
    let mut arguments = arguments.iter();
    if arguments.next().is_none_or(|first| first != FLAG) {
        return;
    }
    console::start_logging(arguments.next().and_then(|it| it.to_str()?.parse().ok()).unwrap_or(0));
    signals::respond_with(Response::Ignore);
    signals::watch();
    memory::watch(|limit| {
        reply(&Reply::<()>::OutOfMemory(limit));
        std::process::exit(0)
    });
    let (sender, requests) = mpsc::channel();
    // The input closes however the parent ends, and that must stop even an endless run.
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while receive(&mut input).is_some_and(|it: Request| sender.send(it).is_ok()) {}
        std::process::exit(0)
    });
    let (mut runner, mut at_start) = (JobRunner::new(Project::new()), 0);
    for request in requests {
        match request {
            Request::Project(project) => {
                (runner, at_start) = (JobRunner::new(*project), memory::sample().unwrap_or(0));
            }
            Request::Run(job, share) => {
                memory::set_share(share);
                let result = runner.run_job(&job);
                answer((result, memory::sample().unwrap_or(0) <= at_start + MOST_GROWTH));
            }
            Request::Test(job) => test::serve(&job),
            Request::Sandbox(scope) => sandbox::enter(scope),
        }
    }
    std::process::exit(0)
}

/// The parent's end of a worker.
pub(super) struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// Dropping it closes the worker's input, once a timer holds that.
    timer: Option<mpsc::Sender<()>>,
}

impl Worker {
    pub(super) fn start() -> Result<Worker, Diagnostic> {
        let failure = |error| Diagnostic::error(format!("cannot start a worker process: {error}"));
        // On Linux the program can still be started after its file has been replaced.
        let program = std::env::current_exe().ok().filter(|program| program.exists());
        let own = [program.map_or("/proc/self/exe".into(), OsString::from)];
        let launcher = LAUNCHER.get().map_or(&own[..], Vec::as_slice);
        let mut command = Command::new(&launcher[0]);
        command.args(&launcher[1..]).args([FLAG, &console::verbosity().to_string()]);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failure)?;
        let replies = BufReader::new(process.stdout.take().expect("the output is piped"));
        let mut worker = Worker { process, replies, timer: None };
        sandbox::scope().into_iter().for_each(|scope| worker.send(&Request::Sandbox(scope)));
        Ok(worker)
    }

    /// Ends the worker after this time, and then raises the flag. Nothing more can be sent to it.
    pub(super) fn end_after(&mut self, time: Duration) -> Arc<AtomicBool> {
        let (input, (timer, is_dropped)) = (self.process.stdin.take(), mpsc::channel());
        let flag = Arc::<AtomicBool>::default();
        let raised = flag.clone();
        std::thread::spawn(move || {
            let is_late = is_dropped.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
            raised.store(is_late, Ordering::Relaxed);
            drop(input);
        });
        self.timer = Some(timer);
        flag
    }

    /// If this fails, the worker ends, and [`Worker::receive`] reports that.
    pub(super) fn send(&mut self, request: &Request) {
        self.process.stdin.take_if(|input| send(request, input).is_err());
    }

    /// The next answer, or why the worker has ended.
    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Diagnostic> {
        match receive(&mut self.replies) {
            Some(Reply::Answer(answer)) => Ok(answer),
            Some(Reply::OutOfMemory(limit)) => Err(super::too_big_to_load(limit)),
            None => {
                let end = self.process.wait().map_or_else(|it| it.to_string(), |it| it.to_string());
                Err(Diagnostic::error(format!("the process of this run ended early ({end})")))
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it.
        self.timer = None;
        let _ = self.process.wait();
    }
}

/// The workers of a sweep. Starting one takes longer than a small run, so they are reused.
pub(super) struct Workers {
    project: Request,
    /// The megabytes that one run may take.
    limit: usize,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    pub(super) fn new(project: &Project) -> Workers {
        let limit = memory::megabytes_allowed(crate::runtime::memory_limit(project));
        let project = Request::Project(Box::new(project.clone()));
        Workers { project, limit, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Runner for Workers {
    /// A lack of memory counts against a run only if it had a new process and its whole limit.
    fn run(&self, job: &Job, at_once: usize) -> Result<Option<JobResult>, Diagnostic> {
        let share = if at_once > 1 { memory::megabytes_to_share() / at_once } else { usize::MAX };
        let mut used = self.idle().pop();
        loop {
            let is_new = used.is_none();
            let mut worker = used.take().map_or_else(Worker::start, Ok)?;
            if is_new {
                worker.send(&self.project);
            }
            worker.send(&Request::Run(job.clone(), share));
            let answer = worker.receive::<(JobResult, bool)>();
            let has_ended = answer.is_err();
            let (result, is_reusable) =
                answer.unwrap_or_else(|error| (JobResult::failed(job, &error), false));
            let lacked_memory =
                matches!(Limit::hit_in(&result.run.error), Some((Limit::Memory, _)));
            if !lacked_memory && !has_ended {
                if is_reusable {
                    self.idle().push(worker);
                }
                return Ok(Some(result));
            } else if at_once > 1 && (share < self.limit || !lacked_memory) {
                return Ok(None);
            } else if is_new {
                return Ok(Some(result));
            }
        }
    }
}
