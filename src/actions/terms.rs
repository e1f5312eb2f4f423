//! The types of terms, their annotations, and copies of them.

use super::arguments::Outcome;
use crate::agent::{Action, Call, Collection};
use crate::logic::Fault;
use crate::term::{Contents, Form, PlanParts, Term};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".atom",
        &["(Term)"],
        1..=1,
        "The term is a name with no arguments, annotations or `~`.",
        |call| test(call, is_atom),
    ),
    Action::new(
        ".literal",
        &["(Term)"],
        1..=1,
        "The term could be a belief: an atom, or a structure that is not a list.",
        |call| test(call, is_literal),
    ),
    Action::new(
        ".structure",
        &["(Term)"],
        1..=1,
        "The term is a list, or a literal that is not an atom.",
        |call| test(call, is_structure),
    ),
    Action::new(".list", &["(Term)"], 1..=1, "The term is a list.", |call| {
        test(call, Term::is_list)
    }),
    Action::new(".string", &["(Term)"], 1..=1, "The term is a string.", |call| {
        test(call, |term| term.as_str().is_some())
    }),
    Action::new(".number", &["(Term)"], 1..=1, "The term is a number.", |call| {
        test(call, |term| term.as_number().is_some())
    }),
    Action::new(".ground", &["(Term)"], 1..=1, "The term holds no free variable.", |call| {
        test(call, Term::is_ground)
    }),
    Action::new(
        ".internal_action",
        &["(Term)"],
        1..=1,
        "The term is a call of an internal action.",
        |call| test(call, |term| matches!(term.form(), Some(Form::Action | Form::Function(_)))),
    ),
    Action::new(
        ".type",
        &["(Term, Type)"],
        2..=2,
        "Each type that the term has, in this order: `number`, `atom`, `literal`, `string`, \
         `list`, `set`, `map`, `structure`, `rule`, `plan`, `queue`, `ground`, `free`.",
        types,
    )
    .backtracking(),
    Action::new(
        ".add_annot",
        &["(Literal, Annotation, Result)"],
        3..=3,
        "Adds an annotation to a literal, or to each literal in a list.",
        add_annotation,
    ),
    Action::new(
        ".add_nested_source",
        &["(Literal, Source, Result)"],
        3..=3,
        "Adds `source(Source)` to a literal, or to each in a list, and moves the old sources \
         inside it.",
        add_nested_source,
    ),
    Action::new(
        ".remove_source_annot",
        &["(Literal, Result)"],
        2..=2,
        "Removes the sources from a literal or a plan's label, or from each in a list.",
        remove_sources,
    ),
    Action::new(".copy_term", &["(Term, Copy)"], 2..=2, "The term with fresh variables.", copy),
    Action::new(".rename_apart", &["(Term, Copy)"], 2..=2, "Another name for `.copy_term`.", copy),
];

fn test(call: &Call, holds: fn(&Term) -> bool) -> Outcome {
    Ok(holds(&call.args[0]).into())
}

fn is_atom(term: &Term) -> bool {
    let bare = term.args().is_empty() && term.annotations().is_empty() && !term.is_negated();
    is_literal(term) && bare && !term.is_empty_body()
}

fn is_literal(term: &Term) -> bool {
    match term.form() {
        None | Some(Form::Handle | Form::Collection) => false,
        Some(Form::Open) => !term.args()[1].is_variable(),
        Some(_) => true,
    }
}

fn is_structure(term: &Term) -> bool {
    term.is_list() || (is_literal(term) && !is_atom(term))
}

fn types(call: &mut Call) -> Outcome {
    let term = &call.args[0];
    let collection = call.agent.collection(term).map(Collection::kind);
    let types = [
        ("number", term.as_number().is_some()),
        ("atom", is_atom(term)),
        ("literal", is_literal(term)),
        ("string", term.as_str().is_some()),
        ("list", term.is_list()),
        ("set", collection == Some("set")),
        ("map", collection == Some("map")),
        ("structure", is_structure(term)),
        ("rule", term.as_rule().is_some()),
        ("plan", term.is_body()),
        ("queue", collection == Some("queue")),
        ("ground", term.is_ground()),
        ("free", term.is_variable() || (term.form() == Some(Form::Open) && !is_literal(term))),
    ];
    call.one_of(1, types.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| Term::atom(name)))
}

/// Applies `change` to a term, or to every item of a list and of its nested lists.
fn map_through_lists(call: &Call, change: impl Fn(&Term) -> Term) -> Result<Term, Fault> {
    let mut visited = 0;
    let changed = call.args[0].replace(|term| {
        visited += 1;
        let descend = matches!(term, Term::Cons(_)) && call.check_size(visited / 2).is_ok();
        (!descend).then(|| change(term))
    });
    call.check_size(visited / 2).map(|()| changed)
}

fn map_literals(call: &mut Call, change: impl Fn(&Term) -> Term) -> Outcome {
    let changed =
        map_through_lists(
            call,
            |term| if term.is_literal() { change(term) } else { term.clone() },
        )?;
    call.give(2, changed)
}

fn add_annotation(call: &mut Call) -> Outcome {
    let annotation = &call.args[1];
    map_literals(call, |literal| literal.annotated(annotation.clone()))
}

fn add_nested_source(call: &mut Call) -> Outcome {
    let source = &call.args[1];
    map_literals(call, |literal| literal.with_nested_source(source.clone()))
}

pub(super) fn without_sources(literal: &Term) -> Term {
    if !literal.contents().has(Contents::ANNOTATION) {
        return literal.clone();
    }
    literal.with_annotations(literal.annotations().keeping(|item| !item.is_source()))
}

fn remove_sources(call: &mut Call) -> Outcome {
    let changed = map_through_lists(call, |term| match term.as_plan() {
        Some(plan) => {
            Term::plan(PlanParts { label: plan.label.as_ref().map(without_sources), ..plan })
        }
        None => without_sources(term),
    })?;
    call.give(1, changed)
}

fn copy(call: &mut Call) -> Outcome {
    let copy = call.bindings.import(&call.args[0].renumbered());
    call.give(1, copy)
}
