//! Likely mistakes in a whole project, found without running it.
//!
//! False positives are worse than missed mistakes, so any possible explanation suppresses a
//! warning.

mod actions;
mod agent_types;
mod formula;
mod heads;
mod hint;
mod jacamo;
mod messages;
mod missing;
mod model;
mod outline;
mod shadowed;
mod syntax;
mod unbound;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::agent::Registry;
use crate::diagnostic::{Diagnostic, Place};
use crate::environment::Vocabulary;
use crate::project::{Project, ResolvedProject};
use crate::runtime::{Programs, Simulation, build_world, load_programs};
use crate::source::STDLIB;
use crate::term::{Term, sym};
pub(crate) use actions::FUNCTIONS;
use agent_types::{AgentType, AgentTypes};
pub(crate) use messages::PERFORMATIVES;
use missing::Supply;
use outline::{Name, Usage};
pub use syntax::check_syntax;
pub(crate) use syntax::{path_syntax, project_syntax};

/// Searching for near matches is slow, and a longer list would not be read.
const MOST_WARNINGS: usize = 200;

/// The errors and likely mistakes in a project, as `tertulia check` reports them. Nothing is run.
pub fn check(project: &Project) -> Vec<Diagnostic> {
    survey(project).0
}

/// The same, with what the project's world declares.
pub(crate) fn survey(project: &Project) -> (Vec<Diagnostic>, Option<Vocabulary>) {
    let setup = project.resolve_partly();
    let world = vocabulary(&setup);
    let mut found = examine_in(project, &setup, world.clone()).1;
    // It is no mistake in the project, although a run here would not start.
    let obstacle = setup.java.as_ref().and_then(|java| java.obstacle());
    found.extend(obstacle.map(|error| setup.files.quote(error.into_warning())));
    (found, world.ok().flatten())
}

/// Checks a project and starts a run of it, as `tertulia run` does. Gives the run with the
/// warnings, or else all the findings.
pub fn check_and_start(
    project: &Project,
    seed: u64,
) -> Result<(Simulation, Vec<Diagnostic>), Vec<Diagnostic>> {
    let setup = project.resolve_partly();
    let (programs, found) = examine(project, &setup);
    let Some(programs) = programs else { return Err(found) };
    let simulation = Simulation::start(setup, programs, seed).map_err(|error| vec![error])?;
    Ok((simulation, found.into_iter().map(Diagnostic::into_warning).collect()))
}

/// Loads a project's sources and reports all its problems. Returns the programs if the run can
/// start, which it can despite errors in files that it would load only later.
pub(crate) fn examine(
    project: &Project,
    setup: &ResolvedProject,
) -> (Option<Programs>, Vec<Diagnostic>) {
    examine_in(project, setup, vocabulary(setup))
}

fn examine_in(
    project: &Project,
    setup: &ResolvedProject,
    world: Result<Option<Vocabulary>, Diagnostic>,
) -> (Option<Programs>, Vec<Diagnostic>) {
    let mut found = setup.warnings.clone();
    let is_resolved = !found.iter().any(Diagnostic::is_error);
    let world = match world {
        // The omitted Java environment could produce any percept and accept any action.
        Ok(None) if project.needs_java() => Ok(Some(Vocabulary::default())),
        world => world,
    };
    let (programs, world) = match (load_programs(setup), world) {
        (Ok(programs), Ok(world)) => (programs, world),
        (programs, world) => {
            found.extend(world.err().into_iter().chain(programs.err().into_iter().flatten()));
            return (None, without_repeats(found));
        }
    };
    found.extend(programs.values().flat_map(|program| program.warnings.iter().cloned()));
    if is_resolved || project.needs_java() {
        found.extend(analyse(
            setup,
            programs.clone(),
            &setup.extensions.registry(),
            world.as_ref(),
        ));
    }
    (is_resolved.then_some(programs), without_repeats(found))
}

/// A file that several agents include is read once for each.
fn without_repeats(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((it.place(), it.message().to_owned())));
    found
}

/// Building a world validates its settings and files without starting anything.
fn vocabulary(setup: &ResolvedProject) -> Result<Option<Vocabulary>, Diagnostic> {
    Ok(build_world(setup, 0)?.map(|world| world.vocabulary().clone()))
}

fn analyse(
    setup: &ResolvedProject,
    mut programs: Programs,
    registry: &Registry,
    world: Option<&Vocabulary>,
) -> Vec<Diagnostic> {
    let mut reports = agent_types::load_later_sources(setup, &mut programs);
    let mut types = AgentTypes::new(setup, &programs, world);
    types.has_unseen_code |= reports.iter().any(Diagnostic::is_error);
    let phases = setup.model.steps.iter().flat_map(|steps| &steps.phases);
    let supply = Supply::new(&types).with_events(phases.map(|(name, _)| *name));
    let mut findings = Findings::default();
    for agent_type in &types.all {
        findings.judge_uses(&types, &supply, registry, agent_type);
        findings.judge_clauses(&types, agent_type);
    }
    findings.warnings.extend(jacamo::check(&types, setup.world.is_some()).map(|it| (None, it)));
    findings.warnings.extend(model::check(setup, &types, &supply).into_iter().map(|it| (None, it)));
    reports.extend(findings.finish().map(|warning| setup.files.quote(warning)));
    reports
}

#[derive(Default)]
struct Findings {
    warnings: Vec<(Option<Name>, Diagnostic)>,
    /// Uses that are valid for some agent type. A shared file need not suit every agent that
    /// includes it.
    valid_uses: FxHashSet<(Option<Name>, Option<Place>)>,
}

impl Findings {
    fn is_full(&self) -> bool {
        self.warnings.len() >= MOST_WARNINGS
    }

    fn record(&mut self, name: Option<Name>, place: Option<Place>, verdict: Option<Diagnostic>) {
        match verdict {
            Some(warning) => self.warnings.push((name, warning.at(place))),
            None => drop(self.valid_uses.insert((name, place))),
        }
    }

    fn judge_uses(
        &mut self,
        types: &AgentTypes,
        supply: &Supply,
        registry: &Registry,
        agent_type: &AgentType,
    ) {
        let mut outsiders = FxHashMap::default();
        for it in &agent_type.outline.uses {
            let name = Name::of(&it.term);
            let verdict = match it.usage {
                _ if self.is_full() => None,
                Usage::Goal => supply.goal(agent_type, it),
                Usage::Query | Usage::Reaction => supply.belief(agent_type, it),
                Usage::Step | Usage::Condition => {
                    self.warnings
                        .extend(supply.views(&it.term).into_iter().map(|w| (None, w.at(it.place))));
                    actions::internal(types, registry, agent_type, it)
                }
                Usage::Function => actions::function(agent_type, it),
                Usage::WorldAction => actions::of_world(types, registry, agent_type, it),
                Usage::Stray => Some(actions::stray(it)),
            };
            // Anything that must come from outside the program is listed once, at its first use.
            let is_outsider = it.usage == Usage::WorldAction && types.world.is_none()
                || matches!(it.usage, Usage::Step | Usage::Condition)
                    && name.is_some_and(|name| !name.functor.as_str().starts_with('.'));
            match verdict {
                Some(warning) if is_outsider => {
                    let (first, _) = outsiders
                        .entry(warning.message().to_owned())
                        .or_insert((it.place, warning));
                    *first = std::cmp::min_by_key(*first, it.place, |place| place.map(Place::span));
                }
                verdict => self.record(name, it.place, verdict),
            }
        }
        self.warnings
            .extend(outsiders.into_values().map(|(place, warning)| (None, warning.at(place))));
        for message in agent_type.outline.messages.iter().filter(|message| message.place.is_some())
        {
            let verdict =
                (!self.is_full()).then(|| messages::check(types, supply, agent_type, message));
            self.record(Name::of(&message.content), message.place, verdict.flatten());
        }
    }

    fn judge_clauses(&mut self, types: &AgentTypes, agent_type: &AgentType) {
        let outline = &agent_type.outline;
        let chooses_otherwise =
            outline.beliefs.known.iter().any(|name| name.functor == sym::SELECT_OPTION)
                || [".remove_plan", ".relevant_plan", ".relevant_plans", ".plan_label"]
                    .iter()
                    .any(|it| outline.calls(it))
                || types
                    .outlines()
                    .flat_map(|it| &it.messages)
                    .any(|it| it.performative == Some(sym::ASK_HOW));
        for program in &agent_type.programs {
            let rules = program.beliefs.iter().filter(|belief| belief.as_rule().is_some());
            let unbound = rules
                .chain(&program.plans)
                .filter(|it| !Term::is_ground(it))
                .flat_map(unbound::check);
            let heads = program
                .beliefs
                .iter()
                .filter(|it| !it.is_ground())
                .filter_map(|it| heads::check(outline, it));
            let shadowed = if chooses_otherwise { Vec::new() } else { shadowed::check(program) };
            self.warnings.extend(
                unbound
                    .chain(heads)
                    .chain(shadowed)
                    .take(MOST_WARNINGS)
                    .map(|warning| (None, warning)),
            );
        }
    }

    fn finish(self) -> impl Iterator<Item = Diagnostic> {
        let Findings { mut warnings, valid_uses } = self;
        warnings.retain(|(name, warning)| {
            name.is_none() || !valid_uses.contains(&(*name, warning.place()))
        });
        let mut warnings: Vec<_> = warnings.into_iter().map(|(_, warning)| warning).collect();
        // The user cannot fix the built-in libraries.
        warnings.retain(|it| it.place().is_none_or(|place| !place.span().file.starts_with(STDLIB)));
        warnings.sort_by_cached_key(|it| (it.place().map(Place::span), it.message().to_owned()));
        without_repeats(warnings).into_iter().take(MOST_WARNINGS)
    }
}
