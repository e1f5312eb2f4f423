//! `tertulia check`.

use clap::{Args, ValueEnum};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::console::Console;
use super::input::Input;
use super::{FINISHED, REFUSED, console};
use crate::diagnostic::Diagnostic;
use crate::project::is_project_file;
use crate::source::{Files, SourceFile, path};
use crate::{program, source};

const JSON_VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// For people, on standard error
    Text,
    /// For editors, on standard output
    Json,
}

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Parse each file alone, and follow no include
    #[arg(long)]
    syntax_only: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(super) fn main(arguments: &Arguments) -> u8 {
    let found = match arguments.syntax_only {
        true => syntax_of(&arguments.input),
        false => arguments.input.examine().1,
    };
    let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let mut console = Console::new();
    if arguments.format == Format::Json {
        let diagnostics: Vec<Value> = found.iter().map(as_json).collect();
        let report = json!({ "version": JSON_VERSION, "diagnostics": diagnostics });
        console.line(format_args!("{report}"));
    } else {
        found.iter().for_each(console::report);
    }
    console.finish(if errors == 0 { FINISHED } else { REFUSED })
}

fn as_json(diagnostic: &Diagnostic) -> Value {
    let span = diagnostic.place().map(|place| place.span());
    let span = span.as_ref();
    json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "message": diagnostic.message(),
        "file": span.map(|span| &span.file),
        "line": span.map(|span| span.line),
        "column": span.map(|span| span.column),
        "length": span.map(|span| span.length),
        "notes": diagnostic.notes(),
        "help": diagnostic.help_text(),
    })
}

fn syntax_of(input: &Input) -> Vec<Diagnostic> {
    let mut sources = Vec::new();
    if input.paths.is_empty() {
        sources.extend(project_sources(input));
    }
    for given in &input.paths {
        let name = path::normal(&given.to_string_lossy());
        if source::is_folder(&name) {
            sources.extend(folder_sources(&name));
        } else if is_project_file(&name) {
            sources.extend(project_sources(&Input { paths: vec![given.clone()], ..input.clone() }));
        } else {
            sources.push(Files::default().open(&name));
        }
    }
    let parse = |file: SourceFile| {
        program::load_alone(&file).map_or_else(|errors| errors, |it| it.warnings)
    };
    sources.into_iter().flat_map(|source| source.map_or_else(|error| vec![error], parse)).collect()
}

type Source = Result<SourceFile, Diagnostic>;

fn project_sources(input: &Input) -> Vec<Source> {
    let setup = match input.project() {
        Ok(project) => project.resolve_partly(),
        Err(error) => return vec![Err(error)],
    };
    let names: IndexSet<&String> = setup.agents.iter().flat_map(|group| &group.source).collect();
    names.into_iter().map(|name| setup.files.find(name, None)).collect()
}

fn folder_sources(top: &str) -> Vec<Source> {
    let open = |name: &String| Files::default().open(name);
    let mut sources: Vec<_> = source::sources_under(top).iter().map(open).collect();
    if sources.is_empty() {
        let shown = if top.is_empty() { "." } else { top };
        sources.push(Err(Diagnostic::error(format!("`{shown}` holds no .asl file"))));
    }
    sources
}
