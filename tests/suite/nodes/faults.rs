//! Servers that die, links that break, nodes that go, and messages that are too many or too large.

use nix::sys::signal::Signal;

use super::harness::{Node, Relay, Site};

/// It stays at most 10,000 ahead, so that it is still sending when something breaks.
const SENDER: &str = "!go. +!go <- for (.range(I, 1, 100000)) { .send(b, signal, n(I));
    if (I mod 10000 == 0) { .send(b, askOne, alive, _) } }; .send(b, signal, n(end)).";
const COUNTER: &str = "alive. last(0).
    +n(end) : last(N) <- .print(all, N); .stopMAS.
    +n(N) : last(N - 1) & N mod 1000 > 0 <- -+last(N).
    @[atomic] +n(N) : last(N - 1) <- -+last(N); .print(at, N, \".\").
    +n(N) : last(L) <- .print(wrong, N, after, L); .stopMAS(0, 1).";

fn counting() -> Site {
    Site::new(&[("a.asl", SENDER), ("b.asl", COUNTER)])
}

#[track_caller]
fn assert_all_arrive(sender: Node, counter: Node) {
    let (counter, sender) = (counter.finish(), sender.finish());
    assert_eq!((counter.status, counter.said().last()), (0, Some(&"all100000")), "{counter:#?}");
    assert_eq!(sender.status, 0, "{sender:#?}");
    for run in [sender, counter] {
        assert!(run.stderr.contains("the connection to NATS is lost"), "{run:#?}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn no_message_is_lost_doubled_or_late_when_the_server_is_killed() {
    let mut site = counting();
    let (sender, mut counter) = (site.node("m", "m,n", "a.asl"), site.node("n", "m,n", "b.asl"));
    for count in [2000, 21000, 43000, 61000] {
        counter.wait_for(&format!("at{count}."));
        site.kill_server();
        site.start_server();
    }
    assert_all_arrive(sender, counter);
}

#[test]
#[ignore = "needs nats-server"]
fn no_message_is_lost_doubled_or_late_when_a_link_is_cut() {
    let site = counting();
    let relays = [Relay::to(&site), Relay::to(&site)];
    let sender = site.node_at(&relays[0].url, "m", "m,n", "a.asl");
    let mut counter = site.node_at(&relays[1].url, "n", "m,n", "b.asl");
    for (count, relay) in [2000, 21000, 43000, 61000].into_iter().zip(relays.iter().cycle()) {
        counter.wait_for(&format!("at{count}."));
        relay.cut();
    }
    assert_all_arrive(sender, counter);
}

#[test]
#[ignore = "needs nats-server"]
fn a_node_that_is_killed_in_an_auction_is_silent_and_may_come_back() {
    let a = r#"utility(v, _, x, 1). !go.
        +!go <- .set_bid_timeout(3600000); .print(ready); .wait(go); !!ask; .wait(10); .print(calling);
                .madem_decide([x, y], all, [v], W, report(_, _, _, Silent)); .print(W, Silent).
        +!ask <- .send(b, askOne, p, _). -!ask[error(E), error_msg(M)] <- .print(E, ": ", M).
        +node_left(n, Agents) <- .all_names(All); .df_search(tea, Left); .print(left, Agents, All, Left).
        +node_joined(n, Agents) <- .madem_decide([x, y], all, [v], W); .print(back, Agents, W); .stopMAS."#;
    let b = "utility(v, _, y, 5). !go. +!go <- .df_register(tea); .print(listed).";
    let site = Site::new(&[("a.asl", a), ("b.asl", b), ("c.asl", "utility(v, _, x, 1).")]);
    let start = |name, file| site.node(name, "m,n,o", &format!("{file} --node-timeout 5s"));
    let (mut m, mut n, o) = (start("m", "a.asl"), start("n", "b.asl"), start("o", "c.asl"));
    m.wait_for("ready");
    n.wait_for("listed");
    n.signal(Signal::SIGSTOP);
    let go = r#"{"version": 1, "from": "t", "to": "a", "performative": "tell", "content": "go"}"#;
    super::harness::Client::subscribed(&site, "none").publish("tertulia.main.in.m", go);
    m.wait_for("calling");
    drop(n);
    for line in ["x[b]", "ask_failed: b is gone", "left[b][a,c][]", "the node n has gone"] {
        m.wait_for(line);
    }
    let (n, m) = (start("n", "b.asl"), m.finish());
    assert_eq!((m.status, m.said().last()), (0, Some(&"back[b]y")), "{m:#?}");
    assert_eq!((n.finish().status, o.finish().status), (0, 0));
}

#[test]
#[ignore = "needs nats-server"]
fn a_node_that_was_given_up_learns_it_and_one_that_leaves_says_so() {
    let source = "!go. +!go <- .print(ready). +node_left(N, _) <- .print(left, N).";
    let site = Site::new(&[("a.asl", source), ("b.asl", source), ("c.asl", source)]);
    let start = |(name, file)| site.node(name, "m,n,o", &format!("{file}.asl --node-timeout 5s"));
    let mut nodes = [("m", "a"), ("n", "b"), ("o", "c")].map(start);
    nodes.iter_mut().for_each(|node| node.wait_for("ready"));
    let [mut m, n, o] = nodes;
    o.signal(Signal::SIGTERM);
    m.wait_for("lefto");
    n.signal(Signal::SIGSTOP);
    m.wait_for("leftn");
    n.signal(Signal::SIGCONT);
    let n = n.finish();
    assert!(n.status == 1 && n.stderr.matches("has gone on without it").count() == 1, "{n:#?}");
    m.signal(Signal::SIGINT);
    let m = m.finish();
    assert_eq!(
        (o.finish().status, m.status, m.stderr.matches("without notice").count()),
        (143, 130, 1)
    );
}

#[test]
#[ignore = "needs nats-server"]
fn a_server_that_stays_away_or_forgets_ends_the_run() {
    for (comes_back, cause) in [(false, "out of reach for 3s"), (true, "lost this node's stream")] {
        let mut site = Site::new(&[("a.asl", "!go. +!go <- .print(ready).")]);
        let mut node =
            site.node("m", "m", if comes_back { "a.asl" } else { "a.asl --node-timeout 500ms" });
        node.wait_for("ready");
        site.kill_server();
        if comes_back {
            std::fs::remove_dir_all(site.folder.path().join("store")).unwrap();
            site.start_server();
        }
        let run = node.finish();
        assert!(run.status == 1 && run.stderr.contains(cause), "{run:#?}");
    }
}

/// A string of 2 to the power of `N` bytes.
const LONG: &str = "long(0, \"x\"). long(N, S) :- N > 0 & long(N - 1, H) & .concat(H, H, S).";

#[test]
#[ignore = "needs nats-server"]
fn a_flood_waits_for_its_reader() {
    let a = format!(
        "{LONG} !go. +!go : long(19, S) <- .wait(go); for (.range(I, 1, 220)) {{ .send(b, signal, m(I, S)); .print(I, \".\") }};
            for (.range(I, 1, 3000)) {{ .send(b, achieve, work(I)) }}; .print(sent)."
    );
    let b = "n(0). !go. +!go <- .print(ready). @[atomic] +m(I, _) : n(I - 1) <- -+n(I).
        +!work(I) : n(N) <- for (.range(_, 1, 10)) { true }; if (I == 3000) { .print(N); .stopMAS }.";
    let site = Site::new(&[("a.asl", &a), ("b.asl", b)]);
    let limits =
        "--limit mailbox=200 --limit events=200 --limit intentions=200 --node-timeout 300s";
    let mut m = site.node("m", "m,n", "a.asl --node-timeout 300s");
    let mut n = site.node("n", "m,n", &format!("b.asl {limits}"));
    n.wait_for("ready");
    n.signal(Signal::SIGSTOP);
    let go = r#"{"version": 1, "from": "t", "to": "a", "performative": "tell", "content": "go"}"#;
    super::harness::Client::subscribed(&site, "none").publish("tertulia.main.in.m", go);
    // The server takes 64 MB, and the sender holds 16 MB more.
    m.wait_for("] 128.");
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert!(!m.has_written("] 170."));
    n.signal(Signal::SIGCONT);
    let n = n.finish();
    assert_eq!((n.status, n.said(), m.finish().status), (0, vec!["ready", "220"], 0), "{n:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn a_message_that_is_too_long_is_reported_and_leaves_no_ask_waiting() {
    let a = format!(
        "{LONG} !go. +!go : long(20, S) <- .send(b, tell, m(S)); !ask(m(S)); !ask(big(_));
            .madem_decide([S], [b], [v], _, report(_, _, _, Silent)); .print(Silent); .stopMAS.
         +!ask(Q) <- .send(b, askOne, Q, _). -!ask(_)[error_msg(M)] <- .print(M)."
    );
    let site = Site::new(&[("a.asl", &a), ("b.asl", &format!("{LONG} big(S) :- long(20, S)."))]);
    let nodes = [site.node("m", "m,n", "a.asl --strict"), site.node("n", "m,n", "b.asl")];
    let [m, n] = nodes.map(|node| node.finish());
    let unsent = |what| format!("{what} was not sent: it is longer than 1000000 bytes");
    assert_eq!(m.said(), [&unsent("the ask"), &unsent("the reply of b"), "[b]"], "{m:#?}");
    assert!(m.status == 1 && m.stderr.contains(&unsent("from a to b")), "{m:#?}");
    assert!(n.stderr.contains(&unsent("from b to a")), "{n:#?}");
}
