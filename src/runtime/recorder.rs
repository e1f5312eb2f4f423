//! Streams a run's rows into a folder of CSV files.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use indexmap::IndexSet;

use super::rows::SERIES;
use super::{Row, RunState};
use crate::diagnostic::Diagnostic;
use crate::platform::files::{self, LockedFile};
use crate::source::cannot_write;
use crate::term::{Symbol, Term};

pub(crate) type CsvResult<T = ()> = Result<T, Box<dyn Error>>;

/// Keeps a spreadsheet from running the text as a formula. A negative number stays a number.
pub(crate) fn inert(cell: String) -> String {
    let risky =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if risky && !cell.parse().is_ok_and(f64::is_finite) { format!("'{cell}") } else { cell }
}

fn cell(value: &Term) -> String {
    match value {
        Term::Number(value) if value.is_infinite() => value.to_string().replace("inf", "Inf"),
        Term::Number(value) => (value + 0.0).to_string(),
        other => inert(other.text().into_owned()),
    }
}

pub(crate) fn table_path(folder: &Path, table: &str) -> PathBuf {
    folder.join(format!("{table}.csv"))
}

/// Opens a file to write after its first `kept` bytes.
pub(crate) fn csv_writer(path: &Path, kept: u64) -> CsvResult<csv::Writer<LockedFile>> {
    let file = LockedFile::open(path)?.ok_or("another run is writing it")?;
    file.truncate(kept)?;
    Ok(csv::WriterBuilder::new().flexible(true).buffer_capacity(1 << 16).from_writer(file))
}

pub(crate) fn csv_reader(path: &Path) -> CsvResult<csv::Reader<impl std::io::Read + use<>>> {
    Ok(csv::ReaderBuilder::new().flexible(true).from_reader(files::open(path)?))
}

struct Sheet {
    out: csv::Writer<LockedFile>,
    headings: IndexSet<String>,
    /// How many of the headings the file's header has. A metric may first appear late in the run.
    written: usize,
}

impl Sheet {
    fn create(path: &Path, headings: IndexSet<String>) -> CsvResult<Sheet> {
        let mut out = csv_writer(path, 0)?;
        out.write_record(&headings)?;
        Ok(Sheet { out, written: headings.len(), headings })
    }

    /// Opens the file of a run's earlier part, and drops all from the first row that `is_earlier`
    /// rejects by its position and time.
    fn resume(path: &Path, is_earlier: impl Fn(u64, f64) -> bool) -> CsvResult<Sheet> {
        let (mut rows, mut row) = (csv_reader(path)?, StringRecord::new());
        let headings: IndexSet<String> = rows.headers()?.iter().map(str::to_owned).collect();
        if headings.first().is_none_or(|first| first != "time") {
            return Err("it holds no records of this run".into());
        }
        let (mut kept, mut count) = (rows.position().byte(), 0);
        while rows.read_record(&mut row)?
            && row[0].parse().is_ok_and(|time| is_earlier(count, time))
        {
            (kept, count) = (rows.position().byte(), count + 1);
        }
        Ok(Sheet { out: csv_writer(path, kept)?, written: headings.len(), headings })
    }

    fn close(mut self, path: &Path) -> CsvResult {
        self.out.flush()?;
        if self.written == self.headings.len() {
            return Ok(());
        }
        let draft = path.with_extension("csv.part");
        let mut out = Sheet::create(&draft, self.headings.clone())?.out;
        for row in csv_reader(path)?.into_records() {
            out.write_record(row?.iter().chain(std::iter::repeat("")).take(self.headings.len()))?;
        }
        out.flush()?;
        drop((out, self));
        Ok(files::rename(&draft, path)?)
    }
}

/// Remembers its first error, and writes nothing after it.
pub(crate) struct Recorder {
    folder: PathBuf,
    sheets: BTreeMap<Symbol, Sheet>,
    /// The program's own files, which a table must not replace.
    sources: Vec<PathBuf>,
    error: Option<Diagnostic>,
}

impl Recorder {
    /// For a resumed run, it goes on with the files in the folder, from the moment of the
    /// checkpoint. The folder is made with the first row.
    pub(crate) fn open(
        folder: &Path,
        state: &RunState,
        has_series: bool,
    ) -> Result<Recorder, Diagnostic> {
        let sources = state.society.files.given_out().into_iter();
        let sources = sources.filter_map(|file| files::canonical(&*file.name).ok()).collect();
        let mut recorder =
            Recorder { folder: folder.to_owned(), sheets: BTreeMap::new(), sources, error: None };
        let now = state.now as f64 / 1e6;
        let series = (has_series && state.round > 0).then(|| (Symbol::new(SERIES), None));
        for (name, table) in state.tables.iter().map(|(name, it)| (*name, Some(it))).chain(series) {
            let path = table_path(folder, name.as_str());
            let resumed = || {
                recorder.check_not_a_source(&path)?;
                let Some(table) = table else {
                    return Sheet::resume(&path, |_, time| {
                        time < now || time == now && state.is_over()
                    });
                };
                let columns =
                    ["time", "agent"].into_iter().chain(table.columns.iter().map(|it| it.as_str()));
                if !csv_reader(&path)?.headers()?.iter().eq(columns.map(|it| inert(it.to_owned())))
                {
                    return Err("its columns are not those of this run".into());
                }
                Sheet::resume(&path, |count, time| count < table.rows && time <= now)
            };
            if files::exists(&path) {
                let sheet = resumed().map_err(|cause| cannot_write(&path, cause))?;
                recorder.sheets.insert(name, sheet);
            }
        }
        Ok(recorder)
    }

    fn check_not_a_source(&self, path: &Path) -> CsvResult {
        match files::canonical(path).is_ok_and(|target| self.sources.contains(&target)) {
            true => Err("it is one of the program's own files".into()),
            false => Ok(()),
        }
    }

    pub(crate) fn write(&mut self, row: &Row) {
        if self.error.is_none()
            && let Err(cause) = self.try_write(row)
        {
            self.error = Some(cannot_write(&table_path(&self.folder, row.table.as_str()), cause));
        }
    }

    fn try_write(&mut self, Row { table, time, agent, cells }: &Row) -> CsvResult {
        let heading = |name: &Symbol| match name.as_str() {
            "time" => "metric.time".to_owned(),
            name => inert(name.to_owned()),
        };
        if !self.sheets.contains_key(table) {
            let path = table_path(&self.folder, table.as_str());
            self.check_not_a_source(&path)?;
            files::create_folder(&self.folder)?;
            let fixed = ["time"].into_iter().chain(agent.map(|_| "agent")).map(str::to_owned);
            let headings = fixed.chain(cells.iter().map(|(name, _)| heading(name))).collect();
            self.sheets.insert(*table, Sheet::create(&path, headings)?);
        }
        let sheet = self.sheets.get_mut(table).expect("it was just opened");
        let mut line = vec![(time.as_micros() as f64 / 1e6).to_string()];
        if let Some(agent) = agent {
            line.push(inert(agent.to_string()));
            line.extend(cells.iter().map(|(_, value)| cell(value)));
        } else {
            line.resize(sheet.headings.len(), String::new());
            for (name, value) in cells {
                let (index, _) = sheet.headings.insert_full(heading(name));
                line.resize(sheet.headings.len(), String::new());
                line[index] = cell(value);
            }
        }
        Ok(sheet.out.write_record(&line)?)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Completes the files, and returns the names of their tables.
    pub(crate) fn finish(mut self) -> Result<Vec<String>, Diagnostic> {
        let names = self.sheets.keys().map(Symbol::to_string).collect();
        for (name, sheet) in self.sheets {
            let path = table_path(&self.folder, name.as_str());
            self.error = self.error.or(sheet.close(&path).err().map(|it| cannot_write(&path, it)));
        }
        self.error.map_or(Ok(names), Err)
    }
}
