//! Compares Tertulia with Jason on random programs, line by line.
//!
//! Each program is one agent, and a batch of them shares a run, since Jason is slow to start.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

mod generator;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

const BATCH: u64 = 250;

#[derive(Parser)]
struct Options {
    /// The command that runs a .mas2j file on Jason
    #[arg(long)]
    jason: Option<PathBuf>,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tertulia"))]
    tertulia: PathBuf,
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// How long Jason gets for a batch, since it cannot tell when its agents are done
    #[arg(long, default_value_t = 15)]
    seconds: u64,
    /// Where the programs are written, and stay
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/differential"))]
    folder: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

type Lines = BTreeMap<String, Vec<String>>;

fn results(command: &mut Command, folder: &Path) -> Result<Lines, Box<dyn Error>> {
    let output = command.arg("main.mas2j").current_dir(folder).output()?;
    let [said, logged] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    let mut lines = Lines::new();
    // Jason prints through its log, which may go to either stream.
    let results = said.lines().chain(logged.lines()).filter_map(|line| line.split_once("] = "));
    for (agent, text) in results.filter(|(agent, _)| !agent.contains(' ')) {
        lines.entry(agent.trim_start_matches('[').to_owned()).or_default().push(text.to_owned());
    }
    if lines.is_empty() {
        return Err(format!("{command:?} printed nothing: {logged}").into());
    }
    Ok(lines)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse();
    let Some(jason) = &options.jason else {
        println!("give --jason COMMAND to compare with Jason");
        return Ok(ExitCode::SUCCESS);
    };
    let folder = &options.folder;
    fs::create_dir_all(folder)?;
    fs::write(
        folder.join("timer.asl"),
        format!("!stop. +!stop <- .wait({}000); .stopMAS.", options.seconds),
    )?;
    let (mut differing, mut compared) = (0, 0);
    let end = options.first_seed + options.programs;
    for first in (options.first_seed..end).step_by(BATCH as usize) {
        let agents: Vec<String> =
            (first..end.min(first + BATCH)).map(|seed| format!("p{seed}")).collect();
        for (seed, agent) in (first..).zip(&agents) {
            fs::write(folder.join(format!("{agent}.asl")), generator::program(seed))?;
        }
        fs::write(
            folder.join("main.mas2j"),
            format!("MAS random {{ agents: timer; {}; }}", agents.join("; ")),
        )?;
        let mut theirs = results(&mut Command::new(jason), folder)?;
        let mut ours = results(Command::new(&options.tertulia).arg("run"), folder)?;
        for agent in agents {
            let (theirs, ours) = (
                theirs.remove(&agent).unwrap_or_default(),
                ours.remove(&agent).unwrap_or_default(),
            );
            compared += theirs.len();
            if let Some(at) =
                (0..theirs.len().max(ours.len())).find(|at| theirs.get(*at) != ours.get(*at))
            {
                println!(
                    "{agent}.asl, line {at} of its output: Jason {:?}, Tertulia {:?}",
                    theirs.get(at),
                    ours.get(at)
                );
                differing += 1;
            }
        }
    }
    println!(
        "{differing} of {} programs differ; {compared} lines compared; the programs are in {}",
        options.programs,
        folder.display()
    );
    Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
