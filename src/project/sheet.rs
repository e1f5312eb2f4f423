//! Finds the header and the rows in a CSV file exported from a spreadsheet or written by hand.

use csv::StringRecord;

use super::cells::is_number;
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::source::SourceFile;

/// The comma comes first, so that it loses a tie: it may be a decimal mark.
const DELIMITERS: [u8; 4] = [b',', b'|', b'\t', b';'];

const SUMMARY_WORDS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

/// A rectangle of trimmed cells.
pub(super) struct Sheet {
    pub file: SourceFile,
    pub delimiter: u8,
    /// The columns' numbers, if the table has no header.
    pub headings: Vec<String>,
    pub header_line: u64,
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub line: u64,
    pub cells: StringRecord,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn first(&self) -> &str {
        self.cells.iter().find(|cell| !cell.is_empty()).unwrap_or_default()
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }
}

/// The non-empty rows, after `skip` lines.
fn rows(text: &str, delimiter: u8, skip: u64) -> impl Iterator<Item = Row> {
    let start: usize = text.split_inclusive('\n').take(skip as usize).map(str::len).sum();
    let text = &text.as_bytes()[start..];
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = format.from_reader(text).into_records().map_while(Result::ok);
    let rows = records.filter_map(move |cells| {
        // The reader reports the position before any blank lines that it skipped.
        let position = cells.position()?;
        let blank = text.iter().skip(position.byte() as usize).take_while(|byte| **byte == b'\n');
        Some(Row { line: skip + position.line() + blank.count() as u64, cells })
    });
    rows.filter(|row| row.filled() > 0)
}

/// The delimiter that splits the most rows into equally many cells.
fn delimiter(text: &str, skip: u64) -> u8 {
    let evenness = |delimiter: &u8| {
        let widths: Vec<usize> =
            rows(text, *delimiter, skip).take(50).map(|row| row.cells.len()).collect();
        let as_wide = |width: &usize| widths.iter().filter(|other| *other == width).count();
        widths
            .iter()
            .filter(|width| **width > 1)
            .map(as_wide)
            .max()
            .filter(|most| most * 2 >= widths.len())
    };
    DELIMITERS.into_iter().filter(|it| evenness(it).is_some()).max_by_key(evenness).unwrap_or(b',')
}

/// How many rows at the top are titles, comments or Excel's `sep=` line.
fn preamble(rows: &[Row], has_header: bool) -> usize {
    let wide = rows.iter().filter(|row| row.filled() > 1).count() * 2 >= rows.len().min(4);
    let is_preamble = |pair: &&[Row]| {
        let (row, next) = (&pair[0], &pair[1]);
        let set_off = next.line > row.line + 1 && row.filled() < next.filled();
        let comment = row.first().starts_with('#') && (row.first().len() > 1 || row.filled() == 1);
        comment
            || row.first().starts_with("sep=")
            || has_header && (set_off || wide && row.filled() == 1)
    };
    rows.windows(2).take_while(is_preamble).count()
}

impl Sheet {
    pub(super) fn read(file: SourceFile, skip: u64, has_header: bool) -> Result<Sheet, Diagnostic> {
        let delimiter = delimiter(&file.text, skip);
        let mut rows: Vec<Row> = rows(&file.text, delimiter, skip).collect();
        rows.drain(..preamble(&rows, has_header));
        let Some(first) = rows.first() else {
            return Err(Diagnostic::error(format!("the table `{}` is empty", file.name)));
        };
        let header = Row { line: first.line, cells: first.cells.clone() };
        if has_header {
            rows.retain(|row| row.cells != header.cells);
        }
        let mut sheet =
            Sheet { file, delimiter, headings: Vec::new(), header_line: header.line, rows };
        sheet.check_quotes()?;
        let columns = if has_header {
            sheet.named_columns(&header)?
        } else {
            (0..header.cells.len()).collect()
        };
        sheet.rows.iter().try_for_each(|row| sheet.check_row(row, &header, &columns))?;
        let heading = |column: &usize| match has_header {
            true => header.cell(*column).to_owned(),
            false => (column + 1).to_string(),
        };
        sheet.headings = columns.iter().map(heading).collect();
        for row in sheet.rows.iter_mut().filter(|row| row.cells.len() != columns.len()) {
            row.cells = columns.iter().map(|column| row.cell(*column)).collect();
        }
        Ok(sheet)
    }

    pub(super) fn error(&self, line: u64, message: impl Into<String>) -> Diagnostic {
        let span =
            Span { file: self.file.name.clone(), line: line as u32, column: 1, length: u32::MAX };
        Diagnostic::error(message).at(Place::from(span))
    }

    /// Rejects an unclosed quote, which would put the rest of the file in one cell.
    fn check_quotes(&self) -> Result<(), Diagnostic> {
        let line = self.rows.last().map_or(self.header_line, |row| row.line);
        let rest = || self.file.text.trim_end().lines().skip(line as usize - 1);
        if rest().count() > 1
            && rest().map(|line| line.matches('"').count()).sum::<usize>() % 2 == 1
        {
            return Err(self.error(line, "a quote in this row is never closed"));
        }
        Ok(())
    }

    /// The columns with a heading. The others must be empty or hold only row numbers.
    fn named_columns(&self, header: &Row) -> Result<Vec<usize>, Diagnostic> {
        if let Some(cell) = header.cells.iter().find(|cell| is_number(cell)) {
            let message = format!("this row should name the columns, but `{cell}` is a number");
            return Err(self.error(header.line, message).help(
                "add a header row; for facts without one, give the table `header = false`, and to \
                 pass over a title, `skip = LINES`",
            ));
        }
        let width =
            self.rows.iter().map(|row| row.cells.len()).fold(header.cells.len(), usize::max);
        let (named, unnamed): (Vec<_>, Vec<_>) =
            (0..width).partition(|column| !header.cell(*column).is_empty());
        let counts_from = |start: usize| {
            self.rows.iter().zip(start..).all(|(row, count)| row.cell(0).parse() == Ok(count))
        };
        let index_column = counts_from(0) || counts_from(1);
        for column in unnamed.into_iter().filter(|column| *column > 0 || !index_column) {
            if let Some(row) = self.rows.iter().find(|row| !row.cell(column).is_empty()) {
                let message = format!("`{}` is in a column that has no heading", row.cell(column));
                return Err(self
                    .error(row.line, message)
                    .note(format!(
                        "line {} was read as the header; `skip = LINES` passes over a title",
                        header.line
                    ))
                    .help(format!(
                        "a cell that holds `{}` needs double quotes",
                        char::from(self.delimiter)
                    )));
            }
        }
        Ok(named)
    }

    fn check_row(&self, row: &Row, header: &Row, columns: &[usize]) -> Result<(), Diagnostic> {
        let (found, wanted) = (row.cells.len(), columns.last().map_or(0, |last| last + 1));
        let too_long = row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty());
        let first = row.first();
        let is_summary =
            SUMMARY_WORDS.iter().any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word))
                && self.rows.last().is_some_and(|last| last.line == row.line);
        let is_note = columns.len() > 1
            && row.filled() == 1
            && (first.starts_with('#') || first.contains(": ") || first.split(' ').count() > 3);
        if is_summary || is_note {
            let message = format!("this row looks like a total or a note, not data: `{first}`");
            return Err(self.error(row.line, message).help("delete the row"));
        }
        if found < wanted || too_long {
            let message = format!("this row has {found} of {wanted} cells");
            return Err(self
                .error(row.line, message)
                .note(format!("line {} sets the number of columns", header.line)));
        }
        Ok(())
    }
}
