//! Tasks that take several agents.

use super::run_agents;
use super::worlds::{example, project};

#[test]
fn the_planner_knows_how_many_a_task_takes() {
    let source = r#"at(a).
        operator(lift, [at(a)], [at(c)], [at(a)], agents(3)).
        operator(push(A, B), [at(A), ramp(A, B)], [at(B)], [at(A)]).
        ramp(a, b). ramp(b, c).
        !go. +!go <- for (.member(Team, [3, 2])) {
               planner.solve([at(c)], _, [team(Team), tasks(Tasks), agents(N)]); .print(Tasks, N) }
            planner.next([at(c)], Task, [agents(M)]); .print(Task, M);
            planner.next([at(c)], _, [operators([operator(x, [], [], [], agents(0))])]).
        -!go[error(Error)] <- .print(Error)."#;
    let expected = ["[lift]3", "[push(a,b),push(b,c)]1", "lift3", "malformed_operator"];
    assert_eq!(run_agents(&[("a", source)]).said(), expected);
}

const CREW: &str = r#"
    +!perform(Task) <- .print(Task, " at ", system.time div 1000); -down; +up.
    { include("joint_tasks.asl") }
    down.
    operator(lift, [down], [up], [down], agents(3)).
    +pledged(_, _) <- !help."#;

#[test]
fn three_start_together_when_one_has_refused_and_one_is_gone() {
    let leader = CREW.replace("+pledged(_, _) <- !help.", "")
        + "candidate(X) :- .member(X, [b, nobody, c, d]). !pursue([up]).";
    let shirker = format!("{CREW} unwilling(_, _).");
    let run = run_agents(&[("a", &leader), ("b", &shirker), ("c", CREW), ("d", CREW)]);
    let mut lifters: Vec<_> = run.stdout.lines().map(|line| &line[..3]).collect();
    lifters.sort();
    assert_eq!(lifters, ["[a]", "[c]", "[d]"]);
    assert!(run.said().iter().all(|line| *line == run.said()[0]), "{}", run.stdout);
}

#[test]
fn a_leader_who_finds_nobody_has_no_plan() {
    let leader = format!("{CREW} !go. +!go <- !pursue([up]). -!go[error(E)] <- .print(E).");
    assert_eq!(run_agents(&[("a", &leader)]).said(), ["no_plan"]);
}

/// A few seeds keep this quick; the example's `sofa` experiment runs a hundred.
#[test]
fn the_sofa_is_moved_whatever_becomes_of_the_first_partner() {
    for (seed, fate, line) in [
        (1, "helps", "has got the sofa into"),
        (2, "refuses", "is refused by"),
        (3, "leaves", "as a partner"),
        (4, "dies", "let go of the sofa"),
        // Here carrying suits a flatmate who has no wish about the sofa, and its owner would die.
        (158, "dies", "let go of the sofa"),
    ] {
        let (run, metrics) =
            example("flat", seed, &["sofa=true", &format!("first_partner={fate}")]);
        assert!(run.stdout.contains(line), "{fate}: {}", run.stdout);
        assert_eq!(metrics["sofa_in_place"].as_f64(), Some(1.0));
    }
}

#[test]
fn one_alone_cannot_move_the_sofa_and_two_can() {
    let world =
        "kind = 'flat'\ntime_limit = 60\nsofa = { room = 'room1', goals = { a = 'room2' } }";
    let carrier = "!go. +!go <- .wait(1); carry(sofa, room1, room2).";
    assert!(project(world, carrier, "").stdout.contains("not solved"));
    assert!(project(world, carrier, carrier).stdout.starts_with("[flat] solved"));
}
