//! The interpreter of lowered steps. It takes one, or a stretch of them in consecutive rounds.
//!
//! A plan that begins during a stretch gets a [`Call`] in place of a frame, and its goal is only a
//! row of arguments. Most have ended by the time the stretch does, and the rest get frames then.

use triomphe::Arc;

use crate::agent::intention::{KEPT_FRAMES, Loop};
use crate::agent::{AgentId, Effect, Frame, Message, MessageRole, Society};
use crate::index::Idx;
use crate::logic::{
    Base, BeliefBase, CellIndex, End, Fault, Limit, LiteralTemplate, Machine, Mark, Parts,
};
use crate::plan::{Candidates, END, Library, Operation, Plan, Selection, Sending, Step, StepIndex};
use crate::term::{Compound, Contents, Predicate, StepKind, Symbol, Term, TriggerKind, sym};

/// A step of a running plan.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub steps: &'a [Step],
    pub at: StepIndex,
    pub base: Base,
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
    pub(super) calls: Vec<Call<'static>>,
    pub(super) arguments: Vec<Term>,
    pub(super) frames: Vec<Frame>,
}

/// The memory of an empty vector of calls, for calls of another lifetime.
#[inline(always)]
pub(super) fn recycled<'a>(calls: Vec<Call>) -> Vec<Call<'a>> {
    calls.into_iter().map(|_| unreachable!("every call has ended or become a frame")).collect()
}

/// What is left to do in the last round of a stretch.
pub(super) enum Exit {
    /// To take the numbered step.
    Declined,
    /// To queue the intention, which has moved to its next step or to the end of a plan.
    Moved,
    /// To queue the intention, whose step changed a belief that has no plan.
    Stepped,
    /// To carry out the step with this literal.
    Literal(Compound),
    Failed(Fault),
}

pub(super) struct Stretch<'a, 'b> {
    pub name: Symbol,
    pub serial: &'b mut u32,
    pub library: &'a Library,
    pub beliefs: &'b mut BeliefBase,
    pub machine: &'b mut Machine,
    pub open_loop: Option<&'b Loop>,
    pub society: &'b Society,
    pub me: AgentId,
    pub effects: &'b mut Vec<(AgentId, Effect)>,
    /// Whether nothing but a plan can notice an event.
    pub is_quiet: bool,
    /// How many frames the intention has.
    pub frames: usize,
    /// Outermost first.
    pub calls: Vec<Call<'a>>,
    /// The arguments of the calls' goals, and then placeholders.
    pub arguments: &'b mut Vec<Term>,
    pub used_arguments: usize,
    /// The further rounds that it may run through, and those that it has.
    pub granted: u64,
    pub used: u64,
}

impl<'a> Stretch<'a, '_> {
    /// Takes steps from `here` on, and leaves that at the step where it stopped.
    #[inline(always)]
    pub(super) fn run(&mut self, here: &mut Position<'a>) -> Exit {
        let mut relevant = None;
        loop {
            let Position { steps, at, base } = *here;
            let bindings = &mut self.machine.bindings;
            here.at = if at.index() >= steps.len() {
                END
            } else {
                let step = &steps[at.index()];
                match &step.lowered {
                    Operation::Numbered => return Exit::Declined,
                    Operation::Nothing => step.next,
                    Operation::Compare(comparison) => match comparison.run(bindings, base) {
                        Some(true) => step.next,
                        _ => return Exit::Declined,
                    },
                    Operation::Test(query) => match bindings.solve(query, 0, base, self.beliefs) {
                        Some(true) => step.next,
                        _ => return Exit::Declined,
                    },
                    Operation::If { condition, then, otherwise } => {
                        match bindings.solve(condition, 0, base, self.beliefs) {
                            Some(holds) => *if holds { then } else { otherwise },
                            None => return Exit::Declined,
                        }
                    }
                    // A loop begins with a numbered step, so it belongs to the top frame.
                    Operation::Repeat { condition, body } => {
                        let Some(open) = self.open_loop else { return Exit::Declined };
                        self.machine.abandon(open.search);
                        match self.machine.bindings.solve(condition, 0, base, self.beliefs) {
                            Some(true) => *body,
                            _ => return Exit::Declined,
                        }
                    }
                    Operation::Next { instructions, body } => match self.open_loop {
                        Some(open) if self.machine.next_item(open.search, *instructions) => *body,
                        _ => return Exit::Declined,
                    },
                    Operation::Send(sending) => match self.send(sending, base) {
                        Some(()) => step.next,
                        None => return Exit::Declined,
                    },
                    Operation::Achieve(goal) => {
                        match self.achieve(goal, step.next == END, here, &mut relevant) {
                            Some(exit) => return exit,
                            None => continue,
                        }
                    }
                    Operation::Replace(literal) | Operation::Literal(literal) => {
                        match self.change(step.kind, literal, base) {
                            Exit::Moved => step.next,
                            // The next round moves past the event, and then takes a step.
                            Exit::Stepped if self.next_round() => {
                                here.at = step.next;
                                continue;
                            }
                            exit => return exit,
                        }
                    }
                }
            };
            while here.at == END {
                let Some(call) = self.calls.last() else { return Exit::Moved };
                // The queue that follows an atomic plan is left to the code for frames.
                if self.used >= self.granted && call.plan.atomic {
                    return Exit::Moved;
                }
                self.machine.bindings.release(call.floor, call.mark.trail, None);
                let arity = call.literal.map_or(0, |it| it.args().len());
                *here = call.caller;
                self.calls.truncate(self.calls.len() - 1);
                self.drop_arguments(self.used_arguments - arity);
                here.at = here.steps.get(here.at.index()).map_or(END, |step| step.next);
            }
            if !self.next_round() {
                return Exit::Moved;
            }
        }
    }

    #[inline(always)]
    fn next_round(&mut self) -> bool {
        let is_granted = self.used < self.granted;
        self.used += u64::from(is_granted);
        is_granted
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
        let built =
            self.machine.bindings.build_into(&template.args, base, &mut self.arguments[start..end]);
        if built.is_none() {
            self.drop_arguments(start);
        }
        built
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
        let (literal, start, limits) = (&goal.literal, self.used_arguments, &self.society.limits);
        let Some(are_simple) = self.push_arguments(goal, here.base) else {
            return Some(Exit::Declined);
        };
        let args = &self.arguments[start..self.used_arguments];
        let depth = self.frames + self.calls.len();
        if self.used >= self.granted
            || depth > limits[Limit::GoalDepth]
            || !are_simple
                && (!limits.surely_allow(args) || args.iter().any(Term::awaits_calculation))
        {
            return Some(Exit::Literal(self.pop_literal(literal)));
        }
        let bindings = &mut self.machine.bindings;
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
                let candidates = self.library.relevant(TriggerKind::Goal, &literal.predicate());
                relevant.insert((literal, candidates)).1
            }
        };
        let (mark, event) =
            (bindings.mark(), Parts { args, annotations: literal.annotations(), base: Base::ZERO });
        let Selection::Applicable(plan, base) = candidates.select(0, event, bindings, self.beliefs)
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
        self.used += 1;
        None
    }

    /// Changes a belief that nothing notices. Any other literal is left to the code for frames.
    #[inline(always)]
    fn change(&mut self, kind: StepKind, template: &LiteralTemplate, base: Base) -> Exit {
        let predicate = template.literal.predicate();
        if kind == StepKind::Replace
            && self.is_unnoticed(TriggerKind::Added, &predicate)
            && self.is_unnoticed(TriggerKind::Removed, &predicate)
        {
            return self.replace(template, base);
        }
        let limits = &self.society.limits;
        let Some(built) = self.machine.bindings.build_literal(template, base) else {
            return Exit::Declined;
        };
        let event =
            if kind == StepKind::Remove { TriggerKind::Removed } else { TriggerKind::Added };
        let is_usual = matches!(kind, StepKind::Add | StepKind::AddLast | StepKind::Remove)
            && self.is_unnoticed(event, &predicate)
            && limits.surely_allow(built.args());
        if !is_usual {
            return Exit::Literal(built);
        }
        let change = match (kind, Term::Compound(built)) {
            (StepKind::Remove, built) => {
                match self.beliefs.remove(&built, &mut self.machine.bindings) {
                    Ok(removed) => removed,
                    Err(fault) => return Exit::Failed(fault),
                }
            }
            (StepKind::AddLast, built) => self.beliefs.add(built.into_stored(), End::Back),
            (_, built) => self.beliefs.add(built.into_stored(), End::Front),
        };
        if change.is_some() { self.changed() } else { Exit::Moved }
    }

    #[inline(always)]
    fn is_unnoticed(&self, kind: TriggerKind, predicate: &Predicate) -> bool {
        self.is_quiet && !self.library.has_relevant(kind, predicate)
    }

    #[inline(always)]
    fn changed(&mut self) -> Exit {
        if !self.society.census.is_empty() || self.beliefs.exceed(&self.society.limits) {
            self.granted = 0;
        }
        Exit::Stepped
    }

    #[inline(always)]
    fn replace(&mut self, template: &LiteralTemplate, base: Base) -> Exit {
        let start = self.used_arguments;
        let Some(are_simple) = self.push_arguments(template, base) else { return Exit::Declined };
        let args = &mut self.arguments[start..self.used_arguments];
        let mut is_usual = are_simple || self.society.limits.surely_allow(args);
        for arg in &*args {
            is_usual &=
                matches!(arg, Term::Number(_)) || arg.is_evaluated() && !arg.is_in_namespace();
        }
        if !is_usual || !self.beliefs.replace_first(&template.literal, args) {
            return Exit::Literal(self.pop_literal(&template.literal));
        }
        self.drop_arguments(start);
        self.changed()
    }

    /// Sends to one living agent.
    #[inline(always)]
    fn send(&mut self, sending: &Sending, base: Base) -> Option<()> {
        let bindings = &self.machine.bindings;
        let (receiver @ (Term::Atom(_) | Term::String(_)), _) =
            bindings.deref(&sending.receiver, base)
        else {
            return None;
        };
        let receiver = self.society.agent_named(receiver, self.me)??;
        let content = bindings.build(&sending.content, base)?;
        if content.contents().has(Contents::HANDLE) || self.society.actions.is_replaced(sym::SEND) {
            return None;
        }
        let role = match &sending.ticket {
            Some(ticket) => MessageRole::replying_to(bindings.deref(ticket, base).0)?,
            None => {
                *self.serial = self.serial.wrapping_add(1);
                MessageRole::Notice(*self.serial)
            }
        };
        let (performative, content) = (sending.performative, content.into_stored());
        let message = Message { sender: self.name, performative, content, role };
        self.effects.push((self.me, Effect::Send(receiver, message)));
        self.granted = 0;
        Some(())
    }

    /// Makes frames of the calls, innermost first, and returns the step of the frame below them.
    /// `event` is the goal of a call that has no literal.
    #[inline(always)]
    pub(super) fn make_frames(
        &mut self,
        mut step: StepIndex,
        mut event: Option<&mut Term>,
        frames: &mut Vec<Frame>,
    ) -> StepIndex {
        while let Some(Call { plan, literal, floor, mark, caller }) = self.calls.pop() {
            let goal = match literal {
                Some(literal) => Term::Compound(self.pop_literal(literal)),
                None => event.take().map(std::mem::take).unwrap_or_default(),
            };
            let (base, trail) = (mark.cells.as_base(), mark.trail);
            frames.push(Frame { plan: plan.clone(), goal, step, base, floor, trail });
            step = caller.at;
        }
        step
    }
}
