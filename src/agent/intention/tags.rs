//! Numbers that a tool attaches to intentions to follow them, as `tertulia test` does for each test.

use crate::agent::{Agent, Intention, IntentionRef};

impl Agent {
    pub(crate) fn tag(&mut self, name: IntentionRef, tag: usize) {
        self.cold_mut().tags.push((name, tag));
    }

    pub(crate) fn tag_of(&self, name: IntentionRef) -> Option<usize> {
        self.cold()?.tags.iter().find(|(own, _)| *own == name).map(|(_, tag)| *tag)
    }

    /// An intention that has this tag and has not ended. After a fork there can be several.
    pub(crate) fn tagged(&self, tag: usize) -> Option<&Intention> {
        let mut own = self.cold()?.tags.iter().filter(|(_, other)| *other == tag);
        own.find_map(|(name, _)| self.intention(*name))
    }

    /// Gives the branches of a fork the tag of the running intention that made them.
    pub(super) fn share_tag(
        &mut self,
        running: IntentionRef,
        branches: impl Iterator<Item = IntentionRef>,
    ) {
        let Some(tag) = self.tag_of(running) else { return };
        let mut tags = std::mem::take(&mut self.cold_mut().tags);
        tags.retain(|(name, _)| *name == running || self.intention(*name).is_some());
        tags.extend(branches.map(|name| (name, tag)));
        self.cold_mut().tags = tags;
    }
}
