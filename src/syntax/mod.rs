//! AgentSpeak text to terms.
//!
//! pest recognises one clause at a time (grammar/agentspeak.pest), and a `Builder` makes its term.
//! Variables are numbered from 0 in order of first occurrence, and nothing is evaluated.

mod builder;
mod clauses;
mod explain;
mod facts;
mod formulas;
mod memo;
mod reader;
pub(crate) mod scan;
mod scope;
mod source;
mod steps;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
pub(crate) mod tree;

use crate::diagnostic::Diagnostic;
use crate::term::{Form, Term};
use builder::Builder;
use grammar::Rule;
use source::Source;

pub(crate) use clauses::Item;
pub(crate) use memo::{Memo, MemoReader};
pub(crate) use reader::Reader;
pub(crate) use scope::Scope;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/agentspeak.pest"]
    pub(super) struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// How many brackets may be open at once in source text, unless the user sets another limit.
pub(crate) const DEFAULT_NESTING_LIMIT: usize = 2000;

/// Parses text that is not a file, and builds a term from each of its top-level parts.
fn parse_parts(
    rule: Rule,
    text: &str,
    scope: &Scope,
    build: fn(&mut Builder, Pair) -> builder::Built<Term>,
) -> Result<Vec<Term>, Diagnostic> {
    let source = Source::new("<text>", text);
    let depth = scan::depth(scan::tokens(text, 0), DEFAULT_NESTING_LIMIT);
    let parsed = depth.and_then(|depth| {
        scan::with_stack_for(depth, || {
            let pairs = source.recognise(rule, 0..text.len());
            let pairs = pairs.map_err(|stop| explain::explain(text, 0, &stop))?;
            let parts = pairs.filter(|pair| pair.as_rule() != Rule::dot);
            parts.map(|pair| build(&mut Builder::new(&source, 0, scope), pair)).collect()
        })?
    });
    parsed.map_err(|problem| source.error(problem))
}

fn parse_one(
    rule: Rule,
    text: &str,
    scope: &Scope,
    build: fn(&mut Builder, Pair) -> builder::Built<Term>,
) -> Result<Term, Diagnostic> {
    // Only a body may be absent.
    Ok(parse_parts(rule, text, scope, build)?.pop().unwrap_or(Term::EMPTY_BODY))
}

/// Any term, formula or `{ code }`.
pub(crate) fn parse_term(text: &str) -> Result<Term, Diagnostic> {
    match facts::whole_term(text) {
        Some(term) => Ok(term),
        None => parse_one(Rule::whole_term, text, &Scope::default(), |b, pair| b.argument(pair)),
    }
}

/// A term as AgentSpeak, with its strings quoted as JSON does, so that it can be read back.
pub(crate) fn text_with_json_strings(term: &Term) -> String {
    let needs_escapes = |part: &Term| {
        part.as_str().is_some_and(|text| text.contains(|it| it < ' ' || it == '"' || it == '\\'))
    };
    if !term.subterms(|_| true).any(needs_escapes) {
        return term.to_string();
    }
    let escaped = |part: &Term| {
        let quoted = serde_json::json!(part.as_str()?).to_string();
        Some(Term::string(&quoted[1..quoted.len() - 1]))
    };
    term.replace(escaped).to_string()
}

/// A term from another program, which quotes its strings as JSON does.
pub(crate) fn parse_term_with_json_strings(text: &str) -> Result<Term, Diagnostic> {
    if !text.contains('\\') {
        return parse_term(text);
    }
    let scope = Scope { json_strings: true, ..Scope::default() };
    parse_one(Rule::whole_term, text, &scope, |b, pair| b.argument(pair))
}

/// Whether [`parse_term`] rejects the text because its brackets nest too deeply.
pub(crate) fn is_too_deep(text: &str) -> bool {
    scan::depth(scan::tokens(text, 0), DEFAULT_NESTING_LIMIT).is_err()
}

impl std::str::FromStr for Term {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Term, Diagnostic> {
        parse_term(text)
    }
}

/// Comma-separated terms. Each term's variables are numbered separately.
pub(crate) fn parse_terms(text: &str) -> Result<Vec<Term>, Diagnostic> {
    parse_parts(Rule::whole_terms, text, &Scope::default(), |b, pair| b.argument(pair))
}

/// Steps, without braces.
pub(crate) fn parse_body(text: &str) -> Result<Term, Diagnostic> {
    parse_one(Rule::whole_body, text, &Scope::default(), |b, pair| b.in_code(|b| b.body(pair)))
}

/// A trigger such as `+!g(X)`, without braces.
pub(crate) fn parse_trigger(text: &str) -> Result<Term, Diagnostic> {
    parse_one(Rule::whole_event, text, &Scope::default(), |b, pair| b.trigger(pair))
}

/// A fact, rule or plan. The final dot is optional.
pub(crate) fn parse_clause(text: &str) -> Result<Term, Diagnostic> {
    parse_clause_in(text, &Scope::default())
}

pub(crate) fn parse_clause_in(text: &str, scope: &Scope) -> Result<Term, Diagnostic> {
    parse_one(Rule::whole_clause, text, scope, |b, pair| b.clause(pair))
}

/// A plan. The final dot is optional.
pub(crate) fn parse_plan(text: &str) -> Result<Term, Diagnostic> {
    let clause = parse_clause(text)?;
    if clause.form() == Some(Form::Plan) {
        return Ok(clause);
    }
    Err(Diagnostic::error(format!("expected a plan, found `{}`", clause.brief()))
        .help("a plan starts with a trigger, as in `+!goal <- step`"))
}
