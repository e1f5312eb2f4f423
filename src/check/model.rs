//! Names in a project's steps, census and stopping condition that its agents do not have.

use super::agent_types::AgentTypes;
use super::missing::Supply;
use crate::agent::Probe;
use crate::diagnostic::{Diagnostic, nearest};
use crate::project::{BUILT_IN_METRICS, ResolvedProject};
use crate::runtime::build_world;
use crate::term::{Form, Symbol, Term};

pub(super) fn check(
    setup: &ResolvedProject,
    types: &AgentTypes,
    supply: &Supply,
) -> Vec<Diagnostic> {
    let (model, mut warnings) = (&setup.model, Vec::new());
    for (name, place) in model.steps.iter().flat_map(|steps| &steps.phases) {
        let has = |plans: &super::outline::Names| {
            plans.open || plans.known.iter().any(|it| it.functor == *name)
        };
        if !types.has_unseen_code && !types.outlines().any(|outline| has(&outline.belief_plans)) {
            let warning =
                Diagnostic::warning(format!("no agent has a plan for the phase `{name}`"));
            warnings
                .push(warning.at(*place).help(format!("its plans start `+{name}`, with no `!`")));
        }
    }
    for (column, place) in &model.census {
        let names = match &column.probe {
            Probe::Figure(figure) => beliefs_in(&figure.source.args()[1]),
            Probe::Visible | Probe::Colour => vec![column.name],
        };
        for name in names.into_iter().filter(|name| !supply.anyone_could_know(*name)) {
            let warning = Diagnostic::warning(format!("no agent can believe `{name}`")).at(*place);
            let known = types.outlines().flat_map(|outline| &outline.beliefs.known);
            warnings.push(suggest(warning, name, known.map(|it| it.functor.as_str())));
        }
    }
    if let Some(stop) = model.stop.as_ref().filter(|_| !types.has_unseen_code) {
        let of_world = build_world(setup, 0).ok().flatten().and_then(|world| world.metrics(0).ok());
        let figures = model.census.iter().filter(|(column, _)| column.figure().is_some());
        let known = figures.map(|(column, _)| column.name.as_str()).chain(BUILT_IN_METRICS);
        let known = Vec::from_iter(known.chain(of_world.iter().flatten().map(|(name, _)| &**name)));
        // `wait_mean` comes from `wait`, and `sales_tea` from `sales(tea)`.
        let is_recorded = |name: &str| {
            let ends = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
            let mut starts = ends.filter_map(|end| Symbol::existing(&name[..end]));
            starts.any(|start| types.outlines().any(|outline| outline.mentions(start)))
        };
        // A world in another process tells its metrics only once it runs.
        let is_unknowable = types.world.is_some_and(|world| world.percepts.is_none());
        let atoms = stop.subterms(|_| true).filter(|it| it.form() == Some(Form::Literal));
        for name in atoms.filter_map(Term::as_atom).filter(|_| !is_unknowable) {
            if !known.contains(&name.as_str()) && !is_recorded(name.as_str()) {
                let warning = Diagnostic::warning(format!("nothing records the metric `{name}`"));
                warnings.push(suggest(warning.at(stop.place()), name, known.iter().copied()));
            }
        }
    }
    warnings
}

fn suggest<'a>(
    warning: Diagnostic,
    name: Symbol,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    match nearest(name.as_str(), known) {
        Some(near) => warning.help(format!("did you mean `{near}`?")),
        None => warning,
    }
}

/// The names of the beliefs that a formula looks up.
fn beliefs_in(formula: &Term) -> Vec<Symbol> {
    let is_connective = |part: &Term| matches!(part.form(), Some(Form::And | Form::Or | Form::Not));
    let parts = formula.subterms(is_connective).flat_map(Term::args).chain([formula]);
    let literals = parts
        .filter(|it| it.form() == Some(Form::Literal) && ![Term::TRUE, Term::FALSE].contains(it));
    literals.filter_map(Term::functor).collect()
}
