//! Renaming a variable, a goal or a belief. Where that could break the program, it is refused.

use std::collections::HashMap;
use std::ops::Range;

use lsp_types::{RenameParams, TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit};

use super::agents::{Agents, Found};
use super::index::{Category, Index, Role};
use super::recovery::is_name;
use super::{Answer, Workspace};
use crate::source::path::file_name;
use crate::syntax::scan::{Kind, tokens};

/// The interpreter itself asks for these, or raises them.
const BUILT_IN: &str = "utility pair_utility madem_result kqml_received select__option provider \
    jag_sleeping jag_awaking jag_shutting_down true false this_ns";

const NOTHING_HERE: &str = "only a variable, a goal or a belief can be renamed";

fn is_variable(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// The variables of the outermost clause at this offset. Sub-plans share those of their plan.
pub(super) fn variables_at(file: &Index, offset: usize) -> Vec<Range<usize>> {
    let clause = file.clauses.iter().find(|it| (it.range.start..=it.range.end).contains(&offset));
    let Some(clause) = clause else { return Vec::new() };
    let words = tokens(&file.document.text[..clause.range.end], clause.range.start);
    let variables = words.filter(|it| it.kind == Kind::Word && is_variable(it.text));
    variables.map(|it| it.start..it.start + it.text.len()).collect()
}

/// Each use of the variable at the cursor, if there is one.
pub(super) fn variable_uses(file: &Index, offset: usize) -> Vec<Range<usize>> {
    let mut all = variables_at(file, offset);
    let own = all.iter().find(|it| (it.start..=it.end).contains(&offset)).map(|it| file.text(it));
    all.retain(|it| Some(file.text(it)) == own);
    all
}

fn is_one_word(name: &str) -> bool {
    let first = tokens(name, 0).next();
    first.is_some_and(|it| it.kind == Kind::Word && it.text == name) && !name.contains('.')
}

impl Agents {
    /// Everything to rename with the goal or belief at the cursor.
    fn renamed(&self, file: &Index, offset: usize) -> Answer<Vec<Found<'_>>> {
        let found = self.found_at(&file.name, offset);
        let found =
            found.filter(|(_, it)| matches!(it.category, Category::Goal | Category::Belief));
        let found = found.ok_or(NOTHING_HERE)?;
        let (name, all) = (file.text(&found.1.name), self.linked(found));
        let is_belief = found.1.category == Category::Belief;
        let is_supplied = |(_, it): &Found| matches!(it.role, Role::Definition | Role::Addition);
        let is_perceived = self.world.percepts.iter().flatten().any(|it| it.name.as_str() == name);
        let faulty = self.sources.values().map(|source| &source.index).find(|index| {
            index.clauses.iter().any(|it| it.is_faulty && index.text(&it.range).contains(name))
        });
        Err(if let Some((library, _)) = all.iter().find(|(source, _)| source.is_library()) {
            format!("`{name}` belongs to the library {}", file_name(&library.index.name))
        } else if BUILT_IN.split(' ').any(|it| it == name) {
            format!("`{name}` has a meaning for the interpreter")
        } else if is_belief && (is_perceived || !all.iter().any(is_supplied)) {
            format!("`{name}` comes from outside the sources, such as the world or a table")
        } else if let Some(index) = faulty {
            format!("`{name}` is in a clause of {} that does not parse", file_name(&index.name))
        } else if let Some(unread) = self.unread.first().filter(|_| is_belief) {
            format!("{} is too large to search for `{name}`", file_name(unread))
        } else {
            return Ok(all);
        })
    }
}

impl Workspace {
    pub(crate) fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Answer<lsp_types::Range> {
        let (file, offset) = self.cursor(&at).ok_or(NOTHING_HERE)?;
        let mut uses = variable_uses(&file, offset).into_iter();
        if let Some(own) = uses.find(|it| (it.start..=it.end).contains(&offset)) {
            return Ok(file.document.range(&own));
        }
        self.agents_around(&file.name).renamed(&file, offset)?;
        Ok(file.document.range(&file.occurrence_at(offset).ok_or(NOTHING_HERE)?.name))
    }

    pub(crate) fn rename(&self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let (file, offset) =
            self.cursor(&params.text_document_position_params).ok_or(NOTHING_HERE)?;
        let (new, uses) = (&*params.new_name, variable_uses(&file, offset));
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        let mut change = |file: &Index, range: &Range<usize>| {
            changes.entry(self.uri(&file.name)).or_default().push(file.document.edit(range, new));
        };
        if uses.is_empty() {
            let agents = self.agents_around(&file.name);
            let all = agents.renamed(&file, offset)?;
            if !is_one_word(new) || !is_name(new) || BUILT_IN.split(' ').any(|it| it == new) {
                return Err(format!("`{new}` cannot be the name of a goal or a belief"));
            }
            let others = all.iter().filter(|(source, it)| source.index.text(&it.name) != new);
            let mut taken = others.flat_map(|found| agents.matching_as(*found, new));
            if let Some((source, it)) = taken.next() {
                let (name, file) = (source.index.indicator(it), file_name(&source.index.name));
                return Err(format!("there is a `{name}` already, in {file}"));
            }
            all.iter().for_each(|(source, it)| change(&source.index, &it.name));
        } else if !is_one_word(new) || !is_variable(new) {
            return Err(format!("`{new}` cannot be a variable: start it with a capital letter"));
        } else if variables_at(&file, offset)
            .iter()
            .any(|it| file.text(it) == new && !uses.contains(it))
        {
            return Err(format!("this clause has a variable `{new}` already"));
        }
        uses.iter().for_each(|range| change(&file, range));
        Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
    }
}
