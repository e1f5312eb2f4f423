//! Reading Jason's .mas2j files, and what they share with JaCaMo's.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::setup::{Count, Declaration, with_extension};
use super::template::Literals;
use super::{Project, layout};
use crate::diagnostic::{Diagnostic, Place};
use crate::java::EnvironmentClass;
use crate::source::{Lines, SourceFile, path};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/mas2j.pest"]
#[grammar = "../grammar/jcm.pest"]
struct Grammar;

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

const SECTIONS: &[&str] = &[
    "infrastructure",
    "environment",
    "executionControl",
    "agents",
    "directives",
    "classpath",
    "aslSourcePath",
];

/// Jason's own classes that change nothing here.
const DEFAULT_CLASSES: [&str; 4] = [
    "jason.environment.Environment",
    "jason.asSemantics.Agent",
    "jason.architecture.AgArch",
    "jason.bb.DefaultBeliefBase",
];

pub(super) const USE_A_WORLD: &str = "declare a `[world]` in a tertulia.toml: `kind = \"grid\"` is \
    ready to use, and `kind = \"process\"` runs an environment written in any language";

fn is_cartago(class: &str) -> bool {
    ["jaca.", "c4jason.", "jacamo."].iter().any(|package| class.starts_with(package))
}

pub(super) fn read(file: &SourceFile, project: &mut Project) -> Result<(), Diagnostic> {
    Reader::new(file, project).read(Rule::mas2j, Reader::section)
}

pub(super) struct Reader<'a> {
    pub lines: Lines<'a>,
    pub project: &'a mut Project,
    /// The source folders that the file names.
    folders: Vec<String>,
}

/// The first direct child of this kind.
pub(super) fn part<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    parts(pair, rule).next()
}

pub(super) fn parts<'a>(pair: &Pair<'a>, rule: Rule) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |inner| inner.as_rule() == rule)
}

/// The text of the first direct child of this kind; empty if there is none.
pub(super) fn text<'a>(pair: &Pair<'a>, rule: Rule) -> &'a str {
    part(pair, rule).map_or("", |inner| inner.as_str())
}

pub(super) fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

impl<'a> Reader<'a> {
    pub(super) fn new(file: &'a SourceFile, project: &'a mut Project) -> Reader<'a> {
        Reader { lines: Lines::new(&file.name, &file.text), project, folders: Vec::new() }
    }

    pub(super) fn read(
        mut self,
        start: Rule,
        section: fn(&mut Self, Pair<'a>) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let parsed = Grammar::parse(start, self.lines.text);
        for whole in parsed.map_err(|error| self.syntax_error(start, error))? {
            self.project.name = text(&whole, Rule::name).to_owned();
            whole.into_inner().try_for_each(|pair| section(&mut self, pair))?;
        }
        if self.project.agents.is_empty() {
            self.project.remarks.push(Diagnostic::warning("the project declares no agents"));
        }
        layout::search(self.project, &self.folders);
        self.refuse_test_runner()
    }

    /// A project that only starts Jason's `test_manager`, which would find and run the tests.
    fn refuse_test_runner(&self) -> Result<(), Diagnostic> {
        let is_runner = |agent: &&Declaration| {
            path::file_name(&agent.source) == "test_manager.asl"
                && (self.lines.text.contains("create_tester_agents")
                    || self.project.files.find(&agent.source, None).is_err())
        };
        self.project.agents.iter().find(is_runner).map_or(Ok(()), |agent| {
            Err(Diagnostic::error("this file starts Jason's test runner, `test_manager`")
                .at(agent.place)
                .help(
                    "Tertulia has its own: in the project's folder, run `tertulia test src/test`",
                ))
        })
    }

    pub(super) fn place(&self, pair: &Pair) -> Place {
        let start = pair.as_span().start();
        self.lines.place(start..start + pair.as_str().trim_end().len())
    }

    pub(super) fn remark(&mut self, pair: &Pair, remark: Diagnostic) {
        // Many agents often name one class.
        if self.project.remarks.iter().all(|earlier| earlier.message() != remark.message()) {
            self.project.remarks.push(remark.at(self.place(pair)));
        }
    }

    /// Reports something that is left out because it needs Java.
    pub(super) fn leave_out(&mut self, pair: &Pair, remark: Diagnostic) {
        self.project.needs_java = true;
        self.remark(pair, remark);
    }

    fn section(&mut self, section: Pair<'a>) -> Result<(), Diagnostic> {
        match section.as_rule() {
            Rule::agents => parts(&section, Rule::agent).try_for_each(|agent| self.agent(agent))?,
            Rule::source_path => {
                parts(&section, Rule::string).for_each(|folder| self.source_folder(&folder));
            }
            Rule::classpath => {
                let entries = parts(&section, Rule::string).map(|it| unquoted(it.as_str()).into());
                self.project.java.class_path.extend(entries);
            }
            _ => {
                for class in parts(&section, Rule::class) {
                    self.project_class(section.as_rule(), &class);
                }
            }
        }
        Ok(())
    }

    pub(super) fn source_folder(&mut self, folder: &Pair) {
        let folder = unquoted(folder.as_str());
        // Jason's own library is stdlib, which is always searched.
        if !folder.starts_with('$') {
            self.folders.push(folder.strip_prefix("file:").unwrap_or(folder).to_owned());
        }
    }

    fn project_class(&mut self, within: Rule, class: &Pair) {
        let name = text(class, Rule::class_name);
        let local = matches!(&*name.to_lowercase(), "local" | "centralised" | "centralized");
        let remark = match within {
            _ if DEFAULT_CLASSES.contains(&name) => return,
            Rule::infrastructure if local => return,
            Rule::infrastructure => Diagnostic::warning(format!(
                "the infrastructure `{name}` needs Java and is left out"
            ))
            .note("all agents run in this process, as with `Local`"),
            Rule::environment if is_cartago(name) => Diagnostic::error(format!(
                "the environment `{name}` is CArtAgO's, which Tertulia cannot run"
            ))
            .help(USE_A_WORLD),
            Rule::environment => {
                let (name, arguments) = (name.to_owned(), text(class, Rule::brackets).to_owned());
                let place = self.place(class);
                self.project.java.environment = Some(EnvironmentClass { name, arguments, place });
                self.project.needs_java = true;
                return;
            }
            Rule::control => Diagnostic::warning(format!(
                "the execution control `{name}` needs Java and is left out"
            ))
            .help("agents always move in rounds; step through them with `tertulia repl`"),
            _ => Diagnostic::warning(format!(
                "the directive class `{name}` needs Java and is left out"
            ))
            .help("write out the plans that it would make"),
        };
        self.leave_out(class, remark);
    }

    /// Warns about a custom Java agent class. `role` is Jason's or JaCaMo's keyword for it.
    pub(super) fn agent_class(&mut self, role: &str, class: &Pair) {
        let name = class.as_str().split(['(', '/', ' ', '\t', '\n']).next().unwrap_or_default();
        let (what, instead) = match role {
            _ if DEFAULT_CLASSES.contains(&name) => return,
            "agentClass" | "ag-class" => (
                "agent class",
                "plans are chosen in source order: put the choice in their contexts, or in a `select__option` rule",
            ),
            "agentArchClass" | "ag-arch" => {
                ("architecture", "perceive and act through a `[world]` in a tertulia.toml")
            }
            _ => (
                "belief base",
                "beliefs are indexed as they grow; `-+` keeps one unique, and `--save` keeps them all",
            ),
        };
        let warning = Diagnostic::warning(format!(
            "the {what} `{name}` needs Java, so the standard one is used"
        ));
        self.leave_out(class, warning.help(instead));
    }

    /// An agent declaration with the name and file given in `pair`.
    pub(super) fn declaration(&self, pair: &Pair) -> Declaration {
        let origin = part(pair, Rule::file).or(part(pair, Rule::name)).unwrap_or(pair.clone());
        let source = match origin.as_rule() {
            Rule::name => format!("{}.asl", origin.as_str()),
            _ => with_extension(unquoted(origin.as_str())),
        };
        let plain = Declaration::new(text(pair, Rule::name), &source, Some(self.place(&origin)));
        Declaration { last_belief_first: true, ..plain }
    }

    pub(super) fn count(&self, number: &Pair) -> Result<Count, Diagnostic> {
        let wrong =
            |_| Diagnostic::error("this is not a possible number of agents").at(self.place(number));
        number.as_str().parse().map(Count::Fixed).map_err(wrong)
    }

    fn agent(&mut self, agent: Pair) -> Result<(), Diagnostic> {
        let mut declaration = self.declaration(&agent);
        if let (Some(name), Some(file)) = (part(&agent, Rule::name), part(&agent, Rule::file)) {
            let between = &self.lines.text[name.as_span().end()..file.as_span().start()];
            if between.contains('\n') && !file.as_str().contains(['.', '/']) {
                let message = format!(
                    "`{}` is read as the source file of `{}`",
                    file.as_str(),
                    name.as_str()
                );
                self.remark(
                    &name,
                    Diagnostic::warning(message).help("if they are two agents, add a `;`"),
                );
            }
        }
        if let Some(number) =
            parts(&agent, Rule::copies).last().and_then(|it| part(&it, Rule::number))
        {
            declaration.count = self.count(&number)?;
        }
        for custom in parts(&agent, Rule::custom_class) {
            let role = text(&custom, Rule::class_role);
            parts(&custom, Rule::class).for_each(|class| self.agent_class(role, &class));
        }
        for option in parts(&agent, Rule::options).flat_map(|all| parts(&all, Rule::option)) {
            let Some(value) = option.clone().into_inner().last() else { continue };
            let literals = || {
                Literals::parse(&unquoted(value.as_str()).replace("\\\"", "\""), self.place(&value))
            };
            match text(&option, Rule::name) {
                key @ ("beliefs" | "goals") => {
                    let kept = match key {
                        "beliefs" => &mut declaration.beliefs,
                        _ => &mut declaration.goals,
                    };
                    if !std::mem::replace(kept, vec![literals()?]).is_empty() {
                        let message = format!("as in Jason, only the last `{key}` option counts");
                        let help = "join them in one, with commas between";
                        self.remark(&option, Diagnostic::warning(message).help(help));
                    }
                }
                "verbose" => declaration.verbosity = unquoted(value.as_str()).parse().ok(),
                key => self.option(key, &value),
            }
        }
        self.project.agents.push(declaration);
        Ok(())
    }

    /// Most options tune Jason's speed or logging. This warns about those that would change a
    /// result.
    pub(super) fn option(&mut self, key: &str, value: &Pair) {
        let setting = unquoted(value.as_str());
        let help = match (key, setting) {
            ("events", "requeue" | "retrieve") => {
                "an event with no plan is dropped; add a plan for it"
            }
            ("intBels", "newFocus") => "add a belief with `++b` to handle it in a new intention",
            ("mindinspector", _) => "look into agents with `tertulia repl` or `--view`",
            _ => match crate::diagnostic::nearest(key, ["beliefs", "goals"]) {
                Some(near) => &format!("did you mean `{near}`?"),
                None => return,
            },
        };
        let warning = Diagnostic::warning(format!("the option `{key}={setting}` has no effect"));
        self.remark(value, warning.help(help));
    }

    fn syntax_error(&self, start: Rule, error: pest::error::Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let rules = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        let (before, rest) = self.lines.text.split_at(at);
        let word = &rest[..rest.find(|it: char| !it.is_alphanumeric()).unwrap_or(rest.len())];
        let here = self.lines.place(at..at + word.len());
        let after_last = self.lines.place(before.trim_end().len()..at);
        if rest.starts_with(['“', '”', '‘', '’']) {
            return Diagnostic::error("this is a curly quote")
                .at(here)
                .help("write a straight one: \"");
        }
        if start == Rule::mas2j
            && !word.is_empty()
            && rest[word.len()..].trim_start().starts_with(':')
        {
            return super::unknown("section", word, SECTIONS).at(here);
        }
        let mut wanted: Vec<&str> = rules.iter().filter_map(|rule| description(*rule)).collect();
        wanted.dedup();
        let wanted = if wanted.is_empty() { "something else".into() } else { wanted.join(" or ") };
        let found = match rest.chars().next() {
            None => "the end of the file".into(),
            Some(_) if rest.starts_with("/*") => "a comment that is never closed".into(),
            Some('"') => "a quote; is one missing?".into(),
            Some(first) if word.is_empty() => format!("`{first}`"),
            Some(_) => format!("`{word}`"),
        };
        let lacks_end = rest.is_empty() || rules.contains(&Rule::semicolon) && !word.is_empty();
        Diagnostic::error(format!("expected {wanted}, found {found}")).at(if lacks_end {
            after_last
        } else {
            here
        })
    }
}

fn description(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::mas2j | Rule::jcm | Rule::mas => "`MAS name {`",
        Rule::name | Rule::agent | Rule::option | Rule::setting => "a name",
        Rule::agents => "a section such as `agents:`",
        Rule::agent_word | Rule::jcm_agent => "`agent`",
        Rule::class | Rule::class_name => "a class name",
        Rule::number => "a whole number",
        Rule::string => "text in double quotes",
        Rule::file => "a file name",
        Rule::bare_value | Rule::value => "a value",
        Rule::brackets => "brackets that are closed",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::close_bracket => "`]`",
        Rule::colon => "`:`",
        Rule::semicolon => "`;`",
        Rule::comma => "`,`",
        Rule::equals => "`=`",
        Rule::EOI => "the end of the file",
        _ => return None,
    })
}
