//! Compiled queries as text, with every number that a checkpoint can refer to.

use super::compile::{Compiler, Instruction, Query, Summary};
use super::hoist::Functions;
use crate::term::{Symbol, Term};

impl Term {
    /// The term with each variable as its name and slot, such as `X#0`.
    pub(crate) fn with_slots(&self) -> String {
        let number = |slot: crate::term::VarSlot, name| Symbol::new(&format!("{name}#{}", slot.0));
        format!(
            "{:#}",
            self.replace_variables(|slot, name| Term::Variable(slot, number(slot, name)))
        )
    }
}

impl Query {
    /// The numbered instructions, one a line.
    pub(crate) fn listing(&self) -> String {
        let line = |(number, it): (usize, &Instruction)| format!("      {number}. {}\n", it.text());
        self.instructions.iter().enumerate().map(line).collect()
    }

    /// The slots and instructions of a rule. `None` if the term is no rule.
    pub(crate) fn listing_of_rule(rule: &Term, functions: &Functions) -> Option<String> {
        let (head, body) = rule.as_rule()?;
        let mut compiler = Compiler::new(functions, rule.slot_count());
        let (head, body) = compiler.rule(head, body);
        Some(format!("rule {}, {} slots\n{}", head.with_slots(), compiler.slots(), body.listing()))
    }
}

impl Instruction {
    fn text(&self) -> String {
        let ask = |with_rules: &bool| if *with_rules { "look up" } else { "look up fact" };
        match self {
            Instruction::Lookup { literal, with_rules, .. } => {
                format!("{} {}", ask(with_rules), literal.with_slots())
            }
            Instruction::Dynamic { formula, with_rules } => {
                format!("{} value of {}", ask(with_rules), formula.with_slots())
            }
            Instruction::Relation(relation, left, right, _) => {
                format!("{relation:?} {}, {}", left.with_slots(), right.with_slots())
            }
            Instruction::Action(action, _) => format!("call {}", action.with_slots()),
            Instruction::Length { call, result } => {
                format!("measure {} into {}", call.with_slots(), result.with_slots())
            }
            Instruction::Branch(to) => format!("branch, else {}", to.0),
            Instruction::Try(to) => format!("try, else {}", to.0),
            Instruction::Commit { undo: false } => "commit".to_owned(),
            Instruction::Commit { undo: true } => "commit and undo".to_owned(),
            Instruction::Jump(to) => format!("jump to {}", to.0),
            Instruction::Fail => "fail".to_owned(),
            Instruction::CountAll { literal, result, done, .. } => format!(
                "count {} into {}, then {}",
                literal.with_slots(),
                result.with_slots(),
                done.0
            ),
            Instruction::Collect(to) => format!("collect, then {}", to.0),
            Instruction::Keep(None) => "keep".to_owned(),
            Instruction::Keep(Some(template)) => format!("keep {}", template.with_slots()),
            Instruction::Summarise(summary, result) => {
                let summary = match summary {
                    Summary::List => "list",
                    Summary::Set => "set",
                    Summary::Count => "count",
                    Summary::Least => "least",
                    Summary::Greatest => "greatest",
                };
                format!("give {summary} as {}", result.with_slots())
            }
        }
    }
}
