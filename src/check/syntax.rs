//! Parsing each file alone, without following its includes.

use std::path::Path;

use indexmap::IndexSet;

use crate::diagnostic::Diagnostic;
use crate::program;
use crate::project::{Project, is_project_file};
use crate::source::{self, Files, SourceFile, path};

/// The syntax errors and warnings of a source file, of the `.asl` files in and below a folder, or
/// of the agents of a project file. Each file is parsed alone, as by `check --syntax-only`.
pub fn check_syntax(path: impl AsRef<Path>) -> Vec<Diagnostic> {
    let path = path.as_ref();
    path_syntax(path, || {
        Project::load([path]).map_or_else(|error| vec![error], |it| project_syntax(&it))
    })
}

/// The same, with `of_project` to give the answer for a project file.
pub(crate) fn path_syntax(
    given: &Path,
    of_project: impl FnOnce() -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let name = path::normal(&given.to_string_lossy());
    let of_file = |name: &String| parse(Files::default().open(name));
    if !source::is_folder(&name) {
        return if is_project_file(&name) { of_project() } else { of_file(&name) };
    }
    let sources = source::sources_under(&name);
    if sources.is_empty() {
        let shown = if name.is_empty() { "." } else { &name };
        return vec![Diagnostic::error(format!("`{shown}` holds no .asl file"))];
    }
    sources.iter().flat_map(of_file).collect()
}

pub(crate) fn project_syntax(project: &Project) -> Vec<Diagnostic> {
    let setup = project.resolve_partly();
    let names: IndexSet<&String> = setup.agents.iter().flat_map(|group| &group.source).collect();
    names.into_iter().flat_map(|name| parse(setup.files.find(name, None))).collect()
}

fn parse(file: Result<SourceFile, Diagnostic>) -> Vec<Diagnostic> {
    match file {
        Ok(file) => program::load_alone(&file).map_or_else(|errors| errors, |it| it.warnings),
        Err(error) => vec![error],
    }
}
