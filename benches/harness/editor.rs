//! How soon `tertulia lsp` answers an edit, and whether its memory grows.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::report::{Table, figure};
use crate::{Options, Result};

const FILES: usize = 200;
/// Each takes ten lines.
const JOBS_IN_FILE: usize = 10;
const BATCHES: usize = 5;

struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn send(&mut self, message: Value) -> Result<()> {
        let (body, input) = (message.to_string(), self.child.stdin.as_mut().ok_or("no input")?);
        Ok(input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    fn receive(&mut self, fits: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let header = self.output.by_ref().lines().next().ok_or("the server has ended")??;
            let mut body =
                vec![0; header.trim_start_matches("Content-Length: ").parse::<usize>()? + 2];
            self.output.read_exact(&mut body)?;
            let message = serde_json::from_slice(&body)?;
            if fits(&message) {
                return Ok(message);
            }
        }
    }

    /// The resident megabytes, and the milliseconds of CPU time so far. Only Linux tells.
    fn usage(&self) -> Option<(f64, f64)> {
        let read =
            |name: &str| fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).ok();
        let (status, stat) = (read("status")?, read("stat")?);
        let kilobytes: f64 =
            status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse().ok()?;
        let ticks = stat.split(' ').skip(13).take(2).filter_map(|it| it.parse::<f64>().ok());
        Some((kilobytes / 1024.0, ticks.sum::<f64>() * 10.0))
    }
}

/// Agents in a ring, each with 100 lines of its own.
fn write_project(folder: &Path) -> Result<()> {
    let mut manifest = String::new();
    for agent in 0..FILES {
        let next = (agent + 1) % FILES;
        let job = |job| {
            format!(
                "stock{job}(item{agent}, {job}).\n\
                 ready{job}(Item) :- stock{job}(Item, N) & N > 0.\n\
                 // Passes the job on.\n\
                 +!job{job}(Item, Count) : ready{job}(Item) & Count < 10\n   \
                 <- ?stock{job}(Item, N);\n      \
                 -+stock{job}(Item, N - 1);\n      \
                 if (N > 5) {{ .print(\"plenty of \", Item) }}\n      \
                 .send(agent{next}, achieve, job{job}(Item, Count + 1)).\n\
                 +!job{job}(Item, _) <- .print(\"no more \", Item).\n\n"
            )
        };
        fs::write(
            folder.join(format!("agent{agent}.asl")),
            String::from_iter((0..JOBS_IN_FILE).map(job)),
        )?;
        manifest +=
            &format!("[[agents]]\nname = \"agent{agent}\"\nsource = \"agent{agent}.asl\"\n");
    }
    Ok(fs::write(folder.join("tertulia.toml"), manifest)?)
}

pub fn run(options: &Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_project(folder.path())?;
    let started = Instant::now();
    let checked = Command::new(&options.tertulia).arg("check").arg(folder.path()).output()?;
    let whole = started.elapsed().as_secs_f64() * 1e3;
    if !checked.stderr.is_empty() {
        return Err(String::from_utf8_lossy(&checked.stderr).into());
    }
    let mut command = Command::new(&options.tertulia);
    let mut child = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut server =
        Server { output: BufReader::new(child.stdout.take().ok_or("no output")?), child };
    let file = folder.path().join("agent7.asl");
    let (uri, text) = (format!("file://{}", file.display()), fs::read_to_string(&file)?);
    server.send(json!({ "id": 1, "method": "initialize", "params": {} }))?;
    let document = json!({ "uri": uri, "version": 0, "languageId": "agentspeak", "text": text });
    server.send(
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    )?;
    server.receive(|it| it["params"]["version"] == 0)?;

    let title = format!("From an edit to its diagnostics; `check` takes {} ms", figure(whole));
    let headings =
        ["edits", "median ms", "95th percentile", "CPU ms per edit", "median / check", "MB"];
    let (table, size) = (Table::new(&title, &headings), options.edits.div_ceil(BATCHES).max(1));
    for batch in 0..BATCHES {
        let (mut times, (_, worked)) = (Vec::new(), server.usage().unwrap_or_default());
        for version in batch * size + 1..=(batch + 1) * size {
            // Each edit has a new name, and moves the whole text to new places.
            let (above, goal) = ("\n".repeat(version % 1000), format!("absent{version}"));
            let changes = [json!({ "text": format!("{above}!{goal}.\n{text}") })];
            let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
            let started = Instant::now();
            server.send(json!({ "method": "textDocument/didChange", "params": params }))?;
            let published = server.receive(|it| it["params"]["version"] == version)?;
            times.push(started.elapsed().as_secs_f64() * 1e3);
            if !published.to_string().contains(&goal) {
                return Err(format!("the mistake was not found: {published}").into());
            }
        }
        times.sort_by(f64::total_cmp);
        let ((megabytes, cpu), median) = (server.usage().unwrap_or_default(), times[size / 2]);
        let numbers = [
            median,
            times[size * 19 / 20],
            (cpu - worked) / size as f64,
            median / whole,
            megabytes,
        ];
        table.row([((batch + 1) * size).to_string()].into_iter().chain(numbers.map(figure)));
    }
    server.child.wait()?;
    table.finish()
}
