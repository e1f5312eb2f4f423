//! Goals: reading them, splitting them into subgoals, and comparing two.
//!
//! Both follow *Integrating social skills in task-oriented 3D IVA* by Grimaldo, Lozano, Barber and
//! Orduña.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::plain_fact;
use crate::logic::Fault;
use crate::term::{Form, Predicate, Term, sym};

/// A ground fact that must hold, or must not.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    pub fact: Term,
    pub holds: bool,
}

/// A set of required and forbidden facts, in source order.
#[derive(Clone, Default)]
pub(crate) struct Goal(pub(super) IndexSet<Wish, FxBuildHasher>);

/// How two goals are related.
#[derive(Clone, Copy)]
pub(crate) enum Kinship {
    /// One contains every fact of the other.
    Full,
    Partial,
    None,
}

impl Goal {
    /// Reads a list of facts and `not` facts, a conjunction of them, or a single one.
    pub(crate) fn read(goal: &Term) -> Result<Goal, Fault> {
        let malformed = |part: &Term, why: &str| {
            let message =
                format!("the goal `{}` is malformed: `{}` {why}", goal.brief(), part.brief());
            Fault::new("malformed_goal", message)
        };
        let mut wishes = IndexSet::default();
        let mut pending = vec![goal];
        while let Some(part) = pending.pop() {
            let (fact, holds) = match (part.form(), part.args()) {
                _ if part.is_list() => {
                    pending.extend(part.children().rev());
                    continue;
                }
                (Some(Form::And), both) => {
                    pending.extend(both.iter().rev());
                    continue;
                }
                (Some(Form::Not), [fact]) => (fact, false),
                _ => (part, true),
            };
            let fact =
                plain_fact(fact).ok_or_else(|| malformed(part, "is not a fact or `not` a fact"))?;
            if !fact.is_ground() {
                return Err(malformed(part, "has a variable with no value"));
            }
            wishes.insert(Wish { fact, holds });
        }
        Ok(Goal(wishes))
    }

    pub(crate) fn to_term(&self) -> Term {
        Term::list(self.0.iter().map(|Wish { fact, holds }| match holds {
            true => fact.clone(),
            false => Term::compound(sym::NOT, [fact.clone()]),
        }))
    }

    pub(crate) fn predicates(&self) -> impl Iterator<Item = Predicate> {
        self.0.iter().filter_map(|wish| wish.fact.predicate())
    }

    /// The smallest subgoals such that no two have an argument in common.
    pub(crate) fn partition(&self) -> Vec<Goal> {
        // Union-find over the positions of the goal's facts.
        let mut parents: Vec<usize> = (0..self.0.len()).collect();
        let mut first_mention = FxHashMap::default();
        for (position, wish) in self.0.iter().enumerate() {
            for object in wish.fact.args() {
                let earlier = root(&mut parents, *first_mention.entry(object).or_insert(position));
                let own = root(&mut parents, position);
                parents[own] = earlier;
            }
        }
        let mut parts: IndexMap<usize, Goal, FxBuildHasher> = IndexMap::default();
        for (position, wish) in self.0.iter().enumerate() {
            parts.entry(root(&mut parents, position)).or_default().0.insert(wish.clone());
        }
        parts.into_values().collect()
    }

    pub(crate) fn kinship(&self, other: &Goal) -> Kinship {
        match self.0.intersection(&other.0).count() {
            0 => Kinship::None,
            shared if shared == self.0.len().min(other.0.len()) => Kinship::Full,
            _ => Kinship::Partial,
        }
    }
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}
