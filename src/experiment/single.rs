//! One run of a sweep.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::journal::Source;
use super::{RunStatus, Stopping, SweepRun};
use crate::diagnostic::{Diagnostic, catch_panic};
use crate::platform::memory;
use crate::project::Project;
use crate::runtime::recorder::Recorder;
use crate::runtime::{Bounds, Driver, Ending, Output, Pause, SavedFiles, Simulation, memory_limit};
use crate::source::Files;

/// One combination: the value of every parameter.
pub(super) type Case = BTreeMap<String, String>;

/// What a run asks now and then, if it can be interrupted.
type GoesOn<'a> = Option<&'a mut dyn FnMut() -> bool>;

/// All that tells one run of a project from another.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(super) settings: Case,
    pub(super) seed: u64,
    pub(super) stopping: Stopping,
    /// The folder for its rows, if they are wanted. A path need not be UTF-8, so it is sent as this.
    pub(super) records: Option<std::ffi::OsString>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct JobResult {
    pub run: SweepRun,
    /// The files that it read, less those that its runner has named before.
    pub(super) sources: Vec<Source>,
    pub(super) saved: SavedFiles,
}

impl JobResult {
    pub(crate) fn failed(job: &Job, error: &Diagnostic) -> JobResult {
        let error = match error.place() {
            Some(place) => format!("{place}: {}", error.message()),
            None => error.message().to_owned(),
        };
        let run = SweepRun { error, ..job.blank(RunStatus::Failed) };
        JobResult { run, sources: Vec::new(), saved: SavedFiles::new() }
    }
}

impl Job {
    fn blank(&self, status: RunStatus) -> SweepRun {
        let (seed, settings) = (self.seed, self.settings.clone());
        let (error, failed_goals, metrics, tables) = Default::default();
        SweepRun { seed, settings, status, error, failed_goals, metrics, tables }
    }
}

/// Where the runs of a sweep are done.
pub(crate) trait Runner: Sync {
    /// Does one of `at_once` runs that go on together. `None`, which is allowed only if there are
    /// several, asks to try again with fewer. An error ends the sweep.
    fn run(&self, job: &Job, at_once: usize) -> Result<Option<JobResult>, Diagnostic>;
}

/// Does runs in this process.
pub(crate) struct JobRunner {
    project: Project,
    /// The sources that a result has named.
    named: Mutex<BTreeSet<String>>,
}

impl Runner for JobRunner {
    fn run(&self, job: &Job, _: usize) -> Result<Option<JobResult>, Diagnostic> {
        Ok(Some(self.run_job(job)))
    }
}

impl JobRunner {
    pub(crate) fn new(project: Project) -> JobRunner {
        JobRunner { project, named: Mutex::default() }
    }

    pub(crate) fn run_job(&self, job: &Job) -> JobResult {
        self.run_job_while(job, None)
    }

    pub(super) fn run_job_while(&self, job: &Job, goes_on: GoesOn) -> JobResult {
        let attempt = catch_panic(|| self.attempt(job, goes_on))
            .unwrap_or_else(|_| Err(Diagnostic::error("Tertulia itself failed in this run")));
        let mut result = attempt.unwrap_or_else(|error| JobResult::failed(job, &error));
        result.sources.extend(self.new_sources(self.project.files(), &SavedFiles::new()));
        result
    }

    fn attempt(&self, job: &Job, goes_on: GoesOn) -> Result<JobResult, Diagnostic> {
        let project = with_settings(&self.project, &job.settings)?;
        memory::begin_loading(memory_limit(&project));
        let simulation = Simulation::new(&project, job.seed);
        memory::end_loading();
        let mut simulation = simulation?;
        simulation.withhold_saved_files();
        let run = run(&mut simulation, job, goes_on);
        let run = run.unwrap_or_else(|error| JobResult::failed(job, &error).run);
        let saved = simulation.take_saved_files();
        let sources = self.new_sources(&simulation.state.society.files, &saved);
        Ok(JobResult { run, sources, saved })
    }

    fn new_sources(&self, files: &Files, saved: &SavedFiles) -> Vec<Source> {
        let mut named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
        let mut read = files.given_out();
        read.retain(|file| !saved.contains_key(&*file.name) && named.insert(file.name.to_string()));
        read.iter().map(|file| Source::of(file, files)).collect()
    }
}

pub(super) fn with_settings(project: &Project, case: &Case) -> Result<Project, Diagnostic> {
    let mut project = project.clone();
    case.iter().try_for_each(|(key, value)| project.set(key, value))?;
    Ok(project)
}

/// Loads the program without starting it, and gives its warnings.
pub(super) fn check(project: &Project) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    match crate::check::examine(project, &project.resolve_partly()) {
        (Some(_), found) => Ok(found.into_iter().map(Diagnostic::into_warning).collect()),
        (None, found) => Err(found),
    }
}

fn run(simulation: &mut Simulation, job: &Job, goes_on: GoesOn) -> Result<SweepRun, Diagnostic> {
    let stopping = job.stopping;
    simulation.set_threads(1);
    let mut driver = Driver::within(Bounds::up_to(stopping.max_cycles, stopping.until));
    let mut first_warning = None;
    let open = |folder| Recorder::open(&PathBuf::from(folder), &simulation.state, false);
    let mut recorder = job.records.as_ref().map(open).transpose()?;
    if recorder.is_some() {
        simulation.watch_rows(stopping.sample.map(Duration::from_micros));
    }
    let listener = |output| match output {
        Output::Warning(warning) => _ = first_warning.get_or_insert(warning),
        Output::Row(row) => recorder.iter_mut().for_each(|recorder| recorder.write(&row)),
        _ => {}
    };
    let pause = match goes_on {
        Some(goes_on) => driver.run_while(simulation, listener, goes_on),
        None => driver.run(simulation, listener),
    };
    let tables = recorder.map_or(Ok(Vec::new()), Recorder::finish)?;
    let failed_goals = simulation.state.failures;
    let status = match pause {
        Pause::Ended(Ending::Broken(error)) => return Err(error),
        Pause::Ended(Ending::Stopped(status)) if status != 0 => {
            return Err(Diagnostic::error(format!("the program stopped with status {status}")));
        }
        Pause::Ended(_) => RunStatus::Finished,
        Pause::Arrived | Pause::Interrupted => RunStatus::Stopped,
    };
    simulation.finish_world()?;
    match first_warning {
        Some(warning) if stopping.strict && failed_goals > 0 => Err(warning),
        _ => {
            let metrics = simulation.metrics_until(stopping.until);
            Ok(SweepRun { failed_goals, metrics, tables, ..job.blank(status) })
        }
    }
}
