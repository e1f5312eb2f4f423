//! Programs that are not nodes, and the wire format.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use super::harness::{Client, PATIENCE, Site, free_port};
use crate::support::{Run, folder_with};

const READY: &str = "!go. +!go <- .print(ready).";

fn letter(to: &str, performative: &str, content: &str) -> Value {
    json!({ "version": 1, "from": "lamp", "to": to, "performative": performative, "content": content })
}

#[test]
#[ignore = "needs nats-server"]
fn a_client_sends_asks_and_answers_through_any_node() {
    let b = "p(\"é\\\"\"). +!poll[source(C)] <- .send(C, askOne, lit(_), A); .all_names(All); .print(A, All); .stopMAS.";
    let site = Site::new(&[("a.asl", "!go. +!go <- .send(lamp, achieve, wake)."), ("b.asl", b)]);
    let mut lamp = Client::subscribed(&site, "tertulia.main.out.lamp");
    let (m, n) = (site.node("m", "m,n", "a.asl --clients lamp"), site.node("n", "m,n", "b.asl"));
    let read = |lamp: &mut Client| serde_json::from_str::<Value>(&lamp.receive()).unwrap();
    assert_eq!(read(&mut lamp)["content"], "wake");
    let mut ask = letter("b", "askOne", "p(X)");
    ask["ask"] = json!(7);
    lamp.publish("tertulia.main.in.m", ask.to_string());
    let answer = read(&mut lamp);
    assert_eq!([&answer["from"], &answer["answers"]], [&json!("b"), &json!(7)]);
    assert!(answer["content"].as_str().unwrap().starts_with(r#"p("é\"")"#), "{answer}");
    lamp.publish("tertulia.main.in.m", letter("b", "achieve", "poll").to_string());
    let mut reply = letter("b", "tell", "lit(yes)");
    reply["answers"] = read(&mut lamp)["ask"].clone();
    lamp.publish("tertulia.main.in.n", reply.to_string());
    assert_eq!((n.finish().said(), m.finish().status), (vec!["lit(yes)[source(lamp)][a,b]"], 0));
}

#[test]
#[ignore = "needs nats-server"]
fn each_bad_message_is_refused_with_its_cause_and_the_next_is_read() {
    let site = Site::new(&[("a.asl", &format!("{READY} +last <- .stopMAS. +X <- .print(X)."))]);
    let (mut node, mut client) = (site.node("m", "m", "a.asl"), Client::subscribed(&site, "none"));
    node.wait_for("ready");
    let with = |field: &str, value: Value| {
        let mut letter = letter("a", "tell", "p");
        letter[field] = value;
        letter.to_string().into_bytes()
    };
    let bad = [
        ("in", b"hello".to_vec(), "it is not a JSON object"),
        ("in", b"{\xff}".to_vec(), "not in UTF-8"),
        ("in", with("version", json!(2)), "client's message: it has wire version 2"),
        ("in", with("version", Value::Null), "it lacks `\"version\": 1`"),
        ("in", with("content", json!("p(")), "its content is not a term"),
        ("in", with("content", json!("[".repeat(100_000))), "its content is not a term"),
        ("in", with("content", json!(3)), "AgentSpeak in a JSON string"),
        ("in", with("contents", json!("p")), "unknown field `contents`"),
        ("in", with("to", json!("z")), "`to` is not the name of an agent"),
        ("in", with("from", json!("a")), "`from` is the name of an agent"),
        ("in", with("from", json!("self")), "`from` must be a name of its own"),
        ("in", with("from", json!("x.>")), "`from` must be a name of its own"),
        ("node", with("version", json!(1)), "no valid envelope"),
        ("node", with("version", json!(2)), "node's message: it has wire version 2"),
    ];
    bad.iter().for_each(|(door, text, _)| client.publish(&format!("tertulia.main.{door}.m"), text));
    client.publish("tertulia.main.in.m", letter("a", "tell", "last").to_string());
    let run = node.finish();
    assert_eq!((run.status, run.said()), (0, vec!["ready"]), "{run:#?}");
    let warnings = Vec::from_iter(run.stderr.lines().filter(|line| line.starts_with("warning")));
    assert_eq!(warnings.len(), bad.len(), "{run:#?}");
    for (warning, (_, _, cause)) in warnings.iter().zip(bad) {
        assert!(warning.contains(cause), "{warning}");
    }
}

/// The test plays the node `n`. In the fixture, `<` is what it sends and `>` what it must get.
#[test]
#[ignore = "needs nats-server"]
fn version_1_of_the_wire_format_is_still_spoken() {
    let a = r#"utility(v, _, x, 0.5). q(1). !go.
        +!go <- .set_bid_timeout(3600000); .df_register(tea); .send(b, askOne, p(_), A); .df_search(cake, Bakers); .print(A, Bakers);
                .madem_decide([x, y], all, [v], W); .broadcast(tell, won(W)); .kill_agent(b, 5)."#;
    let site = Site::new(&[("a.asl", a)]);
    let mut beats = Client::subscribed(&site, "tertulia.main.beat");
    let (mut peer, node) = (
        Client::subscribed(&site, "tertulia.main.node.n"),
        site.node("m", "m,n", "a.asl --node-timeout 300s"),
    );
    let run = serde_json::from_str::<Value>(&beats.receive()).unwrap()["run"].to_string();
    let (mut heard, mut number, mut stored) = (std::collections::VecDeque::new(), 0, 0);
    for line in include_str!("../../fixtures/wire-1.txt").lines() {
        let (side, text) = line.split_at(2);
        if side == "< " {
            number += 1;
            let then = if text.contains("created") { r#","then":"joined""# } else { "" };
            let envelope = format!(
                r#"{{"version":1,"node":"n","run":"r","to":{run},"number":{number}{then}}}"#
            );
            peer.publish("tertulia.main.node.m", format!("{envelope}\n{text}"));
            continue;
        }
        while heard.is_empty() {
            let batch = peer.receive();
            let envelope: Value = serde_json::from_str(batch.lines().next().unwrap()).unwrap();
            assert_eq!(
                [&envelope["version"], &envelope["node"], &envelope["to"]],
                [&json!(1), &json!("m"), &json!("r")]
            );
            if std::mem::replace(&mut stored, envelope["number"].as_u64().unwrap()) < stored {
                heard.extend(batch.lines().skip(1).map(str::to_owned));
            }
            peer.acknowledge();
        }
        assert_eq!(heard.pop_front().unwrap(), text);
    }
    let farewell = format!(
        r#"{{"version":1,"node":"n","run":"r","to":{run},"number":{},"then":"left"}}"#,
        number + 1
    );
    peer.publish("tertulia.main.node.m", farewell);
    let run = node.finish();
    assert_eq!((run.status, run.said()), (4, vec!["p(7)[source(b)][b]"]), "{run:#?}");
    assert!(run.stderr.contains("refused a message from the node n: unknown variant `dance`"));
}

#[test]
#[ignore = "needs nats-server and nats-py"]
fn the_thermostat_of_the_manual_runs() {
    let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/thermostat");
    let site = Site::new(&[
        ("house.asl", include_str!("../../../docs/thermostat/house.asl")),
        ("a.asl", READY),
    ]);
    let mut node = site.node("home", "home", "house.asl a.asl");
    node.wait_for("ready");
    let python =
        Command::new("python3").args(["thermostat.py", &site.url()]).current_dir(docs).output();
    let python = Run::from(python.unwrap());
    assert_eq!(python.stdout, "house says achieve heat(21)\n", "{python:#?}");
    assert_eq!(node.finish().status, 0);
}

#[test]
#[ignore = "needs nats-server"]
fn an_mqtt_device_sends_and_receives() {
    let (port, source) =
        (free_port(), format!("{READY} +lit[source(L)] <- .send(L, achieve, dim)."));
    let settings = format!(
        "server_name: test\njetstream {{ store_dir: store }}\nmqtt {{ listen: \"127.0.0.1:{port}\" }}"
    );
    let site = Site::configured(folder_with(&[("a.asl", &source)]), &settings);
    let mut node = site.node("m", "m", "a.asl");
    node.wait_for("ready");
    let mut device = TcpStream::connect(("127.0.0.1", port)).unwrap();
    device.set_read_timeout(Some(PATIENCE)).unwrap();
    let text = |text: &str| [&[0, text.len() as u8], text.as_bytes()].concat();
    let message = letter("a", "tell", "lit").to_string().into_bytes();
    // CONNECT, SUBSCRIBE and PUBLISH, each shorter than 128 bytes.
    let packets = [
        (0x10, [text("MQTT"), vec![4, 2, 0, 0], text("lamp")].concat()),
        (0x82, [vec![0, 1], text("tertulia/main/out/lamp"), vec![0]].concat()),
        (0x30, [text("tertulia/main/in/m"), message].concat()),
    ];
    let mut heard = Vec::new();
    for ((kind, body), answer) in
        packets.into_iter().zip([&[0x20, 2][..], &[0x90, 3], b"\"content\":\"dim\""])
    {
        device.write_all(&[vec![kind, body.len() as u8], body].concat()).unwrap();
        while !heard.ends_with(answer) {
            let mut byte = [0];
            device.read_exact(&mut byte).unwrap();
            heard.extend(byte);
        }
    }
}
