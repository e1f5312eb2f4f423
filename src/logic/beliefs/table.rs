//! The facts and rules of one predicate, in query order.
//!
//! A table of one simple fact holds it inline, and a bigger one in a vector. A big one is a
//! persistent structure, so that snapshots are cheap. Beyond a few entries, a table gets an index for
//! each combination of arguments that queries bind.

use std::ops::ControlFlow;

use thin_vec::ThinVec;

use super::belief::{Belief, sender};
use super::big::Big;
use super::columns::Columns;
use crate::logic::{Base, Bindings, clashes};
use crate::term::{Annotations, Compound, Symbol, Term};

/// Up to this many simple facts, or entries of any kind, scanning is quicker than an index.
const FEW_FACTS: usize = 12;
pub(super) const FEW_ENTRIES: usize = 32;
/// Up to this many entries, moving them all is quicker than changing trees.
const LONGEST_LIST: usize = 256;

#[derive(Clone)]
enum Storage {
    Empty,
    /// A simple fact.
    One(Belief),
    List(List),
    /// With the number of entries that are not simple facts.
    Big(Box<Big>, u32),
}

#[derive(Clone, Default)]
struct List {
    entries: ThinVec<Belief>,
    /// Present unless there are only a few entries.
    columns: Option<Box<Columns>>,
    /// How many entries are not simple facts.
    detailed: u32,
}

impl List {
    fn of(entries: ThinVec<Belief>) -> List {
        let detailed = entries.iter().filter(|belief| !belief.is_simple()).count() as u32;
        let mut list = List { entries, columns: None, detailed };
        list.index_unless_short();
        list
    }

    #[inline(always)]
    fn index_unless_short(&mut self) {
        if self.entries.len() > if self.detailed == 0 { FEW_FACTS } else { FEW_ENTRIES } {
            self.columns.get_or_insert_default();
        }
    }

    #[inline(always)]
    fn position(&self, order: i64) -> Option<usize> {
        match self.columns {
            None => self.entries.iter().position(|entry| entry.order == order),
            Some(_) => self.entries.binary_search_by_key(&order, |entry| entry.order).ok(),
        }
    }
}

#[derive(Clone)]
pub(in crate::logic) struct Table {
    storage: Storage,
    /// Positions are never reused, at either end.
    next_order: i64,
}

// Each agent of a large population has a table for each predicate that it has changed.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Table>() <= 40);

impl Table {
    /// An empty table whose positions lie beyond `last_order`, at either end.
    pub(super) fn beyond(last_order: i64) -> Table {
        Table { storage: Storage::Empty, next_order: last_order }
    }

    /// A table of entries that have their positions already, in order.
    pub(super) fn restored(entries: Vec<Belief>, next_order: i64) -> Table {
        let storage = match &entries[..] {
            [only] if only.is_simple() => Storage::One(only.clone()),
            _ => Storage::List(List::of(entries.into())),
        };
        let mut table = Table { storage, next_order };
        if table.len() > LONGEST_LIST {
            table.make_big();
        }
        table
    }

    #[cold]
    fn make_big(&mut self) {
        let Storage::List(List { entries, detailed, .. }) = &mut self.storage else { return };
        let mut big = Box::<Big>::default();
        entries.drain(..).for_each(|belief| big.insert(belief));
        self.storage = Storage::Big(big, *detailed);
    }

    /// Moves an inline fact to a list.
    #[inline(never)]
    fn make_list(&mut self) {
        self.storage = match std::mem::replace(&mut self.storage, Storage::Empty) {
            Storage::Empty => Storage::List(List::default()),
            Storage::One(only) => Storage::List(List::of(ThinVec::from([only]))),
            other => other,
        };
    }

    /// The magnitude of the last position given out.
    pub(super) fn last_order(&self) -> i64 {
        self.next_order
    }

    pub(in crate::logic) fn len(&self) -> usize {
        self.big().map_or_else(|| self.listed().len(), |big| big.entries().len())
    }

    #[inline(always)]
    pub(in crate::logic) fn holds_only_simple_facts(&self) -> bool {
        !matches!(self.storage, Storage::List(List { detailed: 1.., .. }) | Storage::Big(_, 1..))
    }

    /// The entries, if there are too few for an index.
    #[inline(always)]
    pub(in crate::logic) fn small(&self) -> Option<&[Belief]> {
        match &self.storage {
            Storage::One(only) => Some(std::slice::from_ref(only)),
            Storage::List(List { entries, columns: None, .. }) => Some(entries),
            Storage::Empty => Some(&[]),
            _ => None,
        }
    }

    /// The only entry, if it is a simple fact that is stored inline.
    #[inline(always)]
    pub(in crate::logic) fn only_fact(&self) -> Option<&Belief> {
        if let Storage::One(only) = &self.storage { Some(only) } else { None }
    }

    /// The entries, unless the table is big.
    fn listed(&self) -> &[Belief] {
        match &self.storage {
            Storage::One(only) => std::slice::from_ref(only),
            Storage::List(list) => &list.entries,
            Storage::Empty | Storage::Big(..) => &[],
        }
    }

    pub(super) fn big(&self) -> Option<&Big> {
        if let Storage::Big(big, _) = &self.storage { Some(big) } else { None }
    }

    pub(in crate::logic) fn iter(&self) -> impl DoubleEndedIterator<Item = &Belief> {
        let big = self.big().map(|big| big.entries().values());
        self.listed().iter().chain(big.into_iter().flatten())
    }

    /// The entries that were added after the table's last position was `last_order`.
    pub(super) fn added_since(&self, last_order: i64) -> impl Iterator<Item = &Belief> {
        let front = self.iter().take_while(move |belief| belief.order < -last_order);
        front.chain(self.iter().rev().take_while(move |belief| belief.order > last_order))
    }

    /// Visits, in order from position `from`, a superset of the entries that unify with these
    /// arguments.
    #[inline]
    pub(in crate::logic) fn scan<'a, T>(
        &'a self,
        from: i64,
        args: &[Term],
        visit: impl FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> Option<T> {
        self.scan_by_sender(from, args, None, visit)
    }

    /// Like `scan`, but may skip entries whose source is not the sender.
    #[inline]
    pub(in crate::logic) fn scan_by_sender<'a, T>(
        &'a self,
        from: i64,
        args: &[Term],
        sender: Option<Symbol>,
        mut visit: impl FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> Option<T> {
        let flow = match &self.storage {
            Storage::Big(big, _) => big.scan(from, args, sender, &mut visit),
            Storage::List(List { entries, columns: Some(columns), .. }) => {
                columns.scan(entries, from, args, sender, visit)
            }
            _ => self.listed().iter().filter(|entry| entry.order >= from).try_for_each(visit),
        };
        flow.break_value()
    }

    /// The first entry from position `from` that may unify with the literal, and where to resume.
    #[inline(always)]
    pub(in crate::logic) fn candidate(
        &self,
        from: i64,
        literal: &Term,
        base: Base,
        bindings: &Bindings,
    ) -> Option<(&Belief, Option<i64>)> {
        let Some(entries) = self.small() else {
            return self.indexed_candidate(from, literal, base, bindings);
        };
        let (args, mut first) = (literal.args(), None);
        for entry in entries {
            let clashes = match entry.compiled() {
                _ if entry.order < from => true,
                Some(rule) => rule.parameters.clash(bindings, args, base),
                None => clashes(bindings, args, base, entry.head.args()),
            };
            if !clashes {
                match first {
                    Some(first) => return Some((first, Some(entry.order))),
                    None => first = Some(entry),
                }
            }
        }
        first.map(|only| (only, None))
    }

    #[inline(never)]
    fn indexed_candidate(
        &self,
        from: i64,
        literal: &Term,
        base: Base,
        bindings: &Bindings,
    ) -> Option<(&Belief, Option<i64>)> {
        let (args, sender) = (literal.args(), sender(literal, base, bindings));
        let resolved = bindings.view_all(args, base);
        let mut first = None;
        let next = self.scan_by_sender(from, &resolved, sender, |entry| match first {
            Some(_) => ControlFlow::Break(entry.order),
            None => {
                first =
                    Some(entry).filter(|entry| !clashes(bindings, args, base, entry.head.args()));
                ControlFlow::Continue(())
            }
        });
        first.map(|first| (first, next))
    }

    /// Gives an entry its position, and adds it.
    #[inline]
    pub(in crate::logic) fn push(&mut self, mut belief: Belief, at_front: bool) {
        self.next_order += 1;
        belief.order = if at_front { -self.next_order } else { self.next_order };
        let is_simple = belief.is_simple();
        match &self.storage {
            Storage::Empty if is_simple => {
                return std::mem::forget(std::mem::replace(
                    &mut self.storage,
                    Storage::One(belief),
                ));
            }
            Storage::Empty | Storage::One(_) => self.make_list(),
            Storage::List(list) if list.entries.len() >= LONGEST_LIST => self.make_big(),
            _ => {}
        }
        match &mut self.storage {
            Storage::List(list) => {
                let at = if at_front { 0 } else { list.entries.len() };
                list.columns.iter_mut().for_each(|columns| columns.insert(at, &belief));
                list.detailed += u32::from(!is_simple);
                list.entries.insert(at, belief);
                list.index_unless_short();
            }
            Storage::Big(big, detailed) => {
                *detailed += u32::from(!is_simple);
                big.insert(belief);
            }
            Storage::Empty | Storage::One(_) => unreachable!("it has been made a list"),
        }
    }

    /// Exchanges the first entry with a simple fact. Declines unless that is the same as removing
    /// the one and adding the other.
    #[inline(always)]
    pub(super) fn swap_first(&mut self, fact: &mut Compound) -> bool {
        let first = match &mut self.storage {
            Storage::One(only) => only,
            Storage::List(List { entries, columns: None, detailed: 0 }) => {
                match entries.split_first_mut() {
                    Some((first, others))
                        if others.iter().all(|it| it.head.args() != fact.args()) =>
                    {
                        first
                    }
                    _ => return false,
                }
            }
            _ => return false,
        };
        let Belief { order, head: Term::Compound(old), .. } = first else { return false };
        let is_own = matches!(
            (old.annotations(), fact.annotations()),
            (Annotations::Source(had), Annotations::Source(new)) if had == new
        );
        if is_own {
            self.next_order += 1;
            *order = -self.next_order;
            std::mem::swap(old, fact);
        }
        is_own
    }

    #[inline(always)]
    pub(in crate::logic) fn remove(&mut self, order: i64) -> Option<Belief> {
        match &mut self.storage {
            Storage::One(only) if only.order == order => {
                match std::mem::replace(&mut self.storage, Storage::Empty) {
                    Storage::One(only) => Some(only),
                    _ => None,
                }
            }
            Storage::Empty | Storage::One(_) => None,
            Storage::List(list) => {
                let at = list.position(order)?;
                let belief = list.entries.remove(at);
                if let Some(columns) = &mut list.columns {
                    columns.remove(at);
                    list.columns.take_if(|_| list.entries.len() <= FEW_FACTS / 3);
                }
                if list.detailed > 0 {
                    list.detailed -= u32::from(!belief.is_simple());
                }
                Some(belief)
            }
            Storage::Big(big, detailed) => {
                let belief = big.remove(order)?;
                *detailed -= u32::from(!belief.is_simple());
                if big.entries().len() <= LONGEST_LIST / 4 {
                    self.storage =
                        Storage::List(List::of(big.entries().values().cloned().collect()));
                }
                Some(belief)
            }
        }
    }

    /// Changes an entry in place. Its arguments must stay the same.
    pub(in crate::logic) fn update<T>(
        &mut self,
        order: i64,
        change: impl FnOnce(&mut Belief) -> T,
    ) -> Option<T> {
        let counted_change = |belief: &mut Belief, detailed: &mut u32| {
            *detailed -= u32::from(!belief.is_simple());
            let result = change(belief);
            *detailed += u32::from(!belief.is_simple());
            result
        };
        self.make_list();
        match &mut self.storage {
            Storage::List(list) => {
                let at = list.position(order)?;
                let result = counted_change(&mut list.entries[at], &mut list.detailed);
                list.columns.iter_mut().for_each(|columns| columns.update(at, &list.entries[at]));
                Some(result)
            }
            Storage::Big(big, detailed) => big.update(order, |it| counted_change(it, detailed)),
            Storage::Empty | Storage::One(_) => None,
        }
    }
}
