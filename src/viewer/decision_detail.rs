//! One decision as the page shows it.

use serde::Serialize;

use crate::debugger::DecisionView;
use crate::madem::{Record, Score, Winner};

/// What the trace has of a decision, and what is needed to explain it.
#[derive(Serialize)]
pub(super) struct DecisionDetail {
    #[serde(flatten)]
    view: DecisionView,
    margin_in_view: Option<String>,
    ties_in_view: Vec<usize>,
    /// For each view, the welfare of its winner times its weight.
    weighted: Vec<String>,
    /// The same for the runner-up, which need not have won its view.
    runner_up_weighted: Option<String>,
}

/// With enough digits to tell apart any two scores that are not tied.
fn in_full(score: Score) -> String {
    format!("{score:.11}")
}

impl DecisionDetail {
    pub(super) fn of(record: &Record) -> DecisionDetail {
        let (mut view, decision) = (DecisionView::of(record), &record.decision);
        for (at, auction) in view.views.iter_mut().enumerate() {
            let welfare = (0..decision.allocations()).map(|it| in_full(decision.welfare(at, it)));
            auction.welfare = welfare.collect();
        }
        let weighted = |winner: Winner| in_full(decision.weighted(winner));
        DecisionDetail {
            margin_in_view: view.margin_in_view.take(),
            ties_in_view: std::mem::take(&mut view.ties_in_view),
            weighted: decision.auctions().map(weighted).collect(),
            runner_up_weighted: (view.runner_up.and_then(|_| decision.runner_up()))
                .map(|(second, _)| weighted(second)),
            view,
        }
    }
}
