//! Symbols and terms in a checkpoint. A term's row comes after those of its children.

use super::{Annotations, Head, Predicate, Symbol, Term, TriggerKind, VarSlot, sym};
use crate::checkpoint::v2::{self, Id, TermId};
use crate::checkpoint::{
    Checked, Exporter, Identity, Importer, Stored, stored_enum, stored_struct,
};
use crate::diagnostic::Place;

/// Imports the symbols, places and terms.
pub(crate) fn load_tables(tables: &v2::Tables, into: &mut Importer) -> Checked {
    into.load(&tables.symbols, |text, _| Ok(Symbol::new(text)))?;
    Place::load_table(&tables.places, into)?;
    into.load(&tables.terms, build)
}

fn build(row: &v2::Term, from: &Importer) -> Checked<Term> {
    Ok(match row {
        v2::Term::Nil => Term::Nil,
        v2::Term::Number(value) => Term::Number(*value),
        v2::Term::Atom(name) => Term::Atom(from.import(name)?),
        v2::Term::Variable { number, name } => Term::Variable(VarSlot(*number), from.import(name)?),
        v2::Term::String(text) => Term::string(text.as_str()),
        v2::Term::Cons { head, tail } => Term::cons(from.import(head)?, from.import(tail)?),
        v2::Term::Compound(row) => {
            let head = Head {
                functor: from.import(&row.functor)?,
                namespace: row.namespace.map_or(Ok(sym::DEFAULT), |name| from.import(&name))?,
                negated: row.negated,
                place: from.import(&row.place)?,
            };
            let annotations = match (&row.annotations, &row.source) {
                (Some(list), _) => Annotations::from_list(&from.import(list)?),
                (None, Some(name)) => Annotations::Source(from.import(name)?),
                (None, None) => Annotations::None,
            };
            Term::build(head, from.import(&row.args)?, annotations)
        }
    })
}

/// Equal leaves are one row. Any other term is one row for each node in memory, because a
/// collection lives as long as the node of its handle does.
fn identity(term: &Term, to: &mut Exporter) -> Identity {
    let mut symbol = |name: &Symbol| to.export::<_, v2::SymbolId>(name).index();
    match term {
        Term::Nil => Identity::Nil,
        Term::Number(value) => Identity::Number(value.to_bits()),
        Term::Atom(name) => Identity::Atom(symbol(name)),
        Term::Variable(number, name) => Identity::Variable(number.0, symbol(name)),
        Term::String(text) => Identity::of(&*text.0),
        Term::Cons(_) | Term::Compound(_) => Identity::Address(term.address().unwrap_or_default()),
    }
}

/// The row of a term whose children have theirs already.
fn row(term: &Term, to: &mut Exporter) -> v2::Term {
    match term {
        Term::Nil => v2::Term::Nil,
        Term::Number(value) => v2::Term::Number(*value),
        Term::Atom(name) => v2::Term::Atom(to.export(name)),
        Term::Variable(number, name) => {
            v2::Term::Variable { number: number.0, name: to.export(name) }
        }
        Term::String(text) => v2::Term::String(text.to_string()),
        Term::Cons(cell) => {
            v2::Term::Cons { head: to.export(cell.head()), tail: to.export(cell.tail()) }
        }
        Term::Compound(compound) => {
            let Head { functor, namespace, negated, place } = compound.head();
            let (source, annotations) = match compound.annotations() {
                Annotations::None => (None, None),
                Annotations::Source(name) => (Some(to.export(name)), None),
                Annotations::List(list) => (None, Some(to.export(list))),
            };
            v2::Term::Compound(v2::Compound {
                functor: to.export(&functor),
                args: to.export_all(compound.args()),
                namespace: (namespace != sym::DEFAULT).then(|| to.export(&namespace)),
                negated,
                source,
                annotations,
                place: to.export(&place),
            })
        }
    }
}

impl Stored<TermId> for Term {
    fn to_stored(&self, to: &mut Exporter) -> TermId {
        let own = identity(self, to);
        to.share(own, |to| {
            // An explicit stack gives every descendant its row first, so that depth costs no recursion.
            let mut pending = Vec::from_iter(self.children().map(|child| (child, false)));
            while let Some((term, has_children_stored)) = pending.pop() {
                let identity = identity(term, to);
                if has_children_stored {
                    to.share::<TermId>(identity, |to| row(term, to));
                } else if to.find::<TermId>(identity).is_none() {
                    pending.push((term, true));
                    pending.extend(term.children().map(|child| (child, false)));
                }
            }
            row(self, to)
        })
    }

    fn from_stored(stored: &TermId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

impl Stored<v2::SymbolId> for Symbol {
    fn to_stored(&self, to: &mut Exporter) -> v2::SymbolId {
        to.share(Identity::Symbol(self.as_str()), |_| self.as_str().to_owned())
    }

    fn from_stored(stored: &v2::SymbolId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

stored_struct!(Predicate as Predicate { namespace, functor, negated, arity });

stored_enum!(TriggerKind as TriggerKind {
    Added => Added,
    Removed => Removed,
    Goal => Goal,
    GoalFailed => GoalFailed,
    GoalState => GoalState,
    Test => Test,
    TestFailed => TestFailed,
    TestState => TestState,
});
