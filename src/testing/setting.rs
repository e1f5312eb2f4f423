//! The project in which a file of tests runs, and what it may read there under the sandbox.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::project_folder;
use crate::diagnostic::Diagnostic;
use crate::platform::sandbox::{self, Scope};
use crate::project::{MANIFEST, Project, USUAL_FOLDERS, is_project_file};
use crate::source::{self, Files, path};

/// What surrounds a file of tests. By default, nothing does.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Setting {
    /// The INPUT whose agents and world run beside the tests.
    pub project: Vec<String>,
    pub example: Option<String>,
    /// The folder of the code under test.
    pub submission: Option<String>,
    pub parameters: Vec<(String, String)>,
    pub limits: Vec<(String, u64)>,
    /// A token.
    pub schedule: Option<String>,
    pub is_sandboxed: bool,
}

/// The folders in a folder, sorted, leaving out hidden ones.
pub(crate) fn submissions_in(folder: &str) -> Result<Vec<String>, Diagnostic> {
    let names = source::list(folder).into_iter().filter(|name| !name.starts_with('.'));
    let folders =
        Vec::from_iter(names.map(|it| path::join(folder, &it)).filter(|it| source::is_folder(it)));
    if folders.is_empty() {
        let error = Diagnostic::error(format!("there are no folders in `{folder}`"));
        return Err(error.help("put each submission in a folder of its own"));
    }
    Ok(folders)
}

/// The folder that a file of tests belongs to. It never follows from what is in a folder, which
/// the author of the code may have put there.
fn own_folder(file: &str) -> String {
    let whole = path::absolute(file);
    let folder = path::folder_of(&whole);
    let is_for_tests = ["test", "tests"].contains(&path::file_name(folder));
    match super::gradle_folder(&whole) {
        Some(root) => path::relative("", root),
        None => path::relative("", if is_for_tests { path::folder_of(folder) } else { folder }),
    }
}

fn has_project_file(folder: &str) -> bool {
    let is_one =
        |name: &String| name == MANIFEST || is_project_file(name) && !name.ends_with(".toml");
    source::list(folder).iter().any(is_one)
}

impl Setting {
    fn has_project(&self) -> bool {
        !self.project.is_empty() || self.example.is_some()
    }

    /// Enters the sandbox, if the tests are to run in one. Gives the files beside the tests that
    /// are trusted like the tests themselves.
    pub(super) fn confine(&self, file: &str) -> Vec<PathBuf> {
        if !self.is_sandboxed {
            return Vec::new();
        }
        let own = own_folder(file);
        let hidden = Vec::from_iter(self.submission.iter().map(|it| path::folder_of(it).into()));
        sandbox::enter(Scope {
            readable: vec![own.clone().into()],
            hidden: hidden.clone(),
            ..Scope::default()
        });
        if !self.has_project() && self.submission.is_none() {
            return Vec::new();
        }
        // The folder of the tests may hold a solution too, so only the files that they name stay.
        let mut files = Files::new(&own);
        super::search_for_tests(&mut files);
        drop(files.open(file));
        files.gather_named_sources();
        let named = files.given_out().into_iter().filter(|it| !it.name.starts_with('<'));
        let named = Vec::from_iter(named.map(|it| PathBuf::from(&*it.name)));
        let mut readable = Project::folders_of(&self.project);
        readable.extend(self.submission.iter().map(PathBuf::from).chain(named.iter().cloned()));
        sandbox::enter(Scope { readable, hidden, ..Scope::default() });
        if self.submission.is_some() { named } else { Vec::new() }
    }

    /// The project, with an agent for the file of tests added last.
    pub(super) fn project_with(&self, file: &str) -> Result<Project, Diagnostic> {
        let mut project = match (&self.example, &self.submission) {
            (Some(name), _) => Project::example(name)?,
            _ if self.has_project() => Project::load(&self.project)?,
            (_, Some(folder)) if has_project_file(folder) => Project::load([folder])?,
            (_, Some(folder)) => Project::in_folder(folder),
            _ if self.is_sandboxed => Project::in_folder(&own_folder(file)),
            _ => Project::in_folder(&project_folder(file)),
        };
        for folder in self.submission.iter().map(|it| path::absolute(it)) {
            for inner in [""].into_iter().chain(USUAL_FOLDERS) {
                project.search_in(&path::join(&folder, inner));
            }
        }
        project.add_file(file)?;
        self.parameters.iter().try_for_each(|(key, value)| project.set(key, value))?;
        project.override_limits(&self.limits);
        Ok(project)
    }
}
