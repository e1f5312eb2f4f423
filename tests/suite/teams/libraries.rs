use super::{assert_lines, run_agents};

const TALKER: &str = r#"{ include("dialogues.asl") }
    to_tell(hello).
    +heard(Other, News) <- .print(News, " from ", Other).
    +!call(Other) <- !converse(Other, Outcome); .print(Outcome).
"#;

fn calling(other: &str) -> String {
    format!("{TALKER} !call({other}).")
}

#[test]
fn a_dialogue_goes_through_its_stages() {
    let caller = format!("{} +dialogue(_, Stage) <- .print(Stage).", calling("b"));
    let run = run_agents(&[("a", &caller), ("b", TALKER)]);
    let stages = ["[a] calling", "[a] reaching", "[a] talking", "[a] listening"];
    assert_lines(
        &run,
        &[&stages[..], &["[b] hello from a", "[a] hello from b", "[a] talked"]].concat(),
    );
}

#[test]
fn a_second_caller_is_refused() {
    let run = run_agents(&[("a", &calling("c")), ("b", &calling("c")), ("c", TALKER)]);
    assert_lines(&run, &["[b] refused", "[c] hello from a", "[a] hello from c", "[a] talked"]);
}

#[test]
fn two_who_call_each_other_talk_once_whatever_the_timing() {
    // In microseconds; a round takes 10.
    for delay in (0..160).step_by(10) {
        let late = |other| format!("{TALKER} !go. +!go <- .wait({delay} / 1000); !call({other}).");
        for (a, b) in [(calling("b"), late("a")), (late("b"), calling("a"))] {
            let run = run_agents(&[("a", &a), ("b", &b)]);
            let mut lines: Vec<_> = run.stdout.lines().collect();
            lines.sort_unstable();
            assert_eq!(
                lines,
                ["[a] hello from b", "[a] talked", "[b] hello from a", "[b] talked"],
                "{delay}"
            );
        }
    }
}

#[test]
fn a_ring_of_callers_and_a_deaf_listener_block_nobody() {
    let run = run_agents(&[("a", &calling("b")), ("b", &calling("c")), ("c", &calling("a"))]);
    assert_eq!(run.said(), ["refused"; 3]);
    let deaf = "+!kqml_received(_, _, _, _).";
    assert_eq!(run_agents(&[("a", &calling("b")), ("b", deaf)]).said(), ["unheard"]);
}

fn cleaner(goal: &str, then: &str) -> String {
    format!(
        r#"{{ include("team_formation.asl") }}
        !main. +!main <- !aim_at({goal}); {then}; .wait(60000); .setof(M, mate(M), All); .print(All).
        +declined(Other, Relation) <- .print(Other, " is ", Relation)."#
    )
}

/// Figure 2 of *Integrating social skills in task-oriented 3D IVA*.
#[test]
fn b_and_c_each_team_up_with_a_and_not_with_each_other() {
    let run = run_agents(&[
        ("a", &cleaner("[clean(kitchen), clean(hall), clean(bedroom)]", ".wait(0)")),
        ("b", &cleaner("[clean(kitchen)]", "!converse(a, _)")),
        ("c", &cleaner("[clean(hall)]", ".wait(5000); !converse(a, _); !converse(b, _)")),
    ]);
    assert_lines(
        &run,
        &["[b] c is not_related", "[c] b is not_related", "[a] [b,c]", "[b] [a]", "[c] [a]"],
    );
}

#[test]
fn mates_part_when_their_goals_do() {
    let run = run_agents(&[
        ("a", &cleaner("[p, q]", ".wait(0)")),
        (
            "b",
            &cleaner("[p]", "!converse(a, _); !aim_at([q]); ?mate(a); .wait(9); !aim_at([q, r])"),
        ),
    ]);
    let mut said = run.said();
    said[..2].sort_unstable();
    assert_eq!(said, ["a is partially_related", "b is partially_related", "[]", "[]"]);
}

#[test]
fn the_first_announcer_is_trusted_until_its_task_is_seen_to_be_over() {
    let announcer = |delay: u32, adds: &str| {
        format!(
            r#"{{ include("task_coordination.asl") }} !main.
            +!main <- .wait({delay}); !mention(c, task(operator(move(door), [shut(door)], [{adds}], [shut(door)])))."#
        )
    };
    let hearer = r#"{ include("task_coordination.asl") }
        shut(door).
        operator(enter, [open(door)], [inside], []).
        operator(paint(door), [], [painted], []).
        !main.
        +!main <- .wait(100); !report; -shut(door); .wait(1); !report.
        +!report : coordination(Options) <-
            .findall(Who, c_belief(Who, _), Trusted);
            planner.next(inside, _, [outcome(Enter) | Options]);
            planner.next(painted, _, [outcome(Paint) | Options]);
            .print([Trusted, Enter, Paint])."#;
    let run = run_agents(&[
        ("a", &announcer(20, "bolted(door)")),
        ("b", &announcer(10, "open(door)")),
        ("c", hearer),
    ]);
    assert_eq!(run.said(), ["[[b],found,no_plan]", "[[],no_plan,found]"]);
}

/// An agent on a ring of twelve rooms, who pursues the goal and says how that ended.
fn walker(goal: &str, more: &str) -> Vec<String> {
    let source = format!(
        r#"{more}
        +!perform(go(_, To)) <- -+at(To).
        {{ include("task_controller.asl") }}
        at(0).
        door(A, B) :- .range(A, 0, 11) & (B = (A + 1) mod 12 | B = (A + 11) mod 12).
        operator(go(A, B), [at(A), door(A, B)], [at(B)], [at(A)]).
        !main. +!main <- !pursue({goal}); ?at(Room); .print(Room).
        -!main[error(Error)] <- .print(Error)."#
    );
    run_agents(&[("a", &source)]).said().into_iter().map(str::to_owned).collect()
}

#[test]
fn the_controller_gets_out_of_a_misleading_heuristic() {
    let homesick = "planner_option(heuristic(h)). h(S, _, 1) :- .member(at(0), S). h(_, _, 9).";
    assert_eq!(walker("[at(6)]", homesick), ["6"]);
}

#[test]
fn the_controller_fails_and_does_not_loop() {
    assert_eq!(walker("[at(12)]", ""), ["no_plan"]);
    assert_eq!(walker("[at(3), at(9)]", ""), ["no_plan"]);
    assert_eq!(walker("[at(_)]", ""), ["malformed_goal"]);
    assert_eq!(walker("at(2)", "planner_option(budget(10))."), ["out_of_budget"]);
    assert_eq!(
        walker(
            "at(2)",
            "+!perform(_) : at(1) <- ?legs. -!main[error(test_goal_failed)] <- .print(lame)."
        ),
        ["lame"]
    );
}
