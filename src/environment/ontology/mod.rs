//! The semantic layer: classes, their instances, properties, relations and tasks with typed slots.

mod graph;
mod query;
mod read;
pub(super) mod stored;
mod turtle;

use std::collections::BTreeMap;
use std::sync::Arc;

use im::{OrdMap, OrdSet};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Round;
use crate::diagnostic::{Diagnostic, nearest};
use crate::term::{Symbol, Term};

/// The class that every ontology has.
const AGENT: &str = "agent";

/// The part that does not change during a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Schema {
    /// Each class with its ancestry: itself, then its ancestors, nearest first.
    classes: IndexMap<Symbol, Vec<Symbol>>,
    relations: IndexMap<Symbol, Relation>,
    /// Each task's slots with their classes.
    tasks: IndexMap<Symbol, Vec<(Symbol, Symbol)>>,
}

impl Default for Schema {
    fn default() -> Schema {
        let classes = IndexMap::from([(AGENT.into(), vec![AGENT.into()])]);
        Schema { classes, relations: IndexMap::new(), tasks: IndexMap::new() }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Relation {
    from: Symbol,
    to: Symbol,
    symmetric: bool,
}

/// For each instance and relation, the instances at the other end.
type Links = OrdMap<(Symbol, Symbol), OrdSet<Symbol>>;

/// What a world knows about its things and agents. Clones share their memory.
///
/// [`Setup::ontology`](super::Setup::ontology) reads one. The default has only the class `agent`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ontology {
    schema: Arc<Schema>,
    /// Each instance's serial number and class.
    instances: OrdMap<Symbol, (u64, Symbol)>,
    /// Each class's instances by serial number, those of its subclasses included.
    members: OrdMap<Symbol, OrdMap<u64, Symbol>>,
    serial: u64,
    properties: OrdMap<Symbol, BTreeMap<Symbol, Term>>,
    forward: Links,
    backward: Links,
}

fn unknown<'a>(what: &str, name: Symbol, known: impl Iterator<Item = &'a Symbol>) -> Diagnostic {
    let error = Diagnostic::error(format!("the ontology has no {what} `{name}`"));
    match nearest(name.as_str(), known.map(|known| known.as_str())) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error,
    }
}

fn ends(links: &Links, instance: Symbol, relation: Symbol) -> impl Iterator<Item = Symbol> {
    links.get(&(instance, relation)).into_iter().flatten().copied()
}

impl Ontology {
    /// True only if the two are certain to be equal.
    pub(super) fn is_clone_of(&self, other: &Ontology) -> bool {
        self.instances.ptr_eq(&other.instances)
            && self.properties.ptr_eq(&other.properties)
            && self.forward.ptr_eq(&other.forward)
    }

    fn lineage(&self, class: Symbol) -> Result<&[Symbol], Diagnostic> {
        let classes = &self.schema.classes;
        classes
            .get(&class)
            .map(Vec::as_slice)
            .ok_or_else(|| unknown("class", class, classes.keys()))
    }

    fn relation(&self, name: Symbol) -> Result<Relation, Diagnostic> {
        let relations = &self.schema.relations;
        relations.get(&name).copied().ok_or_else(|| unknown("relation", name, relations.keys()))
    }

    fn classes_of(&self, instance: Symbol) -> &[Symbol] {
        let lineage = self.class_of(instance).and_then(|class| self.schema.classes.get(&class));
        lineage.map_or(&[], Vec::as_slice)
    }

    /// The class that an instance was declared with.
    pub fn class_of(&self, instance: Symbol) -> Option<Symbol> {
        self.instances.get(&instance).map(|(_, class)| *class)
    }

    /// Whether the instance belongs to the class or to one of its subclasses.
    pub fn is_a(&self, instance: Symbol, class: impl Into<Symbol>) -> bool {
        self.classes_of(instance).contains(&class.into())
    }

    /// The instances of a class and its subclasses, oldest first. An unknown class is an error.
    pub fn instances(&self, class: impl Into<Symbol>) -> Result<Vec<Symbol>, Diagnostic> {
        let class = class.into();
        self.lineage(class)?;
        Ok(self.members.get(&class).into_iter().flat_map(OrdMap::values).copied().collect())
    }

    /// An instance's or class's own value for a property, or else its nearest class's.
    pub fn property(&self, subject: Symbol, name: impl Into<Symbol>) -> Option<&Term> {
        let name = name.into();
        self.owners(subject).find_map(|owner| self.properties.get(&owner)?.get(&name))
    }

    /// The subject and all that it inherits from, nearest first.
    fn owners(&self, subject: Symbol) -> impl Iterator<Item = Symbol> {
        let classes = self.schema.classes.get(&subject);
        let classes = classes.map_or_else(|| self.classes_of(subject), Vec::as_slice);
        std::iter::once(subject).chain(classes.iter().copied())
    }

    /// The instances that `from` has this relation to, in the order of their names.
    pub fn related(
        &self,
        relation: impl Into<Symbol>,
        from: Symbol,
    ) -> impl Iterator<Item = Symbol> {
        ends(&self.forward, from, relation.into())
    }

    /// Whether `from` has this relation to `to`.
    pub fn are_related(&self, relation: impl Into<Symbol>, from: Symbol, to: Symbol) -> bool {
        self.forward.get(&(from, relation.into())).is_some_and(|ends| ends.contains(&to))
    }

    /// Adds an instance. An unknown class or a name in use is an error.
    pub fn add_instance(
        &mut self,
        name: Symbol,
        class: impl Into<Symbol>,
    ) -> Result<(), Diagnostic> {
        let class = class.into();
        let lineage = self.lineage(class)?.to_vec();
        if let Some(earlier) = self.class_of(name) {
            return Err(Diagnostic::error(format!(
                "`{name}` is already an instance of `{earlier}`"
            )));
        }
        if self.schema.classes.contains_key(&name) && !lineage.contains(&AGENT.into()) {
            return Err(Diagnostic::error(format!("`{name}` is already the name of a class")));
        }
        self.serial += 1;
        self.instances.insert(name, (self.serial, class));
        for class in lineage {
            self.members.entry(class).or_default().insert(self.serial, name);
        }
        Ok(())
    }

    /// Adds the agents that joined in a round, and removes those that left.
    pub fn follow_agents(&mut self, round: &Round) -> Result<(), Diagnostic> {
        round.left.iter().for_each(|agent| self.remove_instance(*agent));
        round.joined.iter().try_for_each(|agent| self.add_agent(*agent))
    }

    /// Makes an agent an instance, unless it is one already. `waiter3` gets the class `waiter` if
    /// that is a class of agents, and otherwise `agent`.
    fn add_agent(&mut self, name: Symbol) -> Result<(), Diagnostic> {
        if self.instances.contains_key(&name) {
            return Ok(());
        }
        let agent = Symbol::new(AGENT);
        let stem = name.as_str().trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        let class = Symbol::existing(stem).filter(|class| {
            self.schema.classes.get(class).is_some_and(|lineage| lineage.contains(&agent))
        });
        self.add_instance(name, class.unwrap_or(agent))
    }

    /// Removes an instance with its properties and relations.
    pub fn remove_instance(&mut self, name: Symbol) {
        let schema = Arc::clone(&self.schema);
        let Some((serial, class)) = self.instances.remove(&name) else { return };
        for class in schema.classes.get(&class).into_iter().flatten() {
            self.members.entry(*class).or_default().remove(&serial);
        }
        if !schema.classes.contains_key(&name) {
            self.properties.remove(&name);
        }
        for &relation in schema.relations.keys() {
            for to in self.forward.remove(&(name, relation)).into_iter().flatten() {
                self.unrelate(relation, name, to);
            }
            for from in self.backward.remove(&(name, relation)).into_iter().flatten() {
                self.unrelate(relation, from, name);
            }
        }
    }

    /// Sets a property of an instance, or a class's default for its instances.
    pub fn set_property(
        &mut self,
        subject: Symbol,
        name: impl Into<Symbol>,
        value: Term,
    ) -> Result<(), Diagnostic> {
        if !self.instances.contains_key(&subject) && !self.schema.classes.contains_key(&subject) {
            let known = self.instances.keys().chain(self.schema.classes.keys());
            return Err(unknown("instance or class", subject, known));
        }
        if !value.is_ground() {
            return Err(Diagnostic::error(format!("the value `{value}` has a variable")));
        }
        self.properties.entry(subject).or_default().insert(name.into(), value);
        Ok(())
    }

    /// Relates two instances, which must be of the classes that the relation was declared with.
    pub fn relate(
        &mut self,
        relation: impl Into<Symbol>,
        from: Symbol,
        to: Symbol,
    ) -> Result<(), Diagnostic> {
        let relation = relation.into();
        let declared = self.relation(relation)?;
        for (instance, class) in [(from, declared.from), (to, declared.to)] {
            let actual = self.class_of(instance);
            let actual =
                actual.ok_or_else(|| unknown("instance", instance, self.instances.keys()))?;
            if !self.is_a(instance, class) {
                return Err(Diagnostic::error(format!(
                    "`{relation}` needs an instance of `{class}`, and `{instance}` is one of `{actual}`"
                )));
            }
        }
        for (from, to) in self.directions(relation, from, to) {
            self.forward.entry((from, relation)).or_default().insert(to);
            self.backward.entry((to, relation)).or_default().insert(from);
        }
        Ok(())
    }

    /// Ends a relation between two instances, if they have it.
    pub fn unrelate(&mut self, relation: impl Into<Symbol>, from: Symbol, to: Symbol) {
        let relation = relation.into();
        for (from, to) in self.directions(relation, from, to) {
            for (links, near, far) in
                [(&mut self.forward, from, to), (&mut self.backward, to, from)]
            {
                if let Some(ends) = links.get_mut(&(near, relation)) {
                    ends.remove(&far);
                }
            }
        }
    }

    fn directions(
        &self,
        relation: Symbol,
        from: Symbol,
        to: Symbol,
    ) -> impl Iterator<Item = (Symbol, Symbol)> + use<> {
        let symmetric = self.schema.relations.get(&relation).is_some_and(|found| found.symmetric);
        std::iter::once((from, to)).chain(symmetric.then_some((to, from)))
    }
}
