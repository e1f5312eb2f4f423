//! What keeps a node from joining, and credentials.

use std::fs;
use std::process::Command;

use super::harness::{Client, Site, free_port};
use crate::support::{Run, folder_with, run_with, tertulia};

const STOP: &str = "!go. +!go <- .print(ran); .stopMAS.";

#[track_caller]
fn assert_ends(run: &Run, status: i32, cause: &str) {
    assert!(run.status == status && run.stderr.contains(cause), "{cause}: {run:#?}");
}

#[test]
fn what_cannot_join_is_refused_before_the_run() {
    // The test holds this port, and accepts nothing on it.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (open, closed) = (listener.local_addr().unwrap(), free_port());
    let manifest = "agents = [{ name = 'a', node = 'nort' }]";
    let join = |url: &str| format!("--clock real --nats {url} --node m --nodes m,north");
    let usual = join(&format!("nats://{open}"));
    for (words, cause) in [
        (
            format!("a.asl {usual} --sandbox"),
            "`--sandbox` starts no program and makes no connection",
        ),
        (format!("a.asl {}", usual.replace("real", "simulated")), "add `--clock real`"),
        (format!("a.asl {}", usual.replace("m,north", "north")), "`m` among them"),
        (format!("a.asl {}", usual.replace("m,north", "m,m")), "each node once"),
        (format!("a.asl {usual} --society a.b"), "letters, digits"),
        (format!("a.asl {usual} --save file"), "cannot be used with"),
        (format!("a.asl {usual} --clients a"), "the client's name `a` is taken"),
        (format!("a.asl {usual} --nats-creds a.asl"), "neither a .creds file nor"),
        (format!(". {usual}"), "did you mean `north`?"),
        ("a.asl --node m".to_owned(), "--nats"),
        (format!("a.asl {}", join(&format!("nats://u:hunter2/x@{open}"))), "is not valid"),
        (
            format!("a.asl {}", join(&format!("u:hunter2@127.0.0.1:{closed}"))),
            "cannot connect to the NATS server at 127.0.0.1:",
        ),
    ] {
        let words = Vec::from_iter(["run", "-vv"].into_iter().chain(words.split(' ')));
        let run = run_with(&[("a.asl", STOP), ("tertulia.toml", manifest)], &words);
        assert_ends(&run, 2, cause);
        assert!(run.stdout.is_empty() && !run.stderr.contains("hunter2"), "{run:#?}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "something connected");
}

#[test]
fn places_are_ignored_in_one_process() {
    let run = run_with(&[], &["run", "--example", "couriers", "--strict"]);
    assert_eq!((run.status, run.said().len(), &*run.stderr), (0, 9, ""), "{run:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn a_name_that_is_taken_twice_is_an_error() {
    let site = Site::new(&[("a.asl", STOP), ("idle.asl", "!go. +!go <- .print(ready).")]);
    for run in ["m", "n"].map(|name| site.node(name, "m,n", "a.asl")).map(|node| node.finish()) {
        assert_ends(&run, 1, "the name `a` is taken on two nodes");
        assert_eq!(run.stdout, "");
    }
    let mut first = site.node("m", "m", "idle.asl");
    first.wait_for("ready");
    assert_ends(&site.node("m", "m", "a.asl").finish(), 2, "has a node called `m` already");
    assert_eq!(site.node("m", "m", "a.asl --society other").finish().said(), ["ran"]);
}

#[test]
#[ignore = "needs nats-server"]
fn nodes_must_agree_on_the_version_and_on_each_other() {
    let site = Site::new(&[("a.asl", STOP)]);
    let mut waiting = site.node("m", "m,n", "a.asl");
    waiting.wait_for("waiting for n to join");
    let mut newer = Client::subscribed(&site, "none");
    newer.publish("tertulia.main.beat", r#"{"version": 2, "node": "n"}"#);
    assert_ends(&waiting.finish(), 2, "the node n speaks wire version 2, and this one 1");
    let nodes = [site.node("m", "m,n", "a.asl"), site.node("n", "m,n,o", "a.asl")];
    nodes.into_iter().for_each(|node| assert_ends(&node.finish(), 2, "`--nodes m,n,o`"));
    let plain = Site::configured(folder_with(&[("a.asl", STOP)]), "");
    assert_ends(&plain.node("m", "m", "a.asl").finish(), 2, "`nats-server -js`");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn credentials_and_tls_work_and_no_secret_is_written() {
    let (folder, key) = (folder_with(&[("a.asl", STOP)]), nkeys::KeyPair::new_user());
    let make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    for (name, rest) in [("ca", "-batch"), ("own", signed)] {
        let words = format!("{make} -subj /CN={name} -keyout {name}.key -out {name}.pem {rest}");
        let made =
            Command::new("openssl").args(words.split(' ')).current_dir(folder.path()).output();
        assert!(made.as_ref().unwrap().status.success(), "{made:?}");
    }
    fs::write(folder.path().join("seed"), key.seed().unwrap()).unwrap();
    let settings = format!(
        "jetstream {{ store_dir: store }}
         tls {{ cert_file: own.pem, key_file: own.key, ca_file: ca.pem, verify: true, timeout: 60 }}
         authorization {{ timeout: 60, users: [{{ user: ana, password: \"hunter2/\" }}, {{ nkey: {} }}] }}",
        key.public_key()
    );
    let site = Site::configured(folder, &settings);
    let tls = "a.asl -vv --nats-ca ca.pem --nats-cert own.pem --nats-key own.key";
    let url = |password| format!("tls://ana:{password}@127.0.0.1:{}", site.port);
    let run = site
        .node_at(&url("hunter2%2F"), "m", "m", &format!("{tls} --log log --trace trace"))
        .finish();
    assert_eq!((run.status, run.said()), (0, vec!["ran"]), "{run:#?}");
    let files = ["log", "trace"].map(|name| fs::read(site.folder.path().join(name)).unwrap());
    let wrong = site.node_at(&url("hunter2"), "m", "m", tls).finish();
    assert_ends(&wrong, 2, "authorization violation");
    for text in files
        .iter()
        .map(|it| String::from_utf8_lossy(it))
        .chain([run.stderr.into(), wrong.stderr.into()])
    {
        assert!(!text.contains("hunter2"), "{text}");
    }
    assert_eq!(site.node("m", "m", &format!("{tls} --nats-creds seed")).finish().said(), ["ran"]);
    let untrusted =
        format!("run a.asl --clock real --node m --nodes m --nats {}", url("hunter2%2F"));
    assert_ends(
        &tertulia(site.folder.path(), &Vec::from_iter(untrusted.split(' '))),
        2,
        "certificate",
    );
}
