//! Which nodes are alive. Each publishes a beat, and listens to all.
//!
//! Silence counts only while a node hears its own beats, so that an outage of the server, or of
//! this node's link, does not make the others seem gone.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use bytes::Bytes;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::time::MissedTickBehavior;

use super::{Failure, Link, Peer};
use crate::diagnostic::Diagnostic;
use crate::runtime::nodes::VERSION;
use crate::term::Symbol;

const BEATS_PER_TIMEOUT: u32 = 20;
const MOST_DEPARTED: usize = 256;
/// After this long, the user is told which nodes are missing.
const SHORT_WAIT: Duration = Duration::from_secs(1);

/// Every version has `version` and `node`.
#[derive(Serialize, Deserialize)]
struct Beat {
    version: u32,
    node: Symbol,
    #[serde(default)]
    run: String,
    #[serde(default)]
    nodes: Vec<Symbol>,
    /// The runs that the sender takes to have gone.
    #[serde(default)]
    departed: Vec<String>,
}

fn listed(nodes: &[Symbol]) -> String {
    Vec::from_iter(nodes.iter().map(|node| node.as_str().escape_debug().to_string())).join(",")
}

impl Link {
    fn name_is_taken(&self) -> Diagnostic {
        let (node, society) = (self.settings.node, &self.settings.society);
        Diagnostic::error(format!("the society `{society}` has a node called `{node}` already"))
            .help("give each process a `--node` of its own, and each society a `--society`")
    }

    /// Returns the beats, and the questions of processes that want this node's name.
    pub(super) async fn claim_name(&self) -> Failure<(Subscriber, Subscriber)> {
        let own = self.subject(format_args!("name.{}", self.settings.node));
        if self.client.request(own.clone(), Bytes::new()).await.is_ok() {
            return Err(self.name_is_taken());
        }
        Ok((self.subscribe(self.subject(format_args!("beat"))).await?, self.subscribe(own).await?))
    }

    pub(super) async fn subscribe(&self, subject: String) -> Failure<Subscriber> {
        let subscribed = self.client.subscribe(subject).await;
        subscribed.map_err(|cause| Diagnostic::error(format!("cannot subscribe on NATS: {cause}")))
    }

    async fn beat(&self) {
        let beat = Beat {
            version: VERSION,
            node: self.settings.node,
            run: self.run.clone(),
            nodes: self.settings.nodes.clone(),
            departed: self.departed.borrow().iter().cloned().collect(),
        };
        if let Some(beat) = serde_json::to_vec(&beat).ok().filter(|_| self.is_connected()) {
            // A beat that is lost is made up for by the next.
            drop(self.client.publish(self.subject(format_args!("beat")), beat.into()).await);
        }
    }

    /// Notes a sign of life. True if it is the first of that run.
    pub(super) fn see(&self, node: Symbol, run: &str) -> bool {
        let known = self.peers.borrow().get(&node).map(|peer| peer.run.clone());
        if self.departed.borrow().iter().any(|it| it == run) {
            return false;
        } else if let Some(earlier) = known.as_ref().filter(|known| *known != run) {
            self.lose(node, earlier);
        }
        let new = || Peer { run: run.to_owned(), silence: 0, sent: 0 };
        self.peers.borrow_mut().entry(node).or_insert_with(new).silence = 0;
        let is_new = known.is_none_or(|known| known != run);
        if is_new {
            self.shared.work.notify_one();
        }
        is_new
    }

    /// Sends nothing more to a run.
    pub(super) fn forget(&self, run: &str) {
        self.peers.borrow_mut().retain(|_, peer| peer.run != run);
        let mut departed = self.departed.borrow_mut();
        if !departed.iter().any(|it| it == run) {
            departed.push_front(run.to_owned());
            departed.truncate(MOST_DEPARTED);
        }
    }

    fn lose(&self, node: Symbol, run: &str) {
        self.forget(run);
        self.silent.borrow_mut().push((node, run.to_owned()));
        self.shared.work.notify_one();
    }

    fn count_silence(&self) {
        let mut lost = Vec::new();
        for (node, peer) in self.peers.borrow_mut().iter_mut() {
            peer.silence += 1;
            lost.extend((peer.silence > BEATS_PER_TIMEOUT).then(|| (*node, peer.run.clone())));
        }
        lost.iter().for_each(|(node, run)| self.lose(*node, run));
    }

    /// Why the node that sent this cannot be in the society, if it cannot.
    fn objection(&self, beat: &Beat) -> Option<Diagnostic> {
        let (node, own) = (listed(&[beat.node]), &self.settings.nodes);
        if beat.version != VERSION {
            let theirs = beat.version;
            let message =
                format!("the node {node} speaks wire version {theirs}, and this one {VERSION}");
            Some(Diagnostic::error(message).help("run the same version of Tertulia on every node"))
        } else if beat.node == self.settings.node {
            Some(self.name_is_taken())
        } else if beat.nodes != *own || !own.contains(&beat.node) {
            let (theirs, own) = (listed(&beat.nodes), listed(own));
            let message =
                format!("the node {node} has `--nodes {theirs}`, and this one `--nodes {own}`");
            Some(
                Diagnostic::error(message)
                    .help("give all the same list, or each society a `--society`"),
            )
        } else {
            None
        }
    }

    /// `warned` holds the nodes that the user has been told of.
    async fn hear_beat(&self, beat: &Beat, warned: &mut BTreeSet<Symbol>) -> Failure {
        if let Some(error) = self.objection(beat) {
            if !self.has_started() {
                // So that the other finds out too.
                self.beat().await;
                return Err(error);
            } else if warned.len() < MOST_DEPARTED && warned.insert(beat.node) {
                tracing::warn!("{}", error.into_warning().render(false));
            }
        } else if self.departed.borrow().contains(&beat.run) {
            // It has no say any more, and learns that from this node's beats.
        } else if beat.departed.contains(&self.run) && !self.is_leaving() {
            let message = format!(
                "the node {} heard nothing from this one for too long, and has gone on without it",
                beat.node
            );
            return Err(Diagnostic::error(message)
                .help("start it again to rejoin; `--node-timeout` sets how long nodes wait"));
        } else if self.see(beat.node, &beat.run) {
            self.beat().await;
        }
        Ok(())
    }

    pub(super) async fn keep_watch(
        &self,
        mut beats: Subscriber,
        mut claims: Subscriber,
    ) -> Failure {
        let mut ticks = tokio::time::interval(self.settings.timeout / BEATS_PER_TIMEOUT);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut began, mut warned) = (Some(Instant::now()), BTreeSet::new());
        let (mut unheard, mut has_echo) = (0, false);
        loop {
            tokio::select! {
                _ = ticks.tick() => {
                    unheard = if has_echo { 0 } else { unheard + 1 };
                    if std::mem::take(&mut has_echo) {
                        self.count_silence();
                    } else if ticks.period() * unheard > self.patience() {
                        let message = format!("the NATS server has been out of reach for {:?}", self.patience());
                        return Err(Diagnostic::error(message).help("what this node had not yet sent is lost; `--node-timeout` sets how long it waits"));
                    }
                    if began.take_if(|it| it.elapsed() > SHORT_WAIT).is_some() && !self.has_started() {
                        tracing::info!("waiting for {} to join", listed(&self.awaited.borrow()));
                    }
                    self.beat().await;
                }
                Some(message) = beats.next() => match serde_json::from_slice::<Beat>(&message.payload) {
                    Ok(beat) if beat.run == self.run => has_echo = true,
                    Ok(beat) => self.hear_beat(&beat, &mut warned).await?,
                    Err(_) => tracing::warn!("refused a malformed message on {}", message.subject),
                },
                Some(claim) = claims.next() => {
                    if let Some(reply) = claim.reply {
                        drop(self.client.publish(reply, Bytes::new()).await);
                    }
                }
            }
        }
    }
}
