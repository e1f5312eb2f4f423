//! Winner determination in option spaces that are never listed. This is arithmetic only.
//!
//! The winner is the one that a list of all options would give: the first, in the order of
//! [`Shape::advance`], that ties with the best. Costs are negative utilities here, so more is always
//! better.

mod branch;
mod hungarian;
mod knapsack;
mod listing;
mod objective;
mod oracle;
mod outlook;
mod relaxation;
mod separable;
mod shape;
mod valuation;

use hungarian::Hungarian;
pub(super) use listing::by_rule;
use objective::Objective;
use outlook::Outlook;
pub(super) use shape::{Choice, Shape, precedes};
pub(super) use valuation::Valuation;

use super::Welfare;
use super::score::TOLERANCE;

/// An option must be better by this fraction to replace the best so far. It is far below the
/// tolerance of a tie, and far above rounding errors.
const IMPROVEMENT: f64 = 1e-11;

/// The work that is left. A step is about one number read.
pub(super) struct Steps(pub usize);

struct Exhausted;

impl Steps {
    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(Exhausted)
    }
}

/// The result of a search.
pub(super) struct Found {
    pub choice: Choice,
    /// False if the steps ran out, so that another option may be the true winner.
    pub proven: bool,
}

/// The least value that ties with this one.
fn lowest_tie(value: f64) -> f64 {
    value - TOLERANCE * value.abs()
}

/// The winner of one auction. If `is_cost`, no utility is above 0, and otherwise none is below.
pub(super) fn winner(
    shape: &Shape,
    voters: Vec<Valuation>,
    welfare: Welfare,
    is_cost: bool,
    steps: &mut Steps,
) -> Found {
    let voters = Valuation::distinct(voters);
    // Nobody can get anything from these, so every option ties.
    let is_moot = match welfare {
        Welfare::Nash => voters.iter().any(Valuation::is_empty),
        Welfare::Egalitarian if !is_cost => voters.iter().any(Valuation::is_empty),
        _ => false,
    };
    if is_moot || voters.iter().all(Valuation::is_empty) {
        return Found { choice: shape.first(), proven: true };
    }
    // The empty subset costs nothing, so the question is only who must be kept at no cost.
    let is_free = is_cost && matches!(shape, Shape::Subsets { .. });
    if welfare == Welfare::Utilitarian
        || is_free && matches!(welfare, Welfare::Egalitarian | Welfare::Leximin)
    {
        return for_one(shape, &Valuation::sum(&voters, shape.size()), steps);
    }
    if let Some(found) = separable::winner(shape, &voters, welfare, is_cost, steps) {
        return found;
    }
    let objective = match welfare {
        Welfare::Elitist => return for_best_off(shape, &voters, steps),
        Welfare::Nash if is_cost => {
            // One voter who pays nothing makes the product 0.
            let found = for_best_off(shape, &voters, steps);
            if voters.iter().any(|voter| voter.of(&found.choice) == 0.0) {
                return found;
            }
            Objective::Product { is_cost }
        }
        _ if voters.len() == 1 => return for_one(shape, &voters[0], steps),
        Welfare::Nash => Objective::Product { is_cost },
        Welfare::Leximin => Objective::Leximin,
        _ => Objective::Least,
    };
    let hint = linear(shape, &Valuation::sum(&voters, shape.size()), &mut Steps(steps.0 / 10));
    let mut hint = hint.choice;
    if welfare == Welfare::Leximin {
        hint = lift_worst_off(shape, &voters, hint, steps);
    }
    general(shape, &voters, objective, hint, steps)
}

/// An option that is at least as good for the worst-off voter. That is quicker to search for than
/// leximin, whose search might otherwise stop before it gets so far.
fn lift_worst_off(shape: &Shape, voters: &[Valuation], start: Choice, steps: &mut Steps) -> Choice {
    let least = |choice: &Choice| voters.iter().map(|it| it.of(choice)).fold(f64::MAX, f64::min);
    // What a full listing needs is kept, since that would settle the matter.
    let spare = steps.0.checked_sub(listing::steps_needed(shape, voters));
    let mut share = Steps(if spare.is_some() { 0 } else { steps.0 / 2 });
    steps.0 -= share.0;
    let found = branch::first_best(shape, voters, Objective::Least, start.clone(), &mut share);
    steps.0 += share.0;
    if least(&found.choice) > least(&start) { found.choice } else { start }
}

/// The first option that is best for one voter.
fn for_one(shape: &Shape, voter: &Valuation, steps: &mut Steps) -> Found {
    if matches!(shape, Shape::Subsets { .. }) && voter.is_cost() {
        return Found { choice: first_at_no_cost(shape, voter), proven: true };
    }
    let found = linear(shape, voter, steps);
    match voter.pairs.is_empty() {
        true => found,
        false => general(shape, std::slice::from_ref(voter), Objective::Least, found.choice, steps),
    }
}

/// Elitist welfare: the best of the options that each voter would choose alone.
fn for_best_off(shape: &Shape, voters: &[Valuation], steps: &mut Steps) -> Found {
    let outlook = Outlook::new(shape, voters, &shape.root());
    let mut hopeful: Vec<_> = outlook.voters.iter().map(|it| it.most).zip(voters).collect();
    hopeful.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut best, mut proven) = (f64::NEG_INFINITY, true);
    let mut leaders: Vec<(f64, Choice)> = Vec::new();
    for (most, voter) in hopeful {
        if most < lowest_tie(best) || !proven {
            break;
        }
        let found = for_one(shape, voter, steps);
        proven = found.proven && steps.spend(shape.size()).is_ok();
        let value = voter.of(&found.choice);
        best = best.max(value);
        if !leaders.iter().any(|(other, it)| *other >= value && !precedes(&found.choice, it)) {
            leaders.push((value, found.choice));
        }
        leaders.retain(|(value, _)| *value >= lowest_tie(best));
    }
    let choices = leaders.into_iter().map(|(_, choice)| choice);
    let first = choices.reduce(|a, b| if precedes(&b, &a) { b } else { a });
    Found { choice: first.unwrap_or_else(|| shape.first()), proven }
}

/// The first option that is best for one voter if its pairs are left out.
fn linear(shape: &Shape, voter: &Valuation, steps: &mut Steps) -> Found {
    match shape {
        Shape::Subsets { costs, budget } => {
            knapsack::first_best(costs, *budget, &voter.singles, steps)
        }
        Shape::Matchings { tasks, agents } => {
            let mut table = Hungarian::new(*tasks, *agents);
            voter.singles.iter().for_each(|(cell, value)| table.costs[*cell] = -value);
            let outcome = table.minimise(steps);
            let slack = TOLERANCE * table.total().abs();
            let proven = outcome.and_then(|_| table.move_to_first(slack, steps)).is_ok();
            Found { choice: table.choice(), proven }
        }
    }
}

/// The first subset that has nothing which the voter puts a cost on.
fn first_at_no_cost(shape: &Shape, voter: &Valuation) -> Choice {
    let mut barred = vec![false; shape.size()];
    voter.singles.iter().for_each(|(item, _)| barred[*item] = true);
    shape.fill(Vec::new(), 0, |item| {
        if !barred[item] {
            voter.pairs_from(item).iter().for_each(|(_, later, _)| barred[*later] = true);
        }
        !barred[item]
    })
}

/// Branch and bound. A space that is small enough is gone through in full if that takes too long.
fn general(
    shape: &Shape,
    voters: &[Valuation],
    objective: Objective,
    hint: Choice,
    steps: &mut Steps,
) -> Found {
    const WORTH_TRYING: usize = 10_000_000;
    let listing = listing::steps_needed(shape, voters);
    let Some(spare) = steps.0.checked_sub(listing) else {
        return branch::first_best(shape, voters, objective, hint, steps);
    };
    let allowed = spare.min(listing.max(WORTH_TRYING));
    let mut trial = Steps(allowed);
    let found = branch::first_best(shape, voters, objective, hint, &mut trial);
    steps.0 -= allowed - trial.0;
    if found.proven {
        return found;
    }
    steps.0 -= listing;
    Found { choice: listing::first_best(shape, voters, objective), proven: true }
}
