use super::{TRY, assert_ends, run_in};
use crate::support::Run;

const WORLD: &str = "kind = 'ontology'\nontology = 'terms.asl'";

const BAR: &str = "
    instance(t2, table). instance(bar, place). instance(t1, table).
    class(table, place). class(place). class(waiter, agent).
    instance(b, waiter).
    property(table, seats, 4). property(t1, seats, 2).
    relation(friend, agent, agent)[symmetric]. related(friend, a, b).
    relation(sits_at, agent, place). related(sits_at, c, t1).
    task(serve, [slot(executor, waiter)]). task(sit, [slot(where, place)]).";

fn in_bar(body: &str) -> Run {
    let source = format!(
        "!go. +!go <- {body}. {TRY}
        +!show(X, Fact) <- .findall(X, .ontology(Fact), All); .print(All)."
    );
    let likes = |thing| format!("utility(v, _, assign(_, _, {thing}), 1). ");
    let (b, c) = (likes("t2") + &likes("b"), likes("t1") + &likes("a"));
    run_in(WORLD, &[("a.asl", &source), ("b.asl", &b), ("c.asl", &c), ("terms.asl", BAR)])
}

#[test]
fn agents_ask_what_is_declared_and_inherited() {
    let run = in_bar(
        "!show(X, instance(X, place)); !show(X, instance(b, X)); !show(X, class(table, X));
        !show([X, N], property(X, seats, N)); !show(X, related(friend, X, a));
        !show(S, task(serve, S)); !try(.ontology(instance(_, tabel)))",
    );
    let expected = [
        "[t2,bar,t1]",
        "[waiter,agent]",
        "[place]",
        "[[t1,2],[t2,4]]",
        "[b]",
        "[[slot(executor,waiter)]]",
        "the ontology has no class `tabel`",
    ];
    assert_eq!(run.said(), expected, "{run:#?}");
}

#[test]
fn agents_change_the_ontology() {
    let run = in_bar(
        "remove_instance(t1); add_instance(t3, table); relate(sits_at, a, t3); unrelate(friend, b, a);
        !show(X, instance(X, table)); !show([R, X], related(R, X, _)); !try(relate(friend, a, t2))",
    );
    let refusal = "`friend` needs an instance of `agent`, and `t2` is one of `table`";
    assert_eq!(run.said(), ["[t2,t3]", "[[sits_at,a]]", refusal], "{run:#?}");
}

#[test]
fn decisions_take_candidates_and_voters_from_the_ontology() {
    let run = in_bar(
        ".madem_allocations(sit, [slot(where, class(place))], Seats);
        .madem_decide(Seats, typed, [v], [assign(_, _, Seat)]);
        .madem_allocations(serve, [slot(executor, class(agent))], Servers);
        .madem_decide(Servers, typed, [v], [assign(_, _, Server)], report(_, Welfare, _, _));
        .print([Seat, Server, Welfare])",
    );
    assert_eq!(run.said(), ["[t1,b,1]"], "{run:#?}");
}

#[test]
fn a_mistake_in_the_file_has_its_place() {
    for (second_line, cause) in [
        ("class(cup, mug).", "the classes form a cycle"),
        ("class(jug, vesel).", "no class `vesel`"),
        ("instance(m, mugg).", "did you mean `mug`?"),
        ("task(wash, [slot(thing, pan)]).", "no class `pan`"),
        ("task(wash, thing).", "expected [slot(Name, Class), ...]"),
        ("related(on, a, a).", "no relation `on`"),
        ("property(pan, size, 1).", "no instance or class `pan`"),
        ("clas(x).", "is not something that an ontology states"),
        ("~class(x).", "is not something that an ontology states"),
        ("instance(a, cup).", "`a` is an agent, and `cup` is not a class of agents"),
        ("property(cup, size, 2).", "the `size` of `cup` is declared twice"),
        ("class(3).", "expected a name"),
        ("+!g <- true.", "holds only facts"),
    ] {
        let text = format!("class(cup). class(mug, cup). property(cup, size, 1).\n{second_line}");
        let run = run_in(WORLD, &[("a.asl", ""), ("terms.asl", &text)]);
        assert_ends(&run, 2, cause);
        assert_ends(&run, 2, "terms.asl:2:1");
    }
}
