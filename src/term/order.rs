//! The total order of terms, with consistent equality and hashing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::{Annotations, Contents, Term, hash_text};

enum Pending<'a> {
    Terms(&'a Term, &'a Term),
    Args(&'a [Term], &'a [Term]),
    Annotations(&'a Annotations, &'a Annotations),
}

fn rank(term: &Term) -> u8 {
    match term {
        Term::Number(_) => 0,
        Term::String(_) => 1,
        Term::Nil => 2,
        Term::Cons(_) => 3,
        Term::Atom(_) | Term::Compound(_) => 4,
        Term::Variable(..) => 5,
    }
}

/// Compares terms that need no traversal. NaN sorts last, so that the order is total.
#[inline]
fn compare_simple(a: &Term, b: &Term) -> Option<Ordering> {
    Some(match (a, b) {
        (Term::Number(a), Term::Number(b)) => {
            a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
        }
        (Term::Atom(a), Term::Atom(b)) => a.cmp(b),
        (Term::String(a), Term::String(b)) => (**a).cmp(b),
        (Term::Variable(a, _), Term::Variable(b, _)) => a.cmp(b),
        (Term::Nil, Term::Nil) => Ordering::Equal,
        _ if rank(a) != rank(b) => rank(a).cmp(&rank(b)),
        _ if a.address() == b.address() => Ordering::Equal,
        _ => return None,
    })
}

fn compare_nested(a: &Term, b: &Term) -> Ordering {
    let mut pending: SmallVec<[Pending; 8]> = SmallVec::new();
    pending.push(Pending::Terms(a, b));
    while let Some(next) = pending.pop() {
        let order = match next {
            Pending::Terms(a, b) => compare_simple(a, b).unwrap_or_else(|| {
                if let (Term::Cons(a), Term::Cons(b)) = (a, b) {
                    pending.push(Pending::Terms(a.tail(), b.tail()));
                    pending.push(Pending::Terms(a.head(), b.head()));
                    return Ordering::Equal;
                }
                pending.push(Pending::Annotations(a.annotations(), b.annotations()));
                pending.push(Pending::Args(a.args(), b.args()));
                let key = |term: &Term| term.head().map(|h| (h.namespace, h.functor, h.negated));
                key(a).cmp(&key(b))
            }),
            Pending::Args([a, a_rest @ ..], [b, b_rest @ ..]) => {
                pending.push(Pending::Args(a_rest, b_rest));
                pending.push(Pending::Terms(a, b));
                Ordering::Equal
            }
            Pending::Args(a, b) => a.len().cmp(&b.len()),
            Pending::Annotations(a, b) => match (a, b) {
                (Annotations::List(a), Annotations::List(b)) => {
                    pending.push(Pending::Terms(a, b));
                    Ordering::Equal
                }
                (Annotations::Source(a), Annotations::Source(b)) => a.cmp(b),
                (Annotations::None, _) | (_, Annotations::None) => b.is_empty().cmp(&a.is_empty()),
                // One side is a single source, so this recurses one level at most.
                _ => compare_nested(&a.to_list(), &b.to_list()),
            },
        };
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

#[inline(never)]
fn compare(a: &Term, b: &Term) -> Ordering {
    compare_simple(a, b).unwrap_or_else(|| compare_nested(a, b))
}

impl Ord for Term {
    #[inline(always)]
    fn cmp(&self, other: &Term) -> Ordering {
        match (self, other) {
            (Term::Number(a), Term::Number(b)) => {
                a.partial_cmp(b).unwrap_or_else(|| compare(self, other))
            }
            _ => compare(self, other),
        }
    }
}

impl PartialOrd for Term {
    #[inline(always)]
    fn partial_cmp(&self, other: &Term) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    #[inline(always)]
    fn eq(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Atom(a), Term::Atom(b)) => a == b,
            (Term::Number(a), Term::Number(b)) => a == b || a.is_nan() && b.is_nan(),
            _ => compare(self, other).is_eq(),
        }
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

/// Enough nodes to distinguish boards and paths, and few enough that a huge term hashes quickly.
const HASHED_NODES: u32 = 512;

#[inline(always)]
fn of_number(value: f64) -> u64 {
    // Adding zero turns -0 into 0.
    mix(3, (value + 0.0).to_bits())
}

#[inline(always)]
fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

impl Term {
    /// A stable sort.
    pub(crate) fn sort(items: &mut [Term]) {
        // Numbers but NaN and -0 are equal only if they are the same, and sort as integers do.
        let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        let is_usual = |item: &Term| {
            item.as_number().is_some_and(|it| !it.is_nan() && it.to_bits() != 1 << 63)
        };
        if !items.iter().all(is_usual) {
            return items.sort();
        }
        let key = |item: &Term| item.as_number().map_or(0, |it| flip(it.to_bits() as i64));
        let mut keys = Vec::from_iter(items.iter().map(key));
        keys.sort_unstable();
        for (item, key) in items.iter_mut().zip(keys) {
            item.fill(Term::Number(f64::from_bits(flip(key) as u64)));
        }
    }

    /// Whether every ground term that unifies with this one has its fingerprint.
    #[inline]
    pub(crate) fn is_key(&self) -> bool {
        self.is_evaluated() && !self.contents().has(Contents::HANDLE)
    }

    /// A portable hash that ignores annotations, so that ground terms which unify share it.
    #[inline(always)]
    pub(crate) fn fingerprint(&self) -> u64 {
        match self {
            Term::Atom(name) => name.text_hash(),
            Term::Number(value) if !value.is_nan() => of_number(*value),
            _ => self.fingerprint_within(&mut { HASHED_NODES }),
        }
    }

    /// The hash of a sequence of terms, extended by this one.
    #[inline(always)]
    pub(crate) fn mixed_into(&self, hash: u64) -> u64 {
        match self {
            Term::Number(value) if !value.is_nan() => mix(hash, (value + 0.0).to_bits()),
            _ => mix(hash, self.fingerprint()),
        }
    }

    fn fingerprint_within(&self, budget: &mut u32) -> u64 {
        let Some(left) = budget.checked_sub(1) else { return 0 };
        *budget = left;
        match self {
            Term::Nil => 1,
            Term::Number(value) if value.is_nan() => 2,
            Term::Number(value) => of_number(*value),
            Term::Atom(name) => name.text_hash(),
            Term::Variable(number, _) => mix(5, number.0.into()),
            Term::String(text) => mix(7, hash_text(text)),
            Term::Cons(cell) => {
                let head = mix(11, cell.head().fingerprint_within(budget));
                mix(head, cell.tail().fingerprint_within(budget))
            }
            Term::Compound(compound) => compound
                .args()
                .iter()
                .take(HASHED_NODES as usize)
                .fold(compound.functor().text_hash(), |hash, arg| {
                    mix(hash, arg.fingerprint_within(budget))
                }),
        }
    }
}
