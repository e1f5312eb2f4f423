//! Decisions over option spaces. Each best welfare is known by a method of its own.

use std::fmt::Write;
use std::fs;

use tertulia::Random;

use crate::measure::side_by_side;
use crate::program::Program;
use crate::report::{Table, figure};
use crate::{Options, Result};

const PROJECTS: usize = 100;
const VOTERS: usize = 5000;
const APPROVALS: usize = 6;
const TASKS: usize = 200;

/// The most votes within a budget, from the least cost of each number of votes.
fn most_votes(projects: &[(u64, usize)], budget: u64) -> usize {
    let mut cheapest = vec![u64::MAX; 1 + VOTERS * APPROVALS];
    cheapest[0] = 0;
    for &(cost, votes) in projects {
        for total in (votes..cheapest.len()).rev() {
            cheapest[total] = cheapest[total].min(cheapest[total - votes].saturating_add(cost));
        }
    }
    cheapest.iter().rposition(|cost| *cost <= budget).unwrap_or(0)
}

/// Costs are in cents, up to two million. Early projects are the more popular.
fn election(random: &mut Random) -> Result<Program> {
    let cost = |_| (1_000_000 + random.below(199_000_000) as u64, 0);
    let mut projects: Vec<(u64, usize)> = (0..PROJECTS).map(cost).collect();
    let mut ballots = "a,b,c,d,e,f\n".to_owned();
    for _ in 0..VOTERS {
        let mut chosen = Vec::new();
        while chosen.len() < APPROVALS {
            let project = random.below(PROJECTS).min(random.below(PROJECTS));
            if !chosen.contains(&format!("p{project}")) {
                chosen.push(format!("p{project}"));
                projects[project].1 += 1;
            }
        }
        writeln!(ballots, "{}", chosen.join(","))?;
    }
    let budget = projects.iter().map(|project| project.0).sum::<u64>() / 3;
    let mut host = format!("budget({}).\n", budget as f64 / 100.0);
    for (number, (cost, _)) in projects.iter().enumerate() {
        writeln!(host, "project(p{number}, {}).", *cost as f64 / 100.0)?;
    }
    let best = most_votes(&projects, budget);
    let program = Program::new("election", "", format!("[host] = {best}"))?;
    let voter = "utility(approval, _, P, 1) :- a(P) | b(P) | c(P) | d(P) | e(P) | f(P).";
    let agents = "agents = [{ name = 'host' }, { name = 'voter', table = 'ballots.csv' }]";
    fs::write(program.path("tertulia.toml"), agents)?;
    fs::write(program.path("host.asl"), host + include_str!("../spaces/election.asl"))?;
    fs::write(program.path("voter.asl"), voter)?;
    fs::write(program.path("ballots.csv"), ballots)?;
    Ok(program)
}

/// A skill is a task's price plus a worker's, less a random loss. One hidden matching has no loss,
/// so the best sum is that of all the prices.
fn matching(random: &mut Random) -> Result<Program> {
    let mut prices = || Vec::from_iter((0..TASKS).map(|_| 500 + random.below(1000)));
    let (of_tasks, of_workers) = (prices(), prices());
    let mut hidden = Vec::from_iter(0..TASKS);
    random.shuffle(&mut hidden);
    let best: usize = of_tasks.iter().chain(&of_workers).sum();
    let program = Program::new("matching", "", format!("[host] = {best}"))?;
    let mut agents = "[[agents]]\nname = 'host'\n".to_owned();
    for (worker, price) in of_workers.iter().enumerate() {
        let mut source = String::new();
        for (task, own) in of_tasks.iter().enumerate() {
            let loss = if hidden[worker] == task { 0 } else { random.below(1000) };
            let assignment = format!("assign({}, executor, w{worker})", task + 1);
            writeln!(source, "utility(skill, _, {assignment}, {}).", price + own - loss)?;
        }
        fs::write(program.path(&format!("w{worker}.asl")), source)?;
        writeln!(agents, "[[agents]]\nname = 'w{worker}'")?;
    }
    fs::write(program.path("tertulia.toml"), agents)?;
    fs::write(program.path("host.asl"), include_str!("../spaces/matching.asl"))?;
    Ok(program)
}

pub fn run(options: &Options) -> Result<()> {
    let random = &mut Random::new(0, "spaces");
    let programs = [election(random)?, matching(random)?];
    let mut jobs = Vec::new();
    for program in &programs {
        let mut job = program.on_tertulia(options, &[])?;
        job.words.pop();
        job.words.push("tertulia.toml".to_owned());
        jobs.push(job);
    }
    let labels =
        [format!("{PROJECTS} projects, {VOTERS} voters"), format!("{TASKS} tasks, {TASKS} agents")];
    let table = Table::new("Optimal utilitarian decisions", &["option space", "seconds", "MiB"]);
    for (label, outcome) in labels.into_iter().zip(side_by_side(&jobs, options)) {
        let figures = outcome?;
        table.row([label, figure(figures.seconds), figure(figures.mebibytes)]);
    }
    table.finish()
}
