//! Executing query instructions: actions, branches and answer collection.

use triomphe::Arc;

use super::compile::{Instruction, InstructionIndex, Summary};
use super::machine::{Alternative, Choice, Collector, Position, SearchCold};
use crate::logic::{Answer, Base, Bindings, Fault, Mark, QueryHost, Rule};
use crate::term::{Form, Term, sym};

/// The machine state available to one instruction.
pub(in crate::logic) struct Executor<'a> {
    pub bindings: &'a mut Bindings,
    pub choices: &'a mut Vec<Choice>,
    pub position: Position,
    pub base: Base,
    pub activations: u32,
    pub is_lowered: bool,
}

/// What follows an instruction.
pub(in crate::logic) enum Flow {
    Fail,
    Next,
    /// A rule whose body must be solved first, and the base of its cells. `None` stands for the
    /// running rule, which spares a count of references.
    Enter(Option<Arc<Rule>>, Base),
}

impl From<bool> for Flow {
    #[inline(always)]
    fn from(holds: bool) -> Flow {
        if holds { Flow::Next } else { Flow::Fail }
    }
}

impl SearchCold {
    /// Collects an answer.
    #[inline(always)]
    pub(super) fn keep(
        &mut self,
        template: Option<&Term>,
        base: Base,
        bindings: &Bindings,
    ) -> Result<(), Fault> {
        let Some(Collector { answers, count }) = self.collectors.last_mut() else { return Ok(()) };
        *count += 1;
        let Some(template) = template else { return Ok(()) };
        match bindings.deref(template, base).0 {
            &Term::Number(value) => {
                // Writing it in its place avoids a stall on copying it.
                answers.push(Term::Nil);
                answers.last_mut().into_iter().for_each(|last| last.fill(Term::Number(value)));
            }
            _ => answers.push(bindings.export(template, base)?),
        }
        Ok(())
    }
}

impl Executor<'_> {
    /// Pushes a choice point that restores the bindings at `mark` and resumes at `position`.
    #[inline(always)]
    pub(in crate::logic) fn offer(
        &mut self,
        alternative: Alternative,
        position: Position,
        mark: Mark,
    ) {
        self.choices.push(Choice { alternative, position, mark, activations: self.activations });
    }

    /// Pushes a choice point over the candidates, then fails so that backtracking tries the first.
    #[inline(always)]
    pub(in crate::logic) fn enumerate(&mut self, candidates: Alternative) -> Flow {
        self.offer(candidates, self.position.next(), self.bindings.mark());
        Flow::Fail
    }

    /// Makes `target` the next instruction.
    fn jump(&mut self, target: InstructionIndex) {
        self.position.instruction = InstructionIndex(target.0.wrapping_sub(1));
    }

    #[inline(never)]
    pub(in crate::logic) fn take(
        &mut self,
        instruction: &Instruction,
        cold: &mut SearchCold,
        host: &mut impl QueryHost,
    ) -> Result<Flow, Fault> {
        let (position, mark) = (self.position, self.bindings.mark());
        match instruction {
            Instruction::Action(action, args) => {
                let args = Some(&**args).filter(|_| self.is_lowered);
                let act = || host.act((action, args), self.base, self.bindings, cold.retry.take());
                return match cold.answer.take().map_or_else(act, Ok)? {
                    Answer::Yes => Ok(Flow::Next),
                    answer => Ok(self.accept(answer, mark, host)),
                };
            }
            Instruction::Dynamic { formula, with_rules } => {
                let formula = self.bindings.view(formula, self.base);
                if let Some(fact) = self.only_fact_for(&formula, host) {
                    let (asked, found) = ((&formula, Base::ZERO), (fact, Base::ZERO));
                    return self
                        .bindings
                        .unify_literals(asked, found, mark.cells, true)
                        .map(Flow::from);
                }
                let formula =
                    super::lookup::spell_out(formula, *with_rules, host.beliefs(), self.bindings)?;
                return Ok(self.accept(Answer::Formula(formula), mark, host));
            }
            Instruction::Length { call, result } => {
                let value = self.bindings.resolve(call, self.base)?;
                return match value.args() {
                    [handle] if handle.form() == Some(Form::Handle) => {
                        let result = self.bindings.view(result, self.base);
                        let action = Term::compound(sym::LENGTH, [handle.clone(), result]);
                        let answer = host.act((&action, None), Base::ZERO, self.bindings, None)?;
                        Ok(self.accept(answer, mark, host))
                    }
                    _ => self.bindings.unify(result, self.base, &value, Base::ZERO).map(Flow::from),
                };
            }
            Instruction::Branch(other) => {
                self.offer(Alternative::Branch, position.at(*other), mark)
            }
            Instruction::Try(other) => self.offer(Alternative::Try, position.at(*other), mark),
            Instruction::Commit { undo } => {
                // The choice points of inner `Try` instructions are gone by now, so the latest one
                // is ours.
                let is_guard = |choice: &Choice| matches!(choice.alternative, Alternative::Try);
                if let Some(guard) = self.choices.iter().rposition(is_guard) {
                    if *undo {
                        self.bindings.undo(self.choices[guard].mark);
                    }
                    self.choices.truncate(guard);
                }
            }
            Instruction::Jump(target) => self.jump(*target),
            Instruction::CountAll { predicate, literal, result, done } => {
                let beliefs = host.beliefs();
                if let Some(count) =
                    self.bindings.count_at_once(beliefs, predicate, literal, self.base)
                {
                    self.jump(*done);
                    return self
                        .bindings
                        .unify(result, self.base, &count.into(), Base::ZERO)
                        .map(Flow::from);
                }
            }
            Instruction::Collect(exhausted) => {
                cold.collectors.push(Collector::default());
                self.offer(Alternative::Branch, position.at(*exhausted), mark);
            }
            Instruction::Summarise(summary, result) => {
                let value = self.summarise(*summary, cold.collectors.pop().unwrap_or_default());
                return value.map_or(Ok(Flow::Fail), |value| {
                    self.bindings.unify(result, self.base, &value, Base::ZERO).map(Flow::from)
                });
            }
            Instruction::Fail
            | Instruction::Lookup { .. }
            | Instruction::Relation(..)
            | Instruction::Keep(_) => {
                return Ok(Flow::Fail);
            }
        }
        Ok(Flow::Next)
    }

    /// The one plain fact that could answer a run-time literal, which then needs no compiling.
    fn only_fact_for<'h>(&self, literal: &Term, host: &'h impl QueryHost) -> Option<&'h Term> {
        let is_plain = literal.form() == Some(Form::Literal)
            && !literal.args().is_empty()
            && !literal.awaits_calculation()
            && !host.functions().are_used_in(literal);
        let table = host.beliefs().table(&literal.predicate().filter(|_| is_plain)?)?;
        let (first, next) = table.candidate(i64::MIN, literal, Base::ZERO, self.bindings)?;
        (table.holds_only_simple_facts() && next.is_none()).then_some(&first.head)
    }

    fn summarise(
        &mut self,
        summary: Summary,
        Collector { mut answers, count }: Collector,
    ) -> Option<Term> {
        if summary == Summary::Set {
            Term::sort(&mut answers);
            answers.dedup();
        }
        for answer in answers.iter_mut().filter(|answer| !answer.is_ground()) {
            *answer = self.bindings.import(answer);
        }
        match summary {
            Summary::Count => Some(count.into()),
            Summary::List | Summary::Set => Some(Term::list_of(answers)),
            Summary::Least => answers.into_iter().min(),
            Summary::Greatest => answers.into_iter().max(),
        }
    }

    fn accept(&mut self, answer: Answer, before: Mark, host: &impl QueryHost) -> Flow {
        match answer {
            Answer::No => return Flow::Fail,
            Answer::Yes => {}
            Answer::OneOf { pattern, candidates } => {
                return self.enumerate(Alternative::OneOf { pattern, candidates });
            }
            Answer::Range { pattern, from, to, step } => {
                return self.enumerate(Alternative::Range { pattern, next: from, to, step });
            }
            Answer::YesAndRetry(state) => {
                self.offer(Alternative::Retry(state), self.position, before)
            }
            Answer::Formula(formula) => {
                let rule = self.bindings.prepare_rule(formula, host.functions());
                return Flow::Enter(Some(Arc::new(rule)), Base::ZERO);
            }
        }
        Flow::Next
    }
}
