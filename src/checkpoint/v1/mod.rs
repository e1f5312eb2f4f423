//! The reader of version 1, which gives the same state as version 2. It is frozen.
//!
//! Version 1 is postcard: it has no names, so the order in which these functions read is the
//! format. Rust evaluates the fields of a struct expression in the order written, and they are
//! written here in the order stored. What version 2 works out again is read and dropped.

mod agent;
mod backrefs;
mod run;

use serde::Deserialize;

use super::v2::{Checkpoint, Tables, TermId};
use super::{Checked, ensure};

pub(super) fn read(state: &[u8]) -> Checked<Checkpoint> {
    let mut reader = Reader { rest: state, tables: Tables::default(), nodes: Vec::new() };
    let checkpoint = reader.run().and_then(|checkpoint| {
        ensure(reader.rest.is_empty(), "it goes on after its end")?;
        Ok(checkpoint)
    });
    let offset = state.len() - reader.rest.len();
    checkpoint.map_err(|problem| format!("{problem}, at byte {offset} of the state"))
}

struct Reader<'a> {
    rest: &'a [u8],
    tables: Tables,
    /// The lists and compound terms so far, which are the terms that can be referred to.
    nodes: Vec<TermId>,
}

impl<'a> Reader<'a> {
    /// A number, a truth value or a text, or a tuple or option of those.
    fn plain<T: Deserialize<'a>>(&mut self) -> Checked<T> {
        let (value, rest) = postcard::take_from_bytes(self.rest)
            .map_err(|_| "a value is malformed or cut short")?;
        self.rest = rest;
        Ok(value)
    }

    fn text<T: From<&'a str>>(&mut self) -> Checked<T> {
        self.plain::<&str>().map(T::from)
    }

    /// A `usize` that counts steps or instructions.
    fn count(&mut self) -> Checked<u32> {
        u32::try_from(self.plain::<u64>()?).map_err(|_| "a count is too large".to_owned())
    }

    /// The index of a variant, of an enum that has this many.
    fn variant(&mut self, variants: u32) -> Checked<u32> {
        let index = self.plain()?;
        ensure(index < variants, "a value is of an unknown kind")?;
        Ok(index)
    }

    fn option<T>(&mut self, read: fn(&mut Self) -> Checked<T>) -> Checked<Option<T>> {
        self.plain::<bool>()?.then(|| read(self)).transpose()
    }

    /// The length of a sequence or a map. Every item takes at least a byte.
    fn length(&mut self) -> Checked<u64> {
        let length = self.plain()?;
        ensure(length <= self.rest.len() as u64, "a list is longer than the file")?;
        Ok(length)
    }

    /// A sequence, a set, or a map as its pairs. The stated length is not trusted for
    /// preallocation.
    fn list<T>(&mut self, read: fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.length()? {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Skips a list.
    fn skip(&mut self, read: fn(&mut Self) -> Checked) -> Checked {
        self.list(read).map(drop)
    }
}
