//! The `process` world: another program, which communicates in JSON lines.

mod protocol;
mod unprompted;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::{Value, json};

use super::semantic;
use crate::environment::scene::Scene;
use crate::environment::{
    Context, Environment, Feed, Ontology, QueryError, Round, Setup, Vocabulary,
};
use crate::platform::process::Child;
use crate::source::path;
use crate::{Diagnostic, Symbol, Term};
use protocol::{DeliveryReply, Numbered, QueryReply, Reply, Seconds};
use unprompted::Unprompted;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

const DEFAULT_EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// How long to watch for an extra line after the first answer, where a faulty world most often
/// sends one. Waiting after every answer would be too slow.
const SETTLING: Duration = Duration::from_millis(10);

const ONE_LINE: &str =
    "it must answer each line with one line of JSON and flush it, and log only to standard error";

/// How many characters of a line an error quotes.
const QUOTED: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    command: Vec<String>,
    protocol: Option<u32>,
    timeout: Option<Seconds>,
    exit_timeout: Option<Seconds>,
    numbered: bool,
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
    /// How many questions it has had.
    asked: AtomicU64,
    /// From its connection to its start, if it speaks version 2.
    feed: Option<Feed<Process>>,
    unprompted: Option<Unprompted>,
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

fn quoted(line: &[u8]) -> String {
    shortened(&String::from_utf8_lossy(line))
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"{")
}

fn unasked(line: &[u8]) -> String {
    format!("sent a line that nobody asked for, `{}`", quoted(line))
}

/// Reads an answer, which must repeat the question's `number` if that has one.
fn parse<T: DeserializeOwned>(line: &[u8], number: Option<&Value>) -> Result<T, String> {
    // serde would also accept a JSON array as the fields in order.
    if !is_object(line) {
        return Err(format!("sent `{}`, which is not a JSON object", quoted(line)));
    }
    let invalid = |cause: serde_json::Error| {
        format!("sent `{}`: {}", quoted(line), shortened(&cause.to_string()))
    };
    let Some(number) = number else { return serde_json::from_slice(line).map_err(invalid) };
    let Numbered { number: theirs, answer } = serde_json::from_slice(line).map_err(invalid)?;
    if theirs.as_ref() != Some(number) {
        return Err(format!("{}: the answer must have `\"number\": {number}`", unasked(line)));
    }
    let fields = MapDeserializer::new(answer.into_iter());
    T::deserialize(fields).map_err(invalid)
}

impl Settings {
    fn version(&self) -> u32 {
        self.protocol.unwrap_or(1)
    }
}

impl Process {
    fn broken(&self, what: impl std::fmt::Display) -> Diagnostic {
        let command = &self.settings.command;
        let error =
            Diagnostic::error(format!("the world `{}` {what}", shortened(&command.join(" "))));
        // A word with a space may be a script, in which a line break is meant.
        let mut paths = command.iter().filter(|word| !word.contains(' '));
        match paths.find_map(|word| path::stray_escape(word)) {
            Some(escape) => error.note(format!("{}; {}", escape.message(), path::BACKSLASH_HELP)),
            None => error,
        }
    }

    /// After an error the child is gone, and every later request gets the same error.
    fn ask<T: DeserializeOwned>(&self, mut question: Value) -> Result<T, Diagnostic> {
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        let running = child.as_mut().map_err(|error| error.clone())?;
        let number = self.asked.fetch_add(1, Ordering::Relaxed) + 1;
        if self.settings.numbered || self.unprompted.is_some() {
            question["number"] = json!(number);
        }
        let timeout = self.settings.timeout.map_or(DEFAULT_TIMEOUT, |seconds| seconds.0);
        let answer = match running.unasked(if number == 2 { SETTLING } else { Duration::ZERO }) {
            Some(line) => Err(self.out_of_step(&line)),
            None => {
                let mut ask = || running.ask(question.to_string(), timeout);
                let line = if let Some(it) = &self.unprompted { it.ask(ask) } else { ask() };
                line.and_then(|line| parse(&line, question.get("number"))).map_err(|what| {
                    let question = shortened(&question.to_string());
                    self.broken(what).help(format!("{ONE_LINE}; it was asked {question}"))
                })
            }
        };
        answer.inspect_err(|error| *child = Err(error.clone()))
    }

    fn out_of_step(&self, line: &[u8]) -> Diagnostic {
        let error = self.broken(unasked(line)).help(ONE_LINE);
        match self.settings.numbered {
            true => error,
            false => error.note(
                "the extra line may be an earlier one, which was taken for an answer; \
                 `numbered = true` finds it",
            ),
        }
    }

    fn follow(&mut self, reply: Reply, context: &mut Context) -> Result<(), Diagnostic> {
        if let Some(error) = reply.error {
            let error = self.broken(format!("gave up: {error}"));
            self.child = Mutex::new(Err(error.clone()));
            return Err(error);
        }
        for change in reply.ontology {
            let none = || Diagnostic::error("`[world]` names no `ontology` file");
            let ontology = self.ontology.as_mut().ok_or_else(none);
            ontology.and_then(|ontology| semantic::change(ontology, &change.0)).map_err(
                |error| self.broken(format!("asked for `{}`, but {}", change.0, error.message())),
            )?;
        }
        if let Some(unprompted) = &mut self.unprompted {
            let answered = reply.effects.iter().filter_map(protocol::ReplyEffect::answered);
            answered.for_each(|action| _ = unprompted.open.remove(&action));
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
        if !(1..=protocol::LATEST).contains(&settings.version()) {
            return Err(Diagnostic::error("the `protocol` of a `process` world must be 1 or 2"));
        }
        let greeting = json!({
            "type": "start",
            "protocol": settings.version(),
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
            asked: AtomicU64::new(0),
            feed: None,
            unprompted: None,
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

    fn connect(&mut self, feed: Feed<Process>) {
        self.feed = (self.settings.version() == 2).then_some(feed);
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let command = &self.settings.command;
        let child = Child::start(&command[0], &command[1..], self.folder.as_deref());
        let child = child.map_err(|cause| self.broken(format!("could not be started: {cause}")))?;
        self.child = Mutex::new(Ok(child));
        let reply: Reply = self.ask(self.greeting.clone())?;
        let version = self.settings.version();
        if reply.protocol != Some(version) && reply.error.is_none() {
            let theirs = reply
                .protocol
                .map_or("no".to_owned(), |version| format!("version {version} of the"));
            let help = match reply.protocol.filter(|it| (1..=protocol::LATEST).contains(it)) {
                Some(theirs) => format!("set `protocol = {theirs}` under `[world]`"),
                None => format!(r#"answer `start` with {{"protocol": {version}}}"#),
            };
            let what =
                format!("names {theirs} protocol, and the project asks for version {version}");
            return Err(self.broken(what).help(help));
        }
        self.follow(reply, context)?;
        self.feed.take().map_or(Ok(()), |feed| self.listen(feed))
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        if let Some(ontology) = &mut self.ontology {
            ontology.follow_agents(round)?;
        }
        if self.unprompted.is_some() {
            return self.tell(round, context);
        }
        let reply = self.ask(protocol::update(round))?;
        self.follow(reply, context)
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        match self.ask(protocol::query(agent, call, now))? {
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
        Ok(self.ask::<DeliveryReply>(question)?.deliver)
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

    fn finish(&mut self) -> Result<(), Diagnostic> {
        let ended = Mutex::new(Err(self.broken("has finished")));
        let Ok(Ok(child)) = std::mem::replace(&mut self.child, ended).into_inner() else {
            return Ok(());
        };
        let time = self.settings.exit_timeout.map_or(DEFAULT_EXIT_TIMEOUT, |seconds| seconds.0);
        // If an extra line was taken for an answer, a real answer is left over. Other text is not one.
        let (mut answer, mut text) = (None, None);
        let status = child.finish(time, |line| {
            if !line.trim_ascii().is_empty() {
                if is_object(&line) { &mut answer } else { &mut text }.get_or_insert(line);
            }
        });
        let ending = match status {
            Some(status) if status.success() => None,
            Some(status) => Some(self.broken(format!("failed while finishing ({status})"))),
            None => Some(
                self.broken(format!(
                    "was killed while finishing, {} s after its input was closed",
                    time.as_secs_f64()
                ))
                .help("if it needs longer, set `exit_timeout = SECONDS` under `[world]`"),
            ),
        };
        let stray = text.map(|line| self.broken(unasked(&line)).help(ONE_LINE));
        for warning in stray.into_iter().chain(ending) {
            tracing::warn!("{}", warning.into_warning().render(false));
        }
        answer.map_or(Ok(()), |line| Err(self.out_of_step(&line)))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::error!("{}", error.render(false));
        }
    }
}
