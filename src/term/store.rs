//! Terms through serde, as a flat list of nodes with children first, so that depth costs no stack.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Annotations, Head, Symbol, Term, VarSlot};
use crate::diagnostic::Place;
use crate::sharing;

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.as_str();
        match sharing::is_in_scope() {
            true => {
                sharing::write::<Symbol, S>((text.as_ptr().addr(), text.len()), text, serializer)
            }
            false => serializer.serialize_str(text),
        }
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
        let intern = |text: String| Symbol::new(&text);
        match sharing::is_in_scope() {
            true => sharing::read(deserializer, intern),
            false => String::deserialize(deserializer).map(intern),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Node {
    Nil,
    /// The bits of the number, since text formats lose infinities.
    Number(u64),
    Atom(Symbol),
    Variable(VarSlot, Symbol),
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
    /// A list or compound term that has been stored before, by its number.
    Known(usize),
}

impl Node {
    fn of(term: &Term) -> Node {
        match term {
            Term::Nil => Node::Nil,
            Term::Number(value) => Node::Number(value.to_bits()),
            Term::Atom(name) => Node::Atom(*name),
            Term::Variable(number, name) => Node::Variable(*number, *name),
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

    /// Makes the term from the children on top of `built`, first child uppermost.
    fn into_term(self, built: &mut Vec<Term>) -> Option<Term> {
        Some(match self {
            Node::Known(number) => sharing::recall(number)?,
            Node::Nil => Term::Nil,
            Node::Number(bits) => Term::Number(f64::from_bits(bits)),
            Node::Atom(name) => Term::Atom(name),
            Node::Variable(number, name) => Term::Variable(number, name),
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
        // No other term may come to have one of its addresses meanwhile.
        sharing::hold(self);
        let (mut nodes, mut pending) = (Vec::new(), vec![(self, false)]);
        while let Some((term, has_children_written)) = pending.pop() {
            let identity = term.address().map(|address| (address, 0));
            if has_children_written {
                nodes.push(Node::of(term));
                identity.into_iter().for_each(sharing::written::<Term>);
            } else if let Some(number) = identity.and_then(sharing::number_of::<Term>) {
                nodes.push(Node::Known(number));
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
            let is_numbered = matches!(node, Node::Cons | Node::Compound { .. });
            let term = node.into_term(&mut built).ok_or_else(malformed)?;
            if is_numbered {
                sharing::hold(&term);
            }
            built.push(term);
        }
        built.pop().filter(|_| built.is_empty()).ok_or_else(malformed)
    }
}
