//! An intention: a stack of running plans over one set of bindings.
//!
//! The frames divide the cells of the bindings between them:
//!
//! ```text
//!            | the callers' cells | the event's variables | the plan's variables | ...
//! top frame:                      ^ floor                 ^ base
//! ```
//!
//! Invariant: `floor <= base`, and the cells from `floor` up are freed when the plan ends. A tail
//! call frees them early, and then moves `floor`, `base` and `trail`. A body that is run from a
//! variable is the exception: it uses the cells of the frame below, so its base is 0.

mod calls;
pub(super) mod control;
mod deadline;
mod fork;
mod last_call;
mod lifecycle;
mod scope;
mod set;
mod slots;
mod store;
mod tags;

use smallvec::SmallVec;
use thin_vec::ThinVec;
use triomphe::Arc;

use super::Waiting;
use super::wait::TimerKey;
use crate::diagnostic::Place;
use crate::index::{Idx, index_type};
use crate::logic::{Base, Bindings, CellIndex, Machine, Mark, Search};
use crate::plan::{END, Op, Plan, Step, StepIndex};
use crate::term::{Symbol, Term, TriggerKind};
use fork::Branch;

pub(super) use last_call::{KEPT_FRAMES, ObservedGoals};
pub(super) use set::IntentionSet;
pub(crate) use slots::IntentionSlot;
pub(super) use tags::Tags;

/// Identifies an intention. The slot locates it; the id distinguishes it from later ones in that
/// slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct IntentionRef {
    pub slot: IntentionSlot,
    pub id: u32,
}

index_type! {
    /// A position among an intention's frames, from the outermost.
    pub(crate) struct FrameIndex;
}

/// One running plan.
#[derive(Clone)]
pub(crate) struct Frame {
    pub plan: Arc<Plan>,
    /// The event that the plan handles, as a run-time term. `Nil` for a body run from a variable,
    /// which shares the bindings of the frame below.
    pub goal: Term,
    /// The next step to execute, or the step in progress while the intention waits.
    pub step: StepIndex,
    /// The first of the plan's cells.
    pub base: Base,
    /// The cells from here up are freed when the plan ends.
    pub(super) floor: CellIndex,
    /// The length of the trail when the plan was selected.
    pub(super) trail: u32,
}

impl Frame {
    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.goal, Term::Nil)
    }

    /// Whether the frame pursues a `!goal` or `?goal`, rather than a belief change or a failure.
    pub(crate) fn is_goal(&self) -> bool {
        self.plan.kind.is_goal() && !self.is_inline()
    }

    pub(crate) fn current_step(&self) -> Option<&Step> {
        self.plan.steps.get(self.step.index())
    }

    /// The current step and those that follow it, without the contents of blocks not yet entered.
    pub(crate) fn steps_left(&self) -> impl Iterator<Item = &Step> {
        let next = |step: &&Step| self.plan.steps.get(step.next.index());
        std::iter::successors(self.current_step(), next).filter(|step| !matches!(step.op, Op::Join))
    }

    /// The plan's named variables that are bound. A finished plan may have no cells left.
    pub(crate) fn variable_values(&self, bindings: &Bindings) -> Vec<(Symbol, Term)> {
        let values = |_| self.plan.variable_values(bindings, self.base);
        self.current_step().map(values).unwrap_or_default()
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.current_step().and_then(|step| step.place).or(self.plan.source.place())
    }

    pub(super) fn start(&self) -> Mark {
        Mark { cells: self.base.first_cell(), trail: self.trail }
    }
}

/// An event that an intention has raised, and that is waiting for plan selection.
#[derive(Clone)]
pub(crate) struct Posted {
    pub kind: TriggerKind,
    /// A run-time term.
    pub literal: Term,
    pub(super) floor: CellIndex,
    /// Whether this is a tail call. The top frame then has no cells left and awaits its replacement.
    pub(super) replaces: bool,
    pub place: Option<Place>,
}

#[derive(Clone, Default)]
pub(crate) enum IntentionState {
    /// About to execute the top frame's step.
    #[default]
    Ready,
    Posted(Posted),
    /// The top frame's step is complete, and the intention advances when it is next scheduled.
    Stepped,
    Waiting(Box<Waiting>),
    /// The top frame's body has finished, and its goal condition does not hold yet.
    AwaitingCondition,
}

impl IntentionState {
    pub(super) fn is_ready(&self) -> bool {
        matches!(self, IntentionState::Ready)
    }

    pub(super) fn has_event(&self) -> bool {
        matches!(self, IntentionState::Posted(_) | IntentionState::Stepped)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// How many frames there were when the loop began.
    pub depth: u32,
    pub search: Search,
}

/// Rarely used intention state.
#[derive(Clone, Default)]
pub(super) struct IntentionCold {
    pub branches: Vec<Branch>,
    /// The index of each frame with a `hard_deadline`, and its timer.
    pub deadlines: Vec<(FrameIndex, TimerKey)>,
    /// The index of each failure handler that is atomic because a plan that it replaces was.
    pub atomic_handlers: Vec<FrameIndex>,
    /// The index of each frame with a goal condition or sub-plans.
    pub scopes: Vec<FrameIndex>,
    /// The intention whose frames were inherited.
    pub owner: Option<IntentionRef>,
}

#[derive(Clone, Default)]
pub(crate) struct Intention {
    pub name: IntentionRef,
    /// Outermost first. Most intentions of a large population never need a second.
    pub frames: SmallVec<[Frame; 1]>,
    pub machine: Machine,
    pub state: IntentionState,
    /// Set by `.suspend`, independently of the state.
    pub suspended: bool,
    /// How many frames at the bottom are copies of another intention's, there only for their
    /// sub-plans and bindings.
    pub inherited: u32,
    pub(super) loops: ThinVec<Loop>,
    pub(super) atomic_frames: u32,
    pub(super) cold: Option<Box<IntentionCold>>,
}

impl Intention {
    /// The frames that are this intention's own, with their indexes, outermost first.
    pub(crate) fn own_frames(&self) -> impl DoubleEndedIterator<Item = (FrameIndex, &Frame)> {
        let own = self.frames.iter().enumerate().skip(self.inherited as usize);
        own.map(|(index, frame)| (FrameIndex::new(index), frame))
    }

    /// The frames that have a goal condition or sub-plans, outermost first.
    #[inline(always)]
    pub(super) fn scopes(&self) -> &[FrameIndex] {
        self.cold.as_ref().map_or(&[], |cold| &cold.scopes)
    }

    /// The index that the next frame would have. It also identifies a posted goal that has no frame
    /// yet.
    #[inline(always)]
    pub(crate) fn next_frame(&self) -> FrameIndex {
        FrameIndex::new(self.frames.len())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, frame: Frame) {
        debug_assert!(frame.is_inline() || frame.floor <= frame.base.first_cell());
        self.atomic_frames += u32::from(frame.plan.atomic);
        if frame.plan.scope.is_some() {
            let index = self.next_frame();
            self.cold.get_or_insert_default().scopes.push(index);
        }
        self.frames.push(frame);
    }

    /// Pops the top frame and its loops, and returns its goal. The caller must free its cells.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Term> {
        while let Some(open) = self.loops.last().filter(|it| it.depth as usize >= self.frames.len())
        {
            self.machine.commit(open.search);
            self.loops.pop();
        }
        let Frame { plan, goal, .. } = self.frames.pop()?;
        if plan.atomic && self.frames.len() >= self.inherited as usize {
            self.atomic_frames -= 1;
        }
        if plan.scope.is_some() {
            self.cold.as_mut().and_then(|cold| cold.scopes.pop());
        }
        Some(goal)
    }

    /// Makes an intention that has an event ready, and returns the event if it needs a plan.
    #[inline(always)]
    pub(super) fn take_posted(&mut self) -> Option<Posted> {
        if let IntentionState::Stepped = self.state {
            self.state = IntentionState::Ready;
            return None;
        }
        if let IntentionState::Posted(event) = std::mem::take(&mut self.state) {
            Some(event)
        } else {
            None
        }
    }

    /// Moves the top frame past its current step.
    #[inline(always)]
    pub(super) fn advance(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.step = frame.current_step().map_or(END, |step| step.next);
        }
    }

    /// Empties an ended intention for reuse. False if its buffers are too big to be worth keeping.
    #[inline(always)]
    pub(super) fn reset(&mut self) -> bool {
        // It has usually returned from every frame, which leaves nothing of these.
        if !self.frames.is_empty() || self.cold.is_some() || !self.state.is_ready() {
            self.abandon();
        }
        (self.suspended, self.inherited, self.atomic_frames) = (false, 0, 0);
        self.machine.reset() && self.frames.capacity() <= 16
    }

    #[inline(never)]
    fn abandon(&mut self) {
        self.frames.clear();
        self.loops.clear();
        (self.state, self.cold) = (IntentionState::Ready, None);
    }
}
