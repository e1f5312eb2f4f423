//! The facts and rules of one predicate, in query order.
//!
//! A small table is a vector. A big one is a persistent structure, so that snapshots are cheap, and
//! gets an index for each combination of arguments that queries bind.

use std::ops::ControlFlow;

use triomphe::Arc;

use super::big::Big;
use crate::logic::{Base, Bindings, Parameters, Query, clashes};
use crate::term::{Annotations, Args, Compound, Symbol, Term, sym};

/// Up to this many entries, scanning is quicker than an index.
const SMALL: usize = 32;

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
    pub(in crate::logic) detail: Detail,
}

impl Belief {
    pub(crate) fn rule(&self) -> Option<&Rule> {
        match &self.detail {
            Detail::Rule(rule) if rule.source.as_rule().is_some() => Some(rule),
            _ => None,
        }
    }

    /// The fact with all its annotations, or the whole rule.
    pub(crate) fn to_term(&self) -> Term {
        match &self.detail {
            Detail::None => self.head.clone(),
            Detail::Rule(rule) => rule.source.clone(),
            Detail::Annotations(all) => {
                self.head.with_annotations(Annotations::new(all.iter().cloned()))
            }
        }
    }

    /// Whether this is a ground fact with one source, which unbound variables match exactly once.
    fn is_simple(&self) -> bool {
        let one_source = matches!(
            (&self.detail, self.head.annotations()),
            (Detail::None, Annotations::Source(_))
        );
        one_source && !self.head.args().iter().any(Term::is_in_namespace)
    }

    #[inline]
    pub(in crate::logic) fn slots(&self) -> u32 {
        match &self.detail {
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

#[derive(Clone)]
enum Storage {
    Small(Vec<Belief>),
    Big(Box<Big>),
}

#[derive(Clone)]
pub(in crate::logic) struct Table {
    storage: Storage,
    /// Positions are never reused, at either end.
    next_order: i64,
    /// How many entries are not simple facts.
    detailed: u32,
}

impl Table {
    /// An empty table whose positions lie beyond `last_order`, at either end.
    pub(super) fn beyond(last_order: i64) -> Table {
        let storage = Storage::Small(Vec::with_capacity(1));
        Table { storage, next_order: last_order, detailed: 0 }
    }

    /// A table of entries that have their positions already, in order.
    pub(super) fn restored(entries: Vec<Belief>, next_order: i64) -> Table {
        let detailed = entries.iter().filter(|belief| !belief.is_simple()).count() as u32;
        if entries.len() <= SMALL {
            return Table { storage: Storage::Small(entries), next_order, detailed };
        }
        let mut big = Box::<Big>::default();
        entries.into_iter().for_each(|belief| big.insert(belief));
        Table { storage: Storage::Big(big), next_order, detailed }
    }

    /// The magnitude of the last position given out.
    pub(super) fn last_order(&self) -> i64 {
        self.next_order
    }

    pub(in crate::logic) fn len(&self) -> usize {
        match &self.storage {
            Storage::Small(entries) => entries.len(),
            Storage::Big(big) => big.entries().len(),
        }
    }

    pub(in crate::logic) fn holds_only_simple_facts(&self) -> bool {
        self.detailed == 0
    }

    #[inline]
    pub(in crate::logic) fn small(&self) -> Option<&[Belief]> {
        match &self.storage {
            Storage::Small(entries) => Some(entries),
            Storage::Big(_) => None,
        }
    }

    pub(super) fn big(&self) -> Option<&Big> {
        match &self.storage {
            Storage::Small(_) => None,
            Storage::Big(big) => Some(big),
        }
    }

    pub(in crate::logic) fn iter(&self) -> impl DoubleEndedIterator<Item = &Belief> {
        let big = self.big().map(|big| big.entries().values());
        self.small().into_iter().flatten().chain(big.into_iter().flatten())
    }

    /// The entries that were added after the table's last position was `last_order`.
    pub(super) fn added_since(&self, last_order: i64) -> impl Iterator<Item = &Belief> {
        let front = self.iter().take_while(move |belief| belief.order < -last_order);
        front.chain(self.iter().rev().take_while(move |belief| belief.order > last_order))
    }

    /// Visits, in order from position `from`, a superset of the entries that unify with these
    /// arguments.
    #[inline]
    pub(in crate::logic) fn scan<'a, T>(
        &'a self,
        from: i64,
        args: &[Term],
        visit: impl FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> Option<T> {
        self.scan_by_sender(from, args, None, visit)
    }

    /// Like `scan`, but may skip entries whose source is not the sender.
    #[inline]
    pub(in crate::logic) fn scan_by_sender<'a, T>(
        &'a self,
        from: i64,
        args: &[Term],
        sender: Option<Symbol>,
        mut visit: impl FnMut(&'a Belief) -> ControlFlow<T>,
    ) -> Option<T> {
        let flow = match &self.storage {
            Storage::Small(entries) => {
                entries.iter().filter(|entry| entry.order >= from).try_for_each(visit)
            }
            Storage::Big(big) => big.scan(from, args, sender, &mut visit),
        };
        flow.break_value()
    }

    /// The first entry from position `from` that may unify with the literal, and where to resume.
    #[inline(always)]
    pub(in crate::logic) fn candidate(
        &self,
        from: i64,
        literal: &Term,
        base: Base,
        bindings: &Bindings,
    ) -> Option<(&Belief, Option<i64>)> {
        let Some(entries) = self.small() else {
            return self.indexed_candidate(from, literal, base, bindings);
        };
        let (args, mut first) = (literal.args(), None);
        for entry in entries {
            let clashes = match &entry.detail {
                _ if entry.order < from => true,
                Detail::Rule(rule) => rule.parameters.clash(bindings, args, base),
                _ => clashes(bindings, args, base, entry.head.args()),
            };
            if !clashes {
                match first {
                    Some(first) => return Some((first, Some(entry.order))),
                    None => first = Some(entry),
                }
            }
        }
        first.map(|only| (only, None))
    }

    #[inline(never)]
    fn indexed_candidate(
        &self,
        from: i64,
        literal: &Term,
        base: Base,
        bindings: &Bindings,
    ) -> Option<(&Belief, Option<i64>)> {
        let (args, sender) = (literal.args(), sender(literal, base, bindings));
        let resolved: Args = args.iter().map(|arg| bindings.view(arg, base)).collect();
        let mut first = None;
        let next = self.scan_by_sender(from, &resolved, sender, |entry| match first {
            Some(_) => ControlFlow::Break(entry.order),
            None => {
                first =
                    Some(entry).filter(|entry| !clashes(bindings, args, base, entry.head.args()));
                ControlFlow::Continue(())
            }
        });
        first.map(|first| (first, next))
    }

    pub(in crate::logic) fn push(&mut self, head: Term, detail: Detail, at_front: bool) {
        self.next_order += 1;
        let order = if at_front { -self.next_order } else { self.next_order };
        let belief = Belief { order, head, detail };
        self.detailed += u32::from(!belief.is_simple());
        match &mut self.storage {
            Storage::Small(entries) if entries.len() >= SMALL => {
                let mut big = Box::<Big>::default();
                entries.drain(..).chain([belief]).for_each(|belief| big.insert(belief));
                self.storage = Storage::Big(big);
            }
            Storage::Small(entries) if at_front => entries.insert(0, belief),
            Storage::Small(entries) => entries.push(belief),
            Storage::Big(big) => big.insert(belief),
        }
    }

    /// Gives the first entry these ground arguments. Declines unless that is the same as removing
    /// it, and adding the literal with them.
    #[inline(always)]
    pub(super) fn replace_first(&mut self, literal: &Compound, args: &mut [Term]) -> bool {
        let (Storage::Small(entries), 0) = (&mut self.storage, self.detailed) else { return false };
        let [Belief { order, head: Term::Compound(first), .. }, others @ ..] = &mut entries[..]
        else {
            return false;
        };
        let is_own = matches!(
            (first.annotations(), literal.annotations()),
            (Annotations::Source(had), Annotations::Source(new)) if had == new
        );
        if !is_own || !others.is_empty() && others.iter().any(|other| other.head.args() == args) {
            return false;
        }
        self.next_order += 1;
        *order = -self.next_order;
        first.refill(literal, args);
        true
    }

    pub(in crate::logic) fn remove(&mut self, order: i64) -> Option<Belief> {
        let belief = match &mut self.storage {
            Storage::Small(entries) => {
                Some(entries.remove(entries.iter().position(|entry| entry.order == order)?))
            }
            Storage::Big(big) => {
                let belief = big.remove(order);
                if big.entries().len() <= SMALL / 4 {
                    self.storage = Storage::Small(big.entries().values().cloned().collect());
                }
                belief
            }
        }?;
        self.detailed -= u32::from(!belief.is_simple());
        Some(belief)
    }

    /// Changes an entry in place. Its arguments must stay the same.
    pub(in crate::logic) fn update<T>(
        &mut self,
        order: i64,
        change: impl FnOnce(&mut Belief) -> T,
    ) -> Option<T> {
        let detailed = &mut self.detailed;
        let counted_change = |belief: &mut Belief| {
            *detailed -= u32::from(!belief.is_simple());
            let result = change(belief);
            *detailed += u32::from(!belief.is_simple());
            result
        };
        match &mut self.storage {
            Storage::Small(entries) => {
                entries.iter_mut().find(|entry| entry.order == order).map(counted_change)
            }
            Storage::Big(big) => big.update(order, counted_change),
        }
    }
}
