//! The settings that `--set` and sweeps can change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::toml_file::{Item, as_text};
use crate::diagnostic::{Diagnostic, nearest};
use crate::term::Term;

/// A parameter's value, and the values that it may be set to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Parameter {
    #[serde(with = "as_text")]
    pub value: Value,
    #[serde(with = "as_text")]
    choices: Vec<Value>,
    min: Option<f64>,
    max: Option<f64>,
    integer: bool,
    help: Option<String>,
}

impl Parameter {
    /// Reads an entry of `[parameters]`: a default, or a table.
    pub(super) fn read(item: Item) -> Result<Parameter, Diagnostic> {
        if !is_atom_name(item.key) {
            return Err(Diagnostic::error(format!("`{}` cannot name a parameter", item.key))
                .at(item.key_place())
                .help("use letters, digits and `_`, and start with a lower-case letter"));
        }
        let mut default = item;
        if item.is_table() {
            item.allow(&["default", "choices", "min", "max", "integer", "help"])?;
            default = item.require("default")?;
        }
        let parameter = Parameter {
            value: plain_value(default)?,
            choices: item.each("choices", plain_value)?,
            min: item.optional("min", Item::number)?,
            max: item.optional("max", Item::number)?,
            integer: item.optional("integer", Item::flag)?.unwrap_or_default(),
            help: item.optional("help", Item::text)?,
        };
        if !parameter.admits(&parameter.value) {
            let written = value_text(&parameter.value);
            return Err(parameter.refusal(item.key, &written).at(default.place()));
        }
        Ok(parameter)
    }

    pub(super) fn set(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let value = self.parse(text).filter(|value| self.admits(value));
        self.value = value.ok_or_else(|| self.refusal(name, text))?;
        Ok(())
    }

    /// Reads text as a value of the same type as the present one, or as one of the choices.
    fn parse(&self, text: &str) -> Option<Value> {
        if let Some(choice) = self.choices.iter().find(|choice| value_text(choice) == text) {
            return Some(choice.clone());
        }
        let trimmed = text.trim();
        match self.value {
            Value::String(_) => Some(text.into()),
            Value::Boolean(_) => trimmed.to_lowercase().parse().ok().map(Value::Boolean),
            Value::Array(_) => {
                trimmed.parse().ok().filter(|list: &Value| list.is_array() && is_plain(list))
            }
            _ => {
                let value = trimmed.parse::<f64>().ok().filter(|value| value.is_finite())?;
                let exact = value.fract() == 0.0 && value.abs() < 9e15;
                let whole = exact && (self.value.is_integer() || self.integer);
                Some(if whole { Value::Integer(value as i64) } else { Value::Float(value) })
            }
        }
    }

    fn admits(&self, value: &Value) -> bool {
        let chosen = self.choices.iter().any(|choice| value_term(choice) == value_term(value));
        let fits = match number(value) {
            Some(value) => {
                self.min.is_none_or(|min| value >= min)
                    && self.max.is_none_or(|max| value <= max)
                    && (!self.integer || value.fract() == 0.0)
            }
            None => !self.is_bounded(),
        };
        fits && (chosen || self.choices.is_empty())
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.integer
    }

    fn is_bounded(&self) -> bool {
        self.integer || self.min.is_some() || self.max.is_some()
    }

    fn refusal(&self, name: &str, text: &str) -> Diagnostic {
        let choices: Vec<String> = self.choices.iter().map(value_text).collect();
        let kind = match self.value {
            _ if !choices.is_empty() => &format!("one of {}", choices.join(", ")),
            _ if self.integer => "a whole number",
            Value::Boolean(_) if !self.is_bounded() => "true or false",
            Value::Array(_) if !self.is_bounded() => "a list such as [1, \"two\"]",
            _ => "a number",
        };
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" from {min} up"),
            (None, Some(max)) => format!(" up to {max}"),
            (None, None) => String::new(),
        };
        let mut error = Diagnostic::error(format!("`{name}` must be {kind}{range}, not `{text}`"));
        if let Some(help) = &self.help {
            error = error.note(format!("{name}: {help}"));
        }
        match nearest(text, choices.iter().map(String::as_str)) {
            Some(near) if self.value.is_str() => error.help(format!("did you mean `{near}`?")),
            _ => error,
        }
    }
}

pub(super) fn unknown(name: &str, known: &BTreeMap<String, Parameter>) -> Diagnostic {
    let names: Vec<&str> = known.keys().map(String::as_str).collect();
    let error = super::unknown("parameter", name, &names);
    if names.is_empty() {
        return error
            .help("this project has none; declare them under `[parameters]` in tertulia.toml");
    }
    error
}

fn plain_value(item: Item) -> Result<Value, Diagnostic> {
    let value = Some(item.value()?).filter(is_plain);
    value.ok_or_else(|| item.expected("a number, text, true, false or a list of those"))
}

// The TOML parser bounds the depth of values, so these functions may recurse.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_plain),
        Value::Table(_) | Value::Datetime(_) => false,
        Value::Float(value) => value.is_finite(),
        _ => true,
    }
}

pub(super) fn value_term(value: &Value) -> Term {
    match value {
        Value::Integer(value) => Term::Number(*value as f64),
        Value::Float(value) => Term::Number(*value),
        Value::Boolean(value) => Term::from(*value),
        Value::Array(items) => Term::list(items.iter().map(value_term)),
        other => text_term(&value_text(other)),
    }
}

/// The value as one would write it after `--set KEY=`.
pub(crate) fn value_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(value) => value.to_string(),
        other => other.to_string(),
    }
}

/// An atom if the text can be written as one without quotes, or else a string.
pub(super) fn text_term(text: &str) -> Term {
    if is_atom_name(text) { Term::atom(text) } else { Term::string(text) }
}

pub(super) fn is_atom_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase())
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

pub(super) fn number(value: &Value) -> Option<f64> {
    let float = value.as_float().filter(|value| value.is_finite());
    float.or(value.as_integer().map(|value| value as f64))
}

pub(super) fn whole(value: &Value) -> Option<u64> {
    match value {
        Value::Integer(value) => u64::try_from(*value).ok(),
        _ => number(value)
            .filter(|value| *value >= 0.0 && value.fract() == 0.0)
            .map(|value| value as u64),
    }
}
