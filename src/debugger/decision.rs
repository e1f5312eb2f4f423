//! A decision as plain data, and as a table.

use serde::Serialize;

use crate::madem::{Record, Winner};
use crate::term::{Symbol, abridged};

/// A table wider or longer than this is truncated. The winner and the runner-up are always shown.
const MOST_VOTERS: usize = 12;
const MOST_ALLOCATIONS: usize = 20;
const MOST_NAMED: usize = 5;

#[derive(Serialize)]
pub(crate) struct DecisionView {
    pub auctioneer: Symbol,
    /// Its number among the auctioneer's decisions.
    pub decision: u32,
    pub function: String,
    pub allocations: Vec<String>,
    pub voters: Vec<Voter>,
    pub views: Vec<View>,
    pub winner: Choice,
    pub runner_up: Option<Choice>,
    pub margin: Option<String>,
    /// The allocations that lost only because they were listed later.
    pub ties: Vec<usize>,
    /// The winner under each other welfare function.
    pub alternatives: Vec<(&'static str, Choice)>,
    /// For an option space. `allocations` then holds only the winners of the auctions, and there
    /// is no runner-up, tie or alternative among them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    /// The margin before the view's weight, if the runner-up is in the winner's view.
    #[serde(skip)]
    pub margin_in_view: Option<String>,
    /// The ties in the winner's own view. The others lost because their view was listed later.
    #[serde(skip)]
    pub ties_in_view: Vec<usize>,
}

#[derive(Serialize)]
pub(crate) struct Search {
    space: String,
    proven: bool,
    alternatives: Vec<Alternative>,
}

/// The winner of an option space under another welfare function.
#[derive(Serialize)]
struct Alternative {
    function: &'static str,
    allocation: String,
    view: usize,
    same: bool,
    proven: bool,
}

#[derive(Serialize)]
pub(crate) struct Voter {
    pub name: Symbol,
    pub weight: f64,
    pub silent: bool,
}

#[derive(Serialize)]
pub(crate) struct View {
    pub name: Symbol,
    pub weight: f64,
    /// Whether its bids are costs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub minimised: bool,
    /// By allocation, then by voter, before any weight.
    pub utilities: Vec<Vec<f64>>,
    /// By allocation. As text, since a Nash product can be beyond the range of a number.
    pub welfare: Vec<String>,
    pub winner: usize,
    /// The winner's welfare times the view's weight.
    #[serde(skip)]
    weighted: String,
}

/// An allocation and a view, by their positions.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Choice {
    pub allocation: usize,
    pub view: usize,
}

impl From<Winner> for Choice {
    fn from(Winner { allocation, view, .. }: Winner) -> Choice {
        Choice { allocation, view }
    }
}

impl DecisionView {
    pub(crate) fn of(record: &Record) -> DecisionView {
        let decision = &record.decision;
        let allocations = 0..record.allocations.len();
        let silent: rustc_hash::FxHashSet<_> = record.silent.iter().collect();
        let voter = |(name, weight): (&Symbol, &f64)| Voter {
            name: *name,
            weight: *weight,
            silent: silent.contains(name),
        };
        let view = |won @ Winner { view, allocation: winner, .. }| {
            let bids =
                |at| (0..record.voters.len()).map(|by| decision.utility(by, view, at)).collect();
            View {
                name: record.views[view],
                weight: decision.view_weights()[view],
                minimised: decision.is_cost(view),
                utilities: allocations.clone().map(bids).collect(),
                welfare: allocations
                    .clone()
                    .map(|at| decision.welfare(view, at).to_string())
                    .collect(),
                winner,
                weighted: decision.weighted(won).to_string(),
            }
        };
        let is_listed = record.search.is_none();
        let runner_up = decision.runner_up().filter(|_| is_listed);
        let search = record.search.as_ref().map(|search| Search {
            space: search.space(),
            proven: search.is_proven(),
            alternatives: Vec::from_iter(search.alternatives(record.welfare).map(|it| {
                Alternative {
                    function: it.welfare.name(),
                    allocation: abridged(&it.allocation),
                    view: it.view,
                    same: it.allocation == *record.winner(),
                    proven: it.proven,
                }
            })),
        });
        DecisionView {
            auctioneer: record.auctioneer,
            decision: record.id,
            function: match record.welfare {
                crate::madem::WelfareChoice::BuiltIn(welfare) => welfare.to_string(),
                crate::madem::WelfareChoice::Rule(name) => name.to_string(),
            },
            allocations: record.allocations.iter().map(abridged).collect(),
            voters: record.voters.iter().zip(decision.voter_weights()).map(voter).collect(),
            views: decision.auctions().map(view).collect(),
            winner: decision.winner().into(),
            runner_up: runner_up.map(|(second, _)| second.into()),
            margin: runner_up.map(|(_, margin)| margin.to_string()),
            margin_in_view: runner_up
                .and_then(|(second, _)| Some(decision.margin_in_view(second)?.to_string())),
            ties: if is_listed { decision.ties() } else { Vec::new() },
            ties_in_view: if is_listed { decision.ties_in_view() } else { Vec::new() },
            alternatives: (decision.alternatives().take_while(|_| is_listed))
                .map(|(by, won)| (by.name(), won.into()))
                .collect(),
            search,
        }
    }

    /// The bids and the welfare of each view, then the outcome and its margin.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(Search { space, .. }) = &self.search {
            lines.push(format!("options: {space}; only the best of each view is shown"));
        }
        for view in &self.views {
            let kind = if view.minimised { ", costs to minimise" } else { "" };
            lines.push(format!("view {}, weight {}{kind}:", view.name, short(view.weight)));
            lines.extend(super::columns(&self.rows(view)).iter().map(|row| format!("  {row}")));
        }
        if self.views.len() > 1 {
            lines.push(
                "the best of each view, with its welfare times the view's weight:".to_owned(),
            );
            let best = |view: &View| {
                let (welfare, weight) = (&view.welfare[view.winner], short(view.weight));
                let product = match view.minimised {
                    true => format!("1 / (1 + {welfare}) x {weight} = {}", view.weighted),
                    false => format!("{welfare} x {weight} = {}", view.weighted),
                };
                vec![format!("  {}", view.name), self.allocations[view.winner].clone(), product]
            };
            lines.extend(super::columns(&self.views.iter().map(best).collect::<Vec<_>>()));
        }
        let named = |choice: Choice| {
            format!(
                "{} (view {})",
                self.allocations[choice.allocation], self.views[choice.view].name
            )
        };
        let welfare = &self.views[self.winner.view].welfare[self.winner.allocation];
        let is_cost = self.views[self.winner.view].minimised;
        lines.push(format!(
            "winner: {}, with {} {} {welfare}",
            named(self.winner),
            self.function,
            if is_cost { "cost" } else { "welfare" }
        ));
        if let (Some(second), Some(margin)) = (self.runner_up, &self.margin) {
            let weight = self.views[self.winner.view].weight;
            let product = match &self.margin_in_view {
                Some(plain) if weight != 1.0 => format!("{plain} x {} = ", short(weight)),
                _ => String::new(),
            };
            let margin = match &self.margin_in_view {
                Some(plain) if is_cost => plain.clone(),
                _ => format!("{product}{margin}"),
            };
            lines.push(format!("margin: {margin} over {}", named(second)));
        }
        let (near, far): (Vec<usize>, Vec<usize>) =
            self.ties.iter().partition(|at| self.ties_in_view.binary_search(at).is_ok());
        for (tied, rule) in [(near, "the first listed wins"), (far, "the first listed view wins")] {
            let tied: Vec<&str> = tied.iter().map(|at| self.allocations[*at].as_str()).collect();
            lines.extend((!tied.is_empty()).then(|| format!("ties: {}; {rule}", listed(&tied))));
        }
        let verdict = match &self.search {
            None => self.ties.is_empty().then_some("ties: none"),
            Some(search) if search.proven => Some("proven best; of any that tie, it comes first"),
            Some(_) => Some("not proven best: the search reached the limit `search_steps`"),
        };
        lines.extend(verdict.map(str::to_owned));
        let silent: Vec<_> =
            self.voters.iter().filter(|it| it.silent).map(|it| it.name.as_str()).collect();
        if !silent.is_empty() {
            lines.push(format!("no bid came from: {}", listed(&silent)));
        }
        lines.push("under the other welfare functions:".to_owned());
        let others = self.alternatives.iter().map(|(function, won)| {
            let verdict =
                if won.allocation == self.winner.allocation { "the same" } else { "differs" };
            vec![format!("  {function}"), named(*won), verdict.to_owned()]
        });
        let searched = self.search.iter().flat_map(|search| &search.alternatives).map(|it| {
            let winner = format!("{} (view {})", it.allocation, self.views[it.view].name);
            let verdict = if it.same { "the same" } else { "differs" };
            let doubt = if it.proven { "" } else { ", not proven best" };
            vec![format!("  {}", it.function), winner, format!("{verdict}{doubt}")]
        });
        lines.extend(super::columns(&others.chain(searched).collect::<Vec<_>>()));
        lines
    }

    fn rows(&self, view: &View) -> Vec<Vec<String>> {
        let voters = &self.voters[..self.voters.len().min(MOST_VOTERS)];
        let more = self.voters.len() - voters.len();
        let row = |first: &str, cells: Vec<String>, rest: &str, last: &[&str]| {
            let (first, rest) = ([first.to_owned()], (more > 0).then(|| rest.to_owned()));
            let last = last.iter().map(ToString::to_string);
            first.into_iter().chain(cells).chain(rest).chain(last).collect::<Vec<_>>()
        };
        let names = voters.iter().map(|voter| voter.name.to_string()).collect();
        let weights = voters.iter().map(|voter| format!("x{}", short(voter.weight))).collect();
        let total = if view.minimised { "cost" } else { "welfare" };
        let mut rows = vec![
            row("allocation", names, &format!("{more} more"), &[total]),
            row("(weight)", weights, "", &[]),
        ];
        let leaders = [Some(view.winner), self.runner_up.map(|second| second.allocation)];
        let is_shown = |at: &usize| *at < MOST_ALLOCATIONS || leaders.contains(&Some(*at));
        for at in (0..self.allocations.len()).filter(is_shown) {
            let bids = view.utilities[at][..voters.len()].iter().map(|bid| short(*bid)).collect();
            let mark = if at == view.winner { "<- best" } else { "" };
            rows.push(row(&self.allocations[at], bids, "...", &[&view.welfare[at], mark]));
        }
        match self.allocations.len() + 2 - rows.len() {
            0 => {}
            hidden => rows.push(vec![format!("{hidden} more")]),
        }
        rows
    }
}

fn listed(names: &[&str]) -> String {
    match names.len().saturating_sub(MOST_NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MOST_NAMED].join(", ")),
    }
}

/// A number to four significant digits, or to two decimals if that is more.
fn short(value: f64) -> String {
    let text = if value.abs() < 100.0 { format!("{value:.3e}") } else { format!("{value:.2}") };
    crate::term::Term::Number(text.parse().unwrap_or(value)).to_string()
}
