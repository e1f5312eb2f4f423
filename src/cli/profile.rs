//! The tables of `--profile`. They count work rather than time, so they are reproducible.

use std::cmp::Reverse;
use std::fmt::Write;

use crate::agent::{AgentId, Clause, Counts};
use crate::index::Idx;
use crate::runtime::Simulation;

const SHOWN: usize = 15;

type Column = (&'static str, fn(&Counts) -> u64);

const STEPS: Column = ("steps", |counts| counts.steps);
const CHOSEN: Column = ("chosen", |counts| counts.chosen);
const TRIED: Column = ("tried", |counts| counts.tried);
const CALLS: Column = ("rule calls", |counts| counts.calls);

/// The top rows by the first column, each with its share of that column's total.
fn table(title: &str, columns: &[Column], mut rows: Vec<(String, Counts)>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let values =
        |counts: &Counts| columns.iter().map(|(_, value)| value(counts)).collect::<Vec<_>>();
    rows.sort_by_cached_key(|(name, counts)| (Reverse(values(counts)), name.clone()));
    let total = rows.iter().map(|(_, counts)| columns[0].1(counts)).sum::<u64>().max(1);
    let headings: String = columns.iter().map(|(heading, _)| format!("{heading:>12}")).collect();
    let mut text = format!("\n share{headings}  {title}\n");
    for (name, counts) in rows.iter().take(SHOWN) {
        let cells: String = values(counts).iter().map(|value| format!("{value:>12}")).collect();
        let _ = writeln!(
            text,
            "{:>5.1}%{cells}  {name}",
            100.0 * columns[0].1(counts) as f64 / total as f64
        );
    }
    if rows.len() > SHOWN {
        let _ = writeln!(text, "   and {} more", rows.len() - SHOWN);
    }
    text
}

fn describe(((place, heading), counts): (Clause, Counts)) -> (String, Counts) {
    let place = place.map(|place| format!("  {place}")).unwrap_or_default();
    (format!("{}{place}", heading.without_annotations().brief()), counts)
}

pub(super) fn report(simulation: &mut Simulation) -> String {
    let profile = simulation.take_profile();
    let name = |id: AgentId| simulation.state.members[id.index()].name.to_string();
    let tables = [
        table("plan", &[STEPS, CHOSEN, TRIED], profile.plans.into_iter().map(describe).collect()),
        table("rule", &[CALLS], profile.rules.into_iter().map(describe).collect()),
        table(
            "agent",
            &[STEPS, CALLS],
            profile.agents.into_iter().map(|(id, counts)| (name(id), counts)).collect(),
        ),
    ];
    format!("profile of {} rounds\n{}", simulation.rounds(), tables.concat().trim_end())
}
