//! A world in Rust that other threads change.

use std::sync::mpsc;
use std::thread;

use tertulia::environment::{Audience, Context, Environment, Feed, Round, Setup, WorldKind};
use tertulia::{Clock, Diagnostic, Driver, Ending, Output, Pause, Project, Simulation, Term};

/// Sends its readings as fast as it can. It answers `slow` only after an agent has done `release`.
#[derive(serde::Deserialize)]
struct Sensor {
    readings: usize,
    #[serde(skip)]
    feed: Option<Feed<Sensor>>,
    #[serde(skip)]
    release: Option<mpsc::Sender<()>>,
    #[serde(skip)]
    sent: usize,
}

impl Environment for Sensor {
    fn new(setup: &Setup) -> Result<Sensor, Diagnostic> {
        setup.settings()
    }

    fn connect(&mut self, feed: Feed<Sensor>) {
        self.feed = Some(feed.clone());
        let (source, readings) = (feed.open_source(), self.readings);
        let read = |world: &mut Sensor, context: &mut Context| {
            world.sent += 1;
            context.set_percept(Audience::All, Term::compound("reading", [world.sent.into()]));
            Ok(())
        };
        thread::spawn(move || (source, (0..readings).try_for_each(|_| feed.send(read))).1);
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        let feed = self.feed.clone().unwrap();
        for action in round.actions.clone() {
            match action.parts().0 {
                "slow" => {
                    let (feed, source, (release, released)) =
                        (feed.clone(), feed.open_source(), mpsc::channel());
                    self.release = Some(release);
                    thread::spawn(move || {
                        let _source = source;
                        released.recv().unwrap();
                        feed.send(move |_, context| {
                            context.succeed(&action);
                            Ok(())
                        })
                    });
                }
                "release" => {
                    context.succeed(&action);
                    self.release.take().unwrap().send(()).unwrap();
                }
                _ => feed.send(|_, _| Err(Diagnostic::error("the sensor is on fire")))?,
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        self.feed.take().unwrap().send(|_, _| Ok(()))
    }
}

fn start(readings: usize, agents: &[(&str, &str)]) -> Simulation {
    let mut project = Project::new();
    project.add_world(WorldKind::external::<Sensor>("sensor"));
    project.set_world("sensor", &format!("readings = {readings}")).unwrap();
    for (name, source) in agents {
        project.add_agent(name, source);
    }
    Simulation::new(&project, 0).unwrap()
}

fn drive(run: &mut Simulation, clock: Clock) -> (Pause, Vec<String>) {
    let (mut driver, mut lines) = (Driver::new(), Vec::new());
    driver.set_clock(clock).unwrap();
    (driver.run(run, |output| lines.push(output.to_string())), lines)
}

#[test]
fn a_flood_is_noticed_whole_and_in_order_and_never_piles_up() {
    let source = "n(0). @[atomic] +reading(N) : n(N - 1) <- -+n(N). +reading(N) <- .print(N).";
    for clock in [Clock::Simulated, Clock::Real(1.0)] {
        let mut run = start(25_000, &[("a", source)]);
        assert_eq!(drive(&mut run, clock), (Pause::Ended(Ending::Idle), Vec::new()));
        assert_eq!(run.query("a", "n(25000)").unwrap().len(), 1);
    }
    // Each percept is ahead of its plan by what is waiting.
    let source = "+reading(N) : reading(M) & M > N + 200 <- .print(behind). +reading(_) <- A = 1; B = 2; C = 3.";
    assert_eq!(drive(&mut start(5000, &[("a", source)]), Clock::Simulated).1, [""; 0]);
}

#[test]
fn a_slow_action_holds_up_only_its_intention() {
    let agents = [
        ("a", "!go. +!go <- slow; .print(done)."),
        ("b", "!go. +!go <- .wait(20); for (.range(I, 1, 2)) { .print(I) }; release."),
    ];
    let expected = ["[b] 1", "[b] 2", "[a] done"];
    assert_eq!(drive(&mut start(0, &agents), Clock::Real(1.0)).1, expected);
    let mut lines = Vec::new();
    assert_eq!(start(0, &agents).run(|it: Output| lines.push(it.to_string())), Ending::Idle);
    assert_eq!(lines, expected);
}

#[test]
fn an_error_in_a_change_ends_the_run_and_a_finished_world_takes_none() {
    let mut run = start(0, &[("a", "!go. +!go <- burn.")]);
    assert!(matches!(run.run(drop), Ending::Broken(it) if it.message().contains("on fire")));
    assert!(run.finish_world().unwrap_err().message().contains("the run is over"));
}

#[cfg(feature = "tools")]
#[test]
fn the_debugger_takes_each_input_in_the_same_round_again() {
    let source = "ticks(0). !tick. +!tick : ticks(T) & not reading(300) <- -+ticks(T + 1); !!tick. \
                  +!tick. +reading(N) : ticks(T) <- +seen(N, T).";
    let mut debugger = tertulia::tools::Debugger::new(start(300, &[("a", source)]));
    debugger.run(None, drop);
    let seen = debugger.simulation().query("a", "seen(_, _)").unwrap();
    assert_eq!(seen.len(), 300);
    let last = debugger.simulation().rounds();
    debugger.go_to(0, drop);
    // One at a time, so that no snapshot is used.
    (1..=last).for_each(|round| drop(debugger.run(Some(round), drop)));
    assert_eq!(debugger.simulation().query("a", "seen(_, _)").unwrap(), seen);
}
