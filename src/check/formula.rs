//! What the analyses need to know about particular internal actions.

use crate::term::{Form, Symbol, Term, sym};

pub(super) fn is_control(name: Symbol) -> bool {
    [sym::IF, sym::FOR, sym::WHILE, sym::FORK].contains(&name)
}

/// Whether the action only prints its arguments.
pub(super) fn is_print(name: Symbol) -> bool {
    matches!(name.as_str(), ".print" | ".println" | ".printf" | ".log")
}

/// Which argument of the call is a query.
pub(super) fn query_of(call: &Term) -> Option<usize> {
    let is_formula = |term: &Term| {
        use Form::{Action, And, Literal, Not, Or, Relation};
        matches!(term.form(), Some(Literal | Action | And | Or | Not | Relation(_)))
    };
    match (call.functor()?.as_str(), call.args()) {
        (".if" | ".foreach" | ".loop" | ".count" | ".belief", [_, ..]) => Some(0),
        (".wait", [condition, ..]) if is_formula(condition) => Some(0),
        (".findall" | ".setof" | ".min" | ".max", [_, _, _]) | (".eval", [_, _]) => Some(1),
        _ => None,
    }
}
