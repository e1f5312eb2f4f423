//! Relations between numbers.

use std::cmp::Ordering;

use super::decline;
use super::expression::Expression;
use crate::logic::{Base, Bindings, accepts};
use crate::term::{Relation, Term, VarSlot};

const ORDERS: [Ordering; 3] = [Ordering::Equal, Ordering::Less, Ordering::Greater];

#[derive(Clone)]
pub(crate) struct Comparison {
    left: Expression,
    right: Expression,
    /// Whether the relation holds, for each of the [`ORDERS`].
    verdicts: [bool; 3],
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
            verdicts: ORDERS.map(|order| accepts(relation, Some(order))),
            assigned: (relation == Relation::Unify && left.is_variable()).then(|| left.clone()),
        })
    }

    /// Declines NaN.
    #[inline(always)]
    fn verdict(&self, left: f64, right: f64) -> Option<bool> {
        if left.is_nan() || right.is_nan() {
            return decline();
        }
        Some(self.verdicts[if left < right { 1 } else { 2 * usize::from(left > right) }])
    }

    /// Compares the arguments of an event.
    #[inline(always)]
    pub(super) fn holds(&self, arguments: &[Term]) -> Option<bool> {
        self.verdict(
            self.left.value(arguments, Base::ZERO),
            self.right.value(arguments, Base::ZERO),
        )
    }

    /// Compares or assigns.
    #[inline(always)]
    pub(crate) fn run(&self, bindings: &mut Bindings, base: Base) -> Option<bool> {
        let right = self.right.value(&bindings.cells, base);
        if let Some(variable) = &self.assigned
            && let (Term::Variable(slot, _), base) = bindings.deref(variable, base)
        {
            if right.is_nan() {
                return decline();
            }
            bindings.bind_with(base + *slot, || Term::Number(right));
            return Some(true);
        }
        self.verdict(self.left.value(&bindings.cells, base), right)
    }
}
