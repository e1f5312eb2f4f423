use super::{TRY, assert_ends, run_in};
use crate::support::Run;

fn on_grid(settings: &str, files: &[(&str, &str)]) -> Run {
    run_in(&format!("kind = 'grid'\n{settings}"), files)
}

#[test]
fn an_agent_walks_round_walls_and_carries_gold_home() {
    let map = "map = '''\n@#g\n...\nD..'''\nitems = { g = 'gold' }\nplaces = { D = 'depot' }";
    let source = format!(
        "!fetch. {TRY}
        +!fetch : item(gold, X, Y) & grid.path(0, 0, X, Y, Way)
           <- .print(Way); !try(move(east)); !try(move(up)); !try(pick); !try(fly);
              !go(X, Y); pick(Kind); ?carrying(Kind, N); .print(Kind, N); !try(pick);
              !go(0, 2); !try(drop(lead)); drop.
        +!go(X, Y) : at(X, Y).
        +!go(X, Y) <- move_towards(X, Y); !go(X, Y).
        +stored(depot, gold, N) : remaining(gold, 0) <- .print(stored, N)."
    );
    let run = on_grid(map, &[("a.asl", &source)]);
    let mut said = run.said();
    assert!(said.remove(4).starts_with("the world has no action fly/0 (it has move/1"), "{run:#?}");
    let expected = [
        "[south,east,east,north]",
        "there is no floor at (1, 0)",
        "`up` is not north, east, south or west",
        "there is nothing at (0, 0)",
        "gold1",
        "`a` cannot carry any more",
        "`a` carries no lead",
        "stored1",
    ];
    assert_eq!(said, expected);
}

#[test]
fn range_and_walls_limit_sight_and_speech() {
    let speaker = "!go. +!go <- .findall(N, agent(N, _, _), L); .print(L); .broadcast(tell, hi).";
    let ear = "+hi <- .print(heard).";
    let files = [("a.asl", ear), ("b.asl", ear), ("c.asl", speaker), ("d.asl", ear)];
    let settings = "map = '@..@.@#@'\nview = 2\nhearing = 2\nopaque_walls = true";
    assert_eq!(on_grid(settings, &files).stdout, "[c] [b]\n[b] heard\n");
}

#[test]
fn one_of_two_rivals_gets_a_cell() {
    let rival = |direction| format!("!try(move({direction})). {TRY}");
    let (a, b) = (rival("east"), rival("west"));
    let run = on_grid("map = '@.@'\ncollisions = true", &[("a.asl", &a), ("b.asl", &b)]);
    assert_eq!(run.said(), ["another agent stands at (1, 0)"]);
}

#[test]
fn a_walker_goes_round_another_and_can_change_its_mind() {
    let source =
        "!go. +!go <- move_towards(4, 0); move_towards(4, 0); move(south); !to(4, 0); !to(0, 1).
        +!to(X, Y) : at(X, Y) <- .print(X, Y). +!to(X, Y) <- move_towards(X, Y); !to(X, Y).";
    let settings = "map = '''\n@..@.\n.....\n.....'''\ncollisions = true";
    let run = on_grid(settings, &[("a.asl", source), ("b.asl", "")]);
    assert_eq!((run.said(), &*run.stderr), (vec!["40", "01"], ""));
}

#[test]
fn lock_step_waits_for_a_slow_thinker_and_not_for_an_idle_agent() {
    let quick = "!go. +!go <- move(east); ?step(S); ?agent(b, X, _); .print(S, X); skip; ?step(T); .print(T).";
    let slow = "n(0). !go. +!go <- while (n(N) & N < 500) { -+n(N + 1) }; move(east).";
    let files = [("a.asl", quick), ("b.asl", slow), ("c.asl", "")];
    let run = on_grid("map = '@.@.@'\nlock_step = true\naction_time = 1", &files);
    assert_eq!(run.said(), ["13", "2"], "{run:#?}");
}

#[test]
fn a_body_does_one_thing_at_a_time() {
    let source = "!go. !go. +!go <- move(east). !look. +!look <- .wait(300); ?at(X, _); .print(X).
        +at(2, _) <- .print(there).";
    assert_eq!(on_grid("map = '@..'", &[("a.asl", source)]).said(), ["1", "there"]);
}

#[test]
fn mistakes_in_the_settings_are_refused() {
    for (settings, cause, line) in [
        ("", "needs one of `map`", 4),
        ("map = '''\n...\n..'''", "the row `..` has 2", 5),
        ("map = '.x'", "unknown mark `x` at (1, 0)", 5),
        ("size = [0, 4]", "this one is 0 by 4", 4),
        ("size = [60000, 60000]", "this one is 60000 by 60000", 4),
        ("size = [2, 2]\nfield_of_view = 1", "unknown setting `field_of_view`", 6),
        ("size = [2, 2]\nview = -1", "expected a whole number", 6),
        ("size = [2, 2]\nscatter.gold = 'x'", "expected a whole number", 6),
        ("size = [2, 2]\nscatter = { gold = 5 }", "over 4 free cells", 6),
        ("map_file = 'none.txt'", "cannot find `none.txt`", 4),
    ] {
        let run = on_grid(settings, &[("a.asl", "")]);
        assert_ends(&run, 2, cause);
        assert_ends(&run, 2, &format!("tertulia.toml:{line}:"));
    }
    assert_ends(&run_in("kind = 'gird'", &[]), 2, "did you mean `grid`?");
    assert_ends(&on_grid("map = '#'", &[("a.asl", "")]), 1, "no free cell for `a`");
}

#[test]
fn a_pick_that_fails_leaves_the_item() {
    let source =
        format!("!go. +!go <- move(east); !try(pick(gold(_))); pick(Kind); .print(Kind). {TRY}");
    let run = on_grid("map = '@g'\nitems = { g = 'gold' }", &[("a.asl", &source)]);
    assert!(matches!(run.said()[..], [_, "gold"]), "{run:#?}");
}

#[test]
fn a_crowd_perceives_its_neighbours_however_the_program_asks() {
    let project =
        "world = { kind = 'grid', size = [8, 8] }\n[[agents]]\nsource = 'a.asl'\ncount = 100";
    for step in [
        "?at(N, _)",
        ".count(agent(_, _, _), N)",
        ".findall(B, .belief(B), All); .length(All, N)",
        ".term2string(T, \"agent(_, _, _)\"); .count(T, N)",
    ] {
        let source = format!("!g. +!g <- skip; {step}; .print(N).");
        let files = [("tertulia.toml", project), ("a.asl", &source)];
        let plain = crate::support::run_with(&files, &["run", "."]);
        let saved = crate::support::run_with(&files, &["run", ".", "--save", "s.bin"]);
        assert_eq!((plain.said().len(), &plain.stdout), (100, &saved.stdout), "{step}");
    }
}
