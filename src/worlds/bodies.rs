//! The bodies in a space, found by their agents' names or by the bucket that they are in.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Symbol;
use crate::environment::Paged;

/// The id of a body that has not been told its agent's. No agent has it.
const UNKNOWN: u32 = u32::MAX;

/// A body's place in its bucket's list. Slots count from 1, and 0 ends a list.
#[derive(Clone, Copy, Default)]
struct Link {
    next: u32,
    previous: u32,
    bucket: u32,
    id: u32,
}

/// Invariant: nothing that leaves this type depends on slots, which a checkpoint does not keep.
#[derive(Clone)]
pub(super) struct Bodies<B> {
    slots: Arc<FxHashMap<Symbol, u32>>,
    entries: Paged<Option<(Symbol, B)>>,
    links: Paged<Link>,
    /// By bucket, the slot of the body that came last.
    first: Paged<u32>,
    vacant: Vec<u32>,
    unidentified: Vec<Symbol>,
}

/// A body in a bucket.
#[derive(Clone, Copy)]
pub(super) struct Occupant {
    slot: u32,
    pub id: u32,
}

impl<B: Clone> Bodies<B> {
    pub(super) fn new() -> Bodies<B> {
        let (slots, entries, links, first, vacant, unidentified) = Default::default();
        Bodies { slots, entries, links, first, vacant, unidentified }
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn contains(&self, agent: Symbol) -> bool {
        self.slots.contains_key(&agent)
    }

    pub(super) fn get(&self, agent: Symbol) -> Option<&B> {
        self.find(agent).map(|occupant| self.entry(occupant).1)
    }

    #[inline]
    pub(super) fn find(&self, agent: Symbol) -> Option<Occupant> {
        let slot = *self.slots.get(&agent)?;
        Some(Occupant { slot, id: self.links.get(slot)?.id })
    }

    #[inline(always)]
    pub(super) fn entry(&self, occupant: Occupant) -> (Symbol, &B) {
        let entry = self.entries.get(occupant.slot).and_then(Option::as_ref);
        entry.map(|(agent, body)| (*agent, body)).expect("a listed slot holds a body")
    }

    #[inline(always)]
    pub(super) fn is_occupied(&self, bucket: u32) -> bool {
        self.first.get(bucket).is_some_and(|slot| *slot != 0)
    }

    /// The latest to come first.
    #[inline(always)]
    pub(super) fn occupants(&self, bucket: u32) -> impl Iterator<Item = Occupant> {
        let mut next = self.first.get(bucket).copied().unwrap_or(0);
        std::iter::from_fn(move || {
            let slot = Some(next).filter(|slot| *slot != 0)?;
            let link = self.links.get(slot)?;
            next = link.next;
            Some(Occupant { slot, id: link.id })
        })
    }

    /// The occupied buckets, in order.
    pub(super) fn buckets(&self) -> Vec<u32> {
        let links = self.slots.values().filter_map(|slot| self.links.get(*slot));
        let mut buckets = Vec::from_iter(links.filter(|it| it.previous == 0).map(|it| it.bucket));
        buckets.sort_unstable();
        buckets
    }

    /// All bodies, in an order in which inserting them gives the same lists.
    pub(super) fn in_order_of_insertion(&self) -> Vec<(Symbol, &B)> {
        let occupants = self.buckets().into_iter().flat_map(|bucket| self.occupants(bucket));
        let mut all = Vec::from_iter(occupants.map(|occupant| self.entry(occupant)));
        all.reverse();
        all
    }

    pub(super) fn by_name(&self) -> Vec<(Symbol, &B)> {
        let mut all = self.in_order_of_insertion();
        all.sort_by_key(|(agent, _)| *agent);
        all
    }

    /// Replaces any body that the agent has.
    pub(super) fn insert(&mut self, agent: Symbol, body: B, bucket: u32) {
        self.remove(agent);
        let slot = self.vacant.pop().unwrap_or(self.slots.len() as u32 + 1);
        Arc::make_mut(&mut self.slots).insert(agent, slot);
        *self.entries.get_mut(slot) = Some((agent, body));
        self.attach(slot, UNKNOWN, bucket);
        self.unidentified.push(agent);
    }

    pub(super) fn remove(&mut self, agent: Symbol) -> Option<B> {
        let Occupant { slot, .. } = self.find(agent)?;
        Arc::make_mut(&mut self.slots).remove(&agent);
        self.detach(slot);
        self.vacant.push(slot);
        self.entries.get_mut(slot).take().map(|(_, body)| body)
    }

    /// Puts a body at the front of a bucket's list.
    pub(super) fn relocate(&mut self, Occupant { slot, id }: Occupant, bucket: u32) -> &mut B {
        self.detach(slot);
        self.attach(slot, id, bucket);
        &mut self.entries.get_mut(slot).as_mut().expect("a listed slot holds a body").1
    }

    pub(super) fn identify(&mut self, id_of: &dyn Fn(Symbol) -> Option<u32>) {
        for agent in std::mem::take(&mut self.unidentified) {
            if let Some(slot) = self.slots.get(&agent) {
                self.links.get_mut(*slot).id = id_of(agent).unwrap_or(UNKNOWN);
            }
        }
    }

    fn attach(&mut self, slot: u32, id: u32, bucket: u32) {
        let next = std::mem::replace(self.first.get_mut(bucket), slot);
        *self.links.get_mut(slot) = Link { next, previous: 0, bucket, id };
        if next != 0 {
            self.links.get_mut(next).previous = slot;
        }
    }

    fn detach(&mut self, slot: u32) {
        let Link { next, previous, bucket, .. } = self.links.get(slot).copied().unwrap_or_default();
        match previous {
            0 => *self.first.get_mut(bucket) = next,
            _ => self.links.get_mut(previous).next = next,
        }
        if next != 0 {
            self.links.get_mut(next).previous = previous;
        }
    }
}

impl PartialEq for Occupant {
    fn eq(&self, other: &Occupant) -> bool {
        self.slot == other.slot
    }
}

impl<B: Clone> Index<&Symbol> for Bodies<B> {
    type Output = B;

    fn index(&self, agent: &Symbol) -> &B {
        self.get(*agent).expect("the agent has a body")
    }
}

impl<B: Clone> IndexMut<&Symbol> for Bodies<B> {
    fn index_mut(&mut self, agent: &Symbol) -> &mut B {
        &mut self.entries.get_mut(self.slots[agent]).as_mut().expect("the agent has a body").1
    }
}
