//! Terms as JSON, which both sides read quickly, and in which any name can cross.
//!
//! A number is itself, an atom is a string, and any other term is an array that starts with a tag.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::syntax;
use crate::term::{Annotations, Form, Head, Symbol, Term, VarSlot, sym};

/// Readers of JSON recurse.
const DEEPEST: usize = 100;

/// Keeps the variables of a term that crosses as text apart from those around it.
const FIRST_SLOT_IN_TEXT: u32 = 1 << 24;

#[derive(Debug)]
pub(super) struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a term that is nested more than {DEEPEST} deep cannot be passed to Java")
    }
}

pub(super) fn json(term: &Term) -> Result<Value, TooDeep> {
    encode(term, 0)
}

fn encode(term: &Term, depth: usize) -> Result<Value, TooDeep> {
    if depth > DEEPEST {
        return Err(TooDeep);
    }
    let all = |terms: &mut dyn Iterator<Item = &Term>| -> Result<Vec<Value>, TooDeep> {
        terms.map(|term| encode(term, depth + 1)).collect()
    };
    let tagged = |tag: &str, rest: Vec<Value>| std::iter::once(tag.into()).chain(rest).collect();
    let name = |name: Symbol| Value::from(name.as_str());
    Ok(match term {
        Term::Number(number) if number.is_finite() => (*number).into(),
        Term::Number(_) => tagged("n", vec![term.to_string().into()]),
        Term::Atom(atom) => name(*atom),
        Term::String(text) => tagged("s", vec![(**text).into()]),
        Term::Variable(slot, written) => tagged("v", vec![slot.0.into(), name(*written)]),
        Term::Nil | Term::Cons(_) => match term.list_end() {
            Term::Nil => tagged("l", all(&mut term.items())?),
            tail if tail.is_variable() => {
                tagged("t", vec![all(&mut term.items())?.into(), encode(tail, depth + 1)?])
            }
            _ => tagged("x", vec![format!("{term:#}").into()]),
        },
        Term::Compound(compound) => match (compound.form(), compound.args()) {
            (_, [Term::Number(id), _]) if compound.functor() == sym::OBJECT => {
                tagged("o", vec![(*id).into()])
            }
            (Form::Collection, [items]) => encode(items, depth + 1)?,
            (Form::Literal | Form::Action, args) => {
                let (functor, mut args) = (name(compound.functor()), all(&mut args.iter())?);
                let annotations = compound.annotations();
                if annotations.is_empty() && !term.is_negated() && !term.is_in_namespace() {
                    args.insert(0, functor);
                    return Ok(tagged("c", args));
                }
                let sign = if term.is_negated() { "~" } else { "" }.into();
                let annotations = all(&mut annotations.to_vec().iter())?.into();
                let namespace = name(compound.namespace());
                tagged("p", vec![namespace, sign, functor, args.into(), annotations])
            }
            _ => tagged("x", vec![format!("{term:#}").into()]),
        },
    })
}

fn decode(json: &Value) -> Option<Term> {
    use Value::{Array, String as Text};
    let all = |items: &[Value]| items.iter().map(decode).collect::<Option<Vec<Term>>>();
    let (tag, rest) = match json {
        Text(name) => return Some(Term::atom(name.as_str())),
        Array(parts) => parts.split_first()?,
        _ => return json.as_f64().map(Term::Number),
    };
    Some(match (tag.as_str()?, rest) {
        ("s", [Text(text)]) => Term::string(text.as_str()),
        ("n", [Text(number)]) => Term::Number(number.parse().ok()?),
        ("v", [slot, Text(name)]) => {
            Term::Variable(VarSlot(slot.as_u64()?.try_into().ok()?), name.as_str().into())
        }
        ("l", items) => Term::list(all(items)?),
        ("t", [Array(items), tail]) => Term::list_with_tail(all(items)?, decode(tail)?),
        ("o", [id, Text(text)]) => {
            Term::compound(sym::OBJECT, [id.as_f64()?.into(), Term::string(text.as_str())])
        }
        ("c", [Text(functor), args @ ..]) => Term::compound(functor.as_str(), all(args)?),
        ("p", [Text(namespace), Text(sign), Text(functor), Array(args), Array(annotations)]) => {
            let (namespace, negated) = (namespace.as_str().into(), !sign.is_empty());
            let head = Head { namespace, negated, ..Head::plain(functor.as_str().into()) };
            Term::build(head, all(args)?.into_iter().collect(), Annotations::new(all(annotations)?))
        }
        ("x", [Text(text)]) => syntax::parse_term(text).ok()?.replace_variables(|slot, name| {
            Term::Variable(VarSlot(slot.0 + FIRST_SLOT_IN_TEXT), name)
        }),
        _ => return None,
    })
}

/// A stored term from Java.
pub(super) struct Received(pub Term);

impl<'de> Deserialize<'de> for Received {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Received, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let term =
            decode(&json).ok_or_else(|| D::Error::custom(format!("{json} is not a term")))?;
        Ok(Received(term.into_stored()))
    }
}
