//! Running commands side by side, for their wall time, peak memory and results.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::{Options, Result};

/// A command that should print certain result lines.
pub struct Job {
    pub system: &'static str,
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// At a size for which the result is not known, any result will do.
    pub expected: Option<String>,
    pub repeats: u32,
    /// The file for its standard input, if it reads any.
    pub input: Option<PathBuf>,
}

/// The medians over a job's runs.
#[derive(Clone)]
pub struct Figures {
    pub seconds: f64,
    pub mebibytes: f64,
    pub results: Vec<String>,
}

/// Runs the jobs in turn, so that a change in the machine's load falls on all alike.
pub fn side_by_side(jobs: &[Job], options: &Options) -> Vec<Result<Figures>> {
    let mut samples: Vec<Result<Vec<Figures>>> = jobs.iter().map(|_| Ok(Vec::new())).collect();
    for repeat in 0..jobs.iter().map(|job| job.repeats).max().unwrap_or(0) {
        for (job, sample) in jobs.iter().zip(&mut samples).filter(|(job, _)| repeat < job.repeats) {
            let Ok(runs) = sample else { continue };
            match run(job, Duration::from_secs(options.timeout)) {
                Ok(figures) => runs.push(figures),
                Err(error) => *sample = Err(format!("{}: {error}", job.system).into()),
            }
        }
    }
    let medians = |runs: Vec<Figures>| Figures {
        seconds: median(runs.iter().map(|run| run.seconds).collect()),
        mebibytes: median(runs.iter().map(|run| run.mebibytes).collect()),
        results: runs[0].results.clone(),
    };
    samples.into_iter().map(|sample| sample.map(medians)).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}

fn run(job: &Job, timeout: Duration) -> Result<Figures> {
    let (output, errors) = (job.folder.join("stdout.txt"), job.folder.join("stderr.txt"));
    let mut command = Command::new(&job.words[0]);
    let input = job.input.as_ref().map(File::open).transpose()?.map_or(Stdio::null(), Stdio::from);
    command.args(&job.words[1..]).current_dir(&job.folder).stdin(input);
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let mut child =
        command.spawn().map_err(|error| format!("cannot start `{}`: {error}", job.words[0]))?;
    let (running, watch) = mpsc::channel::<()>();
    let process = child.id().to_string();
    let watchdog = std::thread::spawn(move || {
        watch.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout)
            && Command::new("kill").args(["-KILL", &process]).status().is_ok()
    });
    let ended = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    drop(running);
    if watchdog.join().is_ok_and(|killed| killed) {
        return Err(format!("stopped after {} s", timeout.as_secs()).into());
    }
    let errors = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
    if !ended.status.success() {
        return Err(
            format!("{}: {}", ended.status, errors.lines().next().unwrap_or_default()).into()
        );
    }
    // Jason prints through its log, which may go to either stream.
    let results = result_lines(&(String::from_utf8_lossy(&fs::read(output)?) + &*errors));
    match job.expected.as_deref().map(result_lines) {
        Some(expected) if expected != results => {
            Err(format!("printed {results:?}, not {expected:?}").into())
        }
        _ if results.is_empty() => Err("printed no result".into()),
        _ => Ok(Figures { seconds, mebibytes: ended.rusage.maxrss as f64 / 1_048_576.0, results }),
    }
}

/// The lines `[agent] = ...`, less the brackets and spacing, in which python-agentspeak differs.
/// The bar's result is its line `served ...`, and that of `explore` is `Nothing was ...`.
fn result_lines(output: &str) -> Vec<String> {
    let result = |line: &str| {
        let words: Vec<&str> =
            line.split_whitespace().map(|word| word.trim_matches(['[', ']'])).collect();
        matches!(words[..], [_, "=", ..] | ["served", ..] | ["Nothing", "was", ..])
            .then(|| words.join(" "))
    };
    output.lines().filter_map(result).collect()
}
