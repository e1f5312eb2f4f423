//! The few calls of JetStream's API that a node makes.

use async_nats::RequestErrorKind;
use async_nats::connection::State;
use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;

use super::{Failure, Link};
use crate::diagnostic::Diagnostic;

/// When a node's unread messages take this much, the server refuses more, and their senders wait.
const STREAM_BYTES: usize = 64 << 20;
/// The server repeats a message that is not acknowledged in this many nanoseconds.
const ACK_WAIT: u64 = 2_000_000_000;
const STREAM_NOT_FOUND: u32 = 10059;
/// How often to ask a server that is too busy to answer, before the run has started.
const ATTEMPTS: usize = 5;

#[derive(Deserialize)]
struct Response {
    error: Option<ApiError>,
    streams: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct ApiError {
    #[serde(default)]
    err_code: u32,
    description: String,
}

pub(super) enum Refusal {
    /// No stream has the subject, or the server has no JetStream.
    NoResponders,
    /// The request may have been carried out or not.
    NoAnswer,
    Api(ApiError),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Refusal::NoResponders => "JetStream does not respond",
            Refusal::NoAnswer => "the server does not answer",
            Refusal::Api(error) => &error.description,
        })
    }
}

impl Link {
    pub(super) fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// For a stream's subject, success means that the server has stored the payload.
    pub(super) async fn request(&self, subject: String, payload: Bytes) -> Result<(), Refusal> {
        self.ask(subject, payload).await.map(drop)
    }

    /// Returns the names of the streams that the response lists.
    async fn ask(&self, subject: String, payload: Bytes) -> Result<Vec<String>, Refusal> {
        if !self.is_connected() {
            return Err(Refusal::NoAnswer);
        }
        let reply =
            self.client.request(subject, payload).await.map_err(|error| match error.kind() {
                RequestErrorKind::NoResponders => Refusal::NoResponders,
                _ => Refusal::NoAnswer,
            })?;
        let response = serde_json::from_slice::<Response>(&reply.payload);
        let Response { error, streams } = response.map_err(|_| Refusal::NoAnswer)?;
        error.map(Refusal::Api).map_or(Ok(streams.unwrap_or_default()), Err)
    }

    /// A process that has been replaced must not touch the stream of its successor.
    fn stream(&self) -> String {
        format!("tertulia_{}_{}_{}", self.settings.society, self.settings.node, self.run)
    }

    /// Deletes the stream of any earlier process with this node's name, whose messages are stale.
    async fn replace_stream(&self) -> Result<(), Refusal> {
        let (name, node) = (self.stream(), self.settings.node);
        let own = json!({ "subject": self.subject(format_args!("node.{node}")) });
        for old in self.ask("$JS.API.STREAM.NAMES".to_owned(), own.to_string().into()).await? {
            if old.starts_with("tertulia_") {
                self.request(format!("$JS.API.STREAM.DELETE.{old}"), Bytes::new()).await?;
            }
        }
        let config = json!({
            "name": name,
            "subjects": [self.subject(format_args!("node.{node}")), self.subject(format_args!("in.{node}"))],
            "retention": "workqueue",
            "storage": "file",
            "max_bytes": STREAM_BYTES,
            "discard": "new",
        });
        self.request(format!("$JS.API.STREAM.CREATE.{name}"), config.to_string().into()).await
    }

    pub(super) async fn create_stream(&self) -> Failure {
        let mut created = Err(Refusal::NoAnswer);
        for _ in 0..ATTEMPTS {
            if let Err(Refusal::NoAnswer) = created {
                created = self.replace_stream().await;
            }
        }
        created.map_err(|cause| {
            Diagnostic::error(format!("cannot make this node's stream on the NATS server: {cause}"))
                .help("start it as `nats-server -js`, with 64 MB of storage for each node")
        })
    }

    /// It does no harm if this fails: the next process with this name deletes the stream.
    pub(super) async fn delete_stream(&self) {
        drop(self.request(format!("$JS.API.STREAM.DELETE.{}", self.stream()), Bytes::new()).await);
    }

    /// Has the server send the stream to `subject`, from its oldest unacknowledged message. False
    /// if that must be tried again.
    pub(super) async fn consume(&self, subject: &str) -> Failure<bool> {
        let stream = self.stream();
        drop(self.request(format!("$JS.API.CONSUMER.DELETE.{stream}.node"), Bytes::new()).await);
        let config = json!({ "stream_name": stream, "config": {
            "durable_name": "node",
            "deliver_subject": subject,
            "deliver_policy": "all",
            "ack_policy": "explicit",
            "ack_wait": ACK_WAIT,
            "max_ack_pending": 1,
        }});
        let subject = format!("$JS.API.CONSUMER.DURABLE.CREATE.{stream}.node");
        match self.request(subject, config.to_string().into()).await {
            Err(Refusal::Api(error)) if error.err_code == STREAM_NOT_FOUND => {
                Err(Diagnostic::error("the NATS server has lost this node's stream, with its messages")
                    .help("restart a server with the same `--store_dir`, and give no other process this `--node`"))
            }
            outcome => Ok(outcome.is_ok()),
        }
    }
}
