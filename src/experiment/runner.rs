//! Doing a sweep's runs, several at a time.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use indexmap::IndexSet;

use super::journal::Runs;
use super::{Design, Journal, Results, Run, Shard, Status, journal, single};
use crate::diagnostic::Diagnostic;
use crate::platform::threads::ThreadPool;
use crate::project::{Project, value_text};
use crate::source::Files;

/// An experiment applied to a project.
pub(crate) struct Sweep {
    pub design: Design,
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

impl Sweep {
    /// Checks every value of the design against the project's parameters.
    pub(crate) fn new(
        project: Project,
        design: Design,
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

    pub(super) fn finished<'a>(&self, task: Task, runs: &'a Runs) -> Option<&'a Run> {
        runs.get(&self.cases[task.case])?.get(&task.seed)
    }

    pub(crate) fn open_journal(&self, folder: &Path) -> Result<Journal, Diagnostic> {
        Journal::open(folder, self.shard, &self.project, self.design.stopping)
    }

    /// The runs that no journal has, and with `retry` those that failed.
    pub(crate) fn pending(&self, journal: &Journal, retry: bool) -> Vec<Task> {
        let again = |run: &Run| retry && run.status == Status::Failed;
        self.tasks().filter(|task| self.finished(*task, &journal.runs).is_none_or(again)).collect()
    }

    /// Does the runs, and tells `progress` of each once it is in the journal.
    pub(crate) fn run(
        &self,
        tasks: &[Task],
        threads: usize,
        journal: &mut Journal,
        mut progress: impl FnMut(),
    ) -> Result<(), Diagnostic> {
        let pool = ThreadPool::new(threads.min(tasks.len())).map_err(|error| {
            Diagnostic::error(format!("cannot start {threads} threads: {error}"))
        })?;
        let keep = |run| journal.add(run, self.files()).map(|()| progress());
        pool.map_unordered(tasks, |task| self.run_one(*task), keep)?;
        journal.sync()
    }

    /// What the journals in a folder hold of this sweep.
    pub(crate) fn results(&self, folder: &Path) -> Result<Results, Diagnostic> {
        Ok(Results::new(self, &journal::read_all(folder, &self.project, self.design.stopping)?))
    }

    pub(crate) fn results_in(&self, journal: &Journal) -> Results {
        Results::new(self, &journal.runs)
    }

    /// The settings in which a run differs from the project's defaults.
    pub(crate) fn changes<'a>(
        &'a self,
        run: &'a Run,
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

    fn run_one(&self, Task { case, seed }: Task) -> Run {
        let settings = self.cases[case].clone();
        let attempt = || single::run(&self.project_for(&settings)?, seed, self.design.stopping);
        let outcome = catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| Err(Diagnostic::error("Tertulia itself failed in this run")));
        let error = outcome.as_ref().err().map_or(String::new(), |error| match error.place() {
            Some(place) => format!("{place}: {}", error.message()),
            None => error.message().to_owned(),
        });
        let (status, metrics, failed_goals) =
            outcome.unwrap_or((Status::Failed, BTreeMap::new(), 0));
        Run { seed, settings, status, error, failed_goals, metrics }
    }
}
