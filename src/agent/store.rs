//! An agent in a checkpoint.
//!
//! Both directions take the live structs apart in full, so that a new field is a compile error here
//! until it is stored or deliberately left out.

use super::collections::Collections;
use super::cycle::SleepState;
use super::intention::{IntentionSet, Tags};
use super::wait::Waits;
use super::{Agent, AgentCold};
use crate::checkpoint::{Checked, Exporter, Importer, stored_enum, v2};
use crate::logic::BeliefBase;
use crate::term::Symbol;

impl Agent {
    pub(crate) fn export(&self, to: &mut Exporter) -> v2::Agent {
        let Agent {
            name: _,
            beliefs,
            library,
            random,
            mailbox,
            events,
            intentions,
            serial,
            conditions_dirty,
            sleep,
            cold,
        } = self;
        let mut stored = v2::Agent {
            beliefs_gained: beliefs.gained.into(),
            serial: *serial,
            sleep: to.export(sleep),
            mailbox: to.export(mailbox),
            events: to.export(events),
            conditions_dirty: *conditions_dirty,
            ..v2::Agent::new(to.export(beliefs), to.export(library), to.export(random))
        };
        intentions.export(&mut stored, to);
        cold.iter().for_each(|cold| cold.export(&mut stored, to));
        stored
    }

    pub(crate) fn import(name: Symbol, stored: &v2::Agent, from: &Importer) -> Checked<Agent> {
        let mut beliefs: BeliefBase = from.import(&stored.beliefs)?;
        beliefs.gained = i32::try_from(stored.beliefs_gained)
            .map_err(|_| "an agent has gained too many beliefs")?;
        let intentions = IntentionSet::import(stored, from)?;
        Ok(Agent {
            name,
            beliefs,
            library: from.import(&stored.library)?,
            random: from.import(&stored.random)?,
            mailbox: from.import(&stored.mailbox)?,
            events: from.import(&stored.events)?,
            serial: stored.serial,
            conditions_dirty: stored.conditions_dirty,
            sleep: from.import(&stored.sleep)?,
            cold: AgentCold::import(stored, &intentions, from)?,
            intentions,
        })
    }
}

impl AgentCold {
    fn export(&self, into: &mut v2::Agent, to: &mut Exporter) {
        let AgentCold {
            waits,
            goal_states,
            has_scopes,
            warned,
            auctions,
            collections,
            namespaces,
            verbosity,
            tags,
            observed_goals: _,
            feedback: _,
        } = self;
        waits.export(into, to);
        collections.export(into, to);
        into.goal_state_events = to.export(goal_states);
        into.has_scopes = *has_scopes;
        into.warned = to.export(warned);
        into.auctions = (!auctions.is_unused()).then(|| Box::new(to.export(auctions)));
        into.namespaces = to.export(namespaces);
        into.verbosity = *verbosity;
        into.tags = to.export(&tags.pairs());
    }

    /// `None` if it would hold nothing.
    fn import(
        stored: &v2::Agent,
        intentions: &IntentionSet,
        from: &Importer,
    ) -> Checked<Option<Box<AgentCold>>> {
        let auctions = stored.auctions.as_deref().map(|auctions| from.import(auctions));
        let cold = AgentCold {
            waits: Waits::import(stored, intentions, from)?,
            goal_states: from.import(&stored.goal_state_events)?,
            has_scopes: stored.has_scopes,
            warned: from.import(&stored.warned)?,
            auctions: auctions.transpose()?.unwrap_or_default(),
            collections: Collections::import(stored, from)?,
            namespaces: from.import(&stored.namespaces)?,
            verbosity: stored.verbosity,
            tags: Tags::of(from.import(&stored.tags)?),
            observed_goals: None,
            feedback: Vec::new(),
        };
        let is_empty = cold.waits.is_empty()
            && cold.goal_states.is_empty()
            && !cold.has_scopes
            && cold.warned.is_empty()
            && cold.auctions.is_unused()
            && stored.last_collection == 0
            && cold.namespaces.is_empty()
            && cold.verbosity.is_none()
            && stored.tags.is_empty();
        Ok((!is_empty).then(|| Box::new(cold)))
    }
}

stored_enum!(SleepState as SleepState {
    Awake => Awake,
    FallingAsleep => FallingAsleep,
    Asleep => Asleep,
});
