//! Visiting and rebuilding terms of any depth with an explicit stack.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Annotations, Args, Contents, Form, Head, Symbol, Term, VarSlot};
use crate::index::Idx;

/// Terms up to this height are walked by plain recursion.
const LOW: usize = 8;

/// What a [`Rewriter`] does with one node.
pub(crate) enum Visit<'a, C> {
    /// Use this term, and do not visit its children.
    Replace(Term),
    /// Rebuild this term from its rewritten children, which are visited with this context.
    Descend(&'a Term, C),
}

pub(crate) trait Rewriter<'a> {
    type Context: Copy;
    type Error;

    fn enter(&mut self, term: &'a Term, context: Self::Context) -> Visit<'a, Self::Context>;

    /// Called on each rebuilt node.
    fn leave(&mut self, rebuilt: Term, _context: Self::Context) -> Result<Term, Self::Error> {
        Ok(rebuilt)
    }

    fn rewrite(&mut self, term: &'a Term, context: Self::Context) -> Result<Term, Self::Error> {
        let mut pending = SmallVec::<[_; 16]>::new();
        let mut done = Rewritten::new();
        pending.push((term, context, false));
        while let Some((term, context, children_done)) = pending.pop() {
            if children_done {
                let rebuilt = term.reassemble(&mut done);
                done.push(self.leave(rebuilt, context)?);
                continue;
            }
            match self.enter(term, context) {
                Visit::Replace(replacement) => done.push(replacement),
                Visit::Descend(term, context) => {
                    pending.push((term, context, true));
                    term.children().rev().for_each(|child| pending.push((child, context, false)));
                }
            }
        }
        Ok(done.pop().unwrap_or_default())
    }
}

/// The subterms that are done and await their parent. Most terms need no heap for them.
type Rewritten = SmallVec<[Term; 8]>;

struct Replacer<F>(F);

impl<'a, F: FnMut(&Term) -> Option<Term>> Rewriter<'a> for Replacer<F> {
    type Context = ();
    type Error = Infallible;

    fn enter(&mut self, term: &'a Term, (): ()) -> Visit<'a, ()> {
        self.0(term).map_or(Visit::Descend(term, ()), Visit::Replace)
    }
}

impl Term {
    /// The terms directly inside: head and tail, or the arguments and then the list of annotations.
    pub(crate) fn children(&self) -> impl DoubleEndedIterator<Item = &Term> {
        let (args, last) = match (self, self.annotations()) {
            (Term::Cons(cell), _) => (std::slice::from_ref(cell.head()), Some(cell.tail())),
            (_, Annotations::List(list)) => (self.args(), Some(list)),
            _ => (self.args(), None),
        };
        args.iter().chain(last)
    }

    /// This node with its children taken from the end of `children`.
    fn reassemble(&self, children: &mut Rewritten) -> Term {
        match self {
            Term::Cons(_) => {
                let tail = children.pop().unwrap_or_default();
                Term::cons(children.pop().unwrap_or_default(), tail)
            }
            // A collection lives as long as its handle's node, so that node is never copied.
            Term::Compound(compound) if compound.form() == Form::Handle => {
                children.truncate(children.len() - self.children().count());
                self.clone()
            }
            Term::Compound(compound) => {
                let annotations = match compound.annotations() {
                    Annotations::List(_) => {
                        Annotations::from_list(&children.pop().unwrap_or_default())
                    }
                    simple => simple.clone(),
                };
                let mut args = Term::placeholders(compound.args().len());
                args.iter_mut().rev().for_each(|arg| arg.fill(children.pop().unwrap_or_default()));
                Term::assemble(compound.head(), args, annotations)
            }
            leaf => leaf.clone(),
        }
    }

    /// Like [`Term::build`], but completes an open literal and splices a body into a body.
    pub(crate) fn assemble(head: Head, mut args: Args, annotations: Annotations) -> Term {
        let form = head.functor.form(args.len());
        let mut take = |index: usize| std::mem::take(&mut args[index]);
        match form {
            Form::Open => Term::open(take(0), head.negated, take(1), annotations),
            Form::Step(kind) => Term::step(kind, take(0), take(1), head.place),
            _ => Term::build(head, args, annotations),
        }
    }

    /// Replaces each outermost subterm for which `replace` returns a term.
    pub(crate) fn replace(&self, replace: impl FnMut(&Term) -> Option<Term>) -> Term {
        let Ok(term) = Replacer(replace).rewrite(self, ());
        term
    }

    pub(crate) fn replace_variables(
        &self,
        mut replace: impl FnMut(VarSlot, Symbol) -> Term,
    ) -> Term {
        self.with_variables(&mut replace)
    }

    fn with_variables(&self, replace: &mut dyn FnMut(VarSlot, Symbol) -> Term) -> Term {
        match self {
            Term::Variable(number, name) => replace(*number, *name),
            _ if self.is_ground() => self.clone(),
            Term::Compound(literal) if literal.is_plain() && self.height() <= LOW => {
                Term::Compound(literal.instance(literal.annotations().clone(), |blanks| {
                    let pairs = blanks.iter_mut().zip(literal.args());
                    pairs.for_each(|(to, from)| to.fill(from.with_variables(replace)))
                }))
            }
            _ => self.replace(|term| match term {
                Term::Variable(number, name) => Some(replace(*number, *name)),
                _ => term.is_ground().then(|| term.clone()),
            }),
        }
    }

    /// The same term with its variables numbered from 0, as stored and sent terms have them.
    pub(crate) fn renumbered(&self) -> Term {
        // Most terms have too few variables to repay a hash table.
        let (mut first, mut later) = (SmallVec::<[VarSlot; 8]>::new(), FxHashMap::default());
        self.replace_variables(|old, name| {
            let next = first.len() + later.len();
            let new = first.iter().position(|it| *it == old).unwrap_or_else(|| {
                if next >= first.inline_size() {
                    return *later.entry(old).or_insert(next);
                }
                first.push(old);
                next
            });
            Term::Variable(VarSlot::new(new), name)
        })
    }

    /// The term with each set, map and queue that it holds by value replaced by its list of items.
    pub(crate) fn with_collections_as_lists(mut self) -> Term {
        let is_collection = |term: &Term| term.form() == Some(super::Form::Collection);
        while self.contents().has(Contents::COLLECTION) {
            self = self.replace(|inner| is_collection(inner).then(|| inner.args()[0].clone()));
        }
        self
    }

    /// Converts a resolved term to a stored term.
    #[inline(always)]
    pub(crate) fn into_stored(self) -> Term {
        if self.is_ground() { self } else { self.into_renumbered() }
    }

    #[inline(never)]
    fn into_renumbered(mut self) -> Term {
        if let Term::Compound(literal) = &mut self
            && literal.renumber_in_place()
        {
            self
        } else {
            self.renumbered()
        }
    }

    /// This term and its subterms in pre-order, skipping those for which `wanted` is false.
    pub(crate) fn subterms(&self, wanted: impl Fn(&Term) -> bool) -> impl Iterator<Item = &Term> {
        let mut pending: SmallVec<[&Term; 8]> = SmallVec::new();
        pending.extend(wanted(self).then_some(self));
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.children().rev().filter(|child| wanted(child)));
            Some(term)
        })
    }

    /// Every occurrence of a variable, from left to right.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (VarSlot, Symbol)> {
        self.subterms(|term| term.contents().has(Contents::VARIABLE)).filter_map(
            |term| match term {
                Term::Variable(number, name) => Some((*number, *name)),
                _ => None,
            },
        )
    }

    /// One more than the highest variable number.
    #[inline(always)]
    pub(crate) fn slot_count(&self) -> u32 {
        if self.is_ground() { 0 } else { self.count_slots() }
    }

    fn count_slots(&self) -> u32 {
        match self {
            Term::Variable(number, _) => number.0 + 1,
            Term::Compound(literal) if literal.is_plain() && self.height() <= LOW => {
                literal.args().iter().fold(0, |most, arg| most.max(arg.slot_count()))
            }
            _ => self.variables().map(|(number, _)| number.0 + 1).max().unwrap_or(0),
        }
    }
}
