//! What can be typed at the cursor. The clause there rarely parses, so this goes by its tokens.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionItemTextEdit, Documentation,
    TextDocumentPositionParams,
};

use super::agents::{Agents, Source};
use super::hover::markdown;
use super::index::{Category, DEFAULT, Index, Namespace, Receiver, Role};
use super::recovery::{Call, calls};
use super::rename::variables_at;
use super::workspace::sources_in;
use super::{Answer, Workspace};
use crate::check::{FUNCTIONS, PERFORMATIVES};
use crate::logic::DISTRIBUTIONS;
use crate::project::is_project_file;
use crate::source::{STDLIB, path};
use crate::syntax::scan::{Kind, tokens};

fn clause_start(file: &Index, offset: usize) -> usize {
    file.clause_before(offset).map_or(0, |clause| clause.range.start)
}

/// The calls whose arguments the cursor is in, the outermost first.
pub(super) fn open_calls(file: &Index, offset: usize) -> Vec<Call<'_>> {
    let mut all = calls(&file.document.text, clause_start(file, offset)..offset);
    all.retain(|call| call.is_open);
    all
}

/// Whether the space after a token, up to the cursor, ends inside a comment.
fn is_in_comment(space: &str) -> bool {
    tokens(&format!("{space}x"), 0).next().is_none()
}

/// The offers by label. The first for a label stands.
#[derive(Default)]
struct Offers(BTreeMap<String, CompletionItem>);

impl Offers {
    fn add(&mut self, label: &str, kind: ItemKind, detail: &str) -> &mut CompletionItem {
        self.0.entry(label.to_owned()).or_insert_with(|| CompletionItem {
            label: label.to_owned(),
            kind: Some(kind),
            detail: (!detail.is_empty()).then(|| detail.to_owned()),
            ..CompletionItem::default()
        })
    }

    fn add_actions(&mut self, agents: &Agents) {
        for action in crate::actions::registry().all() {
            let form = format!("{}{}", action.name, action.forms.first().unwrap_or(&""));
            self.add(action.name, ItemKind::Function, &form).documentation =
                Some(Documentation::MarkupContent(markdown(action.description())));
        }
        for name in FUNCTIONS.into_iter().chain(DISTRIBUTIONS.map(|(name, _)| name)) {
            self.add(name, ItemKind::Function, "function");
        }
        self.add_of_world(agents, Category::Action);
        self.add_of_world(agents, Category::WorldAction);
    }

    fn add_of_world(&mut self, agents: &Agents, category: Category) {
        let kind = if category == Category::Belief { ItemKind::Field } else { ItemKind::Function };
        for (signature, _, about) in agents.of_world().filter(|it| it.1 == category) {
            self.add(signature.name.as_str(), kind, &format!("{signature}: {about}"));
        }
    }

    /// The goals or beliefs that these agent types have, as they are written in namespace `here`.
    fn add_known(
        &mut self,
        agents: &Agents,
        category: Category,
        types: &BTreeSet<usize>,
        here: &str,
    ) {
        let kind = if category == Category::Goal { ItemKind::Method } else { ItemKind::Field };
        for (source, it) in agents.occurrences() {
            let is_sound = source.index.clauses.get(it.clause).is_none_or(|it| !it.is_faulty);
            if it.category != category || it.role == Role::Use || !is_sound {
                continue;
            }
            let home = source.homes.iter().find(|(agent, _)| types.contains(agent));
            let is_sent = || !agents.receivers(source, &it.receiver).is_disjoint(types);
            if if it.receiver == Receiver::Own { home.is_none() } else { !is_sent() } {
                continue;
            }
            let name = source.index.text(&it.name);
            let label = match (&it.namespace, home) {
                (Namespace::Named(space), _) | (Namespace::OfFile, Some((_, space)))
                    if **space != *here =>
                {
                    format!("{space}::{name}")
                }
                _ => name.to_owned(),
            };
            let detail =
                if it.is_head { source.index.heading(it) } else { source.index.indicator(it) };
            self.add(&label, kind, &detail);
        }
        self.add_of_world(agents, category);
    }

    /// Returns whether the cursor is at an argument of a message that takes only certain names.
    fn add_for_message(&mut self, agents: &Agents, source: &Source, call: &Call) -> bool {
        let texts = Vec::from_iter(call.arguments.iter().map(|it| source.index.text(it).trim()));
        let (receiver, rest) = match (call.name.text, &texts[..]) {
            (".send", [_]) => {
                let names = agents.types.iter().flat_map(|it| &it.names);
                names.for_each(|name| _ = self.add(name, ItemKind::Class, "agent"));
                return true;
            }
            (".send", ["self", rest @ ..]) => (Receiver::Own, rest),
            (".send", [to, rest @ ..]) => (Receiver::Named(vec![to.to_string()]), rest),
            (".broadcast", rest) => (Receiver::Anyone, rest),
            _ => return false,
        };
        match rest {
            [_] => {
                PERFORMATIVES.iter().for_each(|it| _ = self.add(it.as_str(), ItemKind::Keyword, ""))
            }
            [performative, _] => {
                let is_goal = performative.ends_with("achieve");
                let category = if is_goal { Category::Goal } else { Category::Belief };
                self.add_known(agents, category, &agents.receivers(source, &receiver), DEFAULT);
            }
            _ => return false,
        }
        true
    }

    /// For the word from `start` to the cursor, which follows the token `before`.
    fn add_for_word(
        &mut self,
        agents: &Agents,
        source: &Source,
        before: &str,
        start: usize,
        offset: usize,
    ) {
        let (file, own) = (&source.index, agents.receivers(source, &Receiver::Own));
        let call = open_calls(file, start).pop();
        let here = match (file.clause_before(offset).map(|it| &it.namespace), source.homes.first())
        {
            _ if call.is_some() => DEFAULT,
            (Some(Namespace::Named(name)), _) | (_, Some((_, name))) => name,
            _ => DEFAULT,
        };
        for range in variables_at(file, offset).iter().filter(|it| it.start != start) {
            self.add(file.text(range), ItemKind::Variable, "");
        }
        if before == "!" {
            self.add_known(agents, Category::Goal, &own, here);
        } else if !call.is_some_and(|call| self.add_for_message(agents, source, &call)) {
            self.add_known(agents, Category::Belief, &own, here);
            self.add_actions(agents);
        }
    }
}

impl Workspace {
    pub(crate) fn completion(&self, at: TextDocumentPositionParams) -> Answer<Vec<CompletionItem>> {
        let cursor = self.cursor(&at).filter(|(file, _)| !is_project_file(&file.name));
        let Some((file, offset)) = cursor else { return Ok(Vec::new()) };
        let (text, from) = (&file.document.text[..offset], clause_start(&file, offset));
        let (last, mut offers) = (tokens(text, from).last(), Offers::default());
        let mut start =
            text.trim_end_matches(|it: char| it.is_alphanumeric() || "_.".contains(it)).len();
        if let Some(namespace) = text[..start].strip_suffix("::") {
            start = namespace.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len();
        }
        if let Some(quote) = last.filter(|it| it.kind == Kind::Unclosed) {
            let takes_source =
                |it: &Call| ["include", ".include", ".create_agent"].contains(&it.name.text);
            if quote.text.starts_with('"')
                && open_calls(&file, offset).last().is_some_and(takes_source)
            {
                start = quote.start + 1;
                for name in
                    [path::folder_of(&file.name), STDLIB].map(|it| sources_in(it, 0)).concat()
                {
                    offers.add(path::file_name(&name), ItemKind::File, "");
                }
            }
        } else if !is_in_comment(&text[last.map_or(from, |it| it.start + it.text.len())..])
            // A dot that touches a bracket ends the clause.
            && !text[..start].ends_with([')', ']', '}', '"'])
        {
            let agents = self.agents_around(&file.name);
            let before = tokens(&text[..start], from.min(start)).last().map_or("", |it| it.text);
            if let Some(source) = agents.sources.get(&file.name) {
                offers.add_for_word(&agents, source, before, start, offset);
            }
            let qualifier = text[start..].trim_end_matches(|it| it != '.' && it != ':');
            offers.0.retain(|label, _| label.starts_with(qualifier));
        }
        let with_edit = |item: CompletionItem| {
            let edit = file.document.edit(&(start..offset), &*item.label);
            CompletionItem { text_edit: Some(CompletionItemTextEdit::TextEdit(edit)), ..item }
        };
        Ok(offers.0.into_values().map(with_edit).collect())
    }
}
