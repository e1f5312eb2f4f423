//! Option spaces: `subsets(Items, Budget)` and `matchings(Tasks, Agents)`.
//!
//! Bidders value the assignments of a space and their pairs, not its options. In a ballot, a view
//! has a cell for each assignment and then one for each ordered pair.

mod auction;
mod bidding;

pub(crate) use auction::{Auctions, Searched};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::bids::is_amount;
use super::search::{Choice, Shape};
use crate::term::{Symbol, Term, sym};

#[derive(Clone, Debug)]
pub(crate) struct Space {
    /// As the program wrote it.
    pub term: Term,
    shape: Shape,
    pub assignments: Vec<Term>,
    /// The positions of the assignments, by fingerprint.
    index: FxHashMap<u64, SmallVec<[usize; 1]>>,
}

fn parts<'a>(term: &'a Term, name: &str) -> Option<(&'a Term, &'a Term)> {
    match (term.functor().map(Symbol::as_str), term.args()) {
        (Some(functor), [first, second]) if functor == name => Some((first, second)),
        _ => None,
    }
}

fn items<'a>(
    list: &'a Term,
    what: &str,
) -> Result<impl Iterator<Item = &'a Term> + use<'a>, String> {
    match list.list_end() {
        Term::Nil => Ok(list.items()),
        _ => Err(format!("must have a list of {what}, not `{}`", list.brief())),
    }
}

fn subsets(list: &Term, budget: &Term) -> Result<(Shape, Vec<Term>), String> {
    const RULE: &str = "must be a finite number, 0 or more";
    let amount = |term: &Term| term.as_number().filter(|amount| is_amount(*amount));
    let (mut assignments, mut costs) = (Vec::new(), Vec::new());
    for item in items(list, "`item(Assignment, Cost)`")? {
        let (assignment, cost) = parts(item, "item").ok_or_else(|| {
            format!("must hold only `item(Assignment, Cost)`, not `{}`", item.brief())
        })?;
        let unfit = || format!("holds `{}`, but a cost {RULE}", item.brief());
        costs.push(amount(cost).ok_or_else(unfit)?);
        assignments.push(assignment.clone());
    }
    let budget = amount(budget)
        .ok_or_else(|| format!("has the budget `{}`, but a budget {RULE}", budget.brief()))?;
    Ok((Shape::subsets(&costs, budget), assignments))
}

fn matchings(tasks: &Term, agents: &Term) -> Result<(Shape, Vec<Term>), String> {
    let tasks: Vec<&Term> = items(tasks, "tasks")?.collect();
    let agents: IndexSet<&Term, FxBuildHasher> = items(agents, "agents")?.collect();
    if tasks.len() > agents.len() {
        return Err(format!(
            "has more tasks ({}) than agents ({}), but each task needs a different agent",
            tasks.len(),
            agents.len()
        ));
    }
    let executor = Term::atom("executor");
    let assign = |task: &Term, agent: &Term| {
        Term::compound(sym::ASSIGN, [task, &executor, agent].map(Term::clone))
    };
    let all = tasks.iter().flat_map(|task| agents.iter().map(|agent| assign(task, agent)));
    Ok((Shape::Matchings { tasks: tasks.len(), agents: agents.len() }, all.collect()))
}

impl Space {
    /// At most how many assignments a term describes, if it is an option space.
    pub(crate) fn size_of(term: &Term) -> Option<usize> {
        let count = |list: &Term| list.items().count();
        let matchings = parts(term, "matchings").map(|(a, b)| count(a).saturating_mul(count(b)));
        matchings.or_else(|| Some(count(parts(term, "subsets")?.0)))
    }

    /// Reads a ground term. An error is the end of a sentence about it.
    pub(crate) fn read(term: &Term) -> Result<Space, String> {
        let (shape, assignments) = match (parts(term, "subsets"), parts(term, "matchings")) {
            (Some((items, budget)), _) => subsets(items, budget)?,
            (_, Some((tasks, agents))) => matchings(tasks, agents)?,
            _ => {
                return Err(format!(
                    "must be a list, `subsets(Items, Budget)` or `matchings(Tasks, Agents)`, not `{}`",
                    term.brief()
                ));
            }
        };
        let mut index: FxHashMap<u64, SmallVec<[usize; 1]>> = FxHashMap::default();
        for (at, assignment) in assignments.iter().enumerate() {
            index.entry(assignment.fingerprint()).or_default().push(at);
        }
        Ok(Space { term: term.clone(), shape, assignments, index })
    }

    /// The budget, if there are items and it is too small for any of them.
    pub(crate) fn useless_budget(&self) -> Option<&Term> {
        let is_useless = !self.assignments.is_empty() && self.shape.first().is_empty();
        parts(&self.term, "subsets").filter(|_| is_useless).map(|(_, budget)| budget)
    }

    /// The cells of one view in a ballot.
    pub(super) fn cells(&self) -> usize {
        self.assignments.len() * (1 + self.assignments.len())
    }

    fn allocation(&self, choice: &Choice) -> Term {
        Term::list(choice.iter().map(|at| self.assignments[*at].clone()))
    }

    fn in_words(&self) -> String {
        match (&self.shape, parts(&self.term, "subsets")) {
            (Shape::Matchings { tasks, agents }, _) => {
                format!("the matchings of {tasks} tasks to {agents} agents")
            }
            (_, parts) => format!(
                "the subsets of {} items within a budget of {}",
                self.assignments.len(),
                parts.map_or(&Term::Nil, |(_, budget)| budget)
            ),
        }
    }
}
