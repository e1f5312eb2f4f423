//! `.madem_decide` against the same auction written out in AgentSpeak.

use std::fs;

use crate::measure::side_by_side;
use crate::program::Program;
use crate::report::{Table, figure};
use crate::{Options, Result};

const WAITERS: u32 = 10;

/// How many jobs each waiter decides on, with the sum that must come out.
const IDLE: (u32, u32) = (0, 0);
const BUSY: (u32, u32) = (200, 944341);

fn program(decide: &str, (jobs, sum): (u32, u32)) -> Result<Program> {
    let agents = format!("host [beliefs=\"size({jobs})\"]; waiter #{WAITERS};");
    let program = Program::new("auction", &agents, format!("[host] = {sum}"))?;
    fs::write(program.path("host.asl"), include_str!("../auction/host.asl"))?;
    fs::write(program.path("waiter.asl"), include_str!("../auction/waiter.asl"))?;
    fs::write(program.path("decide.asl"), decide)?;
    Ok(program)
}

pub fn run(options: &Options) -> Result<()> {
    let forms = [
        (".madem_decide", include_str!("../auction/built_in.asl"), false),
        ("written out", include_str!("../auction/written_out.asl"), true),
    ];
    let (mut labels, mut jobs, mut programs) = (Vec::new(), Vec::new(), Vec::new());
    for (form, decide, is_portable) in forms {
        let pair = [program(decide, IDLE)?, program(decide, BUSY)?];
        let [idle, busy] = pair.each_ref().map(|program| -> Result<Vec<_>> {
            let peers = if is_portable { program.on_peers(options)? } else { Vec::new() };
            Ok(std::iter::once(program.on_tertulia(options, &[])?).chain(peers).collect())
        });
        for (idle, busy) in idle?.into_iter().zip(busy?) {
            labels.push([form, busy.system]);
            jobs.extend([idle, busy]);
        }
        programs.push(pair);
    }
    let outcomes = side_by_side(&jobs, options).into_iter().collect::<Result<Vec<_>>>()?;
    let decisions = f64::from(WAITERS * BUSY.0);
    let each: Vec<f64> =
        outcomes.chunks(2).map(|runs| (runs[1].seconds - runs[0].seconds) / decisions).collect();

    let title = format!("{decisions} decisions: 10 bidders, 10 allocations, 3 views");
    let table = Table::new(&title, &["auction", "system", "µs each", "time / .madem_decide's"]);
    for (label, seconds) in labels.into_iter().zip(&each) {
        let numbers = [seconds * 1e6, seconds / each[0]].map(figure);
        table.row(label.map(str::to_owned).into_iter().chain(numbers));
    }
    table.finish()
}
