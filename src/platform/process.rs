//! A child process that answers each line with a line, and is never left behind.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// A longer line is treated as runaway output, before it fills memory.
const LONGEST_LINE: u64 = 64 << 20;

/// How long a child has to exit once its input is closed.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Child {
    process: std::process::Child,
    watchdog: Option<std::process::Child>,
    /// `None` once the child's input is closed.
    questions: Option<Sender<String>>,
    answers: Receiver<io::Result<Vec<u8>>>,
}

/// Pipes can block for ever, so a separate thread reads and writes them.
fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    questions: Receiver<String>,
    answers: Sender<io::Result<Vec<u8>>>,
) {
    let mut output = BufReader::new(output);
    for question in questions {
        let written = input.write_all(question.as_bytes());
        // What a child wrote before it died is more informative than the broken pipe error.
        let mut line = Vec::new();
        let read = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        let answer = if line.is_empty() { written.and(read).map(|_| line) } else { Ok(line) };
        if answers.send(answer).is_err() {
            break;
        }
    }
    // A child that is still writing would report a broken pipe, which would obscure the real cause.
    drop(input);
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
        let ((questions, asked), (answered, answers)) = (channel(), channel());
        let child =
            Child { watchdog: watchdog(&process), process, questions: Some(questions), answers };
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        std::thread::Builder::new().spawn(move || converse(input, output, asked, answered))?;
        Ok(child)
    }

    /// The answer to a line, or what the child did instead, to follow its name in a sentence.
    pub(crate) fn ask(&mut self, line: String, timeout: Duration) -> Result<Vec<u8>, String> {
        let sent = self.questions.as_ref().is_some_and(|asked| asked.send(line + "\n").is_ok());
        let answer = if sent { self.answers.recv_timeout(timeout) } else { Ok(Ok(Vec::new())) };
        match answer {
            Ok(Ok(line)) if line.len() as u64 == LONGEST_LINE => {
                Err(format!("sent a line of more than {} MB", LONGEST_LINE >> 20))
            }
            Ok(Ok(line)) if !line.is_empty() => Ok(line),
            Err(RecvTimeoutError::Timeout) if self.exit_within(Duration::ZERO).is_none() => {
                Err(format!("did not answer within {} s", timeout.as_secs_f64()))
            }
            _ => Err(match self.exit_within(GRACE) {
                Some(status) => format!("ended without answering ({status})"),
                None => "closed its standard output without answering".to_owned(),
            }),
        }
    }

    fn exit_within(&mut self, time: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.process.try_wait() {
                Ok(None) if start.elapsed() < time => std::thread::sleep(Duration::from_millis(2)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.questions = None;
        self.exit_within(GRACE);
        // These fail only if there is nothing left to kill.
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.process.id() as i32),
            nix::sys::signal::Signal::SIGKILL,
        );
        for process in std::iter::once(&mut self.process).chain(&mut self.watchdog) {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
