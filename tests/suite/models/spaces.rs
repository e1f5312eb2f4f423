//! Neighbours on a grid, in a continuous space and in a network.

use super::{assert_refused, model, says};
use crate::support::run_with;

/// Each agent compares the native answers with those of a search through everybody.
#[test]
fn neighbours_are_those_that_a_full_search_finds() {
    let source = "gap(A, B, Side, D) :- torus & D = math.min(math.abs(A - B), Side - math.abs(A - B)).
        gap(A, B, _, math.abs(A - B)) :- not torus.
        close(R, Name, W) :- .position(X, Y) & at(X2, Y2, W)[source(Name)] & gap(X, X2, 9, DX)
            & gap(Y, Y2, 6, DY) & reaches(DX, DY, R) & W > 2.
        +roam : .my_number(N) <- -+wealth(N); .abolish(at(_, _, _)); jump.
        +tell : .position(X, Y) & wealth(W) <- .broadcast(tell, at(X, Y, W)).
        +ask <- for (.member(R, [0, 1, 2, 4, 100])) {
            .setof(Name, close(R, Name, _), Wanted); .findall(W, close(R, _, W), Values);
            .all_near(R, wealth(V) & not V <= 2, Found); .sort(Found, Wanted);
            .sum_near(R, wealth(V) & (V == 3 | V > 3), [1, V], [.length(Values), math.sum(Values)]) }.";
    let (square, disc) = ("math.max(X, Y) <= R", "X * X + Y * Y <= R * R");
    for (kind, reaches) in [("grid", square), ("continuous", disc)] {
        for torus in [true, false] {
            let top = format!(
                "visible = ['wealth']\nsteps = {{ count = 2, phases = ['roam', 'tell', 'ask'] }}
                 world = {{ kind = '{kind}', size = [9, 6], torus = {torus} }}"
            );
            let rules = format!("torus :- {torus}.\nreaches(X, Y, R) :- {reaches}.\n");
            assert_eq!(says(&top, 14, &(rules + source)), "", "{top}");
        }
    }
}

#[test]
fn a_torus_and_diagonals_shorten_moves_and_paths() {
    let top = "world = { kind = 'grid', size = [9, 9], torus = true, directions = 8 }";
    let source = "!go.\n+!go <- jump(0, 0); move(northwest); ?at(X, Y); .print([X, Y]);
        grid.path(8, 8, 1, 1, Path); .print(Path); shift(3, -10); ?at(X2, Y2); .print([X2, Y2]).";
    assert_eq!(says(top, 1, source), "[8,8]; [southeast,southeast]; [2,7]");
}

#[test]
fn only_one_rival_gets_the_grass_or_the_prey() {
    let top = "steps.count = 3\nworld = { kind = 'grid', size = [1, 1], cells.grass = { initial = 1, max = 1, regrow = 0.5 } }";
    let source = "+step(N) : not .my_name(a1)
        <- harvest(grass, 1, Got); if (Got > 0) { .print(ate(N)) }; catch(a1, Done); if (Done == true) { .print(caught) }.";
    let mut said = Vec::from_iter(says(top, 6, source).split("; ").map(str::to_owned));
    said.sort();
    assert_eq!(said, ["ate(1)", "ate(3)", "caught"]);
}

#[test]
fn a_value_diffuses_and_none_is_lost() {
    let top =
        "steps.count = 2\nworld = { kind = 'grid', size = [3, 1], cells.scent.diffuse = 0.5 }";
    let source = "+step(1) <- jump(0, 0); deposit(scent, 16).
        +step(2) : .cell(scent, A) & .cell(scent, 1, 0, B) & .metric(scent, C) <- .print([A, B, C]).";
    assert_eq!(says(top, 1, source), "[14,2,16]");
}

#[test]
fn a_child_is_born_in_place_until_the_grid_is_full() {
    let open = "steps.count = 2\nworld = { kind = 'continuous', size = [9, 9] }";
    let source =
        "+step(1) <- jump(1.5, 2); .hatch(cry).\n+!cry : .position(X, Y) <- .print([X, Y]).";
    assert_eq!(says(open, 1, source), "[1.5,2]");
    let tight = "steps.count = 9\nworld = { kind = 'grid', size = [2, 2], collisions = true }";
    assert_refused(&model(tight, 1, "+step <- .hatch."), "the grid is full", "a.asl:1:");
    assert_refused(&model(tight, 4, "+step <- jump."), "the grid is full", "a.asl:1:");
    assert_refused(&model(tight, 5, "+step."), "no free cell", "tertulia.toml:2:");
    assert_refused(
        &model(tight, 1, "+step <- .count_near(1, rich, _)."),
        "neighbours can see",
        "a.asl:1:",
    );
}

#[test]
fn a_broadcast_reaches_those_in_range_and_those_with_no_body() {
    let top = "world = { kind = 'grid', map = '@@.@', hearing = 1, bodies = ['a1', 'a2', 'a3'] }";
    let source = "!go.\n+!go : .my_name(a1) <- .broadcast(tell, hi).\n+!go.\n+hi : .my_name(Me) <- .print(Me).";
    assert_eq!(says(top, 4, source), "a2; a4");
}

#[test]
fn networks_have_their_degrees() {
    let source = "!go.\n+!go : .count_near(links, true, N) <- .metric_sample(d, N).
        +step : .my_number(1) & .metric(d_mean, A) & .metric(d_min, B) & .metric(d_max, C) <- .print(A, \" \", B, \" \", C).";
    let degrees = |network: &str| {
        let said = says(&format!("steps.count = 1\nnetwork = {{ {network} }}"), 300, source);
        <[f64; 3]>::try_from(Vec::from_iter(
            said.split(' ').map(|it| it.parse::<f64>().unwrap().round()),
        ))
        .unwrap()
    };
    assert_eq!(degrees("kind = 'small_world', degree = 4, rewire = 0"), [4.0; 3]);
    assert!(matches!(
        degrees("kind = 'small_world', degree = 4, rewire = 1"),
        [4.0, 2.0, 6.0..15.0]
    ));
    assert!(matches!(degrees("kind = 'scale_free', degree = 4"), [4.0, 2.0, 20.0..300.0]));
    assert!(matches!(degrees("kind = 'random', degree = 3"), [3.0, 0.0, 6.0..15.0]));
}

#[test]
fn links_are_read_made_and_cut() {
    let project = "steps.count = 3\nnetwork = { kind = 'edges', file = 'e.csv' }\n[[agents]]\nsource = 'a.asl'\ncount = 4";
    let source =
        "+step(N) : .my_name(a1) & .all_near(links, true, L) & .all_near(links(2), true, Far)
        <- .print(L, Far); if (N == 1) { .link(a4); .unlink(a2) } else { .kill_agent(a4) }.";
    let run = |edges| {
        run_with(&[("tertulia.toml", project), ("a.asl", source), ("e.csv", edges)], &["run", "."])
    };
    for edges in ["from,to\na1,a2\na3,a2\n", "1,2\n2,3\n3,2\n"] {
        assert_eq!(run(edges).said(), ["[a2][a2,a3]", "[a4][a4]", "[][]"], "{edges}");
    }
    assert_refused(&run("from,to\na1,a2\na1,a9\n"), "`a9` is not an agent", "e.csv:3");
    assert_refused(&run("from,to\na1,a1\n"), "to itself", "e.csv:2");
}

#[test]
fn an_impossible_network_is_refused() {
    for (network, cause) in [
        ("kind = 'random', degree = 5", "cannot have 5 links"),
        ("kind = 'scale_free', degree = 3", "an even number"),
        ("kind = 'small_world', degree = 2, rewire = 2", "a probability"),
        ("kind = 'small_world', degree = 2", "needs `rewire`"),
        ("kind = 'smallworld'", "did you mean `small_world`?"),
        ("kind = 'empty', agents = ['b']", "unknown group `b`"),
    ] {
        assert_refused(
            &model(&format!("network = {{ {network} }}"), 5, ""),
            cause,
            "tertulia.toml:1:",
        );
    }
}
