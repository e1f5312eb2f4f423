//! Freeing deeply nested terms without deep recursion.

use smallvec::SmallVec;
use triomphe::Arc;

use super::{Compound, Cons, ConsNode};
use crate::term::{Annotations, Term};

/// Terms below this height are freed by plain recursion.
const TALL: u32 = 64;

type Doomed = SmallVec<[Term; 4]>;

fn detach_if_tall(child: &mut Term, doomed: &mut Doomed) {
    if child.summary().height >= TALL {
        doomed.push(std::mem::take(child));
    }
}

impl Compound {
    fn detach_tall_children(&mut self, doomed: &mut Doomed) {
        self.change(|node| {
            node.slice_mut().iter_mut().for_each(|arg| detach_if_tall(arg, doomed));
            if let Annotations::List(list) = &mut node.header_mut().annotations {
                detach_if_tall(list, doomed);
            }
            node.header_mut().summary.height = 0;
        });
    }
}

impl ConsNode {
    #[inline(never)]
    fn free_tail(&mut self) {
        // A long list of small items needs no stack.
        while let Term::Cons(Cons(next)) = &mut self.tail
            && let Some(next) = Arc::get_mut(next)
            && next.head.summary().height < TALL
        {
            next.summary.height = 0;
            match (std::mem::take(&mut next.tail), &mut self.tail) {
                (Term::Cons(rest), Term::Cons(own)) => *own = rest,
                (end, own) => *own = end,
            }
        }
        free_iteratively(|doomed| self.detach_tall_children(doomed));
    }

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
            Term::Compound(mut compound) => compound.detach_tall_children(&mut doomed),
            Term::Cons(Cons(node)) => {
                if let Some(mut last_owner) = Arc::into_unique(node) {
                    last_owner.detach_tall_children(&mut doomed);
                }
            }
            _ => {}
        }
    }
}

impl Drop for Compound {
    #[inline]
    fn drop(&mut self) {
        if self.header().summary.height > TALL {
            free_iteratively(|doomed| self.detach_tall_children(doomed));
        }
    }
}

impl Drop for ConsNode {
    #[inline]
    fn drop(&mut self) {
        if self.summary.height > TALL {
            self.free_tail();
        }
    }
}
