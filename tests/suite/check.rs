//! `tertulia check`: each warning with its program, and what must stay silent.

use crate::support::{Run, run_agent, run_with};

/// Checks `main.asl`. A line `//+ NAME` starts another agent, and `//- NAME` any other file.
pub fn check(program: &str) -> Run {
    let mut files = vec![("main.asl", String::new())];
    let mut args = vec!["check", "main.asl"];
    for line in program.split_inclusive('\n') {
        match line.split_at_checked(4) {
            Some((mark @ ("//+ " | "//- "), name)) => {
                files.push((name.trim(), String::new()));
                args.extend((mark == "//+ ").then_some(name.trim()));
            }
            _ => files.last_mut().expect("a file").1.push_str(line),
        }
    }
    if let Some((project, _)) =
        files.iter().find(|(name, _)| name.ends_with(".toml") || name.ends_with(".mas2j"))
    {
        args = vec!["check", project];
    }
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_str())).collect();
    run_with(&files, &args)
}

/// One test for each program, whose snapshot holds the program and the messages.
macro_rules! snapshots {
    (status $status:literal; $($name:ident: $program:literal,)*) => {$(
        #[test]
        fn $name() {
            let run = $crate::check::check($program);
            assert_eq!((run.status, run.stdout.as_str()), ($status, ""), "{}", run.stderr);
            assert_ne!(run.stderr, "");
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false, snapshot_path => "diagnostics" }, {
                insta::assert_snapshot!(format!("{}\n--------\n{}", $program.trim_end(), run.stderr));
            });
        }
    )*};
}
pub(crate) use snapshots;

snapshots! { status 0;
    misspelt_goal: "!start.\n+!start <- !delivr(parcel).\n+!deliver(P) <- .print(P).\n",
    goal_with_wrong_arity: "!deliver(parcel, ana).\n+!deliver(P) <- .print(P).\n",
    goal_without_any_plan: "!start.\n",
    belief_plan_for_a_goal: "!start.\n+start <- .print(hi).\n",
    misspelt_action: "+!g <- .prnt(hi); .reticulate.\n",
    action_with_wrong_arity: "+!g <- .my_name(A, B).\n",
    body_action_in_context: "+!g : .wait(10).\n",
    java_action: "+!g <- jia.distance(1, D); jia.distance(D, E); .print(E).\n",
    faulty_functions: "+!g(X) <- .print(math.sqr(X), math.abs(X, 1), 1 + geo.area(X)).\n",
    actions_without_a_world: "ready.\n+!g <- print(hi); g; ready; move(1); move(2).\n",
    action_outside_a_plan: "+!g <- .print(1).\n  .print(2).\n",
    unbound_in_calculation: "+!g(Price) <- Total = Prise + 1; .print(Total, Price, _n * 2).\n",
    unbound_in_comparison: "p(1).\na :- X > 3 & p(X).\n+!g : Q > 3.\n",
    unbound_after_loop: "p(1).\n+!g <- for (p(X)) { .print(X) }; Y = X + 1; .print(Y).\n",
    variable_assigned_to: "+!count(N) <- N = N + 1; M = N - 1; .print(M).\n",
    idle_option_hides_nothing: "+!g <- move.\n//- main.mas2j\nMAS m { agents: main [events=requeue]; }\n",
    arithmetic_in_a_head: "twice(X * 2) :- X = 10.\ndouble(X * 2, X).\n",
    misspelt_belief: "hungry(ana).\n+!g : hungy(X) <- ?hungry(X, very); ?thirsty.\n",
    slip_in_part_of_a_project: "hungry.\n+!g : hungy & offer(_) <- .send(shop, tell, order).\n",
    strong_negation_for_not: "open.\n+!g : ~open.\n",
    misspelt_trigger: "+!g <- +finished.\n+finishd <- .print(done).\n",
    general_plan_first: "+!count(N) <- !count(N - 1).\n+!count(0).\n",
    twin_plans: "a.\n+!g : a <- .print(1).\n+!g : a <- .print(2).\n",
    misspelt_message: "+!g <- .send(bob, tell, ofer(3)).\n//+ bob.asl\n+offer(N) <- .print(N).\n",
    goal_sent_as_belief: "+!g <- .send(bob, tell, work).\n//+ bob.asl\n+!work.\n",
    goal_the_receiver_lacks: "+!g <- .broadcast(achieve, wrok).\n//+ bob.asl\n+!work.\n",
    question_nobody_can_answer: "+!g <- .send(bob, askOne, price(P), _).\n//+ bob.asl\nprice(tea, 2).\n",
    misspelt_receiver: "+!g <- .send(alise, tell, hi).\n//+ alice.asl\n+hi.\n",
    unknown_performatives: "+!g <- .send(bob, achive, work); .send(bob, cfp, work).\n//+ bob.asl\n+!work.\n",
    view_without_utility: "utility(taste, _, tea, 1).\n+!g <- .madem_decide([tea], all, [taste, tast, cost], _).\n",
    names_that_the_world_lacks: "+!g : poss(_, _, _) <- mov(north); grid.pth(_, _, _).\n//- tertulia.toml\n[[agents]]\nname = \"main\"\n[world]\nkind = \"process\"\ncommand = [\"world\"]\npercepts = [\"pos/3\"]\nactions = [\"move/1\"]\ninternal_actions = [\"grid.path/3\"]\n",
}

snapshots! { status 2;
    java_is_listed_by_name: "+!g : dirty <- suck; robot.plan(_).\n//- main.mas2j\nMAS house { environment: house.Rooms agents: main; }\n",
}

#[test]
fn what_could_be_explained_is_not_reported() {
    for program in [
        "!g. +!G <- .print(G).",
        "!g. -!g <- .print(foreseen).",
        "+!a <- .add_plan(\"+!g <- true.\"); !g.",
        "+!a <- +{ +!g <- true }; !g.",
        "+!a <- !g. { +!g. }",
        "+!a <- !g; ?b.\n//+ bob.asl\n+!t <- .plan_label(P, l); .send(main, tellHow, P). @l +!g <- +b.",
        "+!a <- .include(\"more.asl\"); !g; ?b.\n//- more.asl\nb. +!g.",
        "+!a(F) <- .include(F); !g; ?b.",
        "+!a <- .create_agent(kid, \"kid.asl\"); .wait(hi).\n//- kid.asl\n+!g <- .send(main, tell, hi).",
        "+!a <- !keep(b(1)); ?b(_). +!keep(X) <- +X.",
        "+!a(N) <- B =.. [N, [], []]; +B; ?b.",
        "+!a <- ?b(_). +?b(1).",
        "+!a <- .wait(never).",
        "b. +!a <- !holds(.count(b, 1)); .wait(.count(b, 1)). +!holds(Q) <- ?Q.",
        "+!a : offer(_)[source(_)].",
        "+!a <- .send(bob, askOne, b(_)); ?b(_).\n//+ bob.asl\nb(1).",
        "+!a <- .send(bob, tell, b); .send(bob, cfp, c).\n//+ bob.asl\n+!kqml_received(_, _, _, _).",
        "+!a <- .send(bob, tell, b).\n//+ bob.asl\n+B <- .print(B).",
        "+!a <- .send(bob, tell, b).\n//+ bob.asl\n+!w <- .wait({ +b }).",
        "+!a <- .send(bob, tell, b(1)).\n//+ bob.asl\n+!w <- -b(X); .print(X).",
        "+!a <- E = B * 2; B = 10; .print(E).",
        "twice(N * 2, M) :- M = N. +!a <- F = (X > 1); X = 2; ?F.",
        "len([], 0). len([_ | T], N + 1) :- len(T, N). +!g <- ?len([a], N); .print(N).",
        "next(X, X + 1). double(X, [X * 2]) :- X > 0. is_sum(_ + _).",
        "{ include(\"$jacamoJar/templates/common-cartago.asl\") } { include(\"$moise/asl/org-obedient.asl\") } !g. +!g.",
        "{ include(\"$jacamo/templates/common-moise.asl\") } play(chess). !g. +!g : play(_).",
        "p(1). +!a : p(X) | X = 2 <- if (p(Y)) { .print(Y + X) }; X > Y.",
        "+!g(X, X). +!g(X, Y). +!h(X). +!h(N::X). +!i[a]. +!i.",
        "+!g : .random(X) & X > 0.5. +!g : .random(X) & X > 0.5.",
        "select__option(_, _, _, _). +!g. +!g <- .print(2).",
        "+!g. { include(\"defaults.asl\") }\n//- defaults.asl\n+!g.",
        "{ begin bc(g) } +!g <- +g. { end }",
        "b. { include(\"shared.asl\") }\n//+ bob.asl\n{ include(\"shared.asl\") }\n//- shared.asl\n+!g : b.",
        "{ register_function(\"geo.area\", 1, \"area\") } area(X, X * X). +!g <- .print(1 + geo.area(2)).",
        "+!g : price(_, _).\n//- price.csv\nitem,cost\ntea,2\n//- tertulia.toml\n[[agents]]\nname = \"main\"\nfacts = [\"price.csv\"]",
    ] {
        let run = check(program);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{program}");
    }
}

#[test]
fn run_shows_the_warnings_and_goes_on() {
    let run = run_agent("!g. +!g <- .print(hi). +!h <- !gg(1).");
    assert_eq!((run.status, run.said()), (0, vec!["hi"]));
    assert!(run.stderr.contains("no plan for the goal `gg/1`"), "{}", run.stderr);
}

#[test]
fn syntax_only_takes_each_file_alone() {
    let files = [
        ("src/a.asl", "{ include(\"gone.asl\") } { begin own } !nothing. { end }"),
        ("src/deep/b.asl", "b(."),
    ];
    let run = run_with(&files, &["check", "--syntax-only", "src/a.asl"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let run = run_with(&files, &["check", "--syntax-only", "src"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("src/deep/b.asl:1:3"), "{}", run.stderr);
}

#[test]
fn json_is_as_in_the_fixture() {
    let files = [("a.asl", "+!año <- !delivr(1).\n+!deliver(_).\n"), ("b.asl", "b(.")];
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).expect("JSON");
    let run = run_with(&files, &["check", "--format", "json", "a.asl"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert_eq!(json(&run.stdout), json(include_str!("../fixtures/check-v1.json")));
    for broken in ["b.asl", "missing.asl"] {
        let run = run_with(&files, &["check", "--format", "json", broken]);
        assert_eq!(run.status, 2);
        assert_eq!(json(&run.stdout)["diagnostics"][0]["severity"], "error");
    }
}

#[test]
fn an_agent_that_needs_jacamo_is_told_once() {
    let includes = "{ include(\"$jacamo/templates/common-moise.asl\") }
        { include(\"$moise/asl/org-obedient.asl\") }";
    for (program, reason) in [
        ("!g. +!g <- adoptRole(editor).", "for `adoptRole(editor)` at main.asl:"),
        ("+obligation(_, _, What, _) <- .print(What).", "for `obligation("),
        ("+!write <- .print(done).", "nothing gives this agent a goal"),
    ] {
        let told = check(&format!("{includes} {program}")).stderr;
        assert!(told.contains(reason) && told.matches("part of JaCaMo").count() == 1, "{told}");
    }
    let other = check("{ include(\"$jacamo/templates/other.asl\") } !g. +!g.");
    assert!(other.stderr.contains("part of JaCaMo"), "{other:?}");
}
