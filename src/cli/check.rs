//! `tertulia check`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::console::Console;
use super::input::Input;
use super::{FINISHED, REFUSED, console};
use crate::check;
use crate::diagnostic::Diagnostic;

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
    arguments.input.enter_sandbox();
    let found = match arguments.syntax_only {
        true => syntax_of(&arguments.input),
        false => arguments.input.project().map_or_else(|error| vec![error], |it| check::check(&it)),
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

pub(super) fn as_json(diagnostic: &Diagnostic) -> Value {
    let span = diagnostic.location();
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
    // A project's settings may choose its sources.
    let of_project = |input: &Input| {
        input.project().map_or_else(|error| vec![error], |it| check::project_syntax(&it))
    };
    let of_path = |given: &PathBuf| {
        check::path_syntax(given, || {
            of_project(&Input { paths: vec![given.clone()], ..input.clone() })
        })
    };
    match input.paths.is_empty() {
        true => of_project(input),
        false => input.paths.iter().flat_map(of_path).collect(),
    }
}
