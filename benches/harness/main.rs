//! Times Tertulia beside other systems. See benches/README.md.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

mod auction;
mod bar;
mod debugger;
mod editor;
mod explore;
mod java;
mod measure;
mod modes;
mod plot;
mod program;
mod report;
mod spaces;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times Tertulia's benchmark programs, checks their results and compares with other systems.
#[derive(Parser)]
struct Options {
    /// Time only the programs whose names contain one of these.
    filter: Vec<String>,
    /// What to measure; several may be set apart by commas.
    #[arg(long, value_delimiter = ',', default_value = "programs")]
    mode: Vec<Mode>,
    /// How many runs each median is taken over.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The same for the other systems, if they should have fewer.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    peer_repeats: Option<u32>,
    /// The seconds after which a run is stopped.
    #[arg(long, default_value_t = 120)]
    timeout: u64,
    /// The binary to time.
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tertulia"), hide_default_value = true)]
    tertulia: PathBuf,
    /// The command that runs a .mas2j file on Jason.
    #[arg(long, value_name = "COMMAND")]
    jason: Option<String>,
    /// The command that starts SWI-Prolog, such as `swipl`.
    #[arg(long, value_name = "COMMAND")]
    prolog: Option<String>,
    /// The command that starts Erlang, such as `erl`.
    #[arg(long, value_name = "COMMAND")]
    erlang: Option<String>,
    /// The command that starts a Python with the package `agentspeak`.
    #[arg(long, value_name = "COMMAND")]
    python: Option<String>,
    /// The size of the file in the mode `facts`, in megabytes.
    #[arg(long, default_value_t = 50)]
    megabytes: usize,
    /// The largest crowd in the mode `agents`.
    #[arg(long, default_value_t = 1_000_000)]
    max_agents: u64,
    /// How many edits the mode `editor` makes.
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
    /// Where the mode `agents` writes its plot.
    #[arg(long, default_value = "target/agents.svg")]
    plot: PathBuf,
    /// The seeds of the mode `replication`, if not those of the experiments.
    #[arg(long)]
    seeds: Option<String>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    /// Each program on Tertulia and on the other systems.
    Programs,
    /// Each program on one thread and on two.
    Threads,
    /// The time for a unit of work at ten times the size.
    Size,
    /// A program of one line.
    Startup,
    /// Loading a big file of facts.
    Facts,
    /// Time and memory against the number of agents.
    Agents,
    /// The bar with ten times the customers.
    Customers,
    /// The bar's experiments, judged by the papers' claims.
    Replication,
    /// `.madem_decide` against the same auction written out in AgentSpeak.
    Auction,
    /// An election and a matching, decided over option spaces.
    Spaces,
    /// The cost of running under the debugger, and of a step back.
    Debugger,
    /// The language server's time and memory while a large project is edited.
    Editor,
    /// The cost of one schedule of `explore`.
    Explore,
    /// Projects with a Java environment, on the jar that JASON_JAR names.
    Java,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let mut status = ExitCode::SUCCESS;
    for mode in &options.mode {
        let outcome = match mode {
            Mode::Programs => modes::programs(&options),
            Mode::Threads => modes::threads(&options),
            Mode::Size => modes::size(&options),
            Mode::Startup => modes::startup(&options),
            Mode::Facts => modes::facts(&options),
            Mode::Agents => modes::agents(&options),
            Mode::Customers => bar::customers(&options),
            Mode::Replication => bar::replication(&options),
            Mode::Auction => auction::run(&options),
            Mode::Spaces => spaces::run(&options),
            Mode::Debugger => debugger::run(&options),
            Mode::Editor => editor::run(&options),
            Mode::Explore => explore::run(&options),
            Mode::Java => java::run(&options),
        };
        if let Err(error) = outcome {
            eprintln!("error: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
