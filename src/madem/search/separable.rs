//! Matchings in which each voter cares only about one agent's task, or one task's agent. One cell
//! then settles a voter's utility, and every welfare function is a series of assignment problems.

use super::hungarian::{FORBIDDEN, Hungarian};
use super::{Choice, Exhausted, Found, Shape, Steps, TOLERANCE, Valuation, lowest_tie, precedes};
use crate::madem::Welfare;

/// The utility that some voters have if a cell is in the matching.
struct Outcome {
    utility: f64,
    cell: usize,
    count: usize,
}

/// `None` if the problem is not of this kind.
pub(super) fn winner(
    shape: &Shape,
    voters: &[Valuation],
    welfare: Welfare,
    is_cost: bool,
    steps: &mut Steps,
) -> Option<Found> {
    let &Shape::Matchings { tasks, agents } = shape else { return None };
    let mut table = Hungarian::new(tasks, agents);
    let outcomes = outcomes(voters, table.rows(), agents)?;
    let best = outcomes.last()?.utility;
    let outcome = match welfare {
        Welfare::Egalitarian => bottleneck(&mut table, &outcomes, steps).map(|_| Some(0.0)),
        Welfare::Leximin => leximin(&mut table, &outcomes, steps).map(|_| Some(0.0)),
        Welfare::Nash if best != 0.0 => {
            for Outcome { utility, cell, count } in &outcomes {
                let log = *count as f64 * libm::log(utility.abs());
                table.costs[*cell] += if is_cost { log } else { -log };
            }
            table.minimise(steps).map(|is_positive| is_positive.then_some(TOLERANCE))
        }
        _ => {
            let tied = outcomes.iter().filter(|it| it.utility >= lowest_tie(best));
            let choices = tied.map(|it| first_with(it.cell, tasks, agents));
            let choice = choices.reduce(|a, b| if precedes(&b, &a) { b } else { a })?;
            return Some(Found { choice, proven: true });
        }
    };
    let proven = match outcome {
        Ok(Some(slack)) => table.move_to_first(slack, steps).is_ok(),
        Ok(None) => return Some(Found { choice: shape.first(), proven: true }),
        Err(Exhausted) => false,
    };
    Some(Found { choice: table.choice(), proven })
}

/// By ascending utility.
fn outcomes(voters: &[Valuation], rows: usize, agents: usize) -> Option<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for voter in voters {
        let first = voter.singles.first().map_or(0, |it| it.0);
        let (row, column) = (first / agents, first % agents);
        let line = if !voter.pairs.is_empty() {
            return None;
        } else if voter.singles.iter().all(|it| it.0 % agents == column) {
            (column..rows * agents).step_by(agents)
        } else if voter.singles.iter().all(|it| it.0 / agents == row) {
            (row * agents..(row + 1) * agents).step_by(1)
        } else {
            return None;
        };
        let mut values = voter.singles.iter().peekable();
        outcomes.extend(line.map(|cell| Outcome {
            utility: values.next_if(|it| it.0 == cell).map_or(0.0, |it| it.1),
            cell,
            count: voter.count,
        }));
    }
    outcomes.sort_by(|a, b| a.utility.total_cmp(&b.utility));
    Some(outcomes)
}

/// The first matching that has this cell. In the row after the tasks, it leaves the agent out.
fn first_with(cell: usize, tasks: usize, agents: usize) -> Choice {
    let mut others = (0..agents).filter(|agent| *agent != cell % agents);
    let cell_of = |task| match task == cell / agents {
        true => Some(cell),
        false => Some(task * agents + others.next()?),
    };
    (0..tasks).filter_map(cell_of).collect()
}

/// Forbids every matching whose least utility is not the greatest possible, by bisection. Returns
/// how many of the outcomes are ruled out.
fn bottleneck(
    table: &mut Hungarian,
    outcomes: &[Outcome],
    steps: &mut Steps,
) -> Result<usize, Exhausted> {
    let mut forbid = |count: usize| {
        table.costs.fill(0.0);
        outcomes[..count].iter().for_each(|it| table.costs[it.cell] = FORBIDDEN);
        steps.spend(count).and_then(|()| table.minimise(steps))
    };
    let (mut possible, mut impossible) = (0, outcomes.len());
    while impossible - possible > 1 {
        let middle = possible.midpoint(impossible);
        *(if forbid(middle)? { &mut possible } else { &mut impossible }) = middle;
    }
    let floor = lowest_tie(outcomes[possible].utility);
    let count = outcomes.partition_point(|it| it.utility < floor);
    forbid(count).map(|_| count)
}

/// For each utility from the lowest, keeps the matchings that give it to the fewest voters.
fn leximin(table: &mut Hungarian, all: &[Outcome], steps: &mut Steps) -> Result<(), Exhausted> {
    let mut rest = &all[bottleneck(table, all, steps)?..];
    while let Some(lowest) = rest.first() {
        let level;
        (level, rest) =
            rest.split_at(rest.partition_point(|it| lowest_tie(it.utility) <= lowest.utility));
        if level.iter().any(|it| table.holds(it.cell)) {
            level.iter().for_each(|it| table.costs[it.cell] += it.count as f64);
            table.minimise(steps)?;
            steps.spend(table.costs.len())?;
            table.keep_cheapest();
        } else {
            level.iter().for_each(|it| table.costs[it.cell] = FORBIDDEN);
        }
    }
    table.minimise(steps).map(drop)
}
