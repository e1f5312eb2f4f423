//! How a bidder answers a call about an option space.

use super::Space;
use crate::madem::{Ballot, Preferences};
use crate::term::{Form, Symbol, Term};

/// False only if the ground term cannot unify with the pattern.
fn may_match(pattern: &Term, term: &Term) -> bool {
    let agree = |(a, b): (&Term, &Term)| !a.is_key() || a.fingerprint() == b.fingerprint();
    pattern.form() != Some(Form::Literal)
        || pattern.functor() == term.functor() && pattern.args().iter().zip(term.args()).all(agree)
}

impl Space {
    /// The positions of all the assignments that may unify with a pattern.
    fn matching(&self, pattern: &Term) -> Vec<usize> {
        if pattern.is_key() {
            return self.index.get(&pattern.fingerprint()).map_or(Vec::new(), |all| all.to_vec());
        }
        (0..self.assignments.len())
            .filter(|at| may_match(pattern, &self.assignments[*at]))
            .collect()
    }

    /// The assignments that are worth asking about, ascending.
    fn singles(&self, heads: Option<Vec<Term>>) -> Vec<usize> {
        let Some(heads) = heads.filter(|heads| heads.iter().all(|it| it.args()[2].is_key())) else {
            return (0..self.assignments.len()).collect();
        };
        let mut found: Vec<_> = heads.iter().flat_map(|it| self.matching(&it.args()[2])).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The pairs that are worth asking about, ascending. `None` if there are more than `most`.
    fn pairs(&self, heads: Option<Vec<Term>>, most: usize) -> Option<Vec<(usize, usize)>> {
        let count = self.assignments.len();
        let all = || {
            let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
            let pairs = pairs.filter(|(a, b)| self.shape.can_pair(*a, *b));
            (self.shape.pairs() <= most).then(|| pairs.collect())
        };
        let Some(heads) = heads else { return all() };
        let mut found = Vec::new();
        let tidy = |found: &mut Vec<(usize, usize)>| {
            found.sort_unstable();
            found.dedup();
            (found.len() <= most).then_some(())
        };
        for head in heads {
            let [firsts, seconds] = [2, 3].map(|at| self.matching(&head.args()[at]));
            if firsts.len() == count && seconds.len() == count {
                return all();
            }
            for a in firsts {
                let partners = seconds.iter().filter(|b| self.shape.can_pair(a, **b));
                found.extend(partners.map(|b| (a.min(*b), a.max(*b))));
                if found.len() / 2 > most {
                    tidy(&mut found)?;
                }
            }
        }
        tidy(&mut found).map(|()| found)
    }

    /// The cells come out in ascending order.
    pub(in crate::madem) fn answer(&self, views: &[Symbol], by: &mut impl Preferences) -> Ballot {
        let (mut ballot, count) = (Vec::new(), self.assignments.len());
        for (row, &view) in views.iter().enumerate() {
            let start = row * self.cells();
            for at in self.singles(by.heads(view, false)) {
                let value = by.single(view, &self.assignments[at]);
                ballot.extend(value.filter(|it| *it > 0.0).map(|it| (start + at, it)));
            }
            if !by.has_pairs(view) {
                continue;
            }
            let Some(pairs) = self.pairs(by.heads(view, true), by.most_pairs()) else {
                by.refuse_pairs();
                break;
            };
            for (a, b) in pairs {
                let (first, second) = (&self.assignments[a], &self.assignments[b]);
                let value = by.pair(view, first, second).or_else(|| by.pair(view, second, first));
                let cell = start + count + a * count + b;
                ballot.extend(value.filter(|it| *it > 0.0).map(|it| (cell, it)));
            }
        }
        Ballot(ballot)
    }
}
