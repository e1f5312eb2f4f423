//! Talking, looking, stopping and going back.

use std::fs;

use super::{assert_in_order, debug, repl_in};
use crate::support::folder_with;

const COUNTER: (&str, &str) = (
    "a.asl",
    "n(0). !count.
+!count : n(N) & N < 20
   <- -+n(N + 1);
      !show(N + 1);
      !count.
+!count.
+!show(N) <- if (N mod 10 == 0) { .print(N) };
      true.",
);

#[test]
fn an_empty_agent_takes_beliefs_rules_plans_goals_and_actions() {
    let script = "+p(1)\n+p(2).\n?p(X)\n-p(2)\n?p(2)\nq(X) :- p(X) & X > 0.\n?q(1)
+!twice(X, Y) : X > 0
   <- .print(X);
      Y = 2 * X.
!twice(4, Z)\n.length([a, b], N)\n+r(X) <- .wait(1000); .print(saw, X).\n+r(1)\nX = 1 + 2\n";
    let expected = "X = 2\nX = 1\nfalse\ntrue\n[repl] 4\nZ = 8\nN = 2\n[repl] saw1\nX = 3\n";
    let run = debug(&[], script);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, ""));
}

#[test]
fn a_mistake_costs_only_its_own_line() {
    let mistakes = [
        "?p(((", "+", "!nope", ":bogus", ":goto", ":back x", ".prnt(1)", "\"open", "p(1) &",
        ":agent z",
    ];
    let run = debug(&[], &mistakes.map(|mistake| format!("{mistake}\n?true\n")).concat());
    assert_eq!(run.stdout, "true\n".repeat(mistakes.len()));
    assert_in_order(&run.stderr, &["no plan for `+!nope`", "no command `:bogus`", "`.print`?"]);
}

#[test]
fn agents_are_created_sent_messages_and_killed() {
    let folder = folder_with(&[("b.asl", "+!hi[source(S)] <- .print(\"hi \", S).")]);
    let script = ":create bob b.asl\n:send bob achieve hi\n:kill bob\n:agents\n:back\n:agents";
    let stdout = repl_in(folder.path(), &[], script).stdout;
    assert!(stdout.starts_with("[bob] hi repl\n"));
    assert_eq!(stdout.matches("  bob").count(), 1, "{stdout}");
}

#[test]
fn looking_shows_stacks_waits_events_and_mail() {
    let asker = ("a.asl", "!g(1). +!g(X) <- !h(X + 1).\n+!h(Y) <- .send(b, askOne, v(_), R).");
    let run = debug(
        &[asker, ("b.asl", "v(1).")],
        ":events\n:step 2\n:intentions\n:mailbox b\n:plans +!h",
    );
    let stack = ["waits for a reply from b", "+!h(2)", "a.asl:2 | +!h(Y)", "Y = 2", "+!g(1)"];
    assert_in_order(
        &run.stdout,
        &[&["+!g(1)"], &stack[..], &["askOne v(_", "from a", "// a.asl:2"]].concat(),
    );
}

#[test]
fn breakpoints_stop_on_events_lines_and_watches_in_both_directions() {
    let script = ":break +n(17)\n:run\n?n(X)\n:delete\n:break a.asl:3 if N == 5\n:rewind\n?n(X)\n:delete
:watch n(N) & N > 8\n:run\n?n(X)\n:delete\n:break +n(K) if K mod 7 == 0\n:run\n?n(X)\n:rewind\n?n(X)\n:rewind\n?n(X)";
    let run = debug(&[COUNTER], script);
    assert_eq!(run.stdout, "[a] 10\nX = 17\nX = 5\nX = 9\nX = 14\nX = 7\nX = 0\n");
}

#[test]
fn breakpoints_stop_on_messages_and_failures() {
    let files =
        [("a.asl", "!g. +!g <- .send(b, tell, x(1)); .send(b, tell, x(2)); 1 > 2."), ("b.asl", "")];
    let run = debug(&files, ":break message x(2)\n:break failure\n:run\n:run");
    assert_in_order(&run.stderr, &["1: a sends tell x(2) to b", "2: a fails", "constraint_failed"]);
}

#[test]
fn next_steps_over_a_goal_and_finish_leaves_a_plan() {
    let script =
        ":break a.asl:4\n:run\n:delete\n:next\n:break a.asl:7\n:run\n:delete\n:finish\n?n(X)";
    let run = debug(&[COUNTER], script);
    assert_in_order(&run.stderr, &["to do !show(", "to do !count", "to do if", "to do !count"]);
    assert_eq!(run.stdout, "X = 2\n");
}

#[test]
fn output_is_not_repeated_until_the_past_is_changed() {
    let script = ":run\n:goto 0\n?n(X)\n:run\n?n(X)\n:goto 0\n-+n(15)\n:run\n:goto 0\n?n(X)\n:goto 1\n?n(X)\n:run";
    assert_eq!(
        debug(&[COUNTER], script).stdout,
        "[a] 10\n[a] 20\nX = 0\nX = 20\n[a] 20\nX = 0\nX = 15\n"
    );
}

#[test]
fn time_is_a_place_to_run_to_and_go_back_to() {
    let clock = ("a.asl", "t(0). !g. +!g : t(T) <- .wait(1000); -+t(T + 1); !g.");
    let run = debug(&[clock], ":run 10.5s\n?t(T)\n:goto 3.5s\n?t(T)\n:back 2s\n?t(T)");
    assert_eq!(run.stdout, "T = 10\nT = 3\nT = 1\n");
}

#[test]
fn a_long_run_goes_back_and_explains_itself_with_no_memory_for_snapshots() {
    let folder = folder_with(&[("a.asl", "n(0). !g. +!g : n(N) <- -+n(N + 1); !g.")]);
    let script = ":run 2000\n?n(X)\n:run 30000\n:goto 2000\n?n(X)\n:why n(X)";
    let run = repl_in(folder.path(), &["a.asl", "--snapshot-memory", "0"], script);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!(lines[0], lines[1]);
    assert_in_order(&run.stdout, &["more links", "as an initial goal"]);
    assert!(lines.len() < 20, "{}", run.stdout);
}

#[test]
fn a_replay_writes_no_file_and_sees_the_folder_as_it_was() {
    let source = "!g. +!g <- .list_files(\"out\", L); +saw(L); .save_agent(\"out/x\").";
    let folder = folder_with(&[("a.asl", source), ("out/old", "")]);
    let script = ":run\n:save out/x\n:goto 0\n:step 9\n?saw(L)";
    let run = repl_in(folder.path(), &["a.asl"], script);
    assert_eq!(run.stdout, "L = [\"out/old\"]\n");
    assert!(fs::read(folder.path().join("out/x")).unwrap().starts_with(b"tertulia checkpoint"));
}

#[test]
fn loading_adds_a_file_and_a_broken_one_changes_nothing() {
    let folder =
        folder_with(&[("b.asl", "k(1). !g. +!g <- .print(hi)."), ("c.asl", "k(2). +!g <- (.")]);
    let run = repl_in(folder.path(), &[], ":load b.asl\n:load c.asl\n:load b.asl\n?k(X)");
    assert_eq!(run.stdout, "[repl] hi\nX = 1\n");
    assert!(run.stderr.contains("c.asl:1:"));
}

#[test]
fn a_round_has_one_time_however_it_is_reached() {
    let sleeper = ("a.asl", "!g. +!g <- .wait(10000); .wait(10000).");
    for way in ["", ":run 5s", ":run 5s\n:back", ":run 5s\n:why !g\n:run 7s", ":run\n:goto 5s"] {
        let stdout = debug(&[sleeper], &format!("{way}\n:goto 1\n:world")).stdout;
        assert!(stdout.contains("round 1, 0.01ms on the clock"), "after `{way}`: {stdout}");
    }
    let stdout = debug(&[sleeper], ":run 5s\n:why !g\n:world\n:back 1h\n:world").stdout;
    assert_in_order(&stdout, &["round 1, 5s on", "round 0, 0ms on"]);
}

#[test]
fn a_breakpoint_sees_the_initial_goals_of_old_and_new_agents() {
    let folder = folder_with(&[
        ("a.asl", "!g(1). +!g(_) <- .print(go); .create_agent(b, \"b.asl\")."),
        ("b.asl", "!g(2). +!g(_) <- .print(go)."),
    ]);
    let run = repl_in(folder.path(), &["a.asl"], ":break !g(X)\n:run\n?true\n:run\n?true\n:rewind");
    assert_eq!(run.stdout, "true\n[a] go\ntrue\n");
    let stops = ["a posts +!g(1)", "round 0", "b posts +!g(2)", "a posts +!g(1)", "round 0"];
    assert_in_order(&run.stderr, &stops);
}

#[test]
fn a_slip_in_a_name_or_a_moment_is_pointed_out() {
    let script =
        ":break .prnt\n:break !cuont\n:break b.asl:1\n:run 9\n:run 5\n:why !count in z\n:log in z";
    let expected = [
        "did you mean `.print`?",
        "no agent has a plan for `+!cuont`",
        "its files are: a.asl",
        "`:goto 5` goes back",
        "no agent called `z`",
        "no agent called `z`",
    ];
    assert_in_order(&debug(&[COUNTER], script).stderr, &expected);
    let run = repl_in(folder_with(&[]).path(), &["--example", "miners"], ":break stored(_, _, _)");
    assert!(run.stderr.contains("is no place to stop at"), "{}", run.stderr);
}

#[test]
fn only_a_real_change_costs_the_future_and_that_is_said() {
    let run = debug(&[COUNTER], ":run 9\n:goto 2\n:reload\n:goto 2\n+x\n:goto 2");
    let expected = ["has changed", "round 2 of 9", "to round 9, is forgotten", "round 2 of 3"];
    assert_in_order(&run.stderr, &expected);
}

#[test]
fn what_was_typed_and_has_not_run_is_explained() {
    let run = debug(
        &[("a.asl", "!g. +!g. +b <- .print(b). +?price(3).")],
        "+b\n?price(X)\n?price(X); true",
    );
    assert_in_order(&run.stderr, &["lets the agents react", "`?price(X); true`"]);
    assert_in_order(&run.stdout, &["false", "X = 3"]);
}

#[test]
fn file_names_may_be_quoted_and_no_source_is_saved_over() {
    let folder = folder_with(&[("my b.asl", "k(1)."), ("c.asl", "k(2).")]);
    let script = ":load \"my b.asl\"\n:save c.asl\n:save my\\ run\n-k(1)\n:open 'my run'\n?k(X)";
    let run = repl_in(folder.path(), &[], script);
    assert_eq!(run.stdout, "X = 1\n");
    assert!(run.stderr.contains("would replace a source file"), "{}", run.stderr);
    assert_eq!(repl_in(folder.path(), &["c.asl", "--metrics", "c.asl"], "").status, 2);
    assert_eq!(fs::read_to_string(folder.path().join("c.asl")).unwrap(), "k(2).");
    assert!(repl_in(folder.path(), &["my run"], "").stderr.contains("`--resume`"));
}
