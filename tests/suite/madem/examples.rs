//! The examples `hello`, `lunch`, `budget` and `office`.

use crate::support::{Run, run_with};

fn example(args: &[&str]) -> Run {
    let run = run_with(&[], &[&["run", "--example"], args].concat());
    assert_eq!((run.status, &*run.stderr), (0, ""));
    run
}

#[test]
fn each_guest_greets_the_host_and_is_let_in() {
    let run = example(&["hello"]);
    assert_eq!(run.said()[..3], ["Hello, everybody!", "Hola, host!", "Jambo, host!"]);
    assert_eq!(run.stdout.matches("Come in").count(), 2);
}

/// The welfare function, the attitude, the decision, and the figures of the auction that decides.
const LUNCHES: [(&str, &str, &str, &str); 8] = [
    ("utilitarian", "indifference", "the pizzeria, because of taste", "2.800 x importance 1.0"),
    ("egalitarian", "indifference", "the canteen, because of price", "0.500 x importance 0.7"),
    ("elitist", "indifference", "the sushi_bar, because of taste", "1.000 x importance 1.0"),
    ("nash", "indifference", "the curry_house, because of taste", "0.154 x importance 1.0"),
    ("leximin", "indifference", "the canteen, because of price", "0.500 x importance 0.7"),
    ("utilitarian", "egoism", "the sushi_bar, because of taste", "1.125 x importance 1.0"),
    ("utilitarian", "altruism", "the curry_house, because of taste", "1.875 x importance 1.0"),
    ("utilitarian", "reciprocity", "the curry_house, because of taste", "3.500 x importance 1.0"),
];

#[test]
fn lunch_changes_with_the_welfare_function_and_the_attitude() {
    for (welfare, attitude, outcome, figures) in LUNCHES {
        let settings = [format!("welfare={welfare}"), format!("attitude={attitude}")];
        let run = example(&["lunch", "--set", &settings[0], "--set", &settings[1]]);
        let lines = run.said().into_iter().map(|line| Vec::from_iter(line.split_whitespace()));
        let lines: Vec<String> = lines.map(|words| words.join(" ")).collect();
        let (place, view) = outcome.split_once(", because of ").unwrap();
        let auction = format!("on {view} {place} wins: welfare {figures}");
        assert!(lines.iter().any(|line| line.starts_with(&auction)), "{auction}: {lines:#?}");
        assert!(lines.contains(&format!("Decision: {outcome}.")), "{outcome}: {lines:#?}");

        // What the organiser says of other ways to decide is what runs with those settings give.
        let mut compared = 0;
        for (welfare, attitude, outcome, _) in LUNCHES {
            let start = format!("{welfare} with {attitude} -> ");
            for said in lines.iter().filter_map(|line| line.strip_prefix(&start)) {
                assert_eq!(said, outcome, "{settings:?}: {start}");
                compared += 1;
            }
        }
        assert!(compared > 0, "{settings:?}: {lines:#?}");
    }
}

#[test]
fn the_welfare_function_decides_whether_the_farms_are_served() {
    for (welfare, served) in [("utilitarian", 0), ("elitist", 0), ("egalitarian", 4), ("nash", 4)] {
        let run = example(&["budget", "--set", &format!("welfare={welfare}")]);
        let farms = run.said().into_iter().find(|line| line.contains("farms")).unwrap();
        assert!(farms.contains(&format!(" {served} of ")), "{welfare}: {farms}");
    }
}

#[test]
fn every_citizen_is_served_by_the_rules_of_the_office() {
    for (seed, fairness) in [("1", "fairness=0"), ("2", "fairness=0.5"), ("3", "fairness=1")] {
        let settings = ["--set", fairness, "--set", "prepared=0"];
        let run = example(&[&["office", "--strict", "--seed", seed], &settings[..]].concat());
        let count = |text| run.stdout.matches(text).count();
        assert_eq!((count("has settled"), count("closes the office")), (12, 1));
        assert_eq!(count("turned away"), 12 - count("comes about a fine"));
        assert_eq!(count("to clerk1 for payment") + count("to clerk3 for application"), 0);
    }
}

#[test]
fn why_explains_a_decision_over_an_option_space() {
    use std::io::{Seek, Write};
    let mut typed = tempfile::tempfile().unwrap();
    typed.write_all(b":run\n:why decision\n").and_then(|()| typed.rewind()).unwrap();
    let mut repl = crate::support::command(std::path::Path::new("."));
    repl.args(["repl", "--example", "budget", "--set", "welfare=utilitarian"]).stdin(typed);
    let screen = Run::from(repl.output().unwrap()).stdout;
    assert!(screen.contains("options: the subsets of 20 items within a budget of 750000"));
    assert!(screen.contains("proven best") && !screen.contains("not proven"), "{screen}");
    let nash = screen.lines().find(|line| line.trim_start().starts_with("nash")).unwrap();
    assert!(nash.contains("well") && nash.ends_with("differs"), "{nash}");
}
