//! Worlds that are written in Python. Each call goes to a `Host` of `_host.py`.

use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use tertulia::environment::scene::{Scene, SceneChange};
use tertulia::environment::{
    self, Action, ActionId, Audience, Context, Environment, NewAgent, QueryError, Round, Setup,
    Vocabulary,
};
use tertulia::{Diagnostic, InputSource, Symbol, Term};

use crate::callbacks::refusable;
use crate::errors::{Raised, error, seconds};
use crate::values::{self, all_to_python, atom, atoms};

/// What a class says of its worlds.
#[derive(FromPyObject)]
pub struct Kind {
    pub name: String,
    /// Makes the host of one world.
    host: Py<PyAny>,
    percepts: Option<Vec<String>>,
    actions: Option<Vec<String>>,
    internal_actions: Vec<String>,
    filters_messages: bool,
}

pub struct Provided(pub Kind, pub Raised);

pub struct World {
    name: Symbol,
    host: Py<PyAny>,
    filters_messages: bool,
    raised: Raised,
}

fn provided<'a>(setup: &'a Setup) -> Result<&'a Provided, Diagnostic> {
    setup.provided().ok_or_else(|| Diagnostic::error("this world has no Python class"))
}

fn invalid(cause: serde_json::Error) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

type PythonAction<'py> = (Option<u64>, Bound<'py, PyAny>, values::Term);

fn actions<'py>(py: Python<'py>, actions: &[Action]) -> PyResult<Vec<PythonAction<'py>>> {
    let action = |it: &Action| {
        let id = serde_json::to_value(it.id).map_err(invalid)?.as_u64();
        Ok((id, atom(py, it.agent)?, values::Term(it.term.clone())))
    };
    actions.iter().map(action).collect()
}

/// Carries out one effect, which is a dictionary as in the process protocol, but holds terms.
fn apply(effect: &Bound<PyAny>, context: &mut Context) -> PyResult<()> {
    macro_rules! field {
        ($name:literal) => {
            effect.get_item(intern!(effect.py(), $name))?
        };
    }
    let term = |value: Bound<PyAny>| -> PyResult<Term> {
        Ok(value.cast::<values::Term>()?.get().0.clone())
    };
    let terms = |values: Bound<PyAny>| -> PyResult<Vec<Term>> {
        values.try_iter()?.map(|value| term(value?)).collect()
    };
    let name = || -> PyResult<Symbol> { Ok(field!("name").extract::<&str>()?.into()) };
    let text = || -> PyResult<String> { field!("text").extract() };
    let delay = || seconds(field!("delay").extract()?);
    let to = || -> PyResult<Audience> {
        let agent = field!("agent");
        Ok(agent.extract::<Option<&str>>()?.map_or(Audience::All, |it| Symbol::new(it).into()))
    };
    let id = || -> PyResult<ActionId> {
        serde_json::from_value(field!("id").extract::<u64>()?.into()).map_err(invalid)
    };
    match field!("do").extract::<&str>()? {
        "add_percept" => context.add_percept(to()?, term(field!("percept"))?),
        "remove_percept" => context.remove_percept(to()?, term(field!("percept"))?),
        "set_percept" => context.set_percept(to()?, term(field!("percept"))?),
        "set_percepts" => context.set_percepts(to()?, name()?, terms(field!("percepts"))?),
        "signal" => context.signal(to()?, term(field!("event"))?),
        "succeed" => match field!("result") {
            result if result.is_none() => context.succeed(id()?),
            result => context.succeed_with(id()?, term(result)?),
        },
        "fail" => context.fail(id()?, field!("reason").extract::<String>()?),
        "defer" => context.defer(id()?, delay()?),
        "set_timer" => context.set_timer(delay()?, term(field!("tag"))?),
        "cancel_timer" => context.cancel_timer(term(field!("tag"))?),
        "wake_when_idle" => context.wake_when_idle(),
        "create_agent" => {
            let mut agent = NewAgent::new(name()?, field!("source").extract::<String>()?);
            (agent.beliefs, agent.goals) = (terms(field!("beliefs"))?, terms(field!("goals"))?);
            context.create_agent(agent);
        }
        "remove_agent" => context.remove_agent(name()?),
        "print" => context.print(name()?, text()?),
        "say" => context.say(name()?, text()?),
        "stop" => context.stop(),
        other => return Err(PyValueError::new_err(format!("there is no effect {other:?}"))),
    }
    Ok(())
}

fn apply_all(effects: &Bound<PyAny>, context: &mut Context) -> PyResult<()> {
    effects.try_iter()?.try_for_each(|effect| apply(&effect?, context))
}

impl World {
    fn call<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T, Diagnostic> {
        self.raised.call(self.name, |py| call(self.host.bind(py)))
    }
}

#[pyclass(module = "tertulia._native", frozen)]
pub struct Feed(environment::Feed<World>);

#[pyclass(module = "tertulia._native", frozen)]
struct Source {
    _open: InputSource,
}

#[pymethods]
impl Feed {
    fn send(&self, py: Python, change: Py<PyAny>) -> PyResult<()> {
        let change = move |world: &mut World, context: &mut Context| {
            let now = context.now().as_secs_f64();
            world.call(|host| apply_all(&host.call_method1("change", (now, change))?, context))
        };
        // It may have to wait for the run, which needs the GIL.
        py.detach(|| self.0.send(change)).map_err(error)
    }

    fn open_source(&self) -> Source {
        Source { _open: self.0.open_source() }
    }
}

// Where a method cannot return an error, `Raised` keeps it and ends the work.
impl Environment for World {
    fn new(setup: &Setup) -> Result<World, Diagnostic> {
        let Provided(kind, raised) = provided(setup)?;
        let (name, settings) = (Symbol::new(&kind.name), setup.settings::<serde_json::Value>()?);
        let host = raised.call(name, |py| {
            kind.host.call1(py, (setup.seed(), atoms(py, setup.agents())?, settings.to_string()))
        })?;
        Ok(World { name, host, filters_messages: kind.filters_messages, raised: raised.clone() })
    }

    fn vocabulary(setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        let Provided(kind, _) = provided(setup)?;
        let vocabulary = Vocabulary::default().queries(&kind.internal_actions);
        let vocabulary = kind.percepts.iter().fold(vocabulary, Vocabulary::percepts);
        Ok(kind.actions.iter().fold(vocabulary, Vocabulary::actions))
    }

    fn connect(&mut self, feed: environment::Feed<World>) {
        // After an exception here, `start` fails with it.
        drop(self.call(|host| host.call_method1("connect", (Feed(feed),)).map(drop)));
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let now = context.now().as_secs_f64();
        self.call(|host| apply_all(&host.call_method1("start", (now,))?, context))
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        self.call(|host| {
            let py = host.py();
            let news = (
                round.now.as_secs_f64(),
                atoms(py, &round.joined)?,
                atoms(py, &round.left)?,
                actions(py, &round.actions)?,
                actions(py, &round.deferred)?,
                actions(py, &round.cancelled)?,
                all_to_python(py, &round.timers)?,
                round.idle,
            );
            apply_all(&host.call_method1(intern!(py, "update"), news)?, context)
        })
    }

    fn query(&self, agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        refusable(&self.raised, self.name, |py| {
            let question = (atom(py, agent)?, values::Term(call.clone()), now.as_secs_f64());
            let answers = self.host.bind(py).call_method1(intern!(py, "query"), question)?;
            answers.try_iter()?.map(|answer| values::from_python(&answer?)).collect()
        })
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        if !self.filters_messages {
            return Ok(true);
        }
        self.call(|host| {
            let question = (atom(host.py(), from)?, atom(host.py(), to)?, now.as_secs_f64());
            host.call_method1(intern!(host.py(), "delivers"), question)?.is_truthy()
        })
    }

    fn scene(&self) -> Scene {
        let changes = self.call(|host| {
            let text: String = host.call_method0("scene")?.extract()?;
            serde_json::from_str::<Vec<SceneChange>>(&text).map_err(invalid)
        });
        let mut scene = Scene::default();
        changes.into_iter().flatten().for_each(|change| scene.apply(change));
        scene
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        let ask =
            |host: &Bound<PyAny>| host.call_method1("metrics", (now.as_secs_f64(),))?.extract();
        self.call(ask).unwrap_or_default()
    }

    fn report(&self, now: Duration) -> Option<String> {
        let ask =
            |host: &Bound<PyAny>| host.call_method1("report", (now.as_secs_f64(),))?.extract();
        self.call(ask).unwrap_or_default()
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        self.call(|host| host.call_method0("finish").map(drop))
    }
}
