//! What each agent perceives, and the differences that an update makes.

use im::{OrdMap, OrdSet};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Change;
use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
use crate::environment::Audience;
use crate::term::{Symbol, Term};

/// Percepts indexed by name.
type Filed = OrdSet<(Symbol, Term)>;

/// The percepts that an update touched, and whether each was present before and after it.
pub(super) type Touched = IndexMap<(Audience, Term), (bool, bool), FxBuildHasher>;

#[derive(Clone, Default)]
pub(super) struct Percepts {
    present: OrdSet<Symbol>,
    shared: Filed,
    own: OrdMap<Symbol, Filed>,
}

fn filed(percept: &Term) -> (Symbol, Term) {
    (percept.functor().unwrap_or(crate::term::sym::ANONYMOUS), percept.clone())
}

impl Percepts {
    pub(super) fn join(&mut self, agent: Symbol) {
        self.present.insert(agent);
    }

    /// Returns whether the agent had joined.
    pub(super) fn leave(&mut self, agent: Symbol) -> bool {
        self.own.remove(&agent);
        self.present.remove(&agent).is_some()
    }

    pub(super) fn members(&self, audience: Audience) -> Vec<Symbol> {
        match audience {
            Audience::All => self.present.iter().copied().collect(),
            Audience::Agent(agent) => {
                Vec::from_iter(self.present.contains(&agent).then_some(agent))
            }
        }
    }

    fn of(&self, audience: Audience) -> Option<&Filed> {
        match audience {
            Audience::All => Some(&self.shared),
            Audience::Agent(agent) => self.own.get(&agent),
        }
    }

    pub(super) fn all(&self, audience: Audience) -> impl Iterator<Item = &Term> {
        self.of(audience).into_iter().flatten().map(|(_, percept)| percept)
    }

    fn has(&self, audience: Audience, percept: &Term) -> bool {
        self.of(audience).is_some_and(|percepts| percepts.contains(&filed(percept)))
    }

    pub(super) fn put(
        &mut self,
        to: Audience,
        percept: Term,
        present: bool,
        touched: &mut Touched,
    ) {
        let percepts = match to {
            Audience::All => &mut self.shared,
            Audience::Agent(agent) => self.own.entry(agent).or_default(),
        };
        let was_there = match present {
            true => percepts.insert(filed(&percept)),
            false => percepts.remove(&filed(&percept)),
        };
        if was_there.is_some() != present {
            touched.entry((to, percept)).or_insert((!present, present)).1 = present;
        }
    }

    pub(super) fn set(
        &mut self,
        to: Audience,
        name: Symbol,
        new: Vec<Term>,
        touched: &mut Touched,
    ) {
        let mut missing: FxHashSet<&Term> = new.iter().collect();
        let lowest = (name, Term::Number(f64::NEG_INFINITY));
        let named = self.of(to).into_iter().flat_map(|percepts| percepts.range(lowest.clone()..));
        let old = named.take_while(|(other, _)| *other == name).map(|(_, percept)| percept);
        let gone: Vec<Term> = old.filter(|percept| !missing.remove(*percept)).cloned().collect();
        gone.into_iter().for_each(|percept| self.put(to, percept, false, touched));
        for percept in new.iter().filter(|percept| missing.contains(percept)) {
            self.put(to, percept.clone(), true, touched);
        }
    }

    /// The percept changes for agents: removals, then additions, then all percepts of new agents.
    pub(super) fn changes(&self, touched: &Touched, newcomers: &[Symbol]) -> Vec<Change> {
        let is_new: FxHashSet<Symbol> = newcomers.iter().copied().collect();
        let course = |audience, percept: &Term| {
            let touched = touched.get(&(audience, percept.clone())).copied();
            touched.unwrap_or_else(|| [self.has(audience, percept); 2].into())
        };
        let (mut changes, mut additions) = (Vec::new(), Vec::new());
        let mut tell = |agent, percept: &Term, before_and_now| match before_and_now {
            _ if is_new.contains(&agent) => {}
            (true, false) => changes.push(Change::PerceptGone(agent, percept.clone())),
            (false, true) => additions.push(Change::Percept(agent, percept.clone())),
            _ => {}
        };
        for ((audience, percept), &(before, now)) in touched {
            match *audience {
                Audience::All => {
                    for &agent in &self.present {
                        let (had, has) = course(agent.into(), percept);
                        tell(agent, percept, (before || had, now || has));
                    }
                }
                Audience::Agent(agent) => {
                    let is_shared = touched.contains_key(&(Audience::All, percept.clone()))
                        || self.has(Audience::All, percept);
                    if !is_shared && self.present.contains(&agent) {
                        tell(agent, percept, (before, now));
                    }
                }
            }
        }
        changes.append(&mut additions);
        for &agent in newcomers {
            let own = self.all(agent.into()).filter(|own| !self.has(Audience::All, own));
            let perceived = self.all(Audience::All).chain(own);
            changes.extend(perceived.map(|percept| Change::Percept(agent, percept.clone())));
        }
        changes
    }
}

impl Stored<v2::Percepts> for Percepts {
    fn to_stored(&self, to: &mut Exporter) -> v2::Percepts {
        let mut unfiled = |filed: &Filed| to.export_all(filed.iter().map(|(_, percept)| percept));
        let shared = unfiled(&self.shared);
        let own = Vec::from_iter(self.own.values().map(unfiled));
        let agents = to.export_all(self.own.keys());
        v2::Percepts {
            present: to.export(&self.present),
            shared,
            own: agents.into_iter().zip(own).collect(),
        }
    }

    fn from_stored(stored: &v2::Percepts, from: &Importer) -> Checked<Self> {
        let file = |percepts: &[v2::TermId]| -> Checked<Filed> {
            percepts.iter().map(|percept| Ok(filed(&from.import(percept)?))).collect()
        };
        let mut own = OrdMap::new();
        for (agent, percepts) in &stored.own {
            own.insert(from.import(agent)?, file(percepts)?);
        }
        Ok(Percepts { present: from.import(&stored.present)?, shared: file(&stored.shared)?, own })
    }
}
