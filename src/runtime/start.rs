//! Builds a project's initial state, and creates further agents from source.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::facts::SharedFacts;
use super::{RunState, Simulation};
use crate::agent::{Agent, AgentId, CycleContext, Outbox, Society};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::environment::network::Network;
use crate::index::Idx;
use crate::logic::{End, Limit, Limits};
use crate::program;
use crate::program::Program;
use crate::project::{AgentGroup, Project, ResolvedProject};
use crate::random::Random;
use crate::term::{Symbol, sym};

/// The loaded sources of a project's agents, by the names that the project gives them.
pub(crate) type Programs = IndexMap<String, Arc<Program>>;

/// Loads each source once, and reports the errors of all.
pub(crate) fn load_programs(setup: &ResolvedProject) -> Result<Programs, Vec<Diagnostic>> {
    let limits = limits(setup).map_err(|error| vec![error])?;
    setup.files.set_limits(limits[Limit::SourceSize], limits[Limit::SourceNesting]);
    let mut programs = Programs::new();
    let mut errors = Vec::new();
    for group in &setup.agents {
        let Some(source) = group.source.as_ref().filter(|source| !programs.contains_key(*source))
        else {
            continue;
        };
        let program = program::load(&setup.files, source, None).unwrap_or_else(|found| {
            let placed = |error: Diagnostic| {
                if error.place().is_some() {
                    error
                } else {
                    setup.files.quote(error.at(group.place))
                }
            };
            errors.extend(found.into_iter().map(placed));
            Program::default()
        });
        programs.insert(source.clone(), Arc::new(program));
    }
    if errors.is_empty() { Ok(programs) } else { Err(errors) }
}

/// A source compiled once, for all the agents that run it to share.
struct Template {
    agent: Agent,
    /// Without its plans, and without its beliefs if `agent` has them.
    program: Program,
}

/// Only a cache: it does not affect results.
#[derive(Default)]
pub(super) struct Templates {
    by_source: FxHashMap<Option<String>, Template>,
    /// The revision of the files that the templates were built from.
    revision: usize,
    facts: SharedFacts,
}

impl Template {
    fn new(mut program: Program, cx: &mut CycleContext) -> Result<Template, Diagnostic> {
        let mut agent = Agent::new(sym::SELF, 0);
        agent.load_plans(&program)?;
        program.plans = Vec::new();
        // A belief such as `mood(math.random)` differs from agent to agent.
        if !program.beliefs.iter().any(|belief| agent.library.functions.are_used_in(belief)) {
            let last_first = std::mem::take(&mut program.beliefs).into_iter().rev();
            agent.load_beliefs(last_first, End::Front, cx)?;
        }
        agent.beliefs.consolidate();
        Ok(Template { agent, program })
    }

    fn complete(
        &self,
        agent: &mut Agent,
        group: &AgentGroup,
        facts: &mut SharedFacts,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        agent.load_beliefs(self.program.beliefs.iter().rev().cloned(), End::Front, cx)?;
        // As in Jason, a project's beliefs are found last and raise their events first.
        let from_source = agent.events.len();
        agent.load_beliefs(group.beliefs.iter().cloned(), End::Back, cx)?;
        group.facts.iter().try_for_each(|rows| facts.load(rows, agent, cx))?;
        agent.events.move_to_front(from_source);
        let own_goals: Vec<_> =
            group.goals.iter().map(|goal| (goal.clone(), group.place)).collect();
        agent.load_goals(own_goals.iter().chain(&self.program.goals), cx)
    }

    fn gives_equal_agents(&self, group: &AgentGroup) -> bool {
        let goals = self.program.goals.iter().map(|(goal, _)| goal);
        let mut terms =
            self.program.beliefs.iter().chain(&group.beliefs).chain(&group.goals).chain(goals);
        !terms.any(|term| self.agent.library.functions.are_used_in(term))
    }
}

pub(super) fn first_error(errors: Vec<Diagnostic>) -> Diagnostic {
    let first = errors.into_iter().find(Diagnostic::is_error);
    first.unwrap_or(Diagnostic::error("the source does not load"))
}

pub(super) fn limits(setup: &ResolvedProject) -> Result<Limits, Diagnostic> {
    let mut limits = Limits::default();
    set_limits(&mut limits, setup.limits.iter())?;
    limits.allow_population(setup.agents.iter().fold(0, |sum, it| it.count.saturating_add(sum)));
    Ok(limits)
}

/// The project's limit on memory, which is `usize::MAX` for the default.
#[cfg(feature = "tools")]
pub(crate) fn memory_limit(project: &Project) -> usize {
    let limit = project.limits.get(Limit::Memory.name());
    limit.and_then(|limit| usize::try_from(*limit).ok()).unwrap_or(usize::MAX)
}

pub(crate) fn set_limits<'a>(
    limits: &mut Limits,
    values: impl Iterator<Item = (&'a String, &'a u64)>,
) -> Result<(), Diagnostic> {
    for (name, value) in values {
        let names = || Limit::ALL.iter().map(|limit| limit.name());
        let limit = Limit::ALL.iter().find(|limit| limit.name() == name).ok_or_else(|| {
            Diagnostic::error(format!("there is no limit called `{name}`")).help(
                match nearest(name, names()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("the limits are {}", names().collect::<Vec<_>>().join(", ")),
                },
            )
        })?;
        limits.set(*limit, usize::try_from(*value).unwrap_or(usize::MAX));
    }
    Ok(())
}

impl Simulation {
    /// Loads a project's agents, ready for the first round. The same seed gives the same run.
    pub fn new(project: &Project, seed: u64) -> Result<Simulation, Diagnostic> {
        let setup = project.resolve().map_err(first_error)?;
        let programs = load_programs(&setup).map_err(first_error)?;
        Simulation::start(setup, programs, seed)
    }

    pub(crate) fn start(
        setup: ResolvedProject,
        programs: Programs,
        seed: u64,
    ) -> Result<Simulation, Diagnostic> {
        if let Some(java) = &setup.java {
            java.compile().map_err(|error| setup.files.quote(error))?;
        }
        let world = super::build_world(&setup, seed)?;
        let limits = limits(&setup)?;
        let society = Society {
            world: None,
            network: None,
            census: setup.model.census.into_iter().map(|(column, _)| column).collect(),
            metrics: Default::default(),
            directory: Default::default(),
            actions: setup.extensions.registry(),
            services: Default::default(),
            utilities: setup.extensions.utilities.clone(),
            limits,
            blamed: im::OrdSet::new(),
            files: setup.files.clone(),
            parameters: Arc::new(setup.parameters),
            seed,
            epoch: Society::SIMULATED_EPOCH,
            abort: Arc::default(),
            replaying: false,
            readings: None,
            withheld_files: None,
        };
        let (members, awake, alarms) = Default::default();
        let state = RunState {
            society,
            members,
            world_alarm: None,
            awake,
            alarms,
            alarm_times: Vec::new(),
            now: 0,
            round: 0,
            round_length: setup.round,
            failures: 0,
            steps: None,
            stop: setup.model.stop,
            tables: im::OrdMap::new(),
            ending: None,
            schedule: None,
            log: Default::default(),
            nodes: None,
        };
        let mut simulation = Simulation::from_state(state);
        if let Some(world) = world {
            simulation.state.install_world(world);
        }
        let quote = |error| setup.files.quote(error);
        for (source, program) in programs {
            simulation.compile(Some(source), Arc::unwrap_or_clone(program)).map_err(quote)?;
        }
        for group in &setup.agents {
            simulation.populate(group).map_err(quote)?;
        }
        simulation.templates.facts = SharedFacts::default();
        let state = &mut simulation.state;
        setup.model.steps.iter().for_each(|plan| state.install_steps(plan));
        // A run that has ended already may lack some of the members.
        if let Some(plan) = setup.model.network.filter(|_| state.ending.is_none()) {
            let members = Vec::from_iter(plan.members.into_iter().flatten().map(|id| id as u32));
            let random = &mut Random::new(seed, "the network");
            state.society.network = Some(Network::generate(&plan.topology, &members, random));
        }
        Ok(simulation)
    }

    pub(crate) fn from_state(state: RunState) -> Simulation {
        Simulation {
            state,
            pool: Default::default(),
            templates: Templates::default(),
            scene_stream: None,
            row_watch: None,
            instant_actions: Vec::new(),
            withheld_failures: None,
            names_senders: false,
            slept_from: None,
            has_waited: false,
            outside: Default::default(),
        }
    }

    /// Clears the template cache, after the sources have changed.
    pub(crate) fn forget_templates(&mut self) {
        self.templates = Templates::default();
    }

    fn compile(&mut self, source: Option<String>, program: Program) -> Result<(), Diagnostic> {
        let cx = &mut CycleContext {
            society: &self.state.society,
            outbox: &mut Outbox::default(),
            me: AgentId(0),
            now: self.state.now,
        };
        self.templates.by_source.insert(source, Template::new(program, cx)?);
        Ok(())
    }

    /// Adds the agents of a group, and returns the last one.
    pub(crate) fn populate(&mut self, group: &AgentGroup) -> Result<Option<AgentId>, Diagnostic> {
        let revision = self.state.society.files.revision();
        if revision != self.templates.revision {
            self.templates = Templates { revision, ..Templates::default() };
        }
        if !self.templates.by_source.contains_key(&group.source) {
            let load = |source: &String| program::load(&self.state.society.files, source, None);
            let loaded = group.source.as_ref().map(load).transpose();
            let program = loaded.map_err(first_error)?;
            self.compile(group.source.clone(), program.unwrap_or_default())?;
        }
        let (template, state) = (&self.templates.by_source[&group.source], &mut self.state);
        let outbox = &mut Outbox::default();
        let mut model = template.agent.clone();
        if group.verbosity.is_some() {
            model.cold_mut().verbosity = group.verbosity;
        }
        let equal = template.gives_equal_agents(group);
        if equal {
            template.complete(
                &mut model,
                group,
                &mut self.templates.facts,
                &mut CycleContext {
                    society: &state.society,
                    outbox,
                    me: AgentId(0),
                    now: state.now,
                },
            )?;
        }
        if group.count > state.society.limits[Limit::Agents] {
            state.exceed(
                Limit::Agents,
                &format!(", with {} of {}", group.count, group.name),
                group.place,
            );
            return Ok(None);
        }
        state.reserve(group.count);
        let mut last = None;
        for name in group.names() {
            let Some(id) = state.admit(name, model.clone(), group.place) else { break };
            if !equal
                && state.wake(id).is_some()
                && let Some(agent) = &mut state.members[id.index()].agent
            {
                template.complete(
                    agent,
                    group,
                    &mut self.templates.facts,
                    &mut CycleContext { society: &state.society, outbox, me: id, now: state.now },
                )?;
            }
            state.enter_in_census(id);
            last = Some(id);
        }
        Ok(last)
    }

    /// Makes one agent during the run. A source that does not load counts as a failure.
    pub(crate) fn create(
        &mut self,
        name: Symbol,
        source: Option<&str>,
        place: Option<Place>,
    ) -> Result<(), Diagnostic> {
        let (name, source) = (name.to_string(), source.map(str::to_owned));
        let group = AgentGroup {
            facts: Vec::new(),
            name,
            count: 1,
            numbered: false,
            source,
            beliefs: Vec::new(),
            goals: Vec::new(),
            verbosity: None,
            place,
        };
        self.populate(&group).map(drop).map_err(|error| {
            self.state.failures += 1;
            error.note(format!("so the agent {} was not created", group.name))
        })
    }
}
