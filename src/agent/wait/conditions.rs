//! The intentions that wait for an event or a condition, filed by what could end their waits.
//!
//! A change then costs nothing for the waits that it cannot concern, however many there are.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::agent::{Ticket, Wait, Waiting};
use crate::logic::{BeliefBase, Edition};
use crate::term::{Predicate, TriggerKind};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Serialize, Deserialize)]
struct Group {
    interest: Interest,
    tickets: BTreeSet<Ticket>,
    /// The beliefs of interest when the group was last tested. Forgetting them only costs a test.
    #[serde(skip)]
    tested: Vec<Edition>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::agent) struct Watchers(Vec<Group>);

type Tickets = SmallVec<[Ticket; 8]>;

impl Watchers {
    pub(in crate::agent) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Files a wait, if it is for an event or a condition.
    pub(in crate::agent) fn add(&mut self, waiting: &Waiting) {
        let Some(interest) = Interest::of(&waiting.wait) else { return };
        match self.0.iter_mut().find(|group| group.interest == interest) {
            Some(group) => drop(group.tickets.insert(waiting.ticket)),
            None => {
                let tickets = BTreeSet::from([waiting.ticket]);
                self.0.push(Group { interest, tickets, tested: Vec::new() });
            }
        }
    }

    pub(in crate::agent) fn remove(&mut self, ticket: Ticket) {
        self.0.retain_mut(|group| !group.tickets.remove(&ticket) || !group.tickets.is_empty());
    }

    /// The waits that such an event may end.
    pub(in crate::agent) fn of_event(
        &self,
        kind: TriggerKind,
        predicate: Option<Predicate>,
    ) -> Tickets {
        let wanted = [Interest::Event(kind, None), Interest::Event(kind, predicate)];
        let groups = self.0.iter().filter(|group| wanted.contains(&group.interest));
        groups.flat_map(|group| &group.tickets).copied().collect()
    }

    /// The conditions that may have come to hold since the last call, oldest first.
    pub(in crate::agent) fn due(&mut self, beliefs: &BeliefBase, all: bool) -> Tickets {
        let mut due = Tickets::new();
        for Group { interest, tickets, tested } in &mut self.0 {
            match interest {
                Interest::Event(..) => continue,
                Interest::Beliefs(read) if !all => {
                    let is_as_tested = |(key, edition)| beliefs.is_unchanged(key, edition);
                    if !tested.is_empty() && read.iter().zip(&*tested).all(is_as_tested) {
                        continue;
                    }
                    tested.clear();
                    tested.extend(read.iter().map(|key| beliefs.edition(key)));
                }
                _ => tested.clear(),
            }
            due.extend(tickets.iter().copied());
        }
        due.sort_unstable_by_key(|ticket| ticket.serial);
        due
    }
}
