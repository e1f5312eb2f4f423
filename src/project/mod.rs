//! Projects: which agents a run has, with which beliefs, parameters and world.

mod cells;
mod delimiter;
mod duration;
mod embedding;
mod jacamo;
mod jason;
mod java;
mod layout;
mod manifest;
mod model;
mod network;
mod parameter;
mod setup;
mod sheet;
mod table;
mod template;
pub(crate) mod toml_file;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::logic::Limit;
use crate::platform::{memory, sandbox};
use crate::source;
use crate::source::{Files, path};
pub use duration::duration;
pub(crate) use duration::{microseconds, parse_duration};
pub(crate) use embedding::Extensions;
pub(crate) use layout::USUAL_FOLDERS;
pub(crate) use model::{BUILT_IN_METRICS, Model, StepPlan};
pub(crate) use parameter::{Parameter, value_text};
use setup::Declaration;
#[cfg(feature = "nats")]
pub(crate) use setup::Placement;
pub(crate) use setup::{AgentGroup, ResolvedProject, WorldSpec};

/// The name of Tertulia's own project file.
pub(crate) const MANIFEST: &str = "tertulia.toml";

/// A multi-agent program, before it runs: its agents, parameters and world.
///
/// ```
/// let error = tertulia::Project::new().set("waiters", 4).unwrap_err();
/// assert_eq!(error.message(), "unknown parameter `waiters`");
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Project {
    name: String,
    description: String,
    files: Arc<Files>,
    /// The files that the user named, relative to the base folder.
    pub(crate) inputs: Vec<String>,
    parameters: BTreeMap<String, Parameter>,
    agents: Vec<Declaration>,
    world: Option<WorldSpec>,
    #[serde(default)]
    model: model::ModelDeclaration,
    #[serde(default)]
    java: crate::java::JavaSettings,
    round: Option<u64>,
    pub(crate) limits: BTreeMap<String, u64>,
    /// Diagnostics for unsupported parts of the project file. An error among them prevents a run.
    remarks: Vec<Diagnostic>,
    /// Whether the project file names Java classes, which may be left out.
    #[serde(skip)]
    needs_java: bool,
    #[serde(skip)]
    pub(crate) extensions: Extensions,
}

impl Project {
    /// A project with no agents, whose files are looked for in the working directory.
    pub fn new() -> Project {
        Project::default()
    }

    /// Loads a `.toml`, `.mas2j` or `.jcm` project, or the one in a folder. Any other file is
    /// AgentSpeak, and adds an agent named after it.
    pub fn load(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Project, Diagnostic> {
        let paths = paths.into_iter().map(|given| path::normal(&given.as_ref().to_string_lossy()));
        let (projects, sources): (Vec<String>, Vec<String>) =
            paths.partition(|given| source::is_folder(given) || is_project_file(given));
        let mut project = match &projects[..] {
            [] => Project::new(),
            [only] => Project::read(only)?,
            [first, second, ..] => {
                let message = format!("`{first}` and `{second}` are two projects");
                return Err(Diagnostic::error(message).help("give one project, or .asl files"));
            }
        };
        for source in sources {
            project.add_file(&source)?;
        }
        Ok(project)
    }

    /// Loads one of the examples built into Tertulia, such as `lunch`.
    pub fn example(name: &str) -> Result<Project, Diagnostic> {
        Project::read(&source::variant_folder(name)?)
    }

    /// Sets a parameter to a value, written as it would be after `--set KEY=`.
    pub fn set(&mut self, key: &str, value: impl Display) -> Result<(), Diagnostic> {
        let value = value.to_string();
        match self.parameters.get_mut(key) {
            Some(parameter) => parameter.set(key, &value),
            None => Err(parameter::unknown(key, &self.parameters)),
        }
    }

    /// The name in the project file, or else that of its folder or first agent.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The description in the project file.
    pub fn description(&self) -> &str {
        &self.description
    }

    pub(crate) fn needs_java(&self) -> bool {
        self.needs_java
    }

    pub(crate) fn files(&self) -> &Arc<Files> {
        &self.files
    }

    pub(crate) fn parameters(&self) -> &BTreeMap<String, Parameter> {
        &self.parameters
    }

    fn read(given: &str) -> Result<Project, Diagnostic> {
        let name = if source::is_folder(given) { project_file_in(given)? } else { given.into() };
        let files = Files::new(path::folder_of(&name));
        let file = files.open(&name)?;
        let mut project = Project { files: Arc::new(files), ..Project::default() };
        project.inputs.push(path::file_name(&name).to_owned());
        let outcome = match path::stem_and_extension(&name).1.as_str() {
            "mas2j" => jason::read(&file, &mut project),
            "jcm" => jacamo::read(&file, &mut project),
            _ => manifest::read(&file, &mut project),
        };
        outcome.map_err(|error| project.files.quote(error))?;
        Ok(project)
    }

    /// A project with no agents yet, whose folder is `base`.
    pub(crate) fn in_folder(base: &str) -> Project {
        Project { files: Arc::new(Files::new(base)), ..Project::default() }
    }

    /// What the sandbox lets a program read that is given by these paths.
    pub(crate) fn folders_of(paths: &[impl AsRef<Path>]) -> Vec<PathBuf> {
        let paths = paths.iter().map(|given| path::normal(&given.as_ref().to_string_lossy()));
        let is_file =
            |name: &str| is_project_file(name) || path::stem_and_extension(name).1 == "asl";
        let folder = |name: String| match is_file(&name) || crate::platform::files::is_file(&name) {
            true => path::folder_of(&name).into(),
            false => name.into(),
        };
        paths.map(folder).collect()
    }

    /// Applies the limits of the command line. Under the sandbox, the project's own can only be
    /// lower than the defaults.
    pub(crate) fn override_limits(&mut self, limits: &[(String, u64)]) {
        for limit in Limit::ALL.iter().filter(|_| sandbox::is_active()) {
            let most = match limit {
                Limit::Memory => memory::megabytes_available(),
                _ => limit.default_value(),
            };
            self.limits.retain(|name, value| name != limit.name() || *value <= most as u64);
        }
        self.limits.extend(limits.iter().cloned());
    }

    pub(crate) fn add_file(&mut self, given: &str) -> Result<(), Diagnostic> {
        let file = self.files.open(given)?;
        // Sources are relative to the base, and this path to the working directory.
        let source = match self.files.base() {
            "" => file.name.to_string(),
            _ => path::absolute(given),
        };
        let name = path::stem_and_extension(given).0;
        if self.name.is_empty() {
            self.name = name.to_owned();
        }
        self.inputs.push(path::relative(self.files.base(), &file.name));
        self.search_in(path::folder_of(&source));
        self.agents.push(Declaration::new(name, &source, None));
        Ok(())
    }

    pub(crate) fn search_in(&mut self, folder: &str) {
        Arc::make_mut(&mut self.files).search_in(folder);
    }
}

pub(crate) fn is_project_file(name: &str) -> bool {
    matches!(path::stem_and_extension(name).1.as_str(), "toml" | "mas2j" | "jcm")
}

fn project_file_in(folder: &str) -> Result<String, Diagnostic> {
    let mut names = source::list(folder);
    if names.iter().any(|name| name == MANIFEST) {
        return Ok(path::join(folder, MANIFEST));
    }
    names
        .retain(|name| is_project_file(name) && !name.ends_with(".toml") && !name.starts_with('.'));
    let shown = if folder.is_empty() { "." } else { folder };
    match &names[..] {
        [only] => Ok(path::join(folder, only)),
        [] => Err(Diagnostic::error(format!("`{shown}` holds no {MANIFEST}, .mas2j or .jcm file"))
            .help("name the .asl files to run, or start a project with `tertulia new DIR`")),
        _ => Err(Diagnostic::error(format!("`{shown}` holds more than one project"))
            .help(format!("name one of them: {}", names.join(", ")))),
    }
}

/// The error for an unknown `what` called `name`, with the closest match and the known names.
pub(crate) fn unknown(what: &str, name: &str, known: &[&str]) -> Diagnostic {
    let mut error = Diagnostic::error(format!("unknown {what} `{name}`"));
    if !known.is_empty() {
        error = error.note(format!("the {what}s are: {}", known.join(", ")));
    }
    let lower = name.to_lowercase();
    let begun = known.iter().copied().find(|known| lower.len() > 2 && known.starts_with(&lower));
    match crate::diagnostic::nearest(&lower, known.iter().copied()).or(begun) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error,
    }
}
