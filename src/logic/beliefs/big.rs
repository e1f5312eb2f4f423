//! The storage of a big table: persistent trees, with indexes and counts that are built on demand.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::belief::Belief;
use super::counts::{Count, Counts};
use super::key::{Key, Mask, WILD};
use crate::term::{Symbol, Term};

/// Each index slows every write, so further keys use the best existing index.
const MOST_INDEXES: usize = 6;
const MOST_COUNTS: usize = 4;

#[derive(Clone)]
struct Index {
    key: Key,
    /// Each entry's hash and position.
    entries: im::OrdSet<(u64, i64)>,
}

/// Indexes and counts are built on first use, even by readers that share the table. Results do not
/// depend on which exist.
#[derive(Clone, Default)]
pub(super) struct Big {
    entries: im::OrdMap<i64, Belief>,
    indexes: [OnceLock<Index>; MOST_INDEXES],
    counts: [OnceLock<Box<Counts>>; MOST_COUNTS],
}

impl Big {
    pub(super) fn entries(&self) -> &im::OrdMap<i64, Belief> {
        &self.entries
    }

    fn index(&self, key: &Key) -> Option<&Index> {
        let build = || {
            let entries = self.entries.values().map(|entry| (key.hash_belief(entry), entry.order));
            Index { key: key.clone(), entries: entries.collect() }
        };
        let mut built = self.indexes.iter().map(|slot| slot.get_or_init(build));
        built.find(|index| index.key == *key).or_else(|| {
            let all = self.indexes.iter().filter_map(OnceLock::get);
            all.filter(|index| index.key.is_within(key)).max_by_key(|index| index.key.len())
        })
    }

    /// How many entries have these values for the arguments in `mask`, if counts can tell.
    pub(super) fn count(&self, mask: Mask, args: &[Term]) -> Option<Count> {
        let build = || Box::new(Counts::of(mask, self.entries.values()));
        let mut built = self.counts.iter().map(|slot| slot.get_or_init(build));
        built.find(|counts| counts.mask() == mask)?.get(args)
    }

    pub(super) fn insert(&mut self, belief: Belief) {
        for index in self.indexes.iter_mut().map_while(OnceLock::get_mut) {
            index.entries.insert((index.key.hash_belief(&belief), belief.order));
        }
        self.counts.iter_mut().map_while(OnceLock::get_mut).for_each(|it| it.add(&belief));
        self.entries.insert(belief.order, belief);
    }

    pub(super) fn remove(&mut self, order: i64) -> Option<Belief> {
        let belief = self.entries.remove(&order)?;
        for index in self.indexes.iter_mut().map_while(OnceLock::get_mut) {
            index.entries.remove(&(index.key.hash_belief(&belief), order));
        }
        self.counts.iter_mut().map_while(OnceLock::get_mut).for_each(|it| it.subtract(&belief));
        Some(belief)
    }

    /// Changes an entry's annotations in place.
    pub(super) fn update<T>(
        &mut self,
        order: i64,
        change: impl FnOnce(&mut Belief) -> T,
    ) -> Option<T> {
        let belief = self.entries.get_mut(&order)?;
        let old_sender = Key::SENDER.hash_belief(belief);
        self.counts.iter_mut().map_while(OnceLock::get_mut).for_each(|it| it.subtract(belief));
        let result = change(belief);
        self.counts.iter_mut().map_while(OnceLock::get_mut).for_each(|it| it.add(belief));
        let mut indexes = self.indexes.iter_mut().map_while(OnceLock::get_mut);
        if let Some(index) = indexes.find(|index| index.key.is_sender()) {
            index.entries.remove(&(old_sender, order));
            index.entries.insert((index.key.hash_belief(belief), order));
        }
        Some(result)
    }

    pub(super) fn scan<'a, T>(
        &'a self,
        from: i64,
        args: &[Term],
        sender: Option<Symbol>,
        visit: &mut dyn FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Some(index) = Key::of(args, sender).and_then(|key| self.index(&key)) else {
            return self.entries.range(from..).try_for_each(|(_, belief)| visit(belief));
        };
        let orders =
            |hash| index.entries.range((hash, from)..=(hash, i64::MAX)).map(|(_, order)| *order);
        let has_wild = index.entries.get_min().is_some_and(|(hash, _)| *hash == WILD);
        let mut exact = orders(index.key.hash_query(args, sender)).peekable();
        let mut wild = has_wild.then(|| orders(WILD)).into_iter().flatten().peekable();
        loop {
            let earlier_wild = wild.next_if(|wild| exact.peek().is_none_or(|exact| wild < exact));
            let Some(order) = earlier_wild.or_else(|| exact.next()) else {
                return ControlFlow::Continue(());
            };
            self.entries.get(&order).map_or(ControlFlow::Continue(()), &mut *visit)?;
        }
    }
}
