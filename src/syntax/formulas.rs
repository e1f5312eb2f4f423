//! Operator precedence parsing: turns a flat sequence of operands into a tree, using explicit
//! stacks.

use std::ops::Range;

use smallvec::SmallVec;

use super::builder::{Builder, Built};
use super::source::Problem;
use super::{Pair, Rule};
use crate::term::{Form, Symbol, Term, sym};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Relation,
    Sum,
    Product,
    Power,
    Sign,
}

impl Level {
    fn of(operator: &Pair) -> Option<Level> {
        Some(match (operator.as_rule(), operator.as_str()) {
            (Rule::not, _) => Level::Not,
            (Rule::sign, _) => Level::Sign,
            (Rule::operator | Rule::arithmetic, text) => match text {
                "|" => Level::Or,
                "&" => Level::And,
                "+" | "-" => Level::Sum,
                "*" | "/" | "div" | "mod" => Level::Product,
                "**" => Level::Power,
                _ => Level::Relation,
            },
            _ => return None,
        })
    }

    fn groups_left(self) -> bool {
        matches!(self, Level::Sum | Level::Product)
    }
}

struct Operand {
    term: Term,
    range: Range<usize>,
}

/// An operator whose right operand is not yet complete.
struct Waiting {
    level: Level,
    functor: Symbol,
    start: usize,
    left: Option<Operand>,
}

impl Builder<'_> {
    pub(super) fn expression(&mut self, pair: Pair) -> Built<Term> {
        let mut waiting: SmallVec<[Waiting; 4]> = SmallVec::new();
        let mut current = None;
        let mut parts = pair.into_inner();
        while let Some(part) = parts.next() {
            let range = self.range(&part);
            let before = waiting.last().map(|operator| operator.level);
            let Some(level) = Level::of(&part) else {
                // Operands of comparisons and arithmetic are data, so they get no namespace.
                let is_formula = self.namespace != sym::DEFAULT
                    && before.max(parts.peek().as_ref().and_then(Level::of))
                        < Some(Level::Relation);
                let namespace = if is_formula { self.namespace } else { sym::DEFAULT };
                current = Some(Operand { term: self.primary(part, namespace)?, range });
                continue;
            };
            if level == Level::Not && before > Some(Level::Not) {
                return Err(Problem::new(range, "`not` cannot follow this operator")
                    .help("put it in brackets: `(not ...)`"));
            }
            let binds_first =
                |earlier: Level| earlier > level || earlier == level && level.groups_left();
            let left = match current.take() {
                Some(operand) => Some(self.reduce(&mut waiting, operand, binds_first)?),
                None => None,
            };
            if level == Level::Relation && waiting.last().is_some_and(|w| w.level == level) {
                return Err(Problem::new(range, "comparisons cannot be chained")
                    .help("join them with `&`, as in `A < B & B < C`"));
            }
            let start = left.as_ref().map_or(range.start, |left| left.range.start);
            waiting.push(Waiting { level, functor: Symbol::new(part.as_str()), start, left });
        }
        let last = current.unwrap_or(Operand { term: Term::Nil, range: 0..0 });
        Ok(self.reduce(&mut waiting, last, |_| true)?.term)
    }

    fn reduce(
        &self,
        waiting: &mut SmallVec<[Waiting; 4]>,
        mut right: Operand,
        binds_first: impl Fn(Level) -> bool,
    ) -> Built<Operand> {
        while waiting.last().is_some_and(|operator| binds_first(operator.level)) {
            let Some(Waiting { level, functor, start, left }) = waiting.pop() else { break };
            if level > Level::Relation {
                left.iter()
                    .chain([&right])
                    .try_for_each(|side| self.require_number(side, functor))?;
            }
            let range = start..right.range.end;
            let term = match right.term {
                Term::Number(value) if level == Level::Sign => {
                    Term::Number(if functor == sym::MINUS { -value } else { value })
                }
                term => {
                    let args = left.map(|left| left.term).into_iter().chain([term]);
                    self.node(functor, args, range.clone())
                }
            };
            right = Operand { term, range };
        }
        Ok(right)
    }

    fn require_number(&self, operand: &Operand, operator: Symbol) -> Built<()> {
        let term = &operand.term;
        let fits = match term.form() {
            None => matches!(term, Term::Number(_) | Term::Variable(..)),
            Some(Form::Literal) => {
                term.functor().is_some_and(|f| self.scope.functions.contains(&f))
            }
            Some(form) => form.is_calculation() || matches!(form, Form::Action | Form::Open),
        };
        if fits {
            return Ok(());
        }
        let message = format!("`{operator}` needs a number, but `{}` is not one", term.brief());
        let problem = Problem::new(operand.range.clone(), message);
        Err(match term {
            Term::String(_) if operator == sym::PLUS => {
                problem.help("join text with `.concat`, or give `.print` several arguments")
            }
            Term::Atom(_) => problem.help("a variable starts with a capital letter"),
            _ => problem,
        })
    }
}
