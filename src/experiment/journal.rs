//! The record of finished runs, which survives if the process is killed.
//!
//! A journal is JSON lines: a header, the runs, and before any run a checksum of each file that it
//! may have read. Each process appends to its own journal and reads all those in the folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::tables::{RUNS, SUMMARY};
use super::{RunStatus, Shard, Stopping, SweepRun};
use crate::diagnostic::Diagnostic;
use crate::platform::clock::Stopwatch;
use crate::platform::files::{self, LockedFile};
use crate::project::Project;
use crate::source::{Files, cannot_write, path};
use crate::term::hash_text;

const FORMAT: &str = "tertulia-sweep";
pub(super) const VERSION: u64 = 1;

const WAYS_OUT: &str =
    "choose another folder with `--out`, or discard these results with `--fresh`";

/// A written line survives a kill. This interval bounds what a power cut can lose.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Runs by their settings and seed.
pub(super) type Runs = BTreeMap<BTreeMap<String, String>, BTreeMap<u64, SweepRun>>;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    #[serde(default)]
    inputs: Vec<String>,
    #[serde(default)]
    stopping: Stopping,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Source { name: String, checksum: String },
    Run(SweepRun),
}

/// The journal that this process writes, and the runs of all journals in its folder.
pub(super) struct Journal {
    pub(super) runs: Runs,
    path: PathBuf,
    file: LockedFile,
    sources: BTreeSet<String>,
    synced: Stopwatch,
}

fn journals(folder: &Path) -> BTreeSet<PathBuf> {
    let is_journal = |name: &str| name.starts_with("journal") && name.ends_with(".jsonl");
    files::entries(folder)
        .filter(|entry| entry.file_name().is_some_and(|name| is_journal(&name.to_string_lossy())))
        .collect()
}

fn tables_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    [RUNS, SUMMARY].map(|name| folder.join(name)).into_iter().filter(|table| files::exists(table))
}

fn checksum(text: &str) -> String {
    format!("{:016x}", hash_text(text))
}

/// The complete lines of the file.
fn whole_lines(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let unreadable =
        |error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
    let mut bytes = files::read(path, u64::MAX).map_err(unreadable)?;
    bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    Ok(bytes)
}

/// The runs of all journals in a folder, which must be of this program.
pub(super) fn read_all(
    folder: &Path,
    project: &Project,
    stopping: Stopping,
) -> Result<Runs, Diagnostic> {
    let (mut runs, files) = (Runs::new(), project.files());
    for journal in journals(folder) {
        let refusal = |reason: &str| {
            Diagnostic::error(format!(
                "cannot use the results in `{}`: {reason}",
                journal.display()
            ))
            .help(WAYS_OUT)
        };
        let bytes = whole_lines(&journal)?;
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let Some(first) = lines.next() else { continue };
        check_header(first, project, stopping).map_err(|reason| refusal(&reason))?;
        // A damaged line only means that its run is done again.
        for line in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
            match line {
                Line::Source { name, checksum: then } => {
                    let now = files.open(&path::join(files.base(), &name));
                    if !now.is_ok_and(|file| checksum(&file.text) == then) {
                        return Err(refusal(&format!("`{name}` has changed since")));
                    }
                }
                Line::Run(run) => keep(&mut runs, run),
            }
        }
    }
    Ok(runs)
}

fn check_header(line: &[u8], project: &Project, stopping: Stopping) -> Result<(), String> {
    match serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == FORMAT) {
        None => Err("it is not the journal of a sweep".into()),
        Some(Header { version, .. }) if version > VERSION => {
            Err(format!("it is in format {version}, and this Tertulia reads format {VERSION}"))
        }
        Some(header) if header.inputs != project.inputs => {
            Err(format!("they are of another program, {}", header.inputs.join(" ")))
        }
        Some(header) if header.stopping != stopping => {
            Err("they were made with another `--until`, `--max-cycles` or `--strict`".into())
        }
        Some(_) => Ok(()),
    }
}

/// A failure never replaces a result.
pub(super) fn keep(runs: &mut Runs, run: SweepRun) {
    let by_seed = runs.entry(run.settings.clone()).or_default();
    if by_seed.get(&run.seed).is_none_or(|earlier| earlier.status == RunStatus::Failed) {
        by_seed.insert(run.seed, run);
    }
}

fn lock(path: &Path) -> Result<LockedFile, Diagnostic> {
    let file = LockedFile::open(path).map_err(|error| cannot_write(path, error))?;
    file.ok_or_else(|| cannot_write(path, "another sweep is writing it"))
}

impl Journal {
    /// Deletes the journals in a folder, and the tables that were made from them.
    pub(super) fn discard(folder: &Path) -> Result<(), Diagnostic> {
        let journals = journals(folder);
        let _held = journals.iter().map(|journal| lock(journal)).collect::<Result<Vec<_>, _>>()?;
        let mut files = tables_in(folder).chain(journals);
        files.try_for_each(|file| files::remove(&file).map_err(|error| cannot_write(&file, error)))
    }

    pub(super) fn open(
        folder: &Path,
        shard: Option<Shard>,
        project: &Project,
        stopping: Stopping,
    ) -> Result<Journal, Diagnostic> {
        files::create_folder(folder).map_err(|error| cannot_write(folder, error))?;
        if let Some(table) = tables_in(folder).find(|_| journals(folder).is_empty()) {
            let message = format!(
                "`{}` would be overwritten, and no journal holds its runs",
                table.display()
            );
            return Err(Diagnostic::error(message).help(WAYS_OUT));
        }
        let runs = read_all(folder, project, stopping)?;
        let path = folder
            .join(shard.map_or("journal.jsonl".into(), |shard| format!("journal-{shard}.jsonl")));
        let file = lock(&path)?;
        let length = whole_lines(&path)?.len() as u64;
        file.truncate(length).map_err(|error| cannot_write(&path, error))?;
        let mut journal =
            Journal { runs, path, file, sources: BTreeSet::new(), synced: Stopwatch::start() };
        if length == 0 {
            journal.write(&Header {
                format: FORMAT.into(),
                version: VERSION,
                inputs: project.inputs.clone(),
                stopping,
            })?;
        }
        Ok(journal)
    }

    /// Adds a run, after the files that have been read since the last one.
    pub(super) fn add(&mut self, run: SweepRun, files: &Files) -> Result<(), Diagnostic> {
        for file in files.given_out() {
            if self.sources.insert(file.name.to_string()) {
                let name = path::relative(files.base(), &file.name);
                self.write(&Line::Source { name, checksum: checksum(&file.text) })?;
            }
        }
        self.write(&Line::Run(run.clone()))?;
        keep(&mut self.runs, run);
        if self.synced.elapsed() > SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    pub(super) fn sync(&mut self) -> Result<(), Diagnostic> {
        self.synced = Stopwatch::start();
        self.file.sync().map_err(|error| self.failure(error))
    }

    fn write(&mut self, line: &impl Serialize) -> Result<(), Diagnostic> {
        let line = serde_json::to_string(line).map_err(|error| self.failure(error))? + "\n";
        self.file.append(line.as_bytes()).map_err(|error| self.failure(error))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Diagnostic {
        cannot_write(&self.path, cause)
            .help("the runs written so far are safe: the same command goes on from them")
    }
}
