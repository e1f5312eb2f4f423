//! Reaching a world that is a space.

use super::{WorldHost, WorldSlot};
use crate::environment::spatial::{Neighbours, Spatial};
use crate::term::Symbol;

impl WorldHost {
    #[inline]
    pub(crate) fn space(&self) -> Option<&dyn Spatial> {
        self.world.get()?.space()
    }

    /// After a change, the runtime must ask for [`WorldHost::next_update`] again.
    #[inline]
    pub(crate) fn space_mut(&mut self) -> Option<&mut dyn Spatial> {
        match &mut self.world {
            WorldSlot::Live(world) => world.space_mut(),
            WorldSlot::Stored(_) => None,
        }
    }

    pub(super) fn note_bodiless(&mut self, agents: &[Symbol]) {
        let space = self.world.get().and_then(|world| world.space());
        if let Some(space) = space.filter(|space| space.hearing().is_some()) {
            let bodiless = agents.iter().filter(|agent| space.position(**agent).is_none());
            self.bodiless.extend(bodiless.copied());
        }
    }

    /// The sorted ids of all who may hear a broadcast, unless that is everybody. Some may be of no
    /// living agent.
    pub(crate) fn hearers(
        &self,
        sender: Symbol,
        id_of: impl Fn(Symbol) -> Option<u32>,
    ) -> Option<Vec<u32>> {
        let (space, mut near) = (self.space()?, Neighbours::new());
        space.near(sender, space.hearing()?, &mut near).then(|| {
            let others = self.bodiless.iter().chain(&self.news.joined).filter_map(|it| id_of(*it));
            let mut ids = Vec::from_iter(near.iter().map(|it| it.id).chain(others));
            ids.sort_unstable();
            ids.dedup();
            ids
        })
    }
}
