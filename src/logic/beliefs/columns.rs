//! The indexes of a table of middling size: for each key, one byte of each entry's hash.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::belief::Belief;
use super::key::{Key, WILD};
use super::table::FEW_ENTRIES;
use crate::term::{Symbol, Term};

/// Each column slows every write, so further keys use the best existing one.
const MOST_COLUMNS: usize = 4;

#[derive(Clone)]
struct Column {
    key: Key,
    /// In the order of the entries.
    tags: Vec<u8>,
}

/// A column is built on first use, even by a reader that shares the table. Results do not depend on
/// which exist.
#[derive(Clone, Default)]
pub(super) struct Columns([OnceLock<Column>; MOST_COLUMNS]);

const WILD_TAG: u8 = WILD as u8;

#[inline(always)]
fn tag(hash: u64) -> u8 {
    (hash >> 56) as u8 | (hash & 1) as u8
}

impl Columns {
    fn built(&mut self) -> impl Iterator<Item = &mut Column> {
        self.0.iter_mut().map_while(OnceLock::get_mut)
    }

    #[inline(never)]
    pub(super) fn insert(&mut self, at: usize, belief: &Belief) {
        self.built().for_each(|Column { key, tags }| tags.insert(at, tag(key.hash_belief(belief))));
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.built().for_each(|column| _ = column.tags.remove(at));
    }

    pub(super) fn update(&mut self, at: usize, belief: &Belief) {
        self.built().for_each(|Column { key, tags }| tags[at] = tag(key.hash_belief(belief)));
    }

    #[inline(always)]
    fn column(&self, key: &Key, entries: &[Belief]) -> Option<&Column> {
        let build = || {
            let tags = entries.iter().map(|entry| tag(key.hash_belief(entry)));
            Column { key: key.clone(), tags: tags.collect() }
        };
        let mut built = self.0.iter().map(|slot| slot.get_or_init(build));
        built.find(|column| column.key == *key).or_else(|| {
            let all = self.0.iter().filter_map(OnceLock::get);
            all.filter(|column| column.key.is_within(key)).max_by_key(|column| column.key.len())
        })
    }

    pub(super) fn scan<'a, T>(
        &self,
        entries: &'a [Belief],
        from: i64,
        args: &[Term],
        sender: Option<Symbol>,
        mut visit: impl FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let first =
            if from == i64::MIN { 0 } else { entries.partition_point(|it| it.order < from) };
        // Matching arithmetic can raise a fault, so then it shows which entries are visited: all of a
        // few, and otherwise those with the whole hash, as in a big table.
        let may_fault = args.iter().any(Term::awaits_calculation);
        let found = self.column_for(entries, args, sender);
        let Some((Column { key, tags }, hash)) =
            found.filter(|_| !may_fault || entries.len() > FEW_ENTRIES)
        else {
            return entries[first..].iter().try_for_each(visit);
        };
        memchr::memchr2_iter(tag(hash), WILD_TAG, &tags[first..]).try_for_each(|at| {
            let entry = &entries[first + at];
            if (may_fault || entry.compiled().is_some())
                && ![hash, WILD].contains(&key.hash_belief(entry))
            {
                return ControlFlow::Continue(());
            }
            visit(entry)
        })
    }

    /// The best column for a query, and the hash that it looks for.
    #[inline(never)]
    fn column_for(
        &self,
        entries: &[Belief],
        args: &[Term],
        sender: Option<Symbol>,
    ) -> Option<(&Column, u64)> {
        let column = self.column(&Key::of(args, sender)?, entries)?;
        Some((column, column.key.hash_query(args, sender)))
    }
}
