//! The examples `hello` and `lunch`.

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

#[test]
fn lunch_changes_with_the_welfare_function_and_the_attitude() {
    let by_default = example(&["lunch"]).stdout;
    for (setting, outcome, is_compared) in [
        ("welfare=utilitarian", "the pizzeria, because of taste", true),
        ("welfare=egalitarian", "the canteen, because of price", true),
        ("welfare=elitist", "the sushi_bar, because of taste", true),
        ("welfare=nash", "the curry_house, because of taste", true),
        ("welfare=leximin", "the canteen, because of price", false),
        ("attitude=egoism", "the sushi_bar, because of taste", true),
        ("attitude=altruism", "the curry_house, because of taste", true),
        ("attitude=reciprocity", "the curry_house, because of taste", false),
    ] {
        let run = example(&["lunch", "--set", setting]);
        assert!(run.stdout.contains(&format!("Decision: {outcome}.")), "{setting}: {}", run.stdout);
        assert!(!is_compared || by_default.contains(outcome), "{setting}: {by_default}");
    }
}
