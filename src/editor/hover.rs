//! What a name means: on hovering, and as the signature of the call being typed.

use std::ops::Range;

use indexmap::IndexSet;
use lsp_types::{
    ActiveParameter, Contents, Documentation, Hover, MarkupContent, MarkupKind,
    ParameterInformation, ParameterInformationLabel, SignatureHelp, SignatureInformation,
    TextDocumentPositionParams,
};

use super::agents::{Agents, Found};
use super::completion::open_calls;
use super::index::{Category, Role};
use super::recovery::parameters;
use super::{Answer, Workspace};
use crate::check::FUNCTIONS;
use crate::environment::Signature;
use crate::logic::DISTRIBUTIONS;
use crate::source::path::file_name;
use crate::term::Symbol;

const MOST_SHOWN: usize = 8;

/// A way to write a call, with the place of each parameter in it.
struct Form {
    label: String,
    parameters: Vec<Range<usize>>,
}

impl Form {
    fn new<'a>(name: &str, arguments: impl Iterator<Item = &'a str>) -> Form {
        let (mut label, mut parameters) = (name.to_owned(), Vec::new());
        for argument in arguments {
            label += if parameters.is_empty() { "(" } else { ", " };
            parameters.push(label.len()..label.len() + argument.len());
            label += argument;
        }
        label.extend((!parameters.is_empty()).then_some(')'));
        Form { label, parameters }
    }

    fn with_arity(name: &str, arity: Option<usize>) -> Form {
        let blank = if arity.is_some() { "_" } else { "..." };
        Form::new(name, std::iter::repeat_n(blank, arity.unwrap_or(1).min(64)))
    }
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// The text as a block of code, with a fence that nothing in it can close.
fn fenced(code: &str) -> String {
    let fence = "`".repeat(3 + code.split(|it| it != '`').map(str::len).max().unwrap_or(0));
    format!("{fence}agentspeak\n{}\n{fence}", code.trim_end())
}

impl Agents {
    /// What the world declares, each with a sentence about it.
    pub(super) fn of_world(&self) -> impl Iterator<Item = (Signature, Category, &'static str)> {
        let percepts = self.world.percepts.iter().flatten();
        let actions = self.world.actions.iter().flatten();
        let queries = self.world.queries.iter();
        (percepts.map(|it| (*it, Category::Belief, "A percept of the world.")))
            .chain(actions.map(|it| (*it, Category::WorldAction, "An action in the world.")))
            .chain(queries.map(|it| (*it, Category::Action, "A query that the world answers.")))
    }

    /// The forms and the description of a name that no source defines.
    fn provided(&self, name: &str, category: Option<Category>) -> Option<(Vec<Form>, String)> {
        if let Some(action) =
            crate::actions::registry().get(Symbol::existing(name).unwrap_or("".into()))
        {
            let form = |form: &&str| {
                let places =
                    parameters(form).map(|(at, it)| name.len() + at..name.len() + at + it.len());
                Form { label: format!("{name}{form}"), parameters: places.collect() }
            };
            return Some((action.forms.iter().map(form).collect(), action.description()));
        }
        let functions = DISTRIBUTIONS.iter().map(|(name, arity)| (*name, Some(*arity)));
        let functions = functions.chain(FUNCTIONS.map(|name| (name, None)));
        let functions = functions.map(|(name, arity)| (name, arity, "An arithmetic function."));
        let declared = self.of_world().filter(|it| category.is_none_or(|wanted| wanted == it.1));
        let declared = declared.map(|(it, _, about)| (it.name.as_str(), it.arity, about));
        let all = Vec::from_iter(declared.chain(functions).filter(|it| it.0 == name));
        let forms = all.iter().map(|(name, arity, _)| Form::with_arity(name, *arity)).collect();
        Some((forms, all.first()?.2.to_owned()))
    }

    fn describe(&self, found: Found) -> Option<String> {
        let name = found.0.index.text(&found.1.name);
        let provided = self.provided(name, Some(found.1.category)).map(|(forms, about)| {
            let labels = Vec::from_iter(forms.iter().map(|form| &*form.label));
            format!("{}\n\n{about}", fenced(&labels.join("\n")))
        });
        let mut heads = self.definitions(found);
        heads.retain(|(_, it)| it.is_head);
        let mut lines = Vec::new();
        for (at, (source, it)) in heads.iter().take(MOST_SHOWN).enumerate() {
            let (file, start) = (&source.index, source.index.clauses[it.clause].range.start);
            let comment = if at == 0 { file.document.comment_above(start) } else { "" };
            lines.extend(comment.lines().map(|line| line.trim().to_owned()));
            let line = file.document.position(start).line + 1;
            lines.push(format!("{}   // {}:{line}", file.heading(it), file_name(&file.name)));
        }
        let more = heads.len().saturating_sub(MOST_SHOWN);
        lines.extend((more > 0).then(|| format!("// and {more} more")));
        let written = (!lines.is_empty()).then(|| fenced(&lines.join("\n")));
        provided.into_iter().chain(written).reduce(|first, second| format!("{first}\n\n{second}"))
    }
}

impl Workspace {
    pub(crate) fn hover(&self, at: TextDocumentPositionParams) -> Answer<Option<Hover>> {
        let Some((file, offset)) = self.cursor(&at) else { return Ok(None) };
        let agents = self.agents_around(&file.name);
        let of_link = || {
            let target = &agents.sources.get(agents.target_at(&file.name, offset)?)?.index;
            let opening = target.document.text.lines().take_while(|line| line.starts_with("//"));
            let text = opening.map(|line| line.to_owned() + "\n").reduce(|all, it| all + &it)?;
            Some((fenced(&text), file.links[file.link_at(offset)?].name.clone()))
        };
        let of_name = || {
            let found = agents.found_at(&file.name, offset)?;
            Some((agents.describe(found)?, found.1.name.clone()))
        };
        Ok(of_link().or_else(of_name).map(|(text, range)| Hover {
            contents: Contents::MarkupContent(markdown(text)),
            range: Some(file.document.range(&range)),
        }))
    }

    pub(crate) fn signature(
        &self,
        at: TextDocumentPositionParams,
    ) -> Answer<Option<SignatureHelp>> {
        let Some((file, offset)) = self.cursor(&at) else { return Ok(None) };
        let agents = self.agents_around(&file.name);
        let help = open_calls(&file, offset).into_iter().rev().find_map(|call| {
            let (name, is_goal) = (call.name.text, call.before[0] == "!");
            let provided = agents.provided(name, is_goal.then_some(Category::Goal));
            let (forms, about) =
                provided.unwrap_or_else(|| (written_forms(&agents, name), String::new()));
            signature_help(&forms, &about, call.arguments.len().saturating_sub(1))
        });
        Ok(help)
    }
}

/// The heads that define a name, whatever their arity, since the call is not complete.
fn written_forms(agents: &Agents, name: &str) -> Vec<Form> {
    let heads = agents.occurrences().filter(|(source, it)| {
        it.role == Role::Definition
            && source.index.text(&it.name) == name
            && source.index.clauses.get(it.clause).is_some_and(|clause| !clause.is_faulty)
    });
    let arguments = heads.map(|(source, it)| it.arguments.iter().map(|it| source.index.text(it)));
    let distinct: IndexSet<Vec<&str>> = arguments.map(Iterator::collect).collect();
    distinct.into_iter().take(MOST_SHOWN).map(|it| Form::new(name, it.into_iter())).collect()
}

fn signature_help(forms: &[Form], about: &str, argument: usize) -> Option<SignatureHelp> {
    let active = |form: &Form| match form.label.ends_with("...)") {
        true => argument.min(form.parameters.len().saturating_sub(1)),
        false => argument,
    };
    let information = |form: &Form| {
        let units = |end: usize| form.label[..end].encode_utf16().count() as u32;
        let parameter = |it: &Range<usize>| ParameterInformation {
            label: ParameterInformationLabel::Tuple((units(it.start), units(it.end))),
            documentation: None,
        };
        SignatureInformation {
            label: form.label.clone(),
            documentation: (!about.is_empty())
                .then(|| Documentation::MarkupContent(markdown(about.to_owned()))),
            parameters: Some(form.parameters.iter().map(parameter).collect()),
            active_parameter: Some(ActiveParameter::Int(active(form) as u32)),
        }
    };
    let chosen = forms.iter().position(|form| active(form) < form.parameters.len()).unwrap_or(0);
    Some(SignatureHelp {
        active_parameter: Some(ActiveParameter::Int(active(forms.get(chosen)?) as u32)),
        active_signature: Some(chosen as u32),
        signatures: forms.iter().map(information).collect(),
    })
}
