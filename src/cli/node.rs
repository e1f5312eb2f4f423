//! The options that make a run one node of a society.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::input::{Input, duration};
use super::{Refusal, console};
use crate::diagnostic::Diagnostic;
use crate::nats::{self, Access};
use crate::project::{Placement, ResolvedProject};
use crate::runtime::Simulation;
use crate::runtime::nodes::{NodeSettings, is_plain_name};
use crate::term::Symbol;

/// In microseconds.
const SHORTEST_TIMEOUT: u64 = 100_000;

#[derive(Args)]
#[command(next_help_heading = "Several machines")]
pub(super) struct Node {
    /// Join a society on this NATS server, such as nats://host:4222; needs --clock real
    #[arg(long, value_name = "URL", requires_all = ["node", "nodes"])]
    #[arg(conflicts_with_all = ["resume", "replay", "schedule", "save"])]
    nats: Option<String>,
    /// The name of this node
    #[arg(long, value_name = "NAME", value_parser = name, requires = "nats")]
    node: Option<Symbol>,
    /// The names of all the nodes. The run starts when they have joined
    #[arg(long, value_name = "A,B,...", value_parser = name, value_delimiter = ',', requires = "nats")]
    nodes: Vec<Symbol>,
    /// Keeps this society apart from others on the same server [default: main]
    #[arg(long, value_name = "NAME", value_parser = name, requires = "nats")]
    society: Option<Symbol>,
    /// How long a node may be silent before it counts as gone [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = timeout, requires = "nats")]
    node_timeout: Option<Duration>,
    /// Programs that are not nodes, and that agents send to before they have heard from them
    #[arg(long, value_name = "A,B,...", value_parser = name, value_delimiter = ',', requires = "nats")]
    clients: Vec<Symbol>,
    /// Refuse tellHow, and any other message from outside this node that holds code
    #[arg(long, requires = "nats")]
    refuse_plans: bool,
    /// A .creds file, or a file with the seed of an NKey
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust the certificate authority in this PEM file
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// This node's certificate for TLS
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// The key of that certificate
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

fn name(text: &str) -> Result<Symbol, String> {
    let help = "give up to 64 letters, digits, `_` and `-`";
    is_plain_name(text).then(|| text.into()).ok_or(help.to_owned())
}

fn timeout(text: &str) -> Result<Duration, String> {
    let timeout = Some(duration(text)?).filter(|it| *it >= SHORTEST_TIMEOUT);
    timeout.map(Duration::from_micros).ok_or("give 100ms or more".to_owned())
}

impl Node {
    pub(super) fn is_wanted(&self) -> bool {
        self.nats.is_some()
    }

    /// Checks the project's places for its agents against the nodes that there are.
    fn placements(&self, setup: &ResolvedProject) -> Result<Vec<Placement>, Diagnostic> {
        let known = Vec::from_iter(self.nodes.iter().map(|node| node.as_str()));
        for Placement { nodes, place, .. } in &setup.placements {
            if let Some(node) = nodes.iter().find(|node| !known.contains(&node.as_str())) {
                let error = crate::project::unknown("node", node, &known).at(*place);
                return Err(setup.files.quote(error.note("`--nodes` lists them")));
            }
        }
        let model = &setup.model;
        let is_model = model.steps.is_some() || model.network.is_some() || !model.census.is_empty();
        if !setup.placements.is_empty() && (setup.world.is_some() || is_model) {
            console::report(&Diagnostic::warning(
                "each node has a world, steps, a network and a census of its own, with only its own agents",
            ));
        }
        Ok(setup.placements.clone())
    }

    /// Loads this node's part of the program, and waits for the other nodes.
    pub(super) fn start(&self, input: &Input, seed: u64) -> Result<Simulation, Refusal> {
        let (Some(urls), Some(node)) = (self.nats.clone(), self.node) else {
            return input.start(seed);
        };
        let mut nodes = self.nodes.clone();
        nodes.sort();
        if !nodes.contains(&node) || nodes.windows(2).any(|pair| pair[0] == pair[1]) {
            let message = format!("`--nodes` must list each node once, and `{node}` among them");
            return Err(Diagnostic::error(message).into());
        }
        let mut placements = Ok(Vec::new());
        let (setup, programs) = input.load(|setup| {
            (placements, setup.has_other_nodes) = (self.placements(setup), true);
        })?;
        let (placements, mut simulation) = (placements?, Simulation::start(setup, programs, seed)?);
        // Agents without a place go to the first node by name, which is the same in any list.
        let is_here = |agent: usize| match placements.iter().find(|it| it.agents.contains(&agent)) {
            Some(Placement { agents, nodes, .. }) => {
                nodes[(agent - agents.start) % nodes.len()] == node.as_str()
            }
            None => placements.is_empty() || nodes[0] == node,
        };
        let settings = nats::Settings {
            access: Access {
                urls,
                credentials: self.nats_creds.clone(),
                authority: self.nats_ca.clone(),
                identity: self.nats_cert.clone().zip(self.nats_key.clone()),
            },
            society: self.society.map_or("main", Symbol::as_str).to_owned(),
            node,
            nodes: nodes.clone(),
            timeout: self.node_timeout.unwrap_or(Duration::from_secs(10)),
        };
        let own = NodeSettings {
            name: node,
            refuses_plans: self.refuse_plans,
            clients: self.clients.clone(),
        };
        simulation.join(own, is_here, |first| nats::join(settings, first))?;
        Ok(simulation)
    }
}
