//! Agents' queries on an ontology.

use indexmap::IndexSet;

use super::{AGENT, Ontology, ends};
use crate::diagnostic::Diagnostic;
use crate::term::{Symbol, Term};

fn fact<const N: usize>(name: &str, args: [Symbol; N]) -> Term {
    Term::compound(name, args.map(Term::from))
}

/// The name in `wanted` if it is one, or else all names.
fn one_or_all<'a>(wanted: &Term, all: impl Iterator<Item = &'a Symbol>) -> Vec<Symbol> {
    wanted.as_atom().map_or_else(|| all.copied().collect(), |one| vec![one])
}

impl Ontology {
    /// The facts that could unify with `pattern`, inherited ones included.
    pub(crate) fn facts_like(&self, pattern: &Term) -> Result<Vec<Term>, Diagnostic> {
        let schema = &*self.schema;
        let mut facts = Vec::new();
        match (pattern.functor().map_or("", Symbol::as_str), pattern.args()) {
            ("class", [_]) => facts.extend(schema.classes.keys().map(|c| fact("class", [*c]))),
            ("class", [class, _]) => {
                for class in one_or_all(class, schema.classes.keys()) {
                    let ancestors = self.lineage(class)?.iter().skip(1);
                    facts.extend(ancestors.map(|ancestor| fact("class", [class, *ancestor])));
                }
            }
            ("instance", [instance, class]) => match (instance.as_atom(), class.as_atom()) {
                (None, Some(class)) => {
                    let instances = self.instances(class)?.into_iter();
                    facts.extend(instances.map(|instance| fact("instance", [instance, class])));
                }
                (_, class) => {
                    class.map(|class| self.lineage(class)).transpose()?;
                    for instance in one_or_all(instance, self.instances.keys()) {
                        let classes = self.classes_of(instance).iter();
                        facts.extend(classes.map(|class| fact("instance", [instance, *class])));
                    }
                }
            },
            ("property", [subject, _, _]) => {
                for subject in one_or_all(subject, self.instances.keys()) {
                    let owned =
                        self.owners(subject).filter_map(|owner| self.properties.get(&owner));
                    let mut seen = IndexSet::new();
                    let values = owned.flatten().filter(|(name, _)| seen.insert(**name));
                    facts.extend(values.map(|(name, value)| {
                        Term::compound("property", [subject.into(), (*name).into(), value.clone()])
                    }));
                }
            }
            ("relation", [_, _, _]) => {
                let relations = schema.relations.iter();
                facts.extend(relations.map(|(name, r)| fact("relation", [*name, r.from, r.to])));
            }
            ("related", [relation, from, to]) => {
                for relation in one_or_all(relation, schema.relations.keys()) {
                    self.relation(relation)?;
                    let pairs = self.pairs(relation, from, to).into_iter();
                    facts.extend(pairs.map(|(from, to)| fact("related", [relation, from, to])));
                }
            }
            ("task", [_, _]) => facts.extend(schema.tasks.iter().map(|(task, slots)| {
                let slots = slots.iter().map(|(slot, class)| fact("slot", [*slot, *class]));
                Term::compound("task", [(*task).into(), Term::list(slots)])
            })),
            _ => return Err(super::read::not_a_fact(pattern)),
        }
        Ok(facts)
    }

    fn pairs(&self, relation: Symbol, from: &Term, to: &Term) -> Vec<(Symbol, Symbol)> {
        match (from.as_atom(), to.as_atom()) {
            (Some(from), Some(to)) => {
                Vec::from_iter(self.are_related(relation, from, to).then_some((from, to)))
            }
            (None, Some(to)) => ends(&self.backward, to, relation).map(|from| (from, to)).collect(),
            (_, None) => one_or_all(from, self.instances.keys())
                .into_iter()
                .flat_map(|from| self.related(relation, from).map(move |to| (from, to)))
                .collect(),
        }
    }

    /// MADeM's `typed` targets for these `(task, slot)` pairs: the instances of a slot's class if
    /// they are agents, and otherwise the agents related to one of them.
    /// `None` if no pair is a slot of a declared task.
    pub(crate) fn typed_targets(
        &self,
        slots: impl IntoIterator<Item = (Symbol, Symbol)>,
    ) -> Option<Vec<Symbol>> {
        let class_of = |(task, slot): (Symbol, Symbol)| {
            let slots = self.schema.tasks.get(&task)?;
            slots.iter().find(|(name, _)| *name == slot).map(|(_, class)| *class)
        };
        let classes: IndexSet<Symbol> = slots.into_iter().filter_map(class_of).collect();
        let agent = Symbol::new(AGENT);
        let mut targets = IndexSet::new();
        for instance in classes.iter().flat_map(|class| self.instances(*class).unwrap_or_default())
        {
            if self.is_a(instance, agent) {
                targets.insert(instance);
                continue;
            }
            for &relation in self.schema.relations.keys() {
                let others = self.related(relation, instance);
                let others = others.chain(ends(&self.backward, instance, relation));
                targets.extend(others.filter(|other| self.is_a(*other, agent)));
            }
        }
        (!classes.is_empty()).then(|| targets.into_iter().collect())
    }
}
