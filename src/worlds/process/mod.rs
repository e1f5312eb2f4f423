//! The `process` world: another program, which communicates in JSON lines.

mod protocol;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::semantic;
use crate::environment::scene::Scene;
use crate::environment::{Context, Environment, Ontology, QueryError, Round, Setup, Vocabulary};
use crate::platform::process::Child;
use crate::{Diagnostic, Symbol, Term};
use protocol::{DeliveryReply, QueryReply, Reply, Seconds, VERSION};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// How many characters of a line an error quotes.
const QUOTED: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    command: Vec<String>,
    timeout: Option<Seconds>,
    percepts: Option<Vec<String>>,
    actions: Option<Vec<String>>,
    internal_actions: Vec<String>,
    filter_messages: bool,
    ontology: Option<String>,
    settings: serde_json::Map<String, Value>,
}

pub(super) struct Process {
    settings: Settings,
    folder: Option<PathBuf>,
    greeting: Value,
    /// The running child, or why there is none.
    child: Mutex<Result<Child, Diagnostic>>,
    ontology: Option<Ontology>,
    scene: Scene,
    metrics: IndexMap<String, f64>,
    report: Option<String>,
}

fn shortened(line: &str) -> String {
    let line = line.trim().replace(char::is_control, " ");
    match line.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

impl Process {
    fn broken(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("the world `{}` {what}", self.settings.command.join(" ")))
    }

    /// After an error the child is gone, and every later request gets the same error.
    fn ask<T: DeserializeOwned>(&self, question: &Value) -> Result<T, Diagnostic> {
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        let timeout = self.settings.timeout.map_or(DEFAULT_TIMEOUT, |seconds| seconds.0);
        let line =
            child.as_mut().map_err(|error| error.clone())?.ask(question.to_string(), timeout);
        let answer = line.and_then(|line| {
            let quoted = || shortened(&String::from_utf8_lossy(&line));
            // serde would also accept a JSON array as the fields in order.
            if !line.trim_ascii_start().starts_with(b"{") {
                return Err(format!("sent `{}`, which is not a JSON object", quoted()));
            }
            serde_json::from_slice(&line)
                .map_err(|cause| format!("sent `{}`: {}", quoted(), shortened(&cause.to_string())))
        });
        answer.map_err(|what| {
            let error = self.broken(what).help(format!(
                "it must answer each line with one line of JSON and flush it, and log only to \
                 standard error; it was asked {}",
                shortened(&question.to_string())
            ));
            *child = Err(error.clone());
            error
        })
    }

    fn follow(&mut self, reply: Reply, context: &mut Context) -> Result<(), Diagnostic> {
        if let Some(error) = reply.error {
            return Err(self.broken(format!("gave up: {error}")));
        }
        for change in reply.ontology {
            let none = || Diagnostic::error("`[world]` names no `ontology` file");
            let ontology = self.ontology.as_mut().ok_or_else(none);
            ontology.and_then(|ontology| semantic::change(ontology, &change.0)).map_err(
                |error| self.broken(format!("asked for `{}`, but {}", change.0, error.message())),
            )?;
        }
        reply.effects.into_iter().for_each(|effect| effect.apply(context));
        reply.scene.into_iter().for_each(|change| self.scene.apply(change));
        self.metrics.extend(reply.metrics);
        self.report = reply.report.or(self.report.take());
        Ok(())
    }
}

impl Environment for Process {
    fn new(setup: &Setup) -> Result<Process, Diagnostic> {
        let settings: Settings = setup.settings()?;
        if settings.command.is_empty() {
            return Err(Diagnostic::error("a `process` world needs a `command`")
                .help(r#"list the program and its arguments: command = ["python3", "world.py"]"#));
        }
        let greeting = json!({
            "type": "start",
            "protocol": VERSION,
            "seed": setup.seed(),
            "agents": setup.agents(),
            "settings": settings.settings,
        });
        Ok(Process {
            ontology: settings.ontology.as_ref().map(|file| setup.ontology(file)).transpose()?,
            settings,
            folder: setup.folder(),
            greeting,
            child: Mutex::new(Err(Diagnostic::error("the world has not started yet"))),
            scene: Scene::default(),
            metrics: IndexMap::new(),
            report: None,
        })
    }

    fn vocabulary(setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        let settings: Settings = setup.settings()?;
        let vocabulary = Vocabulary::default().queries(settings.internal_actions);
        let vocabulary = settings.percepts.into_iter().fold(vocabulary, Vocabulary::percepts);
        Ok(settings.actions.into_iter().fold(vocabulary, Vocabulary::actions))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let command = &self.settings.command;
        let child = Child::start(&command[0], &command[1..], self.folder.as_deref());
        let child = child.map_err(|cause| self.broken(format!("could not be started: {cause}")))?;
        self.child = Mutex::new(Ok(child));
        let reply: Reply = self.ask(&self.greeting)?;
        if reply.protocol != Some(VERSION) && reply.error.is_none() {
            let theirs = reply
                .protocol
                .map_or("no".to_owned(), |version| format!("version {version} of the"));
            return Err(self
                .broken(format!("names {theirs} protocol, and Tertulia speaks version {VERSION}"))
                .help(format!(r#"answer `start` with {{"protocol": {VERSION}}}"#)));
        }
        self.follow(reply, context)
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        if let Some(ontology) = &mut self.ontology {
            ontology.follow_agents(round)?;
        }
        let reply = self.ask(&protocol::update(round))?;
        self.follow(reply, context)
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        match self.ask(&protocol::query(agent, call, now))? {
            QueryReply { error: Some(reason), .. } => Err(reason.into()),
            QueryReply { answers, .. } => Ok(answers.into_iter().map(|answer| answer.0).collect()),
        }
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        if !self.settings.filter_messages {
            return Ok(true);
        }
        let question =
            json!({ "type": "message", "time": now.as_secs_f64(), "from": from, "to": to });
        Ok(self.ask::<DeliveryReply>(&question)?.deliver)
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.ontology.as_ref()
    }

    fn scene(&self) -> Scene {
        self.scene.clone()
    }

    fn metrics(&self, _: Duration) -> Vec<(String, f64)> {
        self.metrics.clone().into_iter().collect()
    }

    fn report(&self, _: Duration) -> Option<String> {
        self.report.clone()
    }
}
