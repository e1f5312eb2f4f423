//! What each goal of a query does: actions, branches and collecting.

use triomphe::Arc;

use super::compile::{Goal, Summary};
use super::machine::{Alternative, Choice, Collector, Extras, Position};
use crate::logic::{Answer, Bindings, Fault, Host, Mark, Rule};
use crate::term::{Form, Term, sym};

/// The machine as one goal sees it. A goal tells whether it holds; if so, the next one follows.
pub(in crate::logic) struct Step<'a> {
    pub bindings: &'a mut Bindings,
    pub choices: &'a mut Vec<Choice>,
    pub position: Position,
    pub base: u32,
    pub activations: u32,
    /// A rule whose body must hold first, and the base of its cells.
    pub entered: Option<(Arc<Rule>, u32)>,
}

impl Step<'_> {
    /// Leaves a choice that returns to the bindings at `mark` and goes on at `position`.
    #[inline(always)]
    pub(in crate::logic) fn offer(
        &mut self,
        alternative: Alternative,
        position: Position,
        mark: Mark,
    ) {
        self.choices.push(Choice { alternative, position, mark, activations: self.activations });
    }

    /// Leaves a choice among candidates, and fails into it to try the first.
    pub(in crate::logic) fn enumerate(&mut self, candidates: Alternative) -> bool {
        self.offer(candidates, self.position.next(), self.bindings.mark());
        false
    }

    /// Makes `target` the goal that follows.
    fn jump(&mut self, target: u32) {
        self.position.goal = target.wrapping_sub(1);
    }

    #[inline(never)]
    pub(in crate::logic) fn take(
        &mut self,
        goal: &Goal,
        extras: &mut Extras,
        host: &mut impl Host,
    ) -> Result<bool, Fault> {
        let (position, mark) = (self.position, self.bindings.mark());
        match goal {
            Goal::Action(action) => {
                return match host.act(action, self.base, self.bindings, extras.retry.take())? {
                    Answer::Yes => Ok(true),
                    answer => Ok(self.accept(answer, mark, host)),
                };
            }
            Goal::Dynamic { formula, with_rules } => {
                let formula = self.bindings.view(formula, self.base);
                let formula =
                    super::lookup::spell_out(formula, *with_rules, host.beliefs(), self.bindings)?;
                return Ok(self.accept(Answer::Formula(formula), mark, host));
            }
            Goal::Length { call, result } => {
                let value = self.bindings.resolve(call, self.base)?;
                return match value.args() {
                    [handle] if handle.form() == Some(Form::Handle) => {
                        let result = self.bindings.view(result, self.base);
                        let action = Term::compound(sym::LENGTH, [handle.clone(), result]);
                        let answer = host.act(&action, 0, self.bindings, None)?;
                        Ok(self.accept(answer, mark, host))
                    }
                    _ => self.bindings.unify(result, self.base, &value, 0),
                };
            }
            Goal::Branch(other) => self.offer(Alternative::Branch, position.at(*other), mark),
            Goal::Guard(other) => self.offer(Alternative::Guard, position.at(*other), mark),
            Goal::Commit { undo } => {
                // Inner guards are gone by now, so the latest one is ours.
                let is_guard = |choice: &Choice| matches!(choice.alternative, Alternative::Guard);
                if let Some(guard) = self.choices.iter().rposition(is_guard) {
                    if *undo {
                        self.bindings.undo(self.choices[guard].mark);
                    }
                    self.choices.truncate(guard);
                }
            }
            Goal::Jump(target) => self.jump(*target),
            Goal::CountAll { predicate, literal, result, done } => {
                if let Some(count) = self.count_at_once(host.beliefs(), predicate, literal)? {
                    self.jump(*done);
                    return self.bindings.unify(result, self.base, &count.into(), 0);
                }
            }
            Goal::Collect(exhausted) => {
                extras.collectors.push(Collector::default());
                self.offer(Alternative::Branch, position.at(*exhausted), mark);
            }
            Goal::Keep(template) => {
                if let Some(collector) = extras.collectors.last_mut() {
                    collector.count += 1;
                    if let Some(template) = template {
                        collector.answers.push(self.bindings.export(template, self.base)?);
                    }
                }
                return Ok(false);
            }
            Goal::Summarise(summary, result) => {
                let value = self.summarise(*summary, extras.collectors.pop().unwrap_or_default());
                return value
                    .map_or(Ok(false), |value| self.bindings.unify(result, self.base, &value, 0));
            }
            Goal::Fail | Goal::Lookup { .. } | Goal::Relation(..) => return Ok(false),
        }
        Ok(true)
    }

    fn summarise(
        &mut self,
        summary: Summary,
        Collector { mut answers, count }: Collector,
    ) -> Option<Term> {
        if summary == Summary::Set {
            answers.sort();
            answers.dedup();
        }
        for answer in answers.iter_mut().filter(|answer| !answer.is_ground()) {
            *answer = self.bindings.import(answer);
        }
        match summary {
            Summary::Count => Some(count.into()),
            Summary::List | Summary::Set => Some(Term::list_with_tail(answers, Term::Nil)),
            Summary::Least => answers.into_iter().min(),
            Summary::Greatest => answers.into_iter().max(),
        }
    }

    fn accept(&mut self, answer: Answer, before: Mark, host: &impl Host) -> bool {
        match answer {
            Answer::No => return false,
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
                self.entered =
                    Some((Arc::new(self.bindings.prepare_rule(formula, host.functions())), 0))
            }
        }
        true
    }
}
