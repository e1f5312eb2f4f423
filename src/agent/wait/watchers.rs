//! The intentions that wait for an event or a condition, indexed by what could end their waits.
//!
//! A change then costs nothing for unrelated waits, however many there are.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::agent::{IntentionSlot, Wait, WaitId, Waiting};
use crate::logic::{BeliefBase, TableSnapshot};
use crate::term::{Predicate, Term, TriggerKind};

#[derive(Clone, PartialEq)]
enum Interest {
    /// With no predicate, any event of the kind.
    Event(TriggerKind, Option<Predicate>),
    /// The condition is one literal without annotations, so only a new fact or rule can satisfy it.
    Fact(Predicate),
    Beliefs(Vec<Predicate>),
    Anything,
}

/// The position and fingerprint of the first ground argument of an awaited literal, if any.
type Key = Option<(u32, u64)>;

fn key_of(literal: &Term) -> Key {
    let (position, arg) = (0..).zip(literal.args()).find(|(_, arg)| arg.is_key())?;
    Some((position, arg.fingerprint()))
}

impl Interest {
    fn of(wait: &Wait) -> Option<(Interest, Key)> {
        Some(match wait {
            Wait::Event(kind, pattern) => {
                let predicate = pattern.predicate();
                (Interest::Event(*kind, predicate), predicate.and(key_of(pattern)))
            }
            Wait::Condition(_, rule) => match rule.body.only_literal() {
                Some(fact) if !fact.is_annotated() && !fact.awaits_calculation() => {
                    (Interest::Fact(fact.predicate()?), key_of(fact))
                }
                _ => {
                    let read = rule.body.predicates_read().filter(|read| !read.is_empty());
                    (read.map_or(Interest::Anything, Interest::Beliefs), None)
                }
            },
            _ => return None,
        })
    }
}

#[derive(Clone)]
struct Group {
    interest: Interest,
    waits: BTreeSet<(Key, WaitId)>,
    /// Snapshots of the relevant beliefs at the group's last test. Dropping them only costs a
    /// retest.
    tested: Vec<TableSnapshot>,
}

type WaitIds = SmallVec<[WaitId; 8]>;

impl Group {
    fn all(&self) -> impl Iterator<Item = WaitId> {
        self.waits.iter().map(|(_, wait_id)| *wait_id)
    }

    /// Adds a superset of the waits whose literal unifies with this one.
    fn find_matching(&self, literal: &Term, found: &mut WaitIds) {
        const LAST: WaitId = WaitId { slot: IntentionSlot(u32::MAX), serial: u32::MAX };
        let mut add = |first: Key, last: Key| {
            let waits = self.waits.range((first, WaitId::default())..=(last, LAST));
            found.extend(waits.map(|(_, wait_id)| *wait_id));
        };
        add(None, None);
        for (position, arg) in (0..).zip(literal.args()) {
            let fingerprint = arg.is_key().then(|| arg.fingerprint());
            let (first, last) = (fingerprint.unwrap_or(0), fingerprint.unwrap_or(u64::MAX));
            add(Some((position, first)), Some((position, last)));
        }
    }

    fn find_due(&mut self, beliefs: &BeliefBase, has_collections: bool, due: &mut WaitIds) {
        let read = match &self.interest {
            Interest::Event(..) => return,
            Interest::Fact(predicate) => std::slice::from_ref(predicate),
            Interest::Beliefs(read) if !has_collections => read,
            _ => {
                self.tested.clear();
                return due.extend(self.all());
            }
        };
        let is_as_tested = |(key, snapshot)| beliefs.is_unchanged(key, snapshot);
        if !self.tested.is_empty() && read.iter().zip(&self.tested).all(is_as_tested) {
            return;
        }
        let new_facts = match (&self.interest, &self.tested[..]) {
            (Interest::Fact(predicate), [then]) => beliefs.added_since(predicate, then),
            _ => None,
        };
        match new_facts {
            Some(facts) => facts.for_each(|fact| self.find_matching(fact, due)),
            None => due.extend(self.all()),
        }
        self.tested.clear();
        self.tested.extend(read.iter().map(|key| beliefs.snapshot(key)));
    }
}

#[derive(Clone, Default)]
pub(super) struct Watchers(Vec<Group>);

impl Watchers {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Registers a wait, if it is for an event or a condition.
    pub(super) fn add(&mut self, waiting: &Waiting) {
        let Some((interest, key)) = Interest::of(&waiting.wait) else { return };
        let entry = (key, waiting.wait_id);
        match self.0.iter_mut().find(|group| group.interest == interest) {
            Some(group) => drop(group.waits.insert(entry)),
            None => self.0.push(Group { interest, waits: [entry].into(), tested: Vec::new() }),
        }
    }

    /// The wait must be as it was when it was added.
    pub(super) fn remove(&mut self, waiting: &Waiting) {
        let Some((_, key)) = Interest::of(&waiting.wait) else { return };
        let entry = (key, waiting.wait_id);
        self.0.retain_mut(|group| !group.waits.remove(&entry) || !group.waits.is_empty());
    }

    /// The waits that a stored event may end.
    pub(super) fn of_event(&self, kind: TriggerKind, literal: &Term) -> WaitIds {
        let wanted = [Interest::Event(kind, None), Interest::Event(kind, literal.predicate())];
        let mut found = WaitIds::new();
        for group in self.0.iter().filter(|group| wanted.contains(&group.interest)) {
            group.find_matching(literal, &mut found);
        }
        found
    }

    /// The conditions that may have become true since the last call, oldest first.
    pub(super) fn due(&mut self, beliefs: &BeliefBase, has_collections: bool) -> WaitIds {
        let mut due = WaitIds::new();
        self.0.iter_mut().for_each(|group| group.find_due(beliefs, has_collections, &mut due));
        due.sort_unstable_by_key(|wait_id| wait_id.serial);
        due.dedup();
        due
    }
}
