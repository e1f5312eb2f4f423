//! Arithmetic on an accumulator, with no terms in between.

use std::num::NonZeroU64;

use super::HIGHEST;
use crate::index::Idx;
use crate::logic::arithmetic::{natural, operate, remainder_by, unary};
use crate::logic::bindings::{Cell, deref};
use crate::logic::{Base, CellIndex};
use crate::term::{Arithmetic, Form, Term, VarSlot};

/// Its value is NaN if a variable holds no number, or on a division by zero. NaN passes through
/// arithmetic, so only the result needs a test.
#[derive(Clone)]
pub(super) struct Expression(Shape);

// With no more than three shapes, choosing one takes no jump table.
#[derive(Clone)]
#[repr(u8)]
enum Shape {
    /// A register plus a number. Adding -0 changes nothing.
    Offset(VarSlot, f64),
    /// A register plus another, times 1 or -1.
    Sum(VarSlot, VarSlot, f64),
    /// A number, or else a calculation.
    Other(f64, Option<Box<Calculation>>),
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
        match (operator, operand.as_number(), operand.as_register()) {
            (Arithmetic::Add, Some(value), _) => Operation::Plus(value),
            (Arithmetic::Subtract, Some(value), _) => Operation::Plus(-value),
            (Arithmetic::Multiply, Some(value), _) => Operation::Times(value),
            (Arithmetic::Remainder, Some(value), _) => {
                let divisor = natural(value).and_then(NonZeroU64::new);
                divisor.map_or(Operation::Other(operator, operand), Operation::Modulo)
            }
            (Arithmetic::Add, _, Some(slot)) => Operation::PlusRegister(slot),
            (Arithmetic::Subtract, _, Some(slot)) => Operation::MinusRegister(slot),
            (Arithmetic::Multiply, _, Some(slot)) => Operation::TimesRegister(slot),
            _ => Operation::Other(operator, operand),
        }
    }
}

/// Where a variable has its value: in a cell, or in an argument of an event.
pub(super) trait Register: Sized {
    /// NaN unless it holds a number.
    fn number(all: &[Self], at: CellIndex) -> f64;
}

#[cold]
#[inline(never)]
fn through_variables(cells: &[Cell], at: CellIndex) -> f64 {
    let value = cells.get(at.index()).and_then(Cell::get);
    value.and_then(|term| deref(cells, term, Base::ZERO).0.as_number()).unwrap_or(f64::NAN)
}

impl Register for Cell {
    #[inline(always)]
    fn number(cells: &[Cell], at: CellIndex) -> f64 {
        match cells[at.index()].get() {
            Some(Term::Number(value)) => *value,
            _ => through_variables(cells, at),
        }
    }
}

impl Register for Term {
    #[inline(always)]
    fn number(arguments: &[Term], at: CellIndex) -> f64 {
        arguments[at.index()].as_number().unwrap_or(f64::NAN)
    }
}

impl Expression {
    /// `None` unless the term is plain arithmetic, and each of its variables has a register.
    pub(super) fn of(
        term: &Term,
        register: &dyn Fn(VarSlot) -> Option<VarSlot>,
    ) -> Option<Expression> {
        use Arithmetic::{Add, Subtract};
        let inner = |term| Expression::of(term, register);
        Some(Expression(match (term, term.form(), term.args()) {
            _ if term.height() > HIGHEST => return None,
            (Term::Number(value), ..) => Shape::Other(*value, None),
            (Term::Variable(slot, _), ..) => Shape::Offset(register(*slot)?, -0.0),
            (_, Some(Form::Arithmetic(operator)), [left, right]) => {
                let (left, right) = (inner(left)?, inner(right)?);
                let sign = if operator == Add { 1.0 } else { -1.0 };
                match (left.as_register(), operator, right.as_number(), right.as_register()) {
                    (Some(slot), Add | Subtract, Some(value), _) => {
                        Shape::Offset(slot, sign * value)
                    }
                    (Some(slot), Add | Subtract, _, Some(other)) => Shape::Sum(slot, other, sign),
                    _ => left.then(Operation::of(operator, right)),
                }
            }
            (_, Some(form), [only]) => inner(only)?.then(Operation::Function(match form {
                Form::Arithmetic(Subtract) => |value| -value,
                Form::Function(function) => unary(function)?,
                _ => return None,
            })),
            _ => return None,
        }))
    }

    fn as_number(&self) -> Option<f64> {
        if let Shape::Other(value, None) = self.0 { Some(value) } else { None }
    }

    fn as_register(&self) -> Option<VarSlot> {
        match self.0 {
            Shape::Offset(slot, by) if by == 0.0 && by.is_sign_negative() => Some(slot),
            _ => None,
        }
    }

    fn then(self, operation: Operation) -> Shape {
        let mut calculation = match self.0 {
            Shape::Other(_, Some(calculation)) => calculation,
            _ => Box::new(Calculation { first: self, rest: Vec::new() }),
        };
        calculation.rest.push(operation);
        Shape::Other(0.0, Some(calculation))
    }

    #[inline(always)]
    pub(super) fn value<R: Register>(&self, registers: &[R], base: Base) -> f64 {
        let read = |slot: &VarSlot| R::number(registers, base + *slot);
        match &self.0 {
            Shape::Offset(slot, by) => read(slot) + by,
            Shape::Sum(left, right, sign) => read(left) + read(right) * sign,
            Shape::Other(value, None) => *value,
            Shape::Other(_, Some(calculation)) => calculation.value(registers, base),
        }
    }
}

impl Calculation {
    #[inline(never)]
    fn value<R: Register>(&self, registers: &[R], base: Base) -> f64 {
        let read = |slot: &VarSlot| R::number(registers, base + *slot);
        let mut value = self.first.value(registers, base);
        for operation in &self.rest {
            value = match operation {
                Operation::Plus(number) => value + number,
                Operation::Times(number) => value * number,
                Operation::Modulo(divisor) => remainder_by(value, *divisor),
                Operation::PlusRegister(slot) => value + read(slot),
                Operation::MinusRegister(slot) => value - read(slot),
                Operation::TimesRegister(slot) => value * read(slot),
                // These might make a number of NaN.
                Operation::Function(_) | Operation::Other(..) if value.is_nan() => break,
                Operation::Function(function) => function(value),
                Operation::Other(operator, operand) => match operand.value(registers, base) {
                    operand if operand.is_nan() => return operand,
                    operand => operate(*operator, value, operand).unwrap_or(f64::NAN),
                },
            };
        }
        value
    }
}
