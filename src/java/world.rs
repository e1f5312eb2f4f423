//! The JVM as a world: one exchange for each round in which something happens to it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::link::Link;
use super::pace::Pace;
use super::protocol::Record;
use super::{JavaProject, calls, grid, terms};
use crate::diagnostic::Diagnostic;
use crate::environment::scene::Scene;
use crate::environment::{
    Action, Context, Directive, Environment, NewAgent, QueryError, Revision, Round, Setup,
    Vocabulary, WorldHost,
};
use crate::logic::End;
use crate::platform::clock::Stopwatch;
use crate::term::{Form, Symbol, Term, TriggerKind, sym};

/// After so long with no news from active Java, the user is told why the run goes on.
const PATIENCE: Duration = Duration::from_secs(10);

const TRIGGERS: [TriggerKind; 4] =
    [TriggerKind::Added, TriggerKind::Removed, TriggerKind::Goal, TriggerKind::Test];

struct JavaWorld {
    project: JavaProject,
    seed: u64,
    agents: Vec<Symbol>,
    link: Mutex<Link>,
    scene: Mutex<Scene>,
    pace: Pace,
    /// The calls that go on in Java, by ticket.
    pending: BTreeMap<u64, Action>,
    /// Since the last news, until the user has been told.
    silence: Option<Stopwatch>,
    has_failed: bool,
    /// What Java printed as it stopped.
    last_lines: Vec<String>,
}

/// The world that hosts a project's Java. The JVM starts with the first update.
pub(crate) fn host(project: &JavaProject, seed: u64, agents: Vec<Symbol>) -> WorldHost {
    let vocabulary = Vocabulary::default().queries(project.actions.iter().map(|it| it.as_str()));
    let vocabulary = match project.environment {
        Some(_) => vocabulary,
        None => vocabulary.actions([""; 0]),
    };
    let (link, scene, pace, pending, has_failed, last_lines) = Default::default();
    let (project, silence) = (project.clone(), Some(Stopwatch::start()));
    let world = JavaWorld {
        project,
        seed,
        agents,
        link,
        scene,
        pace,
        pending,
        silence,
        has_failed,
        last_lines,
    };
    WorldHost::for_java(world, vocabulary)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The ticket, if the action stands for a pending call.
fn ticket(action: &Action) -> Option<u64> {
    let ticket = action.term.args().first().filter(|_| action.term.form() == Some(Form::Action));
    ticket?.as_number().map(|ticket| ticket as u64)
}

/// Jason marks every percept as one, even if it names a source of its own.
fn perceived(percept: Term) -> Term {
    match percept.annotations().has_source() {
        true => percept.annotated(Term::compound(sym::SOURCE, [sym::PERCEPT.into()])),
        false => percept,
    }
}

fn warn(message: String) {
    tracing::warn!("{}", Diagnostic::warning(message).render(false));
}

impl JavaWorld {
    fn follow(&mut self, record: Record, context: &mut Context) {
        let mut revise = |agent, revision| context.direct(Directive::Revise(agent, revision));
        match record {
            Record::Add(agent, percept) => match perceived(percept.0) {
                percept if percept.is_ground() => context.add_percept(agent, percept),
                open => revise(agent, Revision::Believe(open.or_source(sym::PERCEPT))),
            },
            Record::Remove(agent, percept) => match perceived(percept.0) {
                percept if percept.is_ground() => context.remove_percept(agent, percept),
                open => revise(agent, Revision::Forget(open.or_source(sym::PERCEPT))),
            },
            Record::Keep(agent) => revise(agent, Revision::KeepPercepts),
            Record::Believe(agent, belief) => revise(agent, Revision::Believe(belief.0)),
            Record::Insert(agent, belief, is_first) => {
                let end = if is_first { End::Front } else { End::Back };
                revise(agent, Revision::Insert(belief.0, end));
            }
            Record::Delete(agent, belief) => revise(agent, Revision::Delete(belief.0)),
            Record::Event(agent, prefix, literal) => {
                match TRIGGERS.into_iter().find(|kind| kind.prefix() == prefix) {
                    Some(kind) => revise(agent, Revision::Post(kind, literal.0)),
                    None => warn(format!("Java cannot post the event `{prefix}{}`", literal.0)),
                }
            }
            Record::Send(agent, sender, performative, content) => {
                revise(agent, Revision::Receive { sender, performative, content: content.0 });
            }
            Record::Read(agent, ticket, name) => revise(agent, Revision::Show { ticket, name }),
            Record::Succeed(id) => context.succeed(id),
            Record::Fail(id, reason) => context.fail(id, reason),
            Record::Resume(ticket, values) => {
                if let Some(call) = self.pending.remove(&ticket) {
                    let result = Term::compound(call.parts().0, values.0.items().cloned());
                    context.succeed_with(call.id, result);
                }
            }
            Record::Abort(ticket, reason) => {
                if let Some(call) = self.pending.remove(&ticket) {
                    context.fail(call.id, reason);
                }
            }
            Record::Create(name, source, beliefs, goals) => {
                let mut agent = NewAgent::new(name, source);
                agent.beliefs.extend(beliefs.0.items().map(Term::renumbered));
                // As for a project's beliefs, the last is found first.
                agent.beliefs.reverse();
                agent.goals.extend(goals.0.items().map(Term::renumbered));
                context.create_agent(agent);
            }
            Record::Kill(agent) => context.remove_agent(agent),
            Record::Stop(status) => context.direct(Directive::Stop(status)),
            Record::Print(speaker, text) => context.print(speaker, text),
            Record::Warning(message) => warn(message),
            Record::Error(message, help) => {
                self.has_failed = true;
                context.direct(Directive::Break(Diagnostic::error(message).help(help)));
            }
            _ => {}
        }
    }

    fn explain_silence(&mut self, has_news: bool) {
        if has_news {
            self.silence = self.silence.map(|_| Stopwatch::start());
        } else if self.silence.take_if(|silence| silence.elapsed() > PATIENCE).is_some() {
            tracing::info!("the run goes on while Java has a window or a thread; Ctrl-C ends it");
        }
    }
}

impl Environment for JavaWorld {
    fn new(_: &Setup) -> Result<JavaWorld, Diagnostic> {
        Err(Diagnostic::error("Java is declared in a .mas2j file"))
    }

    fn start(&mut self, _: &mut Context) -> Result<(), Diagnostic> {
        let JavaProject { name, file, environment, .. } = &self.project;
        let (class, arguments) =
            environment.as_ref().map_or(("", ""), |it| (&it.name, &it.arguments));
        let mut link = Link::start(&self.project, self.seed)?;
        let request = json!(["start", name, file, class, arguments, self.agents]);
        link.backlog = link.exchange(&request.to_string());
        self.link = Mutex::new(link);
        Ok(())
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        let mut actions = Vec::new();
        for action in &round.actions {
            match (ticket(action), terms::json(&action.term)) {
                (Some(ticket), _) => drop(self.pending.insert(ticket, action.clone())),
                (None, Ok(term)) => {
                    actions.push(Value::Array(vec![json!(action.id), json!(action.agent), term]));
                }
                (None, Err(error)) => context.fail(action, error.to_string()),
            }
        }
        for ticket in round.cancelled.iter().filter_map(ticket) {
            self.pending.remove(&ticket);
        }
        let mut link = lock(&self.link);
        let mut records = std::mem::take(&mut link.backlog);
        let wait = self.pace.wait(round).as_micros() as u64;
        let (left, joined) = (json!(round.left), json!(round.joined));
        let request =
            Value::Array(vec!["update".into(), left, joined, actions.into(), wait.into()]);
        records.append(&mut link.exchange(&request.to_string()));
        link.was_called = false;
        drop(link);
        let is_active = records.iter().any(|record| matches!(record, Record::Active(true)));
        self.explain_silence(!is_active || records.len() > 1);
        for record in records {
            if !self.has_failed {
                self.follow(record, context);
            }
        }
        self.pace.follow(is_active, context);
        Ok(())
    }

    fn query(&self, _: Symbol, query: &Term, _: Duration) -> Result<Vec<Term>, QueryError> {
        Ok(calls::answer(&mut lock(&self.link), query))
    }

    fn scene(&self) -> Scene {
        let (mut link, mut scene) = (lock(&self.link), lock(&self.scene));
        let records = link.exchange(r#"["scene"]"#);
        link.backlog.extend(records.into_iter().filter_map(|it| grid::draw(&mut scene, it)));
        scene.clone()
    }

    /// Nothing until the world has finished.
    fn report(&self, _: Duration) -> Option<String> {
        (!self.last_lines.is_empty()).then(|| self.last_lines.join("\n"))
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        let mut link = std::mem::take(&mut *lock(&self.link));
        if self.has_failed {
            return Ok(());
        }
        let last = link.exchange(r#"["stop"]"#);
        for record in link.backlog.drain(..).chain(last) {
            match record {
                Record::Print(speaker, text) if speaker.as_str().is_empty() => {
                    self.last_lines.push(text)
                }
                Record::Print(speaker, text) => self.last_lines.push(format!("[{speaker}] {text}")),
                Record::Warning(message) => warn(message),
                Record::Error(message, help) => return Err(Diagnostic::error(message).help(help)),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Drop for JavaWorld {
    /// The debugger only drops its world.
    fn drop(&mut self) {
        self.last_lines.clear();
        if let Err(error) = self.finish() {
            tracing::error!("{}", error.render(false));
        }
        self.last_lines.iter().for_each(|line| tracing::info!("{line}"));
    }
}
