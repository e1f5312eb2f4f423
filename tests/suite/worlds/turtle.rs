//! Ontologies in Turtle.

use tertulia::Random;

use super::{assert_ends, run_in};
use crate::support::Run;

const CAFE: &str = r#"@prefix : <http://example.org/cafe#> .
@prefix other: <http://example.org/other/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Person a owl:Class . :SeatingPlace a rdfs:Class ; rdfs:label "Seat" .
:Table rdfs:subClassOf :SeatingPlace, [ owl:onProperty :seats ; owl:hasValue 4 ] .
:Table owl:disjointWith :Person .
:SeatingPlace rdfs:subClassOf :Table .
:sitsAt a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :SeatingPlace .
:knows a owl:SymmetricProperty, owl:TransitiveProperty .
:t1 a :Table, :Antique ; :tag "oak", "round"@en ; :isFree "true"^^xsd:boolean .
:Ana :sitsAt :t1 ; :knows other:Ana .
"#;

fn in_cafe(turtle: &str, extra: &str, body: &str) -> Run {
    let source = format!(
        "!go. +!go <- {body}. +!show(X, Fact) <- .findall(X, .ontology(Fact), All); .print(All)."
    );
    let terms = format!("import(\"cafe.ttl\"). {extra}");
    let name = if extra.is_empty() { "cafe.ttl" } else { "terms.asl" };
    let files = [("a.asl", &*source), ("cafe.ttl", turtle), ("terms.asl", &terms)];
    run_in(&format!("kind = 'ontology'\nontology = '{name}'"), &files)
}

#[test]
fn classes_instances_properties_and_relations_become_ours() {
    let body = "!show(X, instance(X, seating_place)); !show(X, instance(X, antique));
        !show(X, instance(ana, X)); !show([N, V], property(t1, N, V));
        !show([R, A, B], relation(R, A, B)); !show(X, related(knows, ana_2, X))";
    let expected = [
        "[t1]",
        "[t1]",
        "[person,thing]",
        r#"[[is_free,true],[tag,["oak","round"]],[seats,4]]"#,
        "[[sits_at,person,seating_place],[knows,thing,thing]]",
        "[ana]",
    ];
    assert_eq!(in_cafe(CAFE, "", body).said(), expected);
}

#[test]
fn what_is_left_out_is_listed_once() {
    let run = in_cafe(CAFE, "", "true");
    for note in [
        "ignored `owl:disjointWith`: line 8",
        "ignored `rdfs:subClassOf` that closes a cycle: line 9",
        "ignored `owl:TransitiveProperty`: line 11",
        "<http://example.org/other/Ana> is called `ana_2`",
    ] {
        assert_eq!(run.stderr.matches(note).count(), 1, "{note}: {}", run.stderr);
    }
}

#[test]
fn an_imported_ontology_can_be_added_to() {
    let extra = "class(person, agent). instance(a, person). related(sits_at, a, t1).";
    assert_eq!(in_cafe(CAFE, extra, "!show(X, related(sits_at, X, t1))").said(), ["[a,ana]"]);
}

#[test]
fn broken_turtle_is_an_error_with_its_place() {
    let run = in_cafe(&CAFE.replace(":Ana :sitsAt", ":Ana cafe:sitsAt"), "class(x).", "true");
    for part in ["not valid Turtle", "cafe.ttl:13:6", ":Ana cafe:sitsAt"] {
        assert_ends(&run, 2, part);
    }
    assert_ends(&in_cafe(":a :b", "", "true"), 2, "not valid Turtle");
    assert_ends(&in_cafe("<?xml version='1.0'?>", "", "true"), 2, "is XML");
}

/// RDF has no rules against using one name in several ways.
#[test]
fn any_graph_loads() {
    let nodes = [":c", ":b", ":C", ":p", ":q", "_:x", ":Thing", ":Agent", ":1", "owl:Thing"];
    let predicates = [
        ":p",
        ":q",
        "a",
        "a",
        "rdfs:subClassOf",
        "rdfs:domain",
        "rdfs:range",
        "owl:equivalentClass",
        "owl:intersectionOf",
    ];
    let values = ["1", "(:c :b)", "owl:Class", "owl:SymmetricProperty", "owl:DatatypeProperty"];
    let objects = [&nodes[..], &values].concat();
    let prefixes: String = CAFE.split_inclusive('\n').take(5).collect();
    for seed in 0..60 {
        let (mut random, mut text) = (Random::new(seed, "graphs"), prefixes.clone());
        for _ in 0..25 {
            let words = [&nodes[..], &predicates, &objects].map(|it| it[random.below(it.len())]);
            text += &format!("{} .\n", words.join(" "));
        }
        let run = in_cafe(&text, "", "true");
        assert_eq!(run.status, 0, "{text}\n{}", run.stderr);
    }
}

#[test]
fn a_property_whose_possible_ranges_include_a_class_is_a_relation() {
    let turtle = "@prefix s: <https://schema.org/> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        s:Person a rdfs:Class . s:Text a s:DataType, rdfs:Class . s:URL rdfs:subClassOf s:Text .
        s:knows s:rangeIncludes s:Person . s:url s:rangeIncludes s:URL .";
    assert_eq!(in_cafe(turtle, "", "!show(R, relation(R, _, _))").said(), ["[knows]"]);
}
