//! The lossless syntax tree, for tools that work on the text as it is written.
//!
//! Its inner nodes are the grammar's rules. Its leaves, in order, cover every byte of the text, even
//! where that does not parse. Nothing is interned, so a tree leaves no memory behind.

use std::ops::Range;

pub(crate) use super::grammar::Rule;
use super::{DEFAULT_NESTING_LIMIT, Pair, Reader, scan};

/// After this many faulty clauses the rest of the text counts as one, which bounds the work.
const MOST_ERRORS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Rule(Rule),
    /// Punctuation or a keyword, or any token of a faulty clause.
    Token,
    Comment,
    Space,
    /// A clause that does not parse. Its children are leaves.
    Error,
}

struct Entry {
    kind: Kind,
    range: Range<usize>,
    /// How many of the entries after it are its descendants.
    descendants: usize,
}

/// One clause, or one comment or stretch of space between clauses.
pub(crate) struct Tree<'a> {
    text: &'a str,
    /// Each node comes before its children, so that nothing recurses, not even dropping.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    text: &'a str,
    /// The node, and then its descendants.
    entries: &'a [Entry],
}

/// The trees of a text, one at a time, so that a long file of facts takes little memory.
pub(crate) fn trees(text: &str) -> impl Iterator<Item = Tree<'_>> {
    let mut reader = Reader::new("", text, DEFAULT_NESTING_LIMIT);
    let (mut at, mut errors) = (0, 0);
    std::iter::from_fn(move || {
        let mut tree = Tree { text, entries: Vec::new() };
        if at == text.len() {
            return None;
        } else if let Some((kind, length)) = trivia(&text[at..]) {
            tree.open(kind, at..at + length);
        } else {
            match (errors < MOST_ERRORS).then(|| reader.recognise_at(at)) {
                Some(Ok(pair)) => tree.add_clause(pair, at),
                failure => {
                    errors += 1;
                    let end = failure.and_then(Result::err).filter(|end| *end > at);
                    let end = end.unwrap_or(text.len());
                    tree.open(Kind::Error, at..end);
                    tree.add_leaves(at..end);
                    tree.close(0, end);
                }
            }
        }
        at = tree.root().range().end;
        Some(tree)
    })
}

/// The kind and length of the comment or space that the text starts with.
fn trivia(text: &str) -> Option<(Kind, usize)> {
    if text.starts_with("//") {
        return Some((Kind::Comment, text.find('\n').unwrap_or(text.len())));
    } else if let Some(rest) = text.strip_prefix("/*") {
        return Some((Kind::Comment, rest.find("*/")? + 4));
    }
    let length = text.len() - text.trim_start_matches(scan::is_space).len();
    (length > 0).then_some((Kind::Space, length))
}

/// Whether the rule matches one token, which holds no space or comment of the grammar's.
fn is_leaf(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, name | variable | string | number | operator | arithmetic | sign | not | fork)
        || matches!(rule, dot | negation | begin | loop_word | belief_event)
}

impl Tree<'_> {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { text: self.text, entries: &self.entries }
    }

    fn open(&mut self, kind: Kind, range: Range<usize>) -> usize {
        self.entries.push(Entry { kind, range, descendants: 0 });
        self.entries.len() - 1
    }

    fn close(&mut self, index: usize, end: usize) {
        let descendants = self.entries.len() - index - 1;
        let entry = &mut self.entries[index];
        (entry.range.end, entry.descendants) = (end, descendants);
    }

    /// Adds the text for which the grammar gives no pairs.
    fn add_leaves(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let rest = &self.text[start..end];
            let token = || scan::token_at(rest, 0).map_or(rest.len(), |token| token.text.len());
            let (kind, length) = trivia(rest).unwrap_or_else(|| (Kind::Token, token()));
            self.open(kind, start..start + length);
            start += length;
        }
    }

    fn add_clause(&mut self, pair: Pair, base: usize) {
        let (mut open, mut at) = (Vec::new(), base);
        for token in pair.tokens() {
            let (pest::Token::Start { rule, pos } | pest::Token::End { rule, pos }) = &token;
            let (next, is_start) = (base + pos.pos(), matches!(token, pest::Token::Start { .. }));
            if is_start || !is_leaf(*rule) {
                self.add_leaves(at..next);
            }
            if is_start {
                open.push(self.open(Kind::Rule(*rule), next..next));
            } else if let Some(index) = open.pop() {
                self.close(index, next);
            }
            at = next;
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn kind(self) -> Kind {
        self.entries[0].kind
    }

    pub(crate) fn rule(self) -> Option<Rule> {
        if let Kind::Rule(rule) = self.kind() { Some(rule) } else { None }
    }

    pub(crate) fn is(self, rule: Rule) -> bool {
        self.kind() == Kind::Rule(rule)
    }

    pub(crate) fn is_token(self, text: &str) -> bool {
        self.kind() == Kind::Token && self.text() == text
    }

    pub(crate) fn is_trivia(self) -> bool {
        matches!(self.kind(), Kind::Comment | Kind::Space)
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.entries.len() == 1
    }

    /// In bytes, from the start of the whole text.
    pub(crate) fn range(self) -> Range<usize> {
        self.entries[0].range.clone()
    }

    pub(crate) fn text(self) -> &'a str {
        &self.text[self.range()]
    }

    fn at(self, index: usize) -> Option<Node<'a>> {
        let end = index + self.entries.get(index)?.descendants;
        Some(Node { text: self.text, entries: &self.entries[index..=end] })
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let mut next = 1;
        std::iter::from_fn(move || self.at(next).inspect(|child| next += child.entries.len()))
    }

    /// The children that are neither comments nor space.
    pub(crate) fn parts(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children().filter(|child| !child.is_trivia())
    }

    pub(crate) fn child(self, rule: Rule) -> Option<Node<'a>> {
        self.children().find(|child| child.is(rule))
    }

    /// The node and all below it, each before its children.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (0..self.entries.len()).filter_map(move |index| self.at(index))
    }
}
