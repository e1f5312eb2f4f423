//! A text, and the conversion between its byte offsets and the protocol's UTF-16 positions.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::{Position, TextEdit};

use crate::diagnostic::Span;

/// A text with LF line ends. Positions are the same with any other line ends.
pub(super) struct Document {
    pub text: Arc<str>,
    line_starts: Vec<usize>,
}

impl Document {
    pub(super) fn new(text: Arc<str>) -> Document {
        let after_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Document { line_starts: std::iter::once(0).chain(after_ends).collect(), text }
    }

    /// The line without its end. Past the last line, the end of the text.
    fn line(&self, index: usize) -> Range<usize> {
        let start = |index: usize| self.line_starts.get(index).copied();
        let end = start(index.saturating_add(1)).map_or(self.text.len(), |next| next - 1);
        start(index).unwrap_or(end)..end
    }

    /// A position past the end of its line, or inside a character, moves back.
    pub(super) fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line as usize), 0);
        let beyond = self.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        beyond.map_or(line.end, |(at, _)| line.start + at)
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..offset];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, character: units as u32 }
    }

    pub(super) fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.position(range.start), end: self.position(range.end) }
    }

    pub(super) fn edit(&self, range: &Range<usize>, new_text: impl Into<String>) -> TextEdit {
        TextEdit { range: self.range(range), new_text: new_text.into() }
    }

    /// The bytes that a diagnostic points at.
    pub(super) fn bytes_of(&self, span: &Span) -> Range<usize> {
        let skip = |from: usize, characters: u32| {
            let next = self.text[from..].char_indices().nth(characters as usize);
            next.map_or(self.text.len(), |(at, _)| from + at)
        };
        let line = self.line(span.line.saturating_sub(1) as usize);
        let start = skip(line.start, span.column.saturating_sub(1));
        start..skip(start, span.length)
    }

    pub(super) fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line_starts.partition_point(|start| *start <= offset) - 1]
    }

    /// The `//` comments on the lines directly above this offset.
    pub(super) fn comment_above(&self, offset: usize) -> &str {
        let before = &self.text[..self.line_start(offset)];
        let lines = before.split_inclusive('\n').rev();
        let comments = lines.take_while(|line| line.trim_start().starts_with("//"));
        &before[before.len() - comments.map(str::len).sum::<usize>()..]
    }
}
