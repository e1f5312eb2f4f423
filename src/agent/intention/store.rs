//! An intention in a checkpoint.

use super::{
    Frame, FrameIndex, Intention, IntentionCold, IntentionRef, IntentionSlot, IntentionState, Loop,
    Posted,
};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_enum, stored_struct, v2};
use crate::plan::{END, StepIndex};

impl Intention {
    pub(super) fn export(&self, to: &mut Exporter) -> v2::Intention {
        let none = IntentionCold::default();
        let IntentionCold { branches, deadlines, atomic_handlers, owner, scopes: _ } =
            self.cold.as_deref().unwrap_or(&none);
        v2::Intention {
            id: self.name.id,
            state: to.export(&self.state),
            machine: to.export(&self.machine),
            frames: to.export_all(&self.frames),
            suspended: self.suspended,
            inherited: self.inherited,
            owner: to.export(owner),
            loops: to.export(&self.loops),
            branches: to.export(branches),
            deadlines: to.export(deadlines),
            atomic_handlers: to.export(atomic_handlers),
        }
    }

    pub(super) fn import(
        slot: IntentionSlot,
        stored: &v2::Intention,
        from: &Importer,
    ) -> Checked<Intention> {
        let frames: Vec<Frame> = from.import(&stored.frames)?;
        let scoped = (0..).map(FrameIndex).zip(&frames).filter(|(_, it)| it.plan.scope.is_some());
        let cold = IntentionCold {
            scopes: scoped.map(|(index, _)| index).collect(),
            branches: from.import(&stored.branches)?,
            deadlines: from.import(&stored.deadlines)?,
            atomic_handlers: from.import(&stored.atomic_handlers)?,
            owner: from.import(&stored.owner)?,
        };
        let needs_cold = !cold.branches.is_empty()
            || !cold.deadlines.is_empty()
            || !cold.atomic_handlers.is_empty()
            || !cold.scopes.is_empty()
            || cold.owner.is_some();
        let own = frames.iter().skip(stored.inherited as usize);
        let atomic = own.filter(|frame| frame.plan.atomic).count() + cold.atomic_handlers.len();
        Ok(Intention {
            name: IntentionRef { slot, id: stored.id },
            machine: from.import(&stored.machine)?,
            state: from.import(&stored.state)?,
            suspended: stored.suspended,
            inherited: stored.inherited,
            loops: from.import(&stored.loops)?,
            atomic_frames: atomic as u32,
            frames: frames.into(),
            cold: needs_cold.then(|| Box::new(cold)),
        })
    }
}

impl Stored<Option<u32>> for StepIndex {
    fn to_stored(&self, _: &mut Exporter) -> Option<u32> {
        (*self != END).then_some(self.0)
    }

    fn from_stored(stored: &Option<u32>, _: &Importer) -> Checked<Self> {
        Ok(stored.map_or(END, StepIndex))
    }
}

stored_struct!(IntentionRef as IntentionRef { slot, id });
stored_struct!(Frame as Frame { plan, goal, step, base, floor, trail });
stored_struct!(Posted as Posted { kind, literal, floor, place; replaces: tail_call });
stored_struct!(Loop as Loop { depth, search });

stored_enum!(IntentionState as IntentionState {
    Ready => Ready,
    Posted(event) => Posted(event),
    Stepped => Stepped,
    Waiting(waiting) => Waiting(waiting),
    AwaitingCondition => AwaitingCondition,
});
