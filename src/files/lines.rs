//! From byte offsets in a text to places.

use std::ops::Range;

use super::SourceFile;
use crate::diagnostic::{Place, Span};

/// A file with the offsets at which its lines start.
pub(crate) struct Lines<'a> {
    pub file: &'a SourceFile,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(file: &'a SourceFile) -> Lines<'a> {
        let later = file.text.match_indices('\n').map(|(at, _)| at + 1);
        Lines { file, starts: std::iter::once(0).chain(later).collect() }
    }

    pub(crate) fn place(&self, bytes: Range<usize>) -> Place {
        let count = |bytes| self.file.text.get(bytes).map_or(0, |text: &str| text.chars().count());
        let line = self.starts.partition_point(|start| *start <= bytes.start);
        Place::from(Span {
            file: self.file.name.clone(),
            line: line as u32,
            column: count(self.starts[line - 1]..bytes.start) as u32 + 1,
            length: count(bytes).max(1) as u32,
        })
    }
}
