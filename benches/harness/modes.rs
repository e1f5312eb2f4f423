//! The measurements, one function each.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use crate::measure::{Figures, Job, side_by_side};
use crate::program::{JASON, Program};
use crate::report::{Table, figure, geometric_mean};
use crate::{Options, Result, plot};

/// Their ratios to Jason grow with their size, so one of the means leaves them out.
const SIZE_BOUND: [&str; 2] = ["beliefs", "crowd"];

/// Jason needs about 70 KB for an agent.
const MOST_AGENTS_ON_JASON: u64 = 30_000;

/// What one system made of one program, and its time over Tertulia's.
pub struct Entry {
    pub program: String,
    pub system: &'static str,
    pub figures: Figures,
    ratio: f64,
}

pub fn comparison_table(title: &str) -> Table {
    Table::new(title, &["program", "system", "median s", "peak MiB", "time / Tertulia's"])
}

/// Adds a row for Tertulia and for each of the peers.
pub fn compare(
    program: &Program,
    peers: Vec<Job>,
    table: &mut Table,
    options: &Options,
) -> Result<Vec<Entry>> {
    let jobs: Vec<Job> = std::iter::once(program.on_tertulia(options, &[])?).chain(peers).collect();
    let outcomes = side_by_side(&jobs, options);
    let ours = match &outcomes[0] {
        Ok(figures) => figures.seconds,
        Err(error) => {
            table.failure(&program.name, error);
            return Ok(Vec::new());
        }
    };
    let mut entries = Vec::new();
    for (Job { system, .. }, outcome) in jobs.into_iter().zip(outcomes) {
        match outcome {
            Ok(figures) => {
                let ratio = figures.seconds / ours;
                let numbers = [figures.seconds, figures.mebibytes, ratio].map(figure);
                table.row([program.name.clone(), system.to_owned()].into_iter().chain(numbers));
                entries.push(Entry { program: program.name.clone(), system, figures, ratio });
            }
            Err(error) => table.row([program.name.clone(), error.to_string()]),
        }
    }
    Ok(entries)
}

pub fn programs(options: &Options) -> Result<()> {
    let programs = Program::chosen(options)?;
    let mut table = comparison_table("The programs, start-up included");
    let mut on_jason = Vec::new();
    for program in programs {
        let entries = compare(&program, program.on_peers(options)?, &mut table, options)?;
        on_jason.extend(entries.into_iter().filter(|entry| entry.system == JASON));
    }
    for (label, left_out) in [("", &[][..]), (", without beliefs and crowd", &SIZE_BOUND)] {
        let counted = on_jason.iter().filter(|entry| !left_out.contains(&&*entry.program));
        let ratios: Vec<f64> = counted.map(|entry| entry.ratio).collect();
        if !ratios.is_empty() {
            let (count, mean) = (ratios.len(), figure(geometric_mean(&ratios)));
            println!("\nGeometric mean of Jason's ratios{label} ({count} programs): {mean}");
        }
    }
    table.finish()
}

pub fn pair(jobs: [Job; 2], options: &Options) -> Result<(Figures, Figures)> {
    let mut outcomes = side_by_side(&jobs, options);
    Ok((outcomes.remove(0)?, outcomes.remove(0)?))
}

pub fn threads(options: &Options) -> Result<()> {
    let mut programs = Program::chosen(options)?;
    if let Some(life) = programs.iter().find(|program| program.name == "life")
        && let Some((mut larger, _)) = life.enlarged()?
    {
        larger.name = "life, ten times".into();
        programs.push(larger);
    }
    let mut table = Table::new("Threads", &["program", "s on one", "s on two", "speed-up"]);
    for program in programs {
        let on = |threads| program.on_tertulia(options, &["--threads", threads]);
        match pair([on("1")?, on("2")?], options) {
            Ok((one, two)) if one.results == two.results => {
                let numbers = [one.seconds, two.seconds, one.seconds / two.seconds].map(figure);
                table.row(std::iter::once(program.name).chain(numbers));
            }
            Ok(_) => table.failure(&program.name, &"the results differ"),
            Err(error) => table.failure(&program.name, &error),
        }
    }
    table.finish()
}

pub fn size(options: &Options) -> Result<()> {
    let programs = Program::chosen(options)?;
    let headings = ["program", "s", "s, larger", "work ratio", "unit time ratio", "memory ratio"];
    let mut table = Table::new("Ten times the size", &headings);
    for program in programs {
        let Some((larger, factor)) = program.enlarged()? else { continue };
        match pair([program.on_tertulia(options, &[])?, larger.on_tertulia(options, &[])?], options)
        {
            Ok((small, large)) => {
                let growth = large.seconds / small.seconds / factor;
                let numbers = [
                    small.seconds,
                    large.seconds,
                    factor,
                    growth,
                    large.mebibytes / small.mebibytes,
                ];
                table.row(std::iter::once(program.name).chain(numbers.map(figure)));
            }
            Err(error) => table.failure(&program.name, &error),
        }
    }
    table.finish()
}

pub fn startup(options: &Options) -> Result<()> {
    let program = Program::new("one line", "ana;", "[ana] = hello".into())?;
    fs::write(program.path("ana.asl"), "!main. +!main <- .print(\"= hello\"); .stopMAS.\n")?;
    let mut table = comparison_table("Starting and ending");
    compare(&program, program.on_peers(options)?, &mut table, options)?;
    table.finish()
}

pub fn facts(options: &Options) -> Result<()> {
    let mut program =
        Program::new(&format!("{} MB of facts", options.megabytes), "clerk;", String::new())?;
    let mut file = BufWriter::new(File::create(program.path("facts.pl"))?);
    let (mut bytes, mut count) = (0, 0_u64);
    while bytes < options.megabytes * 1_000_000 {
        let (shelf, amount, maker) = (count % 50, count * 37 % 1009, count % 5003);
        let fact = format!(
            "stock({count}, shelf({shelf}), {amount}.5, maker{maker}, \"item {count}\").\n"
        );
        file.write_all(fact.as_bytes())?;
        (bytes, count) = (bytes + fact.len(), count + 1);
    }
    file.flush()?;
    program.expected = Some(format!("[clerk] = {count}"));
    fs::copy(program.path("facts.pl"), program.path("facts.asl"))?;
    fs::write(program.path("clerk.asl"), include_str!("../scale/clerk.asl"))?;
    fs::write(program.path("limit.pl"), include_str!("../scale/clerk.pl"))?;
    let mut peers = program.on_peers(options)?;
    peers.retain(|job| job.system != JASON);
    let mut table = comparison_table("Loading and counting facts");
    compare(&program, peers, &mut table, options)?;
    table.finish()
}

pub fn agents(options: &Options) -> Result<()> {
    let counts = (2..9).flat_map(|power| [1, 3].map(|digit| digit * 10_u64.pow(power)));
    let mut table = comparison_table("Agents that each add a belief and answer a broadcast");
    let mut points = Vec::new();
    for count in counts.take_while(|count| *count <= options.max_agents) {
        let agents = format!("host [beliefs=\"size({count})\"]; member #{count};");
        let expected = format!("[host] = {}", count * 7);
        let program = Program::new(&format!("{count} agents"), &agents, expected)?;
        fs::write(program.path("host.asl"), include_str!("../scale/host.asl"))?;
        fs::write(program.path("member.asl"), include_str!("../scale/member.asl"))?;
        let peers =
            if count <= MOST_AGENTS_ON_JASON { program.on_peers(options)? } else { Vec::new() };
        let entries = compare(&program, peers, &mut table, options)?;
        points.extend(entries.into_iter().map(|entry| (count as f64, entry)));
    }
    if !points.is_empty() {
        plot::draw(&points, &options.plot)?;
        println!("\nThe plot is in {}", options.plot.display());
    }
    table.finish()
}
