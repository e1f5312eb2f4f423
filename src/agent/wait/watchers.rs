//! The intentions that wait for an event or a condition, indexed by what could end their waits.
//!
//! A change then costs nothing for unrelated waits, however many there are.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::agent::{Wait, WaitId, Waiting};
use crate::logic::{BeliefBase, TableSnapshot};
use crate::term::{Predicate, TriggerKind};

#[derive(Clone, PartialEq)]
enum Interest {
    /// With no predicate, any event of the kind.
    Event(TriggerKind, Option<Predicate>),
    Beliefs(Vec<Predicate>),
    Anything,
}

impl Interest {
    fn of(wait: &Wait) -> Option<Interest> {
        match wait {
            Wait::Event(kind, pattern) => Some(Interest::Event(*kind, pattern.predicate())),
            Wait::Condition(_, rule) => {
                let read = rule.body.predicates_read().filter(|read| !read.is_empty());
                Some(read.map_or(Interest::Anything, Interest::Beliefs))
            }
            _ => None,
        }
    }
}

#[derive(Clone)]
struct Group {
    interest: Interest,
    wait_ids: BTreeSet<WaitId>,
    /// Snapshots of the relevant beliefs at the group's last test. Dropping them only costs a
    /// retest.
    tested: Vec<TableSnapshot>,
}

#[derive(Clone, Default)]
pub(super) struct Watchers(Vec<Group>);

type WaitIds = SmallVec<[WaitId; 8]>;

impl Watchers {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Registers a wait, if it is for an event or a condition.
    pub(super) fn add(&mut self, waiting: &Waiting) {
        let Some(interest) = Interest::of(&waiting.wait) else { return };
        match self.0.iter_mut().find(|group| group.interest == interest) {
            Some(group) => drop(group.wait_ids.insert(waiting.wait_id)),
            None => {
                let wait_ids = BTreeSet::from([waiting.wait_id]);
                self.0.push(Group { interest, wait_ids, tested: Vec::new() });
            }
        }
    }

    pub(super) fn remove(&mut self, wait_id: WaitId) {
        self.0.retain_mut(|group| !group.wait_ids.remove(&wait_id) || !group.wait_ids.is_empty());
    }

    /// The waits that such an event may end.
    pub(super) fn of_event(&self, kind: TriggerKind, predicate: Option<Predicate>) -> WaitIds {
        let wanted = [Interest::Event(kind, None), Interest::Event(kind, predicate)];
        let groups = self.0.iter().filter(|group| wanted.contains(&group.interest));
        groups.flat_map(|group| &group.wait_ids).copied().collect()
    }

    /// The conditions that may have become true since the last call, oldest first.
    pub(super) fn due(&mut self, beliefs: &BeliefBase, all: bool) -> WaitIds {
        let mut due = WaitIds::new();
        for Group { interest, wait_ids, tested } in &mut self.0 {
            match interest {
                Interest::Event(..) => continue,
                Interest::Beliefs(read) if !all => {
                    let is_as_tested = |(key, snapshot)| beliefs.is_unchanged(key, snapshot);
                    if !tested.is_empty() && read.iter().zip(&*tested).all(is_as_tested) {
                        continue;
                    }
                    tested.clear();
                    tested.extend(read.iter().map(|key| beliefs.snapshot(key)));
                }
                _ => tested.clear(),
            }
            due.extend(wait_ids.iter().copied());
        }
        due.sort_unstable_by_key(|wait_id| wait_id.serial);
        due
    }
}
