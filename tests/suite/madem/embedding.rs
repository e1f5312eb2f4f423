//! Utility functions written in Rust.

use tertulia::madem::{Bidder, Utility};
use tertulia::{Ending, Output, Project, Simulation, Term};

/// What each bidder's beliefs say an item costs, and a bonus for `b` before `a` when Ana asks.
struct Prices;

impl Utility for Prices {
    fn single(&self, bidder: &mut Bidder, item: &Term) -> f64 {
        let question = Term::compound("price", [item.clone(), "P".parse().unwrap()]);
        bidder.ask(&question).and_then(|answer| answer.args()[1].as_number()).unwrap_or(0.0)
    }

    fn pair(&self, bidder: &mut Bidder, first: &Term, second: &Term) -> Option<f64> {
        let asked = [bidder.auctioneer().as_str(), &first.text(), &second.text()].join(" ");
        (asked == "ana b a").then_some(100.0)
    }
}

#[test]
fn a_rust_function_answers_for_its_view_in_place_of_beliefs() {
    let ana = r#"
        utility(_, _, c, 7). price(a, 1).
        !main. +!main <- .madem_decide([[a, b], c], all, [price, believed, broken], _, R); .print(R)."#;
    let mut project = Project::new();
    project.add_agent("ana", ana);
    project.add_agent("bo", "price(b, P) :- P = 5 * 2.");
    project.add_utility("price", Prices);
    project.add_utility(
        "broken",
        |bidder: &mut Bidder, _: &Term| {
            if bidder.name().as_str() == "bo" { f64::NAN } else { 1.0 }
        },
    );

    let mut simulation = Simulation::new(&project, 0).unwrap();
    let mut output = Vec::new();
    assert_eq!(simulation.run(|item| output.push(item)), Ending::Idle);
    let [Output::Warning(warning), Output::Line(_, report)] = &output[..] else {
        panic!("{output:?}")
    };
    assert!(warning.message().contains("the view broken gives `NaN`"), "{warning}");
    let auctions = "[auction(price,[a,b],211),auction(believed,c,7),auction(broken,[a,b],2)]";
    assert_eq!(*report, format!("report(price,211,{auctions},[])"));
}
