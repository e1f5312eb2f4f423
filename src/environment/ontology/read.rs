//! An ontology from a file of AgentSpeak facts, in any order, or from Turtle.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{AGENT, Ontology, Relation, turtle, unknown};
use crate::diagnostic::Diagnostic;
use crate::source::{Files, SourceFile, path};
use crate::syntax::{DEFAULT_NESTING_LIMIT, Item, Reader, Scope};
use crate::term::{Symbol, Term};

pub(super) fn not_a_fact(term: &Term) -> Diagnostic {
    Diagnostic::error(format!("`{term}` is not something that an ontology states")).help(
        "write class(C), class(C, Parent), instance(I, C), property(I, Name, Value), \
         relation(R, FromClass, ToClass), related(R, From, To) or task(T, [slot(S, C), ...])",
    )
}

fn name(term: &Term) -> Result<Symbol, Diagnostic> {
    term.as_atom().ok_or_else(|| Diagnostic::error(format!("expected a name, found `{term}`")))
}

type Declare<'a> = &'a mut dyn FnMut(&str, &[Term], &Term) -> Result<(), Diagnostic>;

/// Applies `step` to each fact, and gives any error that fact's location.
fn each(facts: &[Term], step: Declare) -> Result<(), Diagnostic> {
    facts.iter().try_for_each(|fact| {
        let functor = fact.functor().map_or("", Symbol::as_str);
        step(functor, fact.args(), fact).map_err(|error| error.at(fact.place()))
    })
}

pub(super) type Parents = IndexMap<Symbol, Vec<Symbol>>;

/// The class and then its ancestors, breadth first.
pub(super) fn lineage(parents: &Parents, class: Symbol) -> Vec<Symbol> {
    let mut found = IndexSet::from([class]);
    let mut next = 0;
    while let Some(&class) = found.get_index(next) {
        found.extend(parents.get(&class).into_iter().flatten());
        next += 1;
    }
    found.into_iter().collect()
}

fn taxonomy(facts: &[Term]) -> Result<Parents, Diagnostic> {
    let mut parents = Parents::from([(AGENT.into(), Vec::new())]);
    each(facts, &mut |functor, args, fact| match (functor, args) {
        ("class", [class] | [class, _]) => name(class).map(|class| {
            parents.entry(class).or_default();
        }),
        ("instance" | "task", [_, _]) | ("property" | "relation" | "related", [_, _, _]) => Ok(()),
        _ => Err(not_a_fact(fact)),
    })?;
    each(facts, &mut |functor, args, _| {
        let ("class", [class, parent]) = (functor, args) else { return Ok(()) };
        let (class, parent) = (name(class)?, name(parent)?);
        if !parents.contains_key(&parent) {
            return Err(unknown("class", parent, parents.keys()));
        }
        if lineage(&parents, parent).contains(&class) {
            return Err(Diagnostic::error(format!(
                "the classes form a cycle: `{parent}` is already a kind of `{class}`"
            )));
        }
        parents.entry(class).or_default().push(parent);
        Ok(())
    })?;
    Ok(parents.keys().map(|class| (*class, lineage(&parents, *class))).collect())
}

fn is_plain(fact: &Term) -> bool {
    !(fact.args().is_empty() || fact.is_negated() || fact.is_in_namespace())
}

fn facts_in(file: &SourceFile) -> Result<Vec<Term>, Diagnostic> {
    let mut reader = Reader::new(&file.name, &file.text, DEFAULT_NESTING_LIMIT);
    let mut items = Vec::new();
    while let (place, Some(item)) = (reader.next_place(), reader.next(&Scope::default())) {
        items.push(match item {
            Item::Belief(fact) if is_plain(&fact) => Ok(fact.at(Some(place))),
            Item::Belief(fact) => Err(not_a_fact(&fact).at(place)),
            _ => Err(Diagnostic::error("an ontology holds only facts").at(place)),
        });
    }
    match reader.finish().find(Diagnostic::is_error) {
        Some(error) => Err(error),
        None => items.into_iter().collect(),
    }
}

/// The facts of a Turtle file. What is left out is logged.
fn facts_in_turtle(file: &SourceFile, files: &Files) -> Result<Vec<Term>, Diagnostic> {
    let (facts, warning) = turtle::translate(file)?;
    if let Some(warning) = warning.filter(|_| files.is_first_remark_on(file)) {
        tracing::warn!("{warning}");
    }
    Ok(facts)
}

/// The facts of a file in either language, with those of the Turtle files that it imports.
fn all_facts(file: &SourceFile, files: &Files) -> Result<Vec<Term>, Diagnostic> {
    let extension = path::stem_and_extension(&file.name).1.to_lowercase();
    let is_rdf = ["ttl", "turtle", "nt", "n3", "owl", "rdf", "rdfs"].contains(&&*extension);
    if is_rdf {
        return facts_in_turtle(file, files);
    }
    let mut facts = Vec::new();
    for fact in facts_in(file)? {
        match (fact.functor().map(Symbol::as_str), fact.args()) {
            (Some("import"), [name]) => {
                let found = files.find(&name.text(), Some(&file.name));
                let found = found.map_err(|error| error.at(fact.place()))?;
                facts.extend(facts_in_turtle(&found, files)?);
            }
            _ => facts.push(fact),
        }
    }
    Ok(facts)
}

impl Ontology {
    /// Reads a file. The `agents` that it does not mention become instances too.
    pub(in crate::environment) fn read(
        file: &SourceFile,
        files: &Files,
        agents: &[Symbol],
    ) -> Result<Ontology, Diagnostic> {
        let facts = &all_facts(file, files)?;
        let (mut ontology, agents) = (Ontology::default(), IndexSet::from_iter(agents.to_vec()));
        Arc::make_mut(&mut ontology.schema).classes = taxonomy(facts)?;
        each(facts, &mut |functor, args, fact| match (functor, args) {
            ("instance", [instance, class]) => {
                ontology.declare_instance(name(instance)?, name(class)?, &agents)
            }
            ("relation", [relation, from, to]) => {
                ontology.declare_relation(name(relation)?, from, to, fact)
            }
            ("task", [task, slots]) => ontology.declare_task(name(task)?, slots),
            _ => Ok(()),
        })?;
        agents.iter().try_for_each(|agent| ontology.add_agent(*agent))?;
        each(facts, &mut |functor, args, _| match (functor, args) {
            ("property", [subject, property, value]) => {
                ontology.declare_property(name(subject)?, name(property)?, value)
            }
            ("related", [relation, from, to]) => {
                ontology.relate(name(relation)?, name(from)?, name(to)?)
            }
            _ => Ok(()),
        })?;
        Ok(ontology)
    }

    fn class_named(&self, term: &Term) -> Result<Symbol, Diagnostic> {
        let class = name(term)?;
        self.lineage(class).map(|_| class)
    }

    fn declare_instance(
        &mut self,
        name: Symbol,
        class: Symbol,
        agents: &IndexSet<Symbol>,
    ) -> Result<(), Diagnostic> {
        self.add_instance(name, class)?;
        if agents.contains(&name) && !self.is_a(name, AGENT) {
            let message = format!("`{name}` is an agent, and `{class}` is not a class of agents");
            return Err(Diagnostic::error(message).help(format!("add `class({class}, agent).`")));
        }
        Ok(())
    }

    fn declare_property(
        &mut self,
        subject: Symbol,
        name: Symbol,
        value: &Term,
    ) -> Result<(), Diagnostic> {
        if self.properties.get(&subject).is_some_and(|own| own.contains_key(&name)) {
            let message = format!("the `{name}` of `{subject}` is declared twice");
            return Err(
                Diagnostic::error(message).help("a property has one value, which may be a list")
            );
        }
        self.set_property(subject, name, value.clone())
    }

    fn declare_relation(
        &mut self,
        relation: Symbol,
        from: &Term,
        to: &Term,
        fact: &Term,
    ) -> Result<(), Diagnostic> {
        let (from, to) = (self.class_named(from)?, self.class_named(to)?);
        let symmetric = !fact.annotations().is_empty();
        if fact.annotations().to_vec().iter().any(|annotation| annotation.text() != "symmetric") {
            return Err(Diagnostic::error("the only annotation of a relation is `symmetric`"));
        }
        if symmetric && from != to {
            return Err(Diagnostic::error("a symmetric relation needs one class at both ends"));
        }
        let relations = &mut Arc::make_mut(&mut self.schema).relations;
        match relations.insert(relation, Relation { from, to, symmetric }) {
            Some(_) => Err(Diagnostic::error(format!("`{relation}` is declared twice"))),
            None => Ok(()),
        }
    }

    fn declare_task(&mut self, task: Symbol, slots: &Term) -> Result<(), Diagnostic> {
        let malformed = |found| {
            Diagnostic::error(format!("expected [slot(Name, Class), ...], found `{found}`"))
        };
        if !slots.is_list() {
            return Err(malformed(slots));
        }
        let typed =
            slots.items().map(|slot| match (slot.functor().map(Symbol::as_str), slot.args()) {
                (Some("slot"), [slot, class]) => Ok((name(slot)?, self.class_named(class)?)),
                _ => Err(malformed(slot)),
            });
        let typed = typed.collect::<Result<_, _>>()?;
        match Arc::make_mut(&mut self.schema).tasks.insert(task, typed) {
            Some(_) => Err(Diagnostic::error(format!("`{task}` is declared twice"))),
            None => Ok(()),
        }
    }
}
