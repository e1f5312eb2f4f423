//! Definitions and references.

use lsp_types::{Location, ReferenceParams, TextDocumentPositionParams};

use super::agents::{Agents, Found};
use super::index::{Category, Receiver, Role};
use super::rename::variable_uses;
use super::{Answer, Workspace};

impl Agents {
    /// The plans that handle a goal, a change or a message, or else whatever supplies a belief.
    pub(super) fn definitions(&self, found: Found) -> Vec<Found<'_>> {
        use Role::{Addition, Definition, Reaction, Use};
        let is_message = found.1.receiver != Receiver::Own;
        let preferences: &[&[Role]] = match (found.1.category, found.1.role) {
            (Category::Action | Category::WorldAction, _) => &[],
            (Category::Belief, Addition) if is_message => &[&[Reaction], &[Use], &[Definition]],
            (Category::Belief, Addition) => &[&[Definition, Reaction], &[Addition]],
            (Category::Belief, Reaction) => &[&[Definition, Addition]],
            _ => &[&[Definition], &[Addition], &[Reaction]],
        };
        let matching = self.matching(found);
        let with = |roles: &&[Role]| {
            Vec::from_iter(matching.iter().filter(|(_, it)| roles.contains(&it.role)).copied())
        };
        preferences.iter().map(with).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

impl Workspace {
    fn locations(&self, all: Vec<Found>) -> Vec<Location> {
        all.into_iter().map(|(source, it)| self.location(&source.index, &it.name)).collect()
    }

    pub(crate) fn definition(&self, at: TextDocumentPositionParams) -> Answer<Vec<Location>> {
        let Some((file, offset)) = self.cursor(&at) else { return Ok(Vec::new()) };
        if let Some(first) = variable_uses(&file, offset).first() {
            return Ok(vec![self.location(&file, first)]);
        }
        let agents = self.agents_around(&file.name);
        if let Some(target) = agents.target_at(&file.name, offset) {
            return Ok(vec![Location { uri: self.uri(target), range: Default::default() }]);
        }
        let found = agents.found_at(&file.name, offset);
        Ok(self.locations(found.map(|found| agents.definitions(found)).unwrap_or_default()))
    }

    pub(crate) fn references(&self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let at = &params.text_document_position_params;
        let Some((file, offset)) = self.cursor(at) else { return Ok(Vec::new()) };
        let uses = variable_uses(&file, offset);
        if !uses.is_empty() {
            return Ok(uses.iter().map(|range| self.location(&file, range)).collect());
        }
        let agents = self.agents_around(&file.name);
        if let Some(target) = agents.target_at(&file.name, offset) {
            let links = agents.sources.values().flat_map(|source| {
                let links = source.index.links.iter().zip(&source.targets);
                let own = links.filter(|(_, it)| it.as_ref() == Some(target));
                own.map(|(link, _)| self.location(&source.index, &link.name))
            });
            return Ok(links.collect());
        }
        let mut all = match agents.found_at(&file.name, offset) {
            Some((_, it)) if matches!(it.category, Category::Action | Category::WorldAction) => {
                let is_same = |(source, other): &Found| {
                    other.category == it.category
                        && source.index.text(&other.name) == file.text(&it.name)
                };
                agents.occurrences().filter(is_same).collect()
            }
            found => found.map(|found| agents.linked(found)).unwrap_or_default(),
        };
        all.retain(|(_, it)| params.context.include_declaration || it.role != Role::Definition);
        Ok(self.locations(all))
    }
}
