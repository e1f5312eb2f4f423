//! Option sets: every way to fill the slots of a task.

use crate::term::{Term, sym};

/// An allocation with more slots than this counts as several, since it uses as much memory.
const SLOTS_PER_ALLOCATION: usize = 10;

/// The size of an option set, as the limit on allocations counts it.
pub(crate) fn size(slots: &[(Term, Vec<Term>)]) -> usize {
    let counts = slots.iter().map(|(_, candidates)| candidates.len());
    counts.fold(slots.len().div_ceil(SLOTS_PER_ALLOCATION).max(1), usize::saturating_mul)
}

/// All allocations of candidates to slots, with the last slot varying fastest.
pub(crate) fn combinations(task: &Term, slots: &[(Term, Vec<Term>)]) -> Term {
    if size(slots) == 0 {
        return Term::Nil;
    }
    // Built from the last slot, so that allocations share their tails.
    let mut tails = vec![Term::Nil];
    for (slot, candidates) in slots.iter().rev() {
        let mut longer = Vec::with_capacity(candidates.len() * tails.len());
        for element in candidates {
            let assignment = Term::compound(sym::ASSIGN, [task, slot, element].map(Term::clone));
            longer.extend(tails.iter().map(|tail| Term::cons(assignment.clone(), tail.clone())));
        }
        tails = longer;
    }
    Term::list(tails)
}
