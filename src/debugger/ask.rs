//! Queries on a copy of an agent, which leave the run unchanged.

use crate::agent::{Agent, CycleContext, Effect, Outbox};
use crate::diagnostic::Diagnostic;
use crate::logic::Fault;
use crate::runtime::RunState;
use crate::term::{Symbol, Term, VarSlot, abridged};

/// Variables by name, with their values.
pub(crate) type Values = Vec<(Symbol, Term)>;

/// An agent, possibly from a past round, with the shared state that it can read.
#[derive(Clone, Copy)]
pub(crate) struct QueryTarget<'a> {
    pub agent: &'a Agent,
    pub state: &'a RunState,
}

impl QueryTarget<'_> {
    /// Up to `most` instances of `template`, which shares the formula's variables, and the lines
    /// that the query printed.
    pub(crate) fn ask(
        self,
        formula: &Term,
        template: &Term,
        most: usize,
    ) -> Result<(Vec<Term>, Vec<String>), Fault> {
        let both = Term::compound("both", [formula.clone(), template.clone()]).renumbered();
        let (society, mut outbox) = (&self.state.society, Outbox::default());
        let me = society.directory.find(self.agent.name).unwrap_or_default();
        let mut copy = self.agent.clone();
        let cx = &mut CycleContext { society, outbox: &mut outbox, me, now: self.state.now };
        let answers = copy.ask(&both.args()[0], &both.args()[1], most, cx)?;
        let printed = outbox.effects.into_iter().filter_map(|(_, effect)| match effect {
            Effect::Print(line) | Effect::Write(line) => Some(line),
            _ => None,
        });
        Ok((answers.into_iter().map(|answer| copy.freeze(answer)).collect(), printed.collect()))
    }

    pub(crate) fn first(self, formula: &Term, template: &Term) -> Result<Option<Term>, Fault> {
        Ok(self.ask(formula, template, 1)?.0.pop())
    }
}

pub(crate) fn error_of(fault: &Fault) -> Diagnostic {
    fault.help().into_iter().fold(Diagnostic::error(fault.message()), Diagnostic::help)
}

/// The variables that a user would want to see, in order of appearance.
pub(crate) fn named_variables(term: &Term) -> Vec<Term> {
    let mut variables: Vec<_> =
        term.variables().filter(|(_, name)| !name.as_str().starts_with('_')).collect();
    variables.sort_by_key(|(slot, _)| *slot);
    variables.dedup();
    variables.into_iter().map(|(slot, name)| Term::Variable(slot, name)).collect()
}

/// Pairs variables with a list of their values. Unbound ones are left out.
pub(crate) fn values_of(variables: &[Term], list: &Term) -> Values {
    let pair = |(variable, value): (&Term, &Term)| match variable {
        Term::Variable(_, name) if !value.is_variable() => Some((*name, value.clone())),
        _ => None,
    };
    variables.iter().zip(list.items()).filter_map(pair).collect()
}

/// `X = 1, Y = a`, with long values cut short.
pub(crate) fn values_text(values: &[(Symbol, Term)]) -> String {
    let pairs = values.iter().map(|(name, value)| format!("{name} = {}", value.brief()));
    pairs.collect::<Vec<_>>().join(", ")
}

/// The answer to a query: `X = 1, Y = a`, or `true` if there is nothing to show.
pub(crate) fn answer_text(variables: &[Term], list: &Term) -> String {
    let values = values_of(variables, list);
    let pairs: Vec<_> =
        values.iter().map(|(name, value)| abridged(format_args!("{name} = {value}"))).collect();
    if pairs.is_empty() { "true".to_owned() } else { pairs.join(", ") }
}

/// The formula with the values substituted for the variables of the same names.
pub(crate) fn with_values(formula: &Term, values: &[(Symbol, Term)]) -> Term {
    let first_free = formula.slot_count();
    formula.replace_variables(|slot, name| match values.iter().find(|(own, _)| *own == name) {
        Some((_, value)) => {
            value.replace_variables(|slot, name| Term::Variable(VarSlot(first_free + slot.0), name))
        }
        None => Term::Variable(slot, name),
    })
}
