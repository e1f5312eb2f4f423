//! A belief base's tables by predicate. Empty ones are dropped now and then.

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::table::Table;
use crate::term::Predicate;

/// With fewer tables than this, the empty ones are kept to be used again.
const FEW_TABLES: usize = 100;

#[derive(Clone, Default)]
pub(super) struct Tables {
    by_predicate: FxHashMap<Predicate, Arc<Table>>,
    /// Invariant: no dropped table gave out a position beyond this one. New tables start from it,
    /// so an open search cannot tell whether a table was dropped.
    last_order: i64,
}

impl Tables {
    #[inline(always)]
    pub(super) fn get(&self, predicate: &Predicate) -> Option<&Arc<Table>> {
        self.by_predicate.get(predicate)
    }

    /// In no particular order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Predicate, &Arc<Table>)> {
        self.by_predicate.iter()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, predicate: Predicate) -> &mut Table {
        let count = self.by_predicate.len();
        if count >= FEW_TABLES && count == self.by_predicate.capacity() {
            self.drop_empty_tables();
        }
        let new = || Arc::new(Table::beyond(self.last_order));
        Arc::make_mut(self.by_predicate.entry(predicate).or_insert_with(new))
    }

    #[inline]
    pub(super) fn existing_mut(&mut self, predicate: &Predicate) -> Option<&mut Table> {
        self.by_predicate.get_mut(predicate).map(Arc::make_mut)
    }

    pub(super) fn insert(&mut self, predicate: Predicate, table: Arc<Table>) {
        self.by_predicate.insert(predicate, table);
    }

    #[cold]
    fn drop_empty_tables(&mut self) {
        // One table with the furthest position stays, so that a checkpoint need not store it.
        let furthest = self.iter().map(|(key, table)| (table.last_order(), *key)).max();
        let Some((last_order, kept)) = furthest else { return };
        self.last_order = last_order;
        self.by_predicate.retain(|key, table| table.len() > 0 || *key == kept);
        // The next sweep comes only after as many new tables as this one has left.
        self.by_predicate.reserve(self.by_predicate.len());
    }
}

impl FromIterator<(Predicate, Arc<Table>)> for Tables {
    fn from_iter<I: IntoIterator<Item = (Predicate, Arc<Table>)>>(tables: I) -> Tables {
        let by_predicate: FxHashMap<_, _> = tables.into_iter().collect();
        let last_order = by_predicate.values().map(|table| table.last_order()).max().unwrap_or(0);
        Tables { by_predicate, last_order }
    }
}
