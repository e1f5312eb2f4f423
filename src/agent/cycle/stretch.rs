//! Running an intention through its sub-goals, in a stretch of consecutive rounds.
//!
//! A plan that begins during a stretch gets a [`Call`] in place of a frame, and its goal is only a
//! row of arguments. Most have ended by the time the stretch does, and the rest get frames then.

use triomphe::Arc;

use super::stepper::{Exit, Stepper};
use crate::agent::intention::KEPT_FRAMES;
use crate::agent::{Frame, Intention};
use crate::index::Idx;
use crate::logic::{Base, CellIndex, Limit, LiteralTemplate, Mark, Parts, cold_path};
use crate::plan::{END, Operation, Plan, Selection, Step, StepIndex};
use crate::term::{Contents, Term, TriggerKind};

/// A step of a running plan.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub steps: &'a [Step],
    pub at: StepIndex,
    pub base: Base,
}

impl Position<'_> {
    pub(super) const NOWHERE: Position<'static> =
        Position { steps: &[], at: END, base: Base::ZERO };

    pub(super) fn of(frame: &Frame) -> Position<'_> {
        Position { steps: &frame.plan.steps, at: frame.step, base: frame.base }
    }
}

/// A running plan that has no frame yet.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub plan: &'a Arc<Plan>,
    /// `None` if the stretch began with the plan's event.
    pub goal: Option<&'a LiteralTemplate>,
    /// Where the goal's arguments begin, and whether any has a heap node.
    pub arguments: usize,
    pub has_nodes: bool,
    pub floor: CellIndex,
    /// The bindings as they were before the plan was selected.
    pub mark: Mark,
    pub caller: Position<'a>,
}

/// Memory for one stretch after another. Between two, there is no call or frame, and no
/// argument has a heap node.
#[derive(Default)]
pub(in crate::agent) struct Buffers {
    calls: Vec<Call<'static>>,
    arguments: Vec<Term>,
    /// Innermost first.
    frames: Vec<Frame>,
}

impl Buffers {
    /// Moves the intention's top frame to a step, and gives it the frames that a stretch has made.
    #[inline(never)]
    pub(super) fn hand_over(&mut self, intention: &mut Intention, step: StepIndex) {
        if let Some(frame) = intention.frames.last_mut() {
            frame.step = step;
        }
        while let Some(frame) = self.frames.pop() {
            intention.push(frame);
        }
    }
}

/// The memory of an empty vector of calls, for calls of another lifetime.
#[inline(always)]
fn recycled<'a>(calls: Vec<Call>) -> Vec<Call<'a>> {
    calls.into_iter().map(|_| unreachable!("every call has ended or become a frame")).collect()
}

/// Runs from `here` in an intention that has so many frames, or in a plan that has just begun for a
/// goal. Returns the step of the top frame, for [`Buffers::hand_over`], and the further rounds used.
#[inline(never)]
pub(super) fn run<'a>(
    stepper: Stepper<'a, '_, '_>,
    frames: usize,
    here: Position<'a>,
    begun: Option<(Call<'a>, Term)>,
) -> (Exit, StepIndex, u64) {
    let buffers = &mut stepper.cx.outbox.stretch;
    let mut calls = recycled(std::mem::take(&mut buffers.calls));
    let mut arguments = std::mem::take(&mut buffers.arguments);
    let goal = begun.map(|(call, goal)| {
        calls.push(call);
        goal
    });
    let room = stepper.cx.society.limits[Limit::GoalDepth].checked_sub(frames);
    let mut stretch = Stretch {
        stepper,
        frames,
        most_calls: room.map_or(0, |room| room.saturating_add(1)),
        here,
        calls: &mut calls,
        arguments: &mut arguments,
        used_arguments: 0,
    };
    let exit = stretch.run();
    let (at, used) = (stretch.make_frames(goal), stretch.stepper.used());
    let cx = stretch.stepper.cx;
    // What these replace is empty, and forgetting it avoids drop code.
    std::mem::forget(std::mem::replace(&mut cx.outbox.stretch.calls, recycled(calls)));
    std::mem::forget(std::mem::replace(&mut cx.outbox.stretch.arguments, arguments));
    (exit, at, used)
}

struct Stretch<'a, 'b, 'c, 't> {
    stepper: Stepper<'a, 'b, 't>,
    /// How many frames the intention has.
    frames: usize,
    /// With this many calls, the next would be too deep.
    most_calls: usize,
    here: Position<'a>,
    /// Outermost first.
    calls: &'c mut Vec<Call<'a>>,
    /// The arguments of the calls' goals, and then terms that have no heap node.
    arguments: &'c mut Vec<Term>,
    used_arguments: usize,
}

#[inline(never)]
fn clear(arguments: &mut [Term]) {
    arguments.iter_mut().for_each(Term::clear);
}

impl<'a> Stretch<'a, '_, '_, '_> {
    #[inline(always)]
    fn run(&mut self) -> Exit {
        loop {
            let mut next = match self.here.steps.get(self.here.at.index()) {
                None => END,
                Some(Step { lowered: Operation::Achieve(goal), next, .. }) => {
                    match self.achieve(goal, *next == END) {
                        Ok(()) => continue,
                        Err(exit) => return exit,
                    }
                }
                Some(step) => match self.stepper.take(step, self.here.base) {
                    Ok(next) => next,
                    Err(exit) => match self.stepper.pass_event(exit) {
                        Ok(()) => {
                            self.here.at = step.next;
                            continue;
                        }
                        Err(exit) => return exit,
                    },
                },
            };
            // The queue that follows an atomic plan is left to the code for frames.
            while next == END
                && let Some(&call) =
                    self.calls.last().filter(|it| self.stepper.left > 0 || !it.plan.atomic)
            {
                self.calls.pop();
                self.stepper.machine.bindings.release(call.floor, call.mark.trail, None);
                if call.has_nodes {
                    clear(&mut self.arguments[call.arguments..self.used_arguments]);
                }
                (self.here, self.used_arguments) = (call.caller, call.arguments);
                next = self.here.steps.get(self.here.at.index()).map_or(END, |step| step.next);
            }
            self.here.at = next;
            if next == END || !self.stepper.next_round() {
                cold_path();
                return Exit::Moved;
            }
        }
    }

    /// Posts a sub-goal, and selects its plan in the next round.
    #[inline(always)]
    fn achieve(&mut self, goal: &'a LiteralTemplate, is_last: bool) -> Result<(), Exit> {
        let (start, end) = (self.used_arguments, self.used_arguments + goal.args.len());
        if self.arguments.len() < end {
            cold_path();
            self.arguments.resize(2 * end, Term::Nil);
        }
        let (older, args) = self.arguments[..end].split_at_mut(start);
        let bindings = &mut self.stepper.machine.bindings;
        let Some(contents) = bindings.build_into(&goal.args, self.here.base, args) else {
            clear(args);
            return Err(Exit::declined());
        };
        let post = |args: &mut [Term]| {
            cold_path();
            Err(Exit::Literal(goal.literal.with_args(args)))
        };
        let (has_nodes, limits) = (contents.has(Contents::NODE), &self.stepper.cx.society.limits);
        if self.stepper.left == 0
            || self.calls.len() >= self.most_calls
            || has_nodes
                && (!limits.surely_allow(args) || args.iter().any(Term::awaits_calculation))
        {
            return post(args);
        }
        let mut replaced = None;
        if is_last {
            let is_older = |call: &Call, arg: &Term| match arg {
                Term::Variable(slot, _) => Base::ZERO + *slot < call.floor,
                _ => !has_nodes || arg.is_ground(),
            };
            let is_own = |call: &Call| {
                call.plan.kind == TriggerKind::Goal && call.plan.predicate == Some(goal.predicate)
            };
            let depth = self.frames + self.calls.len();
            match self.calls.last_mut() {
                Some(call) if is_own(call) && args.iter().all(|arg| is_older(call, arg)) => {
                    if bindings.release(call.floor, call.mark.trail, None) {
                        call.floor = bindings.end();
                    }
                    replaced = Some(call);
                }
                // A call to another goal replaces its caller only deep in a stack.
                Some(call) if !is_own(call) && depth <= KEPT_FRAMES => {}
                _ => return post(args),
            }
        }
        let candidates = self.stepper.library.relevant(TriggerKind::Goal, &goal.predicate);
        let (mark, annotations) = (bindings.mark(), goal.literal.annotations());
        let event = Parts { args, annotations, base: Base::ZERO };
        let Selection::Applicable(plan, base) =
            candidates.select(0, event, bindings, self.stepper.beliefs)
        else {
            return post(args);
        };
        self.used_arguments = end;
        match replaced {
            Some(call) => {
                if call.goal.is_some() {
                    let old = &mut older[call.arguments..];
                    if call.has_nodes {
                        clear(old);
                    }
                    old.iter_mut().zip(args).for_each(|(old, new)| old.fill(std::mem::take(new)));
                    self.used_arguments = start;
                }
                (call.plan, call.goal, call.has_nodes, call.mark) =
                    (plan, Some(goal), has_nodes, mark);
            }
            None => {
                let (goal, floor, caller) = (Some(goal), mark.cells, self.here);
                self.calls.push(Call {
                    plan,
                    goal,
                    arguments: start,
                    has_nodes,
                    floor,
                    mark,
                    caller,
                });
            }
        }
        self.here = Position { steps: &plan.steps, at: StepIndex(0), base };
        self.stepper.left -= 1;
        Ok(())
    }

    /// Makes frames of the calls, innermost first, and returns the step of the frame below them.
    /// `event` is the goal of the call that the stretch began with.
    #[inline(always)]
    fn make_frames(&mut self, mut event: Option<Term>) -> StepIndex {
        let mut step = self.here.at;
        while let Some(Call { plan, goal, arguments, floor, mark, caller, .. }) = self.calls.pop() {
            let args = &mut self.arguments[arguments..self.used_arguments];
            let goal = match goal {
                Some(goal) => Term::Compound(goal.literal.with_args(args)),
                None => event.take().unwrap_or_default(),
            };
            let (base, trail) = (mark.cells.as_base(), mark.trail);
            let frame = Frame { plan: plan.clone(), goal, step, base, floor, trail };
            self.stepper.cx.outbox.stretch.frames.push(frame);
            (step, self.used_arguments) = (caller.at, arguments);
        }
        step
    }
}
