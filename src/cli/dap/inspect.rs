//! Agents as threads, goals as frames, and bindings and beliefs as variables.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, Run, refuse};
use crate::agent::Agent;
use crate::agent::observe::trace::AgentSnapshot;
use crate::cli::Refusal;
use crate::debugger::inspect::FrameView;
use crate::editor::path_of;
use crate::source::path::file_name;
use crate::term::{Symbol, Term, abridged};

/// The most threads, intentions or variables in a list. The console's commands reach the rest.
const MOST_LISTED: usize = 1000;

/// Those of each frame. A reference to one is the frame's id times their number, plus its index.
const SCOPES: [&str; 5] = ["Bindings", "Beliefs", "Rules", "Events", "Mailbox"];

pub(super) struct Frame {
    pub agent: Symbol,
    pub values: Vec<(Symbol, String)>,
}

/// What the editor has been shown. Ids count from 1.
#[derive(Default)]
pub(super) struct View {
    threads: IndexSet<Symbol>,
    /// Those of the present stop.
    frames: Vec<Frame>,
    /// If the run is held before a step, its agent as it will be then.
    ahead: Option<AgentSnapshot>,
    /// The agent of the frame in which the latest command was typed.
    pub addressed: Option<Symbol>,
    /// Whether a command has moved or changed the run since the stop.
    pub is_stale: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StackRequest {
    thread_id: usize,
    start_frame: Option<usize>,
    levels: Option<usize>,
}

impl View {
    pub(super) fn reset(&mut self, ahead: Option<AgentSnapshot>) {
        *self = View { threads: std::mem::take(&mut self.threads), ahead, ..View::default() };
    }

    pub(super) fn thread_of(&mut self, agent: Symbol) -> usize {
        self.threads.insert_full(agent).0 + 1
    }

    pub(super) fn agent_of(&self, thread: usize) -> Result<Symbol, Refusal> {
        let agent = self.threads.get_index(thread.wrapping_sub(1));
        agent.map_or_else(|| refuse(format!("there is no thread {thread}")), |it| Ok(*it))
    }

    pub(super) fn frame(&self, id: usize) -> Result<&Frame, Refusal> {
        self.frames
            .get(id.wrapping_sub(1))
            .map_or_else(|| refuse(format!("there is no frame {id}")), Ok)
    }

    fn ahead_of(&self, agent: Symbol) -> Option<&AgentSnapshot> {
        self.ahead.as_ref().filter(|it| it.agent.name == agent)
    }

    /// The intention before whose step the run is held, if it is this agent's.
    pub(super) fn next_intention(&self, agent: Symbol) -> Option<u32> {
        Some(self.ahead_of(agent)?.intention.as_ref()?.name.id)
    }

    fn add_frame(
        &mut self,
        agent: Symbol,
        name: String,
        frame: Option<FrameView>,
        is_heading: bool,
        line_shift: u32,
    ) -> Value {
        let mut shown =
            json!({ "id": self.frames.len() + 1, "name": name, "line": 0, "column": 0 });
        let place = frame.as_ref().and_then(|it| it.place.as_ref()?.rsplit_once(':'));
        match place.filter(|(file, _)| *file != "<text>") {
            Some((file, line)) => {
                shown["source"] = json!({ "name": file_name(file), "path": path_of(file) });
                shown["line"] = json!(line.parse::<u32>().unwrap_or(1).saturating_sub(line_shift));
                shown["column"] = json!(1);
            }
            None if is_heading => shown["presentationHint"] = json!("label"),
            None => shown["presentationHint"] = json!("subtle"),
        }
        self.frames.push(Frame { agent, values: frame.map(|it| it.values).unwrap_or_default() });
        shown
    }
}

fn variable(name: impl ToString, value: String) -> Value {
    json!({ "name": name.to_string(), "value": value, "variablesReference": 0 })
}

impl Run {
    fn agent(&self, name: Symbol) -> Result<&Agent, Refusal> {
        match self.view.ahead_of(name) {
            Some(snapshot) => Ok(&snapshot.agent),
            None => Ok(self.repl.debugger.session.state().agent_named(name.as_str())?),
        }
    }

    pub(super) fn threads(&mut self) -> Value {
        let agents = self.repl.debugger.session.state().agents().take(MOST_LISTED);
        let names: IndexSet<Symbol> =
            agents.map(|(_, it)| it.name).chain([self.repl.agent]).collect();
        let thread =
            |name: Symbol| json!({ "id": self.view.thread_of(name), "name": name.as_str() });
        json!({ "threads": Value::from_iter(names.into_iter().map(thread)) })
    }

    /// The current intention's goals, and then each other intention under a heading.
    pub(super) fn stack(&mut self, request: StackRequest, line_shift: u32) -> Reply {
        let name = self.view.agent_of(request.thread_id)?;
        let files = &self.repl.debugger.session.state().society.files;
        let agent = self.agent(name).ok();
        let mut intentions = agent.map(|it| it.intention_views(files)).unwrap_or_default();
        intentions.sort_by_key(|it| name != self.repl.agent || Some(it.id) != self.repl.intention);
        let ahead =
            self.view.ahead_of(name).and_then(|it| Some((&it.agent, it.intention.as_ref()?)));
        intentions.splice(..0, ahead.map(|(agent, running)| agent.intention_view(running, files)));
        let absence = if agent.is_some() { "no intentions" } else { "not in the run" };
        let mut frames = Vec::new();
        let mut add = |label, frame: Option<FrameView>| {
            // An editor does not select a heading, and the first frame must show the beliefs.
            let is_heading = frame.is_none() && !frames.is_empty();
            frames.push(self.view.add_frame(name, label, frame, is_heading, line_shift));
        };
        if intentions.is_empty() {
            add(absence.to_owned(), None);
        }
        for (rank, intention) in intentions.into_iter().take(MOST_LISTED).enumerate() {
            if rank > 0 || intention.frames.is_empty() {
                add(format!("intention {} {}", intention.id, intention.status), None);
            }
            let middle = intention.frames.len() / 2;
            for (index, frame) in intention.frames.into_iter().enumerate() {
                if intention.hidden > 0 && index == middle {
                    add(format!("... {} more", intention.hidden), None);
                }
                add(frame.goal.clone(), Some(frame));
            }
        }
        let (total, levels) = (frames.len(), request.levels.filter(|it| *it > 0));
        let page =
            frames.into_iter().skip(request.start_frame.unwrap_or(0)).take(levels.unwrap_or(total));
        Ok(json!({ "stackFrames": Value::from_iter(page), "totalFrames": total }))
    }

    pub(super) fn scopes(&self, frame: usize) -> Reply {
        self.view.frame(frame)?;
        let scopes = SCOPES.iter().enumerate().map(|(index, name)| {
            json!({ "name": name, "variablesReference": frame * SCOPES.len() + index, "expensive": false })
        });
        Ok(json!({ "scopes": Value::from_iter(scopes) }))
    }

    pub(super) fn variables(&self, reference: usize) -> Reply {
        let frame = self.view.frame(reference / SCOPES.len())?;
        let Ok(agent) = self.agent(frame.agent) else { return Ok(json!({ "variables": [] })) };
        let belief = |belief: Term| {
            let head = belief.as_rule().map_or(&belief, |(head, _)| head);
            let name =
                format!("{}/{}", head.functor().map_or("", Symbol::as_str), head.args().len());
            variable(name, abridged(format_args!("{:#}", belief.unbraced())))
        };
        let mut all: Box<dyn Iterator<Item = Value> + '_> = match SCOPES[reference % SCOPES.len()] {
            "Bindings" => {
                Box::new(frame.values.iter().map(|(name, it)| variable(name, it.clone())))
            }
            "Events" => {
                let events = agent.pending_events().into_iter().zip(1..);
                Box::new(events.map(|((event, _), number)| variable(number, event)))
            }
            "Mailbox" => Box::new(agent.mailbox.iter().map(|it| {
                variable(it.sender, abridged(format_args!("{} {}", it.performative, it.content)))
            })),
            scope => {
                let beliefs = agent.beliefs_like(None).into_iter();
                Box::new(
                    beliefs
                        .filter(move |it| it.as_rule().is_some() == (scope == "Rules"))
                        .map(belief),
                )
            }
        };
        let mut listed = Vec::from_iter(all.by_ref().take(MOST_LISTED));
        listed
            .extend(all.next().map(|_| variable("...", "the debug console lists the rest".into())));
        Ok(json!({ "variables": listed }))
    }
}
