//! Going through the options one by one, with no list of them in memory.

use std::collections::VecDeque;

use super::objective::{Merit, Objective};
use super::{Choice, Found, Shape, Steps, TOLERANCE, Valuation};

/// The options in order, with each voter's utility kept up to date.
struct Walk<'a> {
    shape: &'a Shape,
    choice: Choice,
    utilities: Vec<f64>,
    /// For each assignment: an earlier one that it pairs with, or itself, then a voter and a value.
    gains: Vec<Vec<(usize, usize, f64)>>,
    is_chosen: Vec<bool>,
    /// Each change to `utilities` with the value before it, so that going back rounds nothing.
    trail: Vec<(usize, f64)>,
    /// Each chosen assignment, with the length of the trail before it.
    marks: Vec<(usize, usize)>,
}

impl<'a> Walk<'a> {
    fn new(shape: &'a Shape, voters: &[Valuation]) -> Walk<'a> {
        let mut gains = vec![Vec::new(); shape.size()];
        for (voter, valuation) in voters.iter().enumerate() {
            valuation.singles.iter().for_each(|&(at, value)| gains[at].push((at, voter, value)));
            valuation.pairs.iter().for_each(|&(a, b, value)| gains[b].push((a, voter, value)));
        }
        let (utilities, is_chosen) = (vec![0.0; voters.len()], vec![false; shape.size()]);
        let (trail, marks) = Default::default();
        let mut walk =
            Walk { shape, choice: shape.first(), utilities, gains, is_chosen, trail, marks };
        walk.follow(0);
        walk
    }

    /// Brings the utilities in line with a choice whose first `kept` assignments are unchanged.
    fn follow(&mut self, kept: usize) {
        for (assignment, mark) in self.marks.drain(kept..).rev() {
            self.is_chosen[assignment] = false;
            self.trail.drain(mark..).rev().for_each(|(voter, old)| self.utilities[voter] = old);
        }
        for &assignment in &self.choice[kept..] {
            self.marks.push((assignment, self.trail.len()));
            self.is_chosen[assignment] = true;
            for &(partner, voter, value) in &self.gains[assignment] {
                if self.is_chosen[partner] {
                    self.trail.push((voter, self.utilities[voter]));
                    self.utilities[voter] += value;
                }
            }
        }
    }

    fn advance(&mut self) -> bool {
        self.shape.advance(&mut self.choice).map(|kept| self.follow(kept)).is_some()
    }
}

/// The options that beat all before them and tie with the best so far. The first is the winner.
#[derive(Default)]
struct Leaders(VecDeque<(Merit, Choice)>);

impl Leaders {
    fn offer(&mut self, objective: Objective, merit: Merit, choice: &Choice) {
        if self.0.back().is_none_or(|(best, _)| objective.compare(&merit, best, 0.0).is_gt()) {
            let is_beaten = |it: &(Merit, _)| objective.compare(&it.0, &merit, TOLERANCE).is_lt();
            while self.0.front().is_some_and(is_beaten) {
                self.0.pop_front();
            }
            self.0.push_back((merit, choice.clone()));
        }
    }

    fn winner(mut self) -> Choice {
        self.0.pop_front().map(|(_, choice)| choice).unwrap_or_default()
    }
}

/// About what [`first_best`] costs.
pub(super) fn steps_needed(shape: &Shape, voters: &[Valuation]) -> usize {
    let values: usize = voters.iter().map(Valuation::len).sum();
    let (options, longest) = shape.extent();
    let each = 40 + 2 * longest + 8 * voters.len() + 3 * values / shape.size().max(1);
    (options * each as f64) as usize
}

pub(super) fn first_best(shape: &Shape, voters: &[Valuation], objective: Objective) -> Choice {
    let (mut walk, mut leaders) = (Walk::new(shape, voters), Leaders::default());
    loop {
        let counts = voters.iter().map(|voter| voter.count);
        let merit = objective.merit(walk.utilities.iter().copied().zip(counts));
        leaders.offer(objective, merit, &walk.choice);
        if !walk.advance() {
            return leaders.winner();
        }
    }
}

/// The option for which `rule` gives most. Nothing is known of a rule, so every option is tried.
/// If the steps run out first, the option with the best sum is tried too.
pub(in crate::madem) fn by_rule<E>(
    shape: &Shape,
    voters: &[Valuation],
    steps: &mut Steps,
    mut rule: impl FnMut(&[f64]) -> Result<f64, E>,
) -> Result<Found, E> {
    let (mut walk, mut leaders) = (Walk::new(shape, voters), Leaders::default());
    let (each, spare) = (500 + 100 * voters.len() + shape.size(), steps.0 / 10);
    let mut offer = |utilities: &[f64], choice: &Choice| {
        let merit = Merit::from_elem((rule(utilities)?, 1), 1);
        leaders.offer(Objective::Least, merit, choice);
        Ok(())
    };
    let proven = loop {
        offer(&walk.utilities, &walk.choice)?;
        if !walk.advance() {
            break true;
        }
        if steps.spend(each).is_err() {
            let sum = Valuation::sum(voters, shape.size());
            let choice = super::for_one(shape, &sum, &mut Steps(spare)).choice;
            offer(&Vec::from_iter(voters.iter().map(|voter| voter.of(&choice))), &choice)?;
            break false;
        }
    };
    Ok(Found { choice: leaders.winner(), proven })
}
