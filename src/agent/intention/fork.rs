//! Fork and join. Each branch is a whole copy of the intention, with its own bindings.

use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, CycleContext, FrameIndex, Intention, IntentionSlot};
use crate::checkpoint::stored_struct;
use crate::index::Idx;
use crate::plan::Op;

/// Marks an intention as running one branch of a fork.
#[derive(Clone, Copy)]
pub(in crate::agent) struct Branch {
    fork: u32,
    /// The index of the frame that forked.
    frame: FrameIndex,
    needs_all: bool,
}

impl Agent {
    pub(in crate::agent) fn fork(&mut self, mut intention: Box<Intention>, cx: &mut CycleContext) {
        let Some(Op::Fork { needs_all, branches }) =
            intention.frames.last().and_then(|frame| Some(&frame.current_step()?.op))
        else {
            return self.proceed(intention, cx);
        };
        let (starts, frame) = (branches.clone(), intention.frames.len() - 1);
        let branch = Branch {
            fork: self.next_serial(),
            frame: FrameIndex::new(frame),
            needs_all: *needs_all,
        };
        intention.cold.get_or_insert_default().branches.push(branch);
        let mut copies: Vec<_> = starts[1..]
            .iter()
            .map(|_| Intention { name: self.new_name(cx), ..(*intention).clone() })
            .map(Box::new)
            .collect();
        for copy in &copies {
            observe(self.name, || TraceEvent::Forked { from: intention.name.id, to: copy.name.id });
        }
        self.share_tag(intention.name, copies.iter().map(|copy| copy.name));
        copies.insert(0, intention);
        for (mut copy, start) in copies.into_iter().zip(starts) {
            copy.frames[frame].step = start;
            self.park(copy);
        }
    }

    /// The slots of the other intentions that are in a branch of the same fork.
    fn siblings(&self, branch: Branch) -> Vec<IntentionSlot> {
        let is_sibling = |intention: &Intention| {
            intention
                .cold
                .iter()
                .flat_map(|cold| &cold.branches)
                .any(|other| other.fork == branch.fork)
        };
        self.intentions
            .iter()
            .filter(|intention| is_sibling(intention))
            .map(|intention| intention.name.slot)
            .collect()
    }

    fn drop_siblings(&mut self, branch: Branch, cx: &mut CycleContext) {
        for slot in self.siblings(branch) {
            if let Some(mut sibling) = self.interrupt(slot, cx) {
                self.raise_dropped(&sibling, branch.frame.next());
                sibling.hand_over_deadlines(branch);
                self.retire(sibling, cx);
            }
        }
    }

    pub(in crate::agent) fn join(&mut self, mut intention: Box<Intention>, cx: &mut CycleContext) {
        match intention.cold.as_mut().and_then(|cold| cold.branches.pop()) {
            Some(branch) if branch.needs_all && !self.siblings(branch).is_empty() => {
                intention.hand_over_deadlines(branch);
                return self.retire(intention, cx);
            }
            Some(branch) => self.drop_siblings(branch, cx),
            None => {}
        }
        self.proceed(intention, cx);
    }

    /// Leaves the forks made by frame `from` and those above it, and ends their other branches.
    pub(in crate::agent) fn leave_forks(
        &mut self,
        intention: &mut Intention,
        from: FrameIndex,
        cx: &mut CycleContext,
    ) {
        while let Some(branch) = intention.pop_branch(from) {
            self.drop_siblings(branch, cx);
        }
    }

    /// Like `leave_forks`, on failure. False if a `|||` has other branches left, so this one just
    /// ends.
    pub(in crate::agent) fn leave_forks_in_failure(
        &mut self,
        intention: &mut Intention,
        from: FrameIndex,
        cx: &mut CycleContext,
    ) -> bool {
        while let Some(branch) = intention.pop_branch(from) {
            if !branch.needs_all && !self.siblings(branch).is_empty() {
                intention.hand_over_deadlines(branch);
                return false;
            }
            self.drop_siblings(branch, cx);
        }
        true
    }
}

impl Intention {
    /// Whether this runs a branch of a `|||`, at any depth.
    pub(super) fn is_optional_branch(&self) -> bool {
        self.cold.iter().flat_map(|cold| &cold.branches).any(|branch| !branch.needs_all)
    }

    fn pop_branch(&mut self, from: FrameIndex) -> Option<Branch> {
        self.cold.as_mut()?.branches.pop_if(|branch| branch.frame >= from)
    }

    /// Releases the deadlines set before the fork without cancelling them: another branch still has
    /// them.
    fn hand_over_deadlines(&mut self, branch: Branch) {
        if let Some(cold) = &mut self.cold {
            cold.deadlines.retain(|(frame, _)| *frame > branch.frame);
        }
    }
}

stored_struct!(Branch as Branch { fork, frame, needs_all });
