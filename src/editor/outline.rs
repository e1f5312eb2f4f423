//! The plans, rules and facts of a file, and a search for them in the whole workspace.

use std::collections::BTreeSet;

use lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolParams, SymbolInformation, SymbolKind,
    WorkspaceSymbolParams,
};

use super::index::{Category, Index, Occurrence, Role};
use super::workspace::sources_in;
use super::{Answer, Workspace, names};
use crate::source::path;

const MOST_FOUND: usize = 500;
const LONGEST_HEADING: usize = 120;
/// Deeper sub-plans are left out, since the answer is written by recursion.
const DEEPEST: usize = 16;

impl Index {
    /// The trigger and context, or the head, of the clause that it is in, on one line.
    pub(super) fn heading(&self, it: &Occurrence) -> String {
        let range = self.clauses.get(it.clause).map_or(&it.name, |clause| &clause.heading);
        let words = self.text(range).split_whitespace().flat_map(|word| word.chars().chain([' ']));
        words.take(LONGEST_HEADING).collect::<String>().trim_end().to_owned()
    }

    /// Each head or trigger. Of a run of facts for one predicate, only the first.
    fn heads(&self) -> Vec<(&Occurrence, SymbolKind)> {
        let kind = |it: &Occurrence| {
            let clause = &self.clauses[it.clause];
            match (it.category, it.role) {
                (Category::Goal, _) => SymbolKind::Function,
                (_, Role::Reaction) => SymbolKind::Event,
                _ if clause.range.end - clause.heading.end > 2 => SymbolKind::Property,
                _ => SymbolKind::Constant,
            }
        };
        let heads = self.occurrences.iter().filter(|it| it.is_head);
        let mut heads = Vec::from_iter(heads.map(|it| (it, kind(it))));
        heads.dedup_by(|(next, kind), (first, first_kind)| {
            [*kind, *first_kind] == [SymbolKind::Constant; 2]
                && self.indicator(next) == self.indicator(first)
        });
        heads
    }
}

/// Whether the name has the query's letters in order.
fn fits(name: &str, query: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|it| it == wanted))
}

fn nest(siblings: &mut Vec<DocumentSymbol>, symbol: DocumentSymbol, depth: usize) {
    let key = |it: lsp_types::Position| (it.line, it.character);
    match siblings.last_mut().filter(|last| key(last.range.end) > key(symbol.range.start)) {
        Some(_) if depth == DEEPEST => {}
        Some(parent) => nest(parent.children.get_or_insert_default(), symbol, depth + 1),
        None => siblings.push(symbol),
    }
}

#[expect(deprecated, reason = "the types have no default for their deprecated field")]
impl Workspace {
    pub(crate) fn outline(&self, params: DocumentSymbolParams) -> Answer<Vec<DocumentSymbol>> {
        let mut symbols = Vec::new();
        let Some(file) = self.index(&names::name_of(&params.text_document.uri)) else {
            return Ok(symbols);
        };
        for (it, kind) in file.heads() {
            let heading = file.heading(it);
            let (name, context) = heading.split_once(" : ").unzip();
            let symbol = DocumentSymbol {
                name: name.unwrap_or(&heading).to_owned(),
                detail: context.map(str::to_owned),
                kind,
                range: file.document.range(&file.clauses[it.clause].range),
                selection_range: file.document.range(&it.name),
                tags: None,
                deprecated: None,
                children: None,
            };
            nest(&mut symbols, symbol, 0);
        }
        Ok(symbols)
    }

    pub(crate) fn symbols(&self, params: WorkspaceSymbolParams) -> Answer<Vec<SymbolInformation>> {
        let below = self.roots.iter().flat_map(|root| sources_in(root, usize::MAX));
        let names: BTreeSet<String> = below.chain(self.open_names()).collect();
        let mut found = Vec::new();
        for file in names.iter().filter_map(|name| self.index(name)) {
            for (it, kind) in file.heads() {
                let sign = if it.category == Category::Goal { "!" } else { "" };
                let name = format!("{sign}{}", file.indicator(it));
                if found.len() < MOST_FOUND && fits(&name, &params.query) {
                    let container_name = Some(path::file_name(&file.name).to_owned());
                    let base = BaseSymbolInformation { name, kind, tags: None, container_name };
                    found.push(SymbolInformation {
                        location: self.location(&file, &it.name),
                        base_symbol_information: base,
                        deprecated: None,
                    });
                }
            }
        }
        Ok(found)
    }
}
