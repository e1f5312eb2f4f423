//! The names of the living agents.

use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{Idx, index_type};
use crate::term::Symbol;

index_type! {
    /// An agent's position in creation order. It is never reused.
    pub(crate) struct AgentId;
}

/// The living agents. Clones share their data until an agent is added or removed.
#[derive(Clone, Default)]
pub(crate) struct Directory(Arc<Names>);

#[derive(Clone, Default)]
struct Names {
    /// Hashed by their names.
    ids: HashTable<AgentId>,
    by_id: Vec<Option<Symbol>>,
    /// The last suffix used for each duplicated name.
    suffixes: FxHashMap<Symbol, u32>,
    /// The clients of a society, which can be sent to but are not agents.
    unlisted: FxHashSet<AgentId>,
}

fn hash_of(id: AgentId, by_id: &[Option<Symbol>]) -> u64 {
    by_id[id.index()].map_or(0, Symbol::text_hash)
}

impl Names {
    #[inline(always)]
    fn find(&self, name: Symbol) -> Option<AgentId> {
        self.ids.find(name.text_hash(), |id| self.by_id[id.index()] == Some(name)).copied()
    }

    /// Neither the id nor the name may be in use.
    fn insert(&mut self, id: AgentId, name: Symbol) {
        self.by_id.resize(self.by_id.len().max(id.index() + 1), None);
        self.by_id[id.index()] = Some(name);
        self.ids.insert_unique(name.text_hash(), id, |id| hash_of(*id, &self.by_id));
    }
}

impl Directory {
    /// The directory of a checkpoint. `None` if two agents have one name.
    pub(crate) fn restored(
        by_id: Vec<Option<Symbol>>,
        suffixes: Vec<(Symbol, u32)>,
    ) -> Option<Directory> {
        let suffixes = suffixes.into_iter().collect();
        let mut names = Names { by_id: vec![None; by_id.len()], suffixes, ..Names::default() };
        for (id, name) in (0..).zip(by_id).filter_map(|(id, name)| Some((AgentId(id), name?))) {
            names.find(name).is_none().then(|| names.insert(id, name))?;
        }
        Some(Directory(Arc::new(names)))
    }

    /// The last suffix given out for each name that was taken, sorted by name.
    pub(crate) fn suffixes(&self) -> Vec<(Symbol, u32)> {
        let mut suffixes = Vec::from_iter(self.0.suffixes.clone());
        suffixes.sort();
        suffixes
    }

    #[inline(always)]
    pub(crate) fn find(&self, name: Symbol) -> Option<AgentId> {
        self.0.find(name)
    }

    pub(crate) fn name(&self, id: AgentId) -> Option<Symbol> {
        *self.0.by_id.get(id.index())?
    }

    pub(crate) fn len(&self) -> usize {
        self.0.ids.len() - self.0.unlisted.len()
    }

    /// In the order of their creation.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (AgentId, Symbol)> {
        let all = (0..).map(AgentId).zip(&self.0.by_id);
        all.filter_map(|(id, name)| Some((id, (*name)?)))
            .filter(|it| !self.0.unlisted.contains(&it.0))
    }

    /// Makes room for so many more agents.
    pub(crate) fn reserve(&mut self, count: usize) {
        let Names { ids, by_id, .. } = Arc::make_mut(&mut self.0);
        by_id.reserve(count);
        ids.reserve(count, |id| hash_of(*id, by_id));
    }

    /// Registers a new agent. A name that is in use becomes `name_1`, `name_2` and so on.
    pub(crate) fn enter(&mut self, wanted: Symbol) -> (AgentId, Symbol) {
        let names = Arc::make_mut(&mut self.0);
        let mut name = wanted;
        while names.find(name).is_some() {
            let suffix = names.suffixes.entry(wanted).or_default();
            *suffix += 1;
            name = Symbol::new(&format!("{wanted}_{suffix}"));
        }
        let id = AgentId::new(names.by_id.len());
        names.insert(id, name);
        (id, name)
    }

    /// Registers a name that is not in use, under the next id or one that is vacant.
    pub(crate) fn enter_as(&mut self, id: AgentId, name: Symbol, is_listed: bool) {
        let names = Arc::make_mut(&mut self.0);
        names.insert(id, name);
        names.unlisted.extend((!is_listed).then_some(id));
    }

    pub(crate) fn remove(&mut self, id: AgentId) {
        let names = Arc::make_mut(&mut self.0);
        if let Some(name) = names.by_id[id.index()].take()
            && let Ok(entry) = names.ids.find_entry(name.text_hash(), |other| *other == id)
        {
            entry.remove();
        }
    }
}
