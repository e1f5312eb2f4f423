//! A belief base's tables by predicate. Empty ones are dropped now and then.
//!
//! Agents that start from the same source share one map. Each keeps the first few tables that it
//! changes in a list of its own, so that it need not copy the map.

use std::ops::{Deref, DerefMut};

use thin_vec::ThinVec;
use triomphe::Arc;

use super::table::Table;
use crate::logic::PredicateMap;
use crate::term::Predicate;

/// With fewer tables than this, the empty ones are kept to be used again.
const FEW_TABLES: usize = 100;
/// Up to this many tables, scanning is quicker than hashing.
const MOST_RECENT: usize = 6;

#[derive(Clone, Default)]
pub(super) struct Tables {
    /// Each of these hides any table of its predicate in `shared`.
    recent: Recent,
    shared: Arc<Map>,
}

type Entry = (Predicate, Arc<Table>);

/// A vector that takes no more room than the one entry that it can hold inline.
#[derive(Clone)]
enum Recent {
    One(Entry),
    Other(ThinVec<Entry>),
}

impl Default for Recent {
    fn default() -> Recent {
        Recent::Other(ThinVec::new())
    }
}

impl Recent {
    fn push(&mut self, entry: Entry) {
        *self = match std::mem::take(self) {
            Recent::One(first) => Recent::Other([first, entry].into()),
            Recent::Other(none) if none.is_empty() => Recent::One(entry),
            Recent::Other(mut entries) => {
                entries.push(entry);
                Recent::Other(entries)
            }
        };
    }
}

impl Deref for Recent {
    type Target = [Entry];

    #[inline(always)]
    fn deref(&self) -> &[Entry] {
        match self {
            Recent::One(only) => std::slice::from_ref(only),
            Recent::Other(entries) => entries,
        }
    }
}

impl DerefMut for Recent {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Entry] {
        match self {
            Recent::One(only) => std::slice::from_mut(only),
            Recent::Other(entries) => entries,
        }
    }
}

// Each agent of a large population that has changed a belief has one of these.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Tables>() <= 40);

#[derive(Clone, Default)]
struct Map {
    by_predicate: PredicateMap<Arc<Table>>,
    /// How many tables the last sweep for empty ones left.
    swept: usize,
    /// Invariant: no dropped table gave out a position beyond this one. New tables start from it,
    /// so an open search cannot tell whether a table was dropped.
    last_order: i64,
}

impl Tables {
    fn position(&self, predicate: &Predicate) -> Option<usize> {
        self.recent.iter().position(|(key, _)| key == predicate)
    }

    #[inline(always)]
    pub(super) fn get(&self, predicate: &Predicate) -> Option<&Arc<Table>> {
        match self.recent.iter().find(|(key, _)| key == predicate) {
            Some((_, table)) => Some(table),
            None => self.shared.by_predicate.get(predicate),
        }
    }

    /// In no particular order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Predicate, &Arc<Table>)> {
        let shown = self.shared.by_predicate.iter().filter(|(key, _)| self.position(key).is_none());
        self.recent.iter().map(|(key, table)| (key, table)).chain(shown)
    }

    /// The predicate's table, which is made if there is none.
    #[inline(always)]
    pub(super) fn entry(&mut self, predicate: &Predicate) -> &mut Arc<Table> {
        for (at, (key, _)) in self.recent.iter().enumerate() {
            if key == predicate {
                return &mut self.recent[at].1;
            }
        }
        self.other_entry(*predicate)
    }

    #[inline(never)]
    fn other_entry(&mut self, predicate: Predicate) -> &mut Arc<Table> {
        let last_order = self.shared.last_order;
        let new = || Arc::new(Table::beyond(last_order));
        let at = self.recent.len();
        if at < MOST_RECENT {
            let table = match Arc::get_mut(&mut self.shared) {
                Some(map) => map.by_predicate.remove(&predicate),
                None => self.shared.by_predicate.get(&predicate).cloned(),
            };
            self.recent.push((predicate, table.unwrap_or_else(new)));
            return &mut self.recent[at].1;
        }
        let map = Arc::make_mut(&mut self.shared);
        // A sweep comes only after as many new tables as the last one left.
        if map.by_predicate.len() >= FEW_TABLES.max(2 * map.swept) {
            map.drop_empty_tables();
        }
        map.by_predicate.get_or_insert_with(predicate, || Arc::new(Table::beyond(map.last_order)))
    }

    /// Moves every table to the map, which copies of these tables will share.
    pub(super) fn consolidate(&mut self) {
        if !self.recent.is_empty() {
            Arc::make_mut(&mut self.shared)
                .by_predicate
                .extend(std::mem::take(&mut self.recent).iter().cloned());
        }
    }
}

impl Map {
    #[cold]
    fn drop_empty_tables(&mut self) {
        // One table with the furthest position stays, so that a checkpoint need not store it.
        let furthest = self.by_predicate.iter().map(|(key, it)| (it.last_order(), *key)).max();
        let Some((last_order, kept)) = furthest else { return };
        self.last_order = self.last_order.max(last_order);
        self.by_predicate.retain(|key, table| table.len() > 0 || *key == kept);
        self.swept = self.by_predicate.len();
    }
}

impl FromIterator<(Predicate, Arc<Table>)> for Tables {
    fn from_iter<I: IntoIterator<Item = (Predicate, Arc<Table>)>>(tables: I) -> Tables {
        let mut map = Map::default();
        map.by_predicate.extend(tables);
        map.last_order = map.by_predicate.iter().map(|(_, it)| it.last_order()).max().unwrap_or(0);
        Tables { recent: Recent::default(), shared: Arc::new(map) }
    }
}
