//! Sets, maps and queues. They change in place, so terms hold handles into the agent's table.
//!
//! Items are stored terms. Sorted items (in a set or a priority queue, and a map's keys) hold other
//! collections by value, so that changing those cannot break the order.

use std::ops::Bound::{Excluded, Unbounded};

use rustc_hash::FxHashMap;

use super::Agent;
use crate::checkpoint::{Checked, Exporter, Importer, stored_enum, v2};
use crate::term::{Contents, Form, Symbol, Term, sym};

#[derive(Clone)]
pub(crate) enum Collection {
    Set(im::OrdSet<Term>),
    Map(im::OrdMap<Term, Term>),
    Queue(im::Vector<Term>),
    /// Each item with its insertion number, which distinguishes equal items.
    Priority {
        items: im::OrdSet<(Term, usize)>,
        added: usize,
    },
}

/// One item of a collection, or a key with its value, and the cursor to resume after it.
pub(crate) struct Visited {
    pub item: Term,
    pub value: Term,
    pub cursor: Term,
}

impl Collection {
    /// The empty collection that prints by value with this functor.
    pub(crate) fn empty(functor: Symbol) -> Collection {
        match functor {
            _ if functor == sym::SET => Collection::Set(im::OrdSet::new()),
            _ if functor == sym::MAP => Collection::Map(im::OrdMap::new()),
            _ if functor == sym::QUEUE => Collection::Queue(im::Vector::new()),
            _ => Collection::Priority { items: im::OrdSet::new(), added: 0 },
        }
    }

    pub(crate) fn functor(&self) -> Symbol {
        match self {
            Collection::Set(_) => sym::SET,
            Collection::Map(_) => sym::MAP,
            Collection::Queue(_) => sym::QUEUE,
            Collection::Priority { .. } => sym::PRIORITY_QUEUE,
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Collection::Set(_) => "set",
            Collection::Map(_) => "map",
            Collection::Queue(_) | Collection::Priority { .. } => "queue",
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Collection::Set(items) => items.len(),
            Collection::Map(entries) => entries.len(),
            Collection::Queue(items) => items.len(),
            Collection::Priority { items, .. } => items.len(),
        }
    }

    /// Whether the items, or a map's keys, are kept in term order.
    pub(crate) fn is_sorted(&self) -> bool {
        !matches!(self, Collection::Queue(_))
    }

    /// Adds an item. Only a map uses the value.
    pub(crate) fn insert(&mut self, item: Term, value: Term) {
        match self {
            Collection::Set(items) => drop(items.insert(item)),
            Collection::Map(entries) => drop(entries.insert(item, value)),
            Collection::Queue(items) => items.push_back(item),
            Collection::Priority { items, added } => {
                items.insert((item, *added));
                *added += 1;
            }
        }
    }

    /// The items in order; for a map, `[key, value]` lists.
    pub(crate) fn items(&self) -> Vec<Term> {
        match self {
            Collection::Set(items) => items.iter().cloned().collect(),
            Collection::Map(entries) => entries
                .iter()
                .map(|(key, value)| Term::list([key.clone(), value.clone()]))
                .collect(),
            Collection::Queue(items) => items.iter().cloned().collect(),
            Collection::Priority { items, .. } => {
                items.iter().map(|(item, _)| item.clone()).collect()
            }
        }
    }

    /// The first item, or the one that now follows a cursor.
    pub(crate) fn visit(&self, cursor: Option<&Term>) -> Option<Visited> {
        let after = (cursor.map_or(Unbounded, Excluded), Unbounded);
        let position = |number: &Term| number.as_number().unwrap_or(0.0) as usize;
        let (item, value, cursor) = match self {
            Collection::Set(items) => {
                items.range::<_, Term>(after).next().map(|item| (item, item, item.clone()))?
            }
            Collection::Map(entries) => entries
                .range::<_, Term>(after)
                .next()
                .map(|(key, value)| (key, value, key.clone()))?,
            Collection::Queue(items) => {
                let index = cursor.map_or(0, position);
                items.get(index).map(|item| (item, item, (index + 1).into()))?
            }
            Collection::Priority { items, .. } => {
                let last = cursor.and_then(|cursor| {
                    Some((cursor.items().next()?.clone(), position(cursor.items().last()?)))
                });
                let (item, number) =
                    items.range((last.map_or(Unbounded, Excluded), Unbounded)).next()?;
                (item, item, Term::list([item.clone(), (*number).into()]))
            }
        };
        Some(Visited { item: item.clone(), value: value.clone(), cursor })
    }
}

#[derive(Clone)]
struct Entry {
    collection: Collection,
    /// The same node that the program holds. Once this is its only reference, the entry can be
    /// freed.
    handle: Option<Term>,
}

/// Handle numbers are never reused, so a program cannot observe when its collections are freed.
#[derive(Clone, Default)]
pub(crate) struct Collections {
    entries: im::OrdMap<usize, Entry>,
    created: usize,
    /// The size at which to look for unused entries again.
    sweep_at: usize,
}

fn number_of(handle: &Term) -> Option<usize> {
    let is_handle = handle.form() == Some(Form::Handle);
    is_handle.then(|| handle.args()[0].as_number()).flatten().map(|number| number as usize)
}

/// Replaces the outermost subterms of this form. `contents` is the flag that marks that form.
fn replace_all(
    term: &Term,
    form: Form,
    contents: Contents,
    mut replace: impl FnMut(&Term) -> Term,
) -> Term {
    term.replace(|inner| match inner.form() == Some(form) {
        true => Some(replace(inner)),
        false => (!inner.contents().has(contents)).then(|| inner.clone()),
    })
}

impl Collections {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn get(&self, handle: &Term) -> Option<&Collection> {
        self.entries.get(&number_of(handle)?).map(|entry| &entry.collection)
    }

    pub(crate) fn get_mut(&mut self, handle: &Term) -> Option<&mut Collection> {
        self.entries.get_mut(&number_of(handle)?).map(|entry| &mut entry.collection)
    }

    /// Stores a collection and returns its handle.
    pub(crate) fn create(&mut self, collection: Collection) -> Term {
        if self.entries.len() >= self.sweep_at {
            self.sweep();
        }
        self.created += 1;
        let handle = Term::compound(sym::HANDLE, [self.created.into()]);
        self.entries.insert(self.created, Entry { collection, handle: Some(handle.clone()) });
        handle
    }

    fn sweep(&mut self) {
        let numbers: Vec<usize> = self.entries.keys().copied().collect();
        for number in numbers {
            let handle = self.entries.get(&number).and_then(|entry| entry.handle.as_ref());
            if matches!(handle, Some(Term::Compound(node)) if node.is_unique()) {
                self.entries.remove(&number);
            }
        }
        self.sweep_at = 2 * self.entries.len() + 4;
    }

    fn freeze(&self, term: &Term) -> Term {
        // A collection gets an entry when the traversal enters it, and a value when it leaves.
        let mut frozen: FxHashMap<usize, Option<Term>> = FxHashMap::default();
        let by_value = |term: &Term, frozen: &FxHashMap<usize, Option<Term>>| {
            replace_all(term, Form::Handle, Contents::HANDLE, |handle| {
                let value = number_of(handle).and_then(|number| frozen.get(&number)?.clone());
                value.unwrap_or_else(|| Term::atom("itself"))
            })
        };
        let handles = |term: &Term| -> Vec<(usize, Option<Term>)> {
            let holders = term.subterms(|inner| inner.contents().has(Contents::HANDLE));
            holders.filter_map(number_of).map(|number| (number, None)).collect()
        };
        let mut pending = handles(term);
        while let Some((number, entered)) = pending.pop() {
            if let Some(shallow) = entered {
                frozen.insert(number, Some(by_value(&shallow, &frozen)));
            } else if let (false, Some(Entry { collection, .. })) =
                (frozen.contains_key(&number), self.entries.get(&number))
            {
                frozen.insert(number, None);
                let items = Term::list_with_tail(collection.items(), Term::Nil);
                let shallow = Term::compound(collection.functor(), [items]);
                pending.push((number, Some(shallow.clone())));
                pending.extend(handles(&shallow));
            }
        }
        by_value(term, &frozen)
    }

    fn thaw(&mut self, term: &Term) -> Term {
        // A collection that was shared before freezing is shared again.
        let mut handles: FxHashMap<Option<usize>, Term> = FxHashMap::default();
        let mut with_handles =
            |table: &mut Collections, term: &Term, unfilled: &mut Vec<(Term, Term)>| {
                replace_all(term, Form::Collection, Contents::COLLECTION, |value| {
                    let create = || {
                        let handle =
                            table.create(Collection::empty(value.functor().unwrap_or(sym::SET)));
                        unfilled.push((handle.clone(), value.clone()));
                        handle
                    };
                    handles.entry(value.address()).or_insert_with(create).clone()
                })
            };
        let mut unfilled = Vec::new();
        let thawed = with_handles(self, term, &mut unfilled);
        while let Some((handle, value)) = unfilled.pop() {
            let mut collection = Collection::empty(value.functor().unwrap_or(sym::SET));
            for item in value.args()[0].items() {
                let mut live = |term: &Term| with_handles(self, term, &mut unfilled).renumbered();
                match (&collection, item.items().next(), item.items().nth(1)) {
                    (Collection::Map(_), Some(key), Some(value)) => {
                        collection.insert(key.renumbered(), live(value))
                    }
                    (Collection::Queue(_), ..) => collection.insert(live(item), Term::Nil),
                    _ => collection.insert(item.renumbered(), Term::Nil),
                }
            }
            if let Some(empty) = self.get_mut(&handle) {
                *empty = collection;
            }
        }
        thawed
    }
}

impl Agent {
    /// The set, map or queue that a handle refers to.
    pub(crate) fn collection(&self, handle: &Term) -> Option<&Collection> {
        self.cold()?.collections.get(handle)
    }

    /// The term with each set, map and queue in it copied by value, to be printed, compared or
    /// sent.
    #[inline]
    pub(crate) fn freeze(&self, term: Term) -> Term {
        match self.cold() {
            Some(cold) if term.contents().has(Contents::HANDLE) => cold.collections.freeze(&term),
            _ => term,
        }
    }

    /// The term with each by-value set, map and queue replaced by a handle to this agent's own
    /// copy.
    #[inline(always)]
    pub(crate) fn thaw(&mut self, term: Term) -> Term {
        match term.contents().has(Contents::COLLECTION) {
            true => self.cold_mut().collections.thaw(&term),
            false => term,
        }
    }
}

impl Collections {
    pub(super) fn export(&self, into: &mut v2::Agent, to: &mut Exporter) {
        let store = |(number, entry): (&usize, &Entry)| v2::CollectionEntry {
            number: *number as u64,
            collection: to.export(&entry.collection),
            handle: to.export(&entry.handle),
        };
        into.collections = self.entries.iter().map(store).collect();
        into.last_collection = self.created as u64;
    }

    pub(super) fn import(stored: &v2::Agent, from: &Importer) -> Checked<Collections> {
        let mut entries = im::OrdMap::new();
        for v2::CollectionEntry { number, collection, handle } in &stored.collections {
            let entry =
                Entry { collection: from.import(collection)?, handle: from.import(handle)? };
            entries.insert(from.import(number)?, entry);
        }
        Ok(Collections { entries, created: from.import(&stored.last_collection)?, sweep_at: 0 })
    }
}

stored_enum!(Collection as Collection {
    Set(items) => Set(items),
    Map(entries) => Map(entries),
    Queue(items) => Queue(items),
    Priority { items, added } => Priority { items, added },
});
