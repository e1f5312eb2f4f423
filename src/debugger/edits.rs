//! The changes that a user can make to a run.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Session, TraceEvents};
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, AgentId, CycleContext, IntentionRef};
use crate::diagnostic::Diagnostic;
use crate::plan::Library;
use crate::platform::files;
use crate::program;
use crate::program::{Origin, Program};
use crate::project::AgentGroup;
use crate::runtime::{Ending, Listener, RunState, Simulation};
use crate::source::{Files, SourceFile};
use crate::term::{Symbol, Term};

/// Up to this many typed steps run immediately. The rest are scheduled in normal rounds.
const MOST_IMMEDIATE_STEPS: usize = 1000;

type Errors = Vec<Diagnostic>;

impl RunState {
    /// Whether nothing would happen if the run continued.
    pub(crate) fn is_quiet(&self) -> bool {
        let is_idle = |(_, agent): (_, &Agent)| !agent.is_busy() && agent.next_timer().is_none();
        self.next_alarm().is_none() && !self.log.is_open && self.agents().all(is_idle)
    }

    fn id_of(&self, name: Symbol) -> Result<AgentId, Errors> {
        self.agent_named(name.as_str()).map_err(|error| vec![error])?;
        Ok(self.society.directory.find(name).unwrap_or_default())
    }
}

impl Simulation {
    /// Makes sources be reread from now on. Snapshots keep the texts that they ran with.
    fn reread_sources(&mut self) -> Arc<Files> {
        let fresh = Files::clone(&self.state.society.files);
        let on_disk = |name: &str| name.ends_with(".asl") && files::is_file(name);
        fresh
            .given_out()
            .iter()
            .filter(|file| on_disk(&file.name))
            .for_each(|file| fresh.forget(&file.name));
        self.forget_templates();
        std::mem::replace(&mut self.state.society.files, Arc::new(fresh))
    }

    fn change_agent(
        &mut self,
        id: AgentId,
        listener: Listener,
        change: impl FnOnce(&mut Agent, &mut CycleContext) -> Result<(), Diagnostic>,
    ) -> Result<(), Errors> {
        let outcome = self.with_agent(id, listener, change).unwrap_or(Ok(()));
        outcome.map_err(|error| vec![self.state.society.files.quote(error)])
    }
}

fn load_from(files: &Files, origin: &Origin) -> Result<Program, Errors> {
    let file = files.open(&origin.file).map_err(|error| vec![error])?;
    program::load_file(files, &file, origin.namespace)
}

impl Session {
    /// An edit that results from what the user typed for an agent.
    fn typed<T>(
        &mut self,
        agent: Symbol,
        text: &str,
        listener: Listener,
        change: impl FnOnce(&mut Simulation, Listener) -> Result<T, Errors>,
    ) -> Result<(T, TraceEvents), Errors> {
        if self.is_bound() {
            let error =
                Diagnostic::error("what came from outside after this round cannot be undone");
            let help = "a live run can be changed at its latest round, and a replay not at all";
            return Err(vec![error.help(help)]);
        }
        self.edit(listener, |simulation, listener| {
            observe(agent, || TraceEvent::Typed(text.to_owned()));
            let result = change(simulation, listener)?;
            match &simulation.state.ending {
                Some(Ending::Broken(error)) => Err(vec![error.clone()]),
                _ => Ok(result),
            }
        })
    }

    /// Starts an intention for a body, and executes its steps until it has to wait for a round.
    pub(crate) fn perform(
        &mut self,
        agent: Symbol,
        body: &Term,
        text: &str,
        listener: Listener,
    ) -> Result<(IntentionRef, TraceEvents), Errors> {
        let id = self.state().id_of(agent)?;
        self.typed(agent, text, listener, |simulation, listener| {
            let name = simulation.with_agent(id, listener, |agent, cx| agent.perform(body, cx));
            let name = name.unwrap_or_default();
            for _ in 0..MOST_IMMEDIATE_STEPS {
                if simulation.with_agent(id, listener, |agent, cx| agent.step_now(name, cx))
                    != Some(true)
                {
                    break;
                }
            }
            Ok(name)
        })
    }

    /// Adds typed clauses to an agent, and returns the warnings.
    pub(crate) fn add_source(
        &mut self,
        agent: Symbol,
        text: &str,
        listener: Listener,
    ) -> Result<Errors, Errors> {
        let (id, name) = (self.state().id_of(agent)?, format!("<round {}>", self.round() + 1));
        let added = self.typed(agent, text, listener, |simulation, listener| {
            let program = program::load_text(&simulation.state.society.files, &name, text, None)?;
            simulation.change_agent(id, listener, |agent, cx| agent.load(&program, cx))?;
            Ok(program.warnings)
        });
        added.map(|(warnings, _)| warnings)
    }

    /// Adds a file to an agent, starts its goals, and returns the warnings. If the agent has that
    /// file already, this is a reload.
    pub(crate) fn load(
        &mut self,
        agent: Symbol,
        name: &str,
        listener: Listener,
    ) -> Result<Errors, Errors> {
        let (id, state) = (self.state().id_of(agent)?, self.state());
        let files = Files::clone(&state.society.files);
        files.forget(name);
        let file =
            files.open(name).or_else(|_| files.find(name, None)).map_err(|error| vec![error])?;
        let mut sources = state.agent(id).into_iter().flat_map(|agent| &agent.library.sources);
        if sources.any(|origin| origin.file == file.name) {
            return self.reload(agent, listener).map(|(_, warnings)| warnings);
        }
        let loaded =
            self.typed(agent, &format!(":load {name}"), listener, |simulation, listener| {
                let program = program::load_file(&files, &file, None)?;
                simulation.state.society.files = Arc::new(files);
                simulation.change_agent(id, listener, |agent, cx| agent.load(&program, cx))?;
                Ok(program.warnings)
            });
        loaded.map(|(warnings, _)| warnings)
    }

    /// Updates every agent's plans and rules from its files. Returns the number of agents that
    /// changed, and the warnings.
    pub(crate) fn reload(
        &mut self,
        by: Symbol,
        listener: Listener,
    ) -> Result<(usize, Errors), Errors> {
        let reloaded = self.typed(by, ":reload", listener, |simulation, listener| {
            let (old_files, files) =
                (simulation.reread_sources(), simulation.state.society.files.clone());
            let agents = simulation.state.agents().map(|(id, agent)| (id, agent.library.clone()));
            let (agents, mut known) = (agents.collect::<Vec<_>>(), FxHashMap::default());
            let (mut count, mut warnings) = (0, Vec::new());
            for (id, library) in &agents {
                let key = triomphe::Arc::as_ptr(library);
                if let Entry::Vacant(unknown) = known.entry(key) {
                    let revision = Revision::of(library, &old_files, &files)?;
                    warnings
                        .extend(revision.programs.iter().flat_map(|(_, new)| new.warnings.clone()));
                    unknown.insert(revision);
                }
                let Revision { library, programs } = &known[&key];
                if !programs.is_empty() {
                    count += 1;
                    simulation.change_agent(*id, listener, |agent, cx| {
                        agent.library = library.clone();
                        programs
                            .iter()
                            .try_for_each(|(old, new)| agent.replace_beliefs(old, new, cx))
                    })?;
                }
            }
            // If nothing changed, an empty error undoes the edit, so the later rounds are kept.
            let is_edited = |file: &SourceFile| {
                files.open(&file.name).is_ok_and(|fresh| fresh.text != file.text)
            };
            match count > 0 || old_files.given_out().iter().any(is_edited) {
                true => Ok((count, warnings)),
                false => Err(Vec::new()),
            }
        });
        match reloaded {
            Err(errors) if errors.is_empty() => Ok((0, Vec::new())),
            reloaded => reloaded.map(|(result, _)| result),
        }
    }

    /// Creates an agent, empty or from a file, and returns the name that it got.
    pub(crate) fn create(
        &mut self,
        by: Symbol,
        name: &str,
        source: Option<&str>,
        listener: Listener,
    ) -> Result<Symbol, Errors> {
        let created = self.typed(by, &format!(":create {name}"), listener, |simulation, _| {
            observe(by, || TraceEvent::Creating(name.into()));
            let (name, source) = (name.to_owned(), source.map(str::to_owned));
            let (beliefs, goals) = Default::default();
            let group = AgentGroup {
                facts: Vec::new(),
                name,
                count: 1,
                numbered: false,
                source,
                beliefs,
                goals,
                verbosity: None,
                place: None,
            };
            let id = simulation.populate(&group).map_err(|error| vec![error])?;
            Ok(id.and_then(|id| simulation.state.society.directory.name(id)).unwrap_or(by))
        });
        created.map(|(name, _)| name)
    }

    pub(crate) fn kill(&mut self, victim: Symbol, listener: Listener) -> Result<(), Errors> {
        let id = self.state().id_of(victim)?;
        let kill = |simulation: &mut Simulation, _: Listener| {
            simulation.kill(id);
            Ok(())
        };
        self.typed(victim, ":kill", listener, kill).map(drop)
    }
}

/// A library after a reload, and its programs before and after. No programs if nothing changed.
struct Revision {
    library: triomphe::Arc<Library>,
    programs: Vec<(Program, Program)>,
}

impl Revision {
    fn of(library: &Library, old_files: &Files, files: &Files) -> Result<Revision, Errors> {
        let both = |origin| Ok((load_from(old_files, origin)?, load_from(files, origin)?));
        let mut programs = library.sources.iter().map(both).collect::<Result<Vec<_>, Errors>>()?;
        // Equal terms may have moved to other lines, which matters to breakpoints and diagnostics.
        let is_edited = |clause: &Term| {
            let file = clause.place().map(|place| place.span().file);
            file.is_some_and(|file| old_files.text(&file) != files.text(&file))
        };
        let is_same = |(old, new): &(Program, Program)| {
            old.plans == new.plans && old.beliefs == new.beliefs && !old.plans.iter().any(is_edited)
        };
        if programs.iter().all(is_same) {
            programs.clear();
        }
        let mut library = library.clone();
        for (old, new) in programs.iter().rev() {
            library.replace_plans(old, new).map_err(|error| vec![files.quote(error)])?;
        }
        Ok(Revision { library: triomphe::Arc::new(library), programs })
    }
}
