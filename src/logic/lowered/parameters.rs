//! Matching the heads of rules and the triggers of plans.

use rustc_hash::FxHashSet;
use thin_vec::ThinVec;

use super::cold_path;
use crate::index::Idx;
use crate::logic::bindings::{Cell, copy_into, deref, set};
use crate::logic::unify::clash;
use crate::logic::{Base, Bindings, CellIndex, Fault, Parts};
use crate::term::{Annotations, Symbol, Term, VarSlot};

/// What each argument of a head does with the argument that it is given.
#[derive(Default)]
pub(crate) struct Parameters {
    /// So many arguments at the start are the clause's first variables, in order.
    leading: usize,
    /// The arguments after those.
    others: Box<[Parameter]>,
    /// The arguments that are no variables, with their positions.
    constants: Box<[(usize, Term)]>,
    annotations: Wanted,
}

#[repr(u8)]
enum Parameter {
    /// The first occurrence of a variable, whose cell takes the argument.
    Fresh(VarSlot),
    /// `[Head | Tail]`, with a fresh tail.
    Split(Box<Parameter>, VarSlot, Symbol),
    Unify(Term),
}

/// The annotations of a trigger.
#[derive(Default)]
enum Wanted {
    #[default]
    Nothing,
    /// `[source(Sender)]`, with a fresh variable.
    Sender(VarSlot),
    Other,
}

impl Parameter {
    fn of(arg: &Term, seen: &mut FxHashSet<VarSlot>) -> Parameter {
        match arg {
            Term::Variable(slot, _) if seen.insert(*slot) => return Parameter::Fresh(*slot),
            Term::Cons(list) => {
                if let (Term::Variable(head, _), Term::Variable(tail, name)) =
                    (list.head(), list.tail())
                    && head != tail
                    && seen.insert(*tail)
                {
                    return Parameter::Split(
                        Box::new(Parameter::of(list.head(), seen)),
                        *tail,
                        *name,
                    );
                }
            }
            _ => {}
        }
        seen.extend(arg.variables().map(|(slot, _)| slot));
        Parameter::Unify(arg.clone())
    }
}

impl Parameters {
    pub(crate) fn of(head: &Term) -> Parameters {
        let mut seen = FxHashSet::default();
        let mut each = Vec::from_iter(head.args().iter().map(|arg| Parameter::of(arg, &mut seen)));
        let is_in_order = |(at, it): &(usize, &Parameter)| matches!(it, Parameter::Fresh(slot) if slot.index() == *at);
        let leading = each.iter().enumerate().take_while(is_in_order).count();
        let annotations = match &head.annotations().to_list() {
            Term::Nil => Wanted::Nothing,
            Term::Cons(only) => match (only.head().args(), only.tail()) {
                ([Term::Variable(slot, _)], Term::Nil)
                    if only.head().is_source()
                        && only.head().annotations().is_empty()
                        && !seen.contains(slot) =>
                {
                    Wanted::Sender(*slot)
                }
                _ => Wanted::Other,
            },
            _ => Wanted::Other,
        };
        let constants = head.args().iter().cloned().enumerate();
        Parameters {
            leading,
            others: each.split_off(leading).into(),
            constants: constants.filter(|(_, arg)| !arg.is_variable()).collect(),
            annotations,
        }
    }

    /// The same as [`clashes`](crate::logic::clashes) with the head.
    #[inline(always)]
    pub(in crate::logic) fn clash(&self, bindings: &Bindings, args: &[Term], base: Base) -> bool {
        for (position, constant) in &self.constants {
            if args.get(*position).is_some_and(|it| clash(constant, bindings.deref(it, base).0)) {
                return true;
            }
        }
        false
    }
}

/// Gives a fresh cell an older value, unless that takes more than a copy. `own` is the base of the
/// fresh cells.
#[inline(always)]
fn take(cell: &Cell, own: Base, (value, base): (&Term, Base)) -> bool {
    #[inline(never)]
    fn take_other(cell: &Cell, own: Base, value: &Term, base: Base) -> bool {
        match value {
            Term::Variable(slot, name) => set(cell, (base + *slot).variable(*name)),
            Term::Cons(list) if base == Base::ZERO && own != Base::ZERO || value.is_evaluated() => {
                set(cell, Term::Cons(list.clone()))
            }
            _ => return copy_into(cell, value),
        }
        true
    }
    match value.as_number() {
        Some(number) => set(cell, Term::Number(number)),
        None => return take_other(cell, own, value, base),
    }
    true
}

/// Unifies two dereferenced terms, unless that takes more than a comparison or the copy of an
/// evaluated term, or fails.
#[inline(always)]
fn unify_simply(
    cells: &[Cell],
    trail: &mut ThinVec<CellIndex>,
    own: (&Term, Base),
    given: (&Term, Base),
) -> bool {
    let (cell, value) = match (own, given) {
        ((Term::Number(a), _), (Term::Number(b), _)) => return a == b,
        ((Term::Atom(a), _), (Term::Atom(b), _)) => return a == b,
        ((Term::Nil, _), (Term::Nil, _)) => return true,
        ((value, _), (Term::Variable(slot, _), base))
        | ((Term::Variable(slot, _), base), (value, _)) => (base + *slot, value),
        _ => return false,
    };
    let is_bound = copy_into(&cells[cell.index()], value);
    if is_bound {
        trail.push(cell);
    }
    is_bound
}

impl Bindings {
    /// Allocates a clause's cells, and does what [`Bindings::unify_literals`] does with its head.
    /// Unification is not symmetric: a trigger is on its left, and a rule's head on its right.
    #[inline(always)]
    pub(in crate::logic) fn match_head<const IS_TRIGGER: bool>(
        &mut self,
        (parameters, head, slots): (&Parameters, &Term, u32),
        given: Parts,
    ) -> Result<bool, Fault> {
        let own = self.allocate(slots);
        let matched = self.match_parameters::<IS_TRIGGER>(parameters, own, given);
        if matched == given.args.len() {
            match (&parameters.annotations, given.annotations) {
                (Wanted::Nothing, _) if IS_TRIGGER => return Ok(true),
                (Wanted::Sender(slot), Annotations::Source(name)) if IS_TRIGGER => {
                    self.initialise(own + *slot, || Term::Atom(*name));
                    return Ok(true);
                }
                (_, Annotations::None) if !IS_TRIGGER => return Ok(true),
                _ => {}
            }
        }
        let Parts { args, annotations, base } = given;
        self.match_other_arguments::<IS_TRIGGER>((head, own), args, annotations, base, matched)
    }

    /// It takes the given parts one by one, so that they can stay in registers in its caller.
    #[cold]
    #[inline(never)]
    fn match_other_arguments<const IS_TRIGGER: bool>(
        &mut self,
        head: (&Term, Base),
        args: &[Term],
        annotations: &Annotations,
        base: Base,
        matched: usize,
    ) -> Result<bool, Fault> {
        let (head, given) = (Parts::of(head), Parts { args, annotations, base });
        let (left, right) = if IS_TRIGGER { (head, given) } else { (given, head) };
        self.unify_rest(left, right, matched, head.base.first_cell(), true)
    }

    /// Returns how many arguments it has matched.
    ///
    /// No older cell comes to refer to a fresh one, unless by a rule's last argument.
    #[inline(always)]
    fn match_parameters<const IS_TRIGGER: bool>(
        &mut self,
        parameters: &Parameters,
        own: Base,
        given: Parts,
    ) -> usize {
        let (cells, trail) = (&self.cells[..], &mut self.trail);
        let cell = |slot: &VarSlot| &cells[(own + *slot).index()];
        // An event's arguments are resolved.
        let resolved = |argument| {
            if IS_TRIGGER { (argument, Base::ZERO) } else { deref(cells, argument, given.base) }
        };
        let (leading, others) = given.args.split_at(parameters.leading);
        let fresh = &cells[own.index()..][..leading.len()];
        for (matched, (cell, argument)) in fresh.iter().zip(leading).enumerate() {
            if !take(cell, own, resolved(argument)) {
                cold_path();
                return matched;
            }
        }
        if others.is_empty() {
            return given.args.len();
        }
        for (matched, (parameter, argument)) in parameters.others.iter().zip(others).enumerate() {
            let found = || deref(cells, argument, given.base);
            let is_done = match parameter {
                Parameter::Fresh(slot) => take(cell(slot), own, resolved(argument)),
                Parameter::Unify(term) => {
                    unify_simply(cells, trail, deref(cells, term, own), found())
                }
                Parameter::Split(..) if own == Base::ZERO => false,
                Parameter::Split(head, tail, name) => match (&**head, found()) {
                    (head, (Term::Cons(list), base)) => match deref(cells, list.tail(), base) {
                        // The tail goes last, and must be sure to go.
                        rest @ (Term::Nil | Term::Variable(..), _)
                        | rest @ (Term::Cons(_), Base::ZERO) => {
                            let item = deref(cells, list.head(), base);
                            let has_head = match head {
                                Parameter::Fresh(slot) => take(cell(slot), own, item),
                                Parameter::Unify(term) => {
                                    unify_simply(cells, trail, deref(cells, term, own), item)
                                }
                                Parameter::Split(..) => false,
                            };
                            has_head && take(cell(tail), own, rest)
                        }
                        _ => false,
                    },
                    (Parameter::Unify(head), (Term::Variable(slot, _), base))
                        if !IS_TRIGGER
                            && matched + 1 == others.len()
                            && given.annotations.is_empty() =>
                    {
                        let item = deref(cells, head, own).0;
                        if item.is_evaluated() {
                            trail.push(base + *slot);
                            let list = Term::cons(item.clone(), (own + *tail).variable(*name));
                            set(&cells[(base + *slot).index()], list);
                        }
                        item.is_evaluated()
                    }
                    _ => false,
                },
            };
            if !is_done {
                cold_path();
                return leading.len() + matched;
            }
        }
        given.args.len()
    }
}
