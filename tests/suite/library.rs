//! Internal actions, beyond what the conformance cases record.

use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{folder_with, run_agent, run_with, tertulia};

/// What an agent prints when it takes these steps, with these other clauses.
fn said(steps: &str, clauses: &str) -> Vec<String> {
    let run = run_agent(&format!("{clauses}\n!main.\n+!main <- {steps}."));
    assert!(run.status == 0 && !run.stderr.contains("failed:"), "{}", run.stderr);
    run.said().into_iter().map(str::to_owned).collect()
}

/// For each query, every value that its answers give `X`.
fn check_answers(cases: &[(&str, &str)]) {
    let step =
        |(query, _): &(&str, &str)| format!("for (.findall(X, {query}, Xs)) {{ .print(Xs) }}");
    let lines = said(&cases.iter().map(step).collect::<Vec<_>>().join(";\n"), "");
    let got: Vec<_> = cases.iter().zip(&lines).map(|(case, line)| (case.0, &**line)).collect();
    assert_eq!(got, cases);
}

#[test]
fn the_reference_page_is_current() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/actions.md")).unwrap();
    let current = run_with(&[], &["actions"]).stdout == page.replace("\r\n", "\n");
    assert!(current, "update it with: cargo run -- actions > docs/actions.md");
}

#[test]
fn lists_do_without_jasons_accidents() {
    check_answers(&[
        (".delete(job(_), [job(1), nap, job(2)], X)", "[[nap]]"),
        (".delete(-1, [a], X)", "[[a]]"),
        (".delete(2, 1, [a, b, c], X)", "[[a,b,c]]"),
        (".member(X, [3, 4, 12]) & .range(X, 0, 10, 2)", "[4]"),
        (".member(X, [-3, -4]) & .range(X, 0, -9, -3)", "[-3]"),
        (".prefix([a | X], [a, b, c])", "[[b,c],[b],[]]"),
        (".suffix([b | X], [b, a, b])", "[[a,b],[]]"),
        (".sublist([b | X], [a, b, c, b])", "[[c,b],[c],[],[]]"),
        (".sublist(X, [])", "[[]]"),
    ]);
}

#[test]
fn positions_in_strings_count_letters() {
    check_answers(&[
        (r#".nth(1, "añó", X)"#, r#"["ñ"]"#),
        (r#".prefix(X, "ñó")"#, r#"["ñó","ñ",""]"#),
        (r#".suffix(X, "ñó")"#, r#"["ñó","ó",""]"#),
        (r#".substring("ó", "ñóñó", X)"#, "[1,3]"),
        (r#".substring("", "ñó", X)"#, "[0,1,2]"),
        (r#".substring("ñó", "añó", 1, X)"#, "[2]"),
        (r#".substring(X, "añó", 1, 2)"#, r#"["ñ"]"#),
        (r#".delete(1, "añó", X)"#, r#"["aó"]"#),
    ]);
}

#[test]
fn regular_expressions_are_javas() {
    check_answers(&[
        (r#".replace("abc", "b*", "-", X)"#, r#"["-a--c-"]"#),
        (r#".replace("a1ñ", "\p{Alpha}|\d", "_", X)"#, r#"["__ñ"]"#),
        (r#".replace("a.b", "\Q.\E", "\$", X)"#, r#"["a$b"]"#),
        (r#".replace("ab", "(a)", "$10", X)"#, r#"["a0b"]"#),
        (r#".replace("ab", "(?<first>a)(?=b)", "${first}${first}", X)"#, r#"["aab"]"#),
    ]);
}

#[test]
fn formats_are_javas() {
    let lines = said(
        r#".printf("%d %,d %+05d %x %s", 3, 1234567, 42, 255, 3);
           .printf("%.2f %.1f %.0f %(.1f %.3f", 1.005, 9.96, 0.4, -2, 0.0005);
           .printf("%e %.2E %g %g", 12345.678, 0.00999999, 0.5, 12345678);
           .printf("%2$s %1$S %<.1s %%%n", ab, cd)"#,
        "",
    );
    let expected = [
        "3 1,234,567 +0042 ff 3",
        "1.01 10.0 0 (2.0) 0.001",
        "1.234568e+04 1.00E-02 0.500000 1.23457e+07",
        "cd AB a %",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_seed_gives_javas_numbers() {
    let lines = said(".set_random_seed(42); .random(X); .print(X)", "");
    assert_eq!(lines, ["0.7275636800328681"]);
}

#[test]
fn the_calendar_follows_the_runs_clock() {
    let steps = ".wait((3 * 365 + 59) * 86400000 + 3723000); .date(Y, M, D); .time(H, N, S); .print([Y, M, D, H, N, S])";
    assert_eq!(said(steps, ""), ["[2028,2,29,1,2,3]"]);
}

#[test]
fn verbosity_filters_the_log() {
    let steps =
        ".verbose(0); .log(info, a); .log(severe, b); .println(c); .verbose(2); .log(fine, d)";
    assert_eq!(said(steps, ""), ["b", "c", "d"]);
}

#[test]
fn abolish_takes_any_predicate_and_keeps_annotations_in_its_events() {
    let clauses = "a(1)[source(bo)]. b[source(bo)]. c. -a(_)[source(S)] <- .print(S).";
    let steps = ".abolish(_[source(bo)]); .wait(1); .count(a(_) | b | c, N); .print(N)";
    assert_eq!(said(steps, clauses), ["bo", "1"]);
}

#[test]
fn resuming_a_pattern_lets_one_goal_go() {
    let clauses = "+!turn(N) <- .suspend; .print(N).";
    let steps = "!!turn(1); !!turn(2); .wait(1); .resume(turn(N)); .wait(1); .print(then(N)); .resume(turn(_))";
    assert_eq!(said(steps, clauses), ["1", "then(1)", "2"]);
}

#[test]
fn a_goal_that_awaits_its_plan_can_be_ended_and_suspended() {
    let clauses = "+!g(N) <- .print(ran(N)). -!g(N) <- .print(failed(N)).
        @[atomic] +!start <- !!g(1); !!g(2); !!g(3); .succeed_goal(g(1)); .fail_goal(g(2)); .suspend(g(3)).";
    let steps = "!start; .wait(1); .print(resuming); .resume(g(3))";
    assert_eq!(said(steps, clauses), ["failed(2)", "resuming", "ran(3)"]);
}

#[test]
fn collections_nest_and_may_hold_themselves() {
    let steps =
        ".map.create(M); .set.create(S); .map.put(M, k, S); .map.get(M, k, T); .set.add(T, 1);
        .map.put(M, me, M); .print(M);
        .set.copy(S, C); .set.add(Both, S); .set.add(Both, C); .print(Both);
        .set.add(S, S); .print(S)";
    assert_eq!(said(steps, ""), ["{k->{1},me->itself}", "{{1}}", "{1,{1}}"]);
}

#[test]
fn a_message_carries_a_copy_of_a_collection() {
    let clauses = "+!grow(M) <- .map.get(M, k, Q); .queue.add(Q, 0); .print(M).";
    let steps = ".queue.create(Q, priority); .queue.add(Q, 5); .map.create(M); .map.put(M, k, Q);
        .send(self, achieve, grow(M)); .wait(1); .print(M)";
    assert_eq!(said(steps, clauses), ["{k->[0,5]}", "{k->[5]}"]);
}

#[test]
fn a_collection_lives_while_anything_holds_it() {
    let steps = "!keep; for (.range(I, 1, 100)) { .set.add(_, I) }; ?kept(M); .print(M); !show";
    let clauses = "+!keep <- .set.add(S, a); .map.create(M); .map.put(M, k, S); +kept(M);
        .set.add(T, b); .add_annot([t(T)], x, L); .add_plan({ +!show <- .print(L) }).";
    assert_eq!(said(steps, clauses), ["{k->{a}}", "[t({b})[x]]"]);
}

#[test]
fn long_lists_take_linear_time() {
    let steps = ".findall(I, .range(I, 1, 20000), L); .reverse(L, R); .sort(R, L); .concat(L, R, B);
        .set.add_all(S, B); .difference(L, R, []); .delete(x, B, B); .add_annot(L, a, L);
        .print([.count(.nth(_, B, _)), .count(.member(_, S)), .count(.suffix(_, L)), .count(.sublist([_, _], L))])";
    assert_eq!(said(steps, ""), ["[40000,20000,20001,19999]"]);
}

#[test]
fn runaway_growth_hits_the_size_limit() {
    let steps = [
        "+!g(T) <- .concat(T, T, U); !g(U). !g([a]).",
        "+!g(T) <- .concat(T, T, U); !g(U). !g(\"a\").",
        "+!g(T) <- .replace(T, \"a\", \"aa\", U); !g(U). !g(a).",
        "+!g(T) <- .term2string(T, _); !g(f(T, T)). !g(a).",
        "+!g(Q) <- .queue.add_all(Q, Q); !g(Q). +!h <- .queue.create(Q); .queue.add(Q, a); !g(Q). !h.",
        "+!g <- .printf(\"%99999999999999999999s\", a). !g.",
    ];
    for source in steps {
        let run = run_with(&[("a.asl", source)], &["run", "a.asl", "--limit", "size=1000"]);
        assert!(run.status == 1 && run.stderr.contains("the limit `size`"), "{source}: {run:?}");
    }
}

#[test]
fn a_saved_agent_runs_again() {
    let source = r#"likes("a \"b\"")[source(bo)]. twice(X, Y) :- Y = X * 2. !save.
        +!save <- .set.add(S, a); +has(S); .save_agent("out/b.asl", [show(2)]); .list_files("out", ".*asl", L); .print(L).
        +!show(N) : likes(T)[source(S)] & twice(N, M) & has(L) <- for (.member(I, L)) { if (M > 3) { .print(T, S, M, I) } }."#;
    let folder = folder_with(&[("a.asl", source), ("out/notes.txt", "")]);
    assert_eq!(tertulia(folder.path(), &["run", "a.asl"]).said(), [r#"["out/b.asl"]"#]);
    assert_eq!(tertulia(folder.path(), &["run", "out/b.asl"]).said(), [r#"a "b"bo4a"#]);
}

#[test]
fn an_agent_is_created_from_what_was_saved_last() {
    let steps = r#"for (.range(I, 1, 2)) {
        -+v(I); .save_agent("kid.asl", [show]); .create_agent(_, "kid.asl"); .wait(1) }"#;
    assert_eq!(said(steps, "+!show : v(I) <- .print(I)."), ["1", "2"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_saved_over_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder_with(&[("a.asl", r#"!g. +!g <- .save_agent("b.asl")."#), ("b.asl", "")]);
    let saved = folder.path().join("b.asl");
    fs::set_permissions(&saved, fs::Permissions::from_mode(0o600)).unwrap();
    tertulia(folder.path(), &["run", "a.asl"]);
    let after = fs::metadata(saved).unwrap();
    assert_eq!((after.len() > 0, after.permissions().mode() & 0o777), (true, 0o600));
}

#[test]
fn a_killed_agent_leaves_the_directory() {
    let main = r#"!go. +!go <- .create_agent(b, "b.asl"); .df_subscribe(tea); .wait(provider(b, _));
        .kill_agent(b); .df_search(tea, L); .print(L)."#;
    let files = [("a.asl", main), ("b.asl", "!go. +!go <- .df_register(tea).")];
    assert_eq!(run_with(&files, &["run", "a.asl"]).said(), ["[]"]);
}

#[test]
fn a_wrong_argument_is_named() {
    let cases = [
        (".set.add([a], b)", "argument 1 of `.set.add` must be a set, but it is `[a]`"),
        (".nth(3, [a], _)", "`[a]` has no position 3"),
        (".range(_, 1, 2, 0)", "argument 4 of `.range` must be a whole number other than 0"),
        (r#".replace(a, "(", b, _)"#, "the regular expression \"(\" cannot be used"),
        (r#".printf("%s %s", a)"#, "needs more arguments"),
        (r#".add_plan("+!g <- (")"#, "`.add_plan` cannot read"),
        (r#".save_agent("no/such/a.asl")"#, "cannot write `no/such/a.asl`"),
    ];
    let source: String = (cases.iter().enumerate())
        .map(|(n, (step, _))| format!("!g{n}. +!g{n} <- {step}.\n"))
        .collect();
    let run = run_agent(&source);
    for (step, message) in cases {
        assert!(run.stderr.contains(message), "{step}: {}", run.stderr);
    }
}

#[test]
fn no_arguments_make_an_action_panic() {
    let page = run_with(&[], &["actions"]).stdout;
    // These would end the run, multiply it, or touch the disk.
    let spared =
        [".stopMAS", ".save_agent", ".list_files", ".kill_agent", ".clone", ".create_agent"];
    let names: Vec<_> =
        (page.lines().filter_map(|line| line.strip_prefix("| `")?.split(['(', '`']).next()))
            .filter(|name| name.starts_with('.'))
            .filter(|name| !spared.contains(name))
            .map(str::to_owned)
            .collect();
    let values = [
        "_",
        "X",
        "0",
        "-1",
        "2.5",
        "1e300",
        "0/0",
        "a",
        "\"\"",
        "\"ñ%\"",
        "[]",
        "[a,X,1]",
        "[a|X]",
        "f(X)[b]",
        "X[b]",
        "n::a",
        "~a",
        "S",
        "M",
        "Q",
        "{ +!t(_) }",
        "{ +!t(X) <- a }",
        "{ a :- b }",
        "{ a; !b }",
    ];
    let call = (
        prop::sample::select(names),
        prop::collection::vec(prop::sample::select(values.to_vec()), 1..5),
    );
    let mut runner = TestRunner::deterministic();
    let calls = prop::collection::vec(call, 1000).new_tree(&mut runner).unwrap().current();
    // A plan for a belief has no goal that the calls could drop or suspend.
    let mut source = String::from(
        "go. -!t(_, _, _, _).
        +go <- for (.range(N, 0, 999)) {
              .set.add(S, a); .map.create(M); .map.put(M, a, M); .queue.create(Q);
              !!t(N, S, M, Q); .wait(1)
           };
           .print(survived).\n",
    );
    for (number, (name, args)) in calls.iter().enumerate() {
        source +=
            &format!("+!t({number}, S, M, Q) <- Step = {{ {name}({}) }}; Step.\n", args.join(", "));
    }
    let run = run_agent(&source);
    assert_eq!((run.status, run.said().last()), (0, Some(&"survived")), "{}", run.stderr);
}

#[test]
fn loose_arguments_are_taken_as_jason_takes_them() {
    check_answers(&[
        (".map.put(M, a, 1) & .map.get(M, a, X)", "[1]"),
        (r#".delete(1, 9, "abc", X)"#, r#"["abc"]"#),
        (".term2string(X, abc)", "[abc]"),
        ("3 =.. X", "[]"),
    ]);
    assert_eq!(said(".log(error, a); .log(fine, b)", ""), ["a"]);
    let rules = said(".relevant_rules(big(2), Rules); .print(Rules)", "big(N)[k] :- N > 1.");
    assert_eq!(rules, ["[{ big(N)[k] :- (N > 1) }]"]);
    let handler = "+!g <- .prefix(a, [a]). -!g[error(E)] <- .print(E).";
    assert_eq!(said("!g", handler), ["wrong_arguments"]);
}

#[test]
fn messages_show_a_collection_in_words() {
    let run = run_agent("!g. +!g <- .set.add(S, 1); !h(S). +!h(S) <- .member(2, S).");
    for part in ["`.member(2,{1})` is false", "+!h(<collection 1>)"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
}
