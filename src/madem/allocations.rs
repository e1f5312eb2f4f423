//! Option sets: every way to fill the slots of a task.

use crate::term::{Term, sym};

/// With the next limit, this keeps the largest option set to a few hundred megabytes.
const MAX_ALLOCATIONS: usize = 1_000_000;
const MAX_ASSIGNMENTS: usize = 10_000_000;

/// The list of all allocations of candidates to slots, last slot fastest.
pub(crate) fn combinations(task: &Term, slots: &[(Term, Vec<Term>)]) -> Result<Term, String> {
    let count = slots.iter().map(|(_, candidates)| candidates.len()).fold(1, usize::saturating_mul);
    if count == 0 {
        return Ok(Term::Nil);
    }
    if count > MAX_ALLOCATIONS {
        return Err(format!("gives more than {MAX_ALLOCATIONS} allocations"));
    }
    if count.saturating_mul(slots.len()) > MAX_ASSIGNMENTS {
        return Err(format!("gives more than {MAX_ASSIGNMENTS} assignments in all"));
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
    Ok(Term::list(tails))
}
