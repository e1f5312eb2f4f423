//! `tertulia test` and the assertions.

use crate::support::{Run, folder_with, run_with, tertulia};

fn with_library(source: &str) -> String {
    format!("{{ include(\"tester_agent.asl\") }}\n{source}")
}

fn test(source: &str) -> Run {
    run_with(&[("t.asl", &with_library(source))], &["test", "t.asl", "--max-cycles", "20000"])
}

#[track_caller]
fn assert_fails(source: &str, cause: &str) {
    let run = test(source);
    assert!(run.status == 1 && run.stdout.contains(cause), "{run:#?}");
}

#[test]
fn the_report_names_each_test_and_explains_each_failure() {
    let run = test(
        "@[test] +!adds <- !assert_equals(4, 2 + 2).
@[test] +!subtracts <- .print(trying); !assert_equals(1, 2 - 2).",
    );
    let expected = "\
running 2 tests in 1 file
test t.asl::adds ... ok
test t.asl::subtracts ... FAILED

failures:

---- t.asl::subtracts ----
error: assertion failed: expected `1`, but got `0`
 --> t.asl:3:40
  |
3 | @[test] +!subtracts <- .print(trying); !assert_equals(1, 2 - 2).
  |                                        ^^^^^^^^^^^^^^^^^^^^^^^^

---- t.asl output ----
[t] trying

failures:
    t.asl::subtracts

test result: FAILED. 1 passed; 1 failed
";
    assert_eq!((&*run.stdout, &*run.stderr, run.status), (expected, "", 1));
}

#[test]
fn each_assertion_passes_and_fails() {
    let pairs = [
        ("assert_equals([1, 2], [2, 1])", "assert_equals([1], [1, 2])"),
        ("assert_equals(n::a, n::a)", "assert_equals(a, a[x])"),
        ("assert_equals(\"a\", \"a\")", "assert_equals(a, _)"),
        ("assert_equals(1, 1.05, 0.1)", "assert_equals(1, a, 0.1)"),
        ("assert_not_equals(1, 2)", "assert_not_equals(a, a)"),
        ("assert_true(b(X) & X > 0)", "assert_true(b(2))"),
        ("assert_true(n::c)", "assert_true(_)"),
        ("assert_false(b(2))", "assert_false(n::c)"),
        ("assert_false(false)", "assert_false(.nth(5, [], _))"),
        ("assert_contains([1, a[x]], a)", "assert_contains([a], b)"),
        ("assert_not_contains([a], 1)", "assert_not_contains([a], a)"),
        ("assert_greater_than(2, 1)", "assert_greater_than(_, 1)"),
        ("assert_greater_than_equals(1, 1)", "assert_greater_than_equals(0, 1)"),
        ("assert_between(2, 1, 2)", "assert_between(3, 1, 2)"),
        ("force_pass", "force_failure(\"no\")"),
    ];
    let mut source = String::from("b(1). n::c.\n");
    for (number, (holds, fails)) in pairs.iter().enumerate() {
        source +=
            &format!("@[test] +!good{number} <- !{holds}.\n@[test] +!bad{number} <- !{fails}.\n");
    }
    let run = test(&source);
    for number in 0..pairs.len() {
        for line in [format!("::good{number} ... ok"), format!("::bad{number} ... FAILED")] {
            assert!(run.stdout.contains(&line), "{line}\n{}", run.stdout);
        }
    }
    assert_eq!(run.stdout.matches("assertion failed").count(), pairs.len(), "{}", run.stdout);
}

#[test]
fn a_failure_counts_unless_a_plan_handles_it() {
    assert_fails("@[test] +!t <- !missing.", "there is no plan for `+!missing`");
    assert_fails("@[test] +!t : false.", "no plan for `+!t` applies");
    assert_fails("@[test] +!t <- !assert_true(false). -!t.", "expected `false` to hold");
    assert_eq!(
        test("@[test] +!t <- .fail. -!t[error(E)] <- !assert_equals(ia_failed, E).").status,
        0
    );
}

#[test]
fn what_a_test_starts_is_checked_after_it() {
    let later = "+!later <- .wait(3600000); !force_failure.";
    assert_fails(&format!("@[test] +!t <- !!later. {later}"), "t.asl::t ... FAILED");
    assert_fails(
        &format!("@[test] +!t <- !!later. @[test] +!u. {later}"),
        "(other goals) ... FAILED",
    );
}

#[test]
fn a_test_that_does_not_end_fails() {
    assert_fails("@[test] +!t <- .wait(never).", "it waits until `never` holds");
    assert_fails("@[test] +!t <- .wait(1) |&| .wait(never).", "the test never ends");
    assert_fails("@[test] +!t <- !t.", "did not end within 20000 rounds");
    assert_fails("@[test] +!t <- .stopMAS; .print(a).", "the run was stopped");
    assert_fails("@[test] +!t <- .kill_agent(t); .wait(1).", "the agent was killed");
    assert_fails(
        "@[test] +!t <- .wait(9). @[test] +!u <- .wait(1); .drop_all_intentions.",
        "dropped the test",
    );
}

/// The verdict on each test in a file, where every test ends or is cut short without an assertion.
fn verdicts(tests: &[&str], plans: &str) -> (Vec<bool>, Run) {
    let numbered = tests.iter().enumerate();
    let tests_text: String = numbered
        .map(|(n, test)| format!("@[test] +!t{n} {}.\n", test.replace("SELF", &format!("t{n}"))))
        .collect();
    let run = test(&(tests_text + plans));
    let passed = |n| run.stdout.contains(&format!("::t{n} ... ok"));
    ((0..tests.len()).map(passed).collect(), run)
}

const WAYS_OUT: &str = "+!give_up <- .drop_intention. +!finish(G) <- .succeed_goal(G).
    +!leave <- .done; !force_failure. +!spin <- .wait(1); !spin. +!stuck <- .wait(never).";

#[test]
fn a_test_that_is_cut_short_fails() {
    let tests = [
        "<- !give_up; true",
        "<- !give_up",
        "<- .drop_intention; true",
        "<- .drop_desire; true",
        "<- .drop_intention(SELF); true",
        "<- .drop_desire(SELF); true",
        "<- .drop_future_intention(unreached); !unreached",
        "<- .succeed_goal(SELF); true",
        "<- !!finish(SELF); .wait(10)",
        "<- .done; true",
        "<- for (.range(_, 1, 3)) { .done }",
        "<: early <- +early; true",
        "<: later <- !!set_later; .wait(10)",
        "<- (!give_up; true) |&| .wait(10)",
        "<- !give_up ||| !give_up",
        "<- (.succeed_goal(SELF); true) |&| .wait(10)",
    ];
    let (passed, run) = verdicts(&tests, &format!("{WAYS_OUT} +!set_later <- +later."));
    assert_eq!(passed, tests.map(|_| false), "{run:#?}");
    assert!(run.stdout.ends_with(&format!(" 0 passed; {} failed\n", tests.len())), "{run:#?}");
    let endless = "@[test] +!t <- ?p(_). @[test] +!u. p(X) :- p(Y) & X = Y + 1.";
    assert_fails(endless, "t.asl::t ... FAILED");
}

#[test]
fn a_failure_plan_for_any_goal_counts_only_in_the_file_of_the_test() {
    for test in ["@[test] +!t <- ?missing; true.", "@[test] +!t : false."] {
        for (handler, status) in [("-!G.", 0), ("{ include(\"agent.asl\") }", 1)] {
            let source = format!("{test}\n{handler}");
            let run = run_with(&[("t.asl", &source), ("agent.asl", "-!G.")], &["test", "t.asl"]);
            assert_eq!(run.status, status, "{run:#?}");
            assert_eq!(run.stdout.contains("a failure plan for any goal"), status == 1);
        }
    }
}

#[test]
fn a_test_whose_goal_goes_to_another_plan_fails() {
    for source in ["+!t. @[test] +!t.", "+!G. @[test] +!t.", "@[test] +!t : false. +!t."] {
        assert_fails(source, "the test did not run");
    }
}

#[test]
fn a_test_may_end_other_goals_early_and_itself_at_its_last_step() {
    let tests = [
        "<- !leave; true",
        "<- !finish(finish(_)); true",
        "<- !!give_up; .wait(5)",
        "<- .done",
        "<- if (true) { .succeed_goal(SELF) }",
        "<- .drop_intention",
        "<: last <- +last",
        "<: later <- !!set_later",
        "<- !give_up ||| .wait(10)",
        "<- !stuck ||| .wait(10)",
        "<- !spin |&| (.wait(5); .drop_intention(spin))",
    ];
    let (passed, run) = verdicts(&tests, &format!("{WAYS_OUT} +!set_later <- .wait(5); +later."));
    assert_eq!((passed, run.status), (tests.map(|_| true).to_vec(), 0), "{run:#?}");
}

#[test]
fn helpers_are_found_in_the_inc_folder_beside_the_tests() {
    let source = with_library(r#"{ include("helpers.asl") } @[test] +!t <- ?double(2, 4)."#);
    let helpers = r#"{ include("shop.asl") } double(A, B) :- B = A * 2."#;
    let files = [
        ("p/src/test/agt/t.asl", &*source),
        ("p/src/test/inc/helpers.asl", helpers),
        ("p/src/agt/shop.asl", ""),
    ];
    let run = run_with(&files, &["test", "p/src/test"]);
    assert!(run.status == 0 && run.stdout.contains("1 passed"), "{run:#?}");
}

#[test]
fn an_agent_that_runs_for_ever_does_not_fail_its_tests() {
    assert_eq!(test("!patrol. +!patrol <- .wait(5); !patrol. @[test] +!t.").status, 0);
}

#[test]
fn two_tests_with_one_goal_both_run() {
    assert_fails("@[test] +!t. @[test] +!t <- !force_failure.", "t.asl::t (2) ... FAILED");
}

#[test]
fn a_mock_agent_can_be_taught() {
    let run = test(
        "@[test] +!t <- !create_mock_agent(m);
           .send(m, tellHow, { +!ping[source(S)] <- for (.range(_, 1, 500)) { X = 1 }; .send(S, tell, pong) });
           .send(m, achieve, ping); !wait_idle(m); !assert_true(pong);
           !check_performance(nap, 2, Mean); !assert_between(Mean, 1000, 1200).
         +!nap <- .wait(1).",
    );
    assert_eq!(run.status, 0, "{run:#?}");
}

#[test]
fn a_jason_projects_layout_works_and_tests_can_be_filtered() {
    let tests = r#"{ include("$jasonJar/test/jason/inc/tester_agent.asl") } { include("bob.asl") }
        @[test] +!knows <- !assert_true(tea). @[test] +!errs <- !assert_false(tea)."#;
    let files = [("src/agt/bob.asl", "tea."), ("src/test/jason/asl/test_bob.asl", tests)];
    assert!(run_with(&files, &["test", "src"]).stdout.ends_with("1 passed; 1 failed\n"));
    assert_eq!(run_with(&files, &["test", "--filter", "know"]).status, 0);
}

#[test]
fn no_test_is_a_failure_and_a_bad_file_a_refusal() {
    let none = test("+!t.");
    assert!(none.status == 1 && none.stderr.contains("no tests were found"), "{none:#?}");
    assert_eq!(test("@[test] +!t <- (.").status, 2);
    assert_eq!(test("@[test] +belief.").status, 2);
    assert_eq!(run_with(&[], &["test", "missing.asl"]).status, 2);
}

#[test]
fn under_run_a_failed_assertion_is_a_warning_that_strict_counts() {
    let source = r#"{ include("test_assert.asl") } !g. +!g <- !assert_equals(1, 2); .print(on)."#;
    let run = run_with(&[("a.asl", source)], &["run", "a.asl", "--strict"]);
    assert!(run.stderr.contains("warning: assertion failed"), "{run:#?}");
    assert_eq!((run.said(), run.status), (vec!["on"], 1));
}

#[test]
fn tests_in_a_gradle_layout_take_paths_from_the_project_wherever_they_are_started() {
    let source = with_library(
        r#"{ include("shop.asl") }
        @[test] +!paths <- .list_files("src/agt", ["src/agt/shop.asl"]); !sell.
        -!sell[code_src(File)] <- !assert_equals("file:./src/agt/shop.asl", File)."#,
    );
    let folder = folder_with(&[
        ("p/src/test/jason/t.asl", &source),
        ("p/src/agt/shop.asl", "+!sell <- .fail."),
    ]);
    for (from, path) in [("", "p"), ("p", "src/test"), ("p/src/test/jason", "t.asl")] {
        let run = tertulia(&folder.path().join(from), &["test", path]);
        assert!(run.status == 0 && run.stdout.contains("1 passed"), "{from}: {run:#?}");
    }
}
