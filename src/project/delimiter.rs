//! Where the cells of a CSV text end: its delimiter and its quotes.

use std::ops::Range;

use super::cells::is_number;

/// The delimiters that are found without being named. The comma is the default.
const USUAL: [u8; 4] = *b",;\t|";

/// How many rows are looked at to find the delimiter.
const SAMPLE: usize = 50;

/// A cell that starts with a quote.
struct Quoted {
    /// From the opening quote to just after the closing one, or to the end of the text.
    span: Range<usize>,
    /// The same with the spaces on both sides.
    padded: Range<usize>,
    fault: Option<&'static str>,
}

fn quoted_cells(text: &str, delimiters: &[u8]) -> Vec<Quoted> {
    let bytes = text.as_bytes();
    let ends_cell =
        |at: usize| bytes.get(at).is_none_or(|it| *it == b'\n' || delimiters.contains(it));
    let after_spaces =
        |from: usize| (from..).find(|at| ends_cell(*at) || bytes[*at] != b' ').unwrap_or(from);
    let (mut cells, mut start) = (Vec::new(), 0);
    while start < bytes.len() {
        let open = after_spaces(start);
        let mut end = open;
        if bytes.get(open) == Some(&b'"') {
            let close = closing_quote(text, open);
            let span = open..close.map_or(bytes.len(), |at| at + 1);
            let padded = start..after_spaces(span.end);
            let fault = match close {
                None => Some("a quote in this row is never closed"),
                Some(_) if ends_cell(padded.end) => None,
                Some(_) => Some("a quoted cell in this row goes on after its closing quote"),
            };
            end = padded.end;
            cells.push(Quoted { span, padded, fault });
        }
        start = (end..).find(|at| ends_cell(*at)).unwrap_or(end) + 1;
    }
    cells
}

fn closing_quote(text: &str, open: usize) -> Option<usize> {
    let mut at = open;
    loop {
        at += 1 + text[at + 1..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        at += 1;
    }
}

/// The text without spaces around quoted cells, and with one space for a run of delimiting spaces.
///
/// The CSV reader accepts any quoting, and would join rows or drop quotes where it is faulty. So
/// that is an error here, which has the number of lines above it.
pub(super) fn regular(text: &str, delimiter: u8) -> Result<String, (usize, &'static str)> {
    let mut done = String::with_capacity(text.len());
    let unquoted = |done: &mut String, part: &str| {
        for character in part.chars() {
            if delimiter == b' ' && matches!(character, ' ' | '\n') && done.ends_with(' ') {
                done.pop();
            }
            let starts_line = done.is_empty() || done.ends_with('\n');
            if delimiter != b' ' || character != ' ' || !starts_line {
                done.push(character);
            }
        }
    };
    let mut from = 0;
    for Quoted { span, padded, fault } in quoted_cells(text, &[delimiter]) {
        match fault {
            None => {
                unquoted(&mut done, &text[from..padded.start]);
                done.push_str(&text[span]);
                from = padded.end;
            }
            // After a space, a quote that encloses no whole cell is ordinary text.
            Some(_) if padded.start < span.start && !text[span.clone()].contains('\n') => {}
            Some(fault) => return Err((text[..span.start].matches('\n').count(), fault)),
        }
    }
    unquoted(&mut done, &text[from..]);
    unquoted(&mut done, "\n");
    Ok(done)
}

/// The delimiter that splits the most rows into equally many cells, and another that would do too.
pub(super) fn detect(text: &str) -> (u8, Option<u8>) {
    let (mut masked, mut from) = (String::new(), 0);
    for cell in quoted_cells(text, &USUAL).iter().filter(|cell| cell.fault.is_none()) {
        masked.extend([&text[from..cell.padded.start], "0"]);
        from = cell.padded.end;
    }
    masked.push_str(&text[from..]);
    let lines =
        || masked.lines().filter(|line| line.bytes().any(|it| it != b' ' && !USUAL.contains(&it)));
    let mut rows: Vec<&str> = lines().filter(|line| !line.starts_with('#')).take(SAMPLE).collect();
    if rows.len() < 2 {
        rows = lines().take(SAMPLE).collect();
    }
    let evenness = |delimiter: u8| {
        let counts: Vec<usize> =
            rows.iter().map(|row| row.matches(char::from(delimiter)).count()).collect();
        let as_many = |count: &usize| counts.iter().filter(|other| *other == count).count();
        let most = counts.iter().filter(|count| **count > 0).map(as_many).max();
        most.filter(|most| most * 2 >= rows.len())
    };
    let Some(best) = USUAL.into_iter().filter_map(evenness).max() else { return (b',', None) };
    let mut tied: Vec<u8> = USUAL.into_iter().filter(|it| evenness(*it) == Some(best)).collect();
    let sample = rows.join("\n");
    tied.sort_by_key(|delimiter| sample.find(char::from(*delimiter)));
    let cells = |delimiter: u8| sample.split([char::from(delimiter), '\n']).map(str::trim);
    let is_decimal = |cell: &str| !cell.contains(',') || is_number(cell);
    let is_prose = |cell: &str| is_decimal(cell) || cell.contains(", ");
    match tied[..] {
        [b',', other, ..] if other == b'\t' || cells(other).all(is_prose) => (other, Some(b',')),
        [b'\t', ..] => (b'\t', None),
        [first, b','] if cells(first).all(is_decimal) => (first, None),
        _ => (tied[0], tied.get(1).copied()),
    }
}
