//! What an external world answered, in the form that an input log stores, and a world that gives
//! the same answers again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::recorded::lock;
use crate::diagnostic::Diagnostic;
use crate::environment::context::WorldEffect;
use crate::environment::scene::{Scene, SceneChange};
use crate::environment::stored::{self, Stored};
use crate::environment::{Context, Environment, Ontology, QueryError, Round, Setup};
use crate::term::{Symbol, Term};

/// One answer of the world. The names in these types are part of the input log's format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Call(Kind);

#[derive(Serialize, Deserialize)]
enum Kind {
    Update(Box<Update>),
    Query(Question, Answer),
    Delivery((Duration, Symbol, Symbol), bool),
}

pub(super) type Question = (Duration, Symbol, Term);

#[derive(Clone, Serialize, Deserialize)]
enum Answer {
    Solutions(Vec<Term>),
    Refused(String),
    Broken(String),
}

/// The fields after the first hold only what has changed.
#[derive(Serialize, Deserialize)]
struct Update {
    effects: Result<Vec<WorldEffect>, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scene: Vec<SceneChange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    metrics: Option<Vec<(String, f64)>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    report: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ontology: Option<stored::Ontology>,
}

/// All that can be read from a world without a question.
#[derive(Default)]
struct Look {
    scene: Scene,
    metrics: Vec<(String, f64)>,
    report: Option<String>,
    ontology: Option<Ontology>,
}

/// Collects a live world's answers until they are written.
#[derive(Default)]
pub(super) struct Tape {
    pub calls: Vec<Call>,
    look: Look,
}

impl Tape {
    pub(super) fn update(
        &mut self,
        world: &impl Environment,
        now: Duration,
        effects: &Result<Vec<WorldEffect>, Diagnostic>,
    ) {
        let (scene, metrics, report) = (world.scene(), world.metrics(now), world.report(now));
        let look = Look { scene, metrics, report, ontology: world.ontology().cloned() };
        let (old, new) = (std::mem::replace(&mut self.look, look), &self.look);
        let is_changed = |new: &&Ontology| !old.ontology.iter().any(|it| it.is_clone_of(new));
        self.calls.push(Call(Kind::Update(Box::new(Update {
            effects: effects.clone().map_err(|error| error.message().to_owned()),
            scene: new.scene.changes_since(&old.scene),
            metrics: (new.metrics != old.metrics).then(|| new.metrics.clone()),
            report: new.report.clone().filter(|_| new.report != old.report),
            ontology: new.ontology.as_ref().filter(is_changed).map(stored::Ontology::of),
        }))));
    }

    pub(super) fn query(&mut self, question: Question, answer: &Result<Vec<Term>, QueryError>) {
        let answer = match answer.clone() {
            Ok(solutions) => Answer::Solutions(solutions),
            Err(QueryError::Refused(reason)) => Answer::Refused(reason),
            Err(QueryError::Broken(error)) => Answer::Broken(error.message().to_owned()),
        };
        self.calls.push(Call(Kind::Query(question, answer)));
    }

    pub(super) fn delivery(&mut self, question: (Duration, Symbol, Symbol), delivers: bool) {
        self.calls.push(Call(Kind::Delivery(question, delivers)));
    }
}

/// The answers between two updates, and the second of those.
#[derive(Default)]
struct Stretch {
    answers: BTreeMap<Question, Answer>,
    deliveries: BTreeMap<(Duration, Symbol, Symbol), bool>,
    end: Option<Box<Update>>,
}

/// The answers that have been read from a log and are still to be given.
#[derive(Clone, Default)]
pub(crate) struct Playback(Arc<Mutex<VecDeque<Stretch>>>);

impl Playback {
    pub(crate) fn load(&self, calls: Vec<Call>) {
        let mut stretches = lock(&self.0);
        for Call(call) in calls {
            let is_open = stretches.back().is_some_and(|it| it.end.is_none());
            let mut open = is_open.then(|| stretches.pop_back()).flatten().unwrap_or_default();
            match call {
                Kind::Update(update) => open.end = Some(update),
                Kind::Query(question, answer) => drop(open.answers.insert(question, answer)),
                Kind::Delivery(question, delivers) => {
                    _ = open.deliveries.insert(question, delivers)
                }
            }
            stretches.push_back(open);
        }
    }
}

/// Frees the answers that were for earlier times.
pub(super) fn forget_before<A: Ord, B: Ord, V>(
    answers: &mut BTreeMap<(Duration, A, B), V>,
    now: Duration,
) {
    while let Some(old) = answers.first_entry().filter(|entry| entry.key().0 < now) {
        old.remove();
    }
}

/// Stands in for the world of a logged run.
pub(super) struct Replayed {
    playback: Playback,
    look: Look,
}

impl Replayed {
    pub(super) fn new(playback: Playback) -> Replayed {
        Replayed { playback, look: Look::default() }
    }
}

fn unlogged() -> Diagnostic {
    Diagnostic::error("the input log does not say what the world answered to this")
}

impl Environment for Replayed {
    fn new(_: &Setup) -> Result<Replayed, Diagnostic> {
        Err(unlogged())
    }

    fn update(&mut self, _: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        let update = lock(&self.playback.0).pop_front().and_then(|it| it.end);
        let Update { effects, scene, metrics, report, ontology } = *update.ok_or_else(unlogged)?;
        let look = &mut self.look;
        scene.into_iter().for_each(|change| look.scene.apply(change));
        look.metrics = metrics.unwrap_or(std::mem::take(&mut look.metrics));
        look.report = report.or(look.report.take());
        if let Some(ontology) = ontology {
            look.ontology = Some(ontology.restore().map_err(Diagnostic::error)?);
        }
        context.effects = effects.map_err(Diagnostic::error)?;
        Ok(())
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        let answer = lock(&self.playback.0).front_mut().and_then(|stretch| {
            forget_before(&mut stretch.answers, now);
            stretch.answers.get(&(now, agent, call.clone())).cloned()
        });
        match answer.ok_or_else(|| unlogged().message().to_owned())? {
            Answer::Solutions(solutions) => Ok(solutions),
            Answer::Refused(reason) => Err(reason.into()),
            Answer::Broken(message) => Err(Diagnostic::error(message).into()),
        }
    }

    /// Only the messages that were held back are logged.
    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        let logged = lock(&self.playback.0).front_mut().and_then(|stretch| {
            forget_before(&mut stretch.deliveries, now);
            stretch.deliveries.get(&(now, from, to)).copied()
        });
        Ok(logged.unwrap_or(true))
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.look.ontology.as_ref()
    }

    fn scene(&self) -> Scene {
        self.look.scene.clone()
    }

    fn metrics(&self, _: Duration) -> Vec<(String, f64)> {
        self.look.metrics.clone()
    }

    fn report(&self, _: Duration) -> Option<String> {
        self.look.report.clone()
    }
}
