//! Compiled plans as text, with every number that a checkpoint can refer to.

use super::{END, Op, Plan, Step, StepIndex};

fn target(step: &StepIndex) -> String {
    if *step == END { "end".to_owned() } else { step.0.to_string() }
}

impl Plan {
    /// The slots, the context and the numbered steps, and then the same for each sub-plan.
    pub(crate) fn listing(&self) -> String {
        let (prefix, trigger) = (self.kind.prefix(), self.trigger.with_slots());
        let mut text =
            format!("plan {prefix}{trigger}, {} slots\n{}", self.slots, self.context.listing());
        if let Some(condition) = self.goal_condition() {
            text += &format!("  goal condition\n{}", condition.listing());
        }
        for (number, step) in self.steps.iter().enumerate() {
            text += &format!("  {number}: {}", step.listing());
        }
        for plan in self.scope.iter().flat_map(|scope| &scope.sub_plans) {
            text += &format!("sub-{}", plan.listing());
        }
        text
    }
}

impl Step {
    fn listing(&self) -> String {
        let (what, query) = match &self.op {
            Op::Nothing => ("nothing".to_owned(), None),
            Op::Check(query) => ("check".to_owned(), Some(query)),
            Op::Test(query) => ("test".to_owned(), Some(query)),
            Op::Literal(functions, literal) => {
                (format!("do {}{}", self.kind.prefix(), literal.with_slots()), Some(functions))
            }
            Op::Dynamic => (format!("run {}", self.operand.with_slots()), None),
            Op::If { condition, then, otherwise } => {
                (format!("if, then {}, else {}", target(then), target(otherwise)), Some(condition))
            }
            Op::Loop { condition, body, exhaustive } => {
                let keyword = if *exhaustive { "for" } else { "while" };
                (format!("{keyword}, body {}", target(body)), Some(condition))
            }
            Op::Again(start) => (format!("again {}", target(start)), None),
            Op::Fork { needs_all, branches } => {
                let branches = Vec::from_iter(branches.iter().map(target)).join(" ");
                (format!("fork {} of {branches}", if *needs_all { "all" } else { "any" }), None)
            }
            Op::Join => ("join".to_owned(), None),
        };
        let instructions = query.map(|query| query.listing()).unwrap_or_default();
        format!("{what} -> {}\n{instructions}", target(&self.next))
    }
}
