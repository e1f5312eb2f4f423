//! Writes tokens and comments, with the space that the layout asks for between them.

use std::ops::Range;

/// Columns are compared only between lines that are shorter than this, in bytes.
const LONGEST_ROW: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Line {
    /// The token starts a line if it did.
    Kept,
    /// It follows the token before, unless a comment is in the way.
    Joined,
    Broken,
}

/// What happens to several spaces before a token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Padding {
    Dropped,
    /// They stay if they line the token up with the line above or below.
    InColumns,
    Kept,
}

/// The space before a token.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub line: Line,
    /// If the token does not start a line.
    pub spaces: usize,
    pub padding: Padding,
    /// If it does.
    pub indent: usize,
    /// How much further in the comments on the lines above it are.
    pub comments_inset: usize,
}

impl Gap {
    pub(super) fn new(line: Line, spaces: usize, indent: usize) -> Gap {
        Gap { line, spaces, padding: Padding::Dropped, indent, comments_inset: 0 }
    }
}

/// Where a token was written.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub column: usize,
    pub starts_line: bool,
}

pub(super) struct Printer<'a> {
    source: &'a str,
    out: String,
    /// The end of the source that has been written.
    read: usize,
    /// The comments since the last token.
    comments: Vec<Range<usize>>,
    column: usize,
    /// The column from which a bracket that ends this line indents its contents.
    pub margin: usize,
}

fn width(text: &str) -> usize {
    text.chars().count()
}

impl<'a> Printer<'a> {
    pub(super) fn new(source: &'a str) -> Printer<'a> {
        let out = String::with_capacity(source.len());
        Printer { source, out, read: 0, comments: Vec::new(), column: 0, margin: 0 }
    }

    pub(super) fn finish(mut self) -> String {
        self.write_comments(Gap::new(Line::Broken, 1, 0));
        self.out.extend((!self.out.is_empty()).then_some('\n'));
        self.out
    }

    pub(super) fn comment(&mut self, range: Range<usize>) {
        self.comments.push(range);
    }

    /// Whether the source has a line break within this range.
    pub(super) fn breaks(&self, range: Range<usize>) -> bool {
        self.source[range].contains('\n')
    }

    pub(super) fn token(&mut self, range: Range<usize>, gap: Gap) -> Spot {
        let has_comments = !self.comments.is_empty();
        let comment_starts_line = self.write_comments(gap);
        let space = &self.source[self.read..range.start];
        let starts_line = match gap.line {
            Line::Joined if !has_comments => false,
            Line::Broken if !comment_starts_line => true,
            _ => space.contains('\n'),
        };
        let is_kept = match gap.padding {
            Padding::InColumns => space.len() > 1 && self.is_in_column(&range),
            padding => padding == Padding::Kept,
        };
        match starts_line {
            true => self.new_line(space, gap.indent),
            false if is_kept => self.pad(space),
            false if has_comments && !space.is_empty() => self.pad(" "),
            false => self.write(&" ".repeat(gap.spaces)),
        }
        let column = self.column;
        self.copy(range);
        Spot { column, starts_line }
    }

    /// Returns whether one of them starts a line.
    fn write_comments(&mut self, gap: Gap) -> bool {
        // The columns, in the source and here, of a comment that follows code.
        let (mut beside, mut starts_line) = (None, false);
        for range in std::mem::take(&mut self.comments) {
            let space = &self.source[self.read..range.start];
            if space.contains('\n') || self.out.is_empty() {
                let column = self.source_column(range.start);
                beside = beside.filter(|(old, _)| Some(*old) == column);
                self.new_line(space, beside.map_or(gap.indent + gap.comments_inset, |it| it.1));
                starts_line = true;
            } else {
                let is_inline = self.source[range.clone()].starts_with("/*");
                if !(is_inline && space.is_empty() && self.out.ends_with(['(', '['])) {
                    self.pad(space);
                }
                beside = self.source_column(range.start).map(|old| (old, self.column));
            }
            self.write(self.source[range.clone()].trim_end());
            self.read = range.end;
        }
        starts_line
    }

    /// Of the blank lines in `space`, one stays.
    fn new_line(&mut self, space: &str, indent: usize) {
        if !self.out.is_empty() {
            self.write(if space.matches('\n').nth(1).is_some() { "\n\n" } else { "\n" });
        }
        self.write(&" ".repeat(indent));
        self.margin = indent;
    }

    /// Writes the spaces as they are, or one in place of anything else.
    fn pad(&mut self, space: &str) {
        let is_plain = !space.is_empty() && space.bytes().all(|byte| byte == b' ');
        self.write(if is_plain { space } else { " " });
    }

    fn copy(&mut self, range: Range<usize>) {
        self.read = range.end;
        self.write(&self.source[range]);
    }

    fn write(&mut self, text: &str) {
        self.out += text;
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => width(last),
            None => self.column + width(text),
        };
    }

    /// The start of the source's line at this offset, unless it is far off.
    fn line_start(&self, at: usize) -> Option<usize> {
        let from = at.saturating_sub(LONGEST_ROW);
        let newline = memchr::memrchr(b'\n', &self.source.as_bytes()[from..at]);
        newline.map(|newline| from + newline + 1).or((from == 0).then_some(0))
    }

    fn source_column(&self, at: usize) -> Option<usize> {
        Some(width(&self.source[self.line_start(at)?..at]))
    }

    /// Whether the line above or below has the same arrow at this token's column, an item that
    /// starts there, or a number that ends where this one does.
    fn is_in_column(&self, token: &Range<usize>) -> bool {
        let Some(start) = self.line_start(token.start) else { return false };
        let (column, text) = (width(&self.source[start..token.start]), &self.source[token.clone()]);
        let above = start.checked_sub(1).and_then(|end| self.line_start(end));
        let ahead = self.source[token.end..].bytes().take(LONGEST_ROW).position(|it| it == b'\n');
        let split = |line: usize, column: usize| {
            let line = &self.source[line..];
            let mut characters = line.char_indices().take_while(|(_, it)| *it != '\n');
            characters.nth(column).map(|(at, _)| line.split_at(at))
        };
        let is_digit = |it: char| it.is_ascii_digit();
        above.into_iter().chain(ahead.map(|length| token.end + length + 1)).any(|line| {
            let starts = split(line, column).is_some_and(|(before, after)| match text {
                "<-" | ":-" | ":" | "<:" => after.starts_with(text),
                _ => before.trim_end().ends_with(',') && !after.starts_with(' '),
            });
            let ends = split(line, column + width(text)).is_some_and(|(before, after)| {
                before.ends_with(is_digit) && after.starts_with([',', ')', ']'])
            });
            starts || ends && text.starts_with(is_digit)
        })
    }
}
