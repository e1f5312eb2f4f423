//! Facts, rules, plans and directives, in a file or in braces.

use std::ops::Range;

use super::builder::{Builder, Built, first};
use super::source::Problem;
use super::{Pair, Rule};
use crate::diagnostic::Place;
use crate::term::{Form, Head, PlanParts, StepKind, Term, TriggerKind, sym};

/// One top-level item of a file.
#[derive(Clone)]
pub(crate) enum Item {
    /// A fact or a rule.
    Belief(Term),
    Goal(Term, Place),
    Plan(Term),
    /// `{ call }`, or `{ begin call }` if it opens a block.
    Directive {
        opens_block: bool,
        call: Term,
        place: Place,
    },
}

fn trigger_kind(event: &str) -> TriggerKind {
    match (event.chars().next(), event.chars().last()) {
        (Some('+'), Some('!')) => TriggerKind::Goal,
        (Some('-'), Some('!')) => TriggerKind::GoalFailed,
        (_, Some('!')) => TriggerKind::GoalState,
        (Some('+'), Some('?')) => TriggerKind::Test,
        (Some('-'), Some('?')) => TriggerKind::TestFailed,
        (_, Some('?')) => TriggerKind::TestState,
        (Some('+'), _) => TriggerKind::Added,
        _ => TriggerKind::Removed,
    }
}

impl Builder<'_> {
    pub(super) fn item(&mut self, pair: Pair) -> Built<Item> {
        let range = self.range(&pair);
        Ok(match pair.as_rule() {
            Rule::plan => Item::Plan(self.clause(pair)?),
            Rule::belief => Item::Belief(match self.clause(pair)? {
                // Evaluating it may fail, and the error needs a source location.
                fact if !fact.is_evaluated() && fact.is_literal() && fact.place().is_none() => {
                    let place = Some(self.source.place(range));
                    fact.with_head(|head| Head { place, ..head })
                }
                clause => clause,
            }),
            Rule::initial_goal => {
                Item::Goal(self.named(first(pair), "goal")?, self.source.place(range))
            }
            _ => {
                let parts: Vec<Pair> = pair.into_inner().collect();
                let call = self.literal(parts[parts.len() - 1].clone(), sym::DEFAULT)?;
                Item::Directive {
                    opens_block: parts.len() > 1,
                    call,
                    place: self.source.place(range),
                }
            }
        })
    }

    pub(super) fn clause(&mut self, pair: Pair) -> Built<Term> {
        if pair.as_rule() == Rule::plan {
            return self.in_code(|builder| builder.code(pair));
        }
        let range = self.range(&pair);
        let Some(body) = pair.clone().into_inner().find(|part| part.as_rule() == Rule::rule_body)
        else {
            // Text that starts like an action is a stray step, which `check` will report.
            return match pair.as_str().starts_with('.') {
                true => self.in_code(|builder| builder.named(first(pair), "belief")),
                false => self.named(first(pair), "belief"),
            };
        };
        self.in_code(|builder| {
            let head = builder.named(first(pair), "belief")?;
            Ok(Term::rule(head, builder.expression(first(body))?, builder.place(range)))
        })
    }

    /// A literal that must have a name of its own.
    fn named(&mut self, pair: Pair, role: &str) -> Built<Term> {
        let range = self.range(&pair);
        let literal = self.literal(pair, self.namespace)?;
        let inner = if literal.form() == Some(Form::Open) { &literal.args()[1] } else { &literal };
        if inner.is_variable() {
            return Err(Problem::new(range, format!("a variable cannot be an initial {role}"))
                .help(format!("start the {role}'s name with a small letter")));
        }
        Ok(literal)
    }

    pub(super) fn trigger(&mut self, pair: Pair) -> Built<Term> {
        let range = self.range(&pair);
        let parts: Vec<Pair> = pair.into_inner().collect();
        self.in_code(|builder| {
            let literal = builder.literal(parts[1].clone(), builder.namespace)?;
            Ok(Term::trigger(trigger_kind(parts[0].as_str()), literal, builder.place(range)))
        })
    }

    fn label(&mut self, pair: Pair) -> Built<Term> {
        match pair.as_rule() {
            Rule::annotations => {
                Ok(Term::Atom(sym::UNNAMED).with_annotations(self.annotations(pair)?))
            }
            _ => self.literal(pair, self.namespace),
        }
    }

    /// A plan, or any code in braces.
    pub(super) fn code(&mut self, pair: Pair) -> Built<Term> {
        let range = self.range(&pair);
        let mut is_plan = pair.as_rule() == Rule::plan;
        let mut start = range.clone();
        let mut plan = PlanParts {
            label: None,
            trigger: Term::EMPTY_BODY,
            context: Term::TRUE,
            body: Term::EMPTY_BODY,
            goal_condition: None,
            sub_plans: Term::Nil,
            place: None,
        };
        for part in pair.into_inner() {
            let rule = part.as_rule();
            match rule {
                Rule::trigger | Rule::goal_trigger => plan.trigger = self.trigger(part)?,
                Rule::body => (start, plan.trigger) = (self.range(&part), self.body(part)?),
                Rule::rule_body if !is_plan => return self.rule(&plan.trigger, part, range),
                Rule::rule_body => return Err(Problem::new(range, "a rule cannot have a label")),
                Rule::label => plan.label = Some(self.label(first(part))?),
                Rule::context => plan.context = self.expression(first(part))?,
                Rule::goal_condition => plan.goal_condition = Some(self.expression(first(part))?),
                Rule::plan_body => plan.body = self.body(first(part))?,
                Rule::sub_plans => {
                    let plans = part.into_inner().map(|inner| self.code(inner));
                    plan.sub_plans = Term::list(plans.collect::<Built<Vec<_>>>()?);
                }
                _ => {}
            }
            is_plan |= !matches!(rule, Rule::goal_trigger | Rule::body);
        }
        if !is_plan {
            return Ok(plan.trigger);
        }
        if plan.trigger.as_trigger().is_none() {
            return Err(Problem::new(start, "expected the trigger of a plan, such as `+!goal`"));
        }
        Ok(Term::plan(PlanParts { place: self.place(range), ..plan }))
    }

    /// `{ head :- body }`, whose head was read as a body of one step.
    fn rule(&mut self, head: &Term, body: Pair, range: Range<usize>) -> Built<Term> {
        match head.steps().collect::<Vec<_>>()[..] {
            [(StepKind::Do, head, _)] => {
                Ok(Term::rule(head.clone(), self.expression(first(body))?, self.place(range)))
            }
            _ => Err(Problem::new(range, "expected one literal before `:-`")),
        }
    }
}
