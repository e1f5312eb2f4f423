//! What a Rust program adds to a project: agents from text, worlds, actions and utilities.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Project;
use super::parameter::value_term;
use super::setup::{Declaration, WorldSpec};
use crate::actions::{self, Invocation, Native};
use crate::agent::Registry;
use crate::diagnostic::Diagnostic;
use crate::environment::{QueryError, WorldKind};
use crate::logic::Limit;
use crate::madem::{Utilities, Utility};
use crate::term::Term;

/// Rust code, which no checkpoint can hold.
#[derive(Clone, Default)]
pub(crate) struct Extensions {
    worlds: Vec<WorldKind>,
    /// What the embedder has given to each kind of world, by its name.
    pub provided: BTreeMap<&'static str, Arc<dyn Any + Send + Sync>>,
    actions: Vec<Native>,
    pub utilities: Utilities,
}

impl Extensions {
    /// The available worlds: most recently added first, built-in ones last.
    pub(crate) fn worlds(&self) -> Vec<WorldKind> {
        self.worlds.iter().rev().copied().chain(crate::worlds::built_in()).collect()
    }

    pub(crate) fn registry(&self) -> Arc<Registry> {
        let mut registry = actions::registry();
        self.actions.iter().for_each(|action| action.register(Arc::make_mut(&mut registry)));
        registry
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Extensions").field("worlds", &self.worlds).finish_non_exhaustive()
    }
}

impl Project {
    /// Reads the text of a `tertulia.toml`. Its files are those that [`add_text`](Self::add_text)
    /// adds, or else those in the working directory.
    pub fn from_toml(text: &str) -> Result<Project, Diagnostic> {
        let mut project = Project::new();
        let file = project.files.remember(super::MANIFEST, text);
        super::manifest::read(&file, &mut project).map_err(|error| project.files.quote(error))?;
        Ok(project)
    }

    /// Adds an in-memory file, for includes, `.create_agent` and worlds.
    pub fn add_text(&mut self, file: &str, text: &str) {
        Arc::make_mut(&mut self.files).remember(file, text);
    }

    /// Adds an agent with this AgentSpeak source. Diagnostics call the source `NAME.asl`.
    pub fn add_agent(&mut self, name: &str, source: &str) {
        let file = format!("{name}.asl");
        self.add_text(&file, source);
        self.agents.push(Declaration::new(name, &file, None));
    }

    /// Makes a kind of world available to `[world]` and [`set_world`](Self::set_world).
    pub fn add_world(&mut self, kind: WorldKind) {
        self.extensions.worlds.push(kind);
    }

    /// The same, with a value that such worlds get from
    /// [`Setup::provided`](crate::environment::Setup::provided), such as a connection.
    pub fn add_world_with(&mut self, kind: WorldKind, value: impl Any + Send + Sync) {
        self.extensions.provided.insert(kind.name, Arc::new(value));
        self.add_world(kind);
    }

    /// Sets a limit, as `--limit` does.
    pub fn set_limit(&mut self, name: &str, value: u64) -> Result<(), Diagnostic> {
        let names = Vec::from_iter(Limit::ALL.iter().map(|limit| limit.name()));
        if !names.contains(&name) {
            return Err(super::unknown("limit", name, &names));
        }
        self.limits.insert(name.to_owned(), value);
        Ok(())
    }

    /// Each parameter's name and present value, in the order of the names.
    pub fn settings(&self) -> impl Iterator<Item = (&str, Term)> {
        self.parameters.iter().map(|(name, it)| (name.as_str(), value_term(&it.value)))
    }

    /// Chooses the world. `settings` is TOML, as it would be written under `[world]`.
    pub fn set_world(&mut self, kind: &str, settings: &str) -> Result<(), Diagnostic> {
        let settings = settings.parse().map_err(|cause| {
            Diagnostic::error(format!("the settings of the world `{kind}` are not TOML: {cause}"))
        })?;
        self.world =
            Some(WorldSpec { kind: kind.to_owned(), settings, place: None, places: [].into() });
        Ok(())
    }

    /// Adds an internal action, replacing any with that name. A name without a dot gets a leading
    /// one.
    ///
    /// The function returns whether the action succeeds. Agents call it from many threads, so a run
    /// is reproducible only if the function depends on nothing but its [`Invocation`].
    pub fn add_action(
        &mut self,
        name: &str,
        arity: usize,
        function: impl Fn(&mut Invocation) -> Result<bool, QueryError> + Send + Sync + 'static,
    ) {
        let dot = if name.contains('.') { "" } else { "." };
        let name = format!("{dot}{name}").as_str().into();
        self.extensions.actions.push(Native { name, arity, function: Arc::new(function) });
    }

    /// Makes every agent compute its bids in this view with a Rust function, instead of its
    /// `utility` and `pair_utility` beliefs.
    pub fn add_utility(&mut self, view: &str, function: impl Utility + 'static) {
        Arc::make_mut(&mut self.extensions.utilities).insert(view.into(), Arc::new(function));
    }
}
