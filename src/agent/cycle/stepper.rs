//! The interpreter of a plan's lowered steps. It takes one, or several in consecutive rounds.

use thin_vec::ThinVec;

use crate::agent::CycleContext;
use crate::agent::intention::Loop;
use crate::agent::message::send::send;
use crate::index::Idx;
use crate::logic::{Base, BeliefBase, End, Fault, LiteralTemplate, Machine, cold_path};
use crate::plan::{END, Library, Operation, Step, StepIndex};
use crate::term::{Compound, Contents, Predicate, SpareNodes, StepKind, Symbol, Term, TriggerKind};

/// What is left to do in the last round that lowered steps have run in.
pub(super) enum Exit {
    /// To take the numbered step.
    Declined,
    /// To queue the intention, which has moved to its next step or to the end of a plan.
    Moved,
    /// To queue the intention, whose step changed a belief that has no plan.
    Stepped,
    /// To send the step's question.
    Ask,
    /// To carry out the step with this literal.
    Literal(Compound),
    Failed(Fault),
}

impl Exit {
    #[inline(always)]
    pub(super) fn declined() -> Exit {
        cold_path();
        Exit::Declined
    }
}

/// The parts of an agent, an intention and a cycle that lowered steps use. It owns nothing, so that
/// the compiler need not build it.
pub(super) struct Stepper<'a, 'b, 't> {
    pub name: &'b Symbol,
    pub serial: &'b mut u32,
    pub library: &'a Library,
    pub beliefs: &'b mut BeliefBase,
    pub machine: &'b mut Machine,
    pub loops: &'b ThinVec<Loop>,
    pub cx: &'b mut CycleContext<'t>,
    /// Whether nothing but a plan can notice an event.
    pub is_quiet: bool,
    /// The further rounds that it may run through, and how many of those are left.
    pub granted: u64,
    pub left: u64,
}

impl Stepper<'_, '_, '_> {
    /// Takes steps from `at` on, and leaves that at the step where it stopped.
    #[inline(always)]
    pub(super) fn run(&mut self, steps: &[Step], at: &mut StepIndex, base: Base) -> Exit {
        while let Some(step) = steps.get(at.index()) {
            match self.take(step, base) {
                Ok(next) => {
                    *at = next;
                    if next == END || !self.next_round() {
                        break;
                    }
                }
                Err(exit) => match self.pass_event(exit) {
                    Ok(()) => *at = step.next,
                    Err(exit) => return exit,
                },
            }
        }
        Exit::Moved
    }

    /// After a change that has no plan, goes on to the next round, which moves past its event and
    /// then takes a step.
    #[inline(always)]
    pub(super) fn pass_event(&mut self, exit: Exit) -> Result<(), Exit> {
        if !matches!(exit, Exit::Stepped) || !self.next_round() {
            return Err(exit);
        }
        // Forgetting it avoids drop code.
        std::mem::forget(exit);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn next_round(&mut self) -> bool {
        let is_granted = self.left > 0;
        if is_granted {
            self.left -= 1;
        }
        is_granted
    }

    #[inline(always)]
    pub(super) fn used(&self) -> u64 {
        self.granted - self.left
    }

    /// Makes this round the last.
    #[inline(always)]
    fn stop(&mut self) {
        (self.granted, self.left) = (self.used(), 0);
    }

    /// Takes one step, and returns the next.
    #[inline(always)]
    pub(super) fn take(&mut self, step: &Step, base: Base) -> Result<StepIndex, Exit> {
        let bindings = &mut self.machine.bindings;
        let next = match &step.lowered {
            Operation::Numbered => return Err(Exit::Declined),
            Operation::Ask(..) => return Err(Exit::Ask),
            Operation::Nothing => Some(step.next),
            Operation::Compare(comparison) => {
                (comparison.run(bindings, base) == Some(true)).then_some(step.next)
            }
            Operation::Test(query) => {
                (bindings.solve(query, base, self.beliefs) == Some(true)).then_some(step.next)
            }
            Operation::If { condition, then, otherwise } => {
                let holds = bindings.solve(condition, base, self.beliefs);
                holds.map(|holds| if holds { *then } else { *otherwise })
            }
            // A loop begins with a numbered step, so it belongs to the top frame.
            Operation::Repeat { condition, body } => {
                let Some(open) = self.loops.last() else { return Err(Exit::declined()) };
                self.machine.abandon(open.search);
                (self.machine.bindings.solve(condition, base, self.beliefs) == Some(true))
                    .then_some(*body)
            }
            Operation::Next { instructions, body } => {
                let Some(open) = self.loops.last() else { return Err(Exit::declined()) };
                self.machine.next_item(open.search, *instructions).then_some(*body)
            }
            Operation::Send(sending) => {
                if !send(sending, (bindings, base), (*self.name, self.serial), self.cx) {
                    return Err(Exit::declined());
                }
                self.stop();
                Some(step.next)
            }
            Operation::Achieve(literal) | Operation::Literal(literal) => {
                return match self.change(step.kind, literal, base) {
                    Exit::Moved => Ok(step.next),
                    exit => Err(exit),
                };
            }
        };
        match next {
            Some(next) => Ok(next),
            None => Err(Exit::declined()),
        }
    }

    /// Changes a belief that nothing notices. Any other literal is left to the code for frames.
    #[inline(always)]
    fn change(&mut self, kind: StepKind, template: &LiteralTemplate, base: Base) -> Exit {
        let Some(mut built) =
            self.machine.bindings.build_literal(template, base, &mut self.cx.outbox.spare_nodes)
        else {
            return Exit::declined();
        };
        let predicate = &template.predicate;
        let is_unnoticed = match kind {
            StepKind::Add | StepKind::AddLast => self.is_unnoticed(TriggerKind::Added, predicate),
            StepKind::Remove => self.is_unnoticed(TriggerKind::Removed, predicate),
            StepKind::Replace => {
                self.is_unnoticed(TriggerKind::Added, predicate)
                    && self.is_unnoticed(TriggerKind::Removed, predicate)
            }
            _ => false,
        };
        if !is_unnoticed || !self.cx.society.limits.surely_allow_literal(&built) {
            return Exit::Literal(built);
        }
        let has_changed = match kind {
            StepKind::Replace => {
                let is_simple = built.is_evaluated()
                    && !(built.contents().has(Contents::NODE)
                        && built.args().iter().any(Term::is_in_namespace));
                if !is_simple || !self.beliefs.swap_first(predicate, &mut built) {
                    return Exit::Literal(built);
                }
                self.cx.outbox.spare_nodes.recycle_literal(built);
                true
            }
            StepKind::Remove => {
                match remove(built, self.beliefs, self.machine, &mut self.cx.outbox.spare_nodes) {
                    Ok(has_changed) => has_changed,
                    Err(fault) => return Exit::Failed(fault),
                }
            }
            _ => {
                let end = if kind == StepKind::AddLast { End::Back } else { End::Front };
                self.beliefs.insert(Term::Compound(built).into_stored(), end)
            }
        };
        if !has_changed {
            return Exit::Moved;
        }
        if !self.cx.society.census.is_empty() || self.beliefs.exceed(&self.cx.society.limits) {
            self.stop();
        }
        Exit::Stepped
    }

    #[inline(always)]
    fn is_unnoticed(&self, kind: TriggerKind, predicate: &Predicate) -> bool {
        self.is_quiet && !self.library.has_relevant(kind, predicate)
    }
}

#[inline(never)]
fn remove(
    pattern: Compound,
    beliefs: &mut BeliefBase,
    machine: &mut Machine,
    spare_nodes: &mut SpareNodes,
) -> Result<bool, Fault> {
    let pattern = Term::Compound(pattern);
    let removed = beliefs.remove(&pattern, &mut machine.bindings)?;
    spare_nodes.recycle(pattern);
    Ok(removed.map(|fact| spare_nodes.recycle(fact)).is_some())
}
