//! The values of a plan's variables, for display.

use crate::logic::{Base, Bindings};
use crate::plan::Plan;
use crate::term::{Symbol, Term};

impl Plan {
    /// The plan's named variables that have values, in order of appearance.
    pub(crate) fn variable_values(&self, bindings: &Bindings, base: Base) -> Vec<(Symbol, Term)> {
        let mut variables: Vec<_> =
            self.source.variables().filter(|(_, name)| !name.as_str().starts_with('_')).collect();
        variables.sort();
        variables.dedup();
        let values = variables
            .into_iter()
            .map(|(slot, name)| (name, bindings.view(&Term::Variable(slot, name), base)));
        values.filter(|(_, value)| !value.is_variable()).collect()
    }

    /// The same as a list of `map(Name, Value)`, with each name as a string.
    pub(crate) fn bound_variables(&self, bindings: &Bindings, base: Base) -> Term {
        let pairs = self.variable_values(bindings, base).into_iter();
        Term::list(
            pairs.map(|(name, value)| Term::compound("map", [Term::string(name.as_str()), value])),
        )
    }
}
