//! Finds the header and the rows in a CSV file exported from a spreadsheet or written by hand.
//!
//! A line that could be a row is never left out without a warning.

use csv::StringRecord;

use super::cells::{is_number, number};
use super::delimiter;
use super::table::TableFile;
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::source::SourceFile;

const SUMMARY_WORDS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

/// A rectangle of trimmed cells.
pub(super) struct Sheet {
    pub file: SourceFile,
    pub delimiter: u8,
    /// The columns' numbers, if the table has no header.
    pub headings: Vec<String>,
    pub header_line: u64,
    pub rows: Vec<Row>,
    pub warnings: Vec<Diagnostic>,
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

    /// A lone `#` before other cells is the heading of a column of numbers.
    fn is_like_comment(&self) -> bool {
        self.first().starts_with('#') && (self.first().len() > 1 || self.filled() == 1)
    }

    fn is_like_total(&self) -> bool {
        let first = self.first().trim_end_matches(':');
        SUMMARY_WORDS.iter().any(|word| first.eq_ignore_ascii_case(word))
    }
}

/// The non-empty rows of a text that has `above` lines above it.
fn rows(text: &str, delimiter: u8, above: u64) -> Vec<Row> {
    let text = text.as_bytes();
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = format.from_reader(text).into_records().map_while(Result::ok);
    let rows = records.filter_map(move |cells| {
        // The reader reports the position before any blank lines that it skipped.
        let position = cells.position()?;
        let blank = text.iter().skip(position.byte() as usize).take_while(|byte| **byte == b'\n');
        Some(Row { line: above + position.line() + blank.count() as u64, cells })
    });
    rows.filter(|row| row.filled() > 0).collect()
}

/// The option that names a delimiter.
fn delimiter_option(delimiter: u8) -> String {
    format!("delimiter = {:?}", char::from(delimiter).to_string())
}

impl Sheet {
    pub(super) fn read(file: SourceFile, table: &TableFile) -> Result<Sheet, Diagnostic> {
        let (headings, rows, warnings) = Default::default();
        let mut sheet = Sheet { file, delimiter: b',', headings, header_line: 0, rows, warnings };
        sheet.split(table)?;
        sheet.skip_preamble(table)?;
        let Some(first) = sheet.rows.first() else {
            return Err(Diagnostic::error(format!("the table `{}` is empty", sheet.file.name)));
        };
        let header = Row { line: first.line, cells: first.cells.clone() };
        sheet.header_line = header.line;
        sheet.check_spaces(table)?;
        let columns = if table.header {
            sheet.remove_headers(&header);
            sheet.named_columns(&header, table)?
        } else {
            (0..header.cells.len()).collect()
        };
        sheet.rows.iter().try_for_each(|row| sheet.check_width(row, &header, &columns))?;
        let heading = |column: &usize| match table.header {
            true => header.cell(*column).to_owned(),
            false => (column + 1).to_string(),
        };
        sheet.headings = columns.iter().map(heading).collect();
        for row in sheet.rows.iter_mut().filter(|row| row.cells.len() != columns.len()) {
            row.cells = columns.iter().map(|column| row.cell(*column)).collect();
        }
        sheet.check_totals_and_notes()?;
        Ok(sheet)
    }

    pub(super) fn error(&self, line: u64, message: impl Into<String>) -> Diagnostic {
        let span =
            Span { file: self.file.name.clone(), line: line as u32, column: 1, length: u32::MAX };
        Diagnostic::error(message).at(Place::from(span))
    }

    pub(super) fn warning(&self, line: u64, message: impl Into<String>) -> Diagnostic {
        self.error(line, message).into_warning()
    }

    /// Sets the delimiter and the rows.
    fn split(&mut self, table: &TableFile) -> Result<(), Diagnostic> {
        let whole = self.file.text.clone();
        let mut above = table.skip.unwrap_or_default();
        let start: usize = whole.split_inclusive('\n').take(above as usize).map(str::len).sum();
        let mut text = &whole[start..];
        let mut stated = table.delimiter;
        // Excel's way to name the delimiter.
        if let Some((first, rest)) = text.split_once('\n')
            && let [b's', b'e', b'p', b'=', named, ..] = *first.trim_matches('"').as_bytes()
            && named.is_ascii()
            && !named.is_ascii_alphanumeric()
        {
            (text, above, stated) = (rest, above + 1, stated.or(Some(named)));
        }
        // One column of numbers with decimal commas.
        if table.decimal == Some(',') && text.lines().skip(table.header.into()).all(is_number) {
            let heading = text.lines().next().filter(|_| table.header).unwrap_or_default();
            stated = stated.or((!heading.contains(',')).then_some(b';'));
        }
        let (delimiter, rival) = stated.map_or_else(|| delimiter::detect(text), |it| (it, None));
        let text = delimiter::regular(text, delimiter).map_err(|(lines, fault)| {
            self.error(above + lines as u64 + 1, fault)
                .help("put the whole cell in quotes, and write each quote inside it twice")
        })?;
        (self.delimiter, self.rows) = (delimiter, rows(&text, delimiter, above));
        if let (Some(rival), Some(row)) = (rival, self.rows.first()) {
            let [chosen, other] = [delimiter, rival].map(|it| it.escape_ascii().to_string());
            let message = format!("the cells are split at `{chosen}`, but `{other}` would fit too");
            let help = table.option(&delimiter_option(delimiter)) + ", or with the other";
            self.warnings.push(self.warning(row.line, message).help(help));
        }
        Ok(())
    }

    /// Removes the comments and titles at the top.
    fn skip_preamble(&mut self, table: &TableFile) -> Result<(), Diagnostic> {
        let rows = &self.rows;
        let body = &rows[rows.iter().take_while(|row| row.is_like_comment()).count()..];
        let Some(top) = body.first() else { return Ok(()) };
        let is_wide = rows.iter().filter(|row| row.filled() > 1).count() * 2 >= rows.len().min(4);
        let fits = |row: &Row| {
            let is_as_wide = row.cells.len() == top.cells.len();
            match table.header {
                true => {
                    (row.filled() > 1) == is_wide && (is_as_wide || row.filled() == top.filled())
                }
                false => is_as_wide,
            }
        };
        let has_hash_cells = body.iter().any(|row| row.is_like_comment() && fits(row));
        let (mut count, mut doubtful) = (0, None);
        for (row, next) in rows.iter().zip(&rows[1..]) {
            let is_set_off = next.line > row.line + 1 && row.filled() < next.filled();
            // pandas and R leave the heading of the first column empty.
            let lacks_corner = row.cell(0).is_empty() && row.filled() + 1 == next.cells.len();
            let is_title =
                table.header && (is_set_off || is_wide && row.filled() == 1 && !lacks_corner);
            if !row.is_like_comment() {
                if !is_title || table.skip == Some(0) {
                    break;
                }
                doubtful.get_or_insert(row);
            } else if fits(row) {
                let is_last = table.header && !next.is_like_comment();
                if table.skip.is_some() && is_wide
                    || !table.header && has_hash_cells
                    || is_last && next.cells.iter().any(is_number)
                    || table.skip == Some(0)
                {
                    break;
                }
                if is_last && is_wide && !self.is_like_prose(row, next) {
                    let fix = table.option(&format!("skip = {}", row.line - 1));
                    return Err(self
                        .error(row.line, "this line may be the header or a comment")
                        .help(format!(
                            "for a header, {fix}; for a comment, with `skip = {}`",
                            row.line
                        )));
                }
                doubtful.get_or_insert(row);
            }
            count += 1;
        }
        if let Some(row) = doubtful {
            let start = rows[count].line;
            let message = format!(
                "this line is left out as a title or a comment: the table is read from line {start}"
            );
            let help = table.option(&format!("skip = {}", start - 1))
                + ", or with `skip = 0` if it belongs to the table";
            self.warnings.push(self.warning(row.line, message).help(help));
        }
        self.rows.drain(..count);
        Ok(())
    }

    /// Whether a space follows the delimiter in this row, as in a sentence, and not in the next.
    fn is_like_prose(&self, row: &Row, next: &Row) -> bool {
        let mark = format!("{} ", char::from(self.delimiter));
        let has_mark = |row: &Row| {
            self.file.text.lines().nth(row.line as usize - 1).is_some_and(|it| it.contains(&mark))
        };
        has_mark(row) && !has_mark(next)
    }

    /// One column in which every row has equally many words may be several columns.
    fn check_spaces(&mut self, table: &TableFile) -> Result<(), Diagnostic> {
        let words = |row: &Row| row.first().split_ascii_whitespace().count();
        let (first, data) = (&self.rows[0], &self.rows[table.header.into()..]);
        let is_even = |row: &Row| row.cells.len() == 1 && words(row) == words(first);
        if table.delimiter.is_some() || words(first) < 2 || !self.rows.iter().all(is_even) {
            return Ok(());
        }
        let help = table.option(&delimiter_option(b' ')) + ", or with \",\" for one column";
        if let Some(row) = data.iter().find(|row| is_number(row.first())) {
            let message = format!("`{}` may be one number or several cells", row.first());
            return Err(self.error(row.line, message).help(help));
        }
        let message = "this table is read as one column, but spaces may separate its cells";
        self.warnings.push(self.warning(first.line, message).help(help));
        Ok(())
    }

    /// Files that were joined have the header more than once.
    fn remove_headers(&mut self, header: &Row) {
        if let Some(row) = self.rows[1..].iter().find(|row| row.cells == header.cells) {
            let warning = self.warning(row.line, "rows that repeat the header are left out");
            self.warnings.push(warning.help("delete them, or rename a column if they are data"));
        }
        self.rows.retain(|row| row.cells != header.cells);
    }

    /// The columns with a heading. The others must be empty or hold only row numbers.
    fn named_columns(&self, header: &Row, table: &TableFile) -> Result<Vec<usize>, Diagnostic> {
        if let Some(cell) = header.cells.iter().find(|cell| is_number(cell)) {
            let message = format!("this row should name the columns, but `{cell}` is a number");
            return Err(self.error(header.line, message).help(
                "add a header row whose names start with a letter; facts need none with `header = false`, \
                 and `skip = LINES` passes over a title or such a header",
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
                let error = self.error(row.line, message).note(format!(
                    "line {} was read as the header; `skip = LINES` passes over a title",
                    header.line
                ));
                if column < header.cells.len() {
                    return Err(error.help(format!("give column {} a heading", column + 1)));
                }
                return Err(error.help(format!(
                    "a cell that holds `{}` needs double quotes; to split at another \
                         character, {}",
                    self.delimiter.escape_ascii(),
                    table.option("delimiter = \"CHARACTER\"")
                )));
            }
        }
        Ok(named)
    }

    fn check_width(&self, row: &Row, header: &Row, columns: &[usize]) -> Result<(), Diagnostic> {
        let (found, wanted) = (row.cells.len(), columns.last().map_or(0, |last| last + 1));
        let too_long = row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty());
        if found >= wanted && !too_long {
            return Ok(());
        }
        let delimiter = self.delimiter.escape_ascii();
        Err(self
            .error(row.line, format!("this row has {found} of {wanted} cells"))
            .note(format!("line {} sets the number of columns", header.line))
            .help(match too_long {
                true => format!("a cell that holds `{delimiter}` needs double quotes"),
                false => format!("an empty cell needs its `{delimiter}` too; delete a note"),
            }))
    }

    /// A row that only looks like a total or a note stays, since it may be data.
    fn check_totals_and_notes(&mut self) -> Result<(), Diagnostic> {
        if let Some((last, others)) = self.rows.split_last()
            && last.is_like_total()
            && (0..last.cells.len()).any(|column| is_sum(last, others, column))
        {
            let error = self.error(last.line, "this row is a total of the rows above, not data");
            return Err(error.help("delete it or, if it is data, move it up"));
        }
        let is_note = |row: &Row| {
            let is_alone = self.headings.len() > 1 && row.filled() == 1;
            is_alone && row.cell(0).contains(": ")
                || row.filled() == 1 && row.cell(0).starts_with("# ")
        };
        if let Some(row) = self.rows.iter().find(|row| row.is_like_total() || is_note(row)) {
            let message =
                format!("`{}` is read as data, but may be a total or a note", row.first());
            self.warnings.push(self.warning(row.line, message).help("if it is, delete the row"));
        }
        Ok(())
    }
}

fn is_sum(total: &Row, parts: &[Row], column: usize) -> bool {
    ['.', ','].into_iter().any(|mark| {
        let sum: f64 = parts.iter().filter_map(|row| number(row.cell(column), mark)).sum();
        let total = number(total.cell(column), mark).filter(|total| *total != 0.0);
        total.is_some_and(|total| (total - sum).abs() <= total.abs() * 1e-9)
    })
}
