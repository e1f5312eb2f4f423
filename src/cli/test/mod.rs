//! `tertulia test`.

mod job;
mod json;
mod junit;
mod text;

use clap::{Args, ValueEnum};

use super::console::{self, Console};
use super::input::{assignment, interval, limit};
use super::{FAILED, FINISHED, Outcome, REFUSED};
use crate::diagnostic::Diagnostic;
use crate::logic::Limits;
use crate::runtime::{SavedFiles, Schedule, set_limits, write_saved_files};
use crate::testing::{self, Setting, TestOptions};
use job::{FileResult, Progress};
pub(super) use job::{Job, serve};

/// In microseconds.
const SANDBOX_TIMEOUT: u64 = 60_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

#[derive(Args)]
pub(super) struct Arguments {
    /// .asl files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<String>,
    /// Run the tests inside this project, with its world and agents; repeat it for .asl files
    #[arg(long, value_name = "INPUT")]
    project: Vec<String>,
    /// Run the tests inside a bundled example
    #[arg(long, value_name = "NAME", conflicts_with = "project")]
    example: Option<String>,
    /// Run the tests once for each folder in this one, which holds the code under test
    #[arg(long, value_name = "DIR")]
    submissions: Option<String>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show what the agents print, even if their tests pass
    #[arg(long)]
    show_output: bool,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Follow a schedule that `tertulia explore` has printed
    #[arg(long, value_name = "TOKEN")]
    schedule: Option<Schedule>,
    /// Override a parameter of the project
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
    /// Change a limit, such as goal_depth
    #[arg(long = "limit", value_name = "NAME=N", value_parser = limit)]
    limits: Vec<(String, u64)>,
    /// A test that is still running after this many rounds fails
    #[arg(long, value_name = "N", default_value_t = TestOptions::default().max_rounds)]
    max_cycles: u64,
    /// The real time that each file may take, such as 10s [default: none, or 1min with --sandbox]
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    timeout: Option<u64>,
    /// For code that is not your own: it reads only its project, writes nothing, starts no program,
    /// and cannot replace the assertions
    #[arg(long)]
    sandbox: bool,
}

impl Arguments {
    /// One for each file, or for each submission and file.
    fn jobs(&self) -> Result<Vec<Job>, Diagnostic> {
        set_limits(&mut Limits::default(), self.limits.iter().map(|(name, value)| (name, value)))?;
        let mut files = testing::source_files(&self.paths);
        let submissions = match &self.submissions {
            Some(folder) => {
                let inside = format!("{}/", crate::source::path::absolute(folder));
                files.retain(|file| !crate::source::path::absolute(file).starts_with(&inside));
                testing::submissions_in(folder)?.into_iter().map(Some).collect()
            }
            None => vec![None],
        };
        let is_alone = matches!(&self.paths[..], [only] if !crate::source::is_folder(only));
        let job = |submission: &Option<String>, file: &String| Job {
            file: file.clone(),
            setting: Setting {
                project: self.project.clone(),
                example: self.example.clone(),
                submission: submission.clone(),
                parameters: self.settings.clone(),
                limits: self.limits.clone(),
                schedule: self.schedule.as_ref().map(Schedule::to_string),
                is_sandboxed: self.sandbox,
            },
            filter: self.filter.clone().unwrap_or_default(),
            seed: self.seed,
            max_rounds: self.max_cycles,
            timeout: self.timeout.or(self.sandbox.then_some(SANDBOX_TIMEOUT)),
            shows_output: self.show_output && self.format == Format::Text,
            is_alone: is_alone && submission.is_none(),
            only_loads: false,
        };
        Ok(submissions.iter().flat_map(|it| files.iter().map(move |file| job(it, file))).collect())
    }
}

/// Leaves out the files with no tests. One that does not load stays, unless a file of tests
/// reports the same errors, as one that includes it does.
fn keep_relevant(results: &mut Vec<(Job, FileResult)>) {
    let with_tests = results.iter().filter(|(_, result)| !result.names.is_empty());
    let reported = Vec::from_iter(with_tests.flat_map(|(_, result)| result.errors.clone()));
    let is_reported = |error: &Diagnostic| {
        reported.iter().any(|it| (it.place(), it.message()) == (error.place(), error.message()))
    };
    results.retain(|(_, it)| !it.names.is_empty() || !it.errors.iter().all(is_reported));
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let jobs = arguments.jobs()?;
    let (is_text, is_single) = (arguments.format == Format::Text, jobs.len() == 1);
    // The text begins with the number of tests, so it loads every file first.
    let mut files = Vec::new();
    for job in jobs {
        let mut result = FileResult::new(&job);
        if is_text && !is_single {
            result = Job { only_loads: true, ..job.clone() }.execute(&mut |_| {})?;
        }
        files.push((job, result));
    }
    let mut console = Console::new();
    if is_text && !is_single {
        keep_relevant(&mut files);
        text::begin(&Vec::from_iter(files.iter().map(|(_, result)| result)), &mut console);
    }
    let mut saved = SavedFiles::new();
    for (job, result) in &mut files {
        if result.errors.is_empty() {
            // A signal ends the command at once, so nothing may wait in the buffer.
            *result = job.execute(&mut |progress| {
                match progress {
                    Progress::Loaded(it) if is_text && is_single => {
                        text::begin(&[it], &mut console)
                    }
                    Progress::Loaded(_) => {}
                    Progress::Output(output) => console.show(output),
                }
                console.flush();
            })?;
            saved.append(&mut result.saved);
            if !arguments.show_output && result.has_passed() {
                result.output.clear();
            }
        }
        if is_text && is_single && !result.errors.is_empty() {
            return Err(std::mem::take(&mut result.errors).into());
        } else if is_text {
            text::show_verdicts(result, &mut console);
        }
    }
    keep_relevant(&mut files);
    let results = Vec::from_iter(files.into_iter().map(|(_, result)| result));
    match arguments.format {
        Format::Text => text::conclude(&results, !arguments.show_output, &mut console),
        Format::Json => console.line(format_args!("{:#}", json::report(&results))),
        Format::Junit => console.line(format_args!("{}", junit::report(&results))),
    }
    console.flush();
    if results.is_empty() {
        console::report(&Diagnostic::error("no tests were found").help(match &arguments.filter {
            Some(filter) => format!("no test has `{filter}` in its name"),
            None => "a test is a plan with a label such as `@[test] +!adds_up <- ...`".to_owned(),
        }));
    }
    let is_written = write_saved_files(saved).inspect_err(console::report).is_ok();
    Ok(console.finish(match &results[..] {
        all if all.iter().any(|result| !result.errors.is_empty()) => REFUSED,
        all if all.is_empty() || !is_written || !all.iter().all(FileResult::has_passed) => FAILED,
        _ => FINISHED,
    }))
}
