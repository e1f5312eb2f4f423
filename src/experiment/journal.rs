//! The record of finished runs, which survives if the process is killed.
//!
//! A journal is JSON lines: a header, the runs, and before any run a checksum of each file that it
//! may have read. Each process appends to its own journal and reads all those in the folder.
//!
//! The files that a run's agents saved are written only when the sweep ends. Until then they are
//! in the journal too, before their run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::single::JobResult;
use super::tables::{RUNS, SUMMARY, runs_of};
use super::{RunStatus, Shard, Stopping, SweepRun, curves, plot_files, records};
use crate::diagnostic::Diagnostic;
use crate::platform::clock::Stopwatch;
use crate::platform::files::{self, LockedFile};
use crate::project::Project;
use crate::runtime::write_saved_files;
use crate::source::{Files, SourceFile, cannot_write, path};
use crate::term::hash_text;

const FORMAT: &str = "tertulia-sweep";
pub(super) const VERSION: u64 = 1;

const WAYS_OUT: &str =
    "choose another folder with `--out`, or discard these results with `--fresh`";

/// The earlier and the present checksum of each bundled file in which only the indentation has
/// changed. Results from the one hold for the other.
const REINDENTED: [(&str, &str); 6] = [
    ("fcc1fde22e84ccf4", "83ddf05ee5acfec6"), // agents/blocks/builder.asl
    ("76981bc8d092143e", "ccddb8df12ea32ff"), // agents/mars/collector.asl
    ("ce39aa50541c3bc5", "efd9d29d8e1514bc"), // agents/miners/miner.asl
    ("0a27badd5ed1d892", "1578c2de5d24014a"), // stdlib/coordination.asl
    ("b3736336dd5a236d", "9f96106e7e4cc75c"), // stdlib/dialogues.asl
    ("c7a009f00c0755b9", "f602fb9b37e85446"), // stdlib/voting.asl
];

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

/// A file that a run read, by its path from the project's folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Source {
    name: String,
    checksum: String,
}

impl Source {
    pub(super) fn of(file: &SourceFile, files: &Files) -> Source {
        Source { name: path::relative(files.base(), &file.name), checksum: checksum(&file.text) }
    }
}

/// A file that an agent saved, by its path from the project's folder.
#[derive(Clone, Serialize, Deserialize)]
struct Saved {
    name: String,
    /// The place of its run in the sweep. Of two with one name, the later run's is written.
    position: usize,
    text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Source(Source),
    Run(SweepRun),
    Saved(Saved),
    /// The saved files above this line are on disk.
    Written {},
}

/// The journal that this process writes, and the runs of all journals in its folder.
pub(super) struct Journal {
    pub(super) runs: Runs,
    path: PathBuf,
    file: LockedFile,
    /// The project's folder.
    base: String,
    sources: BTreeSet<Source>,
    unwritten: BTreeMap<String, Saved>,
    synced: Stopwatch,
}

/// The `I-of-N` in the name of a shard's journal.
fn shard_of(journal: &Path) -> Option<Shard> {
    let name = journal.file_name()?.to_str()?;
    name.strip_prefix("journal-")?.strip_suffix(".jsonl")?.replace("-of-", "/").parse().ok()
}

/// The journals under the names that sweeps give them, and those that were renamed.
fn journals(folder: &Path) -> BTreeSet<PathBuf> {
    let has_header = |path: &Path| {
        let bytes = whole_lines(path).unwrap_or_default();
        bytes.split(|byte| *byte == b'\n').next().and_then(header).is_some()
    };
    let is_journal = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("journal")
            && name.ends_with(".jsonl")
            && (name == "journal.jsonl" || shard_of(path).is_some() || has_header(path))
    };
    files::entries(folder).filter(is_journal).collect()
}

fn header(line: &[u8]) -> Option<Header> {
    serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == FORMAT)
}

/// The lines after the header. A damaged line only means that its run is done again.
fn entries(bytes: &[u8]) -> impl Iterator<Item = Line> {
    bytes.split(|byte| *byte == b'\n').skip(1).filter_map(|line| serde_json::from_slice(line).ok())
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
        let Some(first) = bytes.split_inclusive(|byte| *byte == b'\n').next() else { continue };
        check_header(first, project, stopping).map_err(|reason| refusal(&reason))?;
        for line in entries(&bytes) {
            match line {
                Line::Source(Source { name, checksum: then }) => {
                    let now = files.open(&path::join(files.base(), &name));
                    let is_same = |now: &str| now == then || REINDENTED.contains(&(&then, now));
                    if !now.is_ok_and(|file| is_same(&checksum(&file.text))) {
                        return Err(refusal(&format!("`{name}` has changed since")));
                    }
                }
                Line::Run(run) => keep(&mut runs, run),
                Line::Saved(_) | Line::Written {} => {}
            }
        }
    }
    Ok(runs)
}

fn check_header(line: &[u8], project: &Project, stopping: Stopping) -> Result<(), String> {
    match header(line) {
        None => Err("it is not the journal of a sweep".into()),
        Some(Header { version, .. }) if version > VERSION => {
            Err(format!("it is in format {version}, and this Tertulia reads format {VERSION}"))
        }
        Some(header) if header.inputs != project.inputs => {
            Err(format!("they are of another program, {}", header.inputs.join(" ")))
        }
        Some(header) if header.stopping.sample != stopping.sample => {
            Err("they were made with another `--sample`".into())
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
    /// Deletes the journals in a folder, and the tables and plots that were made from them.
    pub(super) fn discard(folder: &Path) -> Result<(), Diagnostic> {
        let journals = journals(folder);
        let _held = journals.iter().map(|journal| lock(journal)).collect::<Result<Vec<_>, _>>()?;
        let (mut metrics, mut has_curves) = (BTreeSet::new(), false);
        for journal in &journals {
            for line in entries(&whole_lines(journal)?) {
                if let Line::Run(run) = line {
                    records::discard(folder, &run)?;
                    has_curves |= run.tables.iter().any(|table| table == crate::runtime::SERIES);
                    metrics.extend(run.metrics.into_keys());
                }
            }
        }
        plot_files::remove(folder, &metrics)?;
        if has_curves {
            curves::remove(folder, &metrics)?;
        }
        let shards = journals.iter().filter_map(|journal| shard_of(journal));
        let parts = shards.map(|shard| folder.join(runs_of(shard)));
        let parts: Vec<PathBuf> = parts.filter(|table| files::exists(table)).collect();
        let mut files = tables_in(folder).chain(parts).chain(journals);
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
        let bytes = whole_lines(&path)?;
        file.truncate(bytes.len() as u64).map_err(|error| cannot_write(&path, error))?;
        let (base, synced) = (project.files().base().to_owned(), Stopwatch::start());
        let (sources, unwritten) = Default::default();
        let mut journal = Journal { runs, path, file, base, sources, unwritten, synced };
        for line in entries(&bytes) {
            match line {
                Line::Saved(file) => journal.hold(file),
                Line::Written {} => journal.unwritten.clear(),
                Line::Source(_) | Line::Run(_) => {}
            }
        }
        if bytes.is_empty() {
            journal.write(&Header {
                format: FORMAT.into(),
                version: VERSION,
                inputs: project.inputs.clone(),
                stopping,
            })?;
        }
        Ok(journal)
    }

    pub(super) fn add_sources(&mut self, sources: Vec<Source>) -> Result<(), Diagnostic> {
        for source in sources {
            if self.sources.insert(source.clone()) {
                self.write(&Line::Source(source))?;
            }
        }
        Ok(())
    }

    /// Adds the run at this position in the sweep, after the files that it read and saved.
    pub(super) fn add(&mut self, position: usize, result: JobResult) -> Result<(), Diagnostic> {
        let JobResult { run, sources, saved } = result;
        self.add_sources(sources)?;
        for (name, text) in saved {
            let file = Saved { name: path::relative(&self.base, &name), position, text };
            self.write(&Line::Saved(file.clone()))?;
            self.hold(file);
        }
        self.write(&Line::Run(run.clone()))?;
        keep(&mut self.runs, run);
        if self.synced.elapsed() > SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    fn hold(&mut self, file: Saved) {
        if self.unwritten.get(&file.name).is_none_or(|other| other.position <= file.position) {
            self.unwritten.insert(file.name.clone(), file);
        }
    }

    /// Writes the files that agents have saved, once no run is left that could see them.
    pub(super) fn close(mut self) -> Result<Runs, Diagnostic> {
        if !self.unwritten.is_empty() {
            let files = std::mem::take(&mut self.unwritten).into_values();
            let files = files.map(|file| (path::join(&self.base, &file.name), file.text));
            write_saved_files(files.collect())?;
            self.write(&Line::Written {})?;
        }
        self.sync().map(|()| self.runs)
    }

    fn sync(&mut self) -> Result<(), Diagnostic> {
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
