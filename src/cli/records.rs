//! `--save`, `--resume`, `--replay`, `--schedule`, `--trace` and `--metrics`, for `run` and `repl`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use super::input::Input;
use super::{Refusal, console};
use crate::diagnostic::Diagnostic;
use crate::logic::Limit;
use crate::platform::files::destination;
use crate::platform::sandbox;
use crate::project::Project;
use crate::runtime::{RunState, Schedule, Simulation, checkpoint_file};
use crate::source::{cannot_write, check_replaceable, replace};

pub(super) type TraceFile = BufWriter<File>;

#[derive(Args)]
pub(super) struct Records {
    /// Write the run's figures as one JSON object when it stops
    #[arg(long, value_name = "FILE")]
    metrics: Option<PathBuf>,
    /// Write one JSON line for each event, plan choice, step, message, action and decision
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a checkpoint when the run stops, also by Ctrl-C, SIGTERM or SIGHUP
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Go on from a checkpoint, which carries its program
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// Repeat a run from the file that its `--log` wrote, which carries its program
    #[arg(long, value_name = "FILE", conflicts_with_all = ["resume", "schedule", "clock"])]
    pub replay: Option<PathBuf>,
    /// Follow a schedule that `tertulia explore` has printed
    #[arg(long, value_name = "TOKEN", conflicts_with = "resume")]
    schedule: Option<Schedule>,
}

impl Records {
    /// Whether the run starts in the usual way, and nothing of its state is written.
    pub(super) fn are_plain(&self) -> bool {
        [&self.trace, &self.save, &self.resume, &self.replay].iter().all(|it| it.is_none())
            && self.schedule.is_none()
    }

    /// The file that carries the program, if one does.
    pub(super) fn origin(&self) -> Option<&PathBuf> {
        self.resume.as_ref().or(self.replay.as_ref())
    }

    /// The run of the checkpoint or the log if there is one, or else that of the input.
    pub(super) fn start(&self, input: &Input, seed: u64) -> Result<Simulation, Refusal> {
        if let Some(schedule) = &self.schedule {
            let mut simulation = match schedule.starts_tests {
                true => crate::testing::start_with_tests(&input.project()?, seed)?.0,
                false => input.start(seed)?,
            };
            simulation.set_schedule(schedule.clone());
            return Ok(simulation);
        }
        let Some(path) = self.origin() else { return input.start(seed) };
        input.enter_sandbox();
        sandbox::allow(path);
        let limits = input.limits.iter();
        for (_, megabytes) in limits.filter(|(name, _)| name == Limit::Memory.name()) {
            crate::platform::memory::begin_loading(
                usize::try_from(*megabytes).unwrap_or(usize::MAX),
            );
        }
        let (mut simulation, kind) = match self.replay {
            Some(_) => (Simulation::from_log(path)?, "an input log"),
            None => (Simulation::from_checkpoint(path, &Project::new())?, "a checkpoint"),
        };
        let society = &mut simulation.state.society;
        let limits = input.limits.iter().map(|(name, value)| (name, value));
        crate::runtime::set_limits(&mut society.limits, limits)?;
        let limits = &society.limits;
        society.files.set_limits(limits[Limit::SourceSize], limits[Limit::SourceNesting]);
        if !input.is_empty() || !input.settings.is_empty() || ![0, society.seed].contains(&seed) {
            console::report(&Diagnostic::warning(format!(
                "{kind} carries its program, settings and seed, so those given are ignored"
            )));
        }
        Ok(simulation)
    }

    /// Rejects an output file that cannot be written or would overwrite another, before the run
    /// starts or any file is truncated. `others` are the command's other outputs. Opens the trace.
    pub(super) fn prepare(
        &self,
        state: &RunState,
        others: &[&Option<PathBuf>],
    ) -> Result<Option<TraceFile>, Diagnostic> {
        let outputs =
            [&self.save, &self.trace, &self.metrics].into_iter().chain(others.iter().copied());
        outputs.flatten().for_each(|path| sandbox::allow(path));
        self.save.iter().try_for_each(|path| checkpoint_file::check_savable(state, path))?;
        let is_log =
            |path: &&PathBuf| self.replay.iter().any(|it| destination(it) == destination(path));
        if let Some(path) = self.save.as_ref().filter(is_log) {
            return Err(cannot_write(path, "it is the log that is being replayed"));
        }
        let checkpoints = self.save.iter().chain(self.origin());
        let mut taken: BTreeSet<PathBuf> = checkpoints.map(|path| destination(path)).collect();
        for path in [&self.trace, &self.metrics].iter().chain(others).copied().flatten() {
            // Opening and closing a pipe to test it would send its reader end-of-file.
            if is_stream(path) {
                continue;
            }
            checkpoint_file::check_not_a_source(state, path)?;
            if !taken.insert(destination(path)) {
                return Err(cannot_write(path, "two options name it, and they need a file each"));
            }
            check_replaceable(path)?;
        }
        let Some(path) = &self.trace else { return Ok(None) };
        let file = File::create(path).map_err(|error| cannot_write(path, error))?;
        Ok(Some(BufWriter::with_capacity(1 << 16, file)))
    }

    /// Writes the checkpoint and the metrics, and reports the result for them and the trace. False
    /// if one failed.
    pub(super) fn conclude(
        &self,
        simulation: &Simulation,
        until: Option<u64>,
        traced: std::io::Result<()>,
    ) -> bool {
        let errors = [
            self.trace.as_ref().zip(traced.err()).map(|(path, error)| cannot_write(path, error)),
            self.save.as_ref().and_then(|path| simulation.save_checkpoint(path).err()),
            self.metrics
                .as_ref()
                .and_then(|path| write_metrics(path, simulation.metrics_until(until)).err()),
        ];
        errors.iter().flatten().inspect(|error| console::report(error)).count() == 0
    }
}

/// A pipe, a device, or a name such as `/dev/stdout`: what can be written to but not replaced.
fn is_stream(path: &Path) -> bool {
    let is_special = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    is_special || path.starts_with("/dev") && path.is_symlink()
}

fn write_metrics(path: &Path, metrics: BTreeMap<String, f64>) -> Result<(), Diagnostic> {
    // Write counts as integers, so that any language parses them as such.
    let number = |value: f64| match value as i64 {
        whole if whole as f64 == value && value.abs() < 9e15 => Value::from(whole),
        _ => Value::from(value),
    };
    let object: Value = metrics.into_iter().map(|(name, value)| (name, number(value))).collect();
    let text = format!("{object:#}\n");
    if !is_stream(path) {
        return replace(path, &[text.as_bytes()]);
    }
    let stream = File::options().append(true).open(path);
    let written = stream.and_then(|mut stream| stream.write_all(text.as_bytes()));
    written.map_err(|error| cannot_write(path, error))
}
