//! `tertulia test`.

use std::io;

use clap::Args;

use super::console::{self, Console, wants_colour};
use super::{FAILED, FINISHED, Outcome};
use crate::diagnostic::Diagnostic;
use crate::testing::{TestOptions, TestReport, TestSuite};

#[derive(Args)]
pub(super) struct Arguments {
    /// .asl files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<String>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Show what the agents print, even if their tests pass
    #[arg(long)]
    show_output: bool,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A test that is still running after this many rounds fails
    #[arg(long, value_name = "N", default_value_t = TestOptions::default().max_rounds)]
    max_cycles: u64,
}

fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn verdict(passed: bool) -> &'static str {
    match (passed, wants_colour(&io::stdout())) {
        (true, false) => "ok",
        (true, true) => "\x1b[32mok\x1b[0m",
        (false, false) => "FAILED",
        (false, true) => "\x1b[31mFAILED\x1b[0m",
    }
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let options = TestOptions {
        filter: arguments.filter.clone().unwrap_or_default(),
        seed: arguments.seed,
        max_rounds: arguments.max_cycles,
    };
    let suites = TestSuite::find(&arguments.paths, &options)?;
    if suites.is_empty() {
        console::report(&Diagnostic::error("no tests were found").help(match &arguments.filter {
            Some(filter) => format!("no test has `{filter}` in its name"),
            None => "a test is a plan with a label such as `@[test] +!adds_up <- ...`".to_owned(),
        }));
        return Ok(FAILED);
    }
    suites.iter().flat_map(TestSuite::warnings).for_each(console::report);
    let mut console = Console::new();
    let total = counted(suites.iter().map(|suite| suite.names().count()).sum(), "test");
    console.line(format_args!("running {total} in {}", counted(suites.len(), "file")));
    let (mut passed, mut failed_files) = (0, Vec::new());
    for suite in suites {
        console.flush();
        let report = suite.run(|output| {
            if arguments.show_output {
                console.show(output.clone());
            }
        });
        for test in &report.verdicts {
            passed += usize::from(test.passed());
            console.line(format_args!(
                "test {}::{} ... {}",
                report.file,
                test.name,
                verdict(test.passed())
            ));
        }
        if report.verdicts.iter().any(|test| !test.passed()) {
            failed_files.push(report);
        }
    }
    let failed = explain(&failed_files, !arguments.show_output, &mut console);
    console.line(format_args!(
        "\ntest result: {}. {passed} passed; {failed} failed",
        verdict(failed == 0)
    ));
    Ok(console.finish(if failed == 0 { FINISHED } else { FAILED }))
}

/// Reports the failures, and returns the number of failed tests.
fn explain(reports: &[TestReport], with_output: bool, console: &mut Console) -> usize {
    if reports.is_empty() {
        return 0;
    }
    let colour = wants_colour(&io::stdout());
    let mut names = Vec::new();
    console.line(format_args!("\nfailures:"));
    for TestReport { file, verdicts, output } in reports {
        for test in verdicts.iter().filter(|test| !test.passed()) {
            names.push(format!("    {file}::{}", test.name));
            console.line(format_args!("\n---- {file}::{} ----", test.name));
            test.problems
                .iter()
                .for_each(|problem| console.line(format_args!("{}", problem.render(colour))));
        }
        if with_output && !output.is_empty() {
            console.line(format_args!("\n---- {file} output ----"));
            output.iter().for_each(|line| console.line(format_args!("{line}")));
        }
    }
    console.line(format_args!("\nfailures:\n{}", names.join("\n")));
    names.len()
}
