//! A text being parsed, and the conversion of its byte offsets to locations and diagnostics.

use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pairs;

use super::grammar::{Grammar, Rule};
use crate::diagnostic::{Diagnostic, Place};
use crate::source::Lines;

/// A syntax error that is not yet attached to a file.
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

/// Where parsing failed, and what the grammar expected there.
pub(super) struct Stop {
    pub at: usize,
    pub expected: Vec<Rule>,
}

pub(super) struct Source<'a> {
    pub text: &'a str,
    lines: Lines<'a>,
}

impl<'a> Source<'a> {
    pub(super) fn new(name: &str, text: &'a str) -> Source<'a> {
        Source { text, lines: Lines::new(name, text) }
    }

    /// Runs the grammar on part of the text. The pairs' offsets are relative to that part.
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
        self.lines.place(range)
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
