//! Loading and running one file of tests, in a worker unless it is named alone and trusted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::cli::worker::{self, Request, Worker};
use crate::diagnostic::Diagnostic;
use crate::platform::memory;
use crate::runtime::{Output, SavedFiles};
use crate::term::Symbol;
use crate::testing::{Setting, TestOptions, TestSuite, Timeout};

/// How long after its timeout a worker has to give its verdicts, before it is ended.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli) struct Job {
    pub(super) file: String,
    pub(super) setting: Setting,
    pub(super) filter: String,
    pub(super) seed: u64,
    pub(super) max_rounds: u64,
    /// In microseconds of real time.
    pub(super) timeout: Option<u64>,
    /// Whether output is passed on as it is produced.
    pub(super) shows_output: bool,
    /// Whether no other file is run, so that what its agents save can be written at once.
    pub(super) is_alone: bool,
    pub(super) only_loads: bool,
}

/// How one file went.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct FileResult {
    pub file: String,
    pub submission: Option<String>,
    /// Its tests. For a file that does not load, those that can be seen in it.
    pub names: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// Why it does not load.
    pub errors: Vec<Diagnostic>,
    /// Each test with its problems, which are none if it passed.
    pub verdicts: Vec<(String, Vec<Diagnostic>)>,
    pub has_timed_out: bool,
    pub output: Vec<String>,
    pub saved: SavedFiles,
}

impl FileResult {
    pub(super) fn new(job: &Job) -> FileResult {
        let (file, submission) = (job.file.clone(), job.setting.submission.clone());
        FileResult { file, submission, ..FileResult::default() }
    }

    /// The file, after its submission if it has one.
    pub(super) fn title(&self) -> String {
        self.submission.iter().map(|folder| format!("{folder}::")).collect::<String>() + &self.file
    }

    pub(super) fn has_passed(&self) -> bool {
        self.errors.is_empty() && self.verdicts.iter().all(|(_, problems)| problems.is_empty())
    }

    /// How many of its tests passed, and how many did not.
    pub(super) fn counts(&self) -> (usize, usize) {
        let passed = self.verdicts.iter().filter(|(_, problems)| problems.is_empty()).count();
        (passed, self.verdicts.len().max(self.names.len()) - passed)
    }
}

pub(super) enum Progress<'a> {
    Loaded(&'a FileResult),
    Output(Output),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Loaded(Vec<String>, Vec<Diagnostic>),
    Line(Symbol, String),
    Text(Symbol, String),
    Warning(Diagnostic),
    Done(Box<FileResult>),
}

/// In a worker, does one job.
pub(in crate::cli) fn serve(job: &Job) {
    job.run(&mut |answer| worker::answer(answer));
}

impl Job {
    /// An error is no fault of the file's.
    pub(super) fn execute(
        &self,
        report: &mut dyn FnMut(Progress),
    ) -> Result<FileResult, Diagnostic> {
        let (mut result, mut has_loaded) = (FileResult::new(self), false);
        // Returns whether that was the last answer.
        let mut take = |answer| {
            match answer {
                Answer::Loaded(names, warnings) => {
                    (result.names, result.warnings, has_loaded) = (names, warnings, true);
                    report(Progress::Loaded(&result));
                }
                Answer::Line(speaker, text) => {
                    report(Progress::Output(Output::Line(speaker, text)))
                }
                Answer::Text(speaker, text) => {
                    report(Progress::Output(Output::Text(speaker, text)))
                }
                Answer::Warning(warning) => report(Progress::Output(Output::Warning(warning))),
                Answer::Done(done) if !has_loaded => {
                    result = *done;
                    return true;
                }
                Answer::Done(done) => {
                    let (names, warnings) =
                        (std::mem::take(&mut result.names), std::mem::take(&mut result.warnings));
                    result = FileResult { names, warnings, ..*done };
                    return true;
                }
            }
            false
        };
        if self.is_alone && self.timeout.is_none() {
            self.run(&mut |answer| _ = take(answer));
            return Ok(result);
        }
        memory::end_loading();
        let mut worker = Worker::start()?;
        worker.send(&Request::Test(Box::new(self.clone())));
        let timeout = self.timeout.map(Duration::from_micros);
        let is_overdue = timeout.map(|timeout| worker.end_after(timeout.saturating_add(GRACE)));
        let crash = loop {
            match worker.receive().map(&mut take) {
                Ok(false) => {}
                outcome => break outcome.err(),
            }
        };
        let Some(mut problem) = crash else { return Ok(result) };
        if let Some(timeout) =
            timeout.filter(|_| is_overdue.is_some_and(|it| it.load(Ordering::Relaxed)))
        {
            problem =
                Diagnostic::error(format!("the file did not end within {timeout:?} of real time"));
            result.has_timed_out = true;
        }
        match has_loaded {
            true => {
                result.verdicts =
                    result.names.iter().map(|it| (it.clone(), vec![problem.clone()])).collect()
            }
            false => result.errors = vec![problem],
        }
        Ok(result)
    }

    fn start_timer(&self) -> Option<Timeout> {
        let (length, flag) = (Duration::from_micros(self.timeout?), Arc::<AtomicBool>::default());
        let raised = flag.clone();
        std::thread::spawn(move || {
            std::thread::sleep(length);
            raised.store(true, Ordering::Relaxed);
        });
        Some(Timeout { length, flag })
    }

    fn run(&self, answer: &mut dyn FnMut(Answer)) {
        let (timeout, mut result) = (self.start_timer(), FileResult::new(self));
        let options = TestOptions {
            filter: self.filter.clone(),
            seed: self.seed,
            max_rounds: self.max_rounds,
        };
        let memory_limit = self.setting.limits.iter().rfind(|(name, _)| name == "memory");
        memory::begin_loading(
            memory_limit.map_or(usize::MAX, |(_, megabytes)| *megabytes as usize),
        );
        let loaded = TestSuite::load_in(&self.file, &self.setting, &options);
        memory::end_loading();
        match loaded {
            Err(errors) => {
                (result.errors, result.names) = (errors, TestSuite::names_in(&self.file, &options))
            }
            Ok(None) => answer(Answer::Loaded(Vec::new(), Vec::new())),
            Ok(Some(suite)) => {
                answer(Answer::Loaded(
                    suite.names().map(str::to_owned).collect(),
                    suite.warnings().to_vec(),
                ));
                if !self.only_loads {
                    let ran =
                        suite.run_apart(timeout, !self.is_alone, |output| match output.clone() {
                            _ if !self.shows_output => {}
                            Output::Line(speaker, text) => answer(Answer::Line(speaker, text)),
                            Output::Text(speaker, text) => answer(Answer::Text(speaker, text)),
                            Output::Warning(warning) => answer(Answer::Warning(warning)),
                            _ => {}
                        });
                    result.verdicts =
                        ran.report.verdicts.into_iter().map(|it| (it.name, it.problems)).collect();
                    result.output = ran.report.output.iter().map(Output::to_string).collect();
                    (result.saved, result.has_timed_out) = (ran.saved, ran.has_timed_out);
                }
            }
        }
        answer(Answer::Done(Box::new(result)));
    }
}
