//! Changing and querying a run from Rust, between its rounds.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Output, Simulation, checkpoint_file};
use crate::agent::{Agent, AgentId, CycleContext, Message, MessageRole, Outbox};
use crate::diagnostic::Diagnostic;
use crate::environment::NewAgent;
use crate::logic::End;
use crate::project::Project;
use crate::term::{Symbol, Term, sym};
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

    /// Adds a belief as `+belief` does, with its event. An idle run can then continue.
    pub fn add_belief(&mut self, agent: &str, belief: &Term) -> Result<(), Diagnostic> {
        let belief = [literal(belief, "belief")?].into_iter();
        self.change(agent, |agent, cx| agent.load_beliefs(belief, End::Front, cx))
    }

    /// Removes the first belief that matches, as `-belief` does.
    pub fn remove_belief(&mut self, agent: &str, belief: &Term) -> Result<(), Diagnostic> {
        let belief = literal(belief, "belief")?.or_source(sym::SELF);
        self.change(agent, |agent, _| {
            agent.remove_belief(&belief).map_err(|fault| Diagnostic::error(fault.message()))
        })
    }

    /// Gives an agent a goal, which is written without `!`.
    pub fn add_goal(&mut self, agent: &str, goal: &Term) -> Result<(), Diagnostic> {
        let goal = [(literal(goal, "goal")?, None)];
        self.change(agent, |agent, cx| agent.load_goals(goal.iter(), cx))
    }

    /// Puts a message in an agent's mailbox. The sender need not be an agent.
    pub fn send(
        &mut self,
        sender: &str,
        receiver: &str,
        performative: &str,
        content: &Term,
    ) -> Result<(), Diagnostic> {
        let id = self.id_of(receiver)?;
        let (sender, performative) = (sender.into(), performative.into());
        let (content, role) = (content.renumbered(), MessageRole::Notice(0));
        self.state.put_in_mailbox(id, Message { sender, performative, content, role });
        Ok(())
    }

    /// The change must have no output.
    fn change(
        &mut self,
        agent: &str,
        change: impl FnOnce(&mut Agent, &mut CycleContext) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.with_agent(self.id_of(agent)?, &mut drop, change).unwrap_or(Ok(()))
    }

    /// How many goals have failed with no handler.
    pub fn failed_goals(&self) -> u64 {
        self.state.failures
    }

    /// Every answer to a formula such as `"price(X, P) & P < 3"`, each as the formula with its
    /// variables filled in. The query does not change the run.
    pub fn query(&self, agent: &str, formula: &str) -> Result<Vec<Term>, Diagnostic> {
        let (me, formula): (_, Term) = (self.id_of(agent)?, formula.parse()?);
        self.ask(me, &formula, &formula)
    }

    /// The same answers, each as the values of the formula's named variables, in the order in
    /// which they are first written. A set or a queue comes as the list of its items, and a map as
    /// a list of `[Key, Value]`.
    pub fn bindings(
        &self,
        agent: &str,
        formula: &str,
    ) -> Result<Vec<Vec<(Symbol, Term)>>, Diagnostic> {
        let (me, formula): (_, Term) = (self.id_of(agent)?, formula.parse()?);
        let named = formula.variables().filter(|(_, name)| *name != sym::ANONYMOUS);
        let named = BTreeMap::from_iter(named);
        let template = Term::list(named.iter().map(|(slot, name)| Term::Variable(*slot, *name)));
        let bindings = |values: Term| {
            named
                .values()
                .copied()
                .zip(values.with_collections_as_lists().items().cloned())
                .collect()
        };
        Ok(self.ask(me, &formula, &template)?.into_iter().map(bindings).collect())
    }

    fn ask(&self, me: AgentId, formula: &Term, template: &Term) -> Result<Vec<Term>, Diagnostic> {
        let Some(mut copy) = self.state.agent(me).cloned() else { return Ok(Vec::new()) };
        let (society, now) = (&self.state.society, self.state.now);
        let cx = &mut CycleContext { society, outbox: &mut Outbox::default(), me, now };
        let answers = copy.ask(formula, template, MOST_ANSWERS + 1, cx);
        let answers = answers.map_err(|fault| Diagnostic::error(fault.message()))?;
        if answers.len() > MOST_ANSWERS {
            return Err(Diagnostic::error(format!("`{formula}` has over {MOST_ANSWERS} answers")));
        }
        Ok(answers.into_iter().map(|answer| copy.freeze(answer)).collect())
    }
}

fn literal(term: &Term, role: &str) -> Result<Term, Diagnostic> {
    match term.is_literal() {
        true => Ok(term.renumbered()),
        false => Err(Diagnostic::error(format!("`{}` cannot be a {role}", term.brief()))),
    }
}
