//! Snapshots of a world that cannot be cloned: each is a position in a shared log of its answers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::environment::WorldBytes;
use crate::environment::context::WorldEffect;
use crate::environment::kind::{World, effects_of};
use crate::environment::scene::Scene;
use crate::environment::{Environment, Ontology, QueryError, Round};
use crate::term::{Symbol, Term};

type Answers = Result<Vec<Term>, QueryError>;

/// The interval between two updates. The log links forwards only, so it is freed with the last
/// snapshot that could replay it, and a run without snapshots keeps none.
#[derive(Default)]
struct Moment {
    answers: Mutex<BTreeMap<(Symbol, Term, Duration), Answers>>,
    deliveries: Mutex<BTreeMap<(Symbol, Symbol, Duration), bool>>,
    end: OnceLock<End>,
}

/// How the world looked at the end of a moment, and the update that followed.
struct End {
    scene: Scene,
    metrics: Vec<(String, f64)>,
    round: Round,
    effects: Result<Vec<WorldEffect>, Diagnostic>,
    next_ontology: Option<Ontology>,
    next: Arc<Moment>,
}

impl Drop for Moment {
    /// A long log would overflow the stack if each moment dropped the next.
    fn drop(&mut self) {
        let mut end = self.end.take();
        while let Some(End { next, .. }) = end {
            end = Arc::into_inner(next).and_then(|mut moment| moment.end.take());
        }
    }
}

pub(in crate::environment) struct Recorded<W> {
    live: Arc<Mutex<W>>,
    moment: Arc<Moment>,
    ontology: Option<Ontology>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn another_future() -> Diagnostic {
    Diagnostic::error("this world runs outside Tertulia, and cannot follow a change to the past")
        .help("go forward to the latest round before changing what the agents do")
}

impl<W: Environment> Recorded<W> {
    pub(in crate::environment) fn new(world: W) -> Recorded<W> {
        let ontology = world.ontology().cloned();
        Recorded { live: Arc::new(Mutex::new(world)), moment: Arc::default(), ontology }
    }

    /// Whether a snapshot exists from which this moment could be replayed.
    fn may_be_replayed(&self) -> bool {
        Arc::strong_count(&self.moment) > 1
    }
}

impl<W: Environment> World for Recorded<W> {
    fn update(&mut self, round: &Round, first: bool) -> Result<Vec<WorldEffect>, Diagnostic> {
        let moment = Arc::clone(&self.moment);
        let end = moment.end.get_or_init(|| {
            let mut world = lock(&self.live);
            // `moment` above holds one of the references.
            let (scene, metrics) = match Arc::strong_count(&moment) > 2 {
                true => (world.scene(), world.metrics(round.now)),
                false => Default::default(),
            };
            let effects = effects_of(&mut *world, round, first);
            let (next_ontology, next) = (world.ontology().cloned(), Arc::default());
            End { scene, metrics, round: round.clone(), effects, next_ontology, next }
        });
        if end.round != *round {
            return Err(another_future());
        }
        self.moment = Arc::clone(&end.next);
        self.ontology.clone_from(&end.next_ontology);
        end.effects.clone()
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        let key = (agent, call.clone(), now);
        let mut answers = lock(&self.moment.answers);
        if let Some(known) = answers.get(&key) {
            return known.clone();
        }
        if self.moment.end.get().is_some() {
            return Err(QueryError::Refused(another_future().message().to_owned()));
        }
        let answer = lock(&self.live).query(agent, call, now);
        if self.may_be_replayed() {
            answers.insert(key, answer.clone());
        }
        answer
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        let mut deliveries = lock(&self.moment.deliveries);
        let known = deliveries.get(&(from, to, now)).copied();
        let delivers = known.map_or_else(|| lock(&self.live).delivers(from, to, now), Ok)?;
        if self.may_be_replayed() {
            deliveries.insert((from, to, now), delivers);
        }
        Ok(delivers)
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.ontology.as_ref()
    }

    fn scene(&self) -> Scene {
        self.moment.end.get().map_or_else(|| lock(&self.live).scene(), |end| end.scene.clone())
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        let past = self.moment.end.get();
        past.map_or_else(|| lock(&self.live).metrics(now), |end| end.metrics.clone())
    }

    fn report(&self, now: Duration) -> Option<String> {
        lock(&self.live).report(now)
    }

    fn finish(&self) -> Result<(), Diagnostic> {
        lock(&self.live).finish()
    }

    fn duplicate(&self) -> Box<dyn World> {
        let (live, moment) = (Arc::clone(&self.live), Arc::clone(&self.moment));
        Box::new(Recorded { live, moment, ontology: self.ontology.clone() })
    }

    fn store(&self) -> Option<Result<WorldBytes, String>> {
        None
    }
}
