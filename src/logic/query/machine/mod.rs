//! The query machine: depth-first search on explicit stacks, all of it plain data.

mod items;
mod store;

use triomphe::Arc;

use super::compile::{Instruction, InstructionIndex};
use super::instructions::{Executor, Flow};
use crate::index::Idx;
use crate::logic::{
    Base, BeliefBase, Bindings, CellIndex, Fault, Functions, Limit, Limits, Mark, Query, Rule,
    Template, cold_path,
};
use crate::term::Term;
use items::next_candidate;

/// What a query needs from the agent that runs it.
pub(crate) trait QueryHost {
    fn beliefs(&self) -> &BeliefBase;
    fn functions(&self) -> &Functions;
    fn limits(&self) -> &Limits;
    /// The term with each set, map and queue in it copied by value.
    fn freeze(&self, term: Term) -> Term;
    /// Whether to use the lowered form where there is one.
    fn is_lowered(&self) -> bool;
    /// Runs an internal action, which may come with the lowered form of its arguments. On
    /// backtracking, `retry` is the state that it returned last time.
    fn act(
        &mut self,
        action: (&Term, Option<&[Template]>),
        base: Base,
        bindings: &mut Bindings,
        retry: Option<Term>,
    ) -> Result<Answer, Fault>;
    fn enter(&mut self, rule: &Rule);
    /// Called periodically during a long query. An error stops the query.
    fn check_interrupt(&mut self) -> Result<(), Fault>;
}

/// The result of an internal action. Terms in it are run-time terms.
pub(crate) enum Answer {
    No,
    Yes,
    /// One answer for each item of the list `candidates` that `pattern` unifies with.
    OneOf {
        pattern: Term,
        candidates: Term,
    },
    /// One answer for each integer from `from` to `to`, to which the free `pattern` is bound.
    Range {
        pattern: Term,
        from: i64,
        to: i64,
        step: i64,
    },
    /// True, and on backtracking the action is called again with this term as its `retry`.
    YesAndRetry(Term),
    /// The answers of a formula.
    Formula(Term),
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Answer {
        if holds { Answer::Yes } else { Answer::No }
    }
}

/// The activation of the caller's own query. Adding one wraps to 0, so `activation.wrapping_add(1)`
/// is the number of activations that a position still needs.
const ROOT: u32 = u32::MAX;

/// An instruction within a running rule.
#[derive(Clone, Copy)]
pub(in crate::logic) struct Position {
    activation: u32,
    pub instruction: InstructionIndex,
}

impl Position {
    #[inline]
    pub(in crate::logic) fn next(self) -> Position {
        self.at(self.instruction.next())
    }

    #[inline]
    pub(in crate::logic) fn at(self, instruction: InstructionIndex) -> Position {
        Position { instruction, ..self }
    }
}

#[derive(Clone)]
struct Activation {
    rule: Arc<Rule>,
    base: Base,
    depth: u32,
    resume: Position,
}

#[derive(Clone)]
pub(in crate::logic) enum Alternative {
    Branch,
    Try,
    /// The beliefs from this position in their table.
    Beliefs(i64),
    OneOf {
        pattern: Term,
        candidates: Term,
    },
    Range {
        pattern: Term,
        next: i64,
        to: i64,
        step: i64,
    },
    Retry(Term),
}

impl Alternative {
    /// Drops it, with no call unless it holds a term.
    #[inline(always)]
    fn discard(self) {
        if matches!(self, Alternative::Branch | Alternative::Try | Alternative::Beliefs(_)) {
            std::mem::forget(self);
        }
    }
}

#[derive(Clone)]
pub(in crate::logic) struct Choice {
    pub alternative: Alternative,
    pub position: Position,
    pub mark: Mark,
    pub activations: u32,
}

#[derive(Clone, Default)]
pub(in crate::logic) struct Collector {
    pub answers: Vec<Term>,
    pub count: usize,
}

/// Where a query began on the stacks. While it has choice points, it can give more answers.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    mark: Mark,
    choices: u32,
    activations: u32,
}

/// The bindings and the open searches of one intention.
#[derive(Clone, Default)]
pub(crate) struct Machine {
    pub bindings: Bindings,
    /// Made for the first search. Many intentions have none.
    stacks: Option<Box<Stacks>>,
}

#[derive(Clone, Default)]
struct Stacks {
    activations: Vec<Activation>,
    choices: Vec<Choice>,
}

/// Search state that only the rarer instructions need.
#[derive(Default)]
pub(in crate::logic) struct SearchCold {
    pub collectors: Vec<Collector>,
    /// The saved state of the action that is about to be retried.
    pub retry: Option<Term>,
    /// The answer of the first instruction, an action that has run already.
    pub answer: Option<Answer>,
}

/// Which answer a search looks for.
enum Start {
    /// With the answer of the first instruction, if that is an action which has run already.
    First(Option<Answer>),
    Next,
}

const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

impl Machine {
    #[inline]
    pub(crate) fn begin(&self) -> Search {
        let (choices, activations) =
            self.stacks.as_ref().map_or((0, 0), |it| (it.choices.len(), it.activations.len()));
        Search {
            mark: self.bindings.mark(),
            choices: choices as u32,
            activations: activations as u32,
        }
    }

    /// Discards a search's remaining choice points, and keeps its bindings.
    #[inline(always)]
    pub(crate) fn commit(&mut self, search: Search) {
        if let Some(Stacks { activations, choices }) = self.stacks.as_deref_mut()
            && (choices.len() > search.choices as usize
                || activations.len() > search.activations as usize)
        {
            choices.truncate(search.choices as usize);
            activations.truncate(search.activations as usize);
        }
    }

    /// Discards a search and undoes all bindings made since it began.
    #[inline(always)]
    pub(crate) fn abandon(&mut self, search: Search) {
        self.commit(search);
        self.bindings.undo(search.mark);
    }

    /// Finds the first answer and keeps its bindings. With no answer, nothing is left bound.
    #[inline(always)]
    pub(crate) fn first(
        &mut self,
        query: &Query,
        base: Base,
        host: &mut impl QueryHost,
    ) -> Result<bool, Fault> {
        if query.is_trivial() { Ok(true) } else { self.first_of_some(query, base, host) }
    }

    #[inline(never)]
    fn first_of_some(
        &mut self,
        query: &Query,
        base: Base,
        host: &mut impl QueryHost,
    ) -> Result<bool, Fault> {
        let (mark, mut answer) = (self.bindings.mark(), None);
        match (&query.lowered, &*query.instructions) {
            _ if !host.is_lowered() => {}
            (Some(lowered), _) => {
                if let Some(holds) = self.bindings.solve(lowered, base, host.beliefs()) {
                    return Ok(holds);
                }
            }
            (_, [Instruction::Action(action, args)]) => {
                match host.act((action, Some(args)), base, &mut self.bindings, None) {
                    Ok(Answer::Yes | Answer::YesAndRetry(_)) => return Ok(true),
                    Ok(other) => answer = Some(other),
                    Err(fault) => {
                        self.bindings.undo(mark);
                        return Err(fault);
                    }
                }
            }
            _ => {}
        }
        let search = Search { mark, ..self.begin() };
        let outcome = self.run(search, query, base, Start::First(answer), host);
        self.commit(search);
        if let Ok(true) = outcome {
            return Ok(true);
        }
        self.bindings.undo(search.mark);
        outcome
    }

    /// Finds the first answer of a search, or its next one if `again`, and leaves the search open.
    #[inline]
    pub(crate) fn answer(
        &mut self,
        search: Search,
        query: &Query,
        base: Base,
        again: bool,
        host: &mut impl QueryHost,
    ) -> Result<bool, Fault> {
        let outcome = self.run(
            search,
            query,
            base,
            if again { Start::Next } else { Start::First(None) },
            host,
        );
        if !matches!(outcome, Ok(true)) {
            self.abandon(search);
        }
        outcome
    }

    /// Empties the machine for reuse. False if its buffers are too big to be worth keeping.
    #[inline(always)]
    pub(crate) fn reset(&mut self) -> bool {
        self.bindings.truncate(CellIndex(0));
        self.bindings.trail.truncate(0);
        self.commit(Search { mark: Mark::default(), choices: 0, activations: 0 });
        self.bindings.cells.len() <= 256
    }

    fn run(
        &mut self,
        search: Search,
        root: &Query,
        root_base: Base,
        start: Start,
        host: &mut impl QueryHost,
    ) -> Result<bool, Fault> {
        let bindings = &mut self.bindings;
        let Stacks { activations, choices } = &mut **self.stacks.get_or_insert_default();
        let (mut failed, answer) = match start {
            Start::First(answer) => (false, answer),
            Start::Next => (true, None),
        };
        let mut cold = SearchCold { answer, ..SearchCold::default() };
        let mut position = Position { activation: ROOT, instruction: InstructionIndex(0) };
        let is_lowered = host.is_lowered();
        let mut steps = 0;
        loop {
            let mut from = i64::MIN;
            if failed {
                let Some(choice) = choices[search.choices as usize..].last_mut() else {
                    return Ok(false);
                };
                bindings.undo(choice.mark);
                while activations.len() > choice.activations as usize {
                    activations.pop();
                }
                position = choice.position;
                let found = match &mut choice.alternative {
                    Alternative::Beliefs(next) => {
                        from = *next;
                        None
                    }
                    Alternative::Retry(state) => {
                        cold.retry = Some(std::mem::take(state));
                        None
                    }
                    other => next_candidate(other, choice.mark, bindings)?,
                };
                if found != Some(true)
                    && let Some(choice) = choices.pop()
                {
                    choice.alternative.discard();
                }
                if found == Some(false) {
                    continue;
                }
            }
            let running = activations.get(position.activation as usize);
            let (instructions, base) = running.map_or((&root.instructions, root_base), |it| {
                (&it.rule.body.instructions, it.base)
            });
            steps += 1;
            if steps % STEPS_BETWEEN_CHECKS == 0 {
                let held = (bindings.len() as usize)
                    .max(cold.collectors.last().map_or(0, |open| open.answers.len()));
                check_limits(steps, held, running, host)?;
            }
            let open = activations.len() as u32;
            let flow = loop {
                let Some(instruction) = instructions.get(position.instruction.index()) else {
                    break Flow::Next;
                };
                let flow = match instruction {
                    Instruction::Relation(relation, left, right, numeric) => {
                        if let (Some(comparison), true) = (numeric, is_lowered)
                            && let Some(holds) = comparison.run(bindings, base)
                        {
                            holds.into()
                        } else {
                            cold_path();
                            let freeze = &|term| host.freeze(term);
                            bindings.relate(*relation, left, right, base, freeze)?.into()
                        }
                    }
                    Instruction::Lookup { predicate, literal, with_rules } => {
                        let from = std::mem::replace(&mut from, i64::MIN);
                        let Some(table) = host.beliefs().table(predicate) else { break Flow::Fail };
                        let mut step = Executor {
                            bindings,
                            choices,
                            position,
                            base,
                            activations: open,
                            is_lowered,
                        };
                        step.look_up(table, literal, from, *with_rules, running.map(|it| &it.rule))?
                    }
                    Instruction::Keep(template) => {
                        cold.keep(template.as_ref(), base, bindings)?;
                        Flow::Fail
                    }
                    other => {
                        let mut step = Executor {
                            bindings,
                            choices,
                            position,
                            base,
                            activations: open,
                            is_lowered,
                        };
                        let flow = step.take(other, &mut cold, host)?;
                        position = step.position;
                        flow
                    }
                };
                position = position.next();
                if !matches!(flow, Flow::Next) {
                    break flow;
                }
            };
            failed = matches!(flow, Flow::Fail);
            if failed {
                continue;
            }
            // Invariant: an activation is kept while a choice point or a caller can return to it.
            let still_needed =
                choices.last().map_or(0, |choice| choice.activations).max(search.activations);
            let Flow::Enter(rule, base) = flow else {
                let Some(finished) = running else { return Ok(true) };
                position = finished.resume;
                let callers = position.activation.wrapping_add(1);
                while activations.len() > still_needed.max(callers) as usize {
                    activations.pop();
                }
                debug_assert!(callers as usize <= activations.len());
                continue;
            };
            let depth = running.map_or(0, |it| it.depth);
            if !is_lowered || depth as usize >= host.limits()[Limit::RuleDepth] {
                cold_path();
                let rule = rule.as_ref().or(running.map(|it| &it.rule));
                rule.map_or(Ok(()), |rule| enter_observed(rule, depth, host))?;
            }
            // Last-call optimisation: nothing is left to return to.
            let is_last = running.is_some() && position.instruction.index() >= instructions.len();
            let is_spent = is_last && position.activation + 1 == open && open > still_needed;
            if is_spent && let Some(top) = activations.last_mut() {
                (top.base, top.depth) = (base, depth + 1);
                if let Some(rule) = rule {
                    top.rule = rule;
                }
            } else {
                let running = activations.get(position.activation as usize);
                let resume = running.filter(|_| is_last).map_or(position, |it| it.resume);
                let rule = rule.or_else(|| running.map(|it| it.rule.clone())).unwrap_or_default();
                activations.push(Activation { rule, base, depth: depth + 1, resume });
            }
            position = Position {
                activation: activations.len() as u32 - 1,
                instruction: InstructionIndex(0),
            };
        }
    }
}

/// Checks the depth of a rule that is called, and counts the call for a profile.
#[inline(never)]
fn enter_observed(rule: &Rule, depth: u32, host: &mut impl QueryHost) -> Result<(), Fault> {
    if depth as usize >= host.limits()[Limit::RuleDepth] {
        return Err(host.limits().exceeded(Limit::RuleDepth, &culprit(rule)));
    }
    host.enter(rule);
    Ok(())
}

fn culprit(rule: &Rule) -> String {
    let place = rule.source.place().map(|place| format!(" at {place}")).unwrap_or_default();
    let head = rule.source.as_rule().map(|(head, _)| head.without_annotations());
    head.map(|head| format!(", in the rule `{}`{place}", head.brief())).unwrap_or_default()
}

#[cold]
fn check_limits(
    steps: usize,
    held: usize,
    running: Option<&Activation>,
    host: &mut impl QueryHost,
) -> Result<(), Fault> {
    for (limit, amount) in [(Limit::QuerySteps, steps), (Limit::Variables, held)] {
        if amount > host.limits()[limit] {
            let culprit = running.map(|activation| culprit(&activation.rule)).unwrap_or_default();
            return Err(host.limits().exceeded(limit, &culprit));
        }
    }
    host.limits().check_memory()?;
    host.check_interrupt()
}
