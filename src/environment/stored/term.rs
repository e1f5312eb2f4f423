//! The stored form of a term: its nodes in reverse prefix order, so that depth costs no stack.

use serde::{Deserialize, Serialize};

use super::Stored;
use crate::diagnostic;
use crate::term::{self, Annotations, Head, Symbol, VarSlot};

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Term(Vec<Node>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Node {
    Nil,
    Number {
        bits: u64,
    },
    Atom(Symbol),
    Variable {
        number: u32,
        name: Symbol,
    },
    String(String),
    /// Its children are the head and the tail.
    Cons,
    /// Its children are the arguments, and then the list of annotations if it has one.
    Compound {
        functor: Symbol,
        namespace: Symbol,
        negated: bool,
        place: Option<Place>,
        arity: usize,
        /// Stands for the one annotation `source(Name)`.
        source: Option<Symbol>,
        annotation_list: bool,
    },
}

/// An enum, because version 1 has a variant's tag here.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Place {
    Span { file: String, line: u32, column: u32, length: u32 },
}

impl Place {
    fn of(place: diagnostic::Place) -> Place {
        let diagnostic::Span { file, line, column, length } = place.span();
        Place::Span { file: file.to_string(), line, column, length }
    }

    fn restore(self) -> diagnostic::Place {
        let Place::Span { file, line, column, length } = self;
        diagnostic::Span { file: file.into(), line, column, length }.into()
    }
}

impl Node {
    fn of(term: &term::Term) -> Node {
        match term {
            term::Term::Nil => Node::Nil,
            term::Term::Number(value) => Node::Number { bits: value.to_bits() },
            term::Term::Atom(name) => Node::Atom(*name),
            &term::Term::Variable(VarSlot(number), name) => Node::Variable { number, name },
            term::Term::String(text) => Node::String(text.to_string()),
            term::Term::Cons(_) => Node::Cons,
            term::Term::Compound(compound) => {
                let (head, annotations) = (compound.head(), compound.annotations());
                Node::Compound {
                    functor: head.functor,
                    namespace: head.namespace,
                    negated: head.negated,
                    place: head.place.map(Place::of),
                    arity: compound.args().len(),
                    source: if let Annotations::Source(name) = annotations {
                        Some(*name)
                    } else {
                        None
                    },
                    annotation_list: matches!(annotations, Annotations::List(_)),
                }
            }
        }
    }

    /// Takes the node's children off the stack.
    fn restore(self, stack: &mut Vec<term::Term>) -> Option<term::Term> {
        Some(match self {
            Node::Nil => term::Term::Nil,
            Node::Number { bits } => term::Term::Number(f64::from_bits(bits)),
            Node::Atom(name) => term::Term::Atom(name),
            Node::Variable { number, name } => term::Term::Variable(VarSlot(number), name),
            Node::String(text) => term::Term::string(text),
            Node::Cons => term::Term::cons(stack.pop()?, stack.pop()?),
            Node::Compound {
                functor,
                namespace,
                negated,
                place,
                arity,
                source,
                annotation_list,
            } => {
                let head = Head { functor, namespace, negated, place: place.map(Place::restore) };
                let args = (0..arity).map(|_| stack.pop()).collect::<Option<_>>()?;
                let annotations = match (annotation_list, source) {
                    (true, _) => Annotations::from_list(&stack.pop()?),
                    (false, Some(name)) => Annotations::Source(name),
                    (false, None) => Annotations::None,
                };
                term::Term::build(head, args, annotations)
            }
        })
    }
}

impl Stored<term::Term> for Term {
    fn of(live: &term::Term) -> Term {
        let (mut nodes, mut pending) = (Vec::new(), vec![live]);
        while let Some(term) = pending.pop() {
            nodes.push(Node::of(term));
            pending.extend(term.children().rev());
        }
        nodes.reverse();
        Term(nodes)
    }

    fn restore(self) -> Result<term::Term, String> {
        let mut stack = Vec::new();
        for node in self.0 {
            let term = node.restore(&mut stack).ok_or("a term lacks some of its parts")?;
            stack.push(term);
        }
        let [term] = stack.try_into().map_err(|_| "the nodes of a term do not make one term")?;
        Ok(term)
    }
}
