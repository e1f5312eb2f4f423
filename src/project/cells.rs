//! Converts table cells to terms: numbers in any common format, booleans and text.

use super::parameter::text_term;
use crate::term::Term;

/// How spreadsheets and statistics programs write "no value".
const MISSING: [&str; 8] = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "–"];

/// Thousands separators other than a point or a comma.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The cell's value if `mark` is the decimal mark.
pub(super) fn number(cell: &str, mark: char) -> Option<f64> {
    let cell = cell.strip_prefix('+').unwrap_or(cell);
    let (sign, cell) = cell.strip_prefix(['-', '−']).map_or(("", cell), |rest| ("-", rest));
    let (cell, exponent) = match cell.strip_suffix('%') {
        Some(percentage) => (percentage.trim_end(), "-2"),
        None => cell.split_once(['e', 'E']).unwrap_or((cell, "0")),
    };
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(|it| it == '.' || it == ',' || GROUPING.contains(&it));
    let first = groups.next().filter(|first| digits(first) && digits(fraction))?;
    let mut plain = format!("{sign}{first}");
    for group in groups {
        let grouped = group.len() == 3 && (1..=3).contains(&first.len()) && !first.starts_with('0');
        plain.push_str(Some(group).filter(|_| grouped && digits(group))?);
    }
    format!("{plain}.{fraction}e{exponent}").parse().ok().filter(|value: &f64| value.is_finite())
}

pub(super) fn is_number(cell: &str) -> bool {
    number(cell, '.').or_else(|| number(cell, ',')).is_some()
}

/// The decimal mark, if the cell is a number with that mark only.
pub(super) fn evident_mark(cell: &str) -> Option<char> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (number(cell, '.'), number(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// Digits that conversion to a number would alter: leading zeros, or too many for a float.
fn is_code(cell: &str) -> bool {
    let digits = cell.bytes().all(|byte| byte.is_ascii_digit());
    digits && (cell.len() > 15 || cell.len() > 1 && cell.starts_with('0'))
}

/// A currency amount, or a negative number in accounting parentheses.
fn is_dressed_number(cell: &str) -> bool {
    let bare = cell.trim_matches(|it: char| "$€£¥()-".contains(it) || it.is_whitespace());
    bare != cell && is_number(bare)
}

fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Why the cell at an index cannot be read.
pub(super) enum Trouble {
    NotANumber(usize),
    Ambiguous(usize),
}

/// What is known of a table's decimal mark.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Known(char),
    /// No cell reveals the mark, but the table is comma-delimited.
    LikelyPoint,
    Unknown,
}

pub(super) fn text_column(cells: &[&str]) -> Vec<Option<Term>> {
    let term = |cell: &str| match cell {
        "TRUE" | "True" => Term::TRUE,
        "FALSE" | "False" => Term::FALSE,
        _ => text_term(cell),
    };
    cells.iter().map(|cell| (!cell.is_empty()).then(|| term(cell))).collect()
}

/// A column holds numbers if at least half of its cells do. An empty cell gives no term.
pub(super) fn column(cells: &[&str], mark: Mark) -> Result<Vec<Option<Term>>, Trouble> {
    let filled = || cells.iter().filter(|cell| !is_missing(cell));
    let numbers = filled().filter(|cell| is_number(cell) || is_dressed_number(cell)).count();
    if numbers == 0 || numbers * 2 < filled().count() || filled().any(|cell| is_code(cell)) {
        return Ok(text_column(cells));
    }
    let term = |(index, cell): (usize, &&str)| {
        if is_missing(cell) {
            return Ok(None);
        }
        let value = match mark {
            Mark::Known(mark) => number(cell, mark),
            Mark::LikelyPoint if !cell.contains(',') => number(cell, '.'),
            _ if number(cell, '.') != number(cell, ',') => return Err(Trouble::Ambiguous(index)),
            _ => number(cell, '.'),
        };
        value.map(|value| Some(Term::Number(value))).ok_or(Trouble::NotANumber(index))
    };
    cells.iter().enumerate().map(term).collect()
}
