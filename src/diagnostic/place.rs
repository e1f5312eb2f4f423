//! Source locations, interned so that storing one in every compiled term is cheap.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, v2};

/// A range of text that starts on one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Span {
    /// The file's name as the user would write it.
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// In characters. It may run past the end of the line.
    pub length: u32,
}

/// A stretch of text in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name as messages show it. For a file on disk, it is a path from the working
    /// directory.
    pub file: String,
    /// The line on which the text starts, from 1.
    pub line: u32,
    /// The column at which it starts, in characters from 1.
    pub column: u32,
    /// Its length in characters. It may run past the end of the line.
    pub length: u32,
}

/// A four-byte handle to an interned [`Span`]. Its number is valid only within this process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place(NonZeroU32);

#[derive(Default)]
struct Table {
    spans: IndexSet<Span, FxBuildHasher>,
    /// For each span, how often some [`Places`] holds it, or else [`FOR_EVER`].
    holders: Vec<u32>,
    /// The indexes that nothing holds, which new spans take over.
    free: BTreeSet<usize>,
}

const FOR_EVER: u32 = u32::MAX;

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(RwLock::default);

thread_local! {
    static COLLECTED: RefCell<Option<Vec<usize>>> = const { RefCell::new(None) };
}

/// Keeps places valid until it is dropped. Any place made outside [`Places::collect`] lasts as long
/// as the process. A place that outlives its holders may come to stand for another span.
pub(crate) struct Places(Vec<usize>);

impl Places {
    /// Holds the places that `work` makes on this thread.
    pub(crate) fn collect<T>(work: impl FnOnce() -> T) -> (T, Places) {
        let outer = COLLECTED.replace(Some(Vec::new()));
        let result = catch_unwind(AssertUnwindSafe(work));
        let places = Places(COLLECTED.replace(outer).unwrap_or_default());
        (result.unwrap_or_else(|panic| resume_unwind(panic)), places)
    }
}

impl Drop for Places {
    fn drop(&mut self) {
        let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
        let Table { holders, free, .. } = &mut *table;
        for &index in &self.0 {
            holders[index] -= u32::from(holders[index] != FOR_EVER);
            free.extend((holders[index] == 0).then_some(index));
        }
    }
}

impl Table {
    fn intern(&mut self, span: Span) -> usize {
        let Some(&unused) = self.free.first() else {
            let index = self.spans.insert_full(span).0;
            self.holders.resize(self.spans.len(), 0);
            return index;
        };
        // This fails if the span is there already, and then gives its index.
        let index = self.spans.replace_index(unused, span).map_or_else(|(at, _)| at, |_| unused);
        self.free.remove(&index);
        index
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Place {
        // The built-in libraries never change, and statics hold terms of theirs.
        let is_built_in = span.file.starts_with("<stdlib>");
        let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
        let index = table.intern(span);
        table.holders[index] = COLLECTED.with_borrow_mut(|collected| match collected {
            Some(indexes) if !is_built_in => {
                indexes.push(index);
                table.holders[index].saturating_add(1)
            }
            _ => FOR_EVER,
        });
        Place(NonZeroU32::MIN.saturating_add(index as u32))
    }
}

impl From<Place> for Span {
    fn from(place: Place) -> Span {
        place.span()
    }
}

impl Place {
    pub(crate) fn location(self) -> Location {
        let Span { file, line, column, length } = self.span();
        Location { file: file.to_string(), line, column, length }
    }

    pub(crate) fn span(self) -> Span {
        let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
        table.spans[self.0.get() as usize - 1].clone()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Span { file, line, column, .. } = self.span();
        write!(f, "{file}:{line}:{column}")
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The serde form of a place. Worlds' stored states hold its tag, so the one variant must stay.
#[derive(Serialize, Deserialize)]
enum Tagged {
    New(Span),
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Tagged::New(self.span()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Place, D::Error> {
        Tagged::deserialize(deserializer).map(|Tagged::New(span)| span.into())
    }
}

impl Place {
    pub(crate) fn load_table(rows: &[v2::Place], into: &mut Importer) -> Checked {
        into.load(rows, |&v2::Place { ref file, line, column, length }, _| {
            Ok(Place::from(Span { file: file.clone(), line, column, length }))
        })
    }
}

impl Stored<v2::PlaceId> for Place {
    fn to_stored(&self, to: &mut Exporter) -> v2::PlaceId {
        to.share(Identity::Place(self.0.get()), |_| {
            let Span { file, line, column, length } = self.span();
            v2::Place { file, line, column, length }
        })
    }

    fn from_stored(stored: &v2::PlaceId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}
