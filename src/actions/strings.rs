//! Strings.

use super::arguments::Outcome;
use super::regex;
use crate::agent::{Action, Call};
use crate::logic::Base;
use crate::syntax::{is_too_deep, parse_term};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".upper_case",
        &["(Term, String)"],
        2..=2,
        "The term's text in capitals.",
        |call| change_case(call, str::to_uppercase),
    ),
    Action::new(
        ".lower_case",
        &["(Term, String)"],
        2..=2,
        "The term's text in small letters.",
        |call| change_case(call, str::to_lowercase),
    ),
    Action::new(
        ".replace",
        &["(Term, Regex, New, String)"],
        4..=4,
        "The term's text with every match of a regular expression replaced. `$1` in `New` is the \
         first group.",
        replace,
    ),
    Action::new(
        ".term2string",
        &["(Term, String)"],
        2..=2,
        "Prints a term, or reads one if `Term` is free. Text that is not a term becomes an atom.",
        term_to_string,
    ),
];

fn change_case(call: &mut Call, change: fn(&str) -> String) -> Outcome {
    let changed = change(&call.text_at(0)?);
    call.give(1, Term::string(changed))
}

fn replace(call: &mut Call) -> Outcome {
    let replaced =
        regex::replace_all(call, &call.text_at(0)?, &call.text_at(1)?, &call.text_at(2)?)?;
    call.give(3, Term::string(replaced))
}

fn term_to_string(call: &mut Call) -> Outcome {
    match (&call.args[0], &call.args[1]) {
        (Term::Variable(..), text) if !text.is_variable() => {
            let text = call.text_at(1)?;
            let term = match call.parsed(&text, parse_term) {
                Err(_) if !is_too_deep(&text) => Term::atom(&*text),
                parsed => parsed?,
            };
            let term = call.bindings.view(&term, Base::ZERO);
            call.give(0, term)
        }
        (term, Term::String(_) | Term::Variable(..)) => {
            let text = call.printed(term)?;
            call.give(1, Term::string(text))
        }
        _ => Err(call.wrong(1, "a string or a variable").into_internal_action()),
    }
}
