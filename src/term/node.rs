//! The two kinds of heap node, what they cache, and how deeply nested ones are freed.

use smallvec::SmallVec;
use triomphe::{Arc, UniqueArc};

use super::{Annotations, Form, Symbol, Term, sym};
use crate::diagnostic::Place;

/// Arguments, stored inline for the usual arities.
pub(crate) type Args = SmallVec<[Term; 4]>;

/// Terms below this height are freed by plain recursion.
const TALL: u32 = 64;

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
pub struct Compound(Arc<CompoundNode>);

struct CompoundNode {
    functor: Symbol,
    namespace: Symbol,
    place: Option<Place>,
    negated: bool,
    form: Form,
    summary: Summary,
    annotations: Annotations,
    args: Args,
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<CompoundNode>() <= 120);

/// An allocated node that owns nothing, ready for reuse as a compound term.
pub(crate) struct SpareNode(UniqueArc<CompoundNode>);

impl Default for SpareNode {
    #[inline(always)]
    fn default() -> SpareNode {
        SpareNode(UniqueArc::new(CompoundNode {
            functor: sym::DEFAULT,
            namespace: sym::DEFAULT,
            place: None,
            negated: false,
            form: Form::Literal,
            summary: Summary::default(),
            annotations: Annotations::None,
            args: Args::new(),
        }))
    }
}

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
    pub(crate) fn build(head: Head, args: Args, annotations: Annotations) -> Term {
        let form = head.functor.form(args.len());
        let bare = annotations.is_empty() && !head.negated && head.namespace == sym::DEFAULT;
        if args.is_empty() && bare && !form.is_calculation() {
            return Term::Atom(head.functor);
        }
        let Head { functor, namespace, negated, place } = head;
        let summary = Summary::default();
        let mut node =
            CompoundNode { functor, namespace, place, negated, form, summary, annotations, args };
        node.summarise();
        Term::Compound(Compound(Arc::new(node)))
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
    /// Invariant: the target is a placeholder. Otherwise its heap node would leak.
    #[inline(always)]
    pub(crate) fn fill(&mut self, value: Term) {
        debug_assert!(matches!(self, Term::Nil));
        std::mem::forget(std::mem::replace(self, value));
    }

    /// The term's node for reuse, if nothing else refers to it and it owns nothing.
    #[inline(always)]
    pub(crate) fn into_spare_node(self) -> Option<SpareNode> {
        let Term::Compound(Compound(node)) = self else { return None };
        let is_plain =
            |arg: &Term| matches!(arg, Term::Number(_) | Term::Atom(_) | Term::Variable(..));
        let owns_nothing = !node.args.spilled()
            && node.args.iter().all(is_plain)
            && !matches!(node.annotations, Annotations::List(_));
        Arc::try_unique(node).ok().filter(|_| owns_nothing).map(SpareNode)
    }

    /// Sets a literal's only annotation to `source(origin)`, in place if the node is not shared.
    #[inline]
    pub(crate) fn sign(&mut self, origin: Symbol) {
        if let Term::Compound(Compound(node)) = self
            && let Some(node) = Arc::get_mut(node)
        {
            node.annotations = Annotations::Source(origin);
            node.summary.contents.0 |= Contents::ANNOTATION.0;
        } else {
            *self = self.with_annotations(Annotations::Source(origin));
        }
    }

    #[inline(always)]
    pub(crate) fn cons(head: Term, tail: Term) -> Term {
        let mut summary = Summary::default();
        summary.include(&head);
        summary.include(&tail);
        Term::Cons(Cons(Arc::new(ConsNode { summary, head, tail })))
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
            Term::Compound(compound) => compound.0.summary,
            Term::Cons(cell) => cell.0.summary,
            Term::Variable(..) => Summary { contents: Contents::VARIABLE, height: 0 },
            _ => Summary::default(),
        }
    }

    /// Identifies a live heap node. Use it only to detect sharing, never for ordering.
    pub(crate) fn address(&self) -> Option<usize> {
        match self {
            Term::Compound(compound) => Some(Arc::as_ptr(&compound.0) as usize),
            Term::Cons(cell) => Some(Arc::as_ptr(&cell.0) as usize),
            _ => None,
        }
    }
}

impl CompoundNode {
    #[inline(always)]
    fn summarise(&mut self) {
        let mut summary = Summary::default();
        for arg in self.args.as_slice() {
            summary.include(arg);
        }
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
        self.summary = summary;
    }
}

impl Compound {
    /// Whether nothing else refers to this node.
    pub(crate) fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    /// A copy of this literal whose arguments `fill` writes. They are written directly into the new
    /// node, since moving them there would be a large part of the cost of posting a goal.
    #[inline(always)]
    pub(crate) fn instance<E>(
        &self,
        SpareNode(mut node): SpareNode,
        fill: impl FnOnce(&mut [Term]) -> Result<(), E>,
    ) -> Result<Compound, E> {
        let (new, old) = (&mut *node, &*self.0);
        (new.functor, new.namespace, new.place) = (old.functor, old.namespace, old.place);
        (new.negated, new.form) = (old.negated, old.form);
        std::mem::forget(std::mem::replace(&mut new.args, Term::placeholders(old.args.len())));
        match self.annotations() {
            Annotations::Source(origin) => std::mem::forget(std::mem::replace(
                &mut node.annotations,
                Annotations::Source(*origin),
            )),
            other => node.annotations.clone_from(other),
        }
        fill(&mut node.args)?;
        node.summarise();
        Ok(Compound(node.shareable()))
    }

    #[inline(always)]
    pub(crate) fn predicate(&self) -> super::Predicate {
        let CompoundNode { functor, namespace, negated, .. } = *self.0;
        super::Predicate { namespace, functor, negated, arity: self.0.args.len() as u32 }
    }

    #[inline]
    pub(crate) fn functor(&self) -> Symbol {
        self.0.functor
    }

    #[inline]
    pub(crate) fn namespace(&self) -> Symbol {
        self.0.namespace
    }

    #[inline]
    pub(crate) fn is_negated(&self) -> bool {
        self.0.negated
    }

    #[inline]
    pub(crate) fn form(&self) -> Form {
        self.0.form
    }

    #[inline]
    pub(crate) fn args(&self) -> &[Term] {
        &self.0.args
    }

    #[inline]
    pub(crate) fn annotations(&self) -> &Annotations {
        &self.0.annotations
    }

    #[inline]
    pub(crate) fn head(&self) -> Head {
        let CompoundNode { functor, namespace, negated, place, .. } = *self.0;
        Head { functor, namespace, negated, place }
    }

    /// Whether the two agree in name, namespace, sign and arity.
    #[inline]
    pub(crate) fn same_predicate(&self, other: &Compound) -> bool {
        self.0.functor == other.0.functor
            && self.0.namespace == other.0.namespace
            && self.0.negated == other.0.negated
            && self.0.args.len() == other.0.args.len()
    }
}

impl Cons {
    #[inline]
    pub(crate) fn head(&self) -> &Term {
        &self.0.head
    }

    #[inline]
    pub(crate) fn tail(&self) -> &Term {
        &self.0.tail
    }
}

type Doomed = SmallVec<[Term; 4]>;

fn detach_if_tall(child: &mut Term, doomed: &mut Doomed) {
    if child.summary().height >= TALL {
        doomed.push(std::mem::take(child));
    }
}

impl CompoundNode {
    fn detach_tall_children(&mut self, doomed: &mut Doomed) {
        self.args.iter_mut().for_each(|arg| detach_if_tall(arg, doomed));
        if let Annotations::List(list) = &mut self.annotations {
            detach_if_tall(list, doomed);
        }
        self.summary.height = 0;
    }
}

impl ConsNode {
    fn detach_tall_children(&mut self, doomed: &mut Doomed) {
        detach_if_tall(&mut self.head, doomed);
        detach_if_tall(&mut self.tail, doomed);
        self.summary.height = 0;
    }
}

#[inline(never)]
fn free_iteratively(detach_first: impl FnOnce(&mut Doomed)) {
    let mut doomed = Doomed::new();
    detach_first(&mut doomed);
    while let Some(term) = doomed.pop() {
        match term {
            Term::Compound(Compound(node)) => {
                if let Some(mut last_owner) = Arc::into_unique(node) {
                    last_owner.detach_tall_children(&mut doomed);
                }
            }
            Term::Cons(Cons(node)) => {
                if let Some(mut last_owner) = Arc::into_unique(node) {
                    last_owner.detach_tall_children(&mut doomed);
                }
            }
            _ => {}
        }
    }
}

impl Drop for CompoundNode {
    #[inline]
    fn drop(&mut self) {
        if self.summary.height > TALL {
            free_iteratively(|doomed| self.detach_tall_children(doomed));
        }
    }
}

impl Drop for ConsNode {
    #[inline]
    fn drop(&mut self) {
        if self.summary.height > TALL {
            free_iteratively(|doomed| self.detach_tall_children(doomed));
        }
    }
}
