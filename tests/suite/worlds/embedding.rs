//! A world, actions and utilities written in Rust.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tertulia::environment::{Audience, Context, Environment, NewAgent, Round, Setup, WorldKind};
use tertulia::madem::Bidder;
use tertulia::{Diagnostic, Ending, Project, Simulation, Term};

/// Does what its agents say, and prints what it is told.
#[derive(Clone, Serialize, Deserialize)]
struct Puppet {
    updates: usize,
}

impl Environment for Puppet {
    fn new(_: &Setup) -> Result<Puppet, Diagnostic> {
        Ok(Puppet { updates: 0 })
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        self.updates += 1;
        let at = round.now.as_secs();
        let cancelled = round.cancelled.iter().map(|action| format!("cancelled {}", action.term));
        let news = cancelled
            .chain(round.left.iter().map(|agent| format!("{agent} left")))
            .chain(round.timers.iter().map(|tag| format!("{tag} at {at}")))
            .chain(round.idle.then(|| format!("idle at {at}")));
        news.for_each(|line| context.print("world", line));
        round.deferred.iter().for_each(|action| context.succeed(action));
        for action in &round.actions {
            let seconds = |term: &Term| Duration::from_secs_f64(term.as_number().unwrap());
            match action.parts() {
                ("share", [percept]) => context.add_percept(Audience::All, percept.clone()),
                ("unshare", [percept]) => context.remove_percept(Audience::All, percept.clone()),
                ("show", [percept]) => context.set_percept(action.agent, percept.clone()),
                ("flicker", [percept]) => {
                    context.add_percept(action.agent, percept.clone());
                    context.remove_percept(action.agent, percept.clone());
                }
                ("timer", [delay, tag]) => context.set_timer(seconds(delay), tag.clone()),
                ("untimer", [tag]) => context.cancel_timer(tag.clone()),
                ("when_idle", []) => context.wake_when_idle(),
                ("spawn", []) => context.create_agent(NewAgent::new("child", "child.asl")),
                ("banish", [agent]) => context.remove_agent(agent.as_atom().unwrap()),
                ("stop", []) => context.stop(),
                ("nap", [delay]) => {
                    context.defer(action, seconds(delay));
                    continue;
                }
                _ => panic!("no such string"),
            }
            context.succeed(action);
        }
        Ok(())
    }

    fn metrics(&self, _: Duration) -> Vec<(String, f64)> {
        vec![("updates".to_owned(), self.updates as f64)]
    }
}

fn theatre(source: &str) -> Simulation {
    let mut project = Project::new();
    project.add_world(WorldKind::new::<Puppet>("puppet"));
    project.set_world("puppet", "").unwrap();
    project.add_agent("a", source);
    project.add_text("child.asl", "!go. +!go : sun[source(percept)] <- .print(sun); nap(9).");
    project.add_action("digits", 2, |call| {
        let below = call.args()[0].as_number().ok_or("a number, please")?;
        assert!(below <= 10.0, "too many digits");
        (0..below as usize).for_each(|digit| call.give(1, digit));
        Ok(below > 0.0)
    });
    project.add_utility("mood", |_: &mut Bidder, _: &Term| -> f64 { panic!("no opinion") });
    Simulation::new(&project, 0).unwrap()
}

fn lines(run: &mut Simulation) -> Vec<String> {
    let mut lines = Vec::new();
    let ending = run.run(|output| lines.push(output.to_string()));
    assert!(!matches!(ending, Ending::Broken(_)), "{ending:?}");
    lines
}

fn breakdown(mut run: Simulation) -> String {
    match run.run(drop) {
        Ending::Broken(error) => error.to_string(),
        other => panic!("the run ended with {other:?}"),
    }
}

#[test]
fn agents_get_only_the_net_changes_of_their_percepts() {
    let mut run = theatre(
        "!go. +!go <- show(p(1)); show(p(1)); flicker(p(9)); share(p(1)); unshare(p(1)); show(p(2)).
        +p(X) <- .print(plus, X). -p(X) <- .print(minus, X).",
    );
    assert_eq!(lines(&mut run), ["[a] plus1", "[a] minus1", "[a] plus2"]);
}

#[test]
fn a_world_is_not_called_while_nothing_happens_to_it() {
    let mut run = theatre("!n(0). +!n(1000) <- nap(3600). +!n(N) <- !n(N + 1).");
    assert_eq!(lines(&mut run), [""; 0]);
    assert_eq!((run.metrics()["updates"], run.time().as_secs()), (3.0, 3600));
}

#[test]
fn timers_ring_in_order_and_idleness_comes_before_the_clock_jumps() {
    let mut run = theatre(
        "!go. +!go <- timer(9, x); timer(5, y); timer(2, x); timer(1, z); untimer(z); when_idle;
            .print(thinking); .wait(7000); stop; .print(too_late).",
    );
    let expected = ["[a] thinking", "[world] idle at 0", "[world] x at 2", "[world] y at 5"];
    assert_eq!(lines(&mut run), expected);
}

#[test]
fn a_new_agent_perceives_at_once_and_its_action_is_cancelled_when_it_goes() {
    let mut run = theatre("!go. +!go <- share(sun); spawn; nap(1); banish(child).");
    assert_eq!(lines(&mut run), ["[child] sun", "[world] cancelled nap(9)", "[world] child left"]);
    assert_eq!(run.time().as_secs(), 1);
}

#[test]
fn a_failed_goal_cancels_its_action() {
    let mut run = theatre("!go[hard_deadline(1000)]. +!go <- nap(9). -!go.");
    assert_eq!(lines(&mut run), ["[world] cancelled nap(9)"]);
}

#[test]
fn an_embedder_adds_agents_and_text_to_an_idle_run_and_asks_it() {
    let mut run = theatre("");
    assert_eq!(run.run(drop), Ending::Idle);
    run.add_agent("b", "+!hi[source(S)] <- .print(hi, S).").unwrap();
    run.load(
        "a",
        "odd(X) :- .digits(6, X) & X mod 2 == 1. !go. +!go <- .send(b, achieve, hi).",
        drop,
    )
    .unwrap();
    assert_eq!(lines(&mut run), ["[b] hia"]);
    assert_eq!(format!("{:?}", run.query("a", "odd(X)").unwrap()), "[odd(1), odd(3), odd(5)]");
    assert_eq!(run.query("a", ".digits(x, X)").unwrap_err().message(), "a number, please");
    assert!(run.query("c", "p").is_err() && run.query("a", "p(").is_err());
    assert!(run.add_agent("b", "").is_err() && run.load("a", "p(", drop).is_err());
}

#[test]
fn a_panic_ends_the_run_and_names_the_agent_and_the_step() {
    let action = breakdown(theatre("!go.\n+!go <- .digits(11, X)."));
    assert!(action.contains("a: `.digits(11,X)` panicked: too many digits"), "{action}");
    assert!(action.contains("a.asl:2"), "{action}");

    let world = breakdown(theatre("!go. +!go <- pull(3)."));
    assert!(world.contains("`puppet` panicked: no such string"), "{world}");
    assert!(world.contains("a does pull(3) at a.asl:1:14"), "{world}");

    let utility = breakdown(theatre("!go. +!go <- .madem_decide([x], all, [mood], _)."));
    assert!(utility.contains("the view mood panicked: no opinion"), "{utility}");
    assert!(utility.contains("a, in an auction") && utility.contains("a.asl:1:14"), "{utility}");
}

#[test]
fn an_action_gets_a_collection_as_a_list_and_can_read_annotations() {
    let mut project = Project::new();
    project
        .add_agent("a", "!go. +!go <- .set.add_all(S, [~b[w(2)], c[w(3)]]); .total(S, N); +n(N).");
    project.add_action(".total", 2, |call| {
        let weight = |item: &Term| {
            let size = item.annotation("w", 1)?.args()[0].as_number()?;
            Some(if item.is_negated() { -size } else { size })
        };
        call.give(1, call.args()[0].items().filter_map(weight).sum::<f64>());
        Ok(true)
    });
    let mut run = Simulation::new(&project, 0).unwrap();
    run.run(drop);
    assert_eq!(format!("{:?}", run.query("a", "n(_)").unwrap()), "[n(1)]");
}
