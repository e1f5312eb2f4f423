//! Sweeps whose runs are done by Python, which sees each job and each result as bytes.

use std::path::PathBuf;

use pyo3::prelude::*;
use tertulia::tools::{Experiment, RunStatus, Sweep, SweepJob, SweepResult, SweepRun};
use tertulia::{Diagnostic, Project};

use crate::errors::{Refusal, error, seconds};
use crate::project::{Program, from_bytes, to_bytes};

/// What `None` or an empty list stands for is left as the experiment has it.
#[derive(FromPyObject)]
pub struct Design {
    experiment: Option<String>,
    grid: Vec<(String, Vec<String>)>,
    cases: Vec<Vec<(String, String)>>,
    seeds: Option<Vec<u64>>,
    until: Option<f64>,
    max_rounds: Option<u64>,
    sample: Option<f64>,
    strict: bool,
}

fn named(project: &Project, name: &str) -> Result<Experiment, Diagnostic> {
    let all = Experiment::all_of(project)?;
    all.iter().find(|it| it.name() == Some(name)).cloned().ok_or_else(|| {
        let help = match Vec::from_iter(all.iter().filter_map(Experiment::name)).join(", ") {
            none if none.is_empty() => "this project has none".to_owned(),
            names => format!("the experiments are: {names}"),
        };
        Diagnostic::error(format!("unknown experiment `{name}`")).help(help)
    })
}

impl Design {
    fn experiment(self, project: &Project) -> PyResult<Experiment> {
        let named = self.experiment.map(|name| named(project, &name)).transpose();
        let mut experiment = named.map_err(error)?.unwrap_or_default();
        self.grid.into_iter().for_each(|(key, values)| experiment.vary(&key, values));
        self.cases.into_iter().for_each(|case| experiment.add_case(case));
        if let Some(seeds) = self.seeds {
            experiment.set_seeds(seeds);
        }
        if let Some(until) = self.until {
            experiment.set_until(Some(seconds(until)?));
        }
        if let Some(sample) = self.sample {
            experiment.set_sample(Some(seconds(sample)?));
        }
        if self.max_rounds.is_some() {
            experiment.set_max_rounds(self.max_rounds);
        }
        if self.strict {
            experiment.set_strict(true);
        }
        Ok(experiment)
    }
}

/// Gives the text of `runs.csv`. `execute` takes the program's warnings and the jobs, and returns
/// an iterator of results.
#[pyfunction]
pub fn sweep(
    py: Python,
    program: &Program,
    design: Design,
    folder: Option<PathBuf>,
    fresh: bool,
    execute: Py<PyAny>,
) -> PyResult<String> {
    let Program { project, raised } = program;
    let experiment = design.experiment(project)?;
    raised.detach(py, || {
        let sweep = Sweep::new(project, experiment)?;
        let warnings =
            Vec::from_iter(sweep.check().map_err(Refusal)?.iter().map(|it| it.to_string()));
        if let Some(folder) = folder.as_ref().filter(|_| fresh) {
            Sweep::discard_results(folder)?;
        }
        let runs = sweep.run_by(folder.as_deref(), |jobs| {
            let results = raised.attempt(|py| {
                let jobs =
                    jobs.iter().map(to_bytes).collect::<Result<Vec<_>, _>>().map_err(error)?;
                Ok(execute.bind(py).call1((warnings, jobs))?.try_iter()?.unbind())
            });
            std::iter::from_fn(move || {
                let results = results.as_ref()?;
                raised.attempt(|py| {
                    let Some(result) = results.bind(py).clone().next() else { return Ok(None) };
                    from_bytes::<SweepResult>(result?.extract()?).map(Some).map_err(error)
                })?
            })
        })?;
        Ok(SweepRun::table(&runs))
    })
}

/// Gives the result, and the exception of a callback if that made the run fail. `check` is called
/// now and then, and may raise an exception to give the job up.
#[pyfunction]
pub fn run_job(
    py: Python,
    program: &Program,
    job: &[u8],
    check: Py<PyAny>,
) -> PyResult<(Vec<u8>, Option<Py<PyAny>>)> {
    let Program { project, raised } = program;
    let (result, exception) = raised.detach(py, || {
        let job: SweepJob = from_bytes(job)?;
        let goes_on = || raised.goes_on() && raised.attempt(|py| check.call0(py)).is_some();
        let result = job.run(project, goes_on);
        let (result, exception) = match (result, raised.take_fault()) {
            (result, None) => (result?, None),
            (Ok(result), Some((exception, _))) if result.run().status == RunStatus::Failed => {
                (result, Some(exception))
            }
            (_, Some((exception, cause))) => (job.failed(&cause), Some(exception)),
        };
        Ok((to_bytes(&result)?, exception))
    })?;
    Ok((result, exception.map(|exception| exception.into_value(py).into_any())))
}
