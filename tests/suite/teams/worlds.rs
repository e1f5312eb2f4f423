use serde_json::Value;

use crate::support::{Run, folder_with, run_with, tertulia};

/// Runs a bundled example, which must solve its problem with nothing to complain of.
pub(super) fn example(name: &str, seed: u32, settings: &[&str]) -> (Run, Value) {
    let (folder, seed) = (folder_with(&[]), seed.to_string());
    let mut args =
        vec!["run", "--example", name, "--strict", "--seed", &seed, "--metrics", "m.json"];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    let run = tertulia(folder.path(), &args);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""), "seed {seed}");
    let text = std::fs::read_to_string(folder.path().join("m.json")).unwrap();
    let metrics: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(metrics["solved"].as_f64(), Some(1.0), "seed {seed}");
    (run, metrics)
}

/// A few seeds keep this quick; the example's `table1` experiment runs thirty.
#[test]
fn teams_of_builders_beat_simple_ones_and_a_lone_one() {
    let runs = |settings: &[&str]| {
        (1..=4).map(|seed| example("blocks", seed, settings).1).collect::<Vec<_>>()
    };
    let (lone, simple, teams) =
        (runs(&["agents=1"]), runs(&["mode=simple"]), runs(&["mode=collaborative"]));
    let total = |runs: &[Value], name: &str| {
        runs.iter().map(|run| run[name].as_f64().unwrap()).sum::<f64>()
    };
    assert!(lone.iter().all(|run| run["tasks"].as_f64() == Some(14.0)));
    for (name, most) in [("planner_calls", 0.75), ("interruptions", 0.7), ("tasks", 0.85)] {
        let ratio = total(&teams, name) / total(&simple, name);
        assert!(ratio <= most, "{name}: {ratio}");
    }
    assert!(total(&teams, "seconds") < total(&lone, "seconds"));
    assert_eq!(total(&simple, "teams"), 0.0);
}

#[test]
fn the_flat_is_tidied_and_the_story_told() {
    let story: String = (0..3).map(|seed| example("flat", seed, &[]).0.stdout).collect();
    for line in
        ["[agent1] is interrupted by", "[agent1] declines to team up with agent2", "joins agent3"]
    {
        assert!(story.contains(line), "{line}: {story}");
    }
    assert!(!story.contains("[agent1] joins agent2"), "{story}");
}

pub(super) fn project(world: &str, a: &str, b: &str) -> Run {
    let manifest = format!("[[agents]]\nname = 'a'\n[[agents]]\nname = 'b'\n[world]\n{world}");
    run_with(&[("tertulia.toml", &manifest), ("a.asl", a), ("b.asl", b)], &["run", "."])
}

#[test]
fn walls_and_distance_stop_speech_and_sight() {
    let speaker = "!go. +!go <- .wait(1); .send(b, tell, hello).";
    let hearer = r#"+hello <- .print("heard"). +stack(_, [Thing]) <- .print("sees ", Thing)."#;
    let noticed = |room: &str, earshot: u32| {
        // A wall stands between any two points of opposite rooms but for a sliver through both doors.
        let world = format!(
            "kind = 'flat'\ntime_limit = 1\nearshot = {earshot}\nstarts = {{ b = '{room}' }}\nstacks = {{ table1 = ['box'] }}"
        );
        let run = project(&world, speaker, hearer);
        (run.stdout.contains("sees box"), run.stdout.contains("heard"))
    };
    assert_eq!(noticed("room1", 50), (true, true));
    assert_eq!(noticed("room1", 0), (true, false));
    assert_eq!(noticed("room4", 50), (false, false));
}

#[test]
fn an_impossible_action_fails_with_its_reason() {
    let agent = "!go. +!go <- for (.member(A, [pick(x, place1), pick(y, place2), drop(y, place2), pick(1, 2),
                                              pick(y, x), pick(x, place1), drop(y, z)])) { !try(A) }.
                 +!try(A) <- A. -!try(_)[error_msg(M)] <- .print(M).";
    let run = project("kind = 'blocks'\nstart = [['x', 'y'], []]", agent, "");
    let reasons = [
        "something on x",
        "y is not on place2",
        "not in the agent's hand",
        "must be names",
        "only one thing",
        "z is not on hand",
        "not solved",
    ];
    assert_eq!(run.said().len(), reasons.len(), "{run:?}");
    run.said()
        .iter()
        .zip(reasons)
        .for_each(|(line, reason)| assert!(line.contains(reason), "{line}"));
}

#[test]
fn bad_settings_are_named() {
    for (world, mention) in [
        ("kind = 'blocks'", "`start` must list"),
        ("kind = 'blocks'\nstart = [['a', 'a']]", "two things called `a`"),
        ("kind = 'blocks'\nstart = [['Big one']]", "`Big one` is not a name"),
        ("kind = 'blocks'\nstart = [['a']]\ngoal = [['z']]", "`on(z,place1)`"),
        ("kind = 'blocks'\nstart = [['a']]\ntask_seconds = [4, 2]", "`task_seconds`"),
        ("kind = 'flat'\nstacks = { shelf = [] }", "no table `shelf`"),
        ("kind = 'flat'\nstarts = { a = 'attic' }", "no room `attic`"),
        ("kind = 'flat'\ngoals = { c = [] }", "no agent `c`"),
        ("kind = 'flat'\ngoals = { a = ['in(('] }", "`in((` is not a term"),
    ] {
        let run = project(world, "", "");
        assert!(run.status == 2 && run.stderr.contains(mention), "{world}: {run:?}");
    }
}
