//! Converts byte offsets in a text to source locations.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Place, Span};

/// A named text, which is indexed when a location in it is first requested.
pub(crate) struct Lines<'a> {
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

impl<'a> Lines<'a> {
    pub(crate) fn new(name: &str, text: &'a str) -> Lines<'a> {
        Lines { name: name.into(), text, index: OnceLock::new() }
    }

    pub(crate) fn place(&self, range: Range<usize>) -> Place {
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
}
