//! Relations between numbers.

use std::cmp::Ordering;

use super::expression::{Expression, Register};
use crate::logic::{Base, Bindings, accepts};
use crate::term::{Relation, Term, VarSlot};

const ORDERS: [Option<Ordering>; 4] =
    [None, Some(Ordering::Less), Some(Ordering::Greater), Some(Ordering::Equal)];

#[derive(Clone)]
pub(crate) struct Comparison {
    left: Expression,
    right: Expression,
    /// The register of a left side that is a variable, and is not assigned.
    compared: Option<VarSlot>,
    /// Whether the relation holds, for each of the [`ORDERS`].
    verdicts: [bool; 4],
    /// The variable on the left of `=`, which is bound if it is free.
    assigned: Option<Term>,
}

impl Comparison {
    pub(in crate::logic) fn of(
        (relation, left, right): (Relation, &Term, &Term),
        register: &dyn Fn(VarSlot) -> Option<VarSlot>,
    ) -> Option<Comparison> {
        (relation != Relation::Univ).then_some(Comparison {
            left: Expression::of(left, register)?,
            right: Expression::of(right, register)?,
            compared: match left {
                Term::Variable(slot, _) if relation != Relation::Unify => register(*slot),
                _ => None,
            },
            verdicts: ORDERS.map(|order| accepts(relation, order)),
            assigned: (relation == Relation::Unify && left.is_variable()).then(|| left.clone()),
        })
    }

    #[inline(always)]
    pub(super) fn verdict(&self, left: f64, right: f64) -> bool {
        self.verdicts[usize::from(left <= right) | usize::from(left >= right) << 1]
    }

    /// Compares the arguments of an event.
    #[inline(always)]
    pub(super) fn holds(&self, arguments: &[Term]) -> Option<bool> {
        let left = self.left.value(arguments, Base::ZERO)?;
        Some(self.verdict(left, self.right.value(arguments, Base::ZERO)?))
    }

    /// Compares or assigns.
    #[inline(always)]
    pub(crate) fn run(&self, bindings: &mut Bindings, base: Base) -> Option<bool> {
        let right = self.right.value(&bindings.cells, base)?;
        if let Some(slot) = self.compared {
            return Some(self.verdict(Register::number(&bindings.cells, base + slot)?, right));
        }
        if let Some(variable) = &self.assigned
            && let (Term::Variable(slot, _), base) = bindings.deref(variable, base)
        {
            bindings.bind_with(base + *slot, || Term::Number(right));
            return Some(true);
        }
        Some(self.verdict(self.left.value(&bindings.cells, base)?, right))
    }
}
