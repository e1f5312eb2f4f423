//! The two kinds of heap node, and what they cache.

mod free;
mod spare;

use std::alloc::{Layout, handle_alloc_error};

use smallvec::SmallVec;
use triomphe::{Arc, HeaderSliceWithLengthProtected, ThinArc};

use super::{Annotations, Form, Symbol, Term, VarSlot, sym};
use crate::diagnostic::Place;

pub(crate) use spare::SpareNodes;

/// Arguments, stored inline for the usual arities.
pub(crate) type Args = SmallVec<[Term; 4]>;

/// Flags for what a term contains at any depth, so that most traversals can skip it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents(u8);

impl Contents {
    pub(crate) const VARIABLE: Contents = Contents(1);
    pub(crate) const CALCULATION: Contents = Contents(2);
    pub(crate) const UNEVALUATED: Contents = Contents(3);
    pub(crate) const HANDLE: Contents = Contents(4);
    pub(crate) const COLLECTION: Contents = Contents(8);
    /// An annotation, which makes unification differ from equality.
    pub(crate) const ANNOTATION: Contents = Contents(16);
    /// An argument that has a heap node of its own.
    pub(crate) const NODE: Contents = Contents(32);

    #[inline(always)]
    pub(crate) const fn with(self, other: Contents) -> Contents {
        Contents(self.0 | other.0)
    }

    #[inline]
    pub(crate) fn has(self, any: Contents) -> bool {
        self.0 & any.0 != 0
    }
}

#[derive(Clone, Copy, Default)]
// Packed to fit in the padding of a node.
#[repr(Rust, packed)]
struct Summary {
    contents: Contents,
    height: u32,
}

impl Summary {
    #[inline(always)]
    fn of_args(args: &[Term]) -> Summary {
        let mut summary = Summary { contents: Contents(0), height: u32::from(!args.is_empty()) };
        for arg in args {
            if !matches!(arg, Term::Number(_) | Term::Atom(_)) {
                summary.include(arg);
                summary.contents.0 |= if arg.owns_memory() { Contents::NODE.0 } else { 0 };
            }
        }
        summary
    }

    #[inline(always)]
    fn include(&mut self, child: &Term) {
        let below = child.summary();
        self.contents.0 |= below.contents.0;
        self.height = self.height.max(below.height.saturating_add(1));
    }
}

/// Everything about a compound term but its arguments and annotations.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub functor: Symbol,
    pub namespace: Symbol,
    pub negated: bool,
    /// The source location. Ignored by equality.
    pub place: Option<Place>,
}

impl Head {
    pub(crate) fn plain(functor: Symbol) -> Head {
        Head { functor, namespace: sym::DEFAULT, negated: false, place: None }
    }
}

/// A literal with arguments, annotations, a sign or a namespace; or a formula, or code.
#[derive(Clone)]
pub struct Compound(ThinArc<Header, Term>);

type CompoundNode = HeaderSliceWithLengthProtected<Header, Term>;

/// What precedes the arguments in a compound term's node.
struct Header {
    functor: Symbol,
    namespace: Symbol,
    place: Option<Place>,
    negated: bool,
    form: Form,
    summary: Summary,
    annotations: Annotations,
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Header>() <= 48);

/// The first item of a list, and the rest.
#[derive(Clone)]
pub struct Cons(Arc<ConsNode>);

struct ConsNode {
    summary: Summary,
    head: Term,
    tail: Term,
}

impl Term {
    /// The only constructor of atoms and compound terms, so each value has one representation.
    #[inline]
    pub(crate) fn build(head: Head, mut args: Args, annotations: Annotations) -> Term {
        let form = head.functor.form(args.len());
        let bare = annotations.is_empty() && !head.negated && head.namespace == sym::DEFAULT;
        if args.is_empty() && bare && !form.is_calculation() {
            return Term::Atom(head.functor);
        }
        let Head { functor, namespace, negated, place } = head;
        let summary = Summary::default();
        let header = Header { functor, namespace, place, negated, form, summary, annotations };
        Term::Compound(Compound::new(header, args.len(), |blanks| {
            blanks.iter_mut().zip(&mut args).for_each(|(to, from)| to.fill(std::mem::take(from)))
        }))
    }

    /// Like [`Term::build`], for a plain name and at least one argument.
    #[inline(always)]
    pub(crate) fn literal<const N: usize>(
        functor: Symbol,
        args: [Term; N],
        annotations: Annotations,
    ) -> Term {
        let (namespace, form, summary) = (sym::DEFAULT, functor.form(N), Summary::default());
        let mut header =
            Header { functor, namespace, place: None, negated: false, form, summary, annotations };
        header.summary = header.summary_with(&args);
        Term::Compound(Compound::of(header, args.into_iter()))
    }

    /// Placeholder arguments, each `Nil` until it is set with [`Term::fill`].
    #[inline(always)]
    pub(crate) fn placeholders(count: usize) -> Args {
        match count {
            0..=4 => Args::from_buf_and_len([const { Term::Nil }; 4], count),
            _ => Args::from_elem(Term::Nil, count),
        }
    }

    /// A copy of the arguments, for another node.
    #[inline]
    pub(crate) fn cloned_args(&self) -> Args {
        let mut args = Term::placeholders(self.args().len());
        args.iter_mut().zip(self.args()).for_each(|(blank, arg)| blank.fill(arg.clone()));
        args
    }

    /// Overwrites a placeholder. Unlike a push or an assignment this is two plain stores; building
    /// a term on the stack and then copying it stalls the processor.
    ///
    /// Invariant: the target has no heap node, which would leak.
    #[inline(always)]
    pub(crate) fn fill(&mut self, value: Term) {
        debug_assert!(!self.owns_memory());
        std::mem::forget(std::mem::replace(self, value));
    }

    /// Sets a literal's only annotation to `source(origin)`, in place if the node is not shared.
    #[inline]
    pub(crate) fn sign(&mut self, origin: Symbol) {
        match self {
            Term::Compound(compound) if compound.is_unique() => compound.change(|node| {
                node.header_mut().annotations = Annotations::Source(origin);
                node.header_mut().summary.contents.0 |= Contents::ANNOTATION.0;
            }),
            _ => *self = self.with_annotations(Annotations::Source(origin)),
        }
    }

    /// Removes a literal's source location, in place if the node is not shared.
    #[inline]
    pub(crate) fn forget_place(&mut self) {
        match self {
            Term::Compound(literal) if !literal.is_plain() => {}
            Term::Compound(literal) if literal.is_unique() => {
                literal.change(|node| node.header_mut().place = None)
            }
            _ => *self = self.at(None),
        }
    }

    #[inline(always)]
    pub(crate) fn cons(head: Term, tail: Term) -> Term {
        Term::Cons(Cons::new(head, tail))
    }

    #[inline(always)]
    pub(crate) fn contents(&self) -> Contents {
        self.summary().contents
    }

    /// The most nodes on a path from this one down. A list is at least as high as it is long.
    #[inline(always)]
    pub(crate) fn height(&self) -> usize {
        self.summary().height as usize
    }

    #[inline(always)]
    fn summary(&self) -> Summary {
        match self {
            Term::Compound(compound) => compound.header().summary,
            Term::Cons(cell) => cell.0.summary,
            Term::Variable(..) => Summary { contents: Contents::VARIABLE, height: 0 },
            _ => Summary::default(),
        }
    }

    /// Identifies a live heap node. Use it only to detect sharing, never for ordering.
    pub(crate) fn address(&self) -> Option<usize> {
        match self {
            Term::Compound(compound) => Some(compound.0.as_ptr() as usize),
            Term::Cons(cell) => Some(Arc::as_ptr(&cell.0) as usize),
            _ => None,
        }
    }
}

impl Header {
    #[inline(always)]
    fn summary_with(&self, args: &[Term]) -> Summary {
        let mut summary = Summary::of_args(args);
        if let Annotations::List(list) = &self.annotations {
            summary.include(list);
        }
        if !self.annotations.is_empty() {
            summary.contents.0 |= Contents::ANNOTATION.0;
        }
        match self.form {
            Form::Literal => {}
            Form::Handle => summary.contents.0 |= Contents::HANDLE.0,
            Form::Collection => summary.contents.0 |= Contents::COLLECTION.0,
            form if form.is_calculation() => summary.contents.0 |= Contents::CALCULATION.0,
            // Code is evaluated when it runs, not when it is passed around.
            form if form.is_code() => summary.contents.0 &= !Contents::CALCULATION.0,
            _ => {}
        }
        summary
    }
}

impl Compound {
    /// A node whose `arity` placeholders `fill` overwrites. The arguments are written directly into
    /// the node, since moving them there would be a large part of the cost of posting a goal.
    #[inline(always)]
    fn new(header: Header, arity: usize, fill: impl FnOnce(&mut [Term])) -> Compound {
        let mut new = Compound::of(header, (0..arity).map(|_| Term::Nil));
        new.change(|node| {
            fill(node.slice_mut());
            node.header_mut().summary = node.header().summary_with(node.slice());
        });
        new
    }

    #[inline(always)]
    fn of(header: Header, args: impl ExactSizeIterator<Item = Term>) -> Compound {
        // The fallible constructor is the quicker.
        let node = ThinArc::try_from_header_and_iter(header, args);
        Compound(node.unwrap_or_else(|_| handle_alloc_error(Layout::new::<Header>())))
    }

    /// A copy of this literal with these annotations, and the arguments that `fill` writes.
    #[inline(always)]
    pub(crate) fn instance(
        &self,
        annotations: Annotations,
        fill: impl FnOnce(&mut [Term]),
    ) -> Compound {
        Compound::new(Header { annotations, ..*self.header() }, self.args().len(), fill)
    }

    /// A copy of this literal, which takes its arguments from `args` and leaves placeholders.
    pub(crate) fn with_args(&self, args: &mut [Term]) -> Compound {
        let (annotations, summary) = (self.annotations().clone(), self.header().summary_with(args));
        Compound::of(
            Header { annotations, summary, ..*self.header() },
            args.iter_mut().map(std::mem::take),
        )
    }

    /// Does what [`Term::renumbered`] does. Declines unless the node is not shared, and its variables
    /// are a few whole arguments.
    pub(super) fn renumber_in_place(&mut self) -> bool {
        const MOST: usize = 8;
        let is_flat = self.is_plain()
            && self.is_unique()
            && self.args().len() <= MOST
            && self.args().iter().all(|arg| arg.is_variable() || arg.is_ground());
        if is_flat {
            self.change(|node| {
                let (mut seen, mut count) = ([VarSlot(0); MOST], 0);
                for arg in node.slice_mut() {
                    if let Term::Variable(slot, _) = arg {
                        let new = seen[..count].iter().position(|it| it == slot).unwrap_or(count);
                        (seen[new], count) = (*slot, count.max(new + 1));
                        *slot = VarSlot(new as u32);
                    }
                }
            });
        }
        is_flat
    }

    /// Gives a literal that has no annotations a source, unless its node is shared.
    #[inline(always)]
    pub(crate) fn sign_in_place(&mut self, origin: Symbol) -> bool {
        debug_assert!(self.annotations().is_empty());
        let mut is_signed = false;
        self.change(|node| {
            let header = node.header_mut();
            std::mem::forget(std::mem::replace(
                &mut header.annotations,
                Annotations::Source(origin),
            ));
            header.summary.contents.0 |= Contents::ANNOTATION.0;
            is_signed = true;
        });
        is_signed
    }

    #[inline(always)]
    pub(crate) fn contents(&self) -> Contents {
        self.header().summary.contents
    }

    #[inline(always)]
    pub(crate) fn height(&self) -> usize {
        self.header().summary.height as usize
    }

    #[inline(always)]
    pub(crate) fn is_evaluated(&self) -> bool {
        !self.header().summary.contents.has(Contents::UNEVALUATED)
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        &self.0.header.header
    }

    /// Whether nothing else refers to this node.
    #[inline(always)]
    pub(crate) fn is_unique(&self) -> bool {
        ThinArc::strong_count(&self.0) == 1
    }

    /// Changes the node in place, unless it is shared.
    #[inline(always)]
    fn change(&mut self, change: impl FnOnce(&mut CompoundNode)) {
        self.0.with_arc_mut(
            #[inline(always)]
            |node| {
                if let Some(node) = Arc::get_mut(node) {
                    change(node);
                }
            },
        );
    }

    #[inline(always)]
    pub(crate) fn predicate(&self) -> super::Predicate {
        let Header { functor, namespace, negated, .. } = *self.header();
        super::Predicate { namespace, functor, negated, arity: self.args().len() as u32 }
    }

    #[inline]
    pub(crate) fn functor(&self) -> Symbol {
        self.header().functor
    }

    #[inline]
    pub(crate) fn namespace(&self) -> Symbol {
        self.header().namespace
    }

    #[inline]
    pub(crate) fn is_negated(&self) -> bool {
        self.header().negated
    }

    #[inline]
    pub(crate) fn form(&self) -> Form {
        self.header().form
    }

    #[inline]
    pub(crate) fn args(&self) -> &[Term] {
        &self.0.slice
    }

    #[inline]
    pub(crate) fn annotations(&self) -> &Annotations {
        &self.header().annotations
    }

    #[inline]
    pub(crate) fn head(&self) -> Head {
        let Header { functor, namespace, negated, place, .. } = *self.header();
        Head { functor, namespace, negated, place }
    }

    /// Whether this is a literal with no annotation but perhaps a source, so that only its
    /// arguments can hold a variable.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.form() == Form::Literal && !matches!(self.annotations(), Annotations::List(_))
    }

    /// Whether the two agree in name, namespace, sign and arity.
    #[inline]
    pub(crate) fn same_predicate(&self, other: &Compound) -> bool {
        self.header().functor == other.header().functor
            && self.header().namespace == other.header().namespace
            && self.header().negated == other.header().negated
            && self.args().len() == other.args().len()
    }
}

impl Cons {
    #[inline(always)]
    pub(super) fn new(head: Term, tail: Term) -> Cons {
        let mut summary = Summary::default();
        summary.include(&head);
        summary.include(&tail);
        // Allocating first lets the parts be written straight into the node.
        let mut node = Arc::new(ConsNode { summary, head: Term::Nil, tail: Term::Nil });
        if let Some(node) = Arc::get_mut(&mut node) {
            node.head.fill(head);
            node.tail.fill(tail);
        }
        Cons(node)
    }

    #[inline]
    pub(crate) fn head(&self) -> &Term {
        &self.0.head
    }

    #[inline]
    pub(crate) fn tail(&self) -> &Term {
        &self.0.tail
    }
}
