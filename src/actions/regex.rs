//! Java's regular expressions, on `fancy-regex`.

use std::cell::RefCell;
use std::rc::Rc;

use fancy_regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::regex_dialect::translate;
use crate::agent::Call;
use crate::logic::Fault;

/// Compiling costs far more than matching, and programs use few expressions many times.
const MOST_CACHED: usize = 64;

thread_local! {
    static COMPILED: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
}

fn unusable(pattern: &str, cause: impl std::fmt::Display) -> Fault {
    Fault::wrong_arguments(format!("the regular expression \"{pattern}\" cannot be used: {cause}"))
}

fn compile(pattern: &str, text: &str, whole: bool) -> Result<Rc<Regex>, Fault> {
    let translated = translate(pattern, text);
    let source = if whole { format!(r"\A(?:{translated})\z") } else { translated };
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(&source) {
            return Ok(regex.clone());
        }
        let regex = Rc::new(Regex::new(&source).map_err(|error| unusable(pattern, error))?);
        if compiled.len() == MOST_CACHED {
            compiled.clear();
        }
        compiled.insert(source, regex.clone());
        Ok(regex)
    })
}

/// Whether the expression matches all of the text.
pub(super) fn matches_whole(pattern: &str, text: &str) -> Result<bool, Fault> {
    compile(pattern, text, true)?.is_match(text).map_err(|error| unusable(pattern, error))
}

pub(super) fn replace_all(
    call: &Call,
    text: &str,
    pattern: &str,
    new: &str,
) -> Result<String, Fault> {
    let regex = compile(pattern, text, false)?;
    let mut out = String::new();
    let (mut copied, mut from) = (0, 0);
    // Unlike the crate's own iterator, Java finds an empty match right after another match.
    while from <= text.len() {
        let groups =
            regex.captures_from_pos(text, from).map_err(|error| unusable(pattern, error))?;
        let Some((found, groups)) = groups.and_then(|groups| Some((groups.get(0)?, groups))) else {
            break;
        };
        out += text.get(copied..found.start()).unwrap_or_default();
        expand(call, new, &groups, &mut out)?;
        copied = found.end();
        let stalled = found.start() == copied || copied == from;
        from = copied
            + if stalled { text[copied..].chars().next().map_or(1, char::len_utf8) } else { 0 };
    }
    Ok(out + &text[copied..])
}

/// Writes a replacement, in which `$1` and `${name}` are groups and `\` escapes a character.
fn expand(call: &Call, new: &str, groups: &Captures<str>, out: &mut String) -> Result<(), Fault> {
    let mut rest = new;
    while let Some(at) = rest.find(['$', '\\']) {
        *out += &rest[..at];
        let after = &rest[at + 1..];
        let piece = if rest[at..].starts_with('\\') {
            after.chars().next().map(|letter| after.split_at(letter.len_utf8()))
        } else {
            group(after, groups)
        };
        let Some((piece, after)) = piece else {
            let message = format!("the replacement \"{new}\" refers to a group that is not there");
            return Err(Fault::wrong_arguments(message).with_help("write `\\$` for a dollar sign"));
        };
        *out += piece;
        call.check_size(out.len())?;
        rest = after;
    }
    *out += rest;
    call.check_size(out.len())
}

/// The text of the group named at the start of `reference`, and the rest of `reference`.
fn group<'r, 't>(reference: &'r str, groups: &Captures<'t, str>) -> Option<(&'t str, &'r str)> {
    if let Some((name, after)) = reference.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        return Some((groups.name(name).map_or("", |found| found.as_str()), after));
    }
    // The longest run of digits that is the number of a group.
    let digits = reference.bytes().take(4).take_while(u8::is_ascii_digit).count();
    (1..=digits).rev().find_map(|length| {
        let number = reference[..length].parse().ok().filter(|&number| number < groups.len())?;
        Some((groups.get(number).map_or("", |found| found.as_str()), &reference[length..]))
    })
}
