//! The bindings and open searches of an intention, in a checkpoint.

use super::{Activation, Alternative, Choice, Machine, Position, ROOT, Search, Stacks};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_enum, stored_struct, v2};
use crate::logic::Bindings;

impl Stored<v2::Machine> for Machine {
    fn to_stored(&self, to: &mut Exporter) -> v2::Machine {
        let none = Stacks::default();
        let Stacks { activations, choices } = self.stacks.as_deref().unwrap_or(&none);
        v2::Machine {
            cells: to.export_all(self.bindings.allocated()),
            trail: to.export(&self.bindings.trail),
            activations: to.export(activations),
            choices: to.export(choices),
        }
    }

    fn from_stored(stored: &v2::Machine, from: &Importer) -> Checked<Self> {
        Ok(Machine {
            bindings: Bindings::new(from.import(&stored.cells)?, from.import(&stored.trail)?),
            stacks: Some(Box::new(Stacks {
                activations: from.import(&stored.activations)?,
                choices: from.import(&stored.choices)?,
            })),
        })
    }
}

impl Stored<v2::Position> for Position {
    fn to_stored(&self, to: &mut Exporter) -> v2::Position {
        v2::Position {
            activation: (self.activation != ROOT).then_some(self.activation),
            instruction: to.export(&self.instruction),
        }
    }

    fn from_stored(stored: &v2::Position, from: &Importer) -> Checked<Self> {
        Ok(Position {
            activation: stored.activation.unwrap_or(ROOT),
            instruction: from.import(&stored.instruction)?,
        })
    }
}

stored_struct!(Search as Search { mark, choices, activations });
stored_struct!(Activation as Activation { rule, base, depth, resume });
stored_struct!(Choice as Choice { alternative, position, mark, activations });

stored_enum!(Alternative as Alternative {
    Branch => Branch,
    Try => Try,
    Beliefs(order) => Beliefs(order),
    OneOf { pattern, candidates } => OneOf { pattern, candidates },
    Range { pattern, next, to, step } => Range { pattern, next, to, step },
    Retry(cursor) => Retry(cursor),
});
