//! The driver and its inbox, and checkpoints, from Rust.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use tertulia::environment::{Context, Environment, Round, Setup, WorldKind};
use tertulia::madem::Bidder;
use tertulia::{Clock, Diagnostic, Driver, Ending, Output, Pause, Project, Simulation, Term};

use crate::support::{folder_with, tertulia};

const IDLE: Pause = Pause::Ended(Ending::Idle);
const ECHO: &str = "+!say(X) <- .print(X).";
const TICKER: &str = "!tick(1). +!tick(N) : N <= 20 <- .print(N, \" \", math.random); \
                      .wait(100); !!tick(N + 1). +!tick(_). +!say(X) <- .print(X, math.random).";

fn start(source: &str) -> Simulation {
    let mut project = Project::new();
    project.add_agent("a", source);
    Simulation::new(&project, 7).unwrap()
}

fn drive(driver: &mut Driver, run: &mut Simulation) -> (Pause, Vec<Output>) {
    let mut outputs = Vec::new();
    (driver.run(run, |output| outputs.push(output)), outputs)
}

fn said(outputs: &[Output]) -> Vec<&str> {
    let lines = outputs.iter().filter_map(|output| match output {
        Output::Line(_, text) => Some(text.as_str()),
        _ => None,
    });
    lines.collect()
}

#[test]
fn stopping_points_and_pacing_leave_the_output_as_it_is() {
    let mut whole = Vec::new();
    start(TICKER).run(|output| whole.push(output));
    assert_eq!(whole.len(), 20);

    let (mut driver, mut run) = (Driver::new(), start(TICKER));
    driver.set_clock(Clock::Paced(500.0)).unwrap();
    driver.set_max_rounds(Some(5));
    let (pause, first) = drive(&mut driver, &mut run);
    assert_eq!((pause, run.rounds()), (Pause::Arrived, 5));
    driver.set_max_rounds(None);
    driver.set_until(Some(Duration::from_millis(950)));
    let (pause, second) = drive(&mut driver, &mut run);
    assert_eq!((pause, first.len() + second.len()), (Pause::Arrived, 10));
    driver.set_until(None);
    let (pause, third) = drive(&mut driver, &mut run);
    assert_eq!((pause, [first, second, third].concat()), (IDLE, whole));
}

#[test]
fn an_open_source_keeps_an_idle_run_alive_on_every_clock() {
    for clock in [Clock::Simulated, Clock::Paced(1.0), Clock::Real(1.0)] {
        let (mut driver, mut run) = (Driver::new(), start(ECHO));
        driver.set_clock(clock).unwrap();
        let (inbox, (heard, replies)) = (driver.inbox(), mpsc::channel());
        let source = inbox.open_source();
        // Each input waits for the answer to the one before, so the run falls idle between them.
        let sender = thread::spawn(move || {
            let _source = source;
            let ask = |number| {
                inbox.load("a", &format!("!say({number}).")).unwrap();
                replies.recv().unwrap()
            };
            (0..50).map(ask).collect::<Vec<String>>()
        });
        let pause = driver.run(&mut run, |output| {
            if let Output::Line(_, text) = output {
                heard.send(text).unwrap();
            }
        });
        assert_eq!(pause, IDLE);
        assert_eq!(sender.join().unwrap(), Vec::from_iter((0..50).map(|it| it.to_string())));
        assert!(run.rounds() < 500, "{clock:?}: waiting took {} rounds", run.rounds());
    }
}

#[test]
fn an_idle_run_that_follows_real_time_reaches_its_stopping_point() {
    for clock in [Clock::Paced(1000.0), Clock::Real(1000.0)] {
        let (mut driver, mut run) = (Driver::new(), start(ECHO));
        driver.set_clock(clock).unwrap();
        driver.set_until(Some(Duration::from_secs(5)));
        let _source = driver.inbox().open_source();
        assert_eq!(drive(&mut driver, &mut run).0, Pause::Arrived);
        assert_eq!(run.time().as_secs(), 5);
    }
}

#[test]
fn an_interrupt_pauses_a_run_that_is_busy_asleep_or_idle() {
    for rest in ["while (true) { X = 1 }", ".wait(1000000000)", "true"] {
        let mut run = start(&format!("!go. +!go <- .print(begun); {rest}."));
        let mut driver = Driver::new();
        driver.set_clock(Clock::Real(1.0)).unwrap();
        let (inbox, (begun, beginning)) = (driver.inbox(), mpsc::channel());
        let _source = inbox.open_source();
        let other = thread::spawn(move || beginning.recv().map(|()| inbox.interrupt()));
        assert_eq!(driver.run(&mut run, |_| begun.send(()).unwrap()), Pause::Interrupted, "{rest}");
        other.join().unwrap().unwrap();
    }
}

#[test]
fn an_interrupt_is_used_up_by_the_run_that_it_pauses() {
    let mut run = start("!go. +!go <- for (.range(I, 1, 30000)) { X = I }; .print(done).");
    let mut driver = Driver::new();
    driver.inbox().interrupt();
    assert_eq!(drive(&mut driver, &mut run), (Pause::Interrupted, Vec::new()));
    let (pause, outputs) = drive(&mut driver, &mut run);
    assert_eq!((pause, said(&outputs)), (IDLE, vec!["done"]));
}

#[test]
fn a_bad_input_is_a_warning_and_the_next_is_still_taken() {
    let mut driver = Driver::new();
    for (agent, text) in [("b", "!say(1)."), ("a", "!say("), ("a", "!say(3).")] {
        driver.inbox().load(agent, text).unwrap();
    }
    let (pause, outputs) = drive(&mut driver, &mut start(ECHO));
    assert_eq!((pause, said(&outputs)), (IDLE, vec!["3"]));
    let [Output::Input(_), Output::Warning(agent), Output::Input(_), Output::Warning(syntax), ..] =
        &outputs[..]
    else {
        panic!("{outputs:?}")
    };
    assert!(agent.message().contains("`b`"), "{agent}");
    assert_eq!(syntax.location().unwrap().line, 1);
}

#[test]
fn an_input_at_the_stopping_point_waits_for_the_next_run() {
    let (mut driver, mut run) = (Driver::new(), start(ECHO));
    driver.set_max_rounds(Some(0));
    driver.inbox().load("a", "!say(kept).").unwrap();
    assert_eq!(drive(&mut driver, &mut run), (Pause::Arrived, Vec::new()));
    driver.set_max_rounds(None);
    assert_eq!(said(&drive(&mut driver, &mut run).1), ["kept"]);
}

#[test]
fn a_full_inbox_a_dropped_driver_and_a_bad_speed_are_errors() {
    let mut driver = Driver::new();
    for speed in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(driver.set_clock(Clock::Paced(speed)).is_err());
    }
    let inbox = driver.inbox();
    (0..100_000).for_each(|_| inbox.load("a", "n.").unwrap());
    assert!(inbox.load("a", "n.").unwrap_err().message().contains("full"));
    drop(driver);
    assert!(inbox.load("a", "n.").unwrap_err().message().contains("gone"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_stamps_of_inputs_replay_the_run(gaps in prop::collection::vec(0..40_u64, 1..6)) {
        let (mut driver, mut run, mut live) = (Driver::new(), start(TICKER), Vec::new());
        for gap in &gaps {
            driver.set_max_rounds(Some(run.rounds() + gap));
            live.extend(drive(&mut driver, &mut run).1);
            driver.inbox().load("a", &format!("!say({gap}).")).unwrap();
        }
        driver.set_max_rounds(None);
        live.extend(drive(&mut driver, &mut run).1);

        let (mut again, mut replayed) = (start(TICKER), Vec::new());
        for output in &live {
            let Output::Input(input) = output else { continue };
            driver.set_max_rounds(Some(input.round));
            replayed.extend(drive(&mut driver, &mut again).1);
            prop_assert_eq!((again.rounds(), again.time()), (input.round, input.time));
            again.load(&input.agent, &input.source, |output| replayed.push(output)).unwrap();
        }
        again.run(|output| replayed.push(output));
        prop_assert_eq!(said(&live).len(), 20 + gaps.len());
        prop_assert_eq!(said(&replayed), said(&live));
    }
}

#[test]
fn a_checkpoint_saved_from_rust_resumes_in_rust_and_in_the_command() {
    let (folder, mut run) = (folder_with(&[]), start(TICKER));
    (0..30).for_each(|_| drop(run.step(drop)));
    let path = folder.path().join("run.bin");
    run.save_checkpoint(&path).unwrap();
    let rest = drive(&mut Driver::new(), &mut run).1;
    assert!((1..20).contains(&rest.len()));
    let mut resumed = Simulation::from_checkpoint(&path, &Project::new()).unwrap();
    assert_eq!(drive(&mut Driver::new(), &mut resumed).1, rest);
    assert_eq!(tertulia(folder.path(), &["run", "--resume", "run.bin"]).said(), said(&rest));
    let missing = Simulation::from_checkpoint(folder.path().join("none"), &Project::new());
    assert!(missing.err().unwrap().message().contains("cannot be read"));
}

/// Counts the actions of its agents.
#[derive(Clone, Serialize, Deserialize)]
struct Counter(usize);

impl Environment for Counter {
    fn new(_: &Setup) -> Result<Counter, Diagnostic> {
        Ok(Counter(0))
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        for action in &round.actions {
            self.0 += 1;
            context.print("world", self.0.to_string());
            context.succeed(action);
        }
        Ok(())
    }
}

#[test]
fn a_resumed_run_takes_its_rust_code_from_the_project() {
    let mut project = Project::new();
    project.add_world(WorldKind::new::<Counter>("counter"));
    project.set_world("counter", "").unwrap();
    project.add_action("answer", 1, |call| {
        call.give(0, Term::string("42"));
        Ok(true)
    });
    project.add_utility("taste", |_: &mut Bidder, drink: &Term| drink.text().len() as f64);
    project.add_agent(
        "a",
        "!go. +!go <- count; .wait(2000); count; .answer(X); .print(X);
                      .madem_decide([tea, coffee, ale], all, [taste], Drink); .print(Drink).",
    );
    let (mut driver, mut run) = (Driver::new(), Simulation::new(&project, 0).unwrap());
    driver.set_until(Some(Duration::from_secs(1)));
    assert_eq!(said(&drive(&mut driver, &mut run).1), ["1"]);
    let folder = folder_with(&[]);
    let path = folder.path().join("run.bin");
    run.save_checkpoint(&path).unwrap();

    let mut resumed = Simulation::from_checkpoint(&path, &project).unwrap();
    assert_eq!(said(&drive(&mut Driver::new(), &mut resumed).1), ["2", "42", "coffee"]);
    let without = Simulation::from_checkpoint(&path, &Project::new());
    assert!(without.err().unwrap().message().contains("unknown world `counter`"));
}
