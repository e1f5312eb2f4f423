//! Which sets of assignments are options, and in what order they come.

/// An option: the positions of its assignments, ascending.
pub(in crate::madem) type Choice = Vec<usize>;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::madem) enum Shape {
    /// In whole units, so that sums are exact. The budget is below 2^62, and no cost is more than 1
    /// above it.
    Subsets { costs: Vec<u64>, budget: u64 },
    /// The assignment of a task to an agent is at `task * agents + agent`. There are at least as
    /// many agents as tasks.
    Matchings { tasks: usize, agents: usize },
}

/// What a part of the space says about one assignment.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fixed {
    Free,
    In,
    Out,
}

/// The earlier of two options is the one that has the first assignment in which they differ.
pub(in crate::madem) fn precedes(one: &[usize], other: &[usize]) -> bool {
    one.iter().chain(&[usize::MAX]).lt(other.iter().chain(&[usize::MAX]))
}

/// The assignments that are in.
pub(super) fn taken(node: &[Fixed]) -> impl Iterator<Item = usize> {
    (0..node.len()).filter(|at| node[*at] == Fixed::In)
}

/// What is left of the budget after these items, if they fit in it.
pub(super) fn room(
    costs: &[u64],
    budget: u64,
    items: impl IntoIterator<Item = usize>,
) -> Option<u64> {
    items.into_iter().try_fold(budget, |room, item| room.checked_sub(costs[item]))
}

impl Shape {
    /// Subsets under a budget. The numbers are finite and not negative.
    pub(in crate::madem) fn subsets(costs: &[f64], budget: f64) -> Shape {
        // A power of two keeps whole numbers exact.
        let shift = 61 - libm::frexp(budget).1;
        let units = |amount: f64| libm::scalbn(amount, shift).ceil() as u64;
        // The margin covers the rounding of decimals, so that 0.1 and 0.2 fit in 0.3.
        let budget = units(budget) + (units(budget) >> 50);
        let costs = costs.iter().map(|cost| units(*cost).min(budget + 1)).collect();
        Shape::Subsets { costs, budget }
    }

    /// How many assignments there are.
    pub(in crate::madem) fn size(&self) -> usize {
        match self {
            Shape::Subsets { costs, .. } => costs.len(),
            Shape::Matchings { tasks, agents } => tasks.saturating_mul(*agents),
        }
    }

    /// Whether two assignments leave room for each other, whatever they cost.
    pub(in crate::madem) fn can_pair(&self, one: usize, other: usize) -> bool {
        match self {
            Shape::Subsets { .. } => one != other,
            Shape::Matchings { agents, .. } => {
                one / agents != other / agents && one % agents != other % agents
            }
        }
    }

    /// How many pairs of assignments can.
    pub(in crate::madem) fn pairs(&self) -> usize {
        let partners = match self {
            Shape::Subsets { costs, .. } => costs.len().saturating_sub(1),
            Shape::Matchings { tasks, agents } => {
                tasks.saturating_sub(1).saturating_mul(agents.saturating_sub(1))
            }
        };
        self.size().saturating_mul(partners) / 2
    }

    /// The whole space.
    pub(super) fn root(&self) -> Vec<Fixed> {
        vec![Fixed::Free; self.size()]
    }

    pub(in crate::madem) fn first(&self) -> Choice {
        self.fill(Vec::new(), 0, |_| true)
    }

    /// Adds in turn each assignment from `from` on that fits, if `accepts` agrees.
    pub(super) fn fill(
        &self,
        mut choice: Choice,
        from: usize,
        mut accepts: impl FnMut(usize) -> bool,
    ) -> Choice {
        match self {
            Shape::Subsets { costs, budget } => {
                let mut left = room(costs, *budget, choice.iter().copied()).unwrap_or(0);
                for (item, cost) in costs.iter().enumerate().skip(from) {
                    if *cost <= left && accepts(item) {
                        left -= cost;
                        choice.push(item);
                    }
                }
            }
            Shape::Matchings { tasks, agents } => {
                let mut is_busy = vec![false; *agents];
                choice.iter().for_each(|cell| is_busy[cell % agents] = true);
                for task in choice.len()..*tasks {
                    let mut cells = from.max(task * agents)..(task + 1) * agents;
                    let Some(cell) = cells.find(|it| !is_busy[it % agents] && accepts(*it)) else {
                        break;
                    };
                    is_busy[cell % agents] = true;
                    choice.push(cell);
                }
            }
        }
        choice
    }

    /// Moves to the next option, and says how many leading assignments stay.
    pub(super) fn advance(&self, choice: &mut Choice) -> Option<usize> {
        loop {
            let last = choice.pop()?;
            let kept = choice.len();
            *choice = self.fill(std::mem::take(choice), last + 1, |_| true);
            if choice.len() > kept || matches!(self, Shape::Subsets { .. }) {
                return Some(kept);
            }
        }
    }

    /// An upper bound on the number of options, and on the length of one.
    pub(super) fn extent(&self) -> (f64, usize) {
        match self {
            Shape::Subsets { costs, budget } => {
                let mut cheapest = costs.clone();
                cheapest.sort_unstable();
                let rooms = cheapest.iter().scan(*budget, |left, cost| {
                    *left = left.checked_sub(*cost)?;
                    Some(())
                });
                let (longest, mut of_length, mut total) = (rooms.count(), 1.0, 1.0);
                for length in 0..longest {
                    of_length *= (costs.len() - length) as f64 / (length + 1) as f64;
                    total += of_length;
                }
                (total, longest)
            }
            Shape::Matchings { tasks, agents } => {
                ((0..*tasks).map(|task| (agents - task) as f64).product(), *tasks)
            }
        }
    }

    /// Fixes what follows from what is fixed. False if no option is left.
    pub(super) fn propagate(&self, node: &mut [Fixed]) -> bool {
        match self {
            Shape::Subsets { costs, budget } => {
                let Some(left) = room(costs, *budget, taken(node)) else { return false };
                for (fixed, cost) in node.iter_mut().zip(costs) {
                    if *fixed == Fixed::Free && *cost > left {
                        *fixed = Fixed::Out;
                    }
                }
                true
            }
            Shape::Matchings { tasks, agents } => propagate_matching(node, *tasks, *agents),
        }
    }
}

fn propagate_matching(node: &mut [Fixed], tasks: usize, agents: usize) -> bool {
    let mut is_settled = vec![false; tasks];
    let mut task = 0;
    while task < tasks {
        let row = task * agents..(task + 1) * agents;
        let mut free = row.clone().filter(|cell| node[*cell] == Fixed::Free);
        let chosen = match is_settled[task] {
            true => None,
            false => match row.clone().find(|cell| node[*cell] == Fixed::In) {
                Some(cell) => Some(cell),
                None => match (free.next(), free.next()) {
                    (None, _) => return false,
                    (only, None) => only,
                    _ => None,
                },
            },
        };
        let Some(cell) = chosen else {
            task += 1;
            continue;
        };
        for rival in row.chain((cell % agents..node.len()).step_by(agents)) {
            if rival != cell && std::mem::replace(&mut node[rival], Fixed::Out) == Fixed::In {
                return false;
            }
        }
        node[cell] = Fixed::In;
        is_settled[task] = true;
        // An earlier task may be down to one agent now.
        task = 0;
    }
    true
}
