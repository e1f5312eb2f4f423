//! Which agents read which files, and so which occurrences of a name mean the same thing.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::index::{Category, DEFAULT, Index, Namespace, Occurrence, Receiver};
use super::workspace::{Workspace, projects_around, sources_in};
use crate::diagnostic::Places;
use crate::environment::Vocabulary;
use crate::project::Project;
use crate::source::{self, Files, path};

/// How far below a project its other sources, such as tests, are looked for.
const DEEPEST: usize = 4;
/// Files that include themselves under ever more namespaces are followed no further than this.
const MOST_READINGS: usize = 100_000;

/// The agents that run one source.
pub(super) struct AgentType {
    /// A name also stands for itself with a number after it.
    pub names: Vec<String>,
    /// False for a source near the project that none of its agents runs.
    pub is_running: bool,
    source: Arc<str>,
}

/// An agent type, by its index, and a namespace in it.
pub(super) type Home = (usize, Arc<str>);

pub(super) struct Source {
    pub index: Rc<Index>,
    /// Everywhere that it is included.
    pub homes: BTreeSet<Home>,
    /// The file that each of its links leads to.
    pub targets: Vec<Option<Arc<str>>>,
}

/// The project around a file, as far as its text shows. No table is read and no world is built.
#[derive(Default)]
pub(super) struct Agents {
    pub types: Vec<AgentType>,
    pub sources: BTreeMap<Arc<str>, Source>,
    /// The files that agents read and that have no index.
    pub unread: BTreeSet<String>,
    pub world: Vocabulary,
}

/// An occurrence, with its file.
pub(super) type Found<'a> = (&'a Source, &'a Occurrence);

impl Workspace {
    pub(super) fn agents_around(&self, name: &str) -> Agents {
        let (mut agents, projects) = (Agents::default(), projects_around(name));
        let mut first_files = None;
        for file in &projects {
            let declared =
                || Project::load([file]).ok().map(|it| (it.declared(), it.files().clone()));
            let Some((declared, files)) = Places::collect(declared).0 else { continue };
            for (agent, source) in declared {
                let found = agents.locate(self, &files, &source, None);
                found
                    .into_iter()
                    .for_each(|it| agents.add_type(self, &files, it, Some(&agent), true));
            }
            agents.add_source(self, &files, file);
            if first_files.is_none() {
                agents.world = self.results.vocabulary(file).unwrap_or_default();
                first_files = Some(files);
            }
        }
        // With no project, the files of one folder are the agents, as in `tertulia run *.asl`.
        let is_loose = first_files.is_none();
        let files = first_files.unwrap_or_else(|| Arc::new(Files::new(path::folder_of(name))));
        let others = sources_in(files.base(), if is_loose { 0 } else { DEEPEST });
        let others: Vec<String> = others.into_iter().chain([name.to_owned()]).collect();
        // A file that another includes is a part of that one, and no agent.
        let mut included = BTreeSet::new();
        for other in others.iter().filter(|it| !agents.sources.contains_key(&***it)) {
            let Some(index) = self.index(other) else { continue };
            let links = index.links.iter().filter(|link| link.namespace.is_some());
            included
                .extend(links.flat_map(|it| files.candidates(index.text(&it.name), Some(other))));
        }
        for other in others.iter().filter(|it| !included.contains(*it)).chain(&others) {
            if agents.sources.get(&**other).is_none_or(|it| it.homes.is_empty()) {
                let agent = is_loose.then(|| path::stem_and_extension(other).0);
                agents.add_type(self, &files, other.as_str().into(), agent, is_loose);
            }
        }
        agents
    }
}

impl Agents {
    fn locate(
        &mut self,
        workspace: &Workspace,
        files: &Files,
        name: &str,
        near: Option<&str>,
    ) -> Option<Arc<str>> {
        for candidate in files.candidates(name, near).iter().map(|it| path::absolute(it)) {
            if self.sources.contains_key(&*candidate) || workspace.index(&candidate).is_some() {
                return Some(candidate.into());
            } else if crate::platform::files::is_file(&candidate) {
                self.unread.insert(candidate.clone());
                return Some(candidate.into());
            }
        }
        None
    }

    fn add_source(
        &mut self,
        workspace: &Workspace,
        files: &Files,
        name: &str,
    ) -> Option<&mut Source> {
        if !self.sources.contains_key(name) {
            let index = workspace.index(name)?;
            let links = index.links.iter().map(|link| index.text(&link.name));
            let targets = links.map(|it| self.locate(workspace, files, it, Some(name))).collect();
            self.sources.insert(name.into(), Source { index, homes: BTreeSet::new(), targets });
        }
        self.sources.get_mut(name)
    }

    fn type_of(&mut self, source: &Arc<str>, is_running: bool) -> usize {
        self.types.iter().position(|it| it.source == *source).unwrap_or_else(|| {
            self.types.push(AgentType { names: Vec::new(), is_running, source: source.clone() });
            self.types.len() - 1
        })
    }

    /// Adds the type, the files that it includes, and the types that it creates.
    fn add_type(
        &mut self,
        workspace: &Workspace,
        files: &Files,
        source: Arc<str>,
        name: Option<&str>,
        is_running: bool,
    ) {
        let number = self.type_of(&source, is_running);
        self.types[number].names.extend(name.map(str::to_owned));
        let mut pending: Vec<(Arc<str>, Home)> = vec![(source, (number, DEFAULT.into()))];
        for _ in 0..MOST_READINGS {
            let Some((name, home)) = pending.pop() else { return };
            let Some(source) = self.add_source(workspace, files, &name) else { continue };
            if !source.homes.insert(home.clone()) {
                continue;
            }
            let (index, targets) = (source.index.clone(), source.targets.clone());
            for (link, target) in index.links.iter().zip(targets) {
                let Some(target) = target else { continue };
                let inner = match &link.namespace {
                    Some(Namespace::Named(name)) => (home.0, name.clone()),
                    Some(_) => home.clone(),
                    None => (self.type_of(&target, is_running), DEFAULT.into()),
                };
                pending.push((target, inner));
            }
        }
    }

    /// The types that may get a message.
    pub(super) fn receivers(&self, source: &Source, receiver: &Receiver) -> BTreeSet<usize> {
        let own = || source.homes.iter().map(|(agent, _)| *agent);
        let all = || self.types.iter().enumerate();
        let is_called = |agent: &AgentType, wanted: &String| {
            let mut ends = agent.names.iter().filter_map(|name| wanted.strip_prefix(name));
            ends.any(|end| end.chars().all(|it| it.is_ascii_digit() || it == '_'))
        };
        let named: BTreeSet<usize> = match receiver {
            Receiver::Own => return own().collect(),
            Receiver::Anyone => BTreeSet::new(),
            Receiver::Named(names) => {
                let named = all().filter(|(_, it)| names.iter().any(|name| is_called(it, name)));
                named.map(|(number, _)| number).collect()
            }
        };
        // An unknown name may come from a table, or from `.create_agent`.
        let running = all().filter(|(_, it)| it.is_running).map(|(number, _)| number);
        if named.is_empty() { running.chain(own()).collect() } else { named }
    }

    /// Where the goal or belief is meant to be. An empty namespace stands for any.
    fn homes(&self, (source, it): Found) -> BTreeSet<Home> {
        let namespaces: BTreeSet<Arc<str>> = match &it.namespace {
            Namespace::OfFile if it.receiver == Receiver::Own => return source.homes.clone(),
            Namespace::OfFile if source.homes.is_empty() => [DEFAULT.into()].into(),
            Namespace::OfFile => source.homes.iter().map(|(_, name)| name.clone()).collect(),
            Namespace::Named(name) => [name.clone()].into(),
            Namespace::Any => ["".into()].into(),
        };
        let receivers = self.receivers(source, &it.receiver).into_iter();
        receivers.flat_map(|agent| namespaces.iter().map(move |it| (agent, it.clone()))).collect()
    }

    /// The user's own files come first.
    pub(super) fn occurrences(&self) -> impl Iterator<Item = Found<'_>> {
        let sources = |is_library: bool| {
            self.sources.values().filter(move |it| it.is_library() == is_library)
        };
        let sources = sources(false).chain(sources(true));
        sources.flat_map(|source| source.index.occurrences.iter().map(move |it| (source, it)))
    }

    /// The goals or beliefs with the sign and arity of `like`, and this name, in any agent.
    fn namesakes(&self, like: &Occurrence, name: &str) -> Vec<(Found<'_>, BTreeSet<Home>)> {
        let fits = |(source, it): &Found| {
            let is_predicate = matches!(it.category, Category::Goal | Category::Belief);
            (it.category == like.category || like.category == Category::Data && is_predicate)
                && (it.arguments.len(), it.is_negated) == (like.arguments.len(), like.is_negated)
                && source.index.text(&it.name) == name
        };
        self.occurrences().filter(fits).map(|found| (found, self.homes(found))).collect()
    }

    /// The occurrences that are in an agent and a namespace with this one.
    pub(super) fn matching(&self, found: Found) -> Vec<Found<'_>> {
        self.matching_as(found, found.0.index.text(&found.1.name))
    }

    /// The same, if it had another name.
    pub(super) fn matching_as(&self, found: Found, name: &str) -> Vec<Found<'_>> {
        let (own, is_data) = (self.homes(found), found.1.category == Category::Data);
        let namesakes = self.namesakes(found.1, name).into_iter();
        namesakes.filter(|(_, homes)| is_data || meet(&own, homes)).map(|(it, _)| it).collect()
    }

    /// All that must keep the same name as this one: also those that match a match, and so on.
    pub(super) fn linked(&self, found: Found) -> Vec<Found<'_>> {
        let namesakes = self.namesakes(found.1, found.0.index.text(&found.1.name));
        let (mut reached, mut size) = (self.homes(found), 0);
        while std::mem::replace(&mut size, reached.len()) < reached.len() {
            for (_, homes) in &namesakes {
                if meet(&reached, homes) {
                    reached.extend(homes.iter().filter(|(_, name)| !name.is_empty()).cloned());
                }
            }
        }
        let is_linked = |homes| found.1.category == Category::Data || meet(&reached, homes);
        namesakes.iter().filter(|(_, homes)| is_linked(homes)).map(|(it, _)| *it).collect()
    }

    pub(super) fn found_at(&self, file: &str, offset: usize) -> Option<Found<'_>> {
        let source = self.sources.get(file)?;
        Some((source, source.index.occurrence_at(offset)?))
    }

    /// The file whose name is at the cursor.
    pub(super) fn target_at(&self, file: &str, offset: usize) -> Option<&Arc<str>> {
        let source = self.sources.get(file)?;
        source.targets[source.index.link_at(offset)?].as_ref()
    }
}

impl Source {
    pub(super) fn is_library(&self) -> bool {
        self.index.name.starts_with(source::STDLIB)
    }
}

fn meet(some: &BTreeSet<Home>, others: &BTreeSet<Home>) -> bool {
    others.iter().any(|(agent, name)| {
        let mut own = some.range((*agent, Arc::from(""))..).take_while(|it| it.0 == *agent);
        own.any(|(_, own)| own == name || own.is_empty() || name.is_empty())
    })
}
