//! Carries the lines of a node over NATS, on a thread of its own.
//!
//! Each node has a JetStream work queue, which the others write to and it alone reads. A sender has
//! one batch under way to a node and repeats it until the server has stored it. The server gives
//! the reader one batch until that is acknowledged. So batches stay in order, and their numbers
//! show the reader any that it has had already, or that the server has lost.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a shell does its own input and output"
)]

mod connect;
mod jetstream;
mod presence;
mod receiver;
mod sender;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use async_nats::Client;
pub(crate) use connect::Access;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::diagnostic::Diagnostic;
use crate::platform::queue::{InputSource, Queue};
use crate::runtime::nodes::{Departure, News, Transport};
use crate::term::Symbol;

/// The run waits while more bytes than this are not stored by the server yet.
const MOST_UNSENT: usize = 16 << 20;
/// About this many bytes of news may wait for the run.
const MOST_UNREAD: usize = 4 << 20;
/// What a line takes in memory besides its text.
const LINE_OVERHEAD: usize = 64;
/// A node gives up on the server, or on a node that takes nothing, after this many timeouts.
const PATIENCE: u32 = 6;

pub(crate) struct Settings {
    pub access: Access,
    pub society: String,
    pub node: Symbol,
    /// Sorted, with this node among them.
    pub nodes: Vec<Symbol>,
    /// How long a node may be silent before it counts as gone.
    pub timeout: Duration,
}

/// What the run's thread and the link's thread share.
struct Shared {
    news: Arc<Queue<News>>,
    outbox: Mutex<Vec<Departure>>,
    unsent: AtomicUsize,
    is_leaving: AtomicBool,
    /// Notified when the sender may have work.
    work: Notify,
}

fn weight(departure: &Departure) -> usize {
    let (Departure::Node(_, line)
    | Departure::Client(_, line)
    | Departure::All(line)
    | Departure::Standing(_, line)
    | Departure::Retraction(_, line)) = departure;
    line.len() + LINE_OVERHEAD
}

impl Shared {
    fn send(&self, lines: Vec<Departure>) {
        self.unsent.fetch_add(lines.iter().map(weight).sum(), Ordering::Relaxed);
        self.outbox.lock().unwrap_or_else(PoisonError::into_inner).extend(lines);
        self.work.notify_one();
    }
}

/// The first line of a batch.
#[derive(Serialize, Deserialize)]
struct Envelope {
    version: u32,
    node: Symbol,
    /// Tells the sender's process from others that have had its name.
    run: String,
    /// The same for the receiver.
    to: String,
    /// Counts the sender's batches to this receiver, from 1.
    number: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    then: Option<Milestone>,
}

/// What holds after a batch.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Milestone {
    Joined,
    Left,
    /// The receiver writes this to itself, behind the last that a silent node has sent.
    Gone,
}

/// Another node that is alive.
struct Peer {
    run: String,
    /// For how many beats this node has heard itself and not that one.
    silence: u32,
    /// How many batches it has been sent.
    sent: u64,
}

/// The state of the link's thread, whose tasks take turns.
struct Link {
    settings: Settings,
    client: Client,
    run: String,
    shared: Arc<Shared>,
    peers: RefCell<BTreeMap<Symbol, Peer>>,
    /// The latest runs that have left or gone.
    departed: RefCell<VecDeque<String>>,
    /// The nodes that have gone, until the sender has noted that in this node's own stream.
    silent: RefCell<Vec<(Symbol, String)>>,
    /// The nodes that the start still waits for.
    awaited: RefCell<Vec<Symbol>>,
    /// Until the start, this tells the run's thread how it went.
    start: Cell<Option<mpsc::Sender<Result<(), Diagnostic>>>>,
}

type Failure<T = ()> = Result<T, Diagnostic>;

impl Link {
    fn subject(&self, rest: std::fmt::Arguments) -> String {
        format!("tertulia.{}.{rest}", self.settings.society)
    }

    fn has_started(&self) -> bool {
        self.awaited.borrow().is_empty()
    }

    fn is_leaving(&self) -> bool {
        self.shared.is_leaving.load(Ordering::SeqCst)
    }

    /// How long to keep trying something that the run depends on.
    fn patience(&self) -> Duration {
        self.settings.timeout.saturating_mul(if self.is_leaving() { 2 } else { PATIENCE })
    }

    async fn serve(&self) -> Failure {
        let (beats, roll_calls) = self.claim_name().await?;
        self.create_stream().await?;
        let outcome = tokio::select! {
            outcome = self.send_all() => outcome,
            outcome = self.receive_all() => outcome,
            outcome = self.keep_watch(beats, roll_calls) => outcome,
        };
        self.delete_stream().await;
        outcome
    }
}

async fn run_link(
    settings: Settings,
    shared: Arc<Shared>,
    start: mpsc::Sender<Failure>,
) -> Failure {
    let client = match settings.access.connect(settings.node).await {
        Ok(client) => client,
        Err(error) => return start.send(Err(error)).or(Ok(())),
    };
    let awaited = RefCell::new(settings.nodes.clone());
    let (peers, departed, silent) = Default::default();
    let run = client.new_inbox().rsplit('.').next().unwrap_or_default().to_owned();
    let start = Cell::new(Some(start));
    let link = Link { settings, client, run, shared, peers, departed, silent, awaited, start };
    let Err(error) = link.serve().await else { return Ok(()) };
    if let Some(start) = link.start.take() {
        return start.send(Err(error)).or(Ok(()));
    }
    // The run must neither wait to send nor miss this behind a full queue.
    let Shared { news, unsent, .. } = &*link.shared;
    unsent.store(0, Ordering::Relaxed);
    news.overfill(true);
    let help = error.help_text().unwrap_or_default().to_owned();
    _ = news.try_send(News::Broken(error.message().to_owned(), help), 0);
    Err(error)
}

struct Connection {
    shared: Arc<Shared>,
    thread: RefCell<Option<JoinHandle<Failure>>>,
    _source: InputSource,
}

/// Joins a society with these first lines, and returns when all its nodes have joined.
pub(crate) fn join(settings: Settings, first: Vec<Departure>) -> Failure<Box<dyn Transport>> {
    let (outbox, unsent, is_leaving, work) = Default::default();
    let shared =
        Arc::new(Shared { news: Queue::new(MOST_UNREAD), outbox, unsent, is_leaving, work });
    shared.send(first);
    let cannot = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot start the link to NATS: {cause}"))
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let (runtime, (start, started), own) =
        (runtime.map_err(|it| cannot(&it))?, mpsc::channel(), shared.clone());
    let thread =
        std::thread::Builder::new().spawn(move || runtime.block_on(run_link(settings, own, start)));
    let thread = RefCell::new(Some(thread.map_err(|it| cannot(&it))?));
    started.recv().map_err(|it| cannot(&it))??;
    Ok(Box::new(Connection { _source: shared.news.open_source(), shared, thread }))
}

impl Transport for Connection {
    fn news(&self) -> &Queue<News> {
        &self.shared.news
    }

    fn send(&self, lines: Vec<Departure>) {
        if self.thread.borrow().as_ref().is_some_and(|thread| !thread.is_finished()) {
            self.shared.send(lines);
        }
    }

    fn is_congested(&self) -> bool {
        self.shared.unsent.load(Ordering::Relaxed) > MOST_UNSENT
    }

    fn leave(&self) -> Failure {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        self.shared.is_leaving.store(true, Ordering::SeqCst);
        self.shared.news.close();
        self.shared.work.notify_one();
        thread.join().unwrap_or_else(|_| Err(Diagnostic::error("the link to NATS panicked")))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Err(error) = self.leave() {
            tracing::error!("{}", error.render(false));
        }
    }
}
