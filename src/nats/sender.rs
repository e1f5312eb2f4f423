//! Sending the run's lines in batches. While one is under way the next grows, so a busy node needs
//! few round trips and a quiet one no delay.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::try_join_all;

use super::{Envelope, Failure, Link, MOST_UNSENT, Milestone, weight};
use crate::diagnostic::Diagnostic;
use crate::runtime::nodes::{Departure, Topic, VERSION};
use crate::term::Symbol;

/// A batch ends before it passes this many bytes, unless it has only one line.
const BATCH_BYTES: usize = 64 << 10;
const RETRY_DELAY: Duration = Duration::from_millis(20);

/// The lines for one node, cut into batches.
struct Batches {
    run: String,
    texts: Vec<String>,
}

impl Batches {
    fn add(&mut self, line: &str) {
        if self.texts.last().is_none_or(|last| last.len() + line.len() > BATCH_BYTES) {
            self.texts.push(String::new());
        }
        self.texts.last_mut().into_iter().for_each(|last| last.extend(["\n", line]));
    }
}

impl Link {
    /// Empty batches for the peers that have been sent nothing yet, or for the others.
    fn batches(&self, are_new: bool) -> BTreeMap<Symbol, Batches> {
        let peers = self.peers.borrow();
        let wanted = peers.iter().filter(|(_, peer)| (peer.sent == 0) == are_new);
        wanted
            .map(|(node, peer)| (*node, Batches { run: peer.run.clone(), texts: Vec::new() }))
            .collect()
    }

    /// Repeats a batch until the server has it, or it is no longer `wanted`.
    async fn store(
        &self,
        node: Symbol,
        envelope: Envelope,
        lines: &str,
        wanted: impl Fn() -> bool,
    ) -> Failure {
        let payload = Bytes::from(serde_json::to_string(&envelope).unwrap_or_default() + lines);
        let (subject, began) = (self.subject(format_args!("node.{node}")), Instant::now());
        while wanted() {
            let Err(cause) = self.request(subject.clone(), payload.clone()).await else { break };
            if began.elapsed() > self.patience() {
                let message = format!(
                    "nothing could be sent to the node {node} for {:?}: {cause}",
                    self.patience()
                );
                let help = "what this node had not yet sent is lost; `--node-timeout` sets how long it waits";
                return Err(Diagnostic::error(message).help(help));
            }
            tokio::time::sleep(RETRY_DELAY).await;
        }
        Ok(())
    }

    async fn send_to(
        &self,
        node: Symbol,
        Batches { run, texts }: Batches,
        then: Option<Milestone>,
    ) -> Failure {
        let is_alive = || self.peers.borrow().get(&node).is_some_and(|peer| peer.run == run);
        let last = then.map(|then| ("", Some(then)));
        for (lines, then) in texts.iter().map(|text| (&**text, None)).chain(last) {
            let number = match self.peers.borrow_mut().get_mut(&node).filter(|it| it.run == run) {
                Some(peer) => {
                    peer.sent += 1;
                    peer.sent
                }
                None => break,
            };
            let (own, to) = (self.run.clone(), run.clone());
            let envelope =
                Envelope { version: VERSION, node: self.settings.node, run: own, to, number, then };
            self.store(node, envelope, lines, is_alive).await?;
        }
        Ok(())
    }

    async fn send_to_each(
        &self,
        batches: BTreeMap<Symbol, Batches>,
        then: Option<Milestone>,
    ) -> Failure {
        try_join_all(batches.into_iter().map(|(node, it)| self.send_to(node, it, then)))
            .await
            .map(drop)
    }

    async fn send_lines(
        &self,
        lines: Vec<Departure>,
        standing: &mut BTreeMap<Topic, String>,
    ) -> Failure {
        let (mut batches, mut has_news) = (self.batches(false), false);
        for departure in lines {
            // All nodes must know of an agent before any can mention it to a third.
            let is_news = matches!(departure, Departure::Standing(..) | Departure::Retraction(..));
            if std::mem::replace(&mut has_news, is_news) && !is_news {
                self.send_to_each(std::mem::replace(&mut batches, self.batches(false)), None)
                    .await?;
            }
            if let Departure::All(line)
            | Departure::Standing(_, line)
            | Departure::Retraction(_, line) = &departure
            {
                batches.values_mut().for_each(|batch| batch.add(line));
            }
            match departure {
                Departure::Node(node, line) => {
                    batches.get_mut(&node).into_iter().for_each(|it| it.add(&line))
                }
                Departure::Client(name, line) => {
                    while !self.is_connected() {
                        tokio::time::sleep(RETRY_DELAY).await;
                    }
                    let sent = self
                        .client
                        .publish(self.subject(format_args!("out.{name}")), line.into())
                        .await;
                    sent.unwrap_or_else(|cause| {
                        tracing::warn!("a message to {name} was not sent: {cause}")
                    });
                }
                Departure::All(_) => {}
                Departure::Standing(topic, line) => drop(standing.insert(topic, line)),
                Departure::Retraction((agent, None), _) => {
                    let topics =
                        standing.range((agent, None)..(agent + 1, None)).map(|it| it.0.clone());
                    Vec::from_iter(topics).iter().for_each(|topic| drop(standing.remove(topic)));
                }
                Departure::Retraction(topic, _) => drop(standing.remove(&topic)),
            }
        }
        self.send_to_each(batches, None).await
    }

    /// Returns when the run has left and all is sent.
    pub(super) async fn send_all(&self) -> Failure {
        let (mut standing, shared) = (BTreeMap::new(), &self.shared);
        loop {
            shared.work.notified().await;
            let is_leaving = self.is_leaving();
            let lines =
                std::mem::take(&mut *shared.outbox.lock().unwrap_or_else(PoisonError::into_inner));
            let bytes: usize = lines.iter().map(weight).sum();
            // A new peer comes first, since the run may have heard of it and sent it lines.
            let (first, rest) =
                if self.has_started() { (Vec::new(), lines) } else { (lines, Vec::new()) };
            self.send_lines(first, &mut standing).await?;
            let mut greetings = self.batches(true);
            greetings.values_mut().for_each(|it| standing.values().for_each(|line| it.add(line)));
            self.send_to_each(greetings, Some(Milestone::Joined)).await?;
            self.send_lines(rest, &mut standing).await?;
            if shared.unsent.fetch_sub(bytes, Ordering::Relaxed) > MOST_UNSENT {
                shared.news.wake_taker();
            }
            for (node, run) in self.silent.take() {
                let (to, then) = (self.run.clone(), Some(Milestone::Gone));
                let envelope = Envelope { version: VERSION, node, run, to, number: 0, then };
                self.store(self.settings.node, envelope, "", || !self.is_leaving()).await?;
            }
            if is_leaving {
                return self.send_to_each(self.batches(false), Some(Milestone::Left)).await;
            }
        }
    }
}
