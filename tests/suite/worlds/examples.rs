use std::collections::BTreeSet;
use std::fs;

use tertulia::environment::scene::{Scene, SceneChange};

use crate::support::{folder_with, run_with, tertulia};

#[test]
fn the_playground_tells_the_same_story_in_any_order_of_agents() {
    let original = run_with(&[], &["run", "--example", "playground", "--seed", "3"]);
    assert_eq!((original.status, &*original.stderr), (0, ""));
    for line in ["luke and paul push together: john is thrown", "does not budge", "The end"] {
        assert!(original.stdout.contains(line), "{line}: {}", original.stdout);
    }
    let [j, l, p] = ["john", "luke", "paul"];
    let folder = folder_with(&[]);
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/agents/playground");
    for order in [[j, p, l], [l, j, p], [l, p, j], [p, j, l], [p, l, j]] {
        let agents = order.map(|name| format!("[[agents]]\nname = '{name}'\n")).concat();
        let world = "[world]\nkind = 'playground'\nfriend = 'friend.asl'";
        let manifest = format!("source_path = ['{sources}']\n{agents}{world}");
        fs::write(folder.path().join("tertulia.toml"), manifest).unwrap();
        assert_eq!(tertulia(folder.path(), &["run", ".", "--seed", "3"]), original);
    }
}

#[test]
fn the_bullies_push_together_and_the_story_ends_on_every_seed() {
    let project = tertulia::Project::example("playground").unwrap();
    for seed in 0..50 {
        let mut run = tertulia::Simulation::new(&project, seed).unwrap();
        assert!((0..5000).any(|_| run.step(drop).is_some()), "seed {seed}");
        assert_eq!((run.metrics()["pushes"], run.metrics()["falls"]), (4.0, 1.0), "seed {seed}");
    }
}

#[test]
fn the_miners_bring_in_all_the_gold_and_repeat_from_a_seed() {
    let mut stories = BTreeSet::new();
    // On seed 91 two miners report one find in the same round.
    for (seed, setting) in
        [("91", "miners=4"), ("1", "miners=4"), ("2", "lock_step=true"), ("3", "miners=1")]
    {
        let args = ["run", "--example", "miners", "--seed", seed, "--set", setting];
        let run = run_with(&[], &args);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        assert_eq!(run.stdout.matches("brings in the gold").count(), 10, "{}", run.stdout);
        assert_eq!(run.stdout.matches("found gold").count(), 10, "{}", run.stdout);
        assert_eq!(run.said().last(), Some(&"All the gold is in the depot."));
        assert_eq!(run, run_with(&[], &args));
        assert!(stories.insert(run.stdout));
    }
}

#[test]
fn the_examples_pass_check_and_go_on_from_a_checkpoint() {
    for (example, half) in
        [("playground", "22s"), ("miners", "22s"), ("mars", "9s"), ("beer", "9s")]
    {
        let folder = folder_with(&[]);
        let run = |args: &[&str]| tertulia(folder.path(), args);
        let checked = run(&["check", "--example", example]);
        assert!(checked.status == 0 && !checked.stderr.contains("warning:"), "{checked:#?}");
        let first = run(&["run", "--example", example, "--until", half, "--save", "half"]);
        let second = run(&["run", "--resume", "half"]);
        assert_ne!(second.stdout, "");
        assert_eq!(first.stdout + &second.stdout, run(&["run", "--example", example]).stdout);
    }
}

#[test]
fn the_scene_stream_keeps_its_format_and_changes_nothing() {
    let source = [("a.asl", "!go. +!go <- move(east); pick; move(east); drop; .print(done).")];
    let world = "kind = 'grid'\nmap = '@gD#'\nitems = { g = 'gold' }\nplaces = { D = 'depot' }";
    let folder = folder_with(&[source[0], ("tertulia.toml", &super::manifest(world, &source))]);
    let watched = tertulia(folder.path(), &["run", ".", "--scene", "scene.jsonl"]);
    assert_eq!(watched, tertulia(folder.path(), &["run", "."]));
    let stream = fs::read_to_string(folder.path().join("scene.jsonl")).unwrap();
    assert_eq!(stream, include_str!("../../fixtures/scene-1.jsonl"));

    let mut scene = Scene::default();
    for line in stream.lines().skip(1) {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        let changes: Vec<SceneChange> = serde_json::from_value(line["changes"].clone()).unwrap();
        changes.into_iter().for_each(|change| scene.apply(change));
    }
    let objects = serde_json::to_value(scene).unwrap()["objects"].take();
    assert_eq!(objects["a"]["position"], serde_json::json!([2.5, 0.5]));
    assert_eq!(objects.as_object().unwrap().len(), 3, "the gold is in the depot");

    let nowhere = tertulia(folder.path(), &["run", ".", "--scene", "missing/scene.jsonl"]);
    super::assert_ends(&nowhere, 2, "cannot write `");
}

#[test]
fn the_manual_shows_the_python_world_that_ci_runs() {
    let manual = include_str!("../../../docs/process.md");
    assert!(manual.contains(include_str!("../../../docs/greenhouse/world.py")));
    assert!(manual.contains(include_str!("../../../docs/greenhouse/tertulia.toml")));
}

#[test]
fn the_robots_burn_all_the_garbage_on_mars() {
    for (seed, garbage) in [("0", 5), ("1", 1), ("2", 20)] {
        let setting = format!("garbage={garbage}");
        let run = run_with(&[], &["run", "--example", "mars", "--seed", seed, "--set", &setting]);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        assert!(run.stdout.ends_with(&format!("pieces burnt: {garbage}\n")), "{run:?}");
    }
}

#[test]
fn the_robot_serves_beer_up_to_the_limit() {
    for (limit, batch, orders) in [(5, 3, 2), (0, 3, 0), (10, 1, 10), (10, 3, 4)] {
        let settings = [format!("limit={limit}"), format!("batch={batch}")];
        let args = ["run", "--example", "beer", "--set", &settings[0], "--set", &settings[1]];
        let run = run_with(&[], &args);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        let count = |text| run.stdout.matches(text).count();
        assert_eq!(
            [count("that was good"), count("has come"), count("Oh well")],
            [limit, orders, 1]
        );
    }
}
