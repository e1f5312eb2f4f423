//! Arithmetic in the head of a rule, which is matched before the body gives its variables values.

use rustc_hash::FxHashSet;

use super::outline::{Name, Outline, Usage};
use crate::diagnostic::Diagnostic;
use crate::term::{Form, Relation, Term, VarSlot};

fn is_calculation(term: &Term) -> bool {
    term.form().is_some_and(Form::is_calculation)
}

/// `X = Y` computes nothing: the rule may be taking an expression apart.
fn is_alias(term: &Term) -> bool {
    term.form() == Some(Form::Relation(Relation::Unify))
        && term.args().iter().all(Term::is_variable)
}

/// The variables of a term, except in the parts that are `ignored`.
fn variables(term: &Term, ignored: fn(&Term) -> bool) -> impl Iterator<Item = VarSlot> {
    term.subterms(move |part| !part.is_ground() && !ignored(part)).filter_map(|part| match part {
        Term::Variable(number, _) => Some(*number),
        _ => None,
    })
}

/// Whether the predicate is asked, and always with a variable for this argument.
fn is_result(outline: &Outline, head: &Term, argument: usize) -> bool {
    let Some(name) = Name::of(head) else { return false };
    let is_asked = outline.queries.known.contains(&name)
        || matches!((name.functor.as_str(), argument), ("utility", 3) | ("pair_utility", 4));
    let queries = outline.uses.iter().filter(|it| it.usage == Usage::Query);
    let mut own = queries.filter(|it| Name::of(&it.term) == Some(name));
    is_asked && own.all(|it| it.term.args().get(argument).is_none_or(Term::is_variable))
}

/// The warning for a rule or a fact whose head calculates with a value that comes only later.
pub(super) fn check(outline: &Outline, clause: &Term) -> Option<Diagnostic> {
    let (head, body) = clause.as_rule().unwrap_or((clause, &Term::TRUE));
    head.subterms(|part| !part.is_ground()).find(|part| is_calculation(part))?;
    let mut unbound: FxHashSet<VarSlot> =
        variables(head, is_calculation).chain(variables(body, is_alias)).collect();
    // Arguments are matched from left to right.
    let mut pending: Vec<(usize, &Term)> = head.args().iter().enumerate().rev().collect();
    while let Some((argument, part)) = pending.pop() {
        if let Term::Variable(number, _) = part {
            unbound.remove(number);
        } else if !is_calculation(part) {
            pending.extend(part.children().rev().map(|child| (argument, child)));
        } else if let Some((_, name)) = part.variables().find(|it| unbound.contains(&it.0))
            && !is_result(outline, head, argument)
        {
            let sum = part.brief();
            let message = format!("`{sum}` in this head never matches a number in a query");
            return Some(
                Diagnostic::warning(message)
                    .at(part.place().or(clause.place()))
                    .note(format!("`{name}` has no value yet, so only a variable matches here"))
                    .help(format!(
                        "put a new variable in the head, and end the body with `Value = {sum}`"
                    )),
            );
        }
    }
    None
}
