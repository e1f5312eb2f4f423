//! Runs `check` on the projects of the open documents, and keeps what it found.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, DiagnosticSeverity, Message,
    PublishDiagnosticsParams, TextEdit, Uri, WorkspaceEdit,
};

use super::document::Document;
use super::fixes::fixes;
use super::workspace::{projects_around, projects_in};
use super::{Answer, Workspace, names};
use crate::check;
use crate::diagnostic::{Diagnostic, Place, Places, catch_panic};
use crate::environment::Vocabulary;
use crate::platform::clock::sleep_while;
use crate::project::{Project, is_project_file};
use crate::source::{self, Files, Unsaved, path};
use crate::syntax::Memo;

/// How long a request waits, once, for the first check to tell what the world has.
const PATIENCE: Duration = Duration::from_secs(2);

/// The documents at one moment.
pub(crate) struct Job {
    pub(super) texts: Unsaved,
    pub(super) versions: BTreeMap<Arc<str>, (Uri, i32)>,
    pub(super) roots: Vec<String>,
    /// Whether only open documents have changed since the last job, and nothing on disk.
    pub(crate) is_edit: bool,
}

#[derive(Clone, PartialEq)]
struct Finding {
    diagnostic: lsp_types::Diagnostic,
    /// Each with its title.
    fixes: Vec<(String, TextEdit)>,
}

/// What was last published for a file.
#[derive(PartialEq)]
struct Report {
    uri: Uri,
    version: Option<i32>,
    findings: Vec<Finding>,
}

/// What the checker shares with the thread that answers requests.
#[derive(Default)]
pub(crate) struct Results {
    shared: Mutex<Shared>,
    checked: Condvar,
}

#[derive(Default)]
struct Shared {
    reports: BTreeMap<String, Report>,
    /// By project file. A project that does not load keeps the vocabulary that it had.
    vocabularies: BTreeMap<String, Option<Vocabulary>>,
}

/// One way to call `check`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    /// A project file, or the source of a lone agent.
    Whole(String),
    Syntax(String),
}

/// The outcome for one input. It holds no place, except in its memo.
#[derive(Default)]
struct Checked {
    memo: Memo,
    read: BTreeSet<String>,
    has_errors: bool,
    findings: Vec<(String, Finding)>,
}

#[derive(Default)]
pub(crate) struct Checker {
    results: Arc<Results>,
    texts: Unsaved,
    checked: BTreeMap<Input, Checked>,
}

impl Results {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn vocabulary(&self, project: &str) -> Option<Vocabulary> {
        let is_unknown = |shared: &mut Shared| !shared.vocabularies.contains_key(project);
        sleep_while(&self.checked, self.shared(), Some(PATIENCE), is_unknown);
        self.shared().vocabularies.entry(project.to_owned()).or_default().clone()
    }
}

impl Checker {
    pub(crate) fn new(results: Arc<Results>) -> Checker {
        Checker { results, ..Checker::default() }
    }

    /// Checks whatever the changes may affect, and gives the diagnostics that are now different.
    pub(crate) fn run(&mut self, job: Job) -> Vec<PublishDiagnosticsParams> {
        source::read_unsaved(job.texts.clone());
        let edited = job.texts.iter().filter(|(name, text)| {
            self.texts.get(*name).is_none_or(|known| !Arc::ptr_eq(known, text))
        });
        let edited: Vec<&str> = edited.map(|(name, _)| &**name).collect();
        let (mut old, mut new) = (std::mem::take(&mut self.checked), BTreeMap::new());
        // Says whether the input reads a file, and whether it has errors.
        let mut check = |input: Input, file: &str| {
            let checked = new.entry(input).or_insert_with_key(|input| match old.remove(input) {
                Some(it) if job.is_edit && !edited.iter().any(|name| it.read.contains(*name)) => it,
                earlier => self.check(input, earlier.unwrap_or_default().memo),
            });
            (checked.read.contains(file), checked.has_errors)
        };
        for name in job.texts.keys().filter(|name| !name.starts_with(source::STDLIB)) {
            let projects = projects_around(name).into_iter();
            let outcomes = Vec::from_iter(projects.map(|it| check(Input::Whole(it), name)));
            if !outcomes.iter().any(|(is_read, _)| *is_read) {
                // A faulty project may well be meant to read it, and alone it would seem wrong.
                let is_in_doubt = outcomes.iter().any(|(_, has_errors)| *has_errors);
                check(
                    if is_in_doubt { Input::Syntax } else { Input::Whole }(name.to_string()),
                    name,
                );
            }
        }
        for project in job.roots.iter().flat_map(|root| projects_in(root)) {
            check(Input::Whole(project), "");
        }
        (self.checked, self.texts) = (new, job.texts.clone());
        self.publish(&job)
    }

    fn check(&self, input: &Input, mut memo: Memo) -> Checked {
        let (Input::Whole(name) | Input::Syntax(name)) = input;
        let (mut read, mut vocabulary) = (BTreeSet::from([name.clone()]), None);
        let mut examine = || match input {
            Input::Syntax(_) => check::check_syntax(name),
            Input::Whole(_) => Project::load([name]).map_or_else(
                |error| vec![error],
                |project| {
                    let found;
                    (found, vocabulary) = check::survey(&project);
                    read.extend(
                        project.files().given_out().iter().map(|it| path::absolute(&it.name)),
                    );
                    found
                },
            ),
        };
        let bug =
            |panic| vec![Diagnostic::error(format!("a bug in Tertulia ended the check: {panic}"))];
        // The places must last until the findings have their ranges.
        let ((has_errors, findings), _) = Places::collect(|| {
            let found = memo.during(|| catch_panic(&mut examine).unwrap_or_else(bug));
            (found.iter().any(Diagnostic::is_error), findings(&found, name))
        });
        if is_project_file(name) {
            let mut shared = self.results.shared();
            let known = shared.vocabularies.entry(name.clone()).or_default();
            *known = vocabulary.or(known.take().filter(|_| has_errors));
            self.results.checked.notify_all();
        }
        Checked { memo, read, has_errors, findings }
    }

    fn publish(&self, job: &Job) -> Vec<PublishDiagnosticsParams> {
        let mut by_file: BTreeMap<String, Vec<Finding>> =
            job.versions.keys().map(|name| (name.to_string(), Vec::new())).collect();
        for (file, finding) in self.checked.values().flat_map(|checked| &checked.findings) {
            let known = by_file.entry(file.clone()).or_default();
            known.extend((!known.contains(finding)).then(|| finding.clone()));
        }
        let mut shared = self.results.shared();
        let (mut old, mut changes) = (std::mem::take(&mut shared.reports), Vec::new());
        for (name, findings) in by_file {
            let (uri, version) = job.versions.get(&*name).cloned().unzip();
            let report =
                Report { uri: uri.unwrap_or_else(|| names::uri_of(&name)), version, findings };
            if old.remove(&name).as_ref() != Some(&report) {
                let diagnostics = report.findings.iter().map(|it| it.diagnostic.clone()).collect();
                changes.push(PublishDiagnosticsParams {
                    uri: report.uri.clone(),
                    version,
                    diagnostics,
                });
            }
            shared.reports.insert(name, report);
        }
        let cleared = |it: Report| PublishDiagnosticsParams {
            uri: it.uri,
            version: None,
            diagnostics: Vec::new(),
        };
        changes.extend(old.into_values().map(cleared));
        changes
    }
}

/// Each with the name of its file. One that is in no file of the user's goes at the top of `input`.
fn findings(found: &[Diagnostic], input: &str) -> Vec<(String, Finding)> {
    let (mut documents, folder) = (BTreeMap::new(), format!("{}/", path::folder_of(input)));
    let finding = |it: &Diagnostic| {
        let span = it.place().map(Place::span).filter(|span| !span.file.starts_with('<'));
        let name = span.as_ref().map_or(input.to_owned(), |span| path::absolute(&span.file));
        let document = documents.entry(name.clone()).or_insert_with(|| {
            Document::new(Files::default().open(&name).map(|it| it.text).unwrap_or_default())
        });
        let marked = span.as_ref().map_or(0..0, |span| document.bytes_of(span));
        let notes = it.notes().iter().map(|note| format!("\nnote: {note}"));
        let help = it.help_text().map(|help| format!("\nhelp: {help}"));
        let message = it.message().to_owned() + &notes.chain(help).collect::<String>();
        let severity =
            if it.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
        let diagnostic = lsp_types::Diagnostic {
            range: document.range(&marked),
            severity: Some(severity),
            source: Some("tertulia".to_owned()),
            message: Message::String(message.replace(&folder, "")),
            ..Default::default()
        };
        let fixes =
            fixes(it, &document.text, marked).into_iter().filter(|_| span.is_some()).map(|fix| {
                let title = match (&document.text[fix.range.clone()], &*fix.text) {
                    ("", new) => format!("Add `{new}`"),
                    (old, "") => format!("Remove `{old}`"),
                    (old, new) => format!("Change `{old}` to `{new}`"),
                };
                (title, document.edit(&fix.range, fix.text))
            });
        (name, Finding { diagnostic, fixes: fixes.collect() })
    };
    found.iter().map(finding).collect()
}

impl Workspace {
    /// The fixes on the lines of the range. There are none while the check is behind the text.
    pub(crate) fn quick_fixes(&self, params: CodeActionParams) -> Answer<Vec<CodeAction>> {
        let (name, shared) = (names::name_of(&params.text_document.uri), self.results.shared());
        let report = shared.reports.get(&name).filter(|it| it.version == self.version(&name));
        let findings = report.into_iter().flat_map(|report| &report.findings).filter(|it| {
            let range = it.diagnostic.range;
            range.start.line <= params.range.end.line && params.range.start.line <= range.end.line
        });
        let actions = findings.flat_map(|finding| {
            finding.fixes.iter().map(|(title, edit)| {
                let changes =
                    HashMap::from([(params.text_document.uri.clone(), vec![edit.clone()])]);
                CodeAction {
                    title: title.clone(),
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![finding.diagnostic.clone()]),
                    is_preferred: Some(finding.fixes.len() == 1),
                    edit: Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
                    ..CodeAction::default()
                }
            })
        });
        Ok(actions.collect())
    }
}
