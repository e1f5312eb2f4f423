//! Changing and querying a run from Rust, between its rounds.

use std::path::Path;

use super::{Output, Simulation, checkpoint_file};
use crate::agent::{AgentId, CycleContext, Outbox};
use crate::diagnostic::Diagnostic;
use crate::environment::NewAgent;
use crate::project::Project;
use crate::term::{Symbol, Term};
use crate::{program, project};

/// A query with more answers than this probably has infinitely many.
const MOST_ANSWERS: usize = 1_000_000;

/// Each text has a name of its own, so that a diagnostic quotes the right one.
fn file_name(agent: &str, source: &str) -> String {
    format!("{agent}-{:08x}.asl", crc32fast::hash(source.as_bytes()))
}

impl Simulation {
    /// Writes a checkpoint, as `--save` does. On failure, any existing file is left intact.
    pub fn save_checkpoint(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        checkpoint_file::save(&self.state, path.as_ref())
    }

    /// Opens a checkpoint, ready for its next round.
    ///
    /// A checkpoint carries its program, settings and seed, but no Rust code. The actions,
    /// utilities and kinds of world that were added in Rust are taken from `project`, and nothing
    /// else is. Pass `&Project::new()` if there were none.
    pub fn from_checkpoint(
        path: impl AsRef<Path>,
        project: &Project,
    ) -> Result<Simulation, Diagnostic> {
        checkpoint_file::resume(path.as_ref(), &project.extensions)
    }

    /// The living agents, oldest first.
    pub fn agents(&self) -> impl Iterator<Item = Symbol> {
        self.state.society.directory.iter().map(|(_, name)| name)
    }

    fn id_of(&self, agent: &str) -> Result<AgentId, Diagnostic> {
        let id = Symbol::existing(agent).and_then(|name| self.state.society.directory.find(name));
        id.ok_or_else(|| {
            let known: Vec<&str> = self.agents().take(20).map(Symbol::as_str).collect();
            project::unknown("agent", agent, &known)
        })
    }

    /// Adds an agent with this AgentSpeak source. A name in use is an error.
    pub fn add_agent(&mut self, name: &str, source: &str) -> Result<(), Diagnostic> {
        let file = file_name(name, source);
        self.state.society.files.remember(&file, source);
        let created = self.create_named(NewAgent::new(name, file));
        created.map_err(|error| self.state.society.files.quote(error))
    }

    /// Adds the beliefs, rules, goals and plans of an AgentSpeak text to an agent, as in
    /// `"price(tea, 2). !buy(tea)."`. An idle run can then continue.
    pub fn load(
        &mut self,
        agent: &str,
        source: &str,
        mut listener: impl FnMut(Output),
    ) -> Result<(), Diagnostic> {
        let id = self.id_of(agent)?;
        let files = self.state.society.files.clone();
        let program = program::load_text(&files, &file_name(agent, source), source, None);
        let program = program.map_err(super::start::first_error)?;
        program.warnings.iter().cloned().map(Output::Warning).for_each(&mut listener);
        let loaded = self.with_agent(id, &mut listener, |agent, cx| agent.load(&program, cx));
        loaded.unwrap_or(Ok(())).map_err(|error| files.quote(error))
    }

    /// Every answer to a formula such as `"price(X, P) & P < 3"`, each as the formula with its
    /// variables filled in. The query does not change the run.
    pub fn query(&self, agent: &str, formula: &str) -> Result<Vec<Term>, Diagnostic> {
        let (me, formula): (_, Term) = (self.id_of(agent)?, formula.parse()?);
        let Some(mut copy) = self.state.agent(me).cloned() else { return Ok(Vec::new()) };
        let (society, now) = (&self.state.society, self.state.now);
        let cx = &mut CycleContext { society, outbox: &mut Outbox::default(), me, now };
        let answers = copy.ask(&formula, &formula, MOST_ANSWERS + 1, cx);
        let answers = answers.map_err(|fault| Diagnostic::error(fault.message()))?;
        if answers.len() > MOST_ANSWERS {
            return Err(Diagnostic::error(format!("`{formula}` has over {MOST_ANSWERS} answers")));
        }
        Ok(answers.into_iter().map(|answer| copy.freeze(answer)).collect())
    }
}
