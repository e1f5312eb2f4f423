//! The run as a whole, and its worlds. Times are in microseconds unless they are a `Duration`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Agent, AuctionMessage, Message, PlaceId, SymbolId, Tables, TermId, records, variants};

records! {
    struct Checkpoint {
        tables: Tables,
        files: Files,
        seed: u64,
        now: u64,
        round: u64,
        round_length: u64,
    } optional {
        parameters: Vec<(String, TermId)>,
        /// Only those that were set, by name.
        limits: BTreeMap<String, u64>,
        /// Every agent that has lived. Its position here is its id.
        members: Vec<Member>,
        /// The last suffix used for each duplicated name.
        name_suffixes: Vec<(SymbolId, u32)>,
        /// The agents that reason in the next round.
        awake: Vec<u32>,
        alarms: Vec<(u64, Alarm)>,
        services: Vec<(String, Service)>,
        worlds: Vec<World>,
        /// The clauses and views whose invalid bids have already caused a warning.
        blamed: Vec<TermId>,
        failures: u64,
        metrics: Vec<(SymbolId, f64)>,
        samples: Vec<(SymbolId, Sample)>,
        ending: Option<Ending>,
        /// Absent for the usual order.
        schedule: Option<Schedule>,
        steps: Option<Steps>,
        /// `stop(Formula)`.
        stop: Option<TermId>,
        census: Vec<Column>,
        /// The agents whose beliefs have changed since they last reported to the census.
        unreported: Vec<u32>,
        /// The links of the network, if there is one.
        network: Option<Vec<(u32, u32)>>,
        recorded: Vec<(SymbolId, RecordedTable)>,
    }

    struct Schedule {
        token: String,
    } optional {
        /// By id.
        agents: Vec<ScheduledAgent>,
        /// How many messages each sender has sent to each receiver.
        sent: Vec<((u32, u32), u64)>,
        /// In the order of arrival.
        in_transit: Vec<InTransit>,
        /// How many messages have been in transit.
        delayed: u64,
        /// The end of each pause, and its agent.
        paused: Vec<(u64, u32)>,
        /// How many departures have taken effect.
        taken: u64,
    }

    struct ScheduledAgent {
        period: u64,
    } optional {
        cycles: u64,
        taken: u64,
        rank: u64,
        rounds_left: u64,
    }

    struct InTransit {
        due: u64,
        serial: u64,
        from: u32,
        to: u32,
        payload: Payload,
    }

    struct Steps {
        length: u64,
        phases: Vec<SymbolId>,
    } optional {
        count: Option<u64>,
        begun: u64,
        /// How many phases have begun, while a step is under way.
        phase: Option<u64>,
        idle_round: u64,
    }

    struct Column {
        name: SymbolId,
        probe: Probe,
    } optional {
        /// By agent.
        values: Vec<(u32, TermId)>,
        seen: Vec<TermId>,
    }

    struct RecordedTable {
        columns: Vec<SymbolId>,
        rows: u64,
    } optional {
        place: Option<PlaceId>,
    }

    struct Files {
        base: String,
    } optional {
        search_path: Vec<String>,
        /// Each name with its text.
        texts: Vec<(Arc<str>, Arc<str>)>,
        found: Vec<FoundFile>,
    }

    /// The file that each name resolved to, with the file that referred to it.
    struct FoundFile {
        asked: String,
        file: Arc<str>,
    } optional {
        near: Option<String>,
    }

    struct Member {
        name: SymbolId,
    } optional {
        /// Absent once it has been killed.
        agent: Option<Agent>,
    }

    struct Service {} optional {
        providers: Vec<SymbolId>,
        subscribers: Vec<SymbolId>,
    }

    struct Sample {
        count: f64,
        sum: f64,
        mean: f64,
        squared_deviations: f64,
        min: f64,
        max: f64,
    }

    struct Diagnostic {
        message: String,
    } optional {
        warning: bool,
        place: Option<PlaceId>,
        source_line: Option<String>,
        notes: Vec<String>,
        help: Option<String>,
    }

    struct World {
        name: SymbolId,
        kind: SymbolId,
        /// The version of `state`, which only the kind can read.
        version: u32,
        #[serde(with = "serde_bytes")]
        state: Vec<u8>,
        host: Host,
    } optional {
        /// The time of the alarm for its next update.
        next_update: Option<u64>,
    }

    /// What the runtime keeps for a world.
    struct Host {
        vocabulary: Vocabulary,
        percepts: Percepts,
        agenda: Agenda,
        news: News,
    } optional {
        speech: Vec<(SymbolId, Speech)>,
        wants_idle: bool,
        updates: u64,
    }

    struct Vocabulary {} optional {
        percepts: Option<Vec<Signature>>,
        actions: Option<Vec<Signature>>,
        queries: Vec<Signature>,
    }

    struct Signature {
        name: SymbolId,
    } optional {
        arity: Option<u64>,
    }

    struct Percepts {} optional {
        present: Vec<SymbolId>,
        shared: Vec<TermId>,
        own: Vec<(SymbolId, Vec<TermId>)>,
    }

    struct Agenda {} optional {
        /// Each unanswered action, with its agent's wait id for it.
        open: Vec<(Action, u64)>,
        /// Each after its time and the serial number that orders simultaneous ones.
        alarms: Vec<((Duration, u64), WorldAlarm)>,
        serial: u64,
    }

    struct Action {
        id: u64,
        agent: SymbolId,
        term: TermId,
    }

    /// What has happened since the world's last update.
    struct News {} optional {
        joined: Vec<SymbolId>,
        left: Vec<SymbolId>,
        actions: Vec<Action>,
        cancelled: Vec<Action>,
        idle: bool,
    }

    struct Speech {
        text: String,
        seconds: f64,
    }
}

variants! {
    enum Alarm {
        /// A position in `worlds`.
        World(u32),
        Wake(u32),
        Kill(u32),
        /// An exit status.
        Stop(i32),
        Schedule,
        Step,
    }

    enum Payload {
        Message(Message),
        Auction(AuctionMessage),
    }

    enum Probe {
        Visible,
        Colour,
        /// The source is `figure(Value, Formula)`.
        Figure { statistic: Statistic, source: TermId },
    }

    enum Statistic {
        Count,
        Sum,
        Mean,
        Min,
        Max,
    }

    enum Ending {
        Idle,
        Stopped(i32),
        Broken(Diagnostic),
    }

    enum WorldAlarm {
        Timer(TermId),
        /// The id of an action.
        Deferred(u64),
    }
}
