//! Branch and bound, for pair utilities and for the welfare functions that are not sums.
//!
//! One search finds the best merit. Then the assignments are settled in order, each by a search for
//! an earlier option that ties.

use super::objective::{Merit, Objective, first_difference};
use super::oracle::Oracle;
use super::outlook::Outlook;
use super::relaxation::{Bound, Relaxation};
use super::shape::{Fixed, taken};
use super::{
    Choice, Exhausted, Found, IMPROVEMENT, Shape, Steps, TOLERANCE, Valuation, lowest_tie,
};

/// Subgradient rounds at the root, and elsewhere, where the multipliers are good already.
const FIRST_ROUNDS: usize = 200;
const LATER_ROUNDS: usize = 12;
/// How many rungs of leximin get a bound of their own.
const RUNGS: usize = 3;

struct Search<'a> {
    shape: &'a Shape,
    voters: &'a [Valuation],
    objective: Objective,
    oracle: Oracle<'a>,
    steps: &'a mut Steps,
    best: Choice,
    merit: Merit,
    /// Whether `merit` is known to be the best, and any option that ties with it is sought.
    seeks_tie: bool,
    /// How often `best` has been replaced.
    finds: usize,
    /// The multipliers of each relaxation that a node may use.
    memories: [Vec<f64>; 1 + RUNGS],
    rounds: usize,
}

/// What became of a part of the space.
enum Verdict {
    Closed,
    /// More is fixed or more is demanded, so it is worth another look.
    Changed,
    Split(usize),
}

pub(super) fn first_best(
    shape: &Shape,
    voters: &[Valuation],
    objective: Objective,
    hint: Choice,
    steps: &mut Steps,
) -> Found {
    let rows = voters.len().max(voters[0].pairs.len());
    let mut search = Search {
        shape,
        voters,
        objective,
        oracle: Oracle::new(shape),
        steps,
        best: shape.first(),
        merit: merit_of(&shape.first(), shape, voters, objective),
        seeks_tie: false,
        finds: 0,
        memories: std::array::from_fn(|_| vec![f64::NAN; rows]),
        rounds: FIRST_ROUNDS,
    };
    let proven = search.solve(hint).is_ok();
    Found { choice: search.best, proven }
}

fn merit_of(choice: &[usize], shape: &Shape, voters: &[Valuation], objective: Objective) -> Merit {
    let mut has = vec![false; shape.size()];
    choice.iter().for_each(|at| has[*at] = true);
    objective.merit(voters.iter().map(|voter| (voter.of_those(|at| has[at]), voter.count)))
}

/// A little more than a value.
fn above(value: f64, fraction: f64) -> f64 {
    value + fraction * value.abs() + f64::MIN_POSITIVE
}

impl Search<'_> {
    fn solve(&mut self, hint: Choice) -> Result<(), Exhausted> {
        self.take_tangent();
        self.offer(hint)?;
        let mut node = self.shape.root();
        self.explore(node.clone())?;
        self.seeks_tie = true;
        // The options before `best` that share its first `length` assignments have another before
        // its next one.
        let mut length = 0;
        loop {
            let from = if length == 0 { 0 } else { self.best[length - 1] + 1 };
            let next = self.best.get(length).copied();
            match (self.shape, next) {
                (Shape::Matchings { .. }, None) => return Ok(()),
                (Shape::Matchings { agents, .. }, Some(cell)) => {
                    let mut earlier = node.clone();
                    earlier[cell..(length + 1) * agents].fill(Fixed::Out);
                    if cell % agents > 0 && self.explore(earlier)? {
                        continue;
                    }
                }
                (Shape::Subsets { .. }, _) => {
                    let mut before = from..next.unwrap_or(node.len());
                    if let Some(item) = before.find(|item| node[*item] == Fixed::Free) {
                        let mut earlier = node.clone();
                        earlier[item] = Fixed::In;
                        if !self.explore(earlier)? {
                            node[item] = Fixed::Out;
                        }
                        continue;
                    }
                }
            }
            let Some(next) = next else { return Ok(()) };
            node[next] = Fixed::In;
            self.shape.propagate(&mut node);
            length += 1;
        }
    }

    /// Searches a part depth first, and says whether it replaced the best option.
    fn explore(&mut self, root: Vec<Fixed>) -> Result<bool, Exhausted> {
        let (finds, mut open) = (self.finds, vec![root]);
        while let Some(mut node) = open.pop() {
            match self.examine(&mut node)? {
                _ if self.seeks_tie && self.finds > finds => break,
                Verdict::Closed => {}
                Verdict::Changed => open.push(node),
                Verdict::Split(at) => {
                    self.rounds = LATER_ROUNDS;
                    for fixed in [Fixed::Out, Fixed::In] {
                        node[at] = fixed;
                        open.push(node.clone());
                    }
                }
            }
        }
        Ok(self.finds > finds)
    }

    fn is_wanted(&self, merit: &Merit) -> bool {
        match self.seeks_tie {
            true => self.objective.compare(merit, &self.merit, TOLERANCE).is_ge(),
            false => self.objective.compare(merit, &self.merit, IMPROVEMENT).is_gt(),
        }
    }

    fn offer(&mut self, choice: Choice) -> Result<(), Exhausted> {
        self.steps.spend(self.voters.iter().map(|voter| 20 + 2 * voter.len()).sum())?;
        let merit = merit_of(&choice, self.shape, self.voters, self.objective);
        if self.is_wanted(&merit) {
            (self.best, self.finds) = (choice, self.finds + 1);
            if !self.seeks_tie {
                self.merit = merit;
                self.take_tangent();
            }
        }
        Ok(())
    }

    /// The slopes of the logarithms at a good option are good multipliers for the product.
    fn take_tangent(&mut self) {
        if self.objective == (Objective::Product { is_cost: false }) {
            for (slope, voter) in self.memories[1].iter_mut().zip(self.voters) {
                *slope = voter.count as f64 / voter.of(&self.best).max(voter.least);
            }
        }
    }

    /// The least that a wanted option's merit can be, if that is a single number.
    fn required(&self) -> f64 {
        let merit = self.merit[0].0;
        match (self.objective, self.seeks_tie) {
            (Objective::Product { .. }, true) => merit - TOLERANCE,
            (Objective::Product { .. }, false) => merit + IMPROVEMENT,
            (_, true) => lowest_tie(merit),
            (_, false) => above(merit, IMPROVEMENT),
        }
    }

    fn examine(&mut self, node: &mut [Fixed]) -> Result<Verdict, Exhausted> {
        self.steps.spend(100 + 4 * node.len())?;
        if !self.shape.propagate(node) {
            return Ok(Verdict::Closed);
        }
        if !node.contains(&Fixed::Free) {
            return self.offer(taken(node).collect()).map(|()| Verdict::Closed);
        }
        let outlook = Outlook::new(self.shape, self.voters, node);
        self.steps.spend(outlook.work + 20 * self.voters.len())?;
        let hopes = outlook.voters.iter().zip(self.voters);
        let hope = self.objective.merit(hopes.map(|(it, voter)| (it.most, voter.count)));
        if !self.is_wanted(&hope) {
            return Ok(Verdict::Closed);
        }
        let rung = first_difference(&hope, &self.merit).map_or(f64::INFINITY, |it| it.1);
        let floors = self.floors(&outlook, rung);
        if let Some(verdict) = enforce(&outlook, &floors, node) {
            return Ok(verdict);
        }

        let (finds, mut bounds) = (self.finds, Vec::new());
        for stage in 0..self.memories.len() {
            let last = bounds.last();
            let Some(relaxation) = self.relaxation(stage, (&outlook, &floors, rung), node, last)
            else {
                continue;
            };
            let Some(bound) = self.bound(&relaxation, stage, node)? else {
                return Ok(Verdict::Closed);
            };
            bounds.push((stage, bound));
        }
        if bounds.is_empty() {
            bounds.extend(self.bound(&Relaxation::guide(&outlook), 0, node)?.map(|it| (0, it)));
        }
        let Some((_, last)) = bounds.last() else { return Ok(Verdict::Closed) };
        self.offer(last.optimum.choice.clone())?;
        let fixed: usize = bounds.iter().map(|(_, bound)| fix_by_penalty(bound, node)).sum();
        if fixed > 0 || self.finds > finds {
            return Ok(Verdict::Changed);
        }
        let key = |at: &usize| (last.optimum.shares[*at] > 0.0, last.doubts[*at]);
        let free = (0..node.len()).filter(|at| node[*at] == Fixed::Free);
        let at = free.reduce(|a, b| if key(&b) > key(&a) { b } else { a });
        Ok(at.map_or(Verdict::Changed, Verdict::Split))
    }

    fn bound(
        &mut self,
        relaxation: &Relaxation,
        stage: usize,
        node: &[Fixed],
    ) -> Result<Option<Bound>, Exhausted> {
        let memory = &mut self.memories[stage];
        relaxation.bound((&mut self.oracle, node), memory, self.rounds, self.steps)
    }

    /// What each voter has at least in a wanted option. Under leximin, `rung` is the best option's
    /// utility at the first rung on which this part may beat it.
    fn floors(&self, outlook: &Outlook, rung: f64) -> Vec<f64> {
        let floor = |(most, voter): (f64, &Valuation)| match self.objective {
            Objective::Least => voter.at_least(self.required()),
            Objective::Leximin => voter.at_least(lowest_tie(most.min(rung))),
            Objective::Product { is_cost: false }
                if self.required().is_finite() || !self.seeks_tie =>
            {
                voter.at_least(f64::MIN_POSITIVE)
            }
            Objective::Product { .. } => f64::NEG_INFINITY,
        };
        outlook.voters.iter().map(|it| it.most).zip(self.voters).map(floor).collect()
    }

    /// The condition to test at a stage, given the bound of the stage before.
    fn relaxation(
        &self,
        stage: usize,
        (outlook, floors, rung): (&Outlook, &[f64], f64),
        node: &[Fixed],
        last: Option<&(usize, Bound)>,
    ) -> Option<Relaxation> {
        match (stage, self.objective, self.voters) {
            (0, Objective::Least, [voter]) => Some(Relaxation::utility(voter, node, floors[0])),
            (0, ..) => Some(Relaxation::floors(outlook, floors)).filter(Relaxation::has_rows),
            (1, Objective::Product { is_cost: false }, _) if self.required().is_finite() => {
                Some(Relaxation::product(outlook, self.voters, self.required()))
            }
            (1.., Objective::Leximin, _) if !self.voters.iter().any(Valuation::is_cost) => {
                // A higher rung counts only if no more voters can be lifted above the one below.
                let is_level = last.is_some_and(|(at, it)| at + 1 == stage && it.gap < 1.0 - 1e-6);
                let mut level = above(rung, TOLERANCE);
                for _ in 1..stage {
                    let higher = self.merit.iter().find(|it| is_level && it.0 >= level)?;
                    level = above(higher.0, TOLERANCE);
                }
                let count = self.merit.iter().filter(|it| it.0 >= level).map(|it| it.1).sum();
                rung.is_finite().then(|| Relaxation::count(outlook, self.voters, level, count))
            }
            _ => None,
        }
    }
}

/// Fixes the assignments without which, or with which, some voter would miss its floor.
fn enforce(outlook: &Outlook, floors: &[f64], node: &mut [Fixed]) -> Option<Verdict> {
    let mut verdict = None;
    for (prospect, floor) in outlook.voters.iter().zip(floors) {
        if prospect.most < *floor {
            return Some(Verdict::Closed);
        }
        let gains = outlook.gains(prospect);
        let all = prospect.base + gains.iter().map(|it| it.1.max(0.0)).sum::<f64>();
        for &(at, gain) in gains {
            if all - gain.abs() + 1e-13 * all.abs() < *floor {
                node[at] = if gain > 0.0 { Fixed::In } else { Fixed::Out };
                verdict = Some(Verdict::Changed);
            }
        }
    }
    verdict
}

/// Fixes the assignments that cannot differ from the optimum within the gap, and counts them.
fn fix_by_penalty(Bound { gap, optimum, .. }: &Bound, node: &mut [Fixed]) -> usize {
    let mut count = 0;
    for (at, fixed) in node.iter_mut().enumerate() {
        if *fixed == Fixed::Free && optimum.penalties[at] > *gap {
            *fixed = if optimum.shares[at] == 1.0 { Fixed::In } else { Fixed::Out };
            count += 1;
        }
    }
    count
}
