//! A world and what the runtime keeps for it, in a checkpoint.

use std::sync::Arc;

use super::{WorldHost, WorldSlot};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_struct, v2};
use crate::environment::scene::Speech;
use crate::environment::vocabulary::Signature;
use crate::environment::{Action, ActionId, Audience, Round, Vocabulary, WorldBytes, WorldKind};

impl WorldHost {
    /// An error is the reason why the world cannot be saved.
    pub(crate) fn export(&self, next_update: Option<u64>, to: &mut Exporter) -> Checked<v2::World> {
        let WorldBytes { version, bytes } = self.world.store()?;
        let host = v2::Host {
            vocabulary: to.export(&*self.vocabulary),
            percepts: to.export(&self.percepts),
            agenda: to.export(&self.agenda),
            news: to.export(&self.news),
            speech: to.export(&self.speech),
            wants_idle: self.wants_idle,
            updates: self.updates,
        };
        let name = to.export(&self.name);
        Ok(v2::World { name, kind: name, version, state: bytes, host, next_update })
    }

    pub(crate) fn import(
        stored: &v2::World,
        kinds: &[WorldKind],
        from: &Importer,
    ) -> Checked<WorldHost> {
        let v2::World { kind, version, state, host, .. } = stored;
        let saved = WorldBytes { version: *version, bytes: state.clone() };
        let mut world = WorldHost {
            name: from.import(kind)?,
            world: WorldSlot::Stored(Arc::new(saved)),
            storable: true,
            is_java: false,
            vocabulary: Arc::new(from.import(&host.vocabulary)?),
            percepts: from.import(&host.percepts)?,
            agenda: from.import(&host.agenda)?,
            speech: from.import(&host.speech)?,
            news: from.import(&host.news)?,
            bodiless: im::OrdSet::new(),
            wants_idle: host.wants_idle,
            is_fed: false,
            updates: host.updates,
        };
        world.revive(kinds).map_err(|error| error.message().to_owned())?;
        world.note_bodiless(&world.percepts.members(Audience::All));
        Ok(world)
    }
}

/// The other fields of a round are filled in only as it is given to the world.
impl Stored<v2::News> for Round {
    fn to_stored(&self, to: &mut Exporter) -> v2::News {
        v2::News {
            joined: to.export(&self.joined),
            left: to.export(&self.left),
            actions: to.export(&self.actions),
            cancelled: to.export(&self.cancelled),
            idle: self.idle,
        }
    }

    fn from_stored(stored: &v2::News, from: &Importer) -> Checked<Self> {
        Ok(Round {
            joined: from.import(&stored.joined)?,
            left: from.import(&stored.left)?,
            actions: from.import(&stored.actions)?,
            cancelled: from.import(&stored.cancelled)?,
            idle: stored.idle,
            ..Round::default()
        })
    }
}

impl Stored<u64> for ActionId {
    fn to_stored(&self, _: &mut Exporter) -> u64 {
        self.0
    }

    fn from_stored(stored: &u64, _: &Importer) -> Checked<Self> {
        Ok(ActionId(*stored))
    }
}

stored_struct!(Action as Action { id, agent, term });
stored_struct!(Vocabulary as Vocabulary { percepts, actions, queries });
stored_struct!(Signature as Signature { name, arity });
stored_struct!(Speech as Speech { text; time: seconds });
