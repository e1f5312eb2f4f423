//! Reading tertulia.toml.

use super::model::ModelDeclaration;
use super::setup::{Count, Declaration, WorldSpec};
use super::table::TableFile;
use super::template::Literals;
use super::toml_file::Item;
use super::{Parameter, Project, template, toml_file};
use crate::diagnostic::Diagnostic;
use crate::logic::Limit;
use crate::source::{SourceFile, path};

const VERSION: u64 = 1;

const KEYS: &[&str] = &[
    "version",
    "name",
    "description",
    "source_path",
    "round",
    "parameters",
    "agents",
    "world",
    "limits",
    "steps",
    "stop",
    "metrics",
    "visible",
    "colour",
    "network",
];
const AGENT_KEYS: &[&str] =
    &["name", "source", "count", "beliefs", "goals", "table", "facts", "node"];

pub(super) fn read(file: &SourceFile, project: &mut Project) -> Result<(), Diagnostic> {
    toml_file::read(file, VERSION, |top| {
        top.allow(KEYS)?;
        project.name = top.optional("name", Item::text)?.unwrap_or_else(|| folder_name(file));
        project.description = top.optional("description", Item::text)?.unwrap_or_default();
        project.round = top.optional("round", round)?;
        for folder in top.each("source_path", Item::path)? {
            project.search_in(&folder);
        }
        for item in top.optional("parameters", Item::entries)?.unwrap_or_default() {
            project.parameters.insert(item.key.to_owned(), Parameter::read(item)?);
        }
        for item in top.optional("limits", Item::entries)?.unwrap_or_default() {
            let names: Vec<&str> = Limit::ALL.iter().map(|limit| limit.name()).collect();
            if !names.contains(&item.key) {
                return Err(super::unknown("limit", item.key, &names).at(item.key_place()));
            }
            project.limits.insert(item.key.to_owned(), item.whole()?);
        }
        project.agents = top.each("agents", |item| agents(item, project))?;
        project.world = top.optional("world", |item| world(item, project))?;
        project.model = ModelDeclaration::read(top, project)?;
        if project.agents.is_empty() && project.world.is_none() {
            return Err(Diagnostic::error(format!("`{}` declares no agents", file.name))
                .help("add the lines `[[agents]]` and `source = \"FILE.asl\"`"));
        }
        Ok(())
    })
}

fn folder_name(file: &SourceFile) -> String {
    path::file_name(&path::absolute(path::folder_of(&file.name))).to_owned()
}

fn round(item: Item) -> Result<u64, Diagnostic> {
    let microseconds = item.whole().ok().filter(|length| *length > 0);
    microseconds.ok_or_else(|| item.expected("a whole number of microseconds from 1 up"))
}

fn agents(item: Item, project: &Project) -> Result<Declaration, Diagnostic> {
    if !item.is_table() {
        return Err(item.expected("tables, each under the line `[[agents]]`"));
    }
    item.allow(AGENT_KEYS)?;
    let Some(origin) = item.get("source").or(item.get("name")) else {
        return Err(item.error("these agents have neither a `name` nor a `source`"));
    };
    let source = origin.path()?;
    let named_by = item.get("name").unwrap_or(origin);
    let name = match item.get("name") {
        Some(name) => name.text()?,
        None => path::stem_and_extension(&source).0.to_owned(),
    };
    if name.trim().is_empty() || name.contains("${") {
        return Err(
            named_by.error("these agents need a `name` that is not empty and has no parameter")
        );
    }
    if let (Some(count), Some(_)) = (item.get("count"), item.get("table")) {
        return Err(count.error("agents from a `table` have no `count`: there is one for each row"));
    }
    let literals =
        |item: Item| Literals::parse_template(&item.text()?, item.place(), &project.parameters);
    let goals = |item: Item| {
        if item.text()?.starts_with('!') {
            return Err(item.error("a goal is written without `!` here"));
        }
        literals(item)
    };
    Ok(Declaration {
        count: item.optional("count", count)?.unwrap_or(Count::Fixed(1)),
        beliefs: item.each("beliefs", literals)?,
        goals: item.each("goals", goals)?,
        table: item.optional("table", |table| TableFile::read(table, false))?,
        facts: item.each("facts", |facts| TableFile::read(facts, true))?,
        nodes: (item.each("node", Item::text)?, item.get("node").map(Item::place)),
        source_has_parameters: true,
        ..Declaration::new(&name, &super::setup::with_extension(&source), Some(origin.place()))
    })
}

fn count(item: Item) -> Result<Count, Diagnostic> {
    match item.text().as_deref().map(template::sole_parameter) {
        Ok(Some(name)) => Ok(Count::Parameter(name.to_owned(), item.place())),
        Ok(None) => Err(item.expected("a whole number without quotes, or \"${parameter}\"")),
        Err(_) => Ok(Count::Fixed(item.whole()?)),
    }
}

fn world(item: Item, project: &Project) -> Result<WorldSpec, Diagnostic> {
    let (mut settings, mut places) = (toml::Table::new(), std::collections::BTreeMap::new());
    for setting in item.entries()?.into_iter().filter(|setting| setting.key != "kind") {
        // Substituted here only to report an unknown parameter at its location.
        template::fill_value(&mut setting.value()?, &project.parameters)
            .map_err(|error| error.at(setting.place()))?;
        settings.insert(setting.key.to_owned(), setting.value()?);
        places.insert(setting.key.to_owned(), setting.key_place());
    }
    let kind = item.require("kind")?;
    Ok(WorldSpec { kind: kind.text()?, settings, place: Some(kind.place()), places })
}
