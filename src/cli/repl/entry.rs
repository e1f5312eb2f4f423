//! Where an entry of several lines ends, and what kind of entry it is.

use crate::syntax::scan::{Kind, Token, tokens};

/// After one of these, more must follow.
const CONNECTIVES: &[&str] = &["<-", ":-", "<:", ":", ";", "&", "|", ",", "|&|", "|||"];

/// The tokens outside all brackets, and whether a bracket or a comment is left open.
fn outline(text: &str) -> (Vec<Token<'_>>, bool) {
    let (mut outer, mut depth) = (Vec::new(), 0_usize);
    for token in tokens(text, 0) {
        match token.kind {
            Kind::Unclosed => return (outer, token.text.starts_with("/*")),
            Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        outer.extend((depth == 0).then_some(token));
        depth += usize::from(token.kind == Kind::Open);
    }
    (outer, depth > 0)
}

/// Whether the text can only be source code: plans, rules, directives or several clauses.
pub(super) fn is_source(text: &str) -> bool {
    let (outer, _) = outline(text);
    let start = outer.first().map_or("", |token| &text[token.start..]);
    let inner = &outer[..outer.len().saturating_sub(1)];
    ["+!", "-!", "+?", "-?", "^", "@", "{"].iter().any(|prefix| start.starts_with(prefix))
        || outer.iter().any(|token| ["<-", ":-", "<:", ":"].contains(&token.text))
        || inner.iter().any(|token| token.kind == Kind::Dot)
}

/// The text from its first token to its last, without a final dot, and whether it had that dot.
pub(super) fn trimmed(text: &str) -> (&str, bool) {
    let all: Vec<Token> = tokens(text, 0).collect();
    let has_dot = all.last().is_some_and(|token| token.kind == Kind::Dot);
    match &all[..all.len() - usize::from(has_dot)] {
        [] => ("", has_dot),
        [first, .., last] => (&text[first.start..last.start + last.text.len()], has_dot),
        [only] => (only.text, has_dot),
    }
}

pub(super) fn has_several_steps(text: &str) -> bool {
    outline(text).0.iter().any(|token| token.text == ";")
}

pub(super) fn is_unfinished(text: &str) -> bool {
    if text.trim_start().starts_with(':') {
        return false;
    }
    let (outer, is_open) = outline(text);
    let Some(last) = outer.last() else { return is_open };
    let is_closed = last.kind == Kind::Dot || last.text == "}";
    is_open || CONNECTIVES.contains(&last.text) || is_source(text) && !is_closed
}

/// Whether a line of a script continues an unfinished entry. When in doubt it does not, so that one
/// mistake does not swallow the lines after it.
fn continues(entry: &str, line: &str) -> bool {
    let last = tokens(entry, 0).last();
    let asks_for_more = last.is_some_and(|last| {
        last.kind == Kind::Unclosed
            || is_source(entry)
                && (CONNECTIVES.contains(&last.text) || ["{", "}"].contains(&last.text))
    });
    let is_label = entry.trim_start().starts_with('@') && !entry.contains('\n');
    let is_command =
        line.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let joins =
        line.starts_with([' ', '\t', ')', ']', '}', '<', ':', '&', '|', ';', '/']) || line == ".";
    !is_command && (asks_for_more || is_label || joins)
}

/// Gathers lines into entries.
#[derive(Default)]
pub(super) struct Splitter(Option<String>);

impl Splitter {
    /// The entries that this line completes. `is_joined` says that the user has seen and accepted
    /// the lines as one.
    pub(super) fn take(&mut self, line: &str, is_joined: bool) -> Vec<String> {
        let line = line.trim_end().trim_start_matches('\u{feff}');
        let (mut complete, mut entry) = (Vec::new(), line.to_owned());
        match self.0.take() {
            Some(begun) if is_joined || continues(&begun, line) => {
                entry = format!("{begun}\n{line}")
            }
            begun => complete.extend(begun),
        }
        match is_unfinished(&entry) {
            true => self.0 = Some(entry),
            false => complete.push(entry),
        }
        complete
    }

    pub(super) fn rest(self) -> Option<String> {
        self.0
    }
}
