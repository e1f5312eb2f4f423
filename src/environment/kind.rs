//! Worlds of any type behind one interface, and the names that projects know them by.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::WorldEffect;
use super::host::{Call, Recorded};
use super::scene::Scene;
use super::spatial::Spatial;
use super::stored::{Format, Positional, WorldBytes};
use super::{Context, Environment, Ontology, QueryError, Round, Setup, Vocabulary};
use crate::diagnostic::Diagnostic;
use crate::platform::queue::Supplier;
use crate::term::{Symbol, Term};

/// An [`Environment`] with its type erased.
pub(super) trait World: Send + Sync {
    fn update(&mut self, round: &Round, first: bool) -> Result<Vec<WorldEffect>, Diagnostic>;
    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError>;
    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic>;
    fn ontology(&self) -> Option<&Ontology>;
    fn scene(&self) -> Scene;
    fn metrics(&self, now: Duration) -> Vec<(String, f64)>;
    fn report(&self, now: Duration) -> Option<String>;
    fn finish(&self) -> Result<(), Diagnostic> {
        Ok(())
    }
    fn space(&self) -> Option<&dyn Spatial> {
        None
    }
    fn space_mut(&mut self) -> Option<&mut dyn Spatial> {
        None
    }
    /// The changes that wait to be made to an external world.
    fn feed(&self) -> Option<&dyn Supplier> {
        None
    }
    /// Has the next update begin with up to this many of them.
    fn take_from_feed(&mut self, _most: usize) {}
    /// The answers of an external world since the last call. The first call begins to keep them.
    fn take_tape(&self) -> Vec<Call> {
        Vec::new()
    }
    fn duplicate(&self) -> Box<dyn World>;
    /// `None` for a world that lives outside the run.
    fn store(&self) -> Option<Result<WorldBytes, String>>;
}

pub(super) fn effects_of(
    world: &mut impl Environment,
    round: &Round,
    first: bool,
) -> Result<Vec<WorldEffect>, Diagnostic> {
    let mut context = Context::new(round.now);
    if first {
        world.start(&mut context)?;
    }
    world.update(round, &mut context)?;
    Ok(context.effects)
}

/// A world that is plain data, and is stored in the format `F`.
struct Plain<W, F>(W, PhantomData<fn() -> F>, Option<AsSpace<W>>);

/// How to see a world as the space that it is.
type AsSpace<W> = (fn(&W) -> &dyn Spatial, fn(&mut W) -> &mut dyn Spatial);

impl<W: Environment + Clone + Spatial, F: Format<W>> Plain<W, F> {
    fn spatial(world: W) -> Box<dyn World> {
        Box::new(Plain::<W, F>(world, PhantomData, Some((|world| world, |world| world))))
    }
}

impl<W: Environment + Clone, F: Format<W>> World for Plain<W, F> {
    fn update(&mut self, round: &Round, first: bool) -> Result<Vec<WorldEffect>, Diagnostic> {
        effects_of(&mut self.0, round, first)
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        self.0.query(agent, call, now)
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        self.0.delivers(from, to, now)
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.0.ontology()
    }

    fn scene(&self) -> Scene {
        self.0.scene()
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        self.0.metrics(now)
    }

    fn report(&self, now: Duration) -> Option<String> {
        self.0.report(now)
    }

    fn space(&self) -> Option<&dyn Spatial> {
        self.2.map(|(as_space, _)| as_space(&self.0))
    }

    fn space_mut(&mut self) -> Option<&mut dyn Spatial> {
        self.2.map(|(_, as_space)| as_space(&mut self.0))
    }

    fn duplicate(&self) -> Box<dyn World> {
        Box::new(Plain(self.0.clone(), self.1, self.2))
    }

    fn store(&self) -> Option<Result<WorldBytes, String>> {
        Some(F::store(&self.0))
    }
}

type Restore = fn(&WorldBytes) -> Result<Box<dyn World>, String>;

/// A type of world, under the name that `kind` gives in a project's `[world]` table.
#[derive(Clone, Copy)]
pub struct WorldKind {
    pub(crate) name: &'static str,
    pub(super) vocabulary: fn(&Setup) -> Result<Vocabulary, Diagnostic>,
    pub(super) build: fn(&Setup) -> Result<Box<dyn World>, Diagnostic>,
    pub(super) restore: Option<Restore>,
}

impl WorldKind {
    /// A world that is plain data, and so goes into snapshots and checkpoints.
    ///
    /// Checkpoints are not self-describing: the state cannot use serde's `flatten`, `untagged`,
    /// `tag` or `skip_serializing_if`.
    pub fn new<W>(name: &'static str) -> WorldKind
    where
        W: Environment + Clone + Serialize + DeserializeOwned,
    {
        WorldKind::with_format::<W, Positional>(name)
    }

    /// A world that is plain data, with its own checkpoint format.
    pub(crate) fn with_format<W: Environment + Clone, F: Format<W>>(
        name: &'static str,
    ) -> WorldKind {
        WorldKind {
            name,
            vocabulary: W::vocabulary,
            build: |setup| Ok(Box::new(Plain::<W, F>(W::new(setup)?, PhantomData, None))),
            restore: Some(|saved| {
                Ok(Box::new(Plain::<W, F>(F::restore(saved)?, PhantomData, None)))
            }),
        }
    }

    /// Like [`WorldKind::with_format`], for a space.
    pub(crate) fn spatial<W: Environment + Clone + Spatial, F: Format<W>>(
        name: &'static str,
    ) -> WorldKind {
        WorldKind {
            name,
            vocabulary: W::vocabulary,
            build: |setup| W::new(setup).map(Plain::<W, F>::spatial),
            restore: Some(|saved| F::restore(saved).map(Plain::<W, F>::spatial)),
        }
    }

    /// A world that cannot be copied, such as a robot or another program.
    ///
    /// It gets a [`Feed`](super::Feed), for changes that come at any moment. Its runs cannot be
    /// saved. The debugger goes back by replaying its recorded answers.
    pub fn external<W: Environment>(name: &'static str) -> WorldKind {
        WorldKind {
            name,
            vocabulary: W::vocabulary,
            build: |setup| Ok(Box::new(Recorded::new(W::new(setup)?))),
            restore: None,
        }
    }
}

impl fmt::Debug for WorldKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
