//! Arithmetic on an accumulator, with no terms in between.

use std::num::NonZeroU64;

use super::HIGHEST;
use crate::index::Idx;
use crate::logic::arithmetic::{natural, operate, remainder_by, unary};
use crate::logic::bindings::{Cell, deref};
use crate::logic::{Base, CellIndex};
use crate::term::{Arithmetic, Form, Term, VarSlot};

#[derive(Clone)]
#[repr(u8)]
pub(super) enum Expression {
    Number(f64),
    Register(VarSlot),
    /// A register plus a number.
    Offset(VarSlot, f64),
    Sum(VarSlot, VarSlot),
    Difference(VarSlot, VarSlot),
    Compound(Box<Calculation>),
}

/// An operand, and then operations on the result so far: `(A * 2) mod B` is `A`, `* 2`, `mod B`.
#[derive(Clone)]
pub(super) struct Calculation {
    first: Expression,
    rest: Vec<Operation>,
}

#[derive(Clone)]
#[repr(u8)]
enum Operation {
    Plus(f64),
    Times(f64),
    Modulo(NonZeroU64),
    PlusRegister(VarSlot),
    MinusRegister(VarSlot),
    TimesRegister(VarSlot),
    Function(fn(f64) -> f64),
    Other(Arithmetic, Expression),
}

impl Operation {
    fn of(operator: Arithmetic, operand: Expression) -> Operation {
        use Expression::{Number, Register};
        match (operator, &operand) {
            (Arithmetic::Add, Number(value)) => Operation::Plus(*value),
            (Arithmetic::Subtract, Number(value)) => Operation::Plus(-value),
            (Arithmetic::Multiply, Number(value)) => Operation::Times(*value),
            (Arithmetic::Remainder, Number(value)) => {
                let divisor = natural(*value).and_then(NonZeroU64::new);
                divisor.map_or(Operation::Other(operator, operand), Operation::Modulo)
            }
            (Arithmetic::Add, Register(slot)) => Operation::PlusRegister(*slot),
            (Arithmetic::Subtract, Register(slot)) => Operation::MinusRegister(*slot),
            (Arithmetic::Multiply, Register(slot)) => Operation::TimesRegister(*slot),
            _ => Operation::Other(operator, operand),
        }
    }
}

/// Where a variable has its value: in a cell, or in an argument of an event.
pub(super) trait Register: Sized {
    fn number(all: &[Self], at: CellIndex) -> Option<f64>;
}

#[cold]
#[inline(never)]
fn through_variables(cells: &[Cell], term: &Term) -> Option<f64> {
    deref(cells, term, Base::ZERO).0.as_number()
}

impl Register for Cell {
    #[inline(always)]
    fn number(cells: &[Cell], at: CellIndex) -> Option<f64> {
        match cells.get(at.index())?.get()? {
            Term::Number(value) => Some(*value),
            other => through_variables(cells, other),
        }
    }
}

impl Register for Term {
    #[inline(always)]
    fn number(arguments: &[Term], at: CellIndex) -> Option<f64> {
        arguments.get(at.index())?.as_number()
    }
}

impl Expression {
    /// `None` unless the term is plain arithmetic, and each of its variables has a register.
    pub(super) fn of(
        term: &Term,
        register: &dyn Fn(VarSlot) -> Option<VarSlot>,
    ) -> Option<Expression> {
        use Expression::{Difference, Number, Offset, Register, Sum};
        let inner = |term| Expression::of(term, register);
        Some(match (term, term.form(), term.args()) {
            _ if term.height() > HIGHEST => return None,
            (Term::Number(value), ..) => Number(*value),
            (Term::Variable(slot, _), ..) => Register(register(*slot)?),
            (_, Some(Form::Arithmetic(operator)), [left, right]) => {
                match (inner(left)?, operator, inner(right)?) {
                    (Register(slot), Arithmetic::Add, Number(value)) => Offset(slot, value),
                    (Register(slot), Arithmetic::Subtract, Number(value)) => Offset(slot, -value),
                    (Register(left), Arithmetic::Add, Register(right)) => Sum(left, right),
                    (Register(left), Arithmetic::Subtract, Register(right)) => {
                        Difference(left, right)
                    }
                    (left, operator, right) => left.then(Operation::of(operator, right)),
                }
            }
            (_, Some(form), [only]) => inner(only)?.then(Operation::Function(match form {
                Form::Arithmetic(Arithmetic::Subtract) => |value| -value,
                Form::Function(function) => unary(function)?,
                _ => return None,
            })),
            _ => return None,
        })
    }

    fn then(self, operation: Operation) -> Expression {
        let mut calculation = match self {
            Expression::Compound(calculation) => calculation,
            first => Box::new(Calculation { first, rest: Vec::new() }),
        };
        calculation.rest.push(operation);
        Expression::Compound(calculation)
    }

    /// `None` if a variable holds no number, or on a division by zero.
    #[inline(always)]
    pub(super) fn value<R: Register>(&self, registers: &[R], base: Base) -> Option<f64> {
        match self {
            Expression::Number(value) => Some(*value),
            Expression::Register(slot) => R::number(registers, base + *slot),
            Expression::Offset(slot, by) => Some(R::number(registers, base + *slot)? + by),
            Expression::Sum(left, right) => {
                Some(R::number(registers, base + *left)? + R::number(registers, base + *right)?)
            }
            Expression::Difference(left, right) => {
                Some(R::number(registers, base + *left)? - R::number(registers, base + *right)?)
            }
            Expression::Compound(calculation) => calculation.value(registers, base),
        }
    }
}

impl Calculation {
    #[inline(never)]
    fn value<R: Register>(&self, registers: &[R], base: Base) -> Option<f64> {
        let read = |slot: &VarSlot| R::number(registers, base + *slot);
        let mut value = match &self.first {
            Expression::Register(slot) => read(slot)?,
            other => other.value(registers, base)?,
        };
        for operation in &self.rest {
            value = match operation {
                Operation::Plus(number) => value + number,
                Operation::Times(number) => value * number,
                Operation::Modulo(divisor) => remainder_by(value, *divisor),
                Operation::PlusRegister(slot) => value + read(slot)?,
                Operation::MinusRegister(slot) => value - read(slot)?,
                Operation::TimesRegister(slot) => value * read(slot)?,
                Operation::Function(function) => function(value),
                Operation::Other(operator, operand) => {
                    operate(*operator, value, operand.value(registers, base)?)?
                }
            };
        }
        Some(value)
    }
}
