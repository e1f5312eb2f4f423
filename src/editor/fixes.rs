//! Turns the help of a diagnostic into edits, where the help says exactly what to write.

use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::source::path::file_name;

/// The misspelt name is looked for this far from where the diagnostic starts, in bytes.
const REACH: usize = 2000;

pub(super) struct Fix {
    pub range: Range<usize>,
    pub text: String,
}

enum Mend {
    /// Each thing that the help quotes can take the place of the marked text.
    Quoted,
    /// The marked text is replaced, together with this before it.
    Replace {
        before: &'static str,
        text: &'static str,
    },
    /// The first of these words is replaced.
    Word(&'static [&'static str], &'static str),
    RemoveBefore(&'static str),
    CommaBefore,
}

const REMOVE: Mend = Mend::Replace { before: "", text: "" };

/// By a part of the help. The first that fits counts.
const MENDS: &[(&str, Mend)] = &[
    ("change this `;` to `.`", Mend::Replace { before: "", text: "." }),
    ("a plan's body starts with `<-`", Mend::Replace { before: "", text: "<-" }),
    ("there is no `is`", Mend::Replace { before: "", text: "=" }),
    ("write `elif`", Mend::Replace { before: "else", text: "elif" }),
    ("remove the last `,`", Mend::RemoveBefore(",")),
    ("leave out the brackets", Mend::Replace { before: "(", text: "" }),
    ("with no `;` between", Mend::RemoveBefore(";")),
    ("remove one `;`", REMOVE),
    ("nothing is open here", REMOVE),
    ("needs no dot", REMOVE),
    ("a `,` may be missing", Mend::CommaBefore),
    ("send it with `achieve`", Mend::Word(&["tell", "signal"], "achieve")),
    ("add `;`", Mend::Quoted),
    ("add `.` here", Mend::Quoted),
    ("change it to `", Mend::Quoted),
    (" is written `", Mend::Quoted),
    ("typographic dash", Mend::Quoted),
    ("a comment starts with", Mend::Quoted),
    ("write `//` instead", Mend::Quoted),
    (" are separated by `", Mend::Quoted),
    (" are joined by `", Mend::Quoted),
];

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// A name as it is in the source: without its arity, or without its folder.
fn bare(name: &str) -> &str {
    match name.rsplit_once('/') {
        Some((name, arity)) if arity.parse::<usize>().is_ok() => name,
        _ => file_name(name),
    }
}

fn find_word(text: &str, from: usize, word: &str) -> Option<Range<usize>> {
    let is_inside = |it: char| it.is_alphanumeric() || it == '_';
    let end = (from..=text.len().min(from + REACH)).rfind(|at| text.is_char_boundary(*at))?;
    let mut found =
        text[from..end].match_indices(word).map(|(at, _)| from + at..from + at + word.len());
    found
        .find(|it| !text[..it.start].ends_with(is_inside) && !text[it.end..].starts_with(is_inside))
}

/// Puts a suggested name in place of the one in the message that is most like it.
fn respell(message: &str, suggested: &str, text: &str, from: usize) -> Option<Fix> {
    let right = bare(suggested);
    let wrong =
        quoted(message).map(bare).min_by_key(|it| strsim::damerau_levenshtein(it, right))?;
    let range = find_word(text, from, wrong).filter(|_| wrong != right && !wrong.is_empty())?;
    Some(Fix { range, text: right.to_owned() })
}

/// The alternative fixes for a diagnostic that marks these bytes of the text.
pub(super) fn fixes(diagnostic: &Diagnostic, text: &str, marked: Range<usize>) -> Vec<Fix> {
    let (message, help) = (diagnostic.message(), diagnostic.help_text().unwrap_or_default());
    if help.starts_with("did you mean") {
        return quoted(help).filter_map(|it| respell(message, it, text, marked.start)).collect();
    }
    let mend = MENDS.iter().find(|(part, _)| help.contains(part));
    // These mention something that is written elsewhere than at the marked text.
    let is_aside = help.starts_with("a goal cannot") || help.starts_with("add the closing quote");
    let fix = |range: Range<usize>, text: &str| Fix { range, text: text.to_owned() };
    let before = text[..marked.start].trim_end();
    match mend.filter(|_| !is_aside).map(|(_, mend)| mend) {
        None => Vec::new(),
        Some(Mend::Quoted) => quoted(help).map(|it| fix(marked.clone(), it)).collect(),
        Some(Mend::CommaBefore) => vec![fix(before.len()..before.len(), ",")],
        Some(Mend::Word(words, new)) => {
            let found = words.iter().filter_map(|word| find_word(text, marked.start, word));
            Vec::from_iter(found.min_by_key(|it| it.start).map(|range| fix(range, new)))
        }
        Some(Mend::Replace { before: "", text: new }) => vec![fix(marked, new)],
        Some(Mend::Replace { before: dropped, text: new }) => {
            Vec::from_iter(before.strip_suffix(dropped).map(|it| fix(it.len()..marked.end, new)))
        }
        Some(Mend::RemoveBefore(dropped)) => {
            Vec::from_iter(before.strip_suffix(dropped).map(|it| fix(it.len()..before.len(), "")))
        }
    }
}
