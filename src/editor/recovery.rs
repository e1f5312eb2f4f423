//! Names read from tokens alone: in a clause that is half typed, and in a project file.

use std::ops::Range;

use super::index::{Category, Index, Link, Namespace, Occurrence, Receiver, Role};
use crate::syntax::scan::{Kind, Token, tokens};
use crate::syntax::tree::Node;

/// A name, with the arguments that follow it.
pub(super) struct Call<'a> {
    pub name: Token<'a>,
    /// The two tokens before it, the nearer one first.
    pub before: [&'a str; 2],
    pub arguments: Vec<Range<usize>>,
    pub is_argument: bool,
    /// Whether its bracket is still open where the text ends.
    pub is_open: bool,
}

pub(super) fn is_name(word: &str) -> bool {
    let is_keyword = ["if", "elif", "else", "for", "while", "not", "div", "mod"].contains(&word);
    word.starts_with(|it: char| it == '.' || it.is_alphabetic() && !it.is_uppercase())
        && !is_keyword
}

/// Every name in this part of the text, in order.
pub(super) fn calls(text: &str, part: Range<usize>) -> Vec<Call<'_>> {
    let (mut calls, mut before) = (Vec::<Call>::new(), ["", ""]);
    // The call that each open bracket belongs to, and whether it is or lies in one's arguments.
    let mut open: Vec<(Option<usize>, bool)> = Vec::new();
    for token in tokens(&text[..part.end], part.start) {
        let (owner, is_argument) = open.last().copied().unwrap_or_default();
        let rest = token.start + 1..part.end;
        match (token.kind, token.text) {
            (Kind::Word, name) if is_name(name) => {
                let arguments = Vec::new();
                calls.push(Call { name: token, before, arguments, is_argument, is_open: false });
            }
            (Kind::Open, "(") if is_name(before[0]) && before[0] != "." => {
                open.push((calls.len().checked_sub(1), true));
                if let Some(call) = calls.last_mut() {
                    (call.arguments, call.is_open) = (vec![rest], true);
                }
            }
            (Kind::Open, bracket) => open.push((None, is_argument || bracket == "[")),
            (Kind::Close, _) | (_, ",") => {
                if let Some(call) = owner.map(|index| &mut calls[index]) {
                    call.arguments.last_mut().into_iter().for_each(|it| it.end = token.start);
                    call.is_open = token.kind != Kind::Close;
                    call.arguments.extend(call.is_open.then_some(rest));
                }
                open.truncate(open.len().saturating_sub(usize::from(token.kind == Kind::Close)));
            }
            _ => {}
        }
        before = [token.text, before[0]];
    }
    calls
}

impl Call<'_> {
    pub(super) fn occurrence(self, category: Category, role: Role) -> Occurrence {
        let name = self.name.start..self.name.start + self.name.text.len();
        let is_negated = self.before[0] == "~";
        Occurrence {
            arguments: self.arguments,
            is_negated,
            ..Occurrence::new(category, role, name)
        }
    }
}

/// The parameters in a form such as `(Item, List[, Options])`, each with its offset.
pub(super) fn parameters(form: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    form.split(',').filter_map(move |part| {
        let name = part.trim_matches([' ', '(', ')', '[', ']']);
        let start = at + part.find(name)?;
        at += part.len() + 1;
        (!name.is_empty()).then_some((start, name))
    })
}

pub(super) fn read_faulty_clause(index: &mut Index, node: Node) {
    let (text, clause) = (index.document.text.clone(), index.clauses.len() - 1);
    let mut previous = "";
    for call in calls(&text, node.range()) {
        let (category, role) = match call.before {
            _ if call.name.text.contains('.') => (Category::Action, Role::Use),
            _ if call.is_argument => (Category::Data, Role::Use),
            ["!", "+"] => (Category::Goal, Role::Definition),
            ["!", _] => (Category::Goal, Role::Use),
            ["", _] => (Category::Belief, Role::Definition),
            ["+", ""] => (Category::Belief, Role::Reaction),
            ["+", _] => (Category::Belief, Role::Addition),
            ["?" | "-" | ":" | ":-" | "&" | "|" | "not", _] => (Category::Belief, Role::Use),
            _ => (Category::Data, Role::Use),
        };
        let namespace = match call.before {
            ["::", name] if name == previous => Namespace::Named(name.into()),
            _ => index.clauses[clause].namespace.clone(),
        };
        previous = call.name.text;
        let is_head = matches!(role, Role::Definition | Role::Reaction);
        let found = call.occurrence(category, role);
        index.occurrences.push(Occurrence { clause, is_head, namespace, ..found });
    }
}

/// Finds the sources, and the values of `beliefs` and `goals`, in any of the three formats.
pub(super) fn read_project_file(index: &mut Index, text: &str) {
    let is_in_path = |it: char| !it.is_whitespace() && !"\"';:,={}[]".contains(it);
    for (at, extension) in text.match_indices(".asl") {
        let start = text[..at].trim_end_matches(is_in_path).len();
        index.links.push(Link { name: start..at + extension.len(), namespace: None });
    }
    let keys =
        [("goals", Category::Goal, Role::Use), ("beliefs", Category::Belief, Role::Addition)];
    for (key, category, role) in keys {
        for (at, _) in text.match_indices(key) {
            let is_word = !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
            let value = text[at + key.len()..].trim_start().strip_prefix(['=', ':']);
            let Some(value) = value.filter(|_| is_word) else { continue };
            let parts = literal_lists(text, text.len() - value.len());
            let found = parts.into_iter().flat_map(|part| calls(text, part));
            index.occurrences.extend(found.filter(|call| !call.is_argument).map(|call| {
                Occurrence { receiver: Receiver::Anyone, ..call.occurrence(category, role) }
            }));
        }
    }
}

/// The contents of a string or of a list of strings, or else the rest of the line.
fn literal_lists(text: &str, start: usize) -> Vec<Range<usize>> {
    let inside = |token: Token| token.start + 1..token.start + token.text.len() - 1;
    let mut rest = tokens(text, start);
    match rest.next() {
        Some(first) if first.kind == Kind::Quoted => vec![inside(first)],
        Some(first) if first.text == "[" => {
            let items = rest.take_while(|token| token.text != "]");
            items.filter(|token| token.kind == Kind::Quoted).map(inside).collect()
        }
        _ => {
            let line = start..text[start..].find('\n').map_or(text.len(), |end| start + end);
            vec![line]
        }
    }
}
