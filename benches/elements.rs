//! Ten agents move among 100 and among 100,000 idle ION elements. A round should cost the same.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tertulia::environment::ion::{Elements, Handler, Request, Scope};
use tertulia::environment::{Context, Environment, Round, Setup, WorldKind};
use tertulia::{Diagnostic, Project, Simulation, Symbol, Term};

const MOVERS: usize = 10;
const MOVES: usize = 2_000;
const REPEATS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
struct Walk;

impl Handler for Walk {
    type State = usize;
    type Request = ();
    type Event = usize;

    fn on_requests(&self, position: &mut usize, steps: &[Request<()>], scope: &mut Scope<Self>) {
        *position += steps.len();
        scope.raise(*position);
    }
}

#[derive(Deserialize)]
struct Settings {
    idle: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Field(Elements<Walk>);

impl Environment for Field {
    fn new(setup: &Setup) -> Result<Field, Diagnostic> {
        let Settings { idle } = setup.settings()?;
        let stones = (0..idle).map(|number| Symbol::new(&format!("stone{number}")));
        let mut elements = Elements::default();
        for name in stones.chain(setup.agents().iter().copied()) {
            elements.add(name, 0);
            elements.set_handler(name, "walk", Walk);
        }
        Ok(Field(elements))
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        for action in &round.actions {
            self.0.request(action.agent, action.agent, ());
            context.succeed(action);
        }
        for event in self.0.update(round.now).events {
            context.set_percept(event.source, Term::compound("at", [event.body.into()]));
        }
        Ok(())
    }
}

fn time_per_round(idle: usize) -> Result<Duration, Diagnostic> {
    let mut project = Project::new();
    project.add_world(WorldKind::new::<Field>("field"));
    project.set_world("field", &format!("idle = {idle}"))?;
    let source = format!("!walk. +!walk : at({MOVES}). +!walk <- step; !walk.");
    (0..MOVERS).for_each(|number| project.add_agent(&format!("walker{number}"), &source));
    let mut run = Simulation::new(&project, 0)?;
    let start = Instant::now();
    run.run(|output| eprintln!("{output}"));
    let elapsed = start.elapsed();
    assert_eq!(run.query("walker0", &format!("at({MOVES})"))?.len(), 1, "the walk did not end");
    Ok(elapsed.div_f64(run.rounds() as f64))
}

fn main() -> Result<(), Diagnostic> {
    let (mut few, mut many) = (Duration::MAX, Duration::MAX);
    for _ in 0..REPEATS {
        few = few.min(time_per_round(100)?);
        many = many.min(time_per_round(100_000)?);
    }
    println!("a round among 100 idle elements:     {few:.2?}");
    println!("a round among 100,000 idle elements: {many:.2?}");
    println!("ratio: {:.2}", many.div_duration_f64(few));
    Ok(())
}
