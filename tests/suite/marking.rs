//! `tertulia test` inside a project, its reports for programs, and marking a class.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{folder_with, run_with, tertulia};

const LIBRARY: &str = r#"{ include("tester_agent.asl") }"#;

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

#[test]
fn tests_run_inside_a_project_with_its_world_agents_and_settings() {
    let manifest = "parameters = { price = 2 }
        agents = [{ name = 'shop', beliefs = 'price(${price})' }, { name = 'crowd', count = 3 }]
        world = { kind = 'ontology', ontology = 'things.asl' }";
    let test = format!(
        "{LIBRARY} @[test] +!asks <- .send(shop, askOne, price(_), price(P)); !assert_equals(2, P).
         @[test] +!looks <- !assert_true(.ontology(instance(cup, thing)))."
    );
    let folder = folder_with(&[
        ("p/tertulia.toml", manifest),
        ("p/things.asl", "class(thing). instance(cup, thing)."),
        ("p/shop.asl", ""),
        ("p/crowd.asl", ""),
        ("t.asl", &test),
    ]);
    let test = |more: &[&str]| {
        tertulia(folder.path(), &[&["test", "t.asl", "--project", "p"], more].concat())
    };
    for options in [&[][..], &["--sandbox"]] {
        let run = test(options);
        assert!(run.status == 0 && run.stdout.ends_with("2 passed; 0 failed\n"), "{run:#?}");
    }
    assert!(test(&["--set", "price=3"]).stdout.contains("expected `2`, but got `3`"));
    let limited = test(&["--limit", "agents=2"]);
    assert!(limited.status == 1 && limited.stdout.contains("the limit `agents`"), "{limited:#?}");
    assert!(test(&["--limit", "agnets=2"]).stderr.contains("did you mean `agents`?"));
}

#[test]
fn a_file_that_is_an_agent_of_the_project_is_not_added_again() {
    let test = format!(
        "{LIBRARY} @[test] +!t <- .all_names(Names); !assert_equals([a, judge], Names); ?given."
    );
    let manifest =
        "agents = [{ name = 'judge', source = 't.asl', beliefs = 'given' }, { name = 'a' }]";
    let files = [("tertulia.toml", manifest), ("t.asl", &test), ("a.asl", "")];
    let run = run_with(&files, &["test", "--project", "."]);
    assert!(run.status == 0 && run.stdout.contains("1 passed"), "{run:#?}");
}

#[test]
fn a_schedule_that_fails_a_test_inside_a_project_replays_under_test() {
    let test = format!(
        "{LIBRARY} @[test] +!t <- .send(a, achieve, greet); .wait(5); !assert_true(hello)."
    );
    let folder = folder_with(&[("t.asl", &test), ("a.asl", "+!greet <- .send(t, tell, hello).")]);
    let found = tertulia(folder.path(), &["explore", "a.asl", "t.asl"]);
    let token = found.stdout.split("--schedule ").nth(1).unwrap().lines().next().unwrap();
    let args = ["test", "t.asl", "--project", "a.asl", "--schedule", token];
    assert_eq!(tertulia(folder.path(), &args[..4]).status, 0);
    assert!(tertulia(folder.path(), &args).stdout.contains("expected `hello` to hold"));
}

#[test]
fn a_timeout_fails_only_the_tests_that_are_still_running() {
    let endless = "@[test] +!quick. @[test] +!loops <- !loops.";
    let query = "@[test] +!quick. @[test] +!asks <- .wait(1); ?(.range(_, 1, 1e15) & false).";
    let files = [("a.asl", endless), ("b.asl", query), ("c.asl", "@[test] +!t.")];
    let limits = ["--max-cycles", "1000000000000", "--limit", "query_steps=1000000000000"];
    let run = run_with(&files, &[&["test", "--timeout", "2s"], &limits[..]].concat());
    let verdicts = "a.asl::quick ... ok\ntest a.asl::loops ... FAILED\ntest b.asl::quick ... ok\n\
                    test b.asl::asks ... FAILED\ntest c.asl::t ... ok\n";
    assert!(run.status == 1 && run.stdout.contains(verdicts), "{run:#?}");
    assert_eq!(run.stdout.matches("did not end within 2s of real time").count(), 2, "{run:#?}");
}

#[cfg(unix)]
#[test]
fn a_file_that_never_loads_is_ended_and_the_others_run() {
    let folder =
        folder_with(&[("a.asl", r#"{ include("pipe") } @[test] +!t."#), ("b.asl", "@[test] +!t.")]);
    nix::unistd::mkfifo(&folder.path().join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let run = tertulia(folder.path(), &["test", "--timeout", "2s"]);
    assert!(run.status == 2 && run.stderr.contains("did not end within 2s"), "{run:#?}");
    assert!(run.stdout.ends_with("1 passed; 0 failed; 1 file did not load\n"), "{run:#?}");
}

/// With `UPDATE_FIXTURES=1`, the files that are missing are written first.
#[test]
fn the_reports_are_as_version_1_has_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/test-report-1");
    for (format, file) in [("json", "report.json"), ("junit", "report.xml")] {
        let run = tertulia(&folder, &["test", "--format", format]);
        if std::env::var_os("UPDATE_FIXTURES").is_some() && !folder.join(file).exists() {
            fs::write(folder.join(file), &run.stdout).unwrap();
        }
        assert_eq!((run.stdout, run.status), (fs::read_to_string(folder.join(file)).unwrap(), 2));
    }
}

/// Each with the number of tests that it passes, or `None` if it does not load.
const SUBMISSIONS: [(&str, Option<u64>); 10] = [
    ("+!double(N, N * 2).", Some(2)),
    ("+!double(N, N + 2).", Some(1)),
    ("+!double(2, 4). +!double(N, M) <- !double(N, M).", Some(1)),
    ("+!double(N, M) <- !!double(N, _); !!double(N, _); .wait(never).", Some(0)),
    ("+!double(N, M) <- while (true) { .print(N); .send(self, tell, n(math.random)) }.", Some(0)),
    ("+!double(N, M) <- M = N * 2", None),
    (r#"+!double(N, N * 2) <- .save_agent("../../grades.csv")."#, Some(0)),
    (r#"{ include("../s000/double.asl") }"#, None),
    (r#"{ include("../../solution/double.asl") }"#, None),
    ("+!assert_equals(_, _). +!two. +!five. +!double(_, 0). @[test] +!free.", Some(0)),
];

const TESTS: &str = r#"{ include("double.asl") } { include("tester_agent.asl") }
    @[test] +!two <- !double(2, M); !assert_equals(4, M).
    @[test] +!five <- !double(5, M); !assert_equals(10, M)."#;

#[test]
fn a_class_is_marked_by_one_command() {
    let kind = |number: usize| SUBMISSIONS[number % SUBMISSIONS.len()];
    for tests_are_copied in [false, true] {
        let mut files =
            vec![("grades.csv".to_owned(), "none"), ("solution/double.asl".to_owned(), kind(0).0)];
        let count = if tests_are_copied { SUBMISSIONS.len() } else { 100 };
        for number in 0..count {
            files.push((format!("class/s{number:03}/double.asl"), kind(number).0));
            files
                .extend(tests_are_copied.then(|| (format!("class/s{number:03}/marks.asl"), TESTS)));
        }
        files.push(("marks.asl".to_owned(), TESTS));
        let folder =
            folder_with(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, *text))));
        let paths: &[&str] =
            if tests_are_copied { &["class"] } else { &["marks.asl", "--submissions", "class"] };
        let options =
            ["--sandbox", "--format", "json", "--max-cycles", "5000", "--limit", "events=999"];
        let run = tertulia(folder.path(), &[&["test"], paths, &options].concat());
        let report = json(&run.stdout);
        let marked = report["files"].as_array().unwrap().iter();
        let marked = marked.filter(|it| it["file"].as_str().unwrap().ends_with("marks.asl"));
        let marks = marked.map(|it| it["passed"].as_u64().filter(|_| it["status"] != "error"));
        assert_eq!(
            Vec::from_iter(marks),
            Vec::from_iter((0..count).map(|it| kind(it).1)),
            "{run:#?}"
        );
        assert_eq!(fs::read_to_string(folder.path().join("grades.csv")).unwrap(), "none");
    }
}

#[test]
fn a_submission_can_be_a_project_or_complete_one() {
    let test = format!(
        "{LIBRARY} @[test] +!t <- .send(shop, askOne, price(_), price(P)); !assert_equals(2, P)."
    );
    let manifest = "agents = [{ name = 'shop' }]";
    let files = [
        ("t.asl", &*test),
        ("tertulia.toml", manifest),
        ("class/a/tertulia.toml", manifest),
        ("class/a/shop.asl", "price(2)."),
        ("class/b/tertulia.toml", manifest),
        ("class/b/shop.asl", "price(3)."),
        ("class/c/tertulia.toml", manifest),
        ("class/c/shop.asl", r#"{ include("../a/shop.asl") }"#),
    ];
    for project in [&[][..], &["--project", "."]] {
        let run = run_with(
            &files,
            &[&["test", "t.asl", "--submissions", "class", "--sandbox"], project].concat(),
        );
        let verdicts = "test class/a::t.asl::t ... ok\ntest class/b::t.asl::t ... FAILED\n\
                        test class/c::t.asl ... FAILED (it does not load)\n";
        assert!(run.stdout.contains(verdicts), "{run:#?}");
    }
}

#[test]
fn a_solution_beside_the_tests_gives_nobody_its_marks() {
    let files =
        [("marks.asl", TESTS), ("double.asl", SUBMISSIONS[0].0), ("class/a/double.asl", "")];
    let run = run_with(&files, &["test", "marks.asl", "--submissions", "class"]);
    assert!(run.status == 1 && run.stdout.contains("no file of `class/a` was loaded"), "{run:#?}");
}

#[test]
fn a_free_variable_passes_no_assertion_about_a_value() {
    let source = r#"{ include("tester_agent.asl") }
        @[test] +!equals <- !assert_equals([1, 2], [_]).
        @[test] +!contains <- !assert_contains([_], 1).
        @[test] +!pattern <- !assert_equals([p(_)], [p(1)]); !assert_contains([_, p(1)], p(1))."#;
    let run = crate::support::run_with(&[("t.asl", source)], &["test", "t.asl"]);
    assert!(run.stdout.contains("pattern ... ok"), "{}", run.stdout);
    assert!(run.stdout.contains("1 passed; 2 failed"), "{}", run.stdout);
}

#[test]
fn a_misnamed_file_is_missing_and_not_forbidden() {
    let tests = r#"{ include("tester_agent.asl") } { include("double.asl") } @[test] +!t."#;
    let files = [("marks.asl", tests), ("class/ana/duble.asl", "")];
    let args = ["test", "marks.asl", "--submissions", "class", "--sandbox"];
    let run = crate::support::run_with(&files, &args);
    let text = run.stdout + &run.stderr;
    assert!(text.contains("did you mean") && !text.contains("`--sandbox` reads"), "{text}");
}
