//! Rules and bindings in a checkpoint. A rule is stored as its source, and compiled again.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bindings::Cell;
use super::{Compiler, Functions, Query, Rule};
use crate::term::Term;

/// What it takes, beside its source, to compile a rule exactly as before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) enum RuleInputs {
    /// It has no body.
    #[default]
    Fact,
    Rule(Functions),
    /// A run-time formula, compiled when there were this many cells.
    Formula(u32, Functions),
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.source, &self.inputs, self.slots, self.body.instructions.len()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Rule, D::Error> {
        let (source, inputs, slots, instructions) =
            <(Term, RuleInputs, u32, usize)>::deserialize(deserializer)?;
        let body = match (&inputs, source.as_rule()) {
            (RuleInputs::Rule(functions), Some((head, body))) => {
                Compiler::new(functions, source.slot_count()).rule(head, body).1
            }
            (RuleInputs::Formula(cells, functions), _) => {
                Compiler::new(functions, *cells).query(&source)
            }
            _ => Query::default(),
        };
        // Open searches hold positions among the instructions.
        match body.instructions.len() == instructions {
            true => Ok(Rule { source, slots, body, inputs }),
            false => Err(D::Error::custom("a rule compiles differently")),
        }
    }
}

pub(super) fn write_cells<S: Serializer>(cells: &[Cell], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cells.iter().map(Cell::get))
}

pub(super) fn read_cells<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Cell>, D::Error> {
    let values = Vec::<Option<Term>>::deserialize(deserializer)?;
    Ok(values.into_iter().map(|value| value.map_or_else(Cell::new, Cell::from)).collect())
}
