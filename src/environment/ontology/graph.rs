//! The triples of a Turtle file, and AgentSpeak names for its IRIs.

use indexmap::{IndexMap, IndexSet};
use oxrdf::{Literal, Term as Node};
use oxttl::TurtleParser;

use crate::diagnostic::{Diagnostic, Place, Span};
use crate::source::SourceFile;
use crate::term::{Symbol, Term};

/// The W3C's vocabularies. Their IRIs are shortened, so that code can say `owl:Class`.
const STANDARD: [(&str, &str); 4] = [
    ("rdf:", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs:", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl:", "http://www.w3.org/2002/07/owl#"),
    ("xsd:", "http://www.w3.org/2001/XMLSchema#"),
];

/// What relative IRIs are resolved against if the file gives no base.
const BASE: &str = "file:///ontology/";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    Iri(String),
    /// The parser makes up these labels at random, so nothing may depend on their text.
    Blank(String),
    Value(Term),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Triple {
    pub subject: Resource,
    pub predicate: String,
    pub object: Resource,
}

pub(super) struct Graph {
    /// In the order of the file, each with the line on which it ends.
    pub triples: IndexMap<Triple, u32>,
    by_subject: IndexMap<Resource, Vec<usize>>,
}

fn shortened(iri: &str) -> String {
    let short =
        |(prefix, full): &(&str, &str)| Some(format!("{prefix}{}", iri.strip_prefix(full)?));
    STANDARD.iter().find_map(short).unwrap_or_else(|| iri.to_owned())
}

pub(super) fn is_standard(iri: &str) -> bool {
    STANDARD.iter().any(|(prefix, _)| iri.starts_with(prefix))
}

/// An IRI's namespace and local name.
pub(super) fn split(iri: &str) -> (&str, &str) {
    let iri = iri.trim_end_matches(['/', '#']);
    iri.split_at(iri.rfind(['#', '/']).or_else(|| iri.rfind(':')).map_or(0, |at| at + 1))
}

fn value(literal: &Literal) -> Term {
    let (kind, text) = (shortened(literal.datatype().as_str()), literal.value());
    let kind = kind.strip_prefix("xsd:").unwrap_or_default().to_lowercase();
    let numeric = ["integer", "int", "long", "short", "byte", "decimal", "double", "float"];
    let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    match (number, text.trim()) {
        (_, "true" | "1") if kind == "boolean" => Term::atom("true"),
        (_, "false" | "0") if kind == "boolean" => Term::atom("false"),
        (Some(number), _) if numeric.iter().any(|it| kind.ends_with(it)) => Term::Number(number),
        _ => Term::string(text),
    }
}

fn resource(node: Node) -> Resource {
    match node {
        Node::NamedNode(iri) => Resource::Iri(shortened(iri.as_str())),
        Node::BlankNode(label) => Resource::Blank(label.into_string()),
        Node::Literal(literal) => Resource::Value(value(&literal)),
    }
}

pub(super) fn place(file: &SourceFile, line: u32, column: u32, length: u32) -> Place {
    Span { file: file.name.clone(), line, column, length }.into()
}

impl Resource {
    pub(super) fn iri(&self) -> Option<&str> {
        match self {
            Resource::Iri(iri) => Some(iri),
            _ => None,
        }
    }
}

impl Graph {
    pub(super) fn read(file: &SourceFile) -> Result<Graph, Diagnostic> {
        if ["<?xml", "<rdf:RDF"].iter().any(|start| file.text.trim_start().starts_with(start)) {
            return Err(Diagnostic::error(format!("`{}` is XML, and not Turtle", file.name))
                .help("save the ontology in Turtle syntax"));
        }
        let parser = TurtleParser::new().with_base_iri(BASE).expect("the base is an IRI");
        let (mut parser, mut triples) = (parser.low_level(), IndexMap::new());
        // Triples have no positions, so the text goes in line by line.
        let mut lines = file.text.split_inclusive('\n');
        let mut number = 0;
        while !parser.is_end() {
            match lines.next() {
                Some(line) => {
                    parser.extend_from_slice(line.as_bytes());
                    number += 1;
                }
                None => parser.end(),
            }
            while let Some(parsed) = parser.parse_next() {
                let triple = parsed.map_err(|error| {
                    let (start, end) = (error.location().start, error.location().end);
                    let length = end.offset.saturating_sub(start.offset).clamp(1, 80) as u32;
                    let at = place(file, start.line as u32 + 1, start.column as u32 + 1, length);
                    Diagnostic::error(format!("this is not valid Turtle: {}", error.message()))
                        .at(at)
                })?;
                let (subject, object) = (resource(triple.subject.into()), resource(triple.object));
                let predicate = shortened(triple.predicate.as_str());
                triples.entry(Triple { subject, predicate, object }).or_insert(number);
            }
        }
        let mut by_subject: IndexMap<Resource, Vec<usize>> = IndexMap::new();
        for (at, triple) in triples.keys().enumerate() {
            by_subject.entry(triple.subject.clone()).or_default().push(at);
        }
        Ok(Graph { triples, by_subject })
    }

    pub(super) fn objects<'a>(
        &'a self,
        subject: &Resource,
        predicate: &'a str,
    ) -> impl Iterator<Item = &'a Resource> + use<'a> {
        let own = self.by_subject.get(subject).into_iter().flatten();
        let own = own.filter_map(|at| Some(self.triples.get_index(*at)?.0));
        own.filter(move |it| it.predicate == predicate).map(|it| &it.object)
    }

    /// The members of an RDF list. One that goes round in a circle ends where it repeats.
    pub(super) fn members<'a>(&'a self, mut list: &'a Resource) -> Vec<&'a Resource> {
        let (mut seen, mut members) = (IndexSet::new(), Vec::new());
        while seen.insert(list) {
            members.extend(self.objects(list, "rdf:first").next());
            list = self.objects(list, "rdf:rest").next().unwrap_or(list);
        }
        members
    }
}

/// Gives each IRI an atom of its own.
#[derive(Default)]
pub(super) struct Names {
    atoms: IndexMap<String, Symbol>,
    taken: IndexSet<Symbol>,
    /// The IRIs whose usual name another had taken, with the names that they got.
    pub renamed: Vec<(String, Symbol)>,
}

/// `hasURLPrefix` becomes `has_url_prefix`.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut words = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|it| letters[it]), letters.get(at + 1));
        let is_new_word = before.is_some_and(|it| !it.is_uppercase())
            || after.is_some_and(|it| it.is_lowercase());
        if letter.is_uppercase() && is_new_word || !letter.is_alphanumeric() {
            words.push(' ');
        }
        words.extend(letter.to_lowercase().filter(|it| it.is_alphanumeric()));
    }
    words.split_whitespace().collect::<Vec<_>>().join("_")
}

impl Names {
    pub(super) fn of(&mut self, iri: &str) -> Symbol {
        if let Some(atom) = self.atoms.get(iri) {
            return *atom;
        }
        let mut usual = snake_case(split(iri).1);
        if !usual.parse::<Term>().is_ok_and(|term| term.as_atom().is_some()) {
            usual.insert_str(0, "n_");
        }
        let atom = self.fresh(&usual);
        if atom.as_str() != usual {
            self.renamed.push((iri.to_owned(), atom));
        }
        self.atoms.insert(iri.to_owned(), atom);
        atom
    }

    /// This name, with a number if it is taken.
    pub(super) fn fresh(&mut self, name: &str) -> Symbol {
        let (mut atom, mut number) = (Symbol::new(name), 1);
        while !self.taken.insert(atom) {
            number += 1;
            atom = Symbol::new(&format!("{name}_{number}"));
        }
        atom
    }
}
