//! `${parameter}` in texts, settings and terms. Values are substituted after parsing, never before.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::parameter::{self, Parameter, text_term, value_term, value_text};
use crate::diagnostic::{Diagnostic, Place};
use crate::term::Term;

type Parameters = BTreeMap<String, Parameter>;

/// The text with each `${name}` replaced. `$${` stands for `${` itself.
fn expand(
    text: &str,
    mut replacement: impl FnMut(&str) -> Result<String, Diagnostic>,
) -> Result<String, Diagnostic> {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        done.push_str(before);
        if before.ends_with('$') {
            done.push('{');
            rest = after;
            continue;
        }
        let unclosed = || Diagnostic::error("`${` has no closing `}`");
        let (name, after) = after.split_once('}').ok_or_else(unclosed)?;
        done.push_str(&replacement(name.trim())?);
        rest = after;
    }
    Ok(done + rest)
}

fn value_of<'a>(name: &str, parameters: &'a Parameters) -> Result<&'a Value, Diagnostic> {
    let parameter = parameters.get(name).ok_or_else(|| parameter::unknown(name, parameters))?;
    Ok(&parameter.value)
}

pub(super) fn fill_text(text: &str, parameters: &Parameters) -> Result<String, Diagnostic> {
    expand(text, |name| value_of(name, parameters).map(value_text))
}

/// The parameter's name, if the text is `${name}` and nothing more.
pub(super) fn sole_parameter(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    (!name.contains('}')).then(|| name.trim())
}

/// A text that is only `${name}` takes the parameter's type. The TOML parser bounds the depth.
pub(super) fn fill_value(value: &mut Value, parameters: &Parameters) -> Result<(), Diagnostic> {
    match value {
        Value::String(text) => {
            *value = match sole_parameter(text) {
                Some(name) => value_of(name, parameters)?.clone(),
                None => fill_text(text, parameters)?.into(),
            };
            Ok(())
        }
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill_value(item, parameters)),
        Value::Table(table) => {
            table.iter_mut().try_for_each(|(_, item)| fill_value(item, parameters))
        }
        _ => Ok(()),
    }
}

/// Beliefs or goals, in which generated variables stand for parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Literals {
    terms: Vec<Term>,
    /// Each generated variable name is a parameter's name between two copies of this marker.
    marker: Option<String>,
    place: Place,
}

impl Literals {
    /// Parses comma-separated literals.
    pub(super) fn parse(text: &str, place: Place) -> Result<Literals, Diagnostic> {
        let text = text.trim();
        let terms = crate::syntax::parse_terms(text.strip_suffix('.').unwrap_or(text));
        Ok(Literals { terms: terms.map_err(|error| error.at(place))?, marker: None, place })
    }

    /// Like [`Literals::parse`], for a text that may name parameters.
    pub(super) fn parse_template(
        text: &str,
        place: Place,
        parameters: &Parameters,
    ) -> Result<Literals, Diagnostic> {
        let unused = |marker: &String| !text.contains(marker);
        let marker =
            (0..).map(|number| format!("Parameter{number}_")).find(unused).unwrap_or_default();
        let marked = expand(text, |name| {
            value_of(name, parameters).map(|_| [&marker, name, &marker].concat())
        });
        let unmarked = |error: Diagnostic| match error.message().contains(&marker) {
            true => Diagnostic::error(error.message().replace(&marker, "")).at(place),
            false => error.at(place),
        };
        let literals = marked.and_then(|text| Literals::parse(&text, place)).map_err(unmarked)?;
        Ok(Literals { marker: Some(marker), ..literals })
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn fill(&self, parameters: &Parameters) -> Result<Vec<Term>, Diagnostic> {
        let fill = |term: &Term| {
            let term = match &self.marker {
                Some(marker) => fill_term(term, marker, parameters)?,
                None => term.clone(),
            };
            if !term.is_literal() && term.as_rule().is_none() {
                let message = format!("`{}` cannot be a belief or a goal", term.brief());
                return Err(
                    Diagnostic::error(message).help("write a literal, such as `price(tea, 2)`")
                );
            }
            Ok(term.renumbered().at(Some(self.place)))
        };
        self.terms.iter().map(|term| fill(term).map_err(|error| error.at(self.place))).collect()
    }
}

fn fill_term(term: &Term, marker: &str, parameters: &Parameters) -> Result<Term, Diagnostic> {
    let misplaced = |part: &Term| match part {
        Term::Variable(_, name) => name.as_str().find(marker).is_some_and(|at| at > 0),
        Term::Compound(compound) => compound.functor().as_str().contains(marker),
        _ => false,
    };
    if term.subterms(|_| true).any(misplaced) {
        return Err(Diagnostic::error("a parameter cannot be part of a functor or a variable")
            .help("make it an argument, as in `kind(${kind})`"));
    }
    let filled = |text: &str| -> String {
        let piece = |(index, piece): (usize, &str)| match parameters.get(piece) {
            Some(parameter) if index % 2 == 1 => value_text(&parameter.value),
            _ => piece.to_owned(),
        };
        text.split(marker).enumerate().map(piece).collect()
    };
    Ok(term.replace(|part| match part {
        Term::String(text) if text.contains(marker) => Some(Term::string(filled(text))),
        Term::Atom(name) | Term::Variable(_, name) if name.as_str().contains(marker) => {
            let inner =
                name.as_str().strip_prefix(marker).and_then(|rest| rest.strip_suffix(marker));
            Some(match inner.and_then(|inner| parameters.get(inner)) {
                Some(parameter) => value_term(&parameter.value),
                None => text_term(&filled(name.as_str())),
            })
        }
        _ => None,
    }))
}
