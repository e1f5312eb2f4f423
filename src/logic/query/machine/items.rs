//! Going on to the next item of a list or a range.

use super::{Alternative, Machine, Position, ROOT, Search, Stacks};
use crate::index::Idx;
use crate::logic::unify::clash;
use crate::logic::{Base, Bindings, Fault, Mark};
use crate::term::Term;

impl Machine {
    /// The lowered form of [`Machine::answer`] for a search that goes through a list or a range, and
    /// has another item. False declines.
    #[inline(never)]
    pub(crate) fn next_item(&mut self, search: Search, instructions: usize) -> bool {
        let Some(Stacks { activations, choices }) = self.stacks.as_deref_mut() else {
            return false;
        };
        let Some([choice]) = choices.get_mut(search.choices as usize..) else { return false };
        let Position { activation, instruction } = choice.position;
        let is_last = activation == ROOT && instruction.index() == instructions;
        if !is_last || activations.len() != choice.activations as usize {
            return false;
        }
        self.bindings.undo(choice.mark);
        matches!(
            next_candidate(&mut choice.alternative, choice.mark, &mut self.bindings),
            Ok(Some(true))
        )
    }
}

/// Tries the next items of a list or range. `None` for alternatives that re-run their instruction.
#[inline(always)]
pub(super) fn next_candidate(
    alternative: &mut Alternative,
    mark: Mark,
    bindings: &mut Bindings,
) -> Result<Option<bool>, Fault> {
    match alternative {
        Alternative::OneOf { pattern, candidates } => {
            let mut rest = &*candidates;
            let number = bindings.deref(pattern, Base::ZERO).0.as_number();
            while let Term::Cons(cell) = rest {
                rest = cell.tail();
                let clashes = match (number, cell.head()) {
                    (Some(wanted), Term::Number(item)) => wanted != *item,
                    (_, item) => clash(item, bindings.deref(pattern, Base::ZERO).0),
                };
                if clashes {
                    continue;
                }
                if bindings.unify(pattern, Base::ZERO, cell.head(), Base::ZERO)? {
                    *candidates = rest.clone();
                    return Ok(Some(true));
                }
                bindings.undo(mark);
            }
            Ok(Some(false))
        }
        Alternative::Range { pattern, next, to, step } => {
            let value = *next;
            if *step == 0 || (if *step > 0 { value > *to } else { value < *to }) {
                return Ok(Some(false));
            }
            (*next, *step) = value.checked_add(*step).map_or((value, 0), |next| (next, *step));
            let (Term::Variable(slot, _), _) = bindings.deref(pattern, Base::ZERO) else {
                return Ok(Some(false));
            };
            bindings.bind_with(Base::ZERO + *slot, || Term::Number(value as f64));
            Ok(Some(true))
        }
        _ => Ok(None),
    }
}
