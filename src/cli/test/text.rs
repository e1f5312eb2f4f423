//! The report of `tertulia test` for people.

use std::io;

use super::job::FileResult;
use crate::cli::console::{self, Console, wants_colour};
use crate::cli::counted;

fn verdict(passed: bool) -> &'static str {
    match (passed, wants_colour(&io::stdout())) {
        (true, false) => "ok",
        (true, true) => "\x1b[32mok\x1b[0m",
        (false, false) => "FAILED",
        (false, true) => "\x1b[31mFAILED\x1b[0m",
    }
}

/// Reports what loading the files has shown.
pub(super) fn begin(files: &[&FileResult], console: &mut Console) {
    // A broken file that many others include is reported once.
    let mut reported = Vec::new();
    for error in files.iter().flat_map(|file| &file.errors) {
        if !reported.contains(&error) {
            console::report(error);
            reported.push(error);
        }
    }
    files.iter().flat_map(|file| &file.warnings).for_each(console::report);
    let loaded = files.iter().filter(|file| file.errors.is_empty() && !file.names.is_empty());
    let tests = loaded.clone().map(|file| file.names.len() as u64).sum();
    if tests > 0 {
        let files = counted(loaded.count() as u64, "file");
        console.line(format_args!("running {} in {files}", counted(tests, "test")));
    }
}

pub(super) fn show_verdicts(file: &FileResult, console: &mut Console) {
    let title = file.title();
    if !file.errors.is_empty() {
        console.line(format_args!("test {title} ... {} (it does not load)", verdict(false)));
    }
    for (name, problems) in &file.verdicts {
        console.line(format_args!("test {title}::{name} ... {}", verdict(problems.is_empty())));
    }
    console.flush();
}

/// Explains the failures, and sums up.
pub(super) fn conclude(files: &[FileResult], with_output: bool, console: &mut Console) {
    if files.is_empty() {
        return;
    }
    let (loaded, broken): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.errors.is_empty());
    let (colour, mut failed) = (wants_colour(&io::stdout()), Vec::new());
    for file in loaded.iter().filter(|file| !file.has_passed()) {
        if failed.is_empty() {
            console.line(format_args!("\nfailures:"));
        }
        let title = file.title();
        for (name, problems) in file.verdicts.iter().filter(|(_, problems)| !problems.is_empty()) {
            failed.push(format!("    {title}::{name}"));
            console.line(format_args!("\n---- {title}::{name} ----"));
            problems
                .iter()
                .for_each(|problem| console.line(format_args!("{}", problem.render(colour))));
        }
        if with_output && !file.output.is_empty() {
            console.line(format_args!("\n---- {title} output ----\n{}", file.output.join("\n")));
        }
    }
    if !failed.is_empty() {
        console.line(format_args!("\nfailures:\n{}", failed.join("\n")));
    }
    let not_loaded = match broken.len() {
        0 => String::new(),
        count => format!("; {} did not load", counted(count as u64, "file")),
    };
    console.line(format_args!(
        "\ntest result: {}. {} passed; {} failed{not_loaded}",
        verdict(failed.is_empty() && broken.is_empty()),
        loaded.iter().map(|file| file.counts().0).sum::<usize>(),
        failed.len()
    ));
}
