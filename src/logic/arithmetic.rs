//! Operators and the `math` functions, with results that are the same on every machine.
//!
//! Java's powers, logarithms, sines, cosines and tangents are nearly always correctly rounded, so
//! these come from `pxfm`, whose are. For the inverse functions Java has the algorithms of `libm`.

use std::f64::consts;
use std::num::NonZeroU64;

use super::Fault;
use crate::term::{Arithmetic, Form, Function, Symbol, Term};

/// `None` for integer division by zero.
#[inline(always)]
pub(crate) fn operate(operator: Arithmetic, left: f64, right: f64) -> Option<f64> {
    Some(match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Quotient => return quotient(left, right),
        Arithmetic::Remainder => remainder(left, right),
        Arithmetic::Power => power(left, right),
    })
}

#[inline(never)]
fn power(base: f64, exponent: f64) -> f64 {
    // C makes these 1, and Java leaves them undefined.
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { pxfm::f_pow(base, exponent) }
}

/// Rounds halves up. Adding a half first would itself round, as for 0.49999999999999994.
fn round(value: f64) -> f64 {
    let below = value.floor();
    if value.is_nan() { 0.0 } else { below + f64::from(value - below >= 0.5) }
}

/// Java's `Math.max` and `Math.min`, which pass NaN on and put -0 before 0.
fn extreme(function: Function, left: f64, right: f64) -> f64 {
    match function {
        _ if left.is_nan() || right.is_nan() => f64::NAN,
        Function::Max => std::cmp::max_by(left, right, f64::total_cmp),
        _ => std::cmp::min_by(left, right, f64::total_cmp),
    }
}

/// Below this, an `f64` represents every integer exactly.
const EXACT: f64 = (1_u64 << 53) as f64;

#[inline(never)]
fn quotient(left: f64, right: f64) -> Option<f64> {
    if left.abs() < EXACT && right.abs() < EXACT {
        return (left as i64).checked_div(right as i64).map(|whole| whole as f64);
    }
    (right.trunc() != 0.0).then(|| (left.trunc() / right.trunc()).trunc())
}

/// The value, if it is a whole number from 0 up to 2^52. This is quicker than `as`, which saturates.
#[inline(always)]
pub(super) fn natural(value: f64) -> Option<u64> {
    // From here up to its double, consecutive `f64`s are consecutive integers.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    let shifted = value + SHIFT;
    let whole = shifted.to_bits() ^ SHIFT.to_bits();
    (whole >> 52 == 0 && shifted - SHIFT == value).then_some(whole)
}

#[inline(always)]
fn remainder(left: f64, right: f64) -> f64 {
    match natural(right).and_then(NonZeroU64::new) {
        Some(divisor) => remainder_by(left, divisor),
        None => any_remainder(left, right),
    }
}

/// For a divisor that is [`natural`].
#[inline(always)]
pub(super) fn remainder_by(left: f64, divisor: NonZeroU64) -> f64 {
    match natural(left) {
        Some(whole) => (whole % divisor) as i64 as f64,
        None => any_remainder(left, divisor.get() as i64 as f64),
    }
}

#[cold]
#[inline(never)]
fn any_remainder(left: f64, right: f64) -> f64 {
    let (whole_left, whole_right) = (left as i64, right as i64);
    let whole = whole_left as f64 == left && whole_right as f64 == right;
    if whole && left.abs() < EXACT && right.abs() < EXACT && whole_right != 0 {
        (whole_left % whole_right) as f64
    } else {
        libm::fmod(left, right)
    }
}

fn error(message: String) -> Fault {
    Fault::new("arithmetic_error", message)
}

/// `None` if the operand has an unbound variable, or a function that needs the agent.
fn number(name: Symbol, operand: &Term) -> Result<Option<f64>, Fault> {
    match (operand, operand.form()) {
        (Term::Number(value), _) => Ok(Some(*value)),
        (Term::Variable(..), _) | (_, Some(Form::Open | Form::Action)) => Ok(None),
        (_, Some(form)) if form.is_calculation() => Ok(None),
        _ => Err(error(format!("`{name}` needs a number, but got `{}`", operand.brief()))),
    }
}

fn numbers<'a>(
    name: Symbol,
    terms: impl Iterator<Item = &'a Term>,
) -> Result<Option<Vec<f64>>, Fault> {
    terms.map(|term| number(name, term)).collect()
}

/// The value of an expression whose arguments are resolved, or `None` if it cannot be evaluated
/// yet.
pub(crate) fn calculate(name: Symbol, args: &[Term]) -> Result<Option<f64>, Fault> {
    match (name.form(args.len()), args) {
        (Form::Arithmetic(Arithmetic::Subtract), [only]) => {
            Ok(number(name, only)?.map(|value| -value))
        }
        (Form::Arithmetic(_), [only]) => number(name, only),
        (Form::Arithmetic(operator), [left, right]) => {
            match (number(name, left)?, number(name, right)?) {
                (Some(a), Some(b)) => match operate(operator, a, b) {
                    None => Err(error(format!("`{left} div {right}` divides by zero"))),
                    value => Ok(value),
                },
                _ => Ok(None),
            }
        }
        (Form::Function(function), _) => apply(name, function, args),
        _ => Ok(None),
    }
}

/// The function, if it takes one number.
pub(super) fn unary(function: Function) -> Option<fn(f64) -> f64> {
    Some(match function {
        Function::Abs => f64::abs,
        Function::Round => round,
        Function::Floor => f64::floor,
        Function::Ceil => f64::ceil,
        Function::Sqrt => f64::sqrt,
        Function::Log => pxfm::f_log,
        Function::Exp => libm::exp,
        Function::Sin => pxfm::f_sin,
        Function::Cos => pxfm::f_cos,
        Function::Tan => pxfm::f_tan,
        Function::Asin => libm::asin,
        Function::Acos => libm::acos,
        Function::Atan => libm::atan,
        _ => return None,
    })
}

fn apply(name: Symbol, function: Function, args: &[Term]) -> Result<Option<f64>, Fault> {
    match (function, unary(function)) {
        (_, Some(unary)) => Ok(number(name, &args[0])?.map(unary)),
        (Function::Pi, _) => Ok(Some(consts::PI)),
        (Function::E, _) => Ok(Some(consts::E)),
        (Function::Length, _) => length(&args[0]),
        (Function::Max | Function::Min, _) if args.len() == 2 => {
            let (left, right) = (number(name, &args[0])?, number(name, &args[1])?);
            Ok(left.zip(right).map(|(left, right)| extreme(function, left, right)))
        }
        _ => sample(name, args)?.map(|values| statistic(name, function, values)).transpose(),
    }
}

fn length(term: &Term) -> Result<Option<f64>, Fault> {
    match (term, term.form()) {
        (Term::String(text), _) => Ok(Some(text.chars().count() as f64)),
        (_, Some(Form::Collection)) => Ok(Some(term.args()[0].items().count() as f64)),
        (_, Some(Form::Handle)) => Ok(None),
        _ if !term.is_ground() && term.list_end().is_variable() => Ok(None),
        _ if term.is_list() => Ok(Some(term.items().count() as f64)),
        _ => Err(error(format!("`.length` needs a list or a string, but got `{}`", term.brief()))),
    }
}

fn sample(name: Symbol, args: &[Term]) -> Result<Option<Vec<f64>>, Fault> {
    match args {
        [list] if list.list_end().is_variable() => Ok(None),
        [list] if list.is_list() => numbers(name, list.items()),
        [other] => {
            Err(error(format!("`{name}` needs a list of numbers, but got `{}`", other.brief())))
        }
        _ => numbers(name, args.iter()),
    }
}

fn statistic(name: Symbol, function: Function, mut values: Vec<f64>) -> Result<f64, Fault> {
    let count = values.len();
    let sum = values.iter().fold(0.0, |sum, value| sum + value);
    let mean = sum / count as f64;
    Ok(match function {
        Function::Sum => sum,
        Function::Mean => mean,
        _ if count == 0 => return Err(error(format!("`{name}` has no value for an empty list"))),
        Function::Max => values.into_iter().fold(f64::NEG_INFINITY, f64::max),
        Function::Min => values.into_iter().fold(f64::INFINITY, f64::min),
        // Where NaN would sort depends on its sign, which depends on the machine.
        Function::Median if values.iter().any(|value| value.is_nan()) => f64::NAN,
        Function::Median => {
            values.sort_by(f64::total_cmp);
            (values[(count - 1) / 2] + values[count / 2]) / 2.0
        }
        _ => {
            let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
            (squares / (count - 1) as f64).sqrt()
        }
    })
}
