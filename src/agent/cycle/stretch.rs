//! Running an intention through its sub-goals, in a stretch of consecutive rounds.
//!
//! A plan that begins during a stretch gets a [`Call`] in place of a frame, and its goal is only a
//! row of arguments. Most have ended by the time the stretch does, and the rest get frames then.

use triomphe::Arc;

use super::stepper::{Exit, Stepper};
use crate::agent::intention::KEPT_FRAMES;
use crate::agent::{Frame, Intention};
use crate::index::Idx;
use crate::logic::{Base, CellIndex, Limit, LiteralTemplate, Mark, Parts};
use crate::plan::{Candidates, END, Operation, Plan, Selection, Step, StepIndex};
use crate::term::{Compound, Contents, Term, TriggerKind};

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
    /// The literal of the goal's arguments. `None` if the stretch began with the plan's event.
    pub literal: Option<&'a Compound>,
    pub floor: CellIndex,
    /// The bindings as they were before the plan was selected.
    pub mark: Mark,
    pub caller: Position<'a>,
}

/// Memory for one stretch after another. Between two, there is no call or frame, and every
/// argument is a placeholder.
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
    mut here: Position<'a>,
    begun: Option<(Call<'a>, Term)>,
) -> (Exit, StepIndex, u64) {
    let buffers = &mut stepper.cx.outbox.stretch;
    let mut calls = recycled(std::mem::take(&mut buffers.calls));
    let mut arguments = std::mem::take(&mut buffers.arguments);
    let goal = begun.map(|(call, goal)| {
        calls.push(call);
        goal
    });
    let mut stretch = Stretch {
        stepper,
        frames,
        calls: &mut calls,
        arguments: &mut arguments,
        used_arguments: 0,
    };
    let exit = stretch.run(&mut here);
    let at = stretch.make_frames(here.at, goal);
    let Stepper { cx, used, .. } = stretch.stepper;
    // What these replace is empty, and forgetting it avoids drop code.
    std::mem::forget(std::mem::replace(&mut cx.outbox.stretch.calls, recycled(calls)));
    std::mem::forget(std::mem::replace(&mut cx.outbox.stretch.arguments, arguments));
    (exit, at, used)
}

struct Stretch<'a, 'b, 'c, 't> {
    stepper: Stepper<'a, 'b, 't>,
    /// How many frames the intention has.
    frames: usize,
    /// Outermost first.
    calls: &'c mut Vec<Call<'a>>,
    /// The arguments of the calls' goals, and then placeholders.
    arguments: &'c mut Vec<Term>,
    used_arguments: usize,
}

impl<'a> Stretch<'a, '_, '_, '_> {
    /// Takes steps from `here` on, and leaves that at the step where it stopped.
    #[inline(always)]
    fn run(&mut self, here: &mut Position<'a>) -> Exit {
        let mut relevant = None;
        loop {
            here.at = match here.steps.get(here.at.index()) {
                None => END,
                Some(Step { lowered: Operation::Achieve(goal), next, .. }) => {
                    match self.achieve(goal, *next == END, here, &mut relevant) {
                        Some(exit) => return exit,
                        None => continue,
                    }
                }
                Some(step) => match self.stepper.take(step, here.base) {
                    Ok(next) => next,
                    // The next round moves past the event, and then takes a step.
                    Err(Exit::Stepped) if self.stepper.next_round() => {
                        here.at = step.next;
                        continue;
                    }
                    Err(exit) => return exit,
                },
            };
            while here.at == END {
                let Some(call) = self.calls.last() else { return Exit::Moved };
                // The queue that follows an atomic plan is left to the code for frames.
                if self.stepper.used >= self.stepper.granted && call.plan.atomic {
                    return Exit::Moved;
                }
                self.stepper.machine.bindings.release(call.floor, call.mark.trail, None);
                let arity = call.literal.map_or(0, |it| it.args().len());
                *here = call.caller;
                self.calls.truncate(self.calls.len() - 1);
                self.drop_arguments(self.used_arguments - arity);
                here.at = here.steps.get(here.at.index()).map_or(END, |step| step.next);
            }
            if !self.stepper.next_round() {
                return Exit::Moved;
            }
        }
    }

    /// Builds a literal's arguments after those of the calls, and returns whether they are all
    /// numbers, atoms and variables. `None` on a fault.
    #[inline(always)]
    fn push_arguments(&mut self, template: &LiteralTemplate, base: Base) -> Option<bool> {
        let (start, end) = (self.used_arguments, self.used_arguments + template.args.len());
        if self.arguments.len() < end {
            self.arguments.resize(2 * end, Term::Nil);
        }
        self.used_arguments = end;
        let built = self.stepper.machine.bindings.build_into(
            &template.args,
            base,
            &mut self.arguments[start..end],
        );
        if built.is_none() {
            self.drop_arguments(start);
        }
        built.map(|contents| !contents.has(Contents::NODE))
    }

    #[inline(always)]
    fn drop_arguments(&mut self, from: usize) {
        for argument in &mut self.arguments[from..self.used_arguments] {
            argument.clear();
        }
        self.used_arguments = from;
    }

    /// Makes a literal of the latest arguments.
    #[inline(always)]
    fn pop_literal(&mut self, literal: &Compound) -> Compound {
        let end = self.used_arguments;
        self.used_arguments -= literal.args().len();
        literal.with_args(&mut self.arguments[self.used_arguments..end])
    }

    /// Posts a sub-goal, and selects its plan in the next round.
    #[inline(always)]
    fn achieve(
        &mut self,
        goal: &'a LiteralTemplate,
        is_last: bool,
        here: &mut Position<'a>,
        relevant: &mut Option<(&'a Compound, &'a Candidates)>,
    ) -> Option<Exit> {
        let (literal, start, limits) =
            (&goal.literal, self.used_arguments, &self.stepper.cx.society.limits);
        let Some(are_simple) = self.push_arguments(goal, here.base) else {
            return Some(Exit::Declined);
        };
        let args = &self.arguments[start..self.used_arguments];
        let depth = self.frames + self.calls.len();
        if self.stepper.used >= self.stepper.granted
            || depth > limits[Limit::GoalDepth]
            || !are_simple
                && (!limits.surely_allow(args) || args.iter().any(Term::awaits_calculation))
        {
            return Some(Exit::Literal(self.pop_literal(literal)));
        }
        let bindings = &mut self.stepper.machine.bindings;
        let mut replaces = false;
        if is_last {
            let is_older = |call: &Call, arg: &Term| match arg {
                Term::Variable(slot, _) => Base::ZERO + *slot < call.floor,
                _ => arg.is_ground(),
            };
            let is_own = |call: &Call| {
                call.plan.kind == TriggerKind::Goal
                    && call.plan.predicate == Some(literal.predicate())
            };
            match self.calls.last_mut() {
                Some(call) if is_own(call) && args.iter().all(|arg| is_older(call, arg)) => {
                    if bindings.release(call.floor, call.mark.trail, None) {
                        call.floor = bindings.end();
                    }
                    replaces = true;
                }
                // A call to another goal replaces its caller only deep in a stack.
                Some(call) if !is_own(call) && depth <= KEPT_FRAMES => {}
                _ => return Some(Exit::Literal(self.pop_literal(literal))),
            }
        }
        let candidates = match *relevant {
            Some((last, candidates)) if last.same_predicate(literal) => candidates,
            _ => {
                let candidates =
                    self.stepper.library.relevant(TriggerKind::Goal, &literal.predicate());
                relevant.insert((literal, candidates)).1
            }
        };
        let (mark, event) =
            (bindings.mark(), Parts { args, annotations: literal.annotations(), base: Base::ZERO });
        let Selection::Applicable(plan, base) =
            candidates.select(0, event, bindings, self.stepper.beliefs)
        else {
            return Some(Exit::Literal(self.pop_literal(literal)));
        };
        match self.calls.last_mut() {
            Some(call) if replaces => {
                (call.plan, call.mark) = (plan, mark);
                if let Some(old) = call.literal.replace(literal) {
                    let arity = old.args().len();
                    let (old, new) = self.arguments[start - arity..].split_at_mut(arity);
                    old.swap_with_slice(&mut new[..arity]);
                    self.drop_arguments(start);
                }
            }
            _ => self.calls.push(Call {
                plan,
                literal: Some(literal),
                floor: mark.cells,
                mark,
                caller: *here,
            }),
        }
        *here = Position { steps: &plan.steps, at: StepIndex(0), base };
        self.stepper.used += 1;
        None
    }

    /// Makes frames of the calls, innermost first, and returns the step of the frame below them.
    /// `event` is the goal of a call that has no literal.
    #[inline(always)]
    fn make_frames(&mut self, mut step: StepIndex, mut event: Option<Term>) -> StepIndex {
        while let Some(Call { plan, literal, floor, mark, caller }) = self.calls.pop() {
            let goal = match literal {
                Some(literal) => Term::Compound(self.pop_literal(literal)),
                None => event.take().unwrap_or_default(),
            };
            let (base, trail) = (mark.cells.as_base(), mark.trail);
            self.stepper.cx.outbox.stretch.frames.push(Frame {
                plan: plan.clone(),
                goal,
                step,
                base,
                floor,
                trail,
            });
            step = caller.at;
        }
        step
    }
}
