//! Leaving out the grid's percepts of neighbours when nothing could ever read them.
//!
//! Keeping them up to date is most of the work on a crowded grid. This holds only for a run that
//! nobody inspects, traces or saves.

use super::Programs;
use crate::project::ResolvedProject;
use crate::term::{Form, Term};
use crate::worlds::GRID_PERCEPTS;

const COSTLY: [&str; 3] = ["item", "agent", "wall"];

/// With fewer agents there is nothing to gain.
const CROWD: usize = 100;

/// What can read a belief that the source does not name, or bring in code that does.
const READ_ANYTHING: [&str; 10] = [
    "=..",
    ".term2string",
    ".save_agent",
    ".create_agent",
    ".include",
    ".add_plan",
    ".plan_label",
    "askOne",
    "askAll",
    "tellHow",
];

/// Whether a variable stands where a belief is looked for, and so might match any.
fn has_open_formula(term: &Term) -> bool {
    let (name, args) = (term.functor().map_or("", |name| name.as_str()), term.args());
    let is_open = |index: usize| args.get(index).is_some_and(Term::is_variable);
    match (term.form(), name) {
        (Some(Form::Open), _) => true,
        (Some(Form::And | Form::Or | Form::Not | Form::Rule | Form::Plan), _) => {
            args.iter().any(Term::is_variable)
        }
        (Some(Form::Trigger(_) | Form::Step(_)), _) => is_open(0),
        (_, ".count" | ".belief" | ".abolish" | ".if" | ".foreach" | ".loop") => is_open(0),
        (_, ".findall" | ".setof" | ".eval") => is_open(1),
        (_, ".min" | ".max") => args.len() == 3 && is_open(1),
        _ => false,
    }
}

pub(crate) fn omit_unused_percepts(setup: &mut ResolvedProject, programs: &Programs) {
    let agents = setup.agents.iter().fold(0, |sum, it| it.count.saturating_add(sum));
    let is_plain = agents >= CROWD && setup.model.steps.is_none() && setup.model.census.is_empty();
    let Some(world) = setup.world.as_mut().filter(|it| is_plain && it.kind == "grid") else {
        return;
    };
    let of_programs = programs.values().flat_map(|program| {
        let goals = program.goals.iter().map(|(goal, _)| goal);
        program.beliefs.iter().chain(&program.plans).chain(goals)
    });
    let of_groups = setup.agents.iter().flat_map(|it| it.beliefs.iter().chain(&it.goals));
    let mut unused = Vec::from(COSTLY);
    for clause in of_programs.chain(of_groups).chain(setup.parameters.values()) {
        for term in clause.subterms(|_| true) {
            let name = term.functor().map_or("", |name| name.as_str());
            if has_open_formula(term) || READ_ANYTHING.contains(&name) {
                return;
            }
            unused.retain(|percept| *percept != name);
        }
    }
    let kept = GRID_PERCEPTS.iter().map(|(name, _)| *name).filter(|name| !unused.contains(name));
    world.settings.entry("percepts").or_insert(Vec::from_iter(kept).into());
}
