//! Projects, and projects with their Python code attached.

use std::path::PathBuf;
use std::sync::Once;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tertulia::environment::WorldKind;
use tertulia::{Diagnostic, Symbol, tools};

use crate::callbacks::{Action, Functions, Utility, refusable};
use crate::errors::{Raised, error};
use crate::values::to_python;
use crate::world::{Kind, Provided, World};

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let written = value.serialize(&mut minicbor_serde::Serializer::new(&mut bytes));
    written.map_err(|cause| Diagnostic::error(cause.to_string()))?;
    Ok(bytes)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Diagnostic> {
    minicbor_serde::from_slice(bytes).map_err(|cause| {
        Diagnostic::error(format!("cannot read what another Tertulia has sent: {cause}"))
    })
}

/// The few warnings that belong to no run go to standard error, as the command's do.
fn start_logging() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let log = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
        let _ = log.log_internal_errors(false).with_writer(std::io::stderr).try_init();
    });
}

/// A project without its Python code.
#[pyclass(module = "tertulia._native")]
pub struct Project(tertulia::Project);

impl Project {
    fn made_by(
        py: Python,
        make: impl FnOnce() -> Result<tertulia::Project, Diagnostic> + Send,
    ) -> PyResult<Project> {
        start_logging();
        Raised::default().detach(py, || Ok(Project(make()?)))
    }
}

#[pymethods]
impl Project {
    #[new]
    fn new(py: Python) -> PyResult<Project> {
        Project::made_by(py, || Ok(tertulia::Project::new()))
    }

    #[staticmethod]
    fn load(py: Python, paths: Vec<PathBuf>) -> PyResult<Project> {
        Project::made_by(py, || tertulia::Project::load(paths))
    }

    #[staticmethod]
    fn example(py: Python, name: &str) -> PyResult<Project> {
        Project::made_by(py, || tertulia::Project::example(name))
    }

    #[staticmethod]
    fn from_toml(py: Python, text: &str) -> PyResult<Project> {
        Project::made_by(py, || tertulia::Project::from_toml(text))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Project> {
        Project::made_by(py, || from_bytes(data))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        to_bytes(&self.0).map_err(error)
    }

    fn copy(&self) -> Project {
        Project(self.0.clone())
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn description(&self) -> &str {
        self.0.description()
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let settings = PyDict::new(py);
        for (name, value) in self.0.settings() {
            settings.set_item(name, to_python(py, &value)?)?;
        }
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: &str) -> PyResult<()> {
        self.0.set(key, value).map_err(error)
    }

    fn set_limit(&mut self, name: &str, value: u64) -> PyResult<()> {
        self.0.set_limit(name, value).map_err(error)
    }

    fn add_text(&mut self, file: &str, text: &str) {
        self.0.add_text(file, text);
    }

    fn add_agent(&mut self, name: &str, source: &str) {
        self.0.add_agent(name, source);
    }

    /// `settings` is JSON.
    fn set_world(&mut self, kind: &str, settings: &str) -> PyResult<()> {
        let settings: toml::Table = serde_json::from_str(settings).map_err(|cause| {
            error(Diagnostic::error(format!("the settings of the world `{kind}`: {cause}")))
        })?;
        self.0.set_world(kind, &settings.to_string()).map_err(error)
    }
}

/// A project with its Python code. It serves one run, so that the run gets its own exceptions.
#[pyclass(module = "tertulia._native", frozen)]
pub struct Program {
    pub project: tertulia::Project,
    pub raised: Raised,
}

/// Whether it is an error, its message, its file, line and column, and its whole text.
type Finding = (bool, String, Option<String>, Option<u32>, Option<u32>, String);

fn finding(diagnostic: &Diagnostic) -> Finding {
    let at = diagnostic.location();
    let (line, column) = at.as_ref().map(|at| (at.line, at.column)).unzip();
    let (message, file) = (diagnostic.message().to_owned(), at.map(|at| at.file));
    (diagnostic.is_error(), message, file, line, column, diagnostic.to_string())
}

#[pymethods]
impl Program {
    #[new]
    fn new(
        project: &Project,
        actions: Vec<Action>,
        utilities: Vec<Functions>,
        worlds: Vec<Kind>,
    ) -> Program {
        let (mut project, raised) = (project.0.clone(), Raised::default());
        for action in actions {
            let (name, raised) = (Symbol::new(&action.name), raised.clone());
            project.add_action(name.as_str(), action.arity, move |invocation| {
                refusable(&raised, name, |py| action.invoke(py, invocation))
            });
        }
        for functions in utilities {
            let name = Symbol::new(&functions.view);
            project.add_utility(name.as_str(), Utility { functions, name, raised: raised.clone() });
        }
        for kind in worlds {
            let world = WorldKind::external::<World>(Symbol::new(&kind.name).as_str());
            project.add_world_with(world, Provided(kind, raised.clone()));
        }
        Program { project, raised }
    }

    fn check(&self, py: Python) -> PyResult<Vec<Finding>> {
        self.raised.detach(py, || Ok(tools::check(&self.project).iter().map(finding).collect()))
    }
}
