//! The running JVM. Whatever goes wrong with it becomes a record, like its own reports.

use super::JavaProject;
use super::compile::joined;
use super::protocol::{MARK, Record};
use crate::diagnostic::Diagnostic;
use crate::platform::process::Peer;

/// These make it start sooner, and leave no files behind.
const OPTIONS: [&str; 2] = ["-XX:+UseSerialGC", "-XX:-UsePerfData"];

#[derive(Default)]
pub(super) struct Link {
    /// `None` before it starts and after it ends.
    jvm: Option<Peer>,
    /// Records that wait for the next update.
    pub backlog: Vec<Record>,
    /// Whether an agent has called Java since the last update.
    pub was_called: bool,
}

fn error(message: String, help: &str) -> Record {
    Record::Error(message, help.to_owned())
}

impl Link {
    pub(super) fn start(project: &JavaProject, seed: u64) -> Result<Link, Diagnostic> {
        let class_path = joined(&project.compile()?);
        let java = &project.toolchain.as_ref().map_err(Diagnostic::clone)?.java;
        let seed = format!("-Dtertulia.seed={seed}");
        let arguments = OPTIONS.into_iter().chain([&*seed, "-cp", &class_path, "tertulia.Bridge"]);
        let arguments: Vec<String> = arguments.map(str::to_owned).collect();
        let jvm = Peer::start(java, &arguments, Some(project.folder.as_ref()))
            .map_err(|cause| Diagnostic::error(format!("cannot start `{java}`: {cause}")))?;
        Ok(Link { jvm: Some(jvm), ..Link::default() })
    }

    pub(super) fn is_running(&self) -> bool {
        self.jvm.is_some()
    }

    /// Sends a request, and returns the records of the reply.
    pub(super) fn exchange(&mut self, request: &str) -> Vec<Record> {
        let (Some(jvm), mut records) = (&mut self.jvm, Vec::new()) else { return Vec::new() };
        jvm.send(request);
        let reply = loop {
            let Some(line) = jvm.receive() else { break None };
            let mark = line.iter().rposition(|byte| *byte == MARK);
            let stray = line[..mark.unwrap_or(line.len())].trim_ascii_end();
            if !stray.is_empty() {
                records.push(Record::Print("".into(), String::from_utf8_lossy(stray).into_owned()));
            }
            if let Some(mark) = mark.filter(|mark| line.get(mark + 1) == Some(&b'[')) {
                break Some(serde_json::from_slice::<Vec<Record>>(&line[mark + 1..]));
            }
        };
        match reply {
            Some(Ok(reply)) => records.extend(reply),
            Some(Err(cause)) => {
                self.jvm = None;
                let message = format!("cannot read what the project's Java sent: {cause}");
                records.push(error(message, "look for a term that AgentSpeak cannot write"));
            }
            None => records.push(self.ending("")),
        }
        if let Some(at) = records.iter().position(|record| matches!(record, Record::Exit(_)))
            && let Record::Exit(place) = records.remove(at)
        {
            records.push(self.ending(&place));
        }
        records
    }

    /// Waits for the JVM to end. `place` is that of a call of `System.exit`.
    fn ending(&mut self, place: &str) -> Record {
        match self.jvm.take().and_then(Peer::finish) {
            Some(status) if status.success() => Record::Stop(0),
            Some(status) if !place.is_empty() => error(
                format!("the project's Java calls `System.exit`{place} ({status})"),
                "exit with 0 to end the run without an error",
            ),
            status => error(
                status.map_or("the JVM stopped answering".into(), |it| {
                    format!("the JVM died ({it})")
                }),
                "anything that it wrote is above; if it lacked memory, set `JAVA_TOOL_OPTIONS=-Xmx4g`",
            ),
        }
    }
}
