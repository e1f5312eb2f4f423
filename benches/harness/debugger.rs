//! What going back costs: the snapshots while a run goes on, and one step back.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::measure::{median, side_by_side};
use crate::program::Program;
use crate::report::{Table, figure};
use crate::{Options, Result};

const ROUNDS: u32 = 1_000_000;
const ENDLESS: &str = "n(0). !count. +!count : n(N) <- -+n(N + 1); !count.";

pub fn run(options: &Options) -> Result<()> {
    let headings = ["program", "run s", "repl s", "repl / run", "run MiB", "repl MiB"];
    let mut table = Table::new("`:run` in the debugger against `run`", &headings);
    for program in Program::chosen(options)? {
        let (plain, mut debugged) =
            (program.on_tertulia(options, &[])?, program.on_tertulia(options, &[])?);
        fs::write(program.path("script.txt"), ":run\n")?;
        (debugged.words[1], debugged.input) = ("repl".to_owned(), Some(program.path("script.txt")));
        match side_by_side(&[plain, debugged], options).into_iter().collect::<Result<Vec<_>>>() {
            Ok(both) => {
                let (run, repl) = (&both[0], &both[1]);
                let ratio = repl.seconds / run.seconds;
                let numbers = [run.seconds, repl.seconds, ratio, run.mebibytes, repl.mebibytes];
                table.row([program.name.clone()].into_iter().chain(numbers.map(figure)));
            }
            Err(error) => table.failure(&program.name, &error),
        }
    }
    let samples = (0..options.repeats).map(|_| step_back(options)).collect::<Result<Vec<_>>>()?;
    let [run, back] = [0, 1].map(|at| median(samples.iter().map(|times| times[at]).collect()));
    let title = format!("One `:back` after {ROUNDS} rounds");
    Table::new(&title, &["rounds ms", "back ms", "% of the rounds"])
        .row([run * 1e3, back * 1e3, back / run * 100.0].map(figure));
    table.finish()
}

/// The seconds from each of the two commands to its answer.
fn step_back(options: &Options) -> Result<[f64; 2]> {
    let program = Program::new("endless", "counter;", String::new())?;
    fs::write(program.path("counter.asl"), ENDLESS)?;
    let mut command = Command::new(&options.tertulia);
    command.arg("repl").arg(program.path("main.mas2j"));
    let mut repl = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (mut input, remarks) = repl.stdin.take().zip(repl.stderr.take()).ok_or("no pipes")?;
    let mut remarks = BufReader::new(remarks).lines();
    let mut time = |command: &str, round: u32| -> Result<f64> {
        let start = Instant::now();
        input.write_all(format!("{command}\n").as_bytes())?;
        let remark = remarks.next().ok_or("the debugger has ended")??;
        match remark.starts_with(&format!("paused at round {round}")) {
            true => Ok(start.elapsed().as_secs_f64()),
            false => Err(format!("`{command}` gave `{remark}`").into()),
        }
    };
    time(":goto 0", 0)?;
    let times = [time(&format!(":run {ROUNDS}"), ROUNDS)?, time(":back", ROUNDS - 1)?];
    drop(input);
    repl.wait()?;
    Ok(times)
}
