//! `--sandbox`, tried with small submissions in temporary folders.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use crate::debugger::repl_in;
use crate::support::{Run, folder_with, run_with, tertulia};

/// A marker's folder beside a student's, whose agent takes one step and prints why it failed.
fn folders(step: &str) -> TempDir {
    let source =
        format!("!go. +!go <- {step}; .print(done). -!go[error_msg(M)] <- .print(M). @[test] +!t.");
    let folder = folder_with(&[
        ("marker/solution.asl", "answer(42)."),
        ("marker/grades.csv", "name\nana"),
        ("student/a.asl", &source),
        ("student/inc/own.asl", "mine."),
    ]);
    symlink("../marker/solution.asl", folder.path().join("student/link")).unwrap();
    symlink("../marker", folder.path().join("student/door")).unwrap();
    folder
}

#[test]
fn a_program_reads_only_its_project_and_writes_nothing() {
    for (step, is_allowed) in [
        (r#".include("inc/own.asl"); .include("voting.asl"); .list_files("inc", [_])"#, true),
        (r#".include("../marker/solution.asl")"#, false),
        (r#".include("../marker/missing.asl")"#, false),
        (r#".include("link")"#, false),
        (r#".include("door/solution.asl")"#, false),
        (r#".create_agent(b, "../marker/solution.asl")"#, false),
        (r#".list_files("../marker", _)"#, false),
        (r#".list_files("door", _)"#, false),
        (r#".save_agent("../marker/grades.csv")"#, false),
        (r#".save_agent("copy.asl")"#, false),
    ] {
        let folder = folders(step);
        let student = folder.path().join("student");
        for run in [
            tertulia(&student, &["run", "a.asl", "--sandbox"]),
            tertulia(&student, &["test", "--sandbox", "--show-output"]),
            repl_in(&student, &["a.asl", "--sandbox"], ":run\n"),
        ] {
            let expected = if is_allowed { "[a] done" } else { "`--sandbox`" };
            assert!(run.stdout.contains(expected), "{step}: {run:#?}");
        }
        assert_eq!(
            fs::read_to_string(folder.path().join("marker/grades.csv")).unwrap(),
            "name\nana"
        );
        assert!(!student.join("copy.asl").exists());
    }
}

#[test]
fn every_command_refuses_a_project_that_reaches_outside() {
    for manifest in [
        "agents = [{ source = '../marker/solution.asl' }]",
        "agents = [{ source = 'a.asl', table = '../marker/grades.csv' }]",
        "agents = [{ source = 'a.asl' }]\nworld = { kind = 'ontology', ontology = 'link' }",
    ] {
        let folder = folders("true");
        fs::write(folder.path().join("student/tertulia.toml"), manifest).unwrap();
        for command in ["run", "repl", "check", "sweep", "explore", "test student/a.asl --project"]
        {
            let args = Vec::from_iter(command.split(' ').chain(["student", "--sandbox"]));
            let run = tertulia(folder.path(), &args);
            assert!(
                run.status == 2 && run.stderr.contains("`--sandbox` reads"),
                "{command}: {run:#?}"
            );
        }
    }
}

#[test]
fn no_program_is_started() {
    let manifest =
        "agents = [{ name = 'a' }]\nworld = { kind = 'process', command = ['touch', 'started'] }";
    let folder = folder_with(&[("tertulia.toml", manifest), ("a.asl", "@[test] +!t.")]);
    for command in ["run .", "sweep . --seeds 1", "explore .", "test --project ."] {
        let run = tertulia(folder.path(), &Vec::from_iter(command.split(' ').chain(["--sandbox"])));
        let said = run.stdout.clone() + &run.stderr;
        assert!(run.status != 0 && said.contains("starts no program"), "{command}: {run:#?}");
        assert!(!folder.path().join("started").exists());
    }
}

#[test]
fn the_command_still_writes_what_it_is_told_to_but_follows_no_link_of_the_project() {
    let folder = folders(r#".save_agent("results/runs.csv")"#);
    let run = |command: &str| {
        tertulia(folder.path(), &Vec::from_iter(command.split(' ').chain(["--sandbox"])))
    };
    for (command, output) in [
        ("run student/a.asl --metrics m.json --save saved --max-cycles 0", "m.json"),
        ("run --resume saved --trace trace", "trace"),
        ("run student/a.asl --records rows --sample 1s", "rows/series.csv"),
        ("sweep student/a.asl --seeds 2", "results/runs.csv"),
    ] {
        let run = run(command);
        assert!(run.status == 0 && folder.path().join(output).exists(), "{command}: {run:#?}");
    }
    assert!(
        fs::read_to_string(folder.path().join("results/runs.csv")).unwrap().starts_with("seed")
    );
    for command in [
        "run student/a.asl --metrics student/door/grades.csv",
        "run student/a.asl --records student/door/rows",
        "sweep student/a.asl --out student/door",
    ] {
        assert_eq!(run(command).status, 2, "{command}");
    }
    assert_eq!(fs::read_dir(folder.path().join("marker")).unwrap().count(), 2);
}

#[test]
fn a_project_cannot_raise_its_limits() {
    let manifest = "agents = [{ name = 'a' }]\nlimits = { size = 9000000000 }";
    let files = [("tertulia.toml", manifest), ("a.asl", "")];
    let folder = folder_with(&files);
    let size_is_set = |options: &[&str]| {
        tertulia(folder.path(), &[&["run", ".", "--save", "c"], options].concat());
        fs::read(folder.path().join("c"))
            .unwrap()
            .windows(8)
            .any(|it| it == 9_000_000_000_u64.to_be_bytes())
    };
    assert!(size_is_set(&[]) && !size_is_set(&["--sandbox"]));
}

const TESTS: &str = r#"{ include("student.asl") } { include("tester_agent.asl") }
    @[test] +!t <- !solve(N); !check(N); true.
    +!check(N) : N \== 42 <- .wait(5); !assert_equals(42, N).
    +!check(_)."#;

fn mark(student: &str, others: &[(&str, &str)]) -> Run {
    let files = [&[("t.asl", TESTS), ("student.asl", student)], others].concat();
    run_with(&files, &["test", "t.asl", "--sandbox", "--max-cycles", "5000"])
}

#[test]
fn the_code_under_test_cannot_replace_the_assertions_or_end_the_test() {
    for student in [
        "+!solve(0). +!assert_equals(_, _).",
        "+!solve(0). +!check(_).",
        "+!solve(0). +!t.",
        "+!solve(0). @mine[test] +!t.",
        "+!solve(0). +!G.",
        "+!solve(0). assertion_equal(_, _).",
        "+!solve(0) <- .fail. -!t.",
        "+!solve(0) <- .add_plan({ +!assert_equals(_, _) }, self, begin).",
        "+!solve(0) <- .add_plan({ +!G }, self, begin).",
        "+!solve(0) <- .send(self, tellHow, { +!check(_) }).",
        "+!solve(0) <- .relevant_plans({ +!check(_) }, _, [First | _]); .remove_plan(First).",
        "+!solve(0). select__option(E, _, _, _) :- E \\== { +!check(0)[source(self)] } | seen.",
        "+!solve(0) <- !!later. +!later <- .wait(1); .succeed_goal(check(_)).",
        "+!solve(0) <- !!later. +!later <- .wait(1); .send(self, unachieve, check(_)).",
        "+!solve(0) <- .succeed_goal(t).",
        "+!solve(0) <- .drop_all_intentions.",
        "+!solve(0) <- .stopMAS.",
        "+!solve(0) <- .kill_agent(t).",
    ] {
        let run = mark(student, &[]);
        assert!(
            run.status == 1 && run.stdout.ends_with(" 0 passed; 1 failed\n"),
            "{student}: {run:#?}"
        );
    }
    let forged = mark("+!solve(0).", &[("tester_agent.asl", "+!assert_equals(_, _).")]);
    assert!(forged.stdout.contains("expected `42`, but got `0`"), "{forged:#?}");
    for student in [
        r#"+!solve(0). { begin dg(assert_equals(_, _)) } { include("test_assert.asl") } { end }"#,
        r#"+!solve(0). yes(_, force_pass). { register_function("check", 1, "yes") }"#,
    ] {
        assert_eq!(mark(student, &[]).status, 2, "{student}");
    }
}

#[test]
fn honest_code_passes_as_it_does_outside() {
    for student in [
        "+!solve(42).",
        "+!solve(42) <- !!idle; .wait(1); .drop_intention(idle); !inner; true. +!idle <- .wait(never).
         +!inner <- .succeed_goal(inner); .fail.",
        "+!solve(N) <- .add_plan({ +!more(42) }); !more(N). -!G <- .print(G).",
    ] {
        let run = mark(student, &[]);
        assert_eq!(run.status, 0, "{student}: {run:#?}");
    }
    let clash = mark("+!solve(42). +!check(_) <- .fail.", &[]);
    assert!(clash.status == 0 && clash.stderr.contains("`--sandbox` ignores it"), "{clash:#?}");
}
