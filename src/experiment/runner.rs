//! Executing a sweep's runs in parallel.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use indexmap::IndexSet;

use super::journal::Runs;
use super::{Experiment, Journal, Results, RunStatus, Shard, SweepRun, journal, single};
use crate::diagnostic::Diagnostic;
use crate::platform::threads::ThreadPool;
use crate::project::{Project, value_text};
use crate::source::Files;

/// An experiment applied to a project.
pub struct Sweep {
    pub(crate) design: Experiment,
    pub(super) cases: IndexSet<Case>,
    /// The parameters that differ between cases, in the order of the design.
    pub(super) varied: Vec<String>,
    pub(super) shard: Option<Shard>,
    project: Project,
    seeds: Vec<u64>,
}

/// One combination: the value of every parameter.
type Case = BTreeMap<String, String>;

/// A run that is to be done.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(super) case: usize,
    seed: u64,
}

/// A sweep with its journal open, and the runs that are left to do.
pub(crate) struct Pending<'a> {
    sweep: &'a Sweep,
    journal: Journal,
    pub tasks: Vec<Task>,
}

impl Pending<'_> {
    /// Executes the runs, and calls `progress` for each once it is in the journal.
    pub(crate) fn finish(
        self,
        threads: usize,
        mut progress: impl FnMut(&SweepRun),
    ) -> Result<Results, Diagnostic> {
        let Pending { sweep, mut journal, tasks } = self;
        let keep = |run: SweepRun| journal.add(run.clone(), sweep.files()).map(|()| progress(&run));
        sweep.run_tasks(&tasks, threads, keep)?;
        journal.sync()?;
        Ok(Results::new(sweep, &journal.runs))
    }
}

impl Sweep {
    /// Checks every value of the experiment against the project's parameters.
    pub fn new(project: &Project, experiment: Experiment) -> Result<Sweep, Diagnostic> {
        Sweep::sharded(project.clone(), experiment, None)
    }

    /// Does all the runs, up to `threads` at once, and writes nothing. `progress` sees each run as
    /// it ends. The result is ordered by settings and then by seed, on any number of threads.
    pub fn run(
        &self,
        threads: usize,
        mut progress: impl FnMut(&SweepRun),
    ) -> Result<Vec<SweepRun>, Diagnostic> {
        let mut runs = Runs::new();
        self.run_tasks(&Vec::from_iter(self.tasks()), threads, |run| {
            progress(&run);
            journal::keep(&mut runs, run);
            Ok(())
        })?;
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
        let results = self.open(folder.as_ref(), false, false)?.finish(threads, progress)?;
        results.write(folder.as_ref(), self.title())?;
        Ok(results.into_runs())
    }

    /// The heading of the plots.
    pub(crate) fn title(&self) -> &str {
        self.design.name().unwrap_or(self.project.name())
    }

    pub(crate) fn sharded(
        project: Project,
        design: Experiment,
        shard: Option<Shard>,
    ) -> Result<Sweep, Diagnostic> {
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
        let varied = keys.into_iter().filter(varies).collect();
        Ok(Sweep { seeds: design.seeds.list(), design, cases, varied, shard, project })
    }

    /// The warnings of the first case that loads, or else the errors of the first case.
    pub(crate) fn check(&self) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let mut outcomes = self
            .cases
            .iter()
            .map(|case| single::check(&self.project_for(case).map_err(|error| vec![error])?));
        match outcomes.next() {
            Some(Err(errors)) => outcomes.find(Result::is_ok).unwrap_or(Err(errors)),
            first => first.unwrap_or(Ok(Vec::new())),
        }
    }

    /// The runs of this shard.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = Task> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let of_case = |case| self.seeds.iter().map(move |&seed| Task { case, seed });
        (0..self.cases.len()).flat_map(of_case).skip(index - 1).step_by(count)
    }

    pub(super) fn finished<'a>(&self, task: Task, runs: &'a Runs) -> Option<&'a SweepRun> {
        runs.get(&self.cases[task.case])?.get(&task.seed)
    }

    /// Opens the journal in a folder, after discarding its runs if `fresh`. The runs that no
    /// journal has are left to do, and with `retry` those that failed.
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
        let again = |run: &SweepRun| retry && run.status == RunStatus::Failed;
        let is_left = |task: &Task| self.finished(*task, &journal.runs).is_none_or(again);
        Ok(Pending { tasks: self.tasks().filter(is_left).collect(), sweep: self, journal })
    }

    fn run_tasks(
        &self,
        tasks: &[Task],
        threads: usize,
        keep: impl FnMut(SweepRun) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let pool = ThreadPool::new(threads.min(tasks.len())).map_err(|error| {
            Diagnostic::error(format!("cannot start {threads} threads: {error}"))
        })?;
        pool.map_unordered(tasks, |task| self.run_one(*task), keep)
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

    fn files(&self) -> &Files {
        self.project.files()
    }

    fn project_for(&self, case: &Case) -> Result<Project, Diagnostic> {
        let mut project = self.project.clone();
        case.iter().try_for_each(|(key, value)| project.set(key, value))?;
        Ok(project)
    }

    fn run_one(&self, Task { case, seed }: Task) -> SweepRun {
        let settings = self.cases[case].clone();
        let attempt = || single::run(&self.project_for(&settings)?, seed, self.design.stopping);
        let outcome = catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| Err(Diagnostic::error("Tertulia itself failed in this run")));
        let error = outcome.as_ref().err().map_or(String::new(), |error| match error.place() {
            Some(place) => format!("{place}: {}", error.message()),
            None => error.message().to_owned(),
        });
        let (status, metrics, failed_goals) =
            outcome.unwrap_or((RunStatus::Failed, BTreeMap::new(), 0));
        SweepRun { seed, settings, status, error, failed_goals, metrics }
    }
}
