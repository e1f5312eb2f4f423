//! What works in one process works across nodes.

use super::harness::Site;
use crate::live::repl;
use crate::support::tertulia;

const PLACES: &str = "agents = [{ name = 'a', node = 'm' }, { name = 'b', node = 'n' }]";

/// What `a` and `b` print on two nodes, which must be what they print in one process.
#[track_caller]
fn on_two_nodes(a: &str, b: &str) -> Vec<String> {
    let site = Site::new(&[("a.asl", a), ("b.asl", b), ("c.asl", ""), ("tertulia.toml", PLACES)]);
    let alone = tertulia(site.folder.path(), &["run", "."]);
    let nodes = ["m", "n"].map(|name| site.node(name, "m,n", &format!(". --log {name}.log")));
    let runs = nodes.map(|node| node.finish());
    for ((run, agent), log) in runs.iter().zip(["[a]", "[b]"]).zip(["m.log", "n.log"]) {
        let expected = alone.stdout.lines().filter(|line| line.starts_with(agent));
        assert_eq!(Vec::from_iter(run.stdout.lines()), Vec::from_iter(expected), "{run:#?}");
        assert!(run.status == alone.status && !run.stderr.contains("warning"), "{run:#?}");
        let replay = tertulia(site.folder.path(), &["run", "--replay", log]);
        assert_eq!((replay.status, &replay.stdout), (run.status, &run.stdout), "{replay:#?}");
    }
    runs.iter().flat_map(|run| run.said()).map(str::to_owned).collect()
}

#[test]
#[ignore = "needs nats-server"]
fn the_example_makes_the_same_decisions_on_three_nodes() {
    let site = Site::new(&[]);
    let alone = tertulia(site.folder.path(), &["run", "--example", "couriers", "--seed", "4"]);
    assert_eq!(alone.stdout.matches(" goes to courier").count(), 8, "{alone:#?}");
    // The second society finds what the first has left on the server.
    for _ in 0..2 {
        let start = |name| site.node(name, "north,south,east", "--example couriers --seed 4");
        let [north, south, east] = ["north", "south", "east"].map(start).map(|node| node.finish());
        assert_eq!((north.status, &north.stdout), (0, &alone.stdout), "{north:#?}");
        assert_eq!((south.status, east.status, south.stdout + &east.stdout), (0, 0, String::new()));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn every_performative_crosses() {
    let a = r#"!go. +!go <- .send(b, tell, p(1)); .send(b, tell, p(2)); .send(b, untell, p(1));
        .send(b, signal, ping); .wait(pong); .send(b, achieve, idle); .wait(idling);
        .send(b, unachieve, idle); .send(b, askOne, p(_), One); .print(One);
        .send(b, askOne, none, No); .print(No); .send([b, a], askAll, q(_), All); .sort(All, Sorted); .print(Sorted);
        .send(b, tellHow, { @new +?twice(X, Y) <- Y = 2 * X }); .send(b, askOne, twice(4, _), T); .print(T);
        .send(b, untellHow, new); .send(b, askHow, { +!idle }, How); .print(How);
        .send(b, askOne, q(_)); .wait(q(_)[source(b)]); .broadcast(achieve, last); .wait(done); .stopMAS(0, 3)."#;
    let b = "q(1). q(2). +ping[source(S)] <- .send(S, tell, pong).
        @own +!idle <- .send(a, tell, idling); .wait(never).
        +!last : not .intend(idle) & not .relevant_plan({ +?twice(_, _) }, _) <- .print(clean); .send(a, tell, done).";
    let said = on_two_nodes(a, b);
    assert_eq!(
        (said.len(), &*said[0], &*said[5]),
        (6, "p(2)[source(b)[source(a)]]", "clean"),
        "{said:#?}"
    );
}

#[test]
#[ignore = "needs nats-server"]
fn any_term_arrives_as_it_was_sent() {
    let a = r#"!go. +!go <- .set.create(S); .set.add(S, 1); .concat("a\"b", "\\", Text);
        Odd =.. ["no atom", [1], []];
        for (.member(T, [f(X, X, _, _), Text, "é😀", 1e999, 0.1 + 0.2, -3, 1e300, g(n::p[a(Y)]), ~q, [1|W],
                         'A b', S, Odd, { +!g(V) : V > 1 <- .print(V) }, (r & not s)])) {
            .send(b, askOne, same(T), _) }; .stopMAS."#;
    let said =
        on_two_nodes(a, "+?same(f(1, A, 2, B)) <- B = 3; .print(A). +?same(T) <- .print(T).");
    assert_eq!((said.len(), &*said[0]), (15, "1"), "{said:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn names_services_and_decisions_span_the_nodes() {
    let a = r#"utility(v, _, x, 1). utility(v, _, y, 0.5).
        !go. +!go <- .set_bid_timeout(3600000); .all_names(First); .print(First); .df_subscribe(tea); .wait(provider(b, "tea"));
        .madem_decide([x, y, [x, y]], all, [v], W, R); .print(W, R);
        .madem_decide(subsets([item(x, 2), item(y, 2), item(z, 1)], 3), all, [v], Set); .print(Set);
        .send(b, askOne, make, _); .all_names(Second); .df_search(tea, None); .print(Second, None);
        .kill_agent(c); .send(b, askOne, make, _); .all_names(Third); .print(Third);
        .stopMAS(300)."#;
    let b = r#"utility(v, _, y, 2). utility(v, _, z, 0.25). pair_utility(v, _, x, z, 3).
        !go. +!go <- .df_register(tea); .my_number(N); .print(N).
        +?make <- .df_deregister(tea); .create_agent(c, "c.asl")."#;
    let said = on_two_nodes(a, b);
    assert_eq!(said[2..], ["[x,z]", "[a,b,c][]", "[a,b,c]", "2"], "{said:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn nodes_may_have_programs_of_their_own_and_a_replay_says_why() {
    let a = "!go. +!go <- .send(b, achieve, greet(ana)).";
    let site = Site::new(&[("a.asl", a), ("b.asl", "+!greet(W) <- .print(W); .stopMAS.")]);
    let nodes = [site.node("m", "m,n", "a.asl"), site.node("n", "n,m", "b.asl --log log")];
    let [m, n] = nodes.map(|node| node.finish());
    assert_eq!((m.status, n.status, n.said()), (0, 0, vec!["ana"]), "{m:#?}{n:#?}");
    let why = repl(site.folder.path(), &["--replay", "log"], ":run\n:why !greet(_)\n");
    assert!(why.stdout.contains("greet(ana) to b, from outside this node"), "{why:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn a_node_can_refuse_plans_however_they_are_sent() {
    let a = r#"!go. +!go <- .send(b, tellHow, { +!g <- .print(oops) }); .send(b, tellHow, "+!g <- .print(oops).");
        .send(b, tell, { r :- .print(oops) }); .send(b, achieve, kqml_received(a, tellHow, "+!g <- .print(oops).", 1));
        !ask; .send(b, askOne, checked, _); .stopMAS.
        +!ask <- .send(b, askOne, .print(oops), _). -!ask[error(E)] <- .print(E)."#;
    let b = "+?checked : not r & not .relevant_plan({ +!g }, _) <- .print(clean).";
    let site = Site::new(&[("a.asl", a), ("b.asl", b)]);
    let nodes = [site.node("m", "m,n", "a.asl"), site.node("n", "m,n", "b.asl --refuse-plans")];
    let [m, n] = nodes.map(|node| node.finish());
    assert_eq!((m.said(), n.said()), (vec!["ask_failed"], vec!["clean"]), "{m:#?}{n:#?}");
    assert_eq!(n.stderr.matches("has `--refuse-plans`").count(), 5, "{n:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn a_node_at_the_prompt_knows_the_others_at_once_and_cannot_change_its_past() {
    let site = Site::new(&[("a.asl", ""), ("b.asl", "p(1). +hello <- .print(heard).")]);
    let other = site.node("n", "m,n", "b.asl");
    let words =
        format!("a.asl --clock real --node m --nodes m,n --node-timeout 20s --nats {}", site.url());
    let typed =
        ".send(b, signal, hello)\n:goto 0\n+x\n:goto end\n.send(b, askOne, p(_), A)\n.stopMAS\n";
    let run = repl(site.folder.path(), &Vec::from_iter(words.split(' ')), typed);
    assert!(
        run.stdout.contains("p(1)[source(b)]") && run.stderr.contains("cannot be undone"),
        "{run:#?}"
    );
    assert_eq!(other.finish().said(), ["heard"]);
}
