//! An entry of a table: a fact or a rule.

use triomphe::Arc;

use crate::logic::{Base, Bindings, Parameters, Query};
use crate::term::{Annotations, Symbol, Term, sym};

#[derive(Default)]
pub(crate) struct Rule {
    /// The rule as it was written, or the fact if it is a fact with variables.
    pub source: Term,
    pub slots: u32,
    pub(in crate::logic) parameters: Parameters,
    pub body: Query,
    pub(in crate::logic) inputs: crate::logic::store::RuleInputs,
}

#[derive(Clone)]
pub(in crate::logic) enum Detail {
    None,
    Rule(Arc<Rule>),
    /// The annotations of a fact that has many, such as one with thousands of sources.
    Annotations(Arc<im::OrdSet<Term>>),
}

/// A fact, or the head of a rule.
#[derive(Clone)]
pub(crate) struct Belief {
    /// The position in the table. A search can resume from it even after the table has changed.
    pub(in crate::logic) order: i64,
    pub(in crate::logic) head: Term,
    /// Most have none, and this takes half the room.
    detail: Option<Arc<Detail>>,
}

impl Belief {
    #[inline(always)]
    pub(super) fn new(order: i64, head: Term, detail: Detail) -> Belief {
        let detail = (!matches!(detail, Detail::None)).then(|| Arc::new(detail));
        Belief { order, head, detail }
    }

    #[inline(always)]
    pub(in crate::logic) fn detail(&self) -> &Detail {
        static NONE: Detail = Detail::None;
        self.detail.as_deref().unwrap_or(&NONE)
    }

    /// The compiled form of a rule, or of a fact that has variables.
    #[inline(always)]
    pub(in crate::logic) fn compiled(&self) -> Option<&Arc<Rule>> {
        if let Detail::Rule(rule) = &**self.detail.as_ref()? { Some(rule) } else { None }
    }

    /// The set of a fact that has many annotations.
    pub(super) fn many_annotations_mut(&mut self) -> Option<&mut im::OrdSet<Term>> {
        match Arc::make_mut(self.detail.as_mut()?) {
            Detail::Annotations(all) => Some(Arc::make_mut(all)),
            _ => None,
        }
    }

    pub(crate) fn rule(&self) -> Option<&Rule> {
        match self.detail() {
            Detail::Rule(rule) if rule.source.as_rule().is_some() => Some(rule),
            _ => None,
        }
    }

    /// The fact with all its annotations, or the whole rule.
    pub(crate) fn to_term(&self) -> Term {
        match self.detail() {
            Detail::None => self.head.clone(),
            Detail::Rule(rule) => rule.source.clone(),
            Detail::Annotations(all) => {
                self.head.with_annotations(Annotations::new(all.iter().cloned()))
            }
        }
    }

    /// Whether this is a ground fact with one source, which unbound variables match exactly once.
    #[inline(always)]
    pub(super) fn is_simple(&self) -> bool {
        let one_source = matches!(
            (self.detail(), self.head.annotations()),
            (Detail::None, Annotations::Source(_))
        );
        one_source && !self.head.args().iter().any(Term::is_in_namespace)
    }

    #[inline]
    pub(in crate::logic) fn slots(&self) -> u32 {
        match self.detail() {
            Detail::Rule(rule) => rule.slots,
            _ => 0,
        }
    }
}

/// The other agent that a literal names as its source.
#[inline]
pub(in crate::logic) fn sender(literal: &Term, base: Base, bindings: &Bindings) -> Option<Symbol> {
    let name = match literal.annotations() {
        Annotations::None => None,
        Annotations::Source(name) => Some(*name),
        Annotations::List(list) => {
            let source = list.items().find(|annotation| annotation.is_source())?;
            bindings.deref(&source.args()[0], base).0.as_atom()
        }
    };
    name.filter(|name| ![sym::SELF, sym::PERCEPT].contains(name))
}
