//! `tertulia test`.

use std::io;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::console::{self, Console, wants_colour};
use super::worker::{self, Request, Worker};
use super::{FAILED, FINISHED, Outcome};
use crate::diagnostic::Diagnostic;
use crate::platform::memory;
use crate::runtime::{Output, SavedFiles, write_saved_files};
use crate::term::Symbol;
use crate::testing::{TestOptions, TestReport, TestSuite, TestVerdict};

#[derive(Args, Clone, Serialize, Deserialize)]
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

impl Arguments {
    fn options(&self) -> TestOptions {
        let filter = self.filter.clone().unwrap_or_default();
        TestOptions { filter, seed: self.seed, max_rounds: self.max_cycles }
    }
}

/// A file that has tests.
struct Found {
    file: String,
    names: Vec<String>,
    warnings: Vec<Diagnostic>,
    /// Kept only for a file that is named alone. Each of several is run by a worker.
    suite: Option<TestSuite>,
}

/// An [`Output`] of a test's run, on its way from a worker.
#[derive(Serialize, Deserialize)]
enum Said {
    Line(Symbol, String),
    Text(Symbol, String),
    Warning(Diagnostic),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Said(Said),
    Report { verdicts: Vec<(String, Vec<Diagnostic>)>, output: Vec<Said>, saved: SavedFiles },
    Failed(Vec<Diagnostic>),
}

fn to_said(output: &Output) -> Option<Said> {
    match output {
        Output::Line(speaker, text) => Some(Said::Line(*speaker, text.clone())),
        Output::Text(speaker, text) => Some(Said::Text(*speaker, text.clone())),
        Output::Warning(warning) => Some(Said::Warning(warning.clone())),
        Output::Scene(_) | Output::Input(_) | Output::Row(_) => None,
    }
}

fn to_output(said: Said) -> Output {
    match said {
        Said::Line(speaker, text) => Output::Line(speaker, text),
        Said::Text(speaker, text) => Output::Text(speaker, text),
        Said::Warning(warning) => Output::Warning(warning),
    }
}

/// In a worker, runs the one file that the arguments name.
pub(super) fn serve(arguments: &Arguments) {
    memory::begin_loading(usize::MAX);
    let suite = TestSuite::find(&arguments.paths, &arguments.options()).and_then(|mut suites| {
        suites.pop().ok_or_else(|| vec![Diagnostic::error("the file no longer has any tests")])
    });
    memory::end_loading();
    let suite = match suite {
        Ok(suite) => suite,
        Err(errors) => return worker::answer(Answer::Failed(errors)),
    };
    let (report, saved) = suite.run_apart(|output| {
        if let Some(said) = arguments.show_output.then(|| to_said(output)).flatten() {
            worker::answer(Answer::Said(said));
        }
    });
    let verdicts = report.verdicts.into_iter().map(|it| (it.name, it.problems)).collect();
    let output = report.output.iter().filter_map(to_said).collect();
    worker::answer(Answer::Report { verdicts, output, saved });
}

impl Found {
    /// Runs the tests, and adds to `all_saved` the files that their agents saved.
    fn run(
        self,
        arguments: &Arguments,
        all_saved: &mut SavedFiles,
        mut show: impl FnMut(Output),
    ) -> Result<TestReport, Diagnostic> {
        let Found { file, names, suite, .. } = self;
        if let Some(suite) = suite {
            return Ok(suite.run(|output| {
                if arguments.show_output {
                    show(output.clone());
                }
            }));
        }
        let mut worker = Worker::start()?;
        worker.send(&Request::Test(Arguments { paths: vec![file.clone()], ..arguments.clone() }));
        let (verdicts, output) = loop {
            match worker.receive().unwrap_or_else(|error| Answer::Failed(vec![error])) {
                Answer::Said(said) => show(to_output(said)),
                Answer::Report { verdicts, output, saved } => {
                    all_saved.extend(saved);
                    break (verdicts, output);
                }
                Answer::Failed(errors) => {
                    break (names.into_iter().map(|it| (it, errors.clone())).collect(), Vec::new());
                }
            }
        };
        let verdicts = verdicts.into_iter().map(|(name, problems)| TestVerdict { name, problems });
        let output = output.into_iter().map(to_output).collect();
        Ok(TestReport { file, verdicts: verdicts.collect(), output })
    }
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let is_alone = matches!(&arguments.paths[..], [only] if !crate::source::is_folder(only));
    let suites = TestSuite::find_and_map(&arguments.paths, &arguments.options(), |suite| Found {
        file: suite.file.clone(),
        names: suite.names().map(str::to_owned).collect(),
        warnings: suite.warnings().to_vec(),
        suite: is_alone.then_some(suite),
    })?;
    memory::end_loading();
    if suites.is_empty() {
        console::report(&Diagnostic::error("no tests were found").help(match &arguments.filter {
            Some(filter) => format!("no test has `{filter}` in its name"),
            None => "a test is a plan with a label such as `@[test] +!adds_up <- ...`".to_owned(),
        }));
        return Ok(FAILED);
    }
    suites.iter().flat_map(|suite| &suite.warnings).for_each(console::report);
    let mut console = Console::new();
    let total = counted(suites.iter().map(|suite| suite.names.len()).sum(), "test");
    console.line(format_args!("running {total} in {}", counted(suites.len(), "file")));
    let (mut passed, mut failed_files, mut saved) = (0, Vec::new(), SavedFiles::new());
    for suite in suites {
        console.flush();
        // A signal ends the command at once, so nothing may wait in the buffer.
        let report = suite.run(arguments, &mut saved, |output| {
            console.show(output);
            console.flush();
        })?;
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
    console.flush();
    let is_written = write_saved_files(saved).inspect_err(console::report).is_ok();
    Ok(console.finish(if failed == 0 && is_written { FINISHED } else { FAILED }))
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
