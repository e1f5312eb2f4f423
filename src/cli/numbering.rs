//! The compiled form of a program, for the test that pins the numbers that checkpoints store.

use std::path::Path;

use crate::logic::{Functions, Query};
use crate::plan::Plan;
use crate::program;
use crate::source::Files;

/// The rules and plans of a file as the compiler gets them, and as it numbers them. `None` if the
/// file does not load.
pub fn listing(folder: &Path, file: &str) -> Option<(String, String)> {
    let program = program::load(&Files::new(folder), file, None).ok()?;
    let (mut sources, mut compiled, mut functions) =
        (String::new(), String::new(), Functions::default());
    for function in &program.functions {
        functions.register(function.name, function.arity, function.rule);
        sources += &format!("{function:?}\n");
    }
    for clause in program.beliefs.iter().chain(&program.plans) {
        let plan = || Plan::compile(clause, &functions).map(|plan| plan.listing());
        if let Some(listing) = Query::listing_of_rule(clause, &functions).or_else(plan) {
            sources += &format!("{:#}\n", clause);
            compiled += &listing;
        }
    }
    Some((sources, compiled))
}
