//! Terms: the immutable, cheaply cloned values of AgentSpeak.
//!
//! Nothing here recurses deeper than a fixed bound, however deep the term is.

mod annotations;
mod code;
mod form;
mod literal;
mod node;
mod order;
mod print;
mod serialize;
mod store;
mod symbol;
mod walk;

use std::sync::OnceLock;

use triomphe::Arc;

use crate::index::index_type;

pub(crate) use annotations::Annotations;
pub(crate) use code::PlanParts;
pub(crate) use form::{Arithmetic, Form, Function, Relation, StepKind, TriggerKind};
pub(crate) use literal::Predicate;
pub(crate) use node::{Args, Compound, Cons, Contents, Head, SpareNodes};
pub(crate) use print::{abridged, format_number};

pub(crate) use store::load_tables;
pub use symbol::Symbol;
pub(crate) use symbol::{hash_text, sym};
pub(crate) use walk::{Rewriter, Visit};

index_type! {
    /// A variable's number within its clause. In a run-time term it is the number of its cell.
    pub struct VarSlot;
}

/// An AgentSpeak value: a number, string, list, literal, formula or piece of code.
///
/// Make one with the constructors, `From` or `parse`, and read it with the methods. Numbers, atoms
/// and `[]` can also be matched; the representation of other terms is private.
///
/// Terms compare in the language's own order: numbers, strings, lists, literals, variables. With
/// `{:#}`, strings print escaped, so that the text parses back.
///
/// ```
/// use tertulia::Term;
///
/// let order = Term::compound("order", [Term::atom("tea"), 2.into()]);
/// assert_eq!(order, "order(tea, 2)".parse()?);
/// assert!(matches!(order.args(), [Term::Atom(drink), Term::Number(2.0)] if drink.as_str() == "tea"));
/// # Ok::<(), tertulia::Diagnostic>(())
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Term {
    /// The empty list.
    #[default]
    Nil,
    /// Every number is an `f64`.
    Number(f64),
    /// A positive name in the default namespace, with no arguments or annotations.
    Atom(Symbol),
    // A variant that is `non_exhaustive` cannot be built, or matched by position, outside the crate.
    /// A variable: its number within its clause or intention, and its name in the source.
    #[doc(hidden)]
    #[non_exhaustive]
    Variable(VarSlot, Symbol),
    #[doc(hidden)]
    #[non_exhaustive]
    String(Text),
    /// A list with at least one item.
    #[doc(hidden)]
    #[non_exhaustive]
    Cons(Cons),
    /// Any other literal, and every formula, arithmetic expression and piece of code.
    #[doc(hidden)]
    #[non_exhaustive]
    Compound(Compound),
}

const _: () = assert!(size_of::<Option<Term>>() <= 16);

/// The shared text of a string term.
#[derive(Clone, Debug)]
pub struct Text(Arc<(Box<str>, OnceLock<Symbol>)>);

impl Text {
    /// The symbol with this text, if one was ever made. It is looked up only once, since a string
    /// that names an agent is used for one message after another.
    #[inline]
    pub(crate) fn symbol(&self) -> Option<Symbol> {
        let (text, known) = &*self.0;
        known.get().copied().or_else(|| Symbol::existing(text).inspect(|it| _ = known.set(*it)))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.0
    }
}

impl Term {
    pub(crate) const TRUE: Term = Term::Atom(sym::TRUE);
    pub(crate) const FALSE: Term = Term::Atom(sym::FALSE);

    /// The atom with this name.
    pub fn atom(name: impl Into<Symbol>) -> Term {
        Term::Atom(name.into())
    }

    /// A string.
    pub fn string(text: impl Into<Box<str>>) -> Term {
        Term::String(Text(Arc::new((text.into(), OnceLock::new()))))
    }

    /// The literal `functor(args...)`; an atom when there are no arguments.
    pub fn compound(functor: impl Into<Symbol>, args: impl IntoIterator<Item = Term>) -> Term {
        Term::build(Head::plain(functor.into()), args.into_iter().collect(), Annotations::None)
    }

    /// A list of the items.
    pub fn list(items: impl IntoIterator<Item = Term>) -> Term {
        Term::list_of(items.into_iter().collect())
    }

    pub(crate) fn list_of(items: Vec<Term>) -> Term {
        Term::list_with_tail(items, Term::Nil)
    }

    pub(crate) fn list_with_tail(
        items: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>,
        tail: Term,
    ) -> Term {
        Term::reversed_onto(items.into_iter().rev(), tail)
    }

    /// The items in the opposite order, and then those of `tail`.
    pub(crate) fn reversed_onto(mut items: impl Iterator<Item = Term>, tail: Term) -> Term {
        // A bare cell stays in a register, where a term would go through memory.
        let Some(first) = items.next() else { return tail };
        Term::Cons(
            items.fold(Cons::new(first, tail), |list, item| Cons::new(item, Term::Cons(list))),
        )
    }

    /// The value, if this is a number.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Term::Number(value) => Some(*value),
            _ => None,
        }
    }

    /// The name, if this is an atom.
    pub fn as_atom(&self) -> Option<Symbol> {
        match self {
            Term::Atom(name) => Some(*name),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Term::String(text) => Some(text),
            _ => None,
        }
    }

    /// Whether this is a list, empty or not.
    pub fn is_list(&self) -> bool {
        matches!(self, Term::Nil | Term::Cons(_))
    }

    /// The items of a list; none for any other term.
    pub fn items(&self) -> impl Iterator<Item = &Term> + Clone {
        self.cells().map(Cons::head)
    }

    fn cells(&self) -> impl Iterator<Item = &Cons> + Clone {
        std::iter::successors(self.as_cons(), |cell| cell.tail().as_cons())
    }

    #[inline(always)]
    pub(crate) fn as_cons(&self) -> Option<&Cons> {
        match self {
            Term::Cons(cell) => Some(cell),
            _ => None,
        }
    }

    /// What ends a list: `Nil`, or the variable after `|`.
    pub(crate) fn list_end(&self) -> &Term {
        self.cells().last().map_or(self, Cons::tail)
    }

    /// Whether this is an unbound variable.
    pub fn is_variable(&self) -> bool {
        matches!(self, Term::Variable(..))
    }

    /// Whether the term holds no variable.
    #[inline]
    pub fn is_ground(&self) -> bool {
        !self.contents().has(Contents::VARIABLE)
    }

    /// Whether the term contains no variable and no unevaluated expression.
    #[inline]
    pub(crate) fn is_evaluated(&self) -> bool {
        !self.contents().has(Contents::UNEVALUATED)
    }

    /// Whether the term holds arithmetic, which unification may evaluate and find a fault in.
    #[inline(always)]
    pub(crate) fn awaits_calculation(&self) -> bool {
        self.contents().has(Contents::CALCULATION)
    }

    #[inline(always)]
    pub(crate) fn owns_memory(&self) -> bool {
        matches!(self, Term::Compound(_) | Term::Cons(_) | Term::String(_))
    }

    /// Makes this a placeholder, with no call unless there is something to free.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        match self.owns_memory() {
            true => *self = Term::Nil,
            false => std::mem::forget(std::mem::take(self)),
        }
    }

    /// A string without its quotes, or any other term as it prints.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        match self {
            Term::String(text) => (&**text).into(),
            Term::Atom(name) => name.as_str().into(),
            other => other.to_string().into(),
        }
    }
}

impl From<f64> for Term {
    fn from(value: f64) -> Term {
        Term::Number(value)
    }
}

impl From<i32> for Term {
    fn from(value: i32) -> Term {
        Term::Number(value.into())
    }
}

impl From<usize> for Term {
    fn from(value: usize) -> Term {
        Term::Number(value as f64)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

impl From<Symbol> for Term {
    fn from(name: Symbol) -> Term {
        Term::Atom(name)
    }
}
