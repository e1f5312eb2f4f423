//! The annotations of a literal: a sorted set, possibly with a variable for the rest.

use smallvec::SmallVec;

use super::{Args, Symbol, Term, sym};

#[derive(Clone, Default)]
pub(crate) enum Annotations {
    #[default]
    None,
    /// Exactly `[source(Name)]`. Nearly every belief and goal has this, and it needs no allocation.
    Source(Symbol),
    /// A sorted list without duplicates, which may end in a variable, or a variable alone.
    List(Term),
}

impl Annotations {
    pub(crate) const SELF: Annotations = Annotations::Source(sym::SELF);

    pub(crate) fn new(items: impl IntoIterator<Item = Term>) -> Annotations {
        Annotations::with_tail(items, &Term::Nil)
    }

    /// The items and those of `tail`, which is a list or a variable.
    pub(crate) fn with_tail(items: impl IntoIterator<Item = Term>, tail: &Term) -> Annotations {
        let mut items: SmallVec<[Term; 8]> = items.into_iter().collect();
        items.extend(tail.items().cloned());
        items.sort();
        items.dedup();
        let end = tail.list_end();
        if end.is_variable() {
            return Annotations::List(Term::list_with_tail(items, end.clone()));
        }
        match (items.len(), items.first().and_then(plain_source)) {
            (0, _) => Annotations::None,
            (1, Some(name)) => Annotations::Source(name),
            _ => Annotations::List(Term::list_with_tail(items, Term::Nil)),
        }
    }

    pub(crate) fn from_list(list: &Term) -> Annotations {
        match list {
            Term::Nil => Annotations::None,
            Term::Variable(..) => Annotations::List(list.clone()),
            Term::Cons(only) if matches!(only.tail(), Term::Nil) => plain_source(only.head())
                .map_or_else(|| Annotations::List(list.clone()), Annotations::Source),
            _ => Annotations::with_tail([], list),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Annotations::None)
    }

    pub(crate) fn to_list(&self) -> Term {
        match self {
            Annotations::None => Term::Nil,
            Annotations::Source(name) => Term::cons(source(Term::Atom(*name)), Term::Nil),
            Annotations::List(list) => list.clone(),
        }
    }

    pub(crate) fn to_vec(&self) -> Vec<Term> {
        self.to_list().items().cloned().collect()
    }

    /// The first annotation with this functor and arity.
    pub(crate) fn find(&self, functor: Symbol, arity: usize) -> Option<Term> {
        let named = |item: &&Term| item.functor() == Some(functor) && item.args().len() == arity;
        match self {
            Annotations::Source(name) if functor == sym::SOURCE && arity == 1 => {
                Some(source(Term::Atom(*name)))
            }
            Annotations::List(list) => list.items().find(named).cloned(),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn has_source(&self) -> bool {
        match self {
            Annotations::None => false,
            Annotations::Source(_) => true,
            Annotations::List(list) => list.items().any(Term::is_source),
        }
    }

    pub(crate) fn union(&self, other: &Annotations) -> Annotations {
        match (self, other) {
            (Annotations::None, only) | (only, Annotations::None) => only.clone(),
            (Annotations::Source(a), Annotations::Source(b)) if a == b => self.clone(),
            _ if other.to_list().list_end().is_variable() => {
                Annotations::with_tail(self.to_vec(), &other.to_list())
            }
            _ => Annotations::with_tail(other.to_vec(), &self.to_list()),
        }
    }

    pub(crate) fn without(&self, other: &Annotations) -> Annotations {
        match (self, other) {
            (Annotations::Source(a), Annotations::Source(b)) if a == b => Annotations::None,
            (Annotations::Source(_), Annotations::Source(_)) | (_, Annotations::None) => {
                self.clone()
            }
            _ => {
                let unwanted = other.to_vec();
                self.keeping(|item| unwanted.binary_search(item).is_err())
            }
        }
    }

    pub(crate) fn keeping(&self, keep: impl Fn(&Term) -> bool) -> Annotations {
        let list = self.to_list();
        Annotations::with_tail(list.items().filter(|item| keep(item)).cloned(), list.list_end())
    }
}

fn source(origin: Term) -> Term {
    Term::literal(sym::SOURCE, [origin], Annotations::None)
}

fn plain_source(annotation: &Term) -> Option<Symbol> {
    let plain = annotation.is_source() && annotation.annotations().is_empty();
    plain.then(|| annotation.args()[0].as_atom()).flatten()
}

impl Term {
    /// Whether this is `source(_)`.
    pub(crate) fn is_source(&self) -> bool {
        self.functor() == Some(sym::SOURCE) && self.args().len() == 1 && !self.is_negated()
    }

    /// The same literal with its annotations replaced by these. Other terms are unchanged.
    pub(crate) fn with_annotations(&self, annotations: Annotations) -> Term {
        match (self, self.head()) {
            (Term::Compound(compound), _) if !compound.args().is_empty() => {
                Term::Compound(compound.instance(annotations, |blanks| {
                    blanks.iter_mut().zip(self.args()).for_each(|(to, from)| to.fill(from.clone()))
                }))
            }
            (_, Some(head)) => Term::build(head, Args::new(), annotations),
            (_, None) => self.clone(),
        }
    }

    /// The first annotation with this name and number of arguments, such as `source(ana)`.
    pub fn annotation(&self, functor: impl Into<Symbol>, arity: usize) -> Option<Term> {
        self.annotations().find(functor.into(), arity)
    }

    /// The same literal with one more annotation. Other terms are unchanged.
    #[must_use]
    pub fn annotated(&self, annotation: Term) -> Term {
        self.with_annotations(self.annotations().union(&Annotations::new([annotation])))
    }

    pub(crate) fn without_annotations(&self) -> Term {
        if self.annotations().is_empty() {
            self.clone()
        } else {
            self.with_annotations(Annotations::None)
        }
    }

    /// Adds `source(origin)` to a literal that has no source.
    #[inline(always)]
    pub(crate) fn or_source(mut self, origin: Symbol) -> Term {
        self.default_source(origin);
        self
    }

    #[inline(always)]
    pub(crate) fn default_source(&mut self, origin: Symbol) {
        match self.annotations() {
            Annotations::Source(_) => {}
            Annotations::None => self.sign(origin),
            own if own.has_source() => {}
            own => *self = self.with_annotations(own.union(&Annotations::Source(origin))),
        }
    }

    /// Adds `source(origin)` to a literal and moves the sources that it had inside the new one.
    pub(crate) fn with_nested_source(&self, origin: Term) -> Term {
        let own = self.annotations();
        if let (Annotations::None, Term::Atom(name)) = (own, &origin) {
            return self.with_annotations(Annotations::Source(*name));
        }
        let nested = source(origin).with_annotations(own.keeping(Term::is_source));
        let others = own.keeping(|item| !item.is_source());
        self.with_annotations(others.union(&Annotations::new([nested])))
    }
}
