//! An agent's program: its parsed source files, with every directive executed.

mod loader;
mod patterns;

use crate::checkpoint::stored_struct;
use crate::diagnostic::{Diagnostic, Place};
use crate::source::{Files, SourceFile};
use crate::term::{Symbol, Term};
use loader::Loader;

/// The program exactly as written, without `source(self)` annotations or generated labels.
#[derive(Clone, Default)]
pub(crate) struct Program {
    /// Facts and rules, in source order.
    pub beliefs: Vec<Term>,
    pub goals: Vec<(Term, Option<Place>)>,
    /// The label `@[a]`, which has no name, is `sym::UNNAMED` with annotations.
    pub plans: Vec<Term>,
    pub functions: Vec<RuleFunction>,
    pub warnings: Vec<Diagnostic>,
    /// The warning for the first of JaCaMo's usual includes, due only if the agent needs JaCaMo.
    pub omitted_include: Option<Diagnostic>,
    /// `None` for a text that is not on disk, and so cannot be edited.
    pub origin: Option<Origin>,
}

/// What is needed to reload a program.
#[derive(Clone, PartialEq)]
pub(crate) struct Origin {
    pub file: std::sync::Arc<str>,
    pub namespace: Option<Symbol>,
}

/// A function whose value is the last argument of `rule`, which has `arity` arguments before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RuleFunction {
    pub name: Symbol,
    pub arity: u32,
    pub rule: Symbol,
}

/// A program, or all its errors.
pub(crate) type Loaded = Result<Program, Vec<Diagnostic>>;

/// Loads the file called `name` and those that it includes.
pub(crate) fn load(files: &Files, name: &str, namespace: Option<Symbol>) -> Loaded {
    let file = files.find(name, None).map_err(|error| vec![error])?;
    load_file(files, &file, namespace)
}

/// Loads a program from memory. `name` is the file name shown in diagnostics.
pub(crate) fn load_text(
    files: &Files,
    name: &str,
    text: &str,
    namespace: Option<Symbol>,
) -> Loaded {
    load_file(files, &files.remember(name, text), namespace)
}

pub(crate) fn load_file(files: &Files, file: &SourceFile, namespace: Option<Symbol>) -> Loaded {
    let origin =
        (!file.name.starts_with('<')).then(|| Origin { file: file.name.clone(), namespace });
    Ok(Program { origin, ..Loader::new(Some(files)).load(file, namespace)? })
}

/// Loads a single file, skipping whatever it needs from other files.
pub(crate) fn load_alone(file: &SourceFile) -> Loaded {
    Loader::new(None).load(file, None)
}

stored_struct!(Origin as Origin { file, namespace });
