//! Sweeps whose runs are done by the caller, such as on a cluster.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::journal::{self, Journal, Runs};
use super::runner::Task;
use super::single::{Job, JobResult, JobRunner};
use super::{Results, Sweep, SweepRun, records};
use crate::diagnostic::Diagnostic;
use crate::platform::files;
use crate::project::Project;
use crate::runtime::recorder::table_path;
use crate::runtime::write_saved_files;
use crate::source::cannot_write;

/// One run of a sweep, to be done anywhere. Only the same version of Tertulia can read its
/// serialised form.
#[derive(Clone, Serialize, Deserialize)]
pub struct SweepJob {
    position: usize,
    job: Job,
    keeps_records: bool,
}

/// All that a [`SweepJob`] has produced. Only the same version of Tertulia can read its serialised
/// form.
#[derive(Serialize, Deserialize)]
pub struct SweepResult {
    position: usize,
    result: JobResult,
    /// The CSV of each of the run's tables, in their order.
    tables: Vec<serde_bytes::ByteBuf>,
}

impl SweepJob {
    /// Does the run, with the project that the sweep was made from, or a copy of it. `goes_on` is
    /// called as by [`Driver::run_while`](crate::Driver::run_while), and an interrupt is an error.
    /// A run that fails is not: its result tells why.
    pub fn run(
        &self,
        project: &Project,
        mut goes_on: impl FnMut() -> bool,
    ) -> Result<SweepResult, Diagnostic> {
        let failure = |cause| Diagnostic::error(format!("cannot keep a run's records: {cause}"));
        let scratch = self.keeps_records.then(files::temporary_folder);
        let scratch = scratch.transpose().map_err(failure)?;
        let job = Job { records: scratch.as_ref().map(|it| it.path().into()), ..self.job.clone() };
        let mut is_wanted = true;
        let mut goes_on = || {
            is_wanted = goes_on();
            is_wanted
        };
        let result = JobRunner::new(project.clone()).run_job_while(&job, Some(&mut goes_on));
        if !is_wanted {
            return Err(Diagnostic::error("the run was interrupted"));
        }
        let mut tables = Vec::new();
        if let Some(scratch) = &scratch {
            for table in &result.run.tables {
                let text = files::read(&table_path(scratch.path(), table), u64::MAX);
                tables.push(text.map_err(failure)?.into());
            }
        }
        Ok(SweepResult { position: self.position, result, tables })
    }

    /// The result of a run that has failed for a reason that only the caller knows.
    pub fn failed(&self, error: &Diagnostic) -> SweepResult {
        let result = JobResult::failed(&self.job, error);
        SweepResult { position: self.position, result, tables: Vec::new() }
    }
}

impl SweepResult {
    /// What became of the run.
    pub fn run(&self) -> &SweepRun {
        &self.result.run
    }

    fn write_records(&self, folder: &Path) -> Result<(), Diagnostic> {
        let run = self.run();
        run.tables.iter().zip(&self.tables).try_for_each(|(table, text)| {
            let path = records::part(folder, run, table);
            files::create_folder(&records::folder_of(folder, &run.settings, run.seed))
                .and_then(|()| files::write(&path, text))
                .map_err(|cause| cannot_write(&path, cause))
        })
    }
}

impl Sweep {
    /// Has the caller do the runs. `execute` gets the jobs, and gives their results in any order.
    /// A second result of one job is ignored, and a missing one is an error.
    ///
    /// With a folder, the files are those of [`Sweep::run_in`], and each result is in the journal
    /// before the next is taken. The jobs are then the runs that the folder lacks or that failed.
    pub fn run_by<I: IntoIterator<Item = SweepResult>>(
        &self,
        folder: Option<&Path>,
        execute: impl FnOnce(Vec<SweepJob>) -> I,
    ) -> Result<Vec<SweepRun>, Diagnostic> {
        let Some(folder) = folder else {
            let (mut runs, mut saved) = (Runs::new(), BTreeMap::new());
            self.gather(self.tasks().collect(), false, execute, |done| {
                journal::keep(&mut runs, done.result.run);
                saved.insert(done.position, done.result.saved);
                Ok(())
            })?;
            write_saved_files(saved.into_values().flatten().collect())?;
            return Ok(Results::new(self, &runs).into_runs());
        };
        let (tasks, mut journal) = self.open(folder, false, true)?.begin()?;
        self.gather(tasks, true, execute, |done| {
            done.write_records(folder)?;
            journal.add(done.position, done.result)
        })?;
        let results = Results::new(self, &journal.close()?);
        results.write(folder, self.title())?;
        Ok(results.into_runs())
    }

    /// Deletes the journals, tables, records and plots in a folder, as `--fresh` does.
    pub fn discard_results(folder: &Path) -> Result<(), Diagnostic> {
        Journal::discard(folder)
    }

    fn gather<I: IntoIterator<Item = SweepResult>>(
        &self,
        tasks: Vec<Task>,
        keeps_records: bool,
        execute: impl FnOnce(Vec<SweepJob>) -> I,
        mut keep: impl FnMut(SweepResult) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let job =
            |task: &Task| SweepJob { position: task.position, job: self.job(task), keeps_records };
        let mut left = BTreeMap::from_iter(tasks.iter().map(|task| (task.position, task)));
        for done in execute(tasks.iter().map(job).collect()) {
            let Some(task) = left.remove(&done.position) else { continue };
            let (asked, run) = (self.job(task), done.run());
            if (asked.seed, &asked.settings) != (run.seed, &run.settings) {
                return Err(Diagnostic::error("a result belongs to another sweep"));
            }
            keep(done)?;
        }
        match left.len() {
            0 => Ok(()),
            missing => {
                Err(Diagnostic::error(format!("{missing} of {} runs are missing", tasks.len())))
            }
        }
    }
}
