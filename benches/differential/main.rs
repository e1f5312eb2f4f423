//! Compares Tertulia with Jason on random programs, agent by agent and line by line.
//!
//! A batch of programs shares a run, since Jason is slow to start. An agent called `referee` starts
//! them, and ends the run when each has told it `done`.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

mod calls;
mod society;
mod solo;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};

const BATCH: u64 = 250;

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Several agents: messages, plan libraries, goal states and wrong arguments
    Society,
    /// One agent: goals, failures, beliefs, rules, loops and forks
    Solo,
}

#[derive(Parser)]
struct Options {
    /// The command that runs a .mas2j file on Jason
    #[arg(long)]
    jason: Option<PathBuf>,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tertulia"))]
    tertulia: PathBuf,
    #[arg(long, value_enum, default_value_t = Kind::Society)]
    kind: Kind,
    #[arg(long, default_value_t = 3000)]
    programs: u64,
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// How long a batch may take, in case a program never ends
    #[arg(long, default_value_t = 25)]
    seconds: u64,
    /// Where the programs and Jason's output are written, and stay
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/differential"))]
    folder: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The names and sources of a program's agents.
type Program = Vec<(String, String)>;

const ALL_DONE: &str = "[referee] = all done";

fn output_of(command: &mut Command, folder: &Path) -> Outcome<String> {
    let output = command.arg("main.mas2j").current_dir(folder).output()?;
    // Jason prints through its log, which may go to either stream.
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !text.contains("] = ") {
        return Err(format!("{command:?} printed no results: {text}").into());
    }
    Ok(text)
}

fn by_agent(output: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for (agent, text) in output.lines().filter_map(|line| line.split_once("] = ")) {
        lines.entry(agent.trim_start_matches('[')).or_default().push(text);
    }
    lines
}

fn write_batch(programs: &[Program], options: &Options) -> Outcome<()> {
    // A message would disturb the order of a solo program's steps, so that starts by itself.
    let start = match options.kind {
        Kind::Society => ".broadcast(achieve, begin); ",
        Kind::Solo => "",
    };
    let referee = format!(
        "!run. left({}).
         +!run <- {start}.wait({}000); .stopMAS.
         @[atomic] +done[source(S)] : left(N) <- .abolish(done[source(S)]); -+left(N - 1).
         +left(0) <- .print(\"= all done\"); .stopMAS.",
        programs.len(),
        options.seconds
    );
    fs::write(options.folder.join("referee.asl"), referee)?;
    let mut project = String::from("MAS random { agents: referee;");
    for (name, source) in programs.iter().flatten() {
        fs::write(options.folder.join(format!("{name}.asl")), source)?;
        project += &format!(" {name};");
    }
    Ok(fs::write(options.folder.join("main.mas2j"), project + " }")?)
}

/// Jason's output, which is kept for the next run of the same programs if they all ended.
fn jasons_output(jason: &Path, programs: &[Program], folder: &Path) -> Outcome<String> {
    let mut hasher = DefaultHasher::new();
    (jason, programs).hash(&mut hasher);
    let kept = folder.join(format!("jason-{:016x}.out", hasher.finish()));
    if let Some(output) = fs::read_to_string(&kept).ok().filter(|it| it.contains(ALL_DONE)) {
        return Ok(output);
    }
    let output = output_of(&mut Command::new(jason), folder)?;
    fs::write(kept, &output)?;
    Ok(output)
}

#[derive(Default)]
struct Tally {
    differing: usize,
    lines: usize,
    unfinished_batches: usize,
}

fn compare(seeds: Range<u64>, jason: &Path, options: &Options, tally: &mut Tally) -> Outcome<()> {
    let calls = calls::all();
    let generate = |seed| match options.kind {
        Kind::Society => society::program(seed, &calls),
        Kind::Solo => vec![(format!("p{seed}"), solo::program(seed))],
    };
    let programs: Vec<Program> = seeds.clone().map(generate).collect();
    write_batch(&programs, options)?;
    let theirs = jasons_output(jason, &programs, &options.folder)?;
    let ours = output_of(Command::new(&options.tertulia).arg("run"), &options.folder)?;
    for (system, output) in [("Jason", &theirs), ("Tertulia", &ours)] {
        if !output.contains(ALL_DONE) {
            println!("some of the programs {seeds:?} did not end on {system}");
            tally.unfinished_batches += 1;
        }
    }
    let (mut theirs, mut ours) = (by_agent(&theirs), by_agent(&ours));
    for program in &programs {
        let mut differs = false;
        for (agent, _) in program {
            let [theirs, ours] =
                [&mut theirs, &mut ours].map(|all| all.remove(&**agent).unwrap_or_default());
            tally.lines += theirs.len();
            if let Some(at) =
                (0..theirs.len().max(ours.len())).find(|at| theirs.get(*at) != ours.get(*at))
            {
                let [theirs, ours] = [&theirs, &ours].map(|it| it.get(at).unwrap_or(&"nothing"));
                println!("{agent}.asl, line {at} of its output: Jason {theirs}, Tertulia {ours}");
                differs = true;
            }
        }
        tally.differing += usize::from(differs);
    }
    Ok(())
}

fn main() -> Outcome<ExitCode> {
    let options = Options::parse();
    let Some(jason) = &options.jason else {
        println!("give --jason COMMAND to compare with Jason");
        return Ok(ExitCode::SUCCESS);
    };
    fs::create_dir_all(&options.folder)?;
    let mut tally = Tally::default();
    let end = options.first_seed + options.programs;
    for first in (options.first_seed..end).step_by(BATCH as usize) {
        compare(first..end.min(first + BATCH), jason, &options, &mut tally)?;
    }
    println!(
        "{} of {} programs differ; {} lines compared; the programs are in {}",
        tally.differing,
        options.programs,
        tally.lines,
        options.folder.display()
    );
    let agrees = tally.differing + tally.unfinished_batches == 0;
    Ok(if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
