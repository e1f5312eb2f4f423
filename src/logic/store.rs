//! Rules and bindings in a checkpoint. A rule is stored as its source, and compiled again.

use triomphe::Arc;

use super::bindings::Cell;
use super::{BeliefBase, Compiler, Functions, Mark, Parameters, Query, Rule};
use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, ensure, stored_struct, v2};
use crate::term::Term;

/// What is needed, besides its source, to recompile a rule identically.
#[derive(Clone, Default)]
pub(super) enum RuleInputs {
    /// It has no body.
    #[default]
    Fact,
    Rule(Functions),
    /// A run-time formula, compiled when there were this many cells.
    Formula(u32, Functions),
}

/// Imports the rules and beliefs.
pub(crate) fn load_tables(tables: &v2::Tables, into: &mut Importer) -> Checked {
    into.load(&tables.rules, compile)?;
    BeliefBase::load_tables(tables, into)
}

fn compile(row: &v2::Rule, from: &Importer) -> Checked<Arc<Rule>> {
    let source: Term = from.import(&row.source)?;
    let functions: Functions = from.import(&row.functions)?;
    let (head, body, slots, inputs) = match row.kind {
        v2::RuleKind::Fact => {
            (source.clone(), Query::default(), source.slot_count(), RuleInputs::Fact)
        }
        v2::RuleKind::Rule => {
            let (head, body) = source.as_rule().ok_or("the source of a rule is not a rule")?;
            let mut compiler = Compiler::new(&functions, source.slot_count());
            let (head, body) = compiler.rule(head, body);
            (head, body, compiler.slots(), RuleInputs::Rule(functions))
        }
        v2::RuleKind::Formula { cells } => {
            let body = Compiler::new(&functions, cells).query(&source);
            (Term::Nil, body, 0, RuleInputs::Formula(cells, functions))
        }
    };
    // Open searches refer to instructions by position, so the count must match.
    let is_same = (slots, body.instructions.len()) == (row.slots, row.instructions as usize);
    ensure(is_same, "a rule compiles differently")?;
    Ok(Arc::new(Rule { source, slots, parameters: Parameters::of(&head), body, inputs }))
}

impl Stored<v2::RuleId> for Arc<Rule> {
    fn to_stored(&self, to: &mut Exporter) -> v2::RuleId {
        to.share(Identity::of(&**self), |to| {
            let (kind, functions) = match &self.inputs {
                RuleInputs::Fact => (v2::RuleKind::Fact, Vec::new()),
                RuleInputs::Rule(functions) => (v2::RuleKind::Rule, to.export(functions)),
                RuleInputs::Formula(cells, functions) => {
                    (v2::RuleKind::Formula { cells: *cells }, to.export(functions))
                }
            };
            let (source, instructions) =
                (to.export(&self.source), self.body.instructions.len() as u32);
            v2::Rule { source, kind, slots: self.slots, instructions, functions }
        })
    }

    fn from_stored(stored: &v2::RuleId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

impl Stored<Option<v2::TermId>> for Cell {
    fn to_stored(&self, to: &mut Exporter) -> Option<v2::TermId> {
        self.get().map(|value| to.export(value))
    }

    fn from_stored(stored: &Option<v2::TermId>, from: &Importer) -> Checked<Self> {
        Ok(from.import::<Option<Term>, _>(stored)?.map_or_else(Cell::new, Cell::from))
    }
}

stored_struct!(Mark as Mark { cells, trail });
