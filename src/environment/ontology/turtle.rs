//! OWL and RDFS in Turtle, as the facts of an ontology. What has no counterpart is listed.

use indexmap::{IndexMap, IndexSet};

use super::AGENT;
use super::graph::{Graph, Names, Resource, Triple, is_standard, place, split};
use super::read::{Parents, lineage};
use crate::diagnostic::{Diagnostic, Place};
use crate::source::SourceFile;
use crate::term::{Symbol, Term};

/// The class of everything.
const THING: &str = "owl:Thing";

const CLASSES: [&str; 2] = ["owl:Class", "rdfs:Class"];
/// The types of a property that say its values are resources.
const RELATIONS: [&str; 7] = [
    "owl:ObjectProperty",
    "owl:SymmetricProperty",
    "owl:TransitiveProperty",
    "owl:AsymmetricProperty",
    "owl:ReflexiveProperty",
    "owl:IrreflexiveProperty",
    "owl:InverseFunctionalProperty",
];
const OTHER_PROPERTIES: [&str; 4] =
    ["rdf:Property", "owl:DatatypeProperty", "owl:AnnotationProperty", "owl:FunctionalProperty"];
/// The standard predicates that are ordinary properties of an instance.
const DESCRIPTIONS: [&str; 3] = ["rdfs:label", "rdfs:comment", "rdf:value"];
const ANNOTATIONS: &str = "labels and other notes on classes, properties and the ontology";
const MOST_NAMED: usize = 5;

/// What an IRI stands for. One that is used in several ways counts as the first of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Class,
    Relation,
    Property,
    /// The ontology itself, or a datatype.
    Other,
}

struct Translation<'a> {
    graph: &'a Graph,
    file: &'a SourceFile,
    roles: IndexMap<&'a str, Role>,
    /// Those that are declared, and any other predicate that links two instances.
    relations: IndexSet<&'a str>,
    /// Classes and instances cannot share a name, nor can two properties or relations.
    things: Names,
    predicates: Names,
    parents: Parents,
    /// Each instance's classes, with the line that first mentions it.
    instances: IndexMap<Symbol, (IndexSet<Symbol>, u32)>,
    values: IndexMap<(Symbol, Symbol), (Vec<Term>, u32)>,
    facts: Vec<Term>,
    /// The lines of the statements that were left out, by kind.
    ignored: IndexMap<String, Vec<u32>>,
}

/// The facts, and a warning if anything was left out or renamed.
pub(super) fn translate(file: &SourceFile) -> Result<(Vec<Term>, Option<Diagnostic>), Diagnostic> {
    let graph = &Graph::read(file)?;
    let (things, predicates, parents, instances, values, facts, ignored) = Default::default();
    let roles = roles(graph);
    let relations = roles.iter().filter(|it| *it.1 == Role::Relation).map(|it| *it.0).collect();
    let mut it = Translation {
        graph,
        file,
        roles,
        relations,
        things,
        predicates,
        parents,
        instances,
        values,
        facts,
        ignored,
    };
    it.class(THING);
    for (iri, _) in it.roles.clone().into_iter().filter(|(_, role)| *role == Role::Class) {
        it.class(iri);
    }
    if !it.parents.contains_key(&Symbol::new(AGENT)) {
        let agent = it.things.fresh(AGENT);
        it.parents.insert(agent, Vec::new());
    }
    let mentioned: IndexSet<&Resource> = graph.triples.keys().map(|it| &it.object).collect();
    for (triple, line) in &graph.triples {
        // A blank node that is an object is part of the statement that mentions it.
        let is_part = triple.subject.iri().is_none() && mentioned.contains(&triple.subject);
        if !is_part && let Err(kind) = it.state(triple, *line) {
            it.ignored.entry(kind).or_default().push(*line);
        }
    }
    it.finish();
    let warning = it.warning();
    Ok((it.facts, warning))
}

fn is_datatype(iri: &str) -> bool {
    is_standard(iri) && !matches!(iri, THING | "rdfs:Resource")
}

/// schema.org's `Text`, `Number` and the like, and their direct subclasses.
fn is_schema_datatype(graph: &Graph, class: &Resource) -> bool {
    let mut classes = std::iter::once(class).chain(graph.objects(class, "rdfs:subClassOf"));
    let is_datatype = |kind: &Resource| kind.iri().is_some_and(|iri| split(iri).1 == "DataType");
    classes.any(|class| graph.objects(class, "rdf:type").any(is_datatype))
}

fn roles(graph: &Graph) -> IndexMap<&str, Role> {
    let mut roles = IndexMap::new();
    let mut note = |iri, role: Role| {
        if let Some(iri) = Option::filter(iri, |iri: &&str| !is_standard(iri)) {
            let known = roles.entry(iri).or_insert(role);
            *known = role.min(*known);
        }
    };
    let has_type =
        |resource, kind| graph.objects(resource, "rdf:type").any(|it| it.iri() == Some(kind));
    let takes_values =
        |it| has_type(it, "owl:DatatypeProperty") || has_type(it, "owl:AnnotationProperty");
    for Triple { subject, predicate, object } in graph.triples.keys() {
        let (own, other) = (subject.iri(), object.iri());
        match (predicate.as_str(), other.unwrap_or_default()) {
            ("rdf:type", kind) if CLASSES.contains(&kind) => note(own, Role::Class),
            ("rdf:type", kind) if RELATIONS.contains(&kind) && !takes_values(subject) => {
                note(own, Role::Relation);
            }
            ("rdf:type", kind) if OTHER_PROPERTIES.contains(&kind) => note(own, Role::Property),
            ("rdf:type", "owl:Ontology" | "rdfs:Datatype") => note(own, Role::Other),
            ("rdf:type", _) => note(other, Role::Class),
            ("rdfs:subClassOf", _) => [own, other].into_iter().for_each(|it| note(it, Role::Class)),
            ("rdfs:range", range)
                if !is_datatype(range)
                    && !takes_values(subject)
                    && !has_type(object, "rdfs:Datatype") =>
            {
                note(own, Role::Relation);
                note(other, Role::Class);
            }
            // schema.org names possible ranges, which constrain nothing.
            (name, _) if split(name).1 == "rangeIncludes" && !is_schema_datatype(graph, object) => {
                note(own, Role::Relation);
            }
            ("rdfs:domain", _) => {
                note(own, Role::Property);
                note(other, Role::Class);
            }
            ("rdfs:range" | "rdfs:subPropertyOf", _) => note(own, Role::Property),
            _ => {}
        }
    }
    roles
}

impl<'a> Translation<'a> {
    fn at(&self, line: u32) -> Option<Place> {
        Some(place(self.file, line, 1, 1))
    }

    fn role(&self, iri: &str) -> Option<Role> {
        self.roles.get(iri).copied()
    }

    fn class(&mut self, iri: &str) -> Symbol {
        let name = self.things.of(if iri == "rdfs:Resource" { THING } else { iri });
        self.parents.entry(name).or_default();
        name
    }

    /// The class that a resource names, if it can name one of ours.
    fn class_in(&mut self, resource: &Resource) -> Option<Symbol> {
        let iri = resource.iri().filter(|iri| !is_datatype(iri))?;
        let role = *self.roles.get(iri).unwrap_or(&Role::Other);
        (role == Role::Class || is_standard(iri)).then(|| self.class(iri))
    }

    fn instance(&mut self, iri: &str, classes: Vec<Symbol>, line: u32) -> Symbol {
        let name = self.things.of(iri);
        self.instances.entry(name).or_insert((IndexSet::new(), line)).0.extend(classes);
        name
    }

    /// The named classes that are a predicate's `rdfs:domain` or `rdfs:range`.
    fn ends(&mut self, predicate: &str, end: &'static str) -> Vec<Symbol> {
        let ends = self.graph.objects(&Resource::Iri(predicate.to_owned()), end);
        ends.filter_map(|class| self.class_in(class)).collect()
    }

    fn set(&mut self, subject: Symbol, predicate: &str, value: &Term, line: u32) {
        let key = (subject, self.predicates.of(predicate));
        self.values.entry(key).or_insert((Vec::new(), line)).0.push(value.clone());
    }

    /// Translates one triple, or says what kind of statement it is.
    fn state(&mut self, triple: &'a Triple, line: u32) -> Result<(), String> {
        let Triple { subject, predicate, object } = triple;
        let kind = || match (predicate.as_str(), object.iri()) {
            ("rdf:type", Some(kind)) if is_standard(kind) => format!("`{kind}`"),
            (_, _) if is_standard(predicate) => format!("`{predicate}`"),
            _ => format!("`{}`", split(predicate).1),
        };
        let Some(iri) = subject.iri() else { return Err(format!("{} of a blank node", kind())) };
        let other = object.iri().unwrap_or_default();
        match (self.role(iri), predicate.as_str(), object) {
            (_, "rdf:type", _) if CLASSES.contains(&other) => {}
            (Some(Role::Other), "rdf:type", _) if is_standard(other) => {}
            (Some(Role::Relation), "rdf:type", _) if RELATIONS[..2].contains(&other) => {}
            (Some(_), "rdf:type", _) if OTHER_PROPERTIES[..3].contains(&other) => {}
            _ if is_standard(iri) => return Err(kind()),
            (Some(Role::Class), "rdfs:subClassOf", _) => {
                let class = self.class(iri);
                self.derive(class, object, line).map_err(|what| format!("{} {what}", kind()))?;
            }
            (Some(Role::Class), "owl:equivalentClass", Resource::Blank(_)) => {
                // A class is a kind of each part of its definition. The converse is lost.
                let class = self.class(iri);
                return self.derive(class, object, line).and(Err("")).map_err(|_| kind());
            }
            (Some(Role::Class), _, Resource::Value(value)) if self.is_data(predicate, iri) => {
                let class = self.class(iri);
                self.set(class, predicate, value, line);
            }
            (Some(Role::Relation | Role::Property), "rdfs:domain" | "rdfs:range", _) => {
                object.iri().ok_or_else(|| format!("{} with a class expression", kind()))?;
            }
            (Some(Role::Other), ..) if predicate != "owl:imports" => return Err(ANNOTATIONS.into()),
            (Some(_), _, Resource::Value(_)) => return Err(ANNOTATIONS.into()),
            (Some(_), ..) => return Err(kind()),
            (None, "rdf:type", _) => {
                let class = self.class_in(object);
                if class.is_none() && other != "owl:NamedIndividual" {
                    return Err(kind());
                }
                self.instance(iri, Vec::from_iter(class), line);
            }
            (None, _, Resource::Value(value)) => {
                if is_standard(predicate) && !DESCRIPTIONS.contains(&predicate.as_str()) {
                    return Err(kind());
                }
                let classes = self.ends(predicate, "rdfs:domain");
                let instance = self.instance(iri, classes, line);
                self.set(instance, predicate, value, line);
            }
            (None, _, Resource::Blank(_)) => return Err(format!("{} to a blank node", kind())),
            (None, ..)
                if is_standard(predicate) || is_standard(other) || self.role(other).is_some() =>
            {
                return Err(kind());
            }
            (None, ..) => {
                self.relations.insert(predicate);
                let [from, to] = [(iri, "rdfs:domain"), (other, "rdfs:range")].map(|(iri, end)| {
                    let classes = self.ends(predicate, end);
                    self.instance(iri, classes, line)
                });
                let parts = [self.predicates.of(predicate), from, to].map(Term::from);
                self.facts.push(Term::compound("related", parts).at(self.at(line)));
            }
        }
        Ok(())
    }

    /// Whether a value of a class is meant for its instances, unlike a label or a definition.
    fn is_data(&self, predicate: &str, class: &str) -> bool {
        let mut types = self.graph.objects(&Resource::Iri(predicate.to_owned()), "rdf:type");
        match types.find(|it| it.iri() != Some("rdf:Property")) {
            Some(kind) => kind.iri() != Some("owl:AnnotationProperty"),
            None => split(predicate).0 == split(class).0,
        }
    }

    /// Makes a class a kind of a named class, of those in an intersection, or of the things that
    /// have some value. An error says what was left out.
    fn derive(
        &mut self,
        class: Symbol,
        parent: &'a Resource,
        line: u32,
    ) -> Result<(), &'static str> {
        let graph = self.graph;
        let parts =
            graph.objects(parent, "owl:intersectionOf").next().filter(|_| parent.iri().is_none());
        let mut outcome = Ok(());
        for part in parts.map_or_else(|| vec![parent], |list| graph.members(list)) {
            let property = graph.objects(part, "owl:onProperty").find_map(Resource::iri);
            match (self.class_in(part), property, graph.objects(part, "owl:hasValue").next()) {
                (Some(parent), ..) if parent == class => {}
                (Some(parent), ..) if lineage(&self.parents, parent).contains(&class) => {
                    outcome = Err("that closes a cycle");
                }
                (Some(parent), ..) => self.parents[&class].push(parent),
                (_, Some(name), Some(Resource::Value(value))) => self.set(class, name, value, line),
                _ if part.iri().is_some() => outcome = Err("to something that is not a class"),
                _ => outcome = Err("with a restriction or a class expression"),
            }
        }
        outcome
    }

    /// The one class of an instance. If it has several, a class is made that is a kind of each.
    fn sole_class(
        &mut self,
        classes: &IndexSet<Symbol>,
        made: &mut IndexMap<Vec<Symbol>, Symbol>,
    ) -> Symbol {
        let ancestors = classes.iter().flat_map(|it| lineage(&self.parents, *it).split_off(1));
        let ancestors: IndexSet<Symbol> = ancestors.collect();
        let mut lowest: Vec<Symbol> = classes.difference(&ancestors).copied().collect();
        lowest.sort();
        match lowest[..] {
            [] => self.class(THING),
            [only] => only,
            _ => *made.entry(lowest).or_insert_with_key(|lowest| {
                let names: Vec<&str> = lowest.iter().map(|it| it.as_str()).collect();
                let class = self.things.fresh(&names.join("_and_"));
                self.parents.insert(class, lowest.clone());
                class
            }),
        }
    }

    /// Adds the facts that depend on the whole file.
    fn finish(&mut self) {
        let thing = self.class(THING);
        for iri in std::mem::take(&mut self.relations) {
            let mut ends = ["rdfs:domain", "rdfs:range"]
                .map(|end| self.ends(iri, end).first().copied().unwrap_or(thing));
            let mut types = self.graph.objects(&Resource::Iri(iri.to_owned()), "rdf:type");
            let is_symmetric = types.any(|kind| kind.iri() == Some("owl:SymmetricProperty"));
            if is_symmetric && ends[0] != ends[1] {
                ends = [thing; 2];
            }
            let parts = [self.predicates.of(iri), ends[0], ends[1]].map(Term::from);
            let fact = Term::compound("relation", parts);
            self.facts.push(if is_symmetric {
                fact.annotated(Term::atom("symmetric"))
            } else {
                fact
            });
        }
        for (_, parents) in self.parents.iter_mut().filter(|it| *it.0 != thing) {
            parents.extend(parents.is_empty().then_some(thing));
        }
        let mut made = IndexMap::new();
        for (name, (classes, line)) in std::mem::take(&mut self.instances) {
            let parts = [name, self.sole_class(&classes, &mut made)].map(Term::from);
            self.facts.push(Term::compound("instance", parts).at(self.at(line)));
        }
        for (&class, parents) in &self.parents {
            self.facts.push(Term::compound("class", [class.into()]));
            let fact = |parent: &Symbol| Term::compound("class", [class, *parent].map(Term::from));
            self.facts.extend(parents.iter().map(fact));
        }
        for ((subject, name), (mut values, line)) in std::mem::take(&mut self.values) {
            let value = if values.len() == 1 { values.remove(0) } else { Term::list(values) };
            let fact = Term::compound("property", [subject.into(), name.into(), value]);
            self.facts.push(fact.at(self.at(line)));
        }
    }

    fn warning(&self) -> Option<Diagnostic> {
        let ignored = self.ignored.iter().map(|(kind, lines)| {
            let lines = std::collections::BTreeSet::from_iter(lines.iter().copied());
            let named: Vec<String> = lines.iter().take(MOST_NAMED).map(u32::to_string).collect();
            let more = match lines.len() - named.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let plural = if lines.len() == 1 { "" } else { "s" };
            format!("ignored {kind}: line{plural} {}{more}", named.join(", "))
        });
        let renamed = self.things.renamed.iter().chain(&self.predicates.renamed);
        let renamed = renamed.map(|(iri, name)| format!("<{iri}> is called `{name}`"));
        let notes: Vec<String> = ignored.chain(renamed).collect();
        let message = format!("not all of `{}` is kept as it is written", self.file.name);
        let is_needed = !notes.is_empty();
        is_needed.then(|| notes.into_iter().fold(Diagnostic::warning(message), Diagnostic::note))
    }
}
