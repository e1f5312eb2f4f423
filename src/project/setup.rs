//! Resolves a project's declarations into the initial state of a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::table::TableFile;
use super::template::Literals;
use super::toml_file::as_text;
use super::{Project, parameter, template};
use crate::diagnostic::{Diagnostic, Place};
use crate::source::{Files, path};
use crate::term::Term;

const DEFAULT_ROUND: u64 = 10;

/// A project with its parameters substituted and its tables read.
pub(crate) struct ResolvedProject {
    pub files: Arc<Files>,
    pub agents: Vec<AgentGroup>,
    pub parameters: BTreeMap<String, Term>,
    pub world: Option<WorldSpec>,
    pub model: super::Model,
    /// The Java to host, which takes the place of a world.
    pub java: Option<crate::java::JavaProject>,
    /// In microseconds.
    pub round: u64,
    pub limits: BTreeMap<String, u64>,
    pub warnings: Vec<Diagnostic>,
    pub extensions: super::Extensions,
    #[cfg_attr(not(feature = "nats"), expect(dead_code, reason = "there are no nodes"))]
    pub placements: Vec<Placement>,
    /// Whether agents that it does not declare may take part.
    pub has_other_nodes: bool,
}

/// Agents that are dealt out to these nodes in turn.
#[derive(Clone)]
#[cfg_attr(not(feature = "nats"), expect(dead_code, reason = "there are no nodes"))]
pub(crate) struct Placement {
    /// Their positions among all the project's agents.
    pub agents: std::ops::Range<usize>,
    pub nodes: Vec<String>,
    pub place: Option<Place>,
}

/// Agents with the same initial state.
#[derive(Clone, Debug)]
pub(crate) struct AgentGroup {
    pub name: String,
    pub count: usize,
    /// Whether the agents are `name1` to `nameN`, rather than one called `name`.
    pub numbered: bool,
    /// The name to pass to [`Files::find`].
    pub source: Option<String>,
    /// In the order in which queries find them, after those of the source.
    pub beliefs: Vec<Term>,
    /// The rows of each table of facts, found after `beliefs`. The groups of one table share them.
    pub facts: Vec<Arc<[Term]>>,
    pub goals: Vec<Term>,
    pub verbosity: Option<u8>,
    pub place: Option<Place>,
}

impl AgentGroup {
    pub(crate) fn names(&self) -> impl Iterator<Item = crate::term::Symbol> {
        (1..=self.count).map(|number| match self.numbered {
            true => format!("{}{number}", self.name).as_str().into(),
            false => self.name.as_str().into(),
        })
    }
}

/// The `[world]` of a project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorldSpec {
    pub kind: String,
    #[serde(with = "as_text")]
    pub settings: toml::Table,
    pub place: Option<Place>,
    /// The location of each setting.
    #[serde(default)]
    pub places: BTreeMap<String, Place>,
}

/// Agents as a project file declares them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Declaration {
    pub name: String,
    pub source: String,
    pub source_has_parameters: bool,
    pub count: Count,
    pub beliefs: Vec<Literals>,
    /// Jason adds a project's beliefs one by one, so that the last is found first.
    pub last_belief_first: bool,
    pub goals: Vec<Literals>,
    #[serde(default)]
    pub verbosity: Option<u8>,
    /// Its nodes, and where the file names them.
    #[serde(default)]
    pub nodes: (Vec<String>, Option<Place>),
    pub table: Option<TableFile>,
    pub facts: Vec<TableFile>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Count {
    Fixed(u64),
    Parameter(String, Place),
}

impl Declaration {
    /// One agent with nothing but its source.
    pub(super) fn new(name: &str, source: &str, place: Option<Place>) -> Declaration {
        Declaration {
            name: name.to_owned(),
            source: source.to_owned(),
            source_has_parameters: false,
            count: Count::Fixed(1),
            beliefs: Vec::new(),
            last_belief_first: false,
            goals: Vec::new(),
            verbosity: None,
            nodes: Default::default(),
            table: None,
            facts: Vec::new(),
            place,
        }
    }
}

/// Adds the default extension, `.asl`. A name that ends in a parameter gets it after substitution.
pub(super) fn with_extension(source: &str) -> String {
    if path::file_name(source).contains('.') || source.ends_with('}') {
        source.to_owned()
    } else {
        format!("{source}.asl")
    }
}

impl Project {
    /// The resolved project, or all errors together with the warnings.
    pub(crate) fn resolve(&self) -> Result<ResolvedProject, Vec<Diagnostic>> {
        let setup = self.resolve_partly();
        if setup.warnings.iter().any(Diagnostic::is_error) {
            Err(setup.warnings)
        } else {
            Ok(setup)
        }
    }

    /// Resolves as much as possible. The result's `warnings` include the errors.
    pub(crate) fn resolve_partly(&self) -> ResolvedProject {
        if let Some(most) = self.limits.get("source_size") {
            self.files.set_size_limit(usize::try_from(*most).unwrap_or(usize::MAX));
        }
        let mut remarks = self.remarks.clone();
        let (mut agents, mut placements, mut count) = (Vec::new(), Vec::new(), 0_usize);
        for declaration in &self.agents {
            match self.groups(declaration, &mut remarks) {
                Ok(groups) => {
                    let (first, (nodes, place)) = (count, declaration.nodes.clone());
                    count = groups.iter().fold(count, |sum, it| sum.saturating_add(it.count));
                    let placement = Placement { agents: first..count, nodes, place };
                    placements.extend(Some(placement).filter(|it| !it.nodes.is_empty()));
                    agents.extend(groups);
                }
                Err(error) => remarks.push(error),
            }
        }
        let is_self = |group: &&AgentGroup| group.name == "self" && !group.numbered;
        remarks.extend(agents.iter().find(is_self).map(|group| {
            let fault =
                Diagnostic::warning("an agent cannot be called `self`").at(group.place).help(
                    "rename it: in a message or a source, `self` is each agent's word for itself",
                );
            if self.is_from_jason() { fault.into_error() } else { fault }
        }));
        let world = self.world.as_ref().map(|world| self.filled_world(world)).transpose();
        let world = world.map_err(|error| remarks.push(error)).unwrap_or_default();
        // A group that is missing would make the network seem impossible.
        let is_whole = !remarks.iter().any(Diagnostic::is_error);
        let model = is_whole.then(|| self.model.resolve(self, &agents, &mut remarks)).transpose();
        let model = model.map_err(|error| remarks.push(error)).ok().flatten().unwrap_or_default();
        let java = self.find_java(&agents, &mut remarks);
        let remarks: Vec<_> = remarks.into_iter().map(|remark| self.files.quote(remark)).collect();
        let parameters = self.parameters.iter();
        ResolvedProject {
            files: self.files.clone(),
            agents,
            parameters: parameters
                .map(|(name, it)| (name.clone(), parameter::value_term(&it.value)))
                .collect(),
            world,
            model,
            // A step takes no time, so that all that it records has the same time.
            round: self.round.unwrap_or(if self.model.has_steps() { 0 } else { DEFAULT_ROUND }),
            java,
            limits: self.limits.clone(),
            warnings: remarks,
            extensions: self.extensions.clone(),
            placements,
            has_other_nodes: false,
        }
    }

    /// The name and the source of each declaration of agents, without reading any file.
    pub(crate) fn declared(&self) -> Vec<(String, String)> {
        let named = |it: &Declaration| Some((it.name.clone(), self.source_name(it).ok()?));
        self.agents.iter().filter_map(named).collect()
    }

    pub(super) fn is_from_jason(&self) -> bool {
        let extension = self.inputs.first().map(|input| path::stem_and_extension(input).1);
        matches!(extension.as_deref(), Some("mas2j" | "jcm"))
    }

    fn filled_world(&self, world: &WorldSpec) -> Result<WorldSpec, Diagnostic> {
        let placed = |error: Diagnostic| error.at(world.place);
        let kind = template::fill_text(&world.kind, &self.parameters).map_err(placed)?;
        let mut settings = world.settings.clone();
        for (_, setting) in &mut settings {
            template::fill_value(setting, &self.parameters).map_err(placed)?;
        }
        Ok(WorldSpec { kind, settings, place: world.place, places: world.places.clone() })
    }

    fn groups(
        &self,
        declaration: &Declaration,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<AgentGroup>, Diagnostic> {
        let (count, numbered) = self.count(&declaration.count)?;
        let mut beliefs = self.literals(&declaration.beliefs)?;
        if declaration.last_belief_first {
            beliefs.reverse();
        }
        let facts =
            declaration.facts.iter().map(|table| table.facts(self, warnings).map(Arc::from));
        let facts = facts.collect::<Result<_, _>>()?;
        let group = AgentGroup {
            name: declaration.name.clone(),
            count: usize::try_from(count).unwrap_or(usize::MAX),
            numbered,
            source: Some(self.source(declaration).map_err(|error| error.at(declaration.place))?),
            beliefs,
            facts,
            goals: self.literals(&declaration.goals)?,
            verbosity: declaration.verbosity,
            place: declaration.place,
        };
        match &declaration.table {
            Some(table) => table.agents(&group, self, warnings),
            None => Ok(vec![group]),
        }
    }

    fn source(&self, declaration: &Declaration) -> Result<String, Diagnostic> {
        let source = self.source_name(declaration)?;
        self.files.find(&source, None)?;
        Ok(source)
    }

    fn source_name(&self, declaration: &Declaration) -> Result<String, Diagnostic> {
        Ok(match declaration.source_has_parameters {
            true => with_extension(&template::fill_text(&declaration.source, &self.parameters)?),
            false => declaration.source.clone(),
        })
    }

    fn count(&self, count: &Count) -> Result<(u64, bool), Diagnostic> {
        let (name, place) = match count {
            Count::Fixed(count) => return Ok((*count, *count != 1)),
            Count::Parameter(name, place) => (name, *place),
        };
        let unknown = || parameter::unknown(name, &self.parameters).at(place);
        let value = &self.parameters.get(name).ok_or_else(unknown)?.value;
        let count = parameter::whole(value).ok_or_else(|| {
            let value = parameter::value_text(value);
            let message = format!(
                "`{name}` counts agents, so it must be a whole number from 0 up, not `{value}`"
            );
            Diagnostic::error(message).at(place)
        })?;
        Ok((count, true))
    }

    fn literals(&self, lists: &[Literals]) -> Result<Vec<Term>, Diagnostic> {
        let lists = lists.iter().map(|list| list.fill(&self.parameters));
        Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
    }
}
