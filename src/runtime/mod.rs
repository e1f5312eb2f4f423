//! A running multi-agent system: rounds, the clock, and the agents' effects on each other.
//!
//! In a round every awake agent reasons once against a frozen world. Their effects are then
//! committed in the order of the agents, so that no result depends on threads.

mod checkpoint;
pub(crate) mod checkpoint_file;
mod commit;
mod driver;
mod embedding;
mod facts;
mod inbox;
mod java;
mod live;
mod metrics;
pub(crate) mod nodes;
mod picture;
mod polling;
pub(crate) mod recorder;
mod report;
mod rows;
#[cfg(feature = "tools")]
mod saved_files;
mod schedule;
mod scheduler;
mod space;
mod start;
mod steps;
#[cfg(feature = "cli")]
mod unused_percepts;
mod workers;
mod worlds;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use driver::Client;
pub use driver::{Clock, Driver, Pause};
pub use inbox::{Inbox, Input};
pub use rows::Row;
#[cfg(feature = "tools")]
pub(crate) use rows::SERIES;
#[cfg(feature = "tools")]
pub(crate) use saved_files::{SavedFiles, write_saved_files};
pub(crate) use schedule::{Activity, AgentChange, Departure, Schedule};
pub(crate) use scheduler::Bounds;
#[cfg(feature = "tools")]
pub(crate) use start::memory_limit;
pub(crate) use start::{Programs, load_programs, set_limits};
#[cfg(feature = "cli")]
pub(crate) use unused_percepts::omit_unused_percepts;
pub(crate) use worlds::build_world;

use crate::agent::{Agent, AgentId, CycleContext, IntentionRef, Society};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
pub(crate) use crate::project::{microseconds, parse_duration};
use crate::term::{Symbol, Term};

/// A running multi-agent program.
pub struct Simulation {
    pub(crate) state: RunState,
    pool: workers::WorkerPool,
    templates: start::Templates,
    /// The state of the scene stream, if the scene is being watched.
    scene_stream: Option<crate::environment::scene::SceneStream>,
    row_watch: Option<rows::RowWatch>,
    /// Empty between rounds.
    instant_actions: Vec<space::InstantAction>,
    /// If set, failures are collected here with their agent and intention, and not sent to the
    /// listener.
    pub(crate) withheld_failures: Option<Vec<(AgentId, IntentionRef, Diagnostic)>>,
    /// Whether the failure of a goal that came by message is reported with its sender.
    pub(crate) names_senders: bool,
    /// The round and time at which a sleep began, if a time bound interrupted it.
    pub(crate) slept_from: Option<(u64, u64)>,
    /// Whether the world has taken real time, so that the slice must end for its output to show.
    has_waited: bool,
    outside: live::Outside,
}

/// All the state that determines how a run continues.
#[derive(Clone)]
pub(crate) struct RunState {
    pub society: Society,
    /// By [`AgentId`].
    pub members: Vec<Member>,
    /// The agents that will reason in the next round.
    awake: Vec<AgentId>,
    alarms: BTreeSet<(u64, Alarm)>,
    /// By [`AgentId`], the time of each member's entry in the alarms, as far as any has had one.
    alarm_times: Vec<u64>,
    /// The time of the world's entry in the alarms.
    world_alarm: Option<u64>,
    /// Microseconds since the run began.
    pub now: u64,
    /// The number of completed rounds.
    pub round: u64,
    pub round_length: u64,
    /// How many goals have failed with no handler.
    pub failures: u64,
    steps: Option<Box<steps::Steps>>,
    /// `stop(Formula)`, from the project.
    stop: Option<Term>,
    /// The tables in which agents have recorded rows.
    tables: im::OrdMap<Symbol, rows::Table>,
    pub ending: Option<Ending>,
    /// `None` for the usual order.
    pub schedule: Option<Box<schedule::ScheduleState>>,
    pub log: live::LogPosition,
    /// What it knows of the other nodes, if it is one.
    nodes: Option<Box<nodes::Nodes>>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub name: Symbol,
    /// `None` once it has been killed.
    pub agent: Option<Box<Agent>>,
    awake: bool,
    /// Whether it may have changed since the debugger last copied it.
    pub touched: bool,
    /// Whether it has an entry in the alarms.
    has_alarm: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Alarm {
    World,
    Wake(AgentId),
    Kill(AgentId),
    Stop(i32),
    /// A pause or a delay of the run's schedule is over.
    Schedule,
    Step,
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// No agent has anything to do and no timer is pending.
    Idle,
    /// The program stopped it, with this exit status.
    Stopped(i32),
    /// A limit was hit or the environment failed.
    Broken(Diagnostic),
}

/// One item of a run's output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// A line of the program's own output, and who wrote it.
    Line(Symbol, String),
    /// A warning, such as a goal that failed with no handler.
    Warning(Diagnostic),
    /// A line of the scene stream, after [`Simulation::watch_scene`].
    Scene(String),
    /// A [`Driver`] has taken an input from its inbox. A mistake in it follows as a warning.
    Input(Input),
    /// What an agent at verbosity 0 prints, to be shown as it is: with no name before it, and only
    /// the line breaks that it has. Like any output, it is displayed without a final line break.
    Text(Symbol, String),
    /// A row of data, after [`Simulation::watch_rows`].
    Row(Row),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Output::Line(nobody, text) if nobody.as_str().is_empty() => f.write_str(text),
            Output::Line(speaker, text) => write!(f, "[{speaker}] {text}"),
            Output::Text(_, text) => f.write_str(text.strip_suffix('\n').unwrap_or(text)),
            Output::Warning(warning) => warning.fmt(f),
            Output::Scene(line) => f.write_str(line),
            Output::Row(Row { table, time, cells, .. }) => {
                write!(f, "{table} at {time:?}:")?;
                cells.iter().try_for_each(|(name, value)| write!(f, " {name}({value})"))
            }
            Output::Input(Input { round, agent, source, .. }) => {
                write!(f, "input for {agent} after round {round}: {source}")
            }
        }
    }
}

pub(crate) type Listener<'a> = &'a mut dyn FnMut(Output);

impl Simulation {
    /// Runs to the end, and passes output to `listener` as it is produced. While the world has an
    /// [open source](crate::environment::Feed::open_source), an idle run waits.
    pub fn run(&mut self, mut listener: impl FnMut(Output)) -> Ending {
        loop {
            if let Some(ending) = self.advance_patiently(Bounds::NONE, &mut listener) {
                return ending;
            }
        }
    }

    /// Runs one round, and returns the ending if the run is over. It waits as [`Self::run`] does.
    pub fn step(&mut self, mut listener: impl FnMut(Output)) -> Option<Ending> {
        let bounds = Bounds { round: self.state.round + 1, ..Bounds::NONE };
        self.advance_patiently(bounds, &mut listener)
    }

    fn advance_patiently(&mut self, bounds: Bounds, listener: Listener) -> Option<Ending> {
        loop {
            match self.advance(bounds, listener) {
                None if self.is_waiting() => self.wait(bounds.time, None),
                ending => return ending,
            }
        }
    }

    /// The time on the run's clock.
    pub fn time(&self) -> Duration {
        Duration::from_micros(self.state.now)
    }

    /// The number of completed rounds.
    pub fn rounds(&self) -> u64 {
        self.state.round
    }

    /// Changes a living agent between rounds, wakes it, and commits the resulting effects.
    pub(crate) fn with_agent<T>(
        &mut self,
        id: AgentId,
        listener: Listener,
        change: impl FnOnce(&mut Agent, &mut CycleContext) -> T,
    ) -> Option<T> {
        let mut outbox = crate::agent::Outbox::default();
        let RunState { society, members, now, .. } = &mut self.state;
        let agent = members.get_mut(id.index())?.agent.as_mut()?;
        let cx = &mut CycleContext { society, outbox: &mut outbox, me: id, now: *now };
        let result = change(agent, cx);
        agent.apply_interventions(cx);
        self.state.wake(id);
        // In the middle of a commit, new instant actions wait with the round's own.
        let is_between_rounds = self.instant_actions.is_empty();
        self.commit(&mut outbox.effects, listener);
        if is_between_rounds && !self.instant_actions.is_empty() {
            self.perform_instant_actions(listener);
        }
        Some(result)
    }
}

impl Member {
    fn asleep(name: Symbol, agent: Option<Box<Agent>>, touched: bool) -> Member {
        Member { name, agent, awake: false, touched, has_alarm: false }
    }

    pub(crate) fn is_awake(&self) -> bool {
        self.awake
    }
}

impl RunState {
    pub(crate) fn agent(&self, id: AgentId) -> Option<&Agent> {
        self.members.get(id.index())?.agent.as_deref()
    }

    /// The living agents, in the order of their creation.
    pub(crate) fn agents(&self) -> impl Iterator<Item = (AgentId, &Agent)> {
        (0..)
            .map(AgentId)
            .zip(&self.members)
            .filter_map(|(id, member)| Some((id, member.agent.as_deref()?)))
    }

    /// Schedules a living agent for the next round, and returns it for modification.
    #[inline]
    pub(crate) fn wake(&mut self, id: AgentId) -> Option<&mut Agent> {
        let member = self.members.get_mut(id.index())?;
        let agent = member.agent.as_deref_mut()?;
        if !std::mem::replace(&mut member.awake, true) {
            member.touched = true;
            self.awake.push(id);
        }
        Some(agent)
    }

    /// Ends the run, unless something else has ended it first.
    pub(crate) fn end(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub(crate) fn halt(&mut self, diagnostic: Diagnostic) {
        self.end(Ending::Broken(self.society.files.quote(diagnostic)));
    }
}
