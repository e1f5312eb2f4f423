//! What one schedule of `tertulia explore` costs, against an ordinary run.

use crate::measure::side_by_side;
use crate::program::Program;
use crate::report::{Table, figure};
use crate::{Options, Result};

/// The usual order, and three of each kind of schedule.
const RUNS: u32 = 13;

pub fn run(options: &Options) -> Result<()> {
    let headings = ["program", "run s", "schedule s", "schedule / run"];
    let mut table = Table::new("One schedule of `explore` against `run`, on one thread", &headings);
    for program in Program::chosen(options)? {
        // With a bound of its own, each schedule runs the whole program.
        let common = ["--threads", "1", "--max-cycles", "1000000000000"];
        let plain = program.on_tertulia(options, &common)?;
        let runs = RUNS.to_string();
        let mut explored =
            program.on_tertulia(options, &[&common[..], &["--runs", &runs]].concat())?;
        (explored.words[1], explored.expected) = ("explore".to_owned(), None);
        match side_by_side(&[plain, explored], options).into_iter().collect::<Result<Vec<_>>>() {
            Ok(both) => {
                let (run, schedule) = (both[0].seconds, both[1].seconds / f64::from(RUNS));
                let numbers = [run, schedule, schedule / run];
                table.row([program.name.clone()].into_iter().chain(numbers.map(figure)));
            }
            Err(error) => table.failure(&program.name, &error),
        }
    }
    table.finish()
}
