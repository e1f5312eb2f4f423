//! Bodies: steps, control structures and forks.

use std::ops::Range;

use super::builder::{Builder, Built, first};
use super::source::Problem;
use super::{Pair, Rule, scan};
use crate::term::{Form, StepKind, Symbol, Term, sym};

struct BodyStep {
    kind: StepKind,
    operand: Term,
    range: Range<usize>,
}

fn prefix_kind(prefix: &str) -> StepKind {
    match (prefix.chars().next(), prefix.chars().skip(1).last()) {
        (Some('!'), None) => StepKind::Achieve,
        (Some('!'), _) => StepKind::Spawn,
        (Some('?'), _) => StepKind::Test,
        (Some('+'), Some('+')) => StepKind::AddApart,
        (Some('+'), Some('>')) => StepKind::AddLast,
        (Some('+'), _) => StepKind::Add,
        (_, Some('+')) => StepKind::Replace,
        (_, Some('-')) => StepKind::RemoveApart,
        _ => StepKind::Remove,
    }
}

/// The only child of `pair`, if it has exactly one and that is a `rule`.
fn only(pair: Pair, rule: Rule) -> Option<Pair> {
    let mut parts = pair.into_inner();
    parts.next().filter(|part| part.as_rule() == rule && parts.next().is_none())
}

impl Builder<'_> {
    pub(super) fn body(&mut self, pair: Pair) -> Built<Term> {
        let mut steps: Vec<BodyStep> = Vec::new();
        let mut parts = pair.into_inner().peekable();
        while let Some(part) = parts.next() {
            if let Some(previous) = steps.last() {
                if part.as_str().trim_end() == "is" && previous.operand.is_variable() {
                    let problem =
                        Problem::new(self.range(&part), "expected an operator, found `is`");
                    return Err(problem.help("`X = 1 + 2` calculates; there is no `is`"));
                }
                self.note_missing_semicolon(previous);
            }
            // `|&|` binds tighter than `|||`.
            let (mut any, mut all) = (Vec::new(), vec![self.step(part)?]);
            while let Some(fork) = parts.next_if(|next| next.as_rule() == Rule::fork) {
                if fork.as_str() == "|||" {
                    any.extend(self.fork(sym::FORK_ALL, std::mem::take(&mut all)));
                }
                all.extend(parts.next().map(|branch| self.step(branch)).transpose()?);
            }
            any.extend(self.fork(sym::FORK_ALL, all));
            steps.extend(self.fork(sym::FORK_ANY, any));
        }
        Ok(self.sequence(steps))
    }

    fn note_missing_semicolon(&mut self, previous: &BodyStep) {
        let (text, end) = (self.source.text, previous.range.end);
        if !text[..end].ends_with('}') && !text[scan::skip_space(text, end)..].starts_with(';') {
            self.missing_semicolons.push(end);
        }
    }

    fn sequence(&self, steps: Vec<BodyStep>) -> Term {
        let is_true = |step: &&BodyStep| step.kind == StepKind::Do && step.operand == Term::TRUE;
        // A `true` that is the whole body stays, since it shows when the plan is printed.
        let leading = steps.iter().take_while(is_true).count().min(steps.len().saturating_sub(1));
        steps.into_iter().skip(leading).rfold(Term::EMPTY_BODY, |rest, step| {
            Term::step(step.kind, step.operand, rest, self.place(step.range))
        })
    }

    fn control(
        &self,
        name: Symbol,
        args: impl IntoIterator<Item = Term>,
        range: Range<usize>,
    ) -> BodyStep {
        BodyStep { kind: StepKind::Do, operand: self.node(name, args, range.clone()), range }
    }

    fn fork(&self, join: Symbol, mut branches: Vec<BodyStep>) -> Option<BodyStep> {
        let [earliest, .., latest] = &branches[..] else { return branches.pop() };
        let range = earliest.range.start..latest.range.end;
        let bodies = branches.into_iter().map(|branch| self.sequence(vec![branch]));
        Some(self.control(sym::FORK, std::iter::once(join.into()).chain(bodies), range))
    }

    fn step(&mut self, pair: Pair) -> Built<BodyStep> {
        let range = self.range(&pair);
        match pair.as_rule() {
            Rule::conditional => self.conditional(pair),
            Rule::repetition => {
                let name = if pair.as_str().starts_with("for") { sym::FOR } else { sym::WHILE };
                let args = pair.into_inner().skip(1).map(|part| self.condition_or_block(part));
                let args = args.collect::<Built<Vec<_>>>()?;
                Ok(self.control(name, args, range))
            }
            _ => {
                let (kind, operand) = self.simple_step(pair)?;
                check_operand(kind, &operand)
                    .map_err(|message| Problem::new(range.clone(), message))?;
                Ok(BodyStep { kind, operand, range })
            }
        }
    }

    fn condition_or_block(&mut self, pair: Pair) -> Built<Term> {
        match pair.as_rule() {
            Rule::block => pair.into_inner().next().map_or(Ok(Term::EMPTY_BODY), |b| self.body(b)),
            _ => self.expression(pair),
        }
    }

    /// Each `elif` becomes an `if` inside the `else` of the one before.
    fn conditional(&mut self, pair: Pair) -> Built<BodyStep> {
        let whole = self.range(&pair);
        let mut parts = Vec::new();
        for part in pair.into_inner() {
            parts.push((self.range(&part), self.condition_or_block(part)?));
        }
        let mut otherwise = if parts.len() % 2 == 1 { parts.pop().map(|(_, b)| b) } else { None };
        loop {
            let branch = parts.split_off(parts.len().saturating_sub(2));
            let start = match parts.last() {
                Some((block, _)) => scan::skip_space(self.source.text, block.end),
                None => whole.start,
            };
            let args = branch.into_iter().map(|(_, term)| term).chain(otherwise);
            let step = self.control(sym::IF, args, start..whole.end);
            if parts.is_empty() {
                return Ok(step);
            }
            otherwise = Some(self.sequence(vec![step]));
        }
    }

    fn simple_step(&mut self, pair: Pair) -> Built<(StepKind, Term)> {
        let parts: Vec<Pair> = pair.into_inner().collect();
        let statement = parts[parts.len() - 1].clone();
        if let [prefix, _] = &parts[..] {
            return Ok((prefix_kind(prefix.as_str()), self.expression(statement)?));
        }
        let leading: Vec<Pair> = statement.clone().into_inner().take(3).collect();
        Ok(match &leading[..] {
            [group] if group.as_rule() == Rule::group => {
                (StepKind::Do, self.body(first(group.clone()))?)
            }
            [sign, operand] if sign.as_rule() == Rule::sign => {
                (prefix_kind(sign.as_str()), self.primary(operand.clone(), self.namespace)?)
            }
            _ => (StepKind::Do, self.expression(statement)?),
        })
    }

    /// A bracket at the start of a step that turned out to be an operand, as in `(X + 1) > 2`.
    pub(super) fn group_as_formula(&mut self, group: Pair) -> Built<Term> {
        let range = self.range(&group);
        match only(first(group), Rule::simple_step).and_then(|step| only(step, Rule::statement)) {
            Some(statement) => self.expression(statement),
            None => Err(Problem::new(range, "these brackets hold steps where a term is needed")),
        }
    }
}

fn check_operand(kind: StepKind, operand: &Term) -> Result<(), String> {
    let form = operand.form();
    let literal = operand.is_literal() || operand.is_variable() || form == Some(Form::Open);
    let formula = form.is_some_and(|form| !matches!(form, Form::Arithmetic(_)));
    let clause = matches!(form, Some(Form::Plan | Form::Rule));
    let (fits, needed) = match kind {
        StepKind::Do => (formula, "an action, a goal, a change of belief or a comparison"),
        StepKind::Test => (formula, "a query after `?`"),
        StepKind::Achieve | StepKind::Spawn => (false, "a goal after `!`"),
        _ => (clause, "a belief to add or remove"),
    };
    match literal || fits {
        true => Ok(()),
        false => Err(format!("expected {needed}, found `{}`", operand.brief())),
    }
}
