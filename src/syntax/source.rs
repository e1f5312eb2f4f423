//! A text being parsed, and the way from byte offsets in it to places and diagnostics.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pairs;

use super::grammar::{Grammar, Rule};
use crate::diagnostic::{Diagnostic, Place, Span};

/// A mistake, before it is tied to a file.
pub(super) struct Problem {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub(super) fn new(range: Range<usize>, message: impl Into<String>) -> Problem {
        Problem { range, message: message.into(), help: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }
}

/// How far the grammar got, and what it would have taken there.
pub(super) struct Stop {
    pub at: usize,
    pub expected: Vec<Rule>,
}

pub(super) struct Source<'a> {
    name: Arc<str>,
    pub text: &'a str,
    index: OnceLock<Index>,
}

/// Finds lines and columns by binary search, so that one very long line is no slower.
#[derive(Default)]
struct Index {
    newlines: Vec<usize>,
    /// The bytes that do not start a character.
    continuations: Vec<usize>,
}

impl Index {
    fn new(text: &str) -> Index {
        let mut index = Index::default();
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'\n' => index.newlines.push(at),
                0x80..0xc0 => index.continuations.push(at),
                _ => {}
            }
        }
        index
    }

    fn characters(&self, range: Range<usize>) -> u32 {
        let before = |end: usize| end - self.continuations.partition_point(|&at| at < end);
        (before(range.end) - before(range.start)) as u32
    }
}

impl<'a> Source<'a> {
    pub(super) fn new(name: &str, text: &'a str) -> Source<'a> {
        Source { name: name.into(), text, index: OnceLock::new() }
    }

    /// Runs the grammar on part of the text. The offsets of the pairs count from that part.
    pub(super) fn recognise(
        &self,
        rule: Rule,
        part: Range<usize>,
    ) -> Result<Pairs<'a, Rule>, Stop> {
        Grammar::parse(rule, &self.text[part.clone()]).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let expected = match error.variant {
                ErrorVariant::ParsingError { positives, .. } => positives,
                ErrorVariant::CustomError { .. } => Vec::new(),
            };
            Stop { at: part.start + at, expected }
        })
    }

    pub(super) fn place(&self, range: Range<usize>) -> Place {
        let index = self.index.get_or_init(|| Index::new(self.text));
        let line = index.newlines.partition_point(|&at| at < range.start);
        let line_start = line.checked_sub(1).map_or(0, |above| index.newlines[above] + 1);
        Place::from(Span {
            file: self.name.clone(),
            line: line as u32 + 1,
            column: index.characters(line_start..range.start) + 1,
            length: index.characters(range),
        })
    }

    pub(super) fn error(&self, problem: Problem) -> Diagnostic {
        self.locate(Diagnostic::error(&problem.message), problem)
    }

    pub(super) fn warning(&self, problem: Problem) -> Diagnostic {
        self.locate(Diagnostic::warning(&problem.message), problem)
    }

    fn locate(&self, diagnostic: Diagnostic, problem: Problem) -> Diagnostic {
        let located = diagnostic.at(self.place(problem.range)).quoting(self.text);
        problem.help.into_iter().fold(located, Diagnostic::help)
    }
}
