//! Executing a sweep's runs in parallel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::journal::{Runs, Source};
use super::single::{Case, Job, JobResult, JobRunner, Runner, with_settings};
use super::{Experiment, Journal, Results, RunStatus, Shard, SweepRun, journal, records, single};
use crate::diagnostic::Diagnostic;
use crate::logic::{Limit, Limits};
use crate::platform::memory;
use crate::platform::threads::ThreadPool;
use crate::project::{Project, value_text};
use crate::runtime::{set_limits, write_saved_files};

/// An experiment applied to a project.
pub struct Sweep {
    pub(crate) design: Experiment,
    pub(super) cases: IndexSet<Case>,
    /// The parameters that differ between cases, in the order of the design.
    pub(super) varied: Vec<String>,
    pub(super) shard: Option<Shard>,
    pub(crate) project: Project,
    seeds: Vec<u64>,
}

/// A run that is to be done.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(super) case: usize,
    seed: u64,
    /// Its place among the runs of all shards.
    pub(super) position: usize,
}

/// A sweep with its journal open, and the runs that are left to do.
pub(crate) struct Pending<'a> {
    sweep: &'a Sweep,
    folder: PathBuf,
    journal: Journal,
    pub tasks: Vec<Task>,
    /// How many runs failed in an earlier sweep, and are not to be done again.
    pub failed_before: usize,
}

impl Pending<'_> {
    /// The runs to do, and the journal, ready for their results.
    pub(super) fn begin(self) -> Result<(Vec<Task>, Journal), Diagnostic> {
        let Pending { sweep, mut journal, tasks, .. } = self;
        if !tasks.is_empty() {
            // A run that crashes cannot tell what it has read.
            let files = sweep.project.files();
            journal
                .add_sources(files.given_out().iter().map(|it| Source::of(it, files)).collect())?;
        }
        Ok((tasks, journal))
    }

    /// Executes the runs, and calls `progress` for each once it is in the journal.
    pub(crate) fn finish(
        self,
        runner: &impl Runner,
        threads: usize,
        mut progress: impl FnMut(&SweepRun),
    ) -> Result<Results, Diagnostic> {
        let (sweep, folder) = (self.sweep, self.folder.clone());
        let (tasks, mut journal) = self.begin()?;
        sweep.run_tasks(tasks, runner, threads, Some(&folder), |task, result| {
            let run = result.run.clone();
            journal.add(task.position, result).map(|()| progress(&run))
        })?;
        Ok(Results::new(sweep, &journal.close()?))
    }
}

impl Sweep {
    /// Checks every value of the experiment against the project's parameters.
    pub fn new(project: &Project, experiment: Experiment) -> Result<Sweep, Diagnostic> {
        Sweep::sharded(project.clone(), experiment, None)
    }

    /// Does all the runs, up to `threads` at once, and writes only what agents save. `progress`
    /// sees each run as it ends. The result is ordered by settings and then by seed, on any number
    /// of threads.
    pub fn run(
        &self,
        threads: usize,
        mut progress: impl FnMut(&SweepRun),
    ) -> Result<Vec<SweepRun>, Diagnostic> {
        let (mut runs, mut saved) = (Runs::new(), BTreeMap::new());
        let runner = JobRunner::new(self.project.clone());
        self.run_tasks(self.tasks().collect(), &runner, threads, None, |task, result| {
            progress(&result.run);
            journal::keep(&mut runs, result.run);
            saved.insert(task.position, result.saved);
            Ok(())
        })?;
        write_saved_files(saved.into_values().flatten().collect())?;
        Ok(Results::new(self, &runs).into_runs())
    }

    /// The same, but keeps the journal, the tables and the plots in a folder, as `tertulia sweep`
    /// does. Runs that the folder already holds are not done again, and `progress` does not see
    /// them.
    pub fn run_in(
        &self,
        folder: impl AsRef<Path>,
        threads: usize,
        progress: impl FnMut(&SweepRun),
    ) -> Result<Vec<SweepRun>, Diagnostic> {
        let runner = JobRunner::new(self.project.clone());
        let results =
            self.open(folder.as_ref(), false, false)?.finish(&runner, threads, progress)?;
        results.write(folder.as_ref(), self.title())?;
        Ok(results.into_runs())
    }

    /// The heading of the plots.
    pub(crate) fn title(&self) -> &str {
        self.design.name().unwrap_or(self.project.name())
    }

    pub(crate) fn sharded(
        project: Project,
        mut design: Experiment,
        shard: Option<Shard>,
    ) -> Result<Sweep, Diagnostic> {
        design.draw_sample(&project).map_err(|error| design.files.quote(error))?;
        let (mut cases, mut keys) = (IndexSet::<Case>::new(), IndexSet::new());
        for combination in design.combinations()? {
            let mut project = project.clone();
            for (setting, value) in combination {
                project
                    .set(&setting.key, value)
                    .map_err(|error| design.files.quote(error.at(setting.place)))?;
                keys.insert(setting.key.clone());
            }
            let parameters = project.parameters().iter();
            cases.insert(
                parameters.map(|(name, it)| (name.clone(), value_text(&it.value))).collect(),
            );
        }
        let varies = |key: &String| cases.iter().any(|case| case[key] != cases[0][key]);
        let varied: Vec<String> = keys.into_iter().filter(varies).collect();
        let chosen = design.presentation.axis.take();
        if let Some(axis) = chosen.as_ref().filter(|it| !project.parameters().contains_key(*it)) {
            let known = Vec::from_iter(project.parameters().keys().map(String::as_str));
            return Err(crate::project::unknown("parameter", axis, &known).note("it is the `axis`"));
        }
        // Cases name the series, so a parameter of the sample or the grid makes the better axis.
        let sampled = design.ranges.iter().map(|it| &it.key);
        let mut axes =
            chosen.iter().chain(sampled).chain(design.grid.iter().map(|it| &it.key)).chain(&varied);
        let axis = axes.find(|key| varied.contains(key)).cloned();
        design.presentation.axis = axis;
        Ok(Sweep { seeds: design.seeds.list(), design, cases, varied, shard, project })
    }

    /// The warnings of the first case that loads, or else the errors of the first case.
    pub fn check(&self) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let mut outcomes = self.cases.iter().map(|case| {
            single::check(&with_settings(&self.project, case).map_err(|error| vec![error])?)
        });
        match outcomes.next() {
            Some(Err(errors)) => outcomes.find(Result::is_ok).unwrap_or(Err(errors)),
            first => first.unwrap_or(Ok(Vec::new())),
        }
    }

    /// The runs of this shard.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = Task> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let of_case = |case| self.seeds.iter().map(move |&seed| (case, seed));
        let all = (0..self.cases.len()).flat_map(of_case).enumerate();
        let task = |(position, (case, seed))| Task { case, seed, position };
        all.map(task).skip(index - 1).step_by(count)
    }

    pub(super) fn finished<'a>(&self, task: Task, runs: &'a Runs) -> Option<&'a SweepRun> {
        runs.get(&self.cases[task.case])?.get(&task.seed)
    }

    /// Opens the journal in a folder, after discarding its runs if `fresh`. The runs that no
    /// journal has are left to do, and so are those that hit a limit that is higher now. With
    /// `retry`, so are all that failed.
    pub(crate) fn open(
        &self,
        folder: &Path,
        fresh: bool,
        retry: bool,
    ) -> Result<Pending<'_>, Diagnostic> {
        if fresh {
            Journal::discard(folder)?;
        }
        let journal = Journal::open(folder, self.shard, &self.project, self.design.stopping)?;
        let mut limits = Limits::default();
        set_limits(&mut limits, self.project.limits.iter())?;
        let is_raised = |(limit, then): (Limit, usize)| match limit {
            Limit::Memory => memory::megabytes_allowed(limits[limit]) > then,
            _ => limits[limit] > then,
        };
        let again = |run: &SweepRun| {
            run.status == RunStatus::Failed
                && (retry || Limit::hit_in(&run.error).is_some_and(is_raised))
                || !records::are_present(folder, run)
        };
        let is_left = |task: &Task| self.finished(*task, &journal.runs).is_none_or(again);
        let done = self.tasks().filter_map(|task| self.finished(task, &journal.runs));
        let failed_before =
            done.filter(|run| run.status == RunStatus::Failed && !again(run)).count();
        let tasks = self.tasks().filter(is_left).collect();
        Ok(Pending { tasks, failed_before, sweep: self, folder: folder.to_owned(), journal })
    }

    pub(super) fn job(&self, task: &Task) -> Job {
        let (settings, stopping) = (self.cases[task.case].clone(), self.design.stopping);
        Job { settings, seed: task.seed, stopping, records: None }
    }

    fn run_tasks(
        &self,
        mut tasks: Vec<Task>,
        runner: &impl Runner,
        mut threads: usize,
        folder: Option<&Path>,
        mut keep: impl FnMut(Task, JobResult) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        while !tasks.is_empty() {
            threads = threads.clamp(1, tasks.len());
            let pool = ThreadPool::new(threads).map_err(|error| {
                Diagnostic::error(format!("cannot start {threads} threads: {error}"))
            })?;
            let run = |task: &Task| {
                let mut job = self.job(task);
                job.records =
                    folder.map(|it| records::folder_of(it, &job.settings, job.seed).into());
                (*task, runner.run(&job, threads))
            };
            let mut put_off = Vec::new();
            pool.map_unordered(&tasks, run, |(task, result)| match result? {
                Some(result) => keep(task, result),
                None => {
                    put_off.push(task);
                    Ok(())
                }
            })?;
            // These need more memory than their share.
            (tasks, threads) = (put_off, threads / 4);
        }
        Ok(())
    }

    /// What the journals in a folder hold of this sweep, which must be something.
    pub(crate) fn merge(&self, folder: &Path) -> Result<Results, Diagnostic> {
        let runs = journal::read_all(folder, &self.project, self.design.stopping)?;
        let results = Results::new(self, &runs);
        if results.runs().next().is_none() {
            let message = format!("`{}` holds no runs of this sweep", folder.display());
            let help = "give the shards' command, with `--merge` in place of `--shard`";
            return Err(Diagnostic::error(message).help(help));
        }
        Ok(results)
    }

    /// The settings in which a run differs from the project's defaults.
    pub(crate) fn changes<'a>(
        &'a self,
        run: &'a SweepRun,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        let defaults = self.project.parameters();
        run.settings.iter().filter(|(key, value)| value_text(&defaults[*key].value) != **value)
    }
}
