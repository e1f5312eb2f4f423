//! The latency of live input, and messages between nodes beside a bare client. See benches/README.md.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

use std::io::{BufRead, BufReader, stdin};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use futures_util::StreamExt;
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const MESSAGES: usize = 100_000;
const EVENTS: usize = 1000;
const REPEATS: usize = 3;
/// How many messages the bare client keeps under way.
const WINDOW: usize = 1000;

fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

/// A process world. It times each event from its own pipe to the action of the plan for it.
fn world() -> Result {
    let mut updates = stdin().lines();
    let mut await_action = |name: &str| -> Result {
        while !updates.next().ok_or("the run has ended")??.contains(name) {}
        Ok(())
    };
    await_action("start")?;
    println!("{}", json!({ "protocol": 2 }));
    let signal = |event| println!("{}", json!({ "effects": [{ "do": "signal", "event": event }] }));
    for (case, event, action) in [
        ("agents asleep", "tick", "seen"),
        ("an action is open throughout", "call", "slow"),
        ("another agent is busy too", "spin", "seen"),
    ] {
        signal(event);
        await_action(action)?;
        let mut times = Vec::new();
        for _ in 0..EVENTS {
            thread::sleep(Duration::from_millis(2));
            let began = Instant::now();
            signal("tick");
            await_action("seen")?;
            times.push(began.elapsed().as_secs_f64() * 1e3);
        }
        let (median, slow) = (quantile(&mut times, 0.5), quantile(&mut times, 0.99));
        eprintln!("| {case} | {median:.3} ms | {slow:.3} ms |");
    }
    println!("{}", json!({ "effects": [{ "do": "stop" }] }));
    updates.for_each(drop);
    Ok(())
}

fn latency(tertulia: &str, folder: &Path) -> Result {
    let command = json!([env::current_exe()?, "--world"]);
    let world = format!("world = {{ kind = 'process', protocol = 2, command = {command} }}");
    fs::write(
        folder.join("tertulia.toml"),
        format!("agents = [{{ name = 'a' }}, {{ name = 'b' }}]\n{world}"),
    )?;
    fs::write(folder.join("a.asl"), "+tick <- seen. +spin <- seen.")?;
    fs::write(folder.join("b.asl"), "+call <- slow. +spin <- while (true) { X = 1 }.")?;
    eprintln!(
        "| from an event to its plan's action and back | median | 99th percentile |\n|---|---|---|"
    );
    let status = Command::new(tertulia)
        .args(["run", ".", "--clock", "real"])
        .current_dir(folder)
        .status()?;
    status.success().then_some(()).ok_or("the run failed".into())
}

/// Seconds, as the agent `b` measures them on the second of two nodes.
fn on_two_nodes(tertulia: &str, folder: &Path, url: &str, [a, b]: [&str; 2]) -> Result<f64> {
    let start = |name: &str, source| -> Result<Child> {
        let file = format!("{name}.asl");
        fs::write(folder.join(&file), source)?;
        let mut node = Command::new(tertulia);
        node.args([
            "run", &file, "--clock", "real", "--nats", url, "--nodes", "a,b", "--node", name,
        ]);
        Ok(node.current_dir(folder).stdout(Stdio::piped()).spawn()?)
    };
    let (mut first, second) = (start("a", a)?, start("b", b)?);
    let (output, _) = (second.wait_with_output()?.stdout, first.wait()?);
    Ok(String::from_utf8(output)?.trim().trim_start_matches("[b] ").parse()?)
}

async fn request(client: &async_nats::Client, subject: &str, body: Value) -> Result {
    let reply = client.request(subject.to_owned(), body.to_string().into()).await?;
    let reply: Value = serde_json::from_slice(&reply.payload)?;
    reply.get("error").map_or(Ok(()), |error| Err(error.to_string().into()))
}

/// Seconds to pass the messages through a stream on disk, `batch` to a NATS message, each stored
/// with an acknowledgement and each acknowledged by a reader that checks the order.
fn bare_client(url: &str, batch: usize) -> Result<f64> {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build();
    let window = if batch == 1 { WINDOW } else { 1 };
    let address = url.to_owned();
    let send = move || -> Result {
        runtime()?.block_on(async {
            let client = async_nats::connect(address).await?;
            let line = |n| {
                format!(
                    r#"{{"from":"a","to":"b","performative":"signal","content":"n({n})","id":{n}}}"#
                )
            };
            let payload =
                |first: usize| Vec::from_iter((first..first + batch).map(line)).join("\n");
            let mut stored = client.subscribe("stored").await?;
            // Concurrent requests would go out in any order.
            for (sent, first) in (0..MESSAGES).step_by(batch).enumerate() {
                if sent >= window {
                    stored.next().await.ok_or("the connection is closed")?;
                }
                client.publish_with_reply("bare", "stored", payload(first).into()).await?;
            }
            stored.take(window).count().await;
            Ok(())
        })
    };
    runtime()?.block_on(async {
        let client = async_nats::connect(url).await?;
        let stream = json!({ "name": "bare", "retention": "workqueue", "storage": "file" });
        request(&client, "$JS.API.STREAM.CREATE.bare", stream).await?;
        let mut messages = client.subscribe("delivered").await?;
        let config = json!({ "durable_name": "c", "deliver_subject": "delivered", "ack_policy": "explicit", "max_ack_pending": window });
        let consumer = json!({ "stream_name": "bare", "config": config });
        request(&client, "$JS.API.CONSUMER.DURABLE.CREATE.bare.c", consumer).await?;
        let (began, mut next) = (Instant::now(), 0);
        let sender = thread::spawn(|| send().map_err(|error| error.to_string()));
        while next < MESSAGES {
            let message = tokio::time::timeout(Duration::from_secs(60), messages.next()).await?;
            let message = message.ok_or("the connection is closed")?;
            for line in message.payload.split(|byte| *byte == b'\n') {
                next += usize::from(serde_json::from_slice::<Value>(line)?["id"] == next);
            }
            client.publish(message.reply.ok_or("no subject to reply to")?, "".into()).await?;
        }
        let seconds = began.elapsed().as_secs_f64();
        sender.join().map_err(|_| "the sender panicked")??;
        client.request("$JS.API.STREAM.DELETE.bare", "".into()).await?;
        Ok(seconds)
    })
}

fn between_nodes(tertulia: &str, folder: &Path, url: &str) -> Result {
    let elapsed = ".nano_time(End); .print((End - Start) / 1e9); .stopMAS";
    let flood = [
        &*format!("+!go <- for (.range(I, 1, {MESSAGES})) {{ .send(b, signal, n(I)) }}."),
        &format!(
            "last(0). !go. +!go <- .nano_time(T); +start(T); .send(a, achieve, go).
             +n({MESSAGES}) : last({MESSAGES} - 1) & start(Start) <- {elapsed}.
             +n(N) : last(N - 1) <- -+last(N)."
        ),
    ];
    let asks = [
        "p.",
        &format!(
            "!go. +!go <- .nano_time(Start); for (.range(_, 1, {EVENTS})) {{ .send(a, askOne, p, _) }}; {elapsed}."
        ),
    ];
    let mut seconds: [Vec<f64>; 4] = Default::default();
    for _ in 0..REPEATS {
        seconds[0].push(on_two_nodes(tertulia, folder, url, flood)?);
        seconds[1].push(bare_client(url, 1)?);
        seconds[2].push(bare_client(url, 500)?);
        seconds[3].push(on_two_nodes(tertulia, folder, url, asks)?);
    }
    let [ours, bare, batched, asks] = seconds.map(|mut runs| quantile(&mut runs, 0.5));
    eprintln!("\n| {MESSAGES} messages | a second | Tertulia's rate over this |\n|---|---|---|");
    for (name, time) in
        [("agent to agent", ours), ("bare client", bare), ("bare client, 500 to a batch", batched)]
    {
        eprintln!("| {name} | {:.0} | {:.2} |", MESSAGES as f64 / time, time / ours);
    }
    eprintln!("\nAn ask and its reply take {:.3} ms.", asks * 1e3 / EVENTS as f64);
    Ok(())
}

fn main() -> Result {
    if env::args().any(|word| word == "--world") {
        return world();
    }
    let tertulia = env::var("TERTULIA").unwrap_or(env!("CARGO_BIN_EXE_tertulia").to_owned());
    let folder = tempfile::tempdir()?;
    latency(&tertulia, folder.path())?;
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
    let mut server = Command::new("nats-server");
    server.args(["-js", "-a", "127.0.0.1", "-p", &port, "-sd"]).arg(folder.path());
    let mut server = server
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|it| format!("cannot start nats-server: {it}"))?;
    let mut log = BufReader::new(server.stderr.take().ok_or("no log")?)
        .lines()
        .map_while(std::io::Result::ok);
    log.find(|line| line.contains("Server is ready"));
    thread::spawn(move || log.for_each(drop));
    let outcome = between_nodes(&tertulia, folder.path(), &format!("nats://127.0.0.1:{port}"));
    server.kill().and_then(|()| server.wait())?;
    outcome
}
