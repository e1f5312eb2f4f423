//! A Jason project's own Java, hosted in a JVM on the user's Jason jar.
//!
//! The JVM runs the sources in `bridge/`. To the rest of Tertulia it is an external world, and calls
//! of internal actions are that world's queries, so the debugger replays both from its record.

mod calls;
mod compile;
mod grid;
mod link;
mod pace;
mod protocol;
mod scan;
mod sources;
mod terms;
mod toolchain;
mod world;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Place};
use crate::source::{Files, JavaFunction, SourceFile, path};
use crate::term::Symbol;
pub(crate) use calls::{Outcome, Question, ask};
use scan::Token;
use sources::Sources;
use toolchain::Toolchain;
pub(crate) use world::host;

/// The most arguments of a function whose source does not say how many it takes.
const MOST_ARGUMENTS: u32 = 12;

/// What a project file and the command line say about Java.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct JavaSettings {
    pub environment: Option<EnvironmentClass>,
    /// As the project file has them, wildcards included.
    pub class_path: Vec<String>,
    /// A class path that has Jason's classes.
    pub jason_jar: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EnvironmentClass {
    pub name: String,
    /// With their brackets. Jason's own parser reads them.
    pub arguments: String,
    pub place: Place,
}

/// The Java that a project uses. Finding it starts no program.
#[derive(Clone)]
pub(crate) struct JavaProject {
    name: String,
    /// The project file. This and the paths below are absolute.
    file: String,
    /// Where the JVM starts.
    folder: String,
    environment: Option<EnvironmentClass>,
    /// The internal actions, and those that stand for functions.
    actions: Vec<Symbol>,
    functions: Vec<JavaFunction>,
    sources: Vec<SourceFile>,
    /// Jars and folders of classes.
    libraries: Vec<String>,
    /// Folders of images and other resources.
    resources: Vec<String>,
    toolchain: Result<Toolchain, Diagnostic>,
}

/// The names in a project's AgentSpeak that may be those of Java classes.
#[derive(Default)]
struct Mentions {
    actions: BTreeSet<String>,
    functions: BTreeSet<String>,
    read: BTreeSet<std::sync::Arc<str>>,
}

impl Mentions {
    /// Reads a file and the AgentSpeak files that it names, as in `include` or `.create_agent`.
    fn read(&mut self, file: SourceFile, files: &Files, is_built_in: &dyn Fn(&str) -> bool) {
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if file.name.starts_with('<') || !self.read.insert(file.name.clone()) {
                continue;
            }
            let (is_java, mut previous) = (file.name.ends_with(".java"), "");
            for token in scan::tokens(&file.text) {
                match token {
                    Token::Text(class) if previous == "register_function" => {
                        self.functions.insert(class.to_owned());
                    }
                    Token::Text(name) if name.ends_with(".asl") || previous == "include" => {
                        pending.extend(files.find(name, Some(&file.name)));
                    }
                    Token::Word(word) if !is_java => {
                        let word = word.trim_end_matches('.');
                        if word.contains('.') && !is_built_in(word) {
                            self.actions.insert(word.to_owned());
                        }
                    }
                    _ => {}
                }
                previous = if let Token::Word(word) = token { word } else { "" };
            }
        }
    }
}

/// The class of an internal action.
fn class_of(action: &str) -> String {
    if action.starts_with('.') { format!("jason.stdlib{action}") } else { action.to_owned() }
}

/// The internal action that evaluates a function. No program can write its name.
fn action_for(function: &str) -> Symbol {
    Symbol::new(&format!(".{function}()"))
}

fn function_for(action: &str) -> Option<&str> {
    action.strip_prefix('.')?.strip_suffix("()")
}

impl JavaProject {
    /// The Java that the agents' `sources` and the settings call for, if there is any. An error
    /// means that the environment's class is nowhere.
    pub(crate) fn find<'a>(
        (name, file): (&str, &str),
        settings: &JavaSettings,
        files: &Files,
        sources: impl Iterator<Item = &'a str>,
        is_built_in: &dyn Fn(&str) -> bool,
    ) -> Result<Option<JavaProject>, Diagnostic> {
        let mut mentions = Mentions::default();
        for file in sources.filter_map(|source| files.find(source, None).ok()) {
            mentions.read(file, files, is_built_in);
        }
        let environment = settings.environment.as_ref();
        let mut wanted: Vec<String> = mentions.actions.iter().map(|it| class_of(it)).collect();
        wanted.extend(mentions.functions.iter().chain(environment.map(|it| &it.name)).cloned());
        if wanted.is_empty() {
            return Ok(None);
        }
        let mut java = Sources::new(files, &settings.class_path, &wanted);
        if let Some(EnvironmentClass { name, place, .. }) = environment
            && !java.take(name)
            && !name.starts_with("jason.environment.")
        {
            let error = format!("cannot find the environment `{name}`, which is a Java class");
            return Err(Diagnostic::error(error).at(*place).note(java.where_sought(name)));
        }
        // Java may create agents from further sources, which may call further Java.
        let (mut actions, mut functions, mut known) = (Vec::new(), Vec::new(), usize::MAX);
        while known != mentions.read.len() {
            known = mentions.read.len();
            actions = Vec::from_iter(mentions.actions.iter().cloned());
            actions.retain(|action| java.take(&class_of(action)));
            functions = Vec::from_iter(mentions.functions.iter().cloned());
            functions.retain(|class| java.take(class));
            java.taken().into_iter().for_each(|file| mentions.read(file, files, is_built_in));
        }
        if environment.is_none() && actions.is_empty() && functions.is_empty() {
            return Ok(None);
        }
        let actions = actions.iter().map(|action| Symbol::new(action));
        Ok(Some(JavaProject {
            name: name.to_owned(),
            file: path::absolute(&path::join(files.base(), file)),
            folder: path::absolute(java.root()),
            environment: environment.cloned(),
            actions: actions.chain(functions.iter().map(|class| action_for(class))).collect(),
            functions: functions.iter().map(|class| function(class, java.text(class))).collect(),
            sources: java.taken(),
            libraries: java.libraries(),
            resources: java.resources(),
            toolchain: crate::platform::sandbox::check_outside()
                .map_err(|cause| Diagnostic::error(format!("cannot run Java: {cause}")))
                .and_then(|()| Toolchain::find(settings.jason_jar.as_deref())),
        }))
    }

    pub(crate) fn has_environment(&self) -> bool {
        self.environment.is_some()
    }

    pub(crate) fn functions(&self) -> &[JavaFunction] {
        &self.functions
    }

    /// Why this Java cannot run here, if the JDK or Jason's jar is missing.
    pub(crate) fn obstacle(&self) -> Option<Diagnostic> {
        let error = self.toolchain.as_ref().err()?.clone();
        Some(match &self.environment {
            Some(EnvironmentClass { name, place, .. }) => {
                error.at(*place).note(format!("the environment `{name}` is a Java class"))
            }
            None => error.note("so the project's Java actions and functions are left out"),
        })
    }
}

/// A function's name and arity are needed before any Java runs, so they come from its source.
fn function(class: &str, source: Option<&str>) -> JavaFunction {
    let returned = |method: &str| {
        let body = source?.split_once(method)?.1.split_once('}')?.0;
        Some(body.split_once("return")?.1.split_once(';')?.0.trim())
    };
    let name = returned("String getName").and_then(|it| it.strip_prefix('"')?.strip_suffix('"'));
    let arity = returned("boolean checkArity")
        .and_then(|test| test.split_once("==")?.1.trim_matches([' ', ')']).parse().ok());
    JavaFunction {
        class: class.to_owned(),
        name: Symbol::new(name.unwrap_or(class)),
        arities: arity.map_or(0..=MOST_ARGUMENTS, |arity| arity..=arity),
        action: action_for(class),
    }
}
