//! Conditions on a neighbour's visible beliefs, tested without the query machine.
//!
//! A question about a neighbourhood tests its filter on every neighbour, so this has no cells, no
//! trail and no allocation. A neighbour shows one fact of each name, so only `|` can backtrack.

use smallvec::SmallVec;

use crate::agent::{Column, Probe, Society};
use crate::environment::spatial::Neighbour;
use crate::logic::{Fault, accepts, calculate, operate};
use crate::term::{Form, Relation, Symbol, Term, VarSlot};

/// Testing recurses once for each part of a filter, so its size is bounded.
const MOST_PARTS: usize = 500;

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(f64),
    Name(Symbol),
    Other(&'a Term),
}

impl<'a> Value<'a> {
    #[inline(always)]
    fn of(term: &'a Term) -> Value<'a> {
        match term {
            Term::Number(value) => Value::Number(*value),
            other => Value::Other(other),
        }
    }

    fn to_term(self) -> Term {
        match self {
            Value::Number(value) => Term::Number(value),
            Value::Name(name) => Term::Atom(name),
            Value::Other(term) => term.clone(),
        }
    }
}

/// The conditions that are left to test.
struct Rest<'r, 'a>(&'a Term, Option<&'r Rest<'r, 'a>>);

pub(crate) struct Filter<'a> {
    society: &'a Society,
    formula: &'a Term,
    /// For a filter that is one ground literal, its column.
    plain: Option<&'a Column>,
    subject: Neighbour,
    /// What the latest test has bound.
    bound: SmallVec<[(VarSlot, Value<'a>); 8]>,
}

fn visible(society: &Society, name: Symbol) -> Option<&Column> {
    society.census.iter().find(|it| it.name == name && matches!(it.probe, Probe::Visible))
}

/// Refuses a term that is too large to be walked by recursion.
pub(crate) fn check_size(term: &Term) -> Result<(), Fault> {
    let is_walked =
        |part: &Term| !part.is_evaluated() || part.form().is_some_and(|it| it != Form::Literal);
    match term.subterms(is_walked).nth(MOST_PARTS) {
        None => Ok(()),
        Some(_) => Err(Fault::wrong_arguments(format!("`{}` is too long", term.brief()))),
    }
}

fn check(formula: &Term, society: &Society, in_space: bool, room: &mut usize) -> Result<(), Fault> {
    let refuse = |problem: &str| Fault::wrong_arguments(format!("`{}` {problem}", formula.brief()));
    *room = room.checked_sub(1).ok_or_else(|| refuse("is in a condition that is too long"))?;
    let Some(name) = formula.functor() else { return Err(refuse("is not a condition")) };
    match (formula.form(), formula.args()) {
        (Some(Form::And | Form::Or | Form::Not), parts) => {
            parts.iter().try_for_each(|part| check(part, society, in_space, room))
        }
        (Some(Form::Relation(relation)), _) if relation != Relation::Univ => check_size(formula),
        (Some(Form::Literal), args) if !formula.is_negated() => {
            match (name.as_str(), args.len()) {
                _ if visible(society, name).is_some() => {}
                ("true" | "false", 0) | ("named", 1) => {}
                ("offset", 2) | ("distance", 1) if in_space => {}
                ("offset", 2) | ("distance", 1) => return Err(refuse("needs a radius, not links")),
                _ => {
                    let help =
                        format!("write `visible = [\"{name}\"]` at the top of tertulia.toml");
                    return Err(refuse("is not a belief that neighbours can see").with_help(help));
                }
            }
            let is_flat = args.iter().all(|arg| arg.is_variable() || arg.is_evaluated());
            if is_flat { Ok(()) } else { check_size(formula) }
        }
        _ => Err(refuse("cannot be tested here")
            .with_help("use visible beliefs, comparisons, `&`, `|` and `not`")),
    }
}

impl<'a> Filter<'a> {
    pub(crate) fn new(
        formula: &'a Term,
        society: &'a Society,
        in_space: bool,
    ) -> Result<Filter<'a>, Fault> {
        let is_plain = formula.is_evaluated()
            && formula.form() == Some(Form::Literal)
            && !formula.is_negated();
        let plain = formula.functor().filter(|_| is_plain).and_then(|name| visible(society, name));
        if plain.is_none() {
            check(formula, society, in_space, &mut { MOST_PARTS })?;
        }
        let subject = Neighbour { id: u32::MAX, offset: [0.0; 2] };
        Ok(Filter { society, formula, plain, subject, bound: SmallVec::new() })
    }

    /// Whether a formula of comparisons holds.
    pub(crate) fn holds_alone(formula: &Term, society: &Society) -> Result<bool, Fault> {
        Filter::new(formula, society, false)?.holds(formula, None)
    }

    #[inline(always)]
    pub(super) fn admits(&mut self, neighbour: Neighbour) -> Result<bool, Fault> {
        if let Some(column) = self.plain {
            let same = |(one, other): (&Term, &Term)| match (one, other) {
                (Term::Number(one), Term::Number(other)) => one == other,
                (Term::Atom(one), Term::Atom(other)) => one == other,
                _ => one == other,
            };
            let (wanted, shown) = (self.formula.args(), column.get(neighbour.id).map(Term::args));
            return Ok(
                shown.is_some_and(|it| it.len() == wanted.len() && it.iter().zip(wanted).all(same))
            );
        }
        self.subject = neighbour;
        self.bound.clear();
        self.holds(self.formula, None)
    }

    /// A term with the values that the latest test gave its variables.
    pub(super) fn instance(&self, term: &Term) -> Term {
        term.replace(|part| match part {
            Term::Variable(slot, _) => self.value_of(*slot).map(Value::to_term),
            _ => None,
        })
    }

    #[inline(always)]
    fn value_of(&self, slot: VarSlot) -> Option<Value<'a>> {
        self.bound.iter().find(|(known, _)| *known == slot).map(|(_, value)| *value)
    }

    fn holds(&mut self, formula: &'a Term, rest: Option<&Rest<'_, 'a>>) -> Result<bool, Fault> {
        let mark = self.bound.len();
        let holds = match (formula.form(), formula.args()) {
            (Some(Form::And), [left, right]) => return self.holds(left, Some(&Rest(right, rest))),
            (Some(Form::Or), [left, right]) => {
                if self.holds(left, rest)? {
                    return Ok(true);
                }
                self.bound.truncate(mark);
                return self.holds(right, rest);
            }
            (Some(Form::Not), [inner]) => {
                let holds = self.holds(inner, None)?;
                self.bound.truncate(mark);
                !holds
            }
            (Some(Form::Relation(relation)), [left, right]) => {
                self.relate(relation, left, right)?
            }
            (_, args) => self.shows(formula.functor().unwrap_or(crate::term::sym::FALSE), args)?,
        };
        match rest {
            Some(Rest(next, rest)) if holds => self.holds(next, *rest),
            _ => Ok(holds),
        }
    }

    #[inline(always)]
    fn shows(&mut self, name: Symbol, args: &'a [Term]) -> Result<bool, Fault> {
        let Neighbour { id, offset: [x, y] } = self.subject;
        if let Some(column) = visible(self.society, name) {
            return column.get(id).map_or(Ok(false), |fact| self.all_fit(args, fact.args()));
        }
        match (name.as_str(), args) {
            ("offset", [dx, dy]) => {
                Ok(self.fits(dx, Value::Number(x))? && self.fits(dy, Value::Number(y))?)
            }
            ("distance", [distance]) => self.fits(distance, Value::Number((x * x + y * y).sqrt())),
            ("named", [wanted]) => match self.society.directory.name(crate::agent::AgentId(id)) {
                Some(name) => self.fits(wanted, Value::Name(name)),
                None => Ok(false),
            },
            (name, _) => Ok(name == "true"),
        }
    }

    fn all_fit(&mut self, patterns: &'a [Term], values: &'a [Term]) -> Result<bool, Fault> {
        for (pattern, value) in patterns.iter().zip(values) {
            if !self.fits(pattern, Value::of(value))? {
                return Ok(false);
            }
        }
        Ok(patterns.len() == values.len())
    }

    #[inline(always)]
    fn fits(&mut self, pattern: &'a Term, value: Value<'a>) -> Result<bool, Fault> {
        match pattern {
            Term::Variable(slot, _) if self.value_of(*slot).is_none() => {
                self.bound.push((*slot, value));
                Ok(true)
            }
            _ => self.fits_structure(pattern, value),
        }
    }

    fn fits_structure(&mut self, pattern: &'a Term, value: Value<'a>) -> Result<bool, Fault> {
        let is_open = !pattern.is_evaluated();
        match (pattern, value) {
            (Term::Cons(own), Value::Other(Term::Cons(shown))) if is_open => Ok(self
                .fits(own.head(), Value::of(shown.head()))?
                && self.fits(own.tail(), Value::of(shown.tail()))?),
            (_, Value::Other(shown)) if is_open && pattern.form() == Some(Form::Literal) => {
                Ok(pattern.functor() == shown.functor()
                    && self.all_fit(pattern.args(), shown.args())?)
            }
            _ => Ok(self.evaluate(pattern)?.to_term() == value.to_term()),
        }
    }

    fn relate(
        &mut self,
        relation: Relation,
        left: &'a Term,
        right: &'a Term,
    ) -> Result<bool, Fault> {
        if relation == Relation::Unify {
            return self.fits(left, self.evaluate(right)?);
        }
        let order = match (self.evaluate(left)?, self.evaluate(right)?) {
            (Value::Number(left), Value::Number(right)) => left.partial_cmp(&right),
            (left, right) => Some(left.to_term().cmp(&right.to_term())),
        };
        Ok(accepts(relation, order))
    }

    #[inline(always)]
    fn evaluate(&self, term: &'a Term) -> Result<Value<'a>, Fault> {
        match term {
            Term::Number(value) => Ok(Value::Number(*value)),
            Term::Variable(slot, name) => self
                .value_of(*slot)
                .ok_or_else(|| Fault::new("arithmetic_error", format!("`{name}` has no value"))),
            _ if term.form().is_some_and(Form::is_calculation) => {
                self.calculate(term).map(Value::Number)
            }
            _ => Ok(Value::Other(term)),
        }
    }

    /// The value of an expression over the variables of the latest test.
    #[inline(always)]
    pub(super) fn number(&self, term: &'a Term) -> Result<f64, Fault> {
        match self.evaluate(term)? {
            Value::Number(value) => Ok(value),
            other => Err(no_number(&other.to_term())),
        }
    }

    fn calculate(&self, term: &'a Term) -> Result<f64, Fault> {
        let value = match (term.form(), term.args(), term.functor()) {
            (Some(Form::Arithmetic(operator)), [left, right], _) => {
                operate(operator, self.number(left)?, self.number(right)?)
            }
            (_, args, Some(name)) => {
                let argument = |arg: &'a Term| match arg.is_list() {
                    true => Ok(self.instance(arg)),
                    false => self.evaluate(arg).map(Value::to_term),
                };
                calculate(name, &args.iter().map(argument).collect::<Result<Vec<_>, _>>()?)?
            }
            _ => None,
        };
        value.ok_or_else(|| no_number(&self.instance(term)))
    }
}

#[cold]
fn no_number(term: &Term) -> Fault {
    Fault::new("arithmetic_error", format!("`{}` is not a number", term.brief()))
}
