//! The report of `tertulia test` as JSON. This is a stored format, which `docs/testing.md` defines.

use serde_json::{Value, json};

use super::job::FileResult;
use crate::cli::check::as_json;
use crate::diagnostic::Diagnostic;

const VERSION: u32 = 1;

fn list(diagnostics: &[Diagnostic]) -> Value {
    diagnostics.iter().map(as_json).collect()
}

fn status(has_passed: bool) -> &'static str {
    if has_passed { "passed" } else { "failed" }
}

fn file(file: &FileResult) -> Value {
    let has_loaded = file.errors.is_empty();
    let not_run = file.names.iter().filter(|_| !has_loaded);
    let not_run = not_run.map(|name| json!({ "name": name, "status": "error", "problems": [] }));
    let run = file.verdicts.iter().map(|(name, problems)| {
        json!({ "name": name, "status": status(problems.is_empty()), "problems": list(problems) })
    });
    let (passed, failed) = file.counts();
    json!({
        "file": file.file,
        "submission": file.submission,
        "status": if has_loaded { status(file.has_passed()) } else { "error" },
        "passed": passed,
        "failed": failed,
        "timed_out": file.has_timed_out,
        "errors": list(&file.errors),
        "warnings": list(&file.warnings),
        "tests": not_run.chain(run).collect::<Value>(),
        "output": file.output,
    })
}

pub(super) fn report(files: &[FileResult]) -> Value {
    json!({
        "format": "tertulia-test",
        "version": VERSION,
        "passed": files.iter().map(|file| file.counts().0).sum::<usize>(),
        "failed": files.iter().map(|file| file.counts().1).sum::<usize>(),
        "files": files.iter().map(file).collect::<Value>(),
    })
}
