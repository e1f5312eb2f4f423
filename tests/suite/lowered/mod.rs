//! The lowered form of plans, held to the numbered steps on random programs. A run with `--profile`
//! takes only numbered steps.

#[path = "../../../benches/differential/calls.rs"]
mod calls;
mod corners;
#[path = "../../../benches/differential/society.rs"]
mod society;
#[path = "../../../benches/differential/solo.rs"]
mod solo;

use std::fs;
use std::ops::Range;
use std::path::Path;

use tertulia::Random;

use crate::support::{folder_with, tertulia};

const MOST_ROUNDS: &str = "20000";

/// What a run printed and warned of, its exit status and its rounds.
#[derive(Debug, PartialEq)]
struct Outcome {
    output: String,
    warnings: String,
    status: i32,
    rounds: u64,
}

fn run(folder: &Path, args: &[&str], is_numbered: bool) -> Outcome {
    let form: &[&str] = if is_numbered { &["--profile"] } else { &[] };
    let run = tertulia(folder, &[&["run", "--metrics", "metrics.json"], args, form].concat());
    let metrics = fs::read(folder.join("metrics.json")).expect(&run.stderr);
    let metrics: serde_json::Value = serde_json::from_slice(&metrics).unwrap();
    // The profile's tables are the only other thing on that stream.
    let is_warning = |line: &&str| {
        let words = line.trim_start();
        ["warning", "error", "-->", "= "].iter().any(|start| words.starts_with(start))
    };
    let warnings = Vec::from_iter(run.stderr.lines().filter(is_warning)).join("\n");
    let rounds = metrics["rounds"].as_u64().unwrap();
    Outcome { output: run.stdout, warnings, status: run.status, rounds }
}

/// Compares whole runs, and one that changes from the lowered form to the other at a random round.
fn assert_same(seed: u64, mut agents: Vec<(String, String)>) {
    agents.iter_mut().for_each(|(name, _)| *name += ".asl");
    let files = Vec::from_iter(agents.iter().map(|(name, text)| (&**name, &**text)));
    let (folder, names) = (folder_with(&files), Vec::from_iter(files.iter().map(|file| file.0)));
    let (folder, program) =
        (folder.path(), format!("seed {seed}: {agents:#?}").replace("\\n", "\n"));
    let whole = [&names[..], &["--max-cycles", MOST_ROUNDS]].concat();
    let numbered = run(folder, &whole, true);
    assert_eq!(run(folder, &whole, false), numbered, "{program}");

    let round = Random::new(seed, "round").below(numbered.rounds as usize).to_string();
    let first = [&names[..], &["--max-cycles", &round, "--save", "run.ckpt"]].concat();
    let first = run(folder, &first, false);
    let rest = run(folder, &["--resume", "run.ckpt", "--max-cycles", MOST_ROUNDS], true);
    let joined = (first.output + &rest.output, rest.rounds);
    assert_eq!(joined, (numbered.output, numbered.rounds), "round {round} of {program}");
}

/// `LOWERED_PROGRAMS` asks for a longer search.
fn seeds() -> Range<u64> {
    0..std::env::var("LOWERED_PROGRAMS").map_or(40, |count| count.parse().unwrap())
}

#[test]
fn one_agent_does_the_same_in_both_forms() {
    for seed in seeds() {
        assert_same(seed, vec![("a".into(), solo::program(seed)), ("referee".into(), "".into())]);
    }
}

#[test]
fn several_agents_do_the_same_in_both_forms() {
    let calls = calls::all();
    for seed in seeds() {
        let referee = ("referee".into(), "!go. +!go <- .broadcast(achieve, begin).".into());
        assert_same(seed, [society::program(seed, &calls), vec![referee]].concat());
    }
}

#[test]
fn a_context_that_rules_a_plan_out_hides_no_fault_in_its_trigger() {
    let program = "!m. +!m <- !g(1, X, X - 1). +!g(N, a, Y) : N > 0 & N > 5. +!g(_, _, _).";
    let folder = folder_with(&[("a.asl", program)]);
    let lowered = run(folder.path(), &["a.asl"], false);
    assert!(lowered.warnings.contains("`-` needs a number"), "{lowered:?}");
    assert_eq!(lowered, run(folder.path(), &["a.asl"], true));
}

/// As in Jason, where no variable of the default namespace matches such an argument.
#[test]
fn replacing_a_belief_spares_one_with_an_argument_in_a_namespace() {
    for size in [0, 2, 20, 40, 300] {
        let program = format!(
            "!m. +!m <- for (.range(I, 1, {size})) {{ +p(I) }}; -+p(n::a); -+p(n::b);
             .findall(X, p(n::X), L); .print(L, .count(p(_)))."
        );
        let folder = folder_with(&[("a.asl", &program)]);
        let expected = format!("[a] [b,a]{}\n", (size - 2).max(0));
        for is_numbered in [false, true] {
            assert_eq!(run(folder.path(), &["a.asl"], is_numbered).output, expected);
        }
    }
}

#[test]
fn whether_faulty_arithmetic_in_a_query_is_reached_does_not_depend_on_hashes() {
    for (size, reached) in [(5, 100), (20, 100), (200, 0), (300, 0)] {
        let program = format!(
            "!m. +!m <- for (.range(I, 1, {size})) {{ +p(1, I) }};
             for (.range(I, 1, 100)) {{ .concat(k, I, Key); !g([a], Key) }}; .print(.count(r(_))).
             +!g(B, Key) : not p(0 * B, Key).
             +!g(_, Key) <- +r(Key)."
        );
        let folder = folder_with(&[("a.asl", &program)]);
        for is_numbered in [false, true] {
            let output = run(folder.path(), &["a.asl"], is_numbered).output;
            assert!(output.ends_with(&format!("[a] {reached}\n")), "{size}: {output}");
        }
    }
}

#[test]
fn an_answer_has_no_source_location() {
    let program = "j(1). !m. +!m <- .send(a, askOne, j(_), A); .get_src_info(A, B); .print(B).";
    let folder = folder_with(&[("a.asl", program)]);
    for is_numbered in [false, true] {
        assert_eq!(run(folder.path(), &["a.asl"], is_numbered).output, "[a] j(1)[source(a)]\n");
    }
}

#[test]
fn an_index_of_many_plans_keeps_their_order_as_they_change() {
    let program = "!m.
        +!m <- for (.range(I, 1, 12)) { .add_plan({ +!g(I, I) }, self, end) }; !ask;
               .add_plan({ +!g(N, first) : N > 6 }, self, begin); .add_plan({ +!g(_, last) }, self, end); !ask.
        +!ask <- for (.range(_, 1, 200)) { !g(12, _) }; !g(6, A); !g(7, B); !g(0, C); .print([A, B, C]).
        +!g(0, zero) : true.";
    let folder = folder_with(&[("a.asl", program)]);
    for is_numbered in [false, true] {
        let output = run(folder.path(), &["a.asl"], is_numbered).output;
        assert_eq!(output, "[a] [6,7,zero]\n[a] [6,first,zero]\n");
    }
}

#[test]
fn free_variables_faults_and_last_calls_are_the_same_in_both_forms() {
    for seed in seeds() {
        let agents = ["a", "b"].map(|name| (name.to_owned(), corners::program(seed, name)));
        assert_same(seed, [&agents[..], &[("c".into(), corners::IDLE.into())]].concat());
    }
}

#[test]
fn a_lone_message_goes_round_in_the_same_rounds_between_timers() {
    let node = |next: &str| {
        format!(
            "+!hop(0).
             +!hop(N) : N mod 17 == 0 <- .at(\"now +1 ms\", {{+!ring(N)}}); .send({next}, achieve, hop(N - 1)).
             +!hop(N) : N mod 50 == 1 <- .wait(2); .send([{next}], achieve, hop(N - 1)).
             +!hop(N) <- .send({next}, achieve, hop(N - 1)).
             +!ring(N) <- .nano_time(T); .print(N, \" \", T)."
        )
    };
    for seed in 0..8 {
        let first = node("b") + &format!("!hop({}).", 300 + seed);
        assert_same(
            seed,
            vec![("a".into(), first), ("b".into(), node("c")), ("c".into(), node("a"))],
        );
    }
}

#[test]
fn arithmetic_that_meets_nan_or_no_number_is_the_same_in_both_forms() {
    let program = "!m.
        +!m <- for (.member(X, [0 / 0, 1 / 0, -0, 2, a, _]) & .member(Goal, [f(X), g(X), h(X), k(X)])) { !try(Goal) }.
        +!try(Goal) <- !Goal.
        -!try(_)[error_msg(Why)] <- .print(Why).
        +!f(X) <- Y = math.round(X * 0) + X ** 0; .print(Y).
        +!g(X) <- Y = 1 / (X - 0) + 2 ** (X * 0); .print(Y).
        +!h(X) : X >= 0 & X < 3 & X \\== 1 <- .print(in).
        +!h(X) : X \\== X <- .print(odd).
        +!h(X) <- .print(out).
        +!k(X) <- if (X mod 2 <= X div 1) { .print(yes) } else { .print(no) }.";
    assert_same(0, vec![("a".into(), program.into())]);
}
