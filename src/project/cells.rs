//! Converts table cells to terms: numbers in any common format, booleans and text.

use rustc_hash::FxHashMap;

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

/// A whole number that conversion would alter: it has leading zeros, more digits than a float
/// holds, or the form of a telephone number.
fn is_code(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    let has_only = |marks: &str| cell.chars().all(|it| it.is_ascii_digit() || marks.contains(it));
    digits > 1 && cell.starts_with('0') && has_only("")
        || digits > 15 && has_only("+-") && is_number(cell)
        || digits > 9 && cell.starts_with('+') && has_only("+ ")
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

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Numbers,
    Booleans,
    Text,
    /// Text, although some cells are numbers: the cell at this index is a code.
    Codes(usize),
    /// Text, although the cell at this index is a number: most are not.
    MostlyText(usize),
}

fn boolean(cell: &str) -> Option<Term> {
    match cell {
        "TRUE" | "True" | "true" => Some(Term::TRUE),
        "FALSE" | "False" | "false" => Some(Term::FALSE),
        _ => None,
    }
}

/// A column holds numbers, or booleans, if at least half of its cells do.
pub(super) fn kind(cells: &[&str]) -> Kind {
    let filled = || cells.iter().filter(|cell| !is_missing(cell));
    let is_common = |count: usize| count > 0 && count * 2 >= filled().count();
    let is_numeric = |cell: &str| is_number(cell) || is_dressed_number(cell);
    if is_common(filled().filter(|cell| is_numeric(cell)).count()) {
        cells.iter().position(|cell| is_code(cell)).map_or(Kind::Numbers, Kind::Codes)
    } else if is_common(filled().filter_map(|cell| boolean(cell)).count()) {
        Kind::Booleans
    } else {
        cells.iter().position(|cell| is_number(cell)).map_or(Kind::Text, Kind::MostlyText)
    }
}

/// Whether the cell is a number with either decimal mark, and the two differ.
pub(super) fn is_ambiguous(cell: &str) -> bool {
    number(cell, '.').zip(number(cell, ',')).is_some_and(|(one, other)| one != other)
}

/// The first cell of a column of numbers that may be text of another kind, and what it may be.
pub(super) fn doubtful_number(
    cells: &[&str],
    terms: &[Option<Term>],
) -> Option<(usize, &'static str)> {
    let values = || {
        cells.iter().zip(terms).enumerate().filter_map(|(row, (cell, term))| match term {
            Some(Term::Number(value)) => Some((row, *cell, *value)),
            _ => None,
        })
    };
    // A fraction after a second kind of mark shows that the marks group thousands.
    let is_whole = |cell: &str, value: f64| {
        cell.replace(|it: char| !it.is_ascii_digit(), "").parse() == Ok(value.abs())
    };
    let is_grouped = |cell: &str| cell.contains(['.', ',']) || cell.contains(GROUPING);
    let all_whole = values().all(|(_, cell, value)| is_whole(cell, value));
    let mut spellings = FxHashMap::default();
    values().find_map(|(row, cell, value)| {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let doubt = if all_whole && value.abs() >= 1000.0 && is_grouped(cell) {
            "a list or a code"
        } else if cell
            .split_once('E')
            .is_some_and(|(left, right)| is_digits(left) && is_digits(right))
        {
            "a code"
        } else if value.fract() != 0.0
            && spellings.insert(value.to_bits(), cell).is_some_and(|other| {
                other != cell && other.trim_end_matches('0') == cell.trim_end_matches('0')
            })
        {
            "a version that differs from an earlier cell by its zeros"
        } else {
            return None;
        };
        Some((row, doubt))
    })
}

/// The terms of a column. An empty cell gives none.
pub(super) fn column(cells: &[&str], kind: Kind, mark: Mark) -> Result<Vec<Option<Term>>, Trouble> {
    if kind != Kind::Numbers {
        let term = |cell: &str| {
            boolean(cell).filter(|_| kind == Kind::Booleans).unwrap_or_else(|| text_term(cell))
        };
        return Ok(cells.iter().map(|cell| (!cell.is_empty()).then(|| term(cell))).collect());
    }
    let term = |(index, cell): (usize, &&str)| {
        if is_missing(cell) {
            return Ok(None);
        }
        let value = match mark {
            Mark::Known(mark) => number(cell, mark),
            Mark::LikelyPoint if !cell.contains(',') => number(cell, '.'),
            _ if is_ambiguous(cell) => return Err(Trouble::Ambiguous(index)),
            _ => number(cell, '.').or_else(|| number(cell, ',')),
        };
        value.map(|value| Some(Term::Number(value))).ok_or(Trouble::NotANumber(index))
    };
    cells.iter().enumerate().map(term).collect()
}
