//! Serialises terms as a flat list of nodes, children first, so that deep terms need no recursion.
//!
//! Worlds store their terms in this form, so it must not change.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Annotations, Head, Symbol, Term, VarSlot};
use crate::diagnostic::Place;

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
        String::deserialize(deserializer).map(|text| Symbol::new(&text))
    }
}

#[derive(Serialize, Deserialize)]
enum Node {
    Nil,
    /// The bits of the number, since text formats lose infinities.
    Number(u64),
    Atom(Symbol),
    Variable(u32, Symbol),
    String(String),
    Cons,
    Compound {
        functor: Symbol,
        namespace: Symbol,
        negated: bool,
        place: Option<Place>,
        arity: usize,
        source: Option<Symbol>,
        annotation_list: bool,
    },
}

impl Node {
    fn of(term: &Term) -> Node {
        match term {
            Term::Nil => Node::Nil,
            Term::Number(value) => Node::Number(value.to_bits()),
            Term::Atom(name) => Node::Atom(*name),
            Term::Variable(number, name) => Node::Variable(number.0, *name),
            Term::String(text) => Node::String(text.to_string()),
            Term::Cons(_) => Node::Cons,
            Term::Compound(compound) => {
                let Head { functor, namespace, negated, place } = compound.head();
                let source = match compound.annotations() {
                    Annotations::Source(name) => Some(*name),
                    _ => None,
                };
                let annotation_list = matches!(compound.annotations(), Annotations::List(_));
                let arity = compound.args().len();
                Node::Compound {
                    functor,
                    namespace,
                    negated,
                    place,
                    arity,
                    source,
                    annotation_list,
                }
            }
        }
    }

    /// Builds the term from the children on top of `built`, with the first child topmost.
    fn into_term(self, built: &mut Vec<Term>) -> Option<Term> {
        Some(match self {
            Node::Nil => Term::Nil,
            Node::Number(bits) => Term::Number(f64::from_bits(bits)),
            Node::Atom(name) => Term::Atom(name),
            Node::Variable(number, name) => Term::Variable(VarSlot(number), name),
            Node::String(text) => Term::string(text),
            Node::Cons => Term::cons(built.pop()?, built.pop()?),
            Node::Compound {
                functor,
                namespace,
                negated,
                place,
                arity,
                source,
                annotation_list,
            } => {
                let args = built.drain(built.len().checked_sub(arity)?..).rev().collect();
                let annotations = match annotation_list {
                    true => Annotations::from_list(&built.pop()?),
                    false => source.map_or(Annotations::None, Annotations::Source),
                };
                Term::build(Head { functor, namespace, negated, place }, args, annotations)
            }
        })
    }
}

impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut nodes, mut pending) = (Vec::new(), vec![(self, false)]);
        while let Some((term, has_children_written)) = pending.pop() {
            if has_children_written {
                nodes.push(Node::of(term));
            } else {
                pending.push((term, true));
                pending.extend(term.children().map(|child| (child, false)));
            }
        }
        nodes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Term, D::Error> {
        let malformed = || D::Error::custom("malformed term");
        let mut built = Vec::new();
        for node in Vec::<Node>::deserialize(deserializer)? {
            let term = node.into_term(&mut built).ok_or_else(malformed)?;
            built.push(term);
        }
        built.pop().filter(|_| built.is_empty()).ok_or_else(malformed)
    }
}
