//! tertulia.toml and its parameters.

use super::{TELLER, assert_refused};
use crate::support::{Run, run_with};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/project-1");

fn run(manifest: &str, more: &[&str]) -> Run {
    run_with(&[("tertulia.toml", manifest), ("a.asl", TELLER)], &[&["run", "."], more].concat())
}

#[test]
fn format_1_loads() {
    assert_eq!(run_with(&[], &["run", FIXTURE]).stdout, "[stall1] 1.5\n[stall2] 1.5\n");
    let one = run_with(&[], &["run", FIXTURE, "--set", "sellers=1", "--set", "mood=greedy"]);
    assert_eq!(one.stdout, "[stall1] 2.5\n");
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    for (setting, message) in [
        ("seller=1", "did you mean `sellers`?"),
        ("sellers=-1", "a whole number from 0 to 9, not `-1`"),
        ("sellers=1.5", "a whole number"),
        ("sellers=nan", "a whole number"),
        ("mood=gredy", "did you mean `greedy`?"),
    ] {
        assert_refused(&run_with(&[], &["run", FIXTURE, "--set", setting]), &[message]);
    }
}

#[test]
fn a_value_is_one_term_and_never_code() {
    let manifest = r#"
        parameters = { x = "tea", n = 2, list = [1, "Two"] }
        [[agents]]
        name = "a"
        beliefs = ['b(${x})', 'b("<${x}>"), b(${n} * 2)', 'b(${list})', 'b("$${x}")']
    "#;
    assert_eq!(run(manifest, &[]).said(), [r#"[tea,"<tea>",4,[1,"Two"],"${x}"]"#]);
    let hostile = run(manifest, &["--set", "x=a), b(${n}", "--set", "list=[]"]);
    assert_eq!(hostile.said(), [r#"["a), b(${n}","<a), b(${n}>",4,[],"${x}"]"#]);
}

#[test]
fn each_mistake_has_its_line() {
    for (line, message) in [
        ("cuont = 2", "did you mean `count`?"),
        ("count = -1", "a whole number from 0 up"),
        ("count = '${n}'", "unknown parameter `n`"),
        ("beliefs = ['b(${n']", "no closing `}`"),
        ("beliefs = ['b(1']", "error"),
        ("beliefs = ['3']", "cannot be a belief"),
        ("goals = ['!go']", "without `!`"),
        ("source = 'b'", "cannot find `b.asl`"),
        (r#"source = "agents\bob.asl""#, "write paths with `/`"),
        (r#"table = "data\towns.csv""#, r"`\t` is a control character"),
        (r#"facts = { file = "data\new.csv" }"#, r"the backslash in `data\new.csv`"),
        ("source = “a”", "curly quotes"),
        ("[limits.goal_dept]", "did you mean `goal_depth`?"),
    ] {
        let run = run(&format!("[[agents]]\nname = 'a'\n{line}\n"), &[]);
        assert_refused(&run, &["tertulia.toml:3:", line, message]);
    }
}

#[test]
fn a_later_format_is_refused_by_name() {
    assert_refused(&run("version = 2\nnovelty = 1", &[]), &["`tertulia.toml` is in format 2"]);
}
