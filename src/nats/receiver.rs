//! Reading this node's stream. A message is acknowledged when the run's queue has all of it.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use async_nats::Message;
use bytes::Bytes;
use futures_util::StreamExt;

use super::{Envelope, Failure, LINE_OVERHEAD, Link, Milestone};
use crate::diagnostic::Diagnostic;
use crate::platform::queue::Refusal;
use crate::runtime::nodes::{News, VERSION};
use crate::term::Symbol;

/// How often a reader looks whether the run has made room.
const ROOM_INTERVAL: Duration = Duration::from_millis(5);
/// How often it tells the server meanwhile, and looks whether the connection is a new one.
const INTERVAL: Duration = Duration::from_millis(250);
/// Until the start, the messages of clients wait in memory, up to this many bytes.
const MOST_EARLY: usize = 16 << 20;

/// What has been read so far.
#[derive(Default)]
struct Progress {
    /// For each node, its run and the number of its latest batch.
    senders: BTreeMap<Symbol, (String, u64)>,
    /// The latest message's position in the stream, and when it was stored.
    latest: (u64, u64),
    early: Vec<News>,
    early_bytes: usize,
}

/// A message's position and time, which JetStream puts in the subject for its acknowledgement.
fn stamp(message: &Message) -> Option<(u64, u64)> {
    let parts = Vec::from_iter(message.reply.as_ref()?.split('.'));
    let at = if parts.len() == 9 { 5 } else { 7 };
    Some((parts.get(at)?.parse().ok()?, parts.get(at + 2)?.parse().ok()?))
}

fn weight(news: &News) -> usize {
    match news {
        News::Line(_, text) | News::Client(text) | News::Warning(text) => {
            text.len() + LINE_OVERHEAD
        }
        _ => LINE_OVERHEAD,
    }
}

impl Link {
    fn read_batch(&self, text: &str, progress: &mut Progress) -> Failure<Vec<News>> {
        let refused =
            |why: String| Ok(vec![News::Warning(format!("refused a node's message: {why}"))]);
        let mut lines = text.lines();
        let first = lines.next().unwrap_or_default();
        let version = serde_json::from_str::<serde_json::Value>(first)
            .ok()
            .and_then(|it| it["version"].as_u64());
        if let Some(other) = version.filter(|it| *it != u64::from(VERSION)) {
            return refused(format!("it has wire version {other}, and this node speaks {VERSION}"));
        }
        let Ok(Envelope { node, run, to, number, then, .. }) = serde_json::from_str(first) else {
            return refused(
                "it has no valid envelope; a client writes to the subject with `in`".to_owned(),
            );
        };
        if node == self.settings.node || !self.settings.nodes.contains(&node) {
            return refused("its sender is not one of the other nodes".to_owned());
        }
        let mut news = Vec::new();
        let known = progress.senders.get(&node).filter(|it| it.0 == run).map(|it| it.1);
        match known {
            // It is for an earlier process with this node's name.
            _ if to != self.run => return Ok(news),
            Some(_) if then == Some(Milestone::Gone) => {}
            Some(latest) if number <= latest => return Ok(news),
            None if self.departed.borrow().contains(&run) => return Ok(news),
            _ if number != known.unwrap_or(0) + 1 => {
                let message = format!("the NATS server has lost messages from the node {node}");
                return Err(Diagnostic::error(message)
                    .help("that can follow a power cut or a damaged store"));
            }
            _ => {
                self.see(node, &run);
                let earlier = progress.senders.insert(node, (run.clone(), number));
                news.extend(earlier.filter(|it| it.0 != run).map(|_| News::Left(node, false)));
            }
        }
        news.extend(lines.map(|line| News::Line(node, line.to_owned())));
        match then {
            Some(Milestone::Joined) => news.push(News::Joined(node)),
            Some(milestone) => {
                progress.senders.remove(&node);
                self.forget(&run);
                news.push(News::Left(node, milestone == Milestone::Left));
            }
            None => {}
        }
        Ok(news)
    }

    fn read(&self, message: &Message, progress: &mut Progress) -> Failure<Vec<News>> {
        let Some(stamp) = stamp(message) else { return Ok(Vec::new()) };
        if stamp.0 <= progress.latest.0 && stamp.1 <= progress.latest.1 {
            return Ok(Vec::new());
        }
        progress.latest = stamp;
        let news = match str::from_utf8(&message.payload) {
            Ok(text) if message.subject.split('.').nth(2) == Some("node") => {
                return self.read_batch(text, progress);
            }
            Ok(text) => News::Client(text.to_owned()),
            Err(_) => News::Warning("refused a message that is not in UTF-8".to_owned()),
        };
        if self.has_started() {
            return Ok(vec![news]);
        }
        progress.early_bytes += weight(&news);
        match progress.early_bytes > MOST_EARLY {
            true => {
                tracing::warn!("refused a client's message: too many have come before the start")
            }
            false => progress.early.push(news),
        }
        Ok(Vec::new())
    }

    /// Counts a node as joined, and starts the run if it is the last.
    fn count_in(&self, node: Symbol, progress: &mut Progress) {
        self.awaited.borrow_mut().retain(|it| *it != node);
        if let Some(start) = self.has_started().then(|| self.start.take()).flatten() {
            for news in std::iter::once(News::Started).chain(progress.early.drain(..)) {
                _ = self.shared.news.try_send(news, 0);
            }
            drop(start.send(Ok(())));
        }
    }

    async fn acknowledge(&self, message: &Message, word: &'static [u8]) {
        if let Some(subject) = message.reply.clone().filter(|_| self.is_connected()) {
            // If this is lost, the server sends the message again.
            drop(self.client.publish(subject, Bytes::from_static(word)).await);
        }
    }

    async fn pass_on(&self, news: News, message: &Message, progress: &mut Progress) {
        // Nothing is taken before the start, so nothing may wait for room.
        let weight = if self.has_started() { weight(&news) } else { 0 };
        let mut since = Instant::now();
        while self.shared.news.try_send(news.clone(), weight) == Err(Refusal::Full) {
            tokio::time::sleep(ROOM_INTERVAL).await;
            if since.elapsed() > INTERVAL {
                self.acknowledge(message, b"+WPI").await;
                since = Instant::now();
            }
        }
        match news {
            News::Joined(node) => self.count_in(node, progress),
            News::Left(node, false) if !self.has_started() => self.awaited.borrow_mut().push(node),
            _ => {}
        }
    }

    /// Returns only with an error.
    pub(super) async fn receive_all(&self) -> Failure {
        let subject = self.client.new_inbox();
        let (mut messages, mut progress) =
            (self.subscribe(subject.clone()).await?, Progress::default());
        let (statistics, mut consumed_on) = (self.client.statistics(), None);
        loop {
            // After a break, what the server thinks it has delivered need not have arrived.
            let connection = Some(statistics.connects.load(Ordering::Relaxed));
            if consumed_on != connection && self.consume(&subject).await? {
                consumed_on = connection;
                self.count_in(self.settings.node, &mut progress);
            }
            if let Ok(next) = tokio::time::timeout(INTERVAL, messages.next()).await {
                let message =
                    next.ok_or_else(|| Diagnostic::error("the connection to NATS is closed"))?;
                for news in self.read(&message, &mut progress)? {
                    self.pass_on(news, &message, &mut progress).await;
                }
                self.acknowledge(&message, b"+ACK").await;
            }
        }
    }
}
