//! A uniform view of atoms and compound terms as literals.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Annotations, Form, Head, Symbol, Term, sym};
use crate::diagnostic::Place;

/// The key by which beliefs and plans are indexed.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord)]
pub(crate) struct Predicate {
    pub namespace: Symbol,
    pub functor: Symbol,
    pub negated: bool,
    pub arity: u32,
}

impl Predicate {
    pub(crate) const fn new(functor: Symbol, arity: u32) -> Predicate {
        Predicate { namespace: sym::DEFAULT, functor, negated: false, arity }
    }
}

impl PartialEq for Predicate {
    /// Most that differ have different names.
    #[inline(always)]
    fn eq(&self, other: &Predicate) -> bool {
        self.functor == other.functor
            && (self.arity, self.namespace, self.negated)
                == (other.arity, other.namespace, other.negated)
    }
}

impl Hash for Predicate {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let names = self.functor.text_hash() ^ self.namespace.text_hash().rotate_left(1);
        state.write_u64(names.wrapping_add(self.arity.into()));
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.namespace != sym::DEFAULT {
            write!(f, "{}::", self.namespace)?;
        }
        let sign = if self.negated { "~" } else { "" };
        write!(f, "{sign}{}/{}", self.functor, self.arity)
    }
}

static NO_ANNOTATIONS: Annotations = Annotations::None;

impl Term {
    /// The name of an atom or compound term.
    #[inline]
    pub fn functor(&self) -> Option<Symbol> {
        match self {
            Term::Atom(name) => Some(*name),
            Term::Compound(compound) => Some(compound.functor()),
            _ => None,
        }
    }

    /// The arguments of a compound term; none for any other term.
    #[inline]
    pub fn args(&self) -> &[Term] {
        match self {
            Term::Compound(compound) => compound.args(),
            _ => &[],
        }
    }

    #[inline]
    pub(crate) fn head(&self) -> Option<Head> {
        match self {
            Term::Atom(name) => Some(Head::plain(*name)),
            Term::Compound(compound) => Some(compound.head()),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn form(&self) -> Option<Form> {
        match self {
            Term::Atom(name) => Some(name.form(0)),
            Term::Compound(compound) => Some(compound.form()),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn annotations(&self) -> &Annotations {
        match self {
            Term::Compound(compound) => compound.annotations(),
            _ => &NO_ANNOTATIONS,
        }
    }

    /// Whether this is a literal with `~`.
    pub fn is_negated(&self) -> bool {
        matches!(self, Term::Compound(compound) if compound.is_negated())
    }

    pub(crate) fn is_in_namespace(&self) -> bool {
        matches!(self, Term::Compound(compound) if compound.namespace() != sym::DEFAULT)
    }

    /// Whether there is an annotation at any depth.
    pub(crate) fn is_annotated(&self) -> bool {
        self.contents().has(super::Contents::ANNOTATION)
    }

    /// Whether unification with this ground term can give a different result from an equality test.
    pub(crate) fn unifies_specially(&self) -> bool {
        self.is_annotated() || self.is_in_namespace()
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.head()?.place
    }

    /// Whether this can be a belief, a goal or an action.
    #[inline(always)]
    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.form(), Some(Form::Literal | Form::Action))
    }

    /// The predicate of a literal. An open literal has none yet.
    #[inline(always)]
    pub(crate) fn predicate(&self) -> Option<Predicate> {
        match self {
            Term::Compound(compound) if self.is_literal() => Some(compound.predicate()),
            Term::Atom(name) if self.is_literal() => Some(Predicate::new(*name, 0)),
            _ => None,
        }
    }

    /// The same term with its head changed. Terms without one are unchanged.
    pub(crate) fn with_head(&self, change: impl FnOnce(Head) -> Head) -> Term {
        let Some(head) = self.head() else { return self.clone() };
        Term::build(change(head), self.cloned_args(), self.annotations().clone())
    }

    /// The same term with `place` as its source location. A bare atom cannot store one.
    pub(crate) fn at(&self, place: Option<Place>) -> Term {
        self.with_head(|head| Head { place, ..head })
    }

    /// `namespace::~inner[annotations]`, where the namespace or the inner term may be a variable.
    /// It stays [`Form::Open`] until both are known. If `inner` is not a literal, the other parts
    /// are ignored.
    pub(crate) fn open(
        namespace: Term,
        negated: bool,
        inner: Term,
        annotations: Annotations,
    ) -> Term {
        let default = namespace.as_atom() == Some(sym::DEFAULT);
        if default && !negated && annotations.is_empty() {
            return inner;
        }
        if inner.form() == Some(Form::Open) {
            let namespace = if default { inner.args()[0].clone() } else { namespace };
            let annotations = inner.annotations().union(&annotations);
            let negated = negated || inner.is_negated();
            return Term::open(namespace, negated, inner.args()[1].clone(), annotations);
        }
        if !inner.is_literal() && !inner.is_variable() {
            return inner;
        }
        let annotations = inner.annotations().union(&annotations);
        let negated = negated || inner.is_negated();
        match (inner.head(), namespace.as_atom()) {
            (Some(head), Some(namespace)) => {
                let namespace = if default { head.namespace } else { namespace };
                let args = inner.cloned_args();
                Term::build(Head { namespace, negated, ..head }, args, annotations)
            }
            _ => {
                let head = Head { negated, place: inner.place(), ..Head::plain(sym::OPEN) };
                Term::build(head, [namespace, inner.core()].into_iter().collect(), annotations)
            }
        }
    }

    /// A literal without its namespace, sign and annotations.
    pub(crate) fn core(&self) -> Term {
        match self {
            Term::Compound(compound) => {
                Term::build(Head::plain(compound.functor()), self.cloned_args(), Annotations::None)
            }
            _ => self.clone(),
        }
    }
}
