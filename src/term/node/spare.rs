//! Reusing the nodes of literals, which costs less than freeing one and allocating another.

use super::{Compound, Contents, Header, Summary};
use crate::term::{Annotations, Term};

/// So many nodes of each arity are kept. Enough for the turnover of a busy round.
const MOST_KEPT: usize = 1024;

/// Nodes by their arity.
///
/// Invariant: nothing else refers to one, and neither its header nor its arguments own memory.
#[derive(Default)]
pub(crate) struct SpareNodes([Vec<Compound>; 6]);

impl SpareNodes {
    /// Drops a term, and perhaps keeps its node.
    #[inline(always)]
    pub(crate) fn recycle(&mut self, term: Term) {
        match term {
            Term::Compound(literal) => self.recycle_literal(literal),
            other => drop(other),
        }
    }

    #[inline(never)]
    pub(crate) fn recycle_literal(&mut self, mut literal: Compound) {
        let Some(kept) = self.0.get_mut(literal.args().len()) else { return };
        if literal.is_unique() && literal.is_plain() && kept.len() < MOST_KEPT {
            if literal.contents().has(Contents::NODE) {
                literal.clear_args();
            }
            kept.push(literal);
        }
    }

    /// A copy of a plain literal that has arguments, with the arguments that `fill` writes. That returns
    /// [`Contents::NODE`] unless it knows their contents, and `None` if it gives up.
    #[inline(always)]
    pub(crate) fn instance(
        &mut self,
        like: &Compound,
        fill: impl FnOnce(&mut [Term]) -> Option<Contents>,
    ) -> Option<Compound> {
        let spare = self.0.get_mut(like.args().len()).and_then(Vec::pop);
        let mut new = spare.unwrap_or_else(|| like.blank());
        let mut is_filled = false;
        new.change(
            #[inline(always)]
            |node| {
                let Some(contents) = fill(node.slice_mut()) else { return };
                let summary = match contents.has(Contents::NODE) {
                    true => Summary::of_nodes(node.slice()),
                    false => Summary { contents, height: 1 },
                };
                let (header, like) = (node.header_mut(), like.header());
                (header.functor, header.namespace, header.place) =
                    (like.functor, like.namespace, like.place);
                (header.negated, header.summary) = (like.negated, summary);
                let annotations = match like.annotations {
                    Annotations::Source(name) => {
                        header.summary.contents.0 |= Contents::ANNOTATION.0;
                        Annotations::Source(name)
                    }
                    _ => Annotations::None,
                };
                std::mem::forget(std::mem::replace(&mut header.annotations, annotations));
                is_filled = true;
            },
        );
        is_filled.then_some(new)
    }
}

impl Summary {
    #[inline(never)]
    fn of_nodes(args: &[Term]) -> Summary {
        Summary::of_args(args)
    }
}

impl Compound {
    #[inline(never)]
    fn clear_args(&mut self) {
        self.change(|node| node.slice_mut().iter_mut().for_each(Term::clear));
    }

    #[inline(never)]
    fn blank(&self) -> Compound {
        let header = Header { annotations: Default::default(), ..*self.header() };
        Compound::of(header, (0..self.args().len()).map(|_| Term::Nil))
    }
}
