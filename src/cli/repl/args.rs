//! Parsing the arguments of a command: qualifiers, counts, times and file names.

use super::refuse;
use crate::cli::Refusal;
use crate::cli::input::duration;

/// The first word, and the rest.
pub(super) fn first_word(words: &str) -> (&str, &str) {
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    (first, rest.trim())
}

/// A file's name, bare, in quotes, or with its spaces escaped as completion writes them.
pub(super) fn file_name(words: &str) -> String {
    let unquoted = |quote| words.strip_prefix(quote)?.strip_suffix(quote);
    unquoted('"').or(unquoted('\'')).map_or_else(|| words.replace("\\ ", " "), str::to_owned)
}

pub(super) fn count(text: &str, default: u64) -> Result<u64, Refusal> {
    match text.replace('_', "").parse() {
        _ if text.is_empty() => Ok(default),
        Ok(count) => Ok(count),
        Err(_) => {
            refuse(format!("`{text}` is not a number of rounds"), "give a whole number from 0 up")
        }
    }
}

/// A time as `:run` and `:goto` take it, to the millisecond once it is past a second.
pub(super) fn clock(microseconds: u64) -> String {
    match microseconds {
        ..1_000_000 => format!("{}ms", microseconds as f64 / 1e3),
        _ => format!("{}s", (microseconds / 1000) as f64 / 1e3),
    }
}

pub(super) enum Moment {
    Round(u64),
    Time(u64),
}

pub(super) fn moment(text: &str) -> Result<Moment, Refusal> {
    if !text.contains(char::is_alphabetic) {
        return count(text, u64::MAX).map(Moment::Round);
    }
    duration(text)
        .map(Moment::Time)
        .or_else(|help| refuse(format!("`{text}` is neither a round nor a time"), &help))
}
