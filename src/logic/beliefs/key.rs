//! Which parts of a literal an index covers, and the hash that they give.

use smallvec::SmallVec;

use super::belief::{Belief, Detail};
use crate::term::{Annotations, Form, Symbol, Term};

/// Whole arguments, one bit each.
pub(super) type Mask = u32;

pub(super) const INDEXED_ARGUMENTS: usize = 31;
/// Stands for a fact's source, for queries that bind nothing else: `bid(Price)[source(ana)]`.
const SENDER: Mask = 1 << 31;

/// The hash of entries that may match anything.
pub(super) const WILD: u64 = 0;

/// The position of an argument, and then of a child at each level below it.
type Path = SmallVec<[u8; 8]>;

/// The search for ground parts of an argument goes this deep, this wide, and keeps this many.
const DEEPEST_PATH: usize = 5;
const MOST_CHILDREN: usize = 8;
const MOST_PATHS: usize = 4;

/// The parts that a query binds.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Key {
    whole: Mask,
    /// The ground parts of the other arguments, such as the 3 of `task(job(3, _))`.
    nested: Vec<Path>,
}

/// A part of a list or literal that can unify only with the same part of another.
fn child(term: &Term, position: usize) -> Option<&Term> {
    match term {
        Term::Cons(cell) => [cell.head(), cell.tail()].get(position).copied(),
        _ if term.form() == Some(Form::Literal) => term.args().get(position),
        _ => None,
    }
}

fn find_ground_parts(term: &Term, path: &mut Path, found: &mut Vec<Path>) {
    for (position, inner) in (0..MOST_CHILDREN).map_while(|at| Some((at, child(term, at)?))) {
        path.push(position as u8);
        if inner.is_key() {
            found.extend((found.len() < MOST_PATHS).then(|| path.clone()));
        } else if path.len() < DEEPEST_PATH {
            find_ground_parts(inner, path, found);
        }
        path.pop();
    }
}

/// `None` if the arguments might match any value at this path.
fn part<'a>(args: &'a [Term], path: &[u8]) -> Option<&'a Term> {
    let mut term = &args[usize::from(path[0])];
    for position in &path[1..] {
        match child(term, usize::from(*position)) {
            Some(inner) => term = inner,
            // A ground term of another shape matches nothing, so any hash will do.
            None => break,
        }
    }
    term.is_key().then_some(term)
}

fn sender_hash(name: Symbol) -> u64 {
    name.text_hash() | 1
}

impl Key {
    pub(super) const SENDER: Key = Key { whole: SENDER, nested: Vec::new() };

    /// `None` if the query binds nothing.
    #[inline(always)]
    pub(super) fn of(args: &[Term], sender: Option<Symbol>) -> Option<Key> {
        let mut key = Key::default();
        for (at, arg) in args.iter().take(INDEXED_ARGUMENTS).enumerate() {
            if arg.is_key() {
                key.whole |= 1 << at;
            } else if !arg.is_variable() {
                find_ground_parts(arg, &mut Path::from_slice(&[at as u8]), &mut key.nested);
            }
        }
        if key.whole == 0 && key.nested.is_empty() {
            sender.map(|_| Key::SENDER)
        } else {
            Some(key)
        }
    }

    pub(super) fn len(&self) -> usize {
        self.whole.count_ones() as usize + self.nested.len()
    }

    pub(super) fn is_sender(&self) -> bool {
        self.whole == SENDER
    }

    /// Whether a query with the key `other` binds all these parts too.
    pub(super) fn is_within(&self, other: &Key) -> bool {
        let is_bound = |path: &Path| other.whole >> path[0] & 1 == 1 || other.nested.contains(path);
        self.whole & !other.whole == 0 && self.nested.iter().all(is_bound)
    }

    /// The hash that a query looks for. It must bind every part of the key.
    #[inline]
    pub(super) fn hash_query(&self, args: &[Term], sender: Option<Symbol>) -> u64 {
        let hash = sender.filter(|_| self.is_sender()).map_or_else(|| self.hash(args), sender_hash);
        debug_assert_ne!(hash, WILD);
        hash
    }

    fn hash(&self, args: &[Term]) -> u64 {
        let (mut hash, mut left) = (1, self.whole);
        while let Some(arg) = args.get(left.trailing_zeros() as usize).filter(|_| left != 0) {
            hash = match arg {
                Term::Number(_) | Term::Atom(_) => arg.mixed_into(hash),
                _ if arg.is_key() => arg.mixed_into(hash),
                _ => return WILD,
            };
            left &= left - 1;
        }
        for path in &self.nested {
            let Some(part) = part(args, path) else { return WILD };
            hash = part.mixed_into(hash);
        }
        hash | 1
    }

    pub(super) fn hash_belief(&self, belief: &Belief) -> u64 {
        match (self.whole, belief.detail(), belief.head.annotations()) {
            (SENDER, Detail::None, Annotations::Source(name)) => sender_hash(*name),
            (SENDER, ..) => WILD,
            _ => self.hash(belief.head.args()),
        }
    }
}
