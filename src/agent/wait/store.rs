//! Waits and timers in a checkpoint.

use super::{Timer, Wait, WaitId, Waiting, Waits};
use crate::agent::IntentionState;
use crate::agent::intention::IntentionSet;
use crate::checkpoint::{Checked, Exporter, Importer, stored_enum, stored_struct, v2};

impl Waits {
    pub(in crate::agent) fn export(&self, into: &mut v2::Agent, to: &mut Exporter) {
        into.timers = to.export(&self.timers);
    }

    /// The watchers are an index of the waiting intentions, and are rebuilt from those.
    pub(in crate::agent) fn import(
        stored: &v2::Agent,
        intentions: &IntentionSet,
        from: &Importer,
    ) -> Checked<Waits> {
        let mut waits = Waits { timers: from.import(&stored.timers)?, ..Waits::default() };
        for intention in intentions.iter() {
            if let IntentionState::Waiting(waiting) = &intention.state {
                waits.watchers.add(waiting);
            }
        }
        Ok(waits)
    }

    pub(in crate::agent) fn is_empty(&self) -> bool {
        self.timers.is_empty() && !self.has_watchers()
    }
}

stored_struct!(WaitId as WaitId { slot, serial });
stored_struct!(Waiting as Waiting { wait, since, elapsed, timer; wait_id: id });

stored_enum!(Wait as Wait {
    Time => Time,
    Event(kind, pattern) => Event { kind, pattern },
    Condition(formula, rule) => Condition { formula, rule },
    Reply { answer, missing, replies } => Reply { answer, missing, replies },
    Action(action) => Action(action),
    Decision(id, pattern) => Decision { id, pattern },
});

stored_enum!(Timer as Timer {
    Timeout(wait) => Timeout(wait),
    Deadline => Deadline,
    Decision(id) => Decision(id),
    Post(kind, literal, place) => Post { kind, literal, place },
});
