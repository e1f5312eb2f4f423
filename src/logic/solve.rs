//! The query machine: depth-first search on explicit stacks, all of it plain data.

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::compile::{Goal, Summary};
use super::{BeliefBase, Bindings, Fault, Functions, Limit, Limits, Mark, Query, Rule};
use crate::term::{Form, Term, sym};

/// What a query needs from the agent that asks it.
pub(crate) trait Host {
    fn beliefs(&self) -> &BeliefBase;
    fn functions(&self) -> &Functions;
    fn limits(&self) -> &Limits;
    /// The term with each set, map and queue in it by value.
    fn freeze(&self, term: Term) -> Term;
    /// Runs an internal action. `retry` is what it asked to be called again with.
    fn act(
        &mut self,
        action: &Term,
        base: u32,
        bindings: &mut Bindings,
        retry: Option<Term>,
    ) -> Result<Answer, Fault>;
    /// Called now and then during a long query, which an error stops.
    fn pulse(&mut self) -> Result<(), Fault>;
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
    /// One answer for each whole number from `from` to `to` that `pattern` unifies with.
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

/// The activation of the query that the caller holds.
const ROOT: u32 = u32::MAX;

/// A goal within a running rule.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Position {
    activation: u32,
    pub goal: u32,
}

impl Position {
    #[inline]
    pub(super) fn next(self) -> Position {
        self.at(self.goal + 1)
    }

    #[inline]
    fn at(self, goal: u32) -> Position {
        Position { goal, ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Activation {
    #[serde(with = "crate::sharing")]
    rule: Arc<Rule>,
    base: u32,
    depth: u32,
    resume: Position,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Alternative {
    Branch,
    Guard,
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

#[derive(Clone, Serialize, Deserialize)]
struct Choice {
    alternative: Alternative,
    position: Position,
    mark: Mark,
    activations: u32,
}

#[derive(Clone, Default)]
struct Collector {
    answers: Vec<Term>,
    count: usize,
}

/// Where a query began on the stacks. While its choices remain, it can give more answers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Search {
    mark: Mark,
    choices: u32,
    activations: u32,
}

/// The bindings and the open searches of one intention.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub bindings: Bindings,
    activations: Vec<Activation>,
    choices: Vec<Choice>,
}

/// What a goal leads to.
pub(super) enum Next {
    Fail,
    Go(Position),
    /// Run the body of a rule whose cells start at this base.
    Enter(Arc<Rule>, u32),
}

const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

impl Machine {
    #[inline]
    pub(crate) fn begin(&self) -> Search {
        Search {
            mark: self.bindings.mark(),
            choices: self.choices.len() as u32,
            activations: self.activations.len() as u32,
        }
    }

    /// Gives up the further answers of a search, and keeps its bindings.
    #[inline]
    pub(crate) fn commit(&mut self, search: Search) {
        self.choices.truncate(search.choices as usize);
        self.activations.truncate(search.activations as usize);
    }

    /// Forgets a search and all that was bound since it began.
    #[inline]
    pub(crate) fn abandon(&mut self, search: Search) {
        self.commit(search);
        self.bindings.undo(search.mark);
    }

    /// Finds the first answer and keeps its bindings. With no answer, nothing is left bound.
    #[inline]
    pub(crate) fn first(
        &mut self,
        query: &Query,
        base: u32,
        host: &mut impl Host,
    ) -> Result<bool, Fault> {
        if query.is_trivial() {
            return Ok(true);
        }
        let search = self.begin();
        let outcome = self.answer(search, query, base, false, host);
        self.commit(search);
        outcome
    }

    /// Finds the first answer of a search, or its next one if `again`, and leaves the search open.
    #[inline]
    pub(crate) fn answer(
        &mut self,
        search: Search,
        query: &Query,
        base: u32,
        again: bool,
        host: &mut impl Host,
    ) -> Result<bool, Fault> {
        let outcome = self.run(search, query, base, again, host);
        if !matches!(outcome, Ok(true)) {
            self.abandon(search);
        }
        outcome
    }

    /// Empties the machine for reuse. False if its buffers are too big to be worth keeping.
    #[inline]
    pub(crate) fn reset(&mut self) -> bool {
        self.bindings.cells.clear();
        self.bindings.trail.clear();
        self.activations.clear();
        self.choices.clear();
        self.bindings.cells.capacity() <= 256
    }

    fn run(
        &mut self,
        search: Search,
        root: &Query,
        root_base: u32,
        mut failed: bool,
        host: &mut impl Host,
    ) -> Result<bool, Fault> {
        let Machine { bindings, activations, choices } = self;
        let mut collectors: Vec<Collector> = Vec::new();
        let mut position = Position { activation: ROOT, goal: 0 };
        let mut steps = 0;
        loop {
            let mut resumed = None;
            if failed {
                if choices.len() == search.choices as usize {
                    return Ok(false);
                }
                let Some(choice) = choices.last_mut() else { return Ok(false) };
                bindings.undo(choice.mark);
                activations.truncate(choice.activations as usize);
                position = choice.position;
                match next_candidate(&mut choice.alternative, choice.mark, bindings)? {
                    Some(true) => {}
                    Some(false) => {
                        choices.pop();
                        continue;
                    }
                    None => resumed = choices.pop().map(|choice| choice.alternative),
                }
            }
            let (goals, base, depth) = match activations.get(position.activation as usize) {
                Some(activation) => {
                    (&activation.rule.body.goals, activation.base, activation.depth)
                }
                None => (&root.goals, root_base, 0),
            };
            steps += 1;
            if steps % STEPS_BETWEEN_CHECKS == 0 {
                let held = bindings
                    .cells
                    .len()
                    .max(collectors.last().map_or(0, |open| open.answers.len()));
                check_limits(steps, held, activations.get(position.activation as usize), host)?;
            }
            let Some(goal) = goals.get(position.goal as usize) else {
                let Some(finished) = activations.get(position.activation as usize) else {
                    return Ok(true);
                };
                let still_needed =
                    choices.last().map_or(0, |choice| choice.activations).max(search.activations);
                let (index, resume) = (position.activation, finished.resume);
                if index >= still_needed {
                    activations.truncate(index as usize);
                }
                (position, failed) = (resume, false);
                continue;
            };
            let mut step =
                Step { bindings, choices, position, base, activations: activations.len() as u32 };
            let next = step.take(goal, resumed, &mut collectors, host)?;
            failed = matches!(next, Next::Fail);
            match next {
                Next::Fail => {}
                Next::Go(target) => position = target,
                Next::Enter(rule, base) => {
                    if depth as usize >= host.limits()[Limit::RuleDepth] {
                        return Err(host.limits().exceeded(Limit::RuleDepth, &culprit(&rule)));
                    }
                    activations.push(Activation {
                        rule,
                        base,
                        depth: depth + 1,
                        resume: position.next(),
                    });
                    position = Position { activation: activations.len() as u32 - 1, goal: 0 };
                }
            }
        }
    }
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
    host: &mut impl Host,
) -> Result<(), Fault> {
    for (limit, amount) in [(Limit::QuerySteps, steps), (Limit::Variables, held)] {
        if amount > host.limits()[limit] {
            let culprit = running.map(|activation| culprit(&activation.rule)).unwrap_or_default();
            return Err(host.limits().exceeded(limit, &culprit));
        }
    }
    host.pulse()
}

/// Tries the next items of a list or range. `None` for the alternatives that go back to their goal.
#[inline(always)]
fn next_candidate(
    alternative: &mut Alternative,
    mark: Mark,
    bindings: &mut Bindings,
) -> Result<Option<bool>, Fault> {
    match alternative {
        Alternative::OneOf { pattern, candidates } => {
            let mut rest = &*candidates;
            while let Term::Cons(cell) = rest {
                rest = cell.tail();
                if super::clashes(
                    bindings,
                    std::slice::from_ref(pattern),
                    0,
                    std::slice::from_ref(cell.head()),
                ) {
                    continue;
                }
                if bindings.unify(pattern, 0, cell.head(), 0)? {
                    *candidates = rest.clone();
                    return Ok(Some(true));
                }
                bindings.undo(mark);
            }
            Ok(Some(false))
        }
        Alternative::Range { pattern, next, to, step } => {
            let value = *next;
            if *step == 0 || (if *step > 0 { value > *to } else { value < *to }) {
                return Ok(Some(false));
            }
            (*next, *step) = value.checked_add(*step).map_or((value, 0), |next| (next, *step));
            bindings.unify(pattern, 0, &Term::Number(value as f64), 0).map(Some)
        }
        _ => Ok(None),
    }
}

/// The machine as one goal sees it.
pub(super) struct Step<'a> {
    pub bindings: &'a mut Bindings,
    choices: &'a mut Vec<Choice>,
    pub position: Position,
    pub base: u32,
    activations: u32,
}

impl Step<'_> {
    /// Leaves a choice that returns to the bindings at `mark` and goes on at `position`.
    #[inline(always)]
    pub(super) fn offer(&mut self, alternative: Alternative, position: Position, mark: Mark) {
        self.choices.push(Choice { alternative, position, mark, activations: self.activations });
    }

    /// Leaves a choice among candidates, and fails into it to try the first.
    pub(super) fn enumerate(&mut self, candidates: Alternative) -> Next {
        self.offer(candidates, self.position.next(), self.bindings.mark());
        Next::Fail
    }

    #[inline(always)]
    pub(super) fn go_on_if(&self, holds: bool) -> Next {
        if holds { Next::Go(self.position.next()) } else { Next::Fail }
    }

    fn unify(&mut self, pattern: &Term, value: &Term) -> Result<Next, Fault> {
        let unified = self.bindings.unify(pattern, self.base, value, 0)?;
        Ok(self.go_on_if(unified))
    }

    #[inline(always)]
    fn take(
        &mut self,
        goal: &Goal,
        resumed: Option<Alternative>,
        collectors: &mut Vec<Collector>,
        host: &mut impl Host,
    ) -> Result<Next, Fault> {
        match goal {
            Goal::Lookup { predicate, literal, with_rules } => {
                let from =
                    if let Some(Alternative::Beliefs(from)) = resumed { from } else { i64::MIN };
                self.look_up(host.beliefs(), predicate, literal, from, *with_rules)
            }
            Goal::Relation(relation, left, right) => {
                let holds = self.bindings.relate(*relation, left, right, self.base, host)?;
                Ok(self.go_on_if(holds))
            }
            _ => self.take_other(goal, resumed, collectors, host),
        }
    }

    fn take_other(
        &mut self,
        goal: &Goal,
        resumed: Option<Alternative>,
        collectors: &mut Vec<Collector>,
        host: &mut impl Host,
    ) -> Result<Next, Fault> {
        let (position, mark) = (self.position, self.bindings.mark());
        match goal {
            Goal::Action(action) => {
                let retry =
                    if let Some(Alternative::Retry(state)) = resumed { Some(state) } else { None };
                let answer = host.act(action, self.base, self.bindings, retry)?;
                return self.accept(answer, mark, host);
            }
            Goal::Dynamic { formula, with_rules } => {
                let formula = self.bindings.view(formula, self.base);
                let formula =
                    super::lookup::spell_out(formula, *with_rules, host.beliefs(), self.bindings)?;
                return self.accept(Answer::Formula(formula), mark, host);
            }
            Goal::Length { call, result } => {
                let value = self.bindings.resolve(call, self.base)?;
                return match value.args() {
                    [handle] if handle.form() == Some(Form::Handle) => {
                        let result = self.bindings.view(result, self.base);
                        let action = Term::compound(sym::LENGTH, [handle.clone(), result]);
                        let answer = host.act(&action, 0, self.bindings, None)?;
                        self.accept(answer, mark, host)
                    }
                    _ => self.unify(result, &value),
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
            Goal::Jump(target) => return Ok(Next::Go(position.at(*target))),
            Goal::CountAll { predicate, literal, result, done } => {
                if let Some(count) = self.count_at_once(host.beliefs(), predicate, literal)? {
                    let unified = self.bindings.unify(result, self.base, &count.into(), 0)?;
                    return Ok(if unified { Next::Go(position.at(*done)) } else { Next::Fail });
                }
            }
            Goal::Collect(exhausted) => {
                collectors.push(Collector::default());
                self.offer(Alternative::Branch, position.at(*exhausted), mark);
            }
            Goal::Keep(template) => {
                if let Some(collector) = collectors.last_mut() {
                    collector.count += 1;
                    if let Some(template) = template {
                        collector.answers.push(self.bindings.export(template, self.base)?);
                    }
                }
                return Ok(Next::Fail);
            }
            Goal::Summarise(summary, result) => {
                let collector = collectors.pop().unwrap_or_default();
                return match self.summarise(*summary, collector) {
                    Some(value) => self.unify(result, &value),
                    None => Ok(Next::Fail),
                };
            }
            Goal::Fail | Goal::Lookup { .. } | Goal::Relation(..) => return Ok(Next::Fail),
        }
        Ok(Next::Go(position.next()))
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

    fn accept(&mut self, answer: Answer, before: Mark, host: &impl Host) -> Result<Next, Fault> {
        Ok(match answer {
            Answer::No => Next::Fail,
            Answer::Yes => self.go_on_if(true),
            Answer::OneOf { pattern, candidates } => {
                self.enumerate(Alternative::OneOf { pattern, candidates })
            }
            Answer::Range { pattern, from, to, step } => {
                self.enumerate(Alternative::Range { pattern, next: from, to, step })
            }
            Answer::YesAndRetry(state) => {
                self.offer(Alternative::Retry(state), self.position, before);
                self.go_on_if(true)
            }
            Answer::Formula(formula) => {
                Next::Enter(Arc::new(self.bindings.prepare_rule(formula, host.functions())), 0)
            }
        })
    }
}
