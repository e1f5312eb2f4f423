//! Suggestions for a name that is not defined.

use super::outline::Name;
use crate::diagnostic::{Diagnostic, nearest};

/// The name that was most likely meant: one with another arity or sign, or else another spelling.
pub(super) fn near(name: Name, known: impl Iterator<Item = Name> + Clone) -> Option<Name> {
    let closest = |functor: &str| {
        let namesakes =
            known.clone().filter(|other| other.functor.as_str() == functor && *other != name);
        namesakes
            .min_by_key(|other| (other.negated != name.negated, other.arity.abs_diff(name.arity)))
    };
    let functor = name.functor.as_str();
    // Any two short names have a small edit distance.
    let spellings = known
        .clone()
        .map(|other| other.functor.as_str())
        .filter(|other| other.len().max(functor.len()) > 2);
    closest(functor).or_else(|| closest(nearest(functor, spellings)?))
}

/// Whether two long names differ by one typo inside the word. `dirt` and `dirty` may both be meant.
pub(super) fn is_typo_of(name: Name, other: Name) -> bool {
    let (a, b) = (name.functor.as_str(), other.functor.as_str());
    Name { functor: other.functor, ..name } == other
        && a.len().min(b.len()) > 4
        && a.chars().next() == b.chars().next()
        && a.chars().last() == b.chars().last()
        && strsim::damerau_levenshtein(a, b) == 1
}

pub(super) fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}

pub(super) fn suggest(
    warning: Diagnostic,
    name: Name,
    known: impl Iterator<Item = Name> + Clone,
) -> Diagnostic {
    let Some(near) = near(name, known) else { return warning };
    let warning = warning.help(format!("did you mean `{near}`?"));
    if near.functor != name.functor {
        warning
    } else if near.negated != name.negated {
        warning.note("`~p` is a belief of its own; `not p` tests that `p` is not believed")
    } else {
        let (expected, given) = (arguments(near.arity), name.arity);
        warning.note(format!(
            "wrong arity: `{}` has {expected} elsewhere, and {given} here",
            name.functor
        ))
    }
}
