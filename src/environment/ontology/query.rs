//! Agents' queries on an ontology.

use im::OrdMap;
use indexmap::IndexSet;

use super::{AGENT, Ontology, ends};
use crate::diagnostic::Diagnostic;
use crate::term::{Symbol, Term};

fn fact<const N: usize>(name: &str, args: [Symbol; N]) -> Term {
    Term::compound(name, args.map(Term::from))
}

type Lazy<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

/// The name in `wanted` if it is one, or else all names.
fn one_or_all<'a>(wanted: &Term, all: impl Iterator<Item = &'a Symbol> + 'a) -> Lazy<'a, Symbol> {
    match wanted.as_atom() {
        Some(one) => Box::new(std::iter::once(one)),
        None => Box::new(all.copied()),
    }
}

impl Ontology {
    /// The facts that could unify with `pattern`, inherited ones included, found as they are taken.
    pub(crate) fn facts_like<'a>(
        &'a self,
        pattern: &'a Term,
    ) -> Result<Lazy<'a, Term>, Diagnostic> {
        let schema = &*self.schema;
        Ok(match (pattern.functor().map_or("", Symbol::as_str), pattern.args()) {
            ("class", [_]) => Box::new(schema.classes.keys().map(|class| fact("class", [*class]))),
            ("class", [class, _]) => {
                class.as_atom().map(|class| self.lineage(class)).transpose()?;
                Box::new(one_or_all(class, schema.classes.keys()).flat_map(move |class| {
                    let ancestors = schema.classes[&class].iter().skip(1);
                    ancestors.map(move |ancestor| fact("class", [class, *ancestor]))
                }))
            }
            ("instance", [instance, class]) => {
                class.as_atom().map(|class| self.lineage(class)).transpose()?;
                if let (None, Some(class)) = (instance.as_atom(), class.as_atom()) {
                    let members = self.members.get(&class).into_iter().flat_map(OrdMap::values);
                    return Ok(Box::new(members.map(move |it| fact("instance", [*it, class]))));
                }
                Box::new(one_or_all(instance, self.instances.keys()).flat_map(move |instance| {
                    let classes = self.classes_of(instance).iter();
                    classes.map(move |class| fact("instance", [instance, *class]))
                }))
            }
            ("property", [subject, _, _]) => {
                Box::new(one_or_all(subject, self.instances.keys()).flat_map(move |subject| {
                    let owned =
                        self.owners(subject).filter_map(|owner| self.properties.get(&owner));
                    let mut seen = IndexSet::new();
                    let values = owned.flatten().filter(move |(name, _)| seen.insert(**name));
                    values.map(move |(name, value)| {
                        Term::compound("property", [subject.into(), (*name).into(), value.clone()])
                    })
                }))
            }
            ("relation", [_, _, _]) => {
                let relations = schema.relations.iter();
                Box::new(relations.map(|(name, it)| fact("relation", [*name, it.from, it.to])))
            }
            ("related", [relation, from, to]) => {
                relation.as_atom().map(|relation| self.relation(relation)).transpose()?;
                Box::new(one_or_all(relation, schema.relations.keys()).flat_map(move |relation| {
                    let pairs = self.pairs(relation, from, to);
                    pairs.map(move |(from, to)| fact("related", [relation, from, to]))
                }))
            }
            ("task", [_, _]) => Box::new(schema.tasks.iter().map(|(task, slots)| {
                let slots = slots.iter().map(|(slot, class)| fact("slot", [*slot, *class]));
                Term::compound("task", [(*task).into(), Term::list(slots)])
            })),
            _ => return Err(super::read::not_a_fact(pattern)),
        })
    }

    fn pairs(&self, relation: Symbol, from: &Term, to: &Term) -> Lazy<'_, (Symbol, Symbol)> {
        match (from.as_atom(), to.as_atom()) {
            (Some(from), Some(to)) => {
                Box::new(self.are_related(relation, from, to).then_some((from, to)).into_iter())
            }
            (None, Some(to)) => {
                Box::new(ends(&self.backward, to, relation).map(move |it| (it, to)))
            }
            (_, None) => Box::new(
                one_or_all(from, self.instances.keys())
                    .flat_map(move |from| self.related(relation, from).map(move |to| (from, to))),
            ),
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
