//! Why a formula holds, and why it does not.

use super::ask::{QueryTarget, named_variables, values_of, values_text};
use super::inspect::{conjuncts, formula_text, line_of, matched};
use crate::logic::Fault;
use crate::term::{Form, Term, VarSlot, sym};

/// How far rules are followed. These also bound the recursion here.
const DEEPEST_PROOF: usize = 12;
const DEEPEST_REFUTATION: usize = 3;
const MOST_LINES: usize = 200;
const MOST_FACTS_SHOWN: usize = 4;

fn all_of(parts: &[Term]) -> Term {
    let and = |rest, part: &Term| Term::compound(sym::AND, [part.clone(), rest]);
    parts.iter().rfold(Term::TRUE, and)
}

/// Writes explanations as indented lines.
pub(super) struct Reasons<'a> {
    pub target: QueryTarget<'a>,
    pub lines: &'a mut Vec<String>,
}

impl Reasons<'_> {
    fn say(&mut self, depth: usize, text: &str) {
        match self.lines.len() {
            ..MOST_LINES => self.lines.push(format!("{}{text}", "  ".repeat(depth))),
            MOST_LINES => self.lines.push("...".to_owned()),
            _ => {}
        }
    }

    /// Each rule whose head matches a literal, and its body with the head's bindings applied.
    fn rules_for(&self, literal: &Term) -> Vec<(String, Term)> {
        let beliefs = &self.target.agent.beliefs;
        let clauses = literal.predicate().into_iter().flat_map(|key| beliefs.of(&key));
        let fitting = clauses.filter_map(|clause| {
            let rule = &clause.rule()?.source;
            let (head, body) = rule.as_rule()?;
            let pair =
                |head: &Term, body| Term::compound("rule", [head.without_annotations(), body]);
            let any_body = Term::Variable(VarSlot(u32::MAX), sym::ANONYMOUS);
            let fitted = matched(&pair(head, body.clone()), &pair(literal, any_body))?;
            let place = rule.place().map(|place| format!(" at {}", line_of(place)));
            Some((format!("the rule{}", place.unwrap_or_default()), fitted.args()[1].clone()))
        });
        fitting.collect()
    }

    /// The first conjunct that cannot be satisfied, with the values from the first answer to the
    /// conjuncts before it. `None` if the whole formula holds.
    fn obstacle(&self, formula: &Term) -> Result<Option<(Term, String)>, Fault> {
        let (parts, variables) = (conjuncts(formula), named_variables(formula));
        let mut candidate = (parts[0].clone(), String::new());
        for count in 1..=parts.len() {
            let next = parts.get(count).cloned().unwrap_or_default();
            let template = Term::compound("next", [next, Term::list(variables.iter().cloned())]);
            let Some(answer) = self.target.first(&all_of(&parts[..count]), &template)? else {
                return Ok(Some(candidate));
            };
            let values = values_text(&values_of(&variables, &answer.args()[1]));
            candidate = (answer.args()[0].clone(), values);
        }
        Ok(None)
    }

    /// Explains which condition of a formula fails. `values` are those already substituted.
    pub(super) fn refute(&mut self, formula: &Term, values: &str, depth: usize, rules_deep: usize) {
        let (part, found) = match self.obstacle(formula) {
            Ok(Some(obstacle)) => obstacle,
            Ok(None) => return self.say(depth, "its conditions hold, but it was passed over"),
            Err(fault) => return self.say(depth, &format!("it is an error: {fault}")),
        };
        let values: Vec<&str> = [values, &found].into_iter().filter(|it| !it.is_empty()).collect();
        let values =
            if values.is_empty() { String::new() } else { format!(", with {}", values.join(", ")) };
        self.say(depth, &format!("{} is false{values}", formula_text(&part)));
        match (part.form(), part.args()) {
            (Some(Form::Not), [inner]) => {
                if let Ok(Some(instance)) = self.target.first(inner, inner) {
                    self.say(depth + 1, &format!("since {} holds", formula_text(&instance)));
                }
            }
            (Some(Form::Or), sides) if rules_deep < DEEPEST_REFUTATION => {
                sides.iter().for_each(|side| self.refute(side, "", depth + 1, rules_deep + 1));
            }
            (Some(Form::Literal), _) if part != Term::FALSE => {
                self.refute_literal(&part, depth + 1, rules_deep)
            }
            _ => {}
        }
    }

    /// Shows the facts that nearly match a literal, and where each of its rules fails.
    pub(super) fn refute_literal(&mut self, literal: &Term, depth: usize, rules_deep: usize) {
        let Some(key) = literal.predicate() else { return };
        let beliefs = &self.target.agent.beliefs;
        if !beliefs.has(&key) {
            return self.say(depth, &format!("there is no belief or rule for {key}"));
        }
        let mut facts = beliefs.of(&key).filter(|belief| belief.rule().is_none());
        let shown = facts.by_ref().take(MOST_FACTS_SHOWN).map(|fact| fact.to_term().brief());
        let shown = shown.collect::<Vec<_>>().join(", ");
        match facts.count() {
            _ if shown.is_empty() => {}
            0 => self.say(depth, &format!("it believes {shown}")),
            more => self.say(depth, &format!("it believes {shown} and {more} more")),
        }
        for (name, body) in self.rules_for(literal) {
            if rules_deep < DEEPEST_REFUTATION && self.lines.len() < MOST_LINES {
                self.say(depth, &format!("{name} does not give it:"));
                self.refute(&body, "", depth + 1, rules_deep + 1);
            }
        }
    }

    /// The fact that a literal matches, with all its annotations.
    pub(super) fn fact_for(&self, literal: &Term) -> Option<Term> {
        let facts = self.target.agent.beliefs.of(&literal.predicate()?);
        let mut facts = facts.filter(|belief| belief.rule().is_none()).map(|fact| fact.to_term());
        facts.find(|fact| matched(&literal.renumbered(), fact).is_some())
    }

    /// Shows how an answer to a query follows from facts and rules.
    pub(super) fn prove(&mut self, instance: &Term, depth: usize) {
        for part in conjuncts(instance).iter().filter(|part| **part != Term::TRUE) {
            let text = formula_text(part);
            if self.lines.len() > MOST_LINES {
                return;
            } else if depth > DEEPEST_PROOF {
                self.say(depth, &format!("{text} ..."));
            } else if part.form() == Some(Form::Or) {
                let holding = |side: &Term| self.target.first(side, side).ok().flatten();
                part.args()
                    .iter()
                    .find_map(holding)
                    .iter()
                    .for_each(|side| self.prove(side, depth + 1));
            } else if part.form() != Some(Form::Literal) {
                self.say(depth, &format!("{text} holds"));
            } else if let Some(fact) = self.fact_for(part) {
                self.say(depth, &format!("{} is believed", fact.brief()));
            } else {
                let holding = |(name, body)| Some((name, self.target.first(&body, &body).ok()??));
                match self.rules_for(part).into_iter().find_map(holding) {
                    Some((name, body)) => {
                        self.say(depth, &format!("{text} follows by {name}"));
                        self.prove(&body, depth + 1);
                    }
                    None => self.say(depth, &format!("{text} holds")),
                }
            }
        }
    }
}
