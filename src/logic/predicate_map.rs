//! A map from predicates, for the look-ups that each event and each literal of a query makes.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::term::Predicate;

const BUCKETS: usize = 64;
/// The hint of a bucket that no key has ever fallen into.
const UNUSED: u8 = u8::MAX;

/// A program has few predicates, so most are found at the position that their bucket hints at, which
/// takes a third of the time of a hash table.
#[derive(Clone)]
pub(crate) struct PredicateMap<V> {
    entries: IndexMap<Predicate, V, FxBuildHasher>,
    /// A hint may be wrong or out of date.
    hints: [u8; BUCKETS],
}

impl<V> Default for PredicateMap<V> {
    fn default() -> PredicateMap<V> {
        PredicateMap { entries: IndexMap::default(), hints: [UNUSED; BUCKETS] }
    }
}

#[inline(always)]
fn bucket(key: &Predicate) -> usize {
    ((key.functor.text_hash() >> 58) as usize + key.arity as usize) % BUCKETS
}

fn hint(index: usize) -> u8 {
    index.min(usize::from(UNUSED - 1)) as u8
}

impl<V> PredicateMap<V> {
    #[inline(always)]
    pub(crate) fn get(&self, key: &Predicate) -> Option<&V> {
        let hint = self.hints[bucket(key)];
        match self.entries.get_index(hint.into()) {
            Some((found, value)) if found == key => Some(value),
            _ if hint == UNUSED => None,
            _ => self.search(*key),
        }
    }

    #[inline(never)]
    fn search(&self, key: Predicate) -> Option<&V> {
        self.entries.get(&key)
    }

    pub(crate) fn get_mut(&mut self, key: &Predicate) -> Option<&mut V> {
        self.entries.get_mut(key)
    }

    pub(crate) fn get_or_insert_with(&mut self, key: Predicate, new: impl FnOnce() -> V) -> &mut V {
        let entry = self.entries.entry(key);
        self.hints[bucket(&key)] = hint(entry.index());
        entry.or_insert_with(new)
    }

    fn insert(&mut self, key: Predicate, value: V) {
        let (index, _) = self.entries.insert_full(key, value);
        self.hints[bucket(&key)] = hint(index);
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Predicate, &mut V) -> bool) {
        self.entries.retain(keep);
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// In no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Predicate, &V)> {
        self.entries.iter()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&Predicate, &mut V)> {
        self.entries.iter_mut()
    }

    pub(crate) fn remove(&mut self, key: &Predicate) -> Option<V> {
        let (index, _, value) = self.entries.swap_remove_full(key)?;
        if let Some((moved, _)) = self.entries.get_index(index) {
            self.hints[bucket(moved)] = hint(index);
        }
        Some(value)
    }
}

impl<V> Extend<(Predicate, V)> for PredicateMap<V> {
    fn extend<I: IntoIterator<Item = (Predicate, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}
