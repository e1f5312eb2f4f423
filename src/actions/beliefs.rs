//! Querying and updating the belief base, and its namespaces.

use super::arguments::Outcome;
use super::terms::without_sources;
use crate::agent::{Action, Call};
use crate::logic::{Answer, Base, End, Fault};
use crate::term::{Annotations, Form, Head, Predicate, Symbol, Term, TriggerKind, VarSlot, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".findall",
        &["(Template, Query, List)"],
        3..=3,
        "The template as each answer of the query binds it, in order.",
        solved,
    ),
    Action::new(
        ".setof",
        &["(Template, Query, List)"],
        3..=3,
        "Like `.findall`, but sorted and without duplicates.",
        solved,
    ),
    Action::new(
        ".count",
        &["(Query, Number)"],
        2..=2,
        "How many answers the query has. `.count(Query)` is also a function.",
        solved,
    ),
    Action::new(
        ".eval",
        &["(Truth, Formula)"],
        2..=2,
        "`true` or `false`, as the formula holds or not. Binds nothing else.",
        solved,
    ),
    Action::new(
        ".belief",
        &["(Literal)"],
        1..=1,
        "Each belief that matches, leaving rules out.",
        solved,
    )
    .backtracking(),
    Action::new(
        ".relevant_rules",
        &["(Literal, Rules)"],
        2..=2,
        "The rules whose heads match, without their sources.",
        relevant_rules,
    ),
    Action::new(
        ".asserta",
        &["(Belief)", "({ Head :- Body })"],
        1..=1,
        "Adds a belief or rule before the others. The event starts a new intention.",
        |call| assert(call, End::Front),
    ),
    Action::new(
        ".assertz",
        &["(Belief)", "({ Head :- Body })"],
        1..=1,
        "Adds a belief or rule after the others. The event starts a new intention.",
        |call| assert(call, End::Back),
    ),
    Action::new(
        ".abolish",
        &["(Pattern)"],
        1..=1,
        "Removes every belief that matches, with all its sources, and raises the events. Rules \
         stay.",
        abolish,
    ),
    Action::new(
        ".namespace",
        &["(Namespace)"],
        1..=1,
        "Each namespace that has beliefs or properties, and `default`.",
        namespace,
    )
    .backtracking(),
    Action::new(
        ".namespace_set_prop",
        &["(Namespace, Key, Value)"],
        3..=3,
        "Sets a property of a namespace.",
        set_property,
    ),
    Action::new(
        ".namespace_get_prop",
        &["(Namespace, Key)", "(Namespace, Key, Value)", "(Namespace, Key, Value, Default)"],
        2..=4,
        "A property of a namespace, or each of them if `Key` is free.",
        get_property,
    )
    .backtracking(),
];

/// The query machine executes these actions itself, so that they can nest without limit.
fn solved(call: &mut Call) -> Outcome {
    Ok(Answer::Formula(Term::compound(call.name, call.args.iter().cloned())))
}

fn assert(call: &mut Call, end: End) -> Outcome {
    match call.args[0].renumbered() {
        rule if rule.as_rule().is_some() => call.agent.add_rule(&rule, end),
        fact if fact.is_literal() => call.agent.add_belief(fact.or_source(sym::SELF), end),
        _ => return Err(call.wrong(0, "a literal or a rule")),
    }
    Ok(Answer::Yes)
}

/// The pattern as one literal per matching predicate. There can be several if its name is a
/// variable.
fn spelled_out(call: &mut Call) -> Result<Vec<Term>, Fault> {
    let pattern = &call.args[0];
    if pattern.is_literal() {
        return Ok(vec![pattern.clone()]);
    }
    let bare = match (pattern.form(), pattern.args()) {
        (Some(Form::Open), [namespace, inner]) => {
            Term::open(namespace.clone(), pattern.is_negated(), inner.clone(), Annotations::None)
        }
        _ if pattern.is_variable() => pattern.clone(),
        _ => return Err(call.wrong(0, "a literal")),
    };
    let mut literals = Vec::new();
    for Predicate { namespace, functor, negated, arity } in call.agent.beliefs.predicates() {
        let blanks = (0..arity).map(|slot| Term::Variable(VarSlot(slot), sym::ANONYMOUS));
        let head = Head { namespace, negated, ..Head::plain(functor) };
        let general = call.bindings.import(&Term::build(head, blanks.collect(), Annotations::None));
        let mark = call.bindings.mark();
        if call.bindings.try_unify(&bare, &general)? {
            literals.push(
                call.bindings
                    .view(&general, Base::ZERO)
                    .with_annotations(pattern.annotations().clone()),
            );
        }
        call.bindings.undo(mark);
    }
    Ok(literals)
}

fn abolish(call: &mut Call) -> Outcome {
    for pattern in spelled_out(call)? {
        for removed in call.agent.beliefs.abolish(&pattern, call.bindings)? {
            call.agent.post(TriggerKind::Removed, removed, None);
        }
    }
    Ok(Answer::Yes)
}

fn relevant_rules(call: &mut Call) -> Outcome {
    let mut relevant = Vec::new();
    for pattern in spelled_out(call).map_err(Fault::into_ia_failed)? {
        let Some(predicate) = pattern.predicate() else { continue };
        let rules = call.agent.beliefs.of(&predicate).filter_map(|belief| belief.rule());
        for rule in rules.map(|rule| call.bindings.import(&rule.source)).collect::<Vec<_>>() {
            let Some((head, body)) = rule.as_rule() else { continue };
            if call.could_unify(&pattern, head)? {
                relevant.push(Term::rule(without_sources(head), body.clone(), rule.place()));
            }
        }
    }
    call.give(1, Term::list(relevant))
}

fn namespace(call: &mut Call) -> Outcome {
    if !call.args[0].is_variable() {
        name_at(call, 0)?;
    }
    let believed = call.agent.beliefs.predicates().into_iter().map(|predicate| predicate.namespace);
    let described = call.agent.cold().into_iter().flat_map(|cold| cold.namespaces.keys());
    let mut names: Vec<Symbol> = believed.chain(described.copied()).chain([sym::DEFAULT]).collect();
    names.sort();
    names.dedup();
    call.one_of(0, names.into_iter().map(Term::Atom))
}

fn name_at(call: &Call, index: usize) -> Result<Symbol, Fault> {
    call.args[index].as_atom().ok_or_else(|| call.wrong(index, "an atom"))
}

fn set_property(call: &mut Call) -> Outcome {
    let (namespace, key) = (name_at(call, 0)?, name_at(call, 1)?);
    let properties = call.agent.cold_mut().namespaces.entry(namespace).or_default();
    properties.insert(key, call.args[2].renumbered());
    Ok(Answer::Yes)
}

fn get_property(call: &mut Call) -> Outcome {
    let namespace = name_at(call, 0)?;
    let properties = call.agent.cold().and_then(|cold| cold.namespaces.get(&namespace));
    let properties = properties.cloned().unwrap_or_default();
    if let (Some(key), Some(default)) = (call.args[1].as_atom(), call.args.get(3))
        && !properties.contains_key(&key)
    {
        return call.give(2, default.clone());
    }
    let rows = properties.into_iter().map(|(key, value)| vec![key.into(), value]);
    call.each_row(1, rows)
}
