//! The records of a sweep: each run writes files of its own, which are then joined.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use indexmap::IndexSet;

use super::SweepRun;
use crate::diagnostic::Diagnostic;
use crate::platform::files;
use crate::runtime::recorder::{CsvResult, csv_reader, csv_writer, inert, table_path};
use crate::source::cannot_write;
use crate::term::hash_text;

const JOINED: &str = "records";
const PARTS: &str = "run-records";

/// The folder of one run's own files.
pub(super) fn folder_of(sweep: &Path, settings: &BTreeMap<String, String>, seed: u64) -> PathBuf {
    let text = String::from_iter(
        settings.iter().map(|(key, value)| format!("{key}={}:{value}", value.len())),
    );
    sweep.join(PARTS).join(format!("{:016x}-{seed}", hash_text(&text)))
}

/// A journal may have been edited, so a name in it must not lead out of the folder.
fn file_of(folder: &Path, table: &str) -> PathBuf {
    table_path(folder, &table.replace(['/', '\\', ':'], "_"))
}

pub(super) fn part(sweep: &Path, run: &SweepRun, table: &str) -> PathBuf {
    file_of(&folder_of(sweep, &run.settings, run.seed), table)
}

pub(super) fn are_present(sweep: &Path, run: &SweepRun) -> bool {
    run.tables.iter().all(|table| files::is_file(part(sweep, run, table)))
}

pub(super) fn remove_file(path: &Path) -> Result<(), Diagnostic> {
    if files::exists(path) {
        files::remove(path).map_err(|it| cannot_write(path, it))
    } else {
        Ok(())
    }
}

/// Deletes a run's own files, and the joined ones that they went into.
pub(super) fn discard(sweep: &Path, run: &SweepRun) -> Result<(), Diagnostic> {
    for table in &run.tables {
        remove_file(&part(sweep, run, table))?;
        remove_file(&file_of(&sweep.join(JOINED), table))?;
    }
    files::prune(&folder_of(sweep, &run.settings, run.seed));
    Ok(())
}

/// Writes each of the tables for these runs, or deletes it if none of them has it.
pub(super) fn join(
    sweep: &Path,
    tables: &BTreeSet<String>,
    runs: &[&SweepRun],
) -> Result<(), Diagnostic> {
    if let Some(run) = runs.iter().find(|run| !are_present(sweep, run)) {
        let folder = folder_of(sweep, &run.settings, run.seed);
        return Err(Diagnostic::error(format!(
            "the records in `{}` are missing",
            folder.display()
        ))
        .help(format!(
            "collect the shards' `{PARTS}` folders too, or do those runs again without `--merge`"
        )));
    }
    for table in tables {
        let runs = Vec::from_iter(runs.iter().copied().filter(|run| run.tables.contains(table)));
        let path = file_of(&sweep.join(JOINED), table);
        match runs.is_empty() {
            true => remove_file(&path)?,
            false => {
                join_table(sweep, table, &runs, &path).map_err(|it| cannot_write(&path, it))?
            }
        }
    }
    Ok(())
}

/// Runs may differ in their columns. A cell that a run lacks is empty.
fn join_table(sweep: &Path, table: &str, runs: &[&SweepRun], path: &Path) -> CsvResult {
    let mut columns = IndexSet::new();
    for run in runs {
        columns.extend(csv_reader(&part(sweep, run, table))?.headers()?.iter().map(str::to_owned));
    }
    let is_taken = |name: &String| name == "seed" || columns.contains(name);
    let parameters = runs[0]
        .settings
        .keys()
        .map(|it| if is_taken(it) { format!("parameter.{it}") } else { it.clone() });
    let own =
        columns.iter().map(|it| if it == "seed" { "record.seed".to_owned() } else { it.clone() });
    files::create_folder(&sweep.join(JOINED))?;
    let draft = path.with_extension("csv.part");
    let mut out = csv_writer(&draft, 0)?;
    out.write_record(["seed".to_owned()].into_iter().chain(parameters).chain(own))?;
    let mut row = StringRecord::new();
    for run in runs {
        let settings = run.settings.values().cloned().map(inert);
        let first = Vec::from_iter([run.seed.to_string()].into_iter().chain(settings));
        let mut rows = csv_reader(&part(sweep, run, table))?;
        let header = rows.headers()?;
        let sources =
            Vec::from_iter(columns.iter().map(|name| header.iter().position(|it| it == name)));
        while rows.read_record(&mut row)? {
            let cells =
                sources.iter().map(|source| source.and_then(|at| row.get(at)).unwrap_or(""));
            out.write_record(first.iter().map(String::as_str).chain(cells))?;
        }
    }
    out.flush()?;
    drop(out);
    Ok(files::rename(&draft, path)?)
}
