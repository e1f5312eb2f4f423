//! Project files of every kind, tables, encodings and `tertulia new`.

mod encodings;
mod jason;
mod manifest;
mod relative_folder;
mod tables;

use std::fs;

use crate::support::{Run, folder_with, run_with, tertulia};

/// An agent that prints its beliefs `b/1` in the order in which a query finds them.
const TELLER: &str = "!tell. +!tell <- .findall(X, b(X), All); .print(All).";

#[track_caller]
pub fn assert_refused(run: &Run, parts: &[&str]) {
    assert_eq!((run.status, &*run.stdout), (2, ""), "{run:?}");
    assert_mentions(run, parts);
}

#[track_caller]
pub fn assert_mentions(run: &Run, parts: &[&str]) {
    for part in parts {
        assert!(run.stderr.contains(part), "no `{part}` in:\n{}", run.stderr);
    }
}

#[test]
fn a_missing_file_has_its_near_match() {
    assert_refused(
        &run_with(&[("waiter.asl", "")], &["run", "waitr.asl"]),
        &["did you mean `waiter.asl`?"],
    );
}

#[test]
fn a_folder_stands_for_its_one_project() {
    let project = "MAS m { agents: a; }";
    let files = [("p/a.asl", TELLER), ("p/one.mas2j", project), ("extra.asl", TELLER)];
    assert_eq!(run_with(&files, &["run", "p", "extra.asl"]).stdout, "[a] []\n[extra] []\n");
    let two = [("one.mas2j", project), ("two.mas2j", project)];
    assert_refused(&run_with(&two, &["run", "."]), &["one.mas2j, two.mas2j"]);
    assert_refused(&run_with(&[], &["run", "."]), &["holds no tertulia.toml"]);
}

#[test]
fn a_stored_project_needs_no_disk() {
    let manifest = "[parameters]\nn = 1.5\n[[agents]]\nname = 'a'\nbeliefs = 'b(${n})'";
    let folder = folder_with(&[("tertulia.toml", manifest), ("a.asl", TELLER)]);
    let project = tertulia::Project::load([folder.path()]).unwrap();
    tertulia::Simulation::new(&project, 0).unwrap();
    let stored = postcard::to_stdvec(&project).unwrap();
    folder.close().unwrap();
    let mut project: tertulia::Project = postcard::from_bytes(&stored).unwrap();
    project.set("n", 7).unwrap();
    let mut lines = Vec::new();
    tertulia::Simulation::new(&project, 0).unwrap().run(|output| lines.push(output.to_string()));
    assert_eq!(lines, ["[a] [7]"]);
}

#[test]
fn new_writes_a_project_that_runs_and_never_overwrites() {
    let folder = folder_with(&[("taken/greeter.asl", "mine.")]);
    let here = folder.path();
    assert_eq!(tertulia(here, &["new", "fresh"]).status, 0);
    let run = tertulia(here, &["run", "fresh", "--set", "greeting=hola"]);
    assert!(run.said().contains(&"greeter2 says hola") && run.stderr.is_empty(), "{run:?}");
    assert_refused(&tertulia(here, &["new", "taken"]), &["greeter.asl` already exists"]);
    assert_eq!(fs::read_to_string(here.join("taken/greeter.asl")).unwrap(), "mine.");
    assert!(!here.join("taken/tertulia.toml").exists());
}

#[test]
fn new_copies_an_example_that_behaves_as_the_bundled_one() {
    let folder = folder_with(&[]);
    let here = folder.path();
    assert_refused(
        &tertulia(here, &["new", "copy", "--from", "lunsh"]),
        &["did you mean `lunch`?"],
    );
    assert_eq!(tertulia(here, &["new", "copy", "--from", "lunch"]).status, 0);
    let copy = tertulia(here, &["run", "copy"]);
    assert_eq!(
        (copy.status, copy.stdout),
        (0, tertulia(here, &["run", "--example", "lunch"]).stdout)
    );
}

#[test]
fn a_file_in_another_language_gets_one_error() {
    for (name, text) in [
        ("launch.py", "#!/usr/bin/env python\nimport sys\nprint(sys.argv)\n"),
        ("gradlew", "#!/bin/sh\nexec java \"$@\"\n"),
        ("data.json", "{ \"a\": 1 }\n"),
        ("README.md", "# Use\n\n+!go <- .print(hi).\n"),
    ] {
        let run = run_with(&[(name, text)], &["run", name]);
        assert_refused(&run, &[&format!("`{name}` is not AgentSpeak"), "tertulia.toml"]);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{run:?}");
    }
    assert_eq!(run_with(&[("a.agent", TELLER)], &["run", "a.agent"]).said(), ["[]"]);
    assert_refused(&run_with(&[("a.txt", "!go.\nb(.")], &["run", "a.txt"]), &["a.txt:2:3"]);
}
