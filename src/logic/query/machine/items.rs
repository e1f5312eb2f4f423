//! Going on to the next item of a list or a range.

use super::{Alternative, Machine, Position, ROOT, Search, Stacks};
use crate::index::Idx;
use crate::logic::unify::clash;
use crate::logic::{Base, Bindings, Fault, Mark};
use crate::term::{Cons, Term};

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
            next_of(pattern, candidates, mark, bindings).map(Some)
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

#[inline(never)]
fn next_of(
    pattern: &Term,
    candidates: &mut Term,
    mark: Mark,
    bindings: &mut Bindings,
) -> Result<bool, Fault> {
    let mut rest = &*candidates;
    loop {
        let wanted = bindings.deref(pattern, Base::ZERO).0;
        let found = match *wanted {
            Term::Variable(..) => rest.as_cons(),
            Term::Number(number) => {
                first_cell(rest, |item| !matches!(*item, Term::Number(it) if it != number))
            }
            _ => first_cell(rest, |item| !clash(item, wanted)),
        };
        let Some(cell) = found else { return Ok(false) };
        rest = cell.tail();
        if let (Term::Variable(slot, _), &Term::Number(item)) = (wanted, cell.head()) {
            bindings.bind_with(Base::ZERO + *slot, || Term::Number(item));
        } else if !bindings.unify(pattern, Base::ZERO, cell.head(), Base::ZERO)? {
            bindings.undo(mark);
            continue;
        }
        let next = rest.as_cons().cloned();
        match (candidates, next) {
            (Term::Cons(list), Some(next)) => *list = next,
            (all, _) => *all = Term::Nil,
        }
        return Ok(true);
    }
}

#[inline(always)]
fn first_cell(mut list: &Term, is_wanted: impl Fn(&Term) -> bool) -> Option<&Cons> {
    while let Term::Cons(cell) = list {
        if is_wanted(cell.head()) {
            return Some(cell);
        }
        list = cell.tail();
    }
    None
}
