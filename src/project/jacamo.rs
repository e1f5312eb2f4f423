//! Reading the agents of JaCaMo's .jcm files.

use super::Project;
use super::jason::{Pair, Reader, Rule, USE_A_WORLD, parts, text, unquoted};
use super::setup::Declaration;
use super::template::Literals;
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

pub(super) fn read(file: &SourceFile, project: &mut Project) -> Result<(), Diagnostic> {
    Reader::new(file, project).read(Rule::jcm, item)
}

fn item(reader: &mut Reader, item: Pair) -> Result<(), Diagnostic> {
    let name = text(&item, Rule::name);
    match item.as_rule() {
        Rule::jcm_agent => agent(reader, &item)?,
        Rule::uses => {
            let error = Diagnostic::error("a .jcm file cannot use others here");
            reader.remark(&item, error.help("copy their agents into this file"));
        }
        Rule::jcm_part => {
            let kind = text(&item, Rule::part_word);
            let error = Diagnostic::error(format!(
                "the {kind} `{name}` needs Java, which Tertulia cannot run"
            ));
            let instead = match kind {
                "workspace" => USE_A_WORLD,
                _ => "give the agents their roles as beliefs, and coordinate them with messages",
            };
            reader.leave_out(&item, error.help(instead));
        }
        Rule::setting if name == "asl-path" => {
            parts(&item, Rule::value).for_each(|folder| reader.source_folder(&folder));
        }
        Rule::setting if matches!(name, "class-path" | "java-path") => {}
        Rule::setting | Rule::jcm_node => {
            let warning = Diagnostic::warning(format!("`{name}` needs JaCaMo and is left out"));
            reader.leave_out(&item, warning.note("all agents run in this process"));
        }
        _ => {}
    }
    Ok(())
}

fn agent(reader: &mut Reader, agent: &Pair) -> Result<(), Diagnostic> {
    let mut declaration = reader.declaration(agent);
    let mut names = Vec::new();
    for setting in parts(agent, Rule::setting) {
        let key = text(&setting, Rule::name);
        for value in parts(&setting, Rule::value) {
            let written = value.as_str();
            let literals = || Literals::parse(written, reader.place(&value));
            match key {
                "beliefs" => declaration.beliefs.push(literals()?),
                "goals" => declaration.goals.push(literals()?),
                "instances" if written.starts_with(char::is_alphabetic) => names.push(written),
                "instances" if written.starts_with('"') => names.push(unquoted(written)),
                "instances" => declaration.count = reader.count(&value)?,
                "verbose" => declaration.verbosity = unquoted(written).parse().ok(),
                "ag-class" | "ag-arch" | "ag-bb-class" => reader.agent_class(key, &value),
                "focus" | "join" | "roles" => {
                    let warning =
                        Diagnostic::warning(format!("`{key}` needs JaCaMo and is left out"));
                    reader.leave_out(&setting, warning);
                }
                _ => reader.option(key, &value),
            }
        }
    }
    let named = |name: &&str| Declaration { name: (*name).to_owned(), ..declaration.clone() };
    reader.project.agents.extend(names.iter().map(named));
    if names.is_empty() {
        reader.project.agents.push(declaration);
    }
    Ok(())
}
