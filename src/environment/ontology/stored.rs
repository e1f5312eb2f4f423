//! The stored form of an ontology.

use serde::{Deserialize, Serialize};

use crate::environment::stored::{Map, Stored, Term, stored};
use crate::term::Symbol;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ontology {
    schema: Schema,
    instances: Map<Symbol, Instance>,
    /// An index that only version 1 has.
    #[serde(default, skip_serializing, rename = "members")]
    _members: Map<Symbol, Map<u64, Symbol>>,
    /// That of the latest instance.
    serial: u64,
    /// By subject and then by name.
    properties: Map<Symbol, Map<Symbol, Term>>,
    related: Map<Link, Vec<Symbol>>,
    /// An index that only version 1 has.
    #[serde(default, skip_serializing, rename = "backward")]
    _backward: Map<Link, Vec<Symbol>>,
}

stored! {
    struct Schema for super::Schema {
        classes: Map<Symbol, Vec<Symbol>>,
        relations: Map<Symbol, Relation>,
        tasks: Map<Symbol, Vec<TaskSlot>>,
    }
    struct Relation for super::Relation { from: Symbol, to: Symbol, symmetric: bool }
    struct TaskSlot for (Symbol, Symbol) { name: Symbol, class: Symbol }
    struct Instance for (u64, Symbol) { serial: u64, class: Symbol }
    struct Link for (Symbol, Symbol) { instance: Symbol, relation: Symbol }
}

impl Stored<super::Ontology> for Ontology {
    fn of(live: &super::Ontology) -> Ontology {
        let super::Ontology {
            schema,
            instances,
            members: _,
            serial,
            properties,
            forward,
            backward: _,
        } = live;
        Ontology {
            schema: Stored::of(schema),
            instances: Stored::of(instances),
            _members: Vec::new(),
            serial: *serial,
            properties: Stored::of(properties),
            related: Stored::of(forward),
            _backward: Vec::new(),
        }
    }

    fn restore(self) -> Result<super::Ontology, String> {
        let mut live = super::Ontology {
            schema: self.schema.restore()?,
            instances: self.instances.restore()?,
            members: Default::default(),
            serial: self.serial,
            properties: self.properties.restore()?,
            forward: self.related.restore()?,
            backward: Default::default(),
        };
        for (&name, (serial, class)) in &live.instances {
            let lineage = live.schema.classes.get(class);
            for class in lineage.ok_or_else(|| format!("its ontology has no class `{class}`"))? {
                live.members.entry(*class).or_default().insert(*serial, name);
            }
        }
        for (&(from, relation), ends) in &live.forward {
            for to in ends {
                live.backward.entry((*to, relation)).or_default().insert(from);
            }
        }
        Ok(live)
    }
}
