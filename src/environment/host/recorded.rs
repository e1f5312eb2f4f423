//! Snapshots of a world that cannot be cloned: each is a position in a shared log of its answers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::tape::{Call, Question, Tape, forget_before};
use crate::diagnostic::Diagnostic;
use crate::environment::WorldBytes;
use crate::environment::context::WorldEffect;
use crate::environment::kind::{World, effects_of};
use crate::environment::scene::Scene;
use crate::environment::{Context, Environment, Feed, Ontology, QueryError, Round};
use crate::platform::queue::Supplier;
use crate::term::{Symbol, Term};

type Answers = Result<Vec<Term>, QueryError>;

/// The interval between two updates. The log links forwards only, so it is freed with the last
/// snapshot that could replay it, and a run without snapshots keeps none.
#[derive(Default)]
struct Moment {
    answers: Mutex<BTreeMap<Question, Answers>>,
    deliveries: Mutex<BTreeMap<(Duration, Symbol, Symbol), bool>>,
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

/// The world itself, which all the snapshots share.
struct Live<W> {
    world: Mutex<W>,
    feed: Feed<W>,
    /// Present while the run is logged to a file.
    tape: OnceLock<Mutex<Tape>>,
}

impl<W> Drop for Live<W> {
    /// The world may wait for its threads as it is dropped, so none may be left waiting to send.
    fn drop(&mut self) {
        self.feed.0.close();
    }
}

pub(in crate::environment) struct Recorded<W> {
    live: Arc<Live<W>>,
    moment: Arc<Moment>,
    ontology: Option<Ontology>,
    /// How many changes the next update takes from the feed.
    intake: usize,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn another_future() -> Diagnostic {
    Diagnostic::error("this world runs outside Tertulia, and cannot follow a change to the past")
        .help("go forward to the latest round before changing what the agents do")
}

impl<W: Environment> Recorded<W> {
    pub(in crate::environment) fn new(world: W) -> Recorded<W> {
        let ontology = world.ontology().cloned();
        let live = Live { world: Mutex::new(world), feed: Feed::new(), tape: OnceLock::new() };
        Recorded { live: Arc::new(live), moment: Arc::default(), ontology, intake: 0 }
    }

    /// The effects of the changes from the feed, and then those of the round.
    fn effects(
        &self,
        world: &mut W,
        round: &Round,
        first: bool,
    ) -> Result<Vec<WorldEffect>, Diagnostic> {
        let feed = &self.live.feed;
        if first {
            feed.0.watch();
            world.connect(feed.clone());
        }
        let (changes, mut context) = (feed.0.take(self.intake), Context::new(round.now));
        if changes.is_empty() {
            return effects_of(world, round, first);
        }
        for change in changes {
            change(world, &mut context)?;
            context.effects.push(WorldEffect::Boundary);
        }
        if !round.is_empty() {
            world.update(round, &mut context)?;
        }
        Ok(context.effects)
    }

    fn tape(&self) -> Option<MutexGuard<'_, Tape>> {
        self.live.tape.get().map(lock)
    }

    /// Remembers an answer for a replay. In a log, equal questions must have had equal answers.
    fn keep<A: Ord, B: Ord, V>(
        &self,
        known: &mut BTreeMap<(Duration, A, B), V>,
        question: (Duration, A, B),
        answer: V,
    ) {
        if self.may_be_replayed() {
            known.insert(question, answer);
        } else if self.live.tape.get().is_some() {
            forget_before(known, question.0);
            known.insert(question, answer);
        }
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
            let mut world = lock(&self.live.world);
            // `moment` above holds one of the references.
            let (scene, metrics) = match Arc::strong_count(&moment) > 2 {
                true => (world.scene(), world.metrics(round.now)),
                false => Default::default(),
            };
            let effects = self.effects(&mut world, round, first);
            self.tape().iter_mut().for_each(|tape| tape.update(&*world, round.now, &effects));
            let (next_ontology, next) = (world.ontology().cloned(), Arc::default());
            End { scene, metrics, round: round.clone(), effects, next_ontology, next }
        });
        if end.round != *round {
            return Err(another_future());
        }
        (self.moment, self.intake) = (Arc::clone(&end.next), 0);
        self.ontology.clone_from(&end.next_ontology);
        end.effects.clone()
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        let key = (now, agent, call.clone());
        let mut answers = lock(&self.moment.answers);
        if let Some(known) = answers.get(&key) {
            return known.clone();
        }
        if self.moment.end.get().is_some() {
            return Err(QueryError::Refused(another_future().message().to_owned()));
        }
        let answer = lock(&self.live.world).query(agent, call, now);
        self.tape().iter_mut().for_each(|tape| tape.query(key.clone(), &answer));
        self.keep(&mut answers, key, answer.clone());
        answer
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        let mut deliveries = lock(&self.moment.deliveries);
        let known = deliveries.get(&(now, from, to)).copied();
        let delivers = known.map_or_else(|| lock(&self.live.world).delivers(from, to, now), Ok)?;
        if let Some(mut tape) = self.tape().filter(|_| known.is_none() && !delivers) {
            tape.delivery((now, from, to), delivers);
        }
        self.keep(&mut deliveries, (now, from, to), delivers);
        Ok(delivers)
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.ontology.as_ref()
    }

    fn scene(&self) -> Scene {
        self.moment
            .end
            .get()
            .map_or_else(|| lock(&self.live.world).scene(), |end| end.scene.clone())
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        let past = self.moment.end.get();
        past.map_or_else(|| lock(&self.live.world).metrics(now), |end| end.metrics.clone())
    }

    fn report(&self, now: Duration) -> Option<String> {
        lock(&self.live.world).report(now)
    }

    fn finish(&self) -> Result<(), Diagnostic> {
        self.live.feed.0.close();
        lock(&self.live.world).finish()
    }

    fn feed(&self) -> Option<&dyn Supplier> {
        Some(&*self.live.feed.0)
    }

    fn take_from_feed(&mut self, most: usize) {
        self.intake = most;
    }

    fn take_tape(&self) -> Vec<Call> {
        std::mem::take(&mut lock(self.live.tape.get_or_init(Mutex::default)).calls)
    }

    fn duplicate(&self) -> Box<dyn World> {
        let (live, moment) = (Arc::clone(&self.live), Arc::clone(&self.moment));
        Box::new(Recorded { live, moment, ontology: self.ontology.clone(), intake: self.intake })
    }

    fn store(&self) -> Option<Result<WorldBytes, String>> {
        None
    }
}
