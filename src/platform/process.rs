//! A child process that answers each line with a line, and is never left behind.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

/// A longer line is treated as runaway output, before it fills memory.
const LONGEST_LINE: u64 = 64 << 20;

/// A child that is this many bytes behind with its input has stopped reading it.
const MOST_UNREAD: usize = 64 << 20;

/// How long a child that has gone wrong has to exit.
const GRACE: Duration = Duration::from_secs(1);

/// How often a child that should exit is looked at.
const POLL: Duration = Duration::from_millis(2);

pub(crate) struct Child {
    process: std::process::Child,
    watchdog: Option<std::process::Child>,
    /// `None` once the child's input is closed.
    questions: Option<Sender<String>>,
    /// The bytes that have been sent and are not in the pipe yet.
    unread: Arc<AtomicUsize>,
    answers: Receiver<Vec<u8>>,
}

/// Pipes can block for ever, so each has a thread of its own.
fn write_lines(mut input: ChildStdin, lines: Receiver<String>, unread: &AtomicUsize) {
    for line in lines {
        // What a child wrote before it died is more informative than the broken pipe error.
        let _ = input.write_all(line.as_bytes());
        unread.fetch_sub(line.len(), Ordering::Relaxed);
    }
}

fn read_lines(output: ChildStdout, lines: SyncSender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let _ = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if line.is_empty() || lines.send(line).is_err() {
            break;
        }
    }
    // A child that is still writing would report a broken pipe, which would obscure the real cause.
    let _ = io::copy(&mut output, &mut io::sink());
}

/// Kills the child's process group when our end of a pipe closes, which happens however we exit.
#[cfg(unix)]
fn watchdog(child: &std::process::Child) -> Option<std::process::Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "read -r line; sleep 1; kill -s KILL 0"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    std::os::unix::process::CommandExt::process_group(&mut command, child.id() as i32).spawn().ok()
}

#[cfg(not(unix))]
fn watchdog(_: &std::process::Child) -> Option<std::process::Child> {
    None
}

impl Child {
    pub(crate) fn start(
        program: &str,
        args: &[String],
        folder: Option<&Path>,
    ) -> io::Result<Child> {
        let (mut child, input, output) = Child::spawn(program, args, folder)?;
        let ((questions, asked), (answered, answers)) = (channel(), sync_channel(1));
        (child.questions, child.answers) = (Some(questions), answers);
        let unread = child.unread.clone();
        std::thread::Builder::new().spawn(move || write_lines(input, asked, &unread))?;
        std::thread::Builder::new().spawn(move || read_lines(output, answered))?;
        Ok(child)
    }

    fn spawn(
        program: &str,
        args: &[String],
        folder: Option<&Path>,
    ) -> io::Result<(Child, ChildStdin, ChildStdout)> {
        super::sandbox::check_outside()?;
        let in_project = folder.filter(|_| program.contains(std::path::is_separator));
        let mut command = match in_project {
            Some(folder) => Command::new(std::path::absolute(folder.join(program))?),
            None => Command::new(program),
        };
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped());
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        // In its own process group, the child misses the debugger's Ctrl-C and can be killed as a
        // whole.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (watchdog, unread) = (watchdog(&process), Arc::default());
        let child = Child { watchdog, process, questions: None, unread, answers: channel().1 };
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((child, input, output))
    }

    fn send(&self, line: String) -> bool {
        self.unread.fetch_add(line.len() + 1, Ordering::Relaxed);
        self.questions.as_ref().is_some_and(|asked| asked.send(line + "\n").is_ok())
    }

    /// Sends a line that has no answer. An error follows the child's name in a sentence.
    pub(crate) fn tell(&mut self, line: String) -> Result<(), String> {
        if self.unread.load(Ordering::Relaxed) > MOST_UNREAD {
            return Err(format!("has left more than {} MB of input unread", MOST_UNREAD >> 20));
        }
        self.send(line);
        Ok(())
    }

    /// From now on, another thread gives `sort` each line as it comes, and `None` after the last.
    /// Only the lines that it returns are answers.
    pub(crate) fn listen(
        &mut self,
        mut sort: impl FnMut(Option<Vec<u8>>) -> Option<Vec<u8>> + Send + 'static,
    ) -> io::Result<()> {
        let (answered, answers) = sync_channel(1);
        let lines = std::mem::replace(&mut self.answers, answers);
        let pass_on = move || {
            let all = lines.into_iter().map(Some).chain([None]);
            all.filter_map(&mut sort).for_each(|answer| drop(answered.send(answer)));
        };
        std::thread::Builder::new().spawn(pass_on).map(drop)
    }

    /// The answer to a line, or what the child did instead, to follow its name in a sentence.
    pub(crate) fn ask(&mut self, line: String, timeout: Duration) -> Result<Vec<u8>, String> {
        let answer =
            if self.send(line) { self.answers.recv_timeout(timeout) } else { Ok(Vec::new()) };
        match answer {
            Ok(line) if line.len() as u64 == LONGEST_LINE => {
                Err(format!("sent a line of more than {} MB", LONGEST_LINE >> 20))
            }
            Ok(line) if !line.is_empty() => Ok(line),
            Err(RecvTimeoutError::Timeout) if self.exit_within(Duration::ZERO).is_none() => {
                Err(format!("did not answer within {} s", timeout.as_secs_f64()))
            }
            _ => Err(match self.exit_within(GRACE) {
                Some(status) => format!("ended without answering ({status})"),
                None => "closed its standard output without answering".to_owned(),
            }),
        }
    }

    /// A line that arrives within `wait`, although every question has its answer.
    pub(crate) fn unasked(&mut self, wait: Duration) -> Option<Vec<u8>> {
        self.answers.recv_timeout(wait).ok()
    }

    /// Closes the child's input, and passes on the lines that it still sends. Gives its exit
    /// status, or `None` if it had to be killed after `time`.
    pub(crate) fn finish(
        mut self,
        time: Duration,
        mut unasked: impl FnMut(Vec<u8>),
    ) -> Option<ExitStatus> {
        self.questions = None;
        let start = Instant::now();
        let mut status = None;
        while status.is_none() && start.elapsed() < time {
            status = match self.answers.recv_timeout(POLL).map(&mut unasked) {
                Err(RecvTimeoutError::Disconnected) => self.exit_within(POLL),
                _ => self.exit_within(Duration::ZERO),
            };
        }
        self.kill();
        // The last lines may still be in the pipe, which a process outside the group can keep open.
        let killed = Instant::now();
        while let Some(left) = GRACE.checked_sub(killed.elapsed())
            && let Ok(line) = self.answers.recv_timeout(left)
        {
            unasked(line);
        }
        status
    }

    fn kill(&mut self) {
        // These fail only if there is nothing left to kill.
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.process.id() as i32),
            nix::sys::signal::Signal::SIGKILL,
        );
        let _ = self.process.kill();
    }

    fn exit_within(&mut self, time: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.process.try_wait() {
                Ok(None) if start.elapsed() < time => std::thread::sleep(POLL),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        (self.questions, self.answers) = (None, channel().1);
        self.exit_within(GRACE);
        self.kill();
        for process in std::iter::once(&mut self.process).chain(&mut self.watchdog) {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

/// A child that is trusted to answer. With no timeouts it needs no threads, so an exchange is
/// several times quicker.
pub(crate) struct Peer {
    // The input is dropped first, which tells the child to exit.
    input: ChildStdin,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Peer {
    pub(crate) fn start(program: &str, args: &[String], folder: Option<&Path>) -> io::Result<Peer> {
        let (child, input, output) = Child::spawn(program, args, folder)?;
        Ok(Peer { input, child, output: BufReader::new(output) })
    }

    /// If the child has gone, [`Peer::receive`] tells.
    pub(crate) fn send(&mut self, line: &str) {
        let _ = self.input.write_all([line, "\n"].concat().as_bytes());
    }

    /// The next line, or `None` if the child has closed its output.
    pub(crate) fn receive(&mut self) -> Option<Vec<u8>> {
        #[cfg(unix)]
        self.stay_awake_for_output();
        let mut line = Vec::new();
        let _ = self.output.read_until(b'\n', &mut line);
        (!line.is_empty()).then_some(line)
    }

    /// Being woken takes longer than a quick child does to answer.
    #[cfg(unix)]
    fn stay_awake_for_output(&self) {
        use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
        const LONGEST: Duration = Duration::from_micros(100);
        let output = std::os::fd::AsFd::as_fd(self.output.get_ref());
        let (mut output, start) = ([PollFd::new(output, PollFlags::POLLIN)], Instant::now());
        while self.output.buffer().is_empty()
            && poll(&mut output, PollTimeout::ZERO) == Ok(0)
            && start.elapsed() < LONGEST
        {
            std::thread::yield_now();
        }
    }

    /// The exit status of a child that is ending by itself, or `None` if it had to be killed.
    pub(crate) fn finish(mut self) -> Option<ExitStatus> {
        self.child.exit_within(10 * GRACE)
    }
}
