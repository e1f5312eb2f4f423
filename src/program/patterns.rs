//! The goal patterns of Hübner, Bordini and Wooldridge, "Programming declarative goals using plan
//! patterns", as rewrites of the plans in a block.

use std::convert::Infallible;

use super::Program;
use super::loader::{misuse, name_of};
use crate::diagnostic::{Diagnostic, Place};
use crate::syntax::{Scope, parse_clause_in};
use crate::term::{Annotations, PlanParts, Rewriter, StepKind, Term, TriggerKind, Visit, sym};

/// Each pattern with its arguments.
const PATTERNS: [(&str, &str); 9] = [
    ("dg", "Goal"),
    ("bdg", "Goal"),
    ("ebdg", "Goal"),
    ("bc", "Goal"),
    ("smc", "Goal, Failure"),
    ("rc", "Goal, Motive"),
    ("omc", "Goal, Failure, Motive"),
    ("mg", "Goal"),
    ("sga", "\"Trigger\", \"Context\", Goal"),
];

/// Marks a goal that is posted again by its own intention, which so does not count as a rival.
const RETRY: &str = "retry__";

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    PATTERNS.iter().map(|(name, _)| *name)
}

/// Adds `plans` to the program, as the pattern `call` changes them.
pub(super) fn apply(
    call: &Term,
    place: Place,
    scope: &Scope,
    plans: Vec<Term>,
    program: &mut Program,
) -> Result<(), Diagnostic> {
    let mut rewrite = Rewrite { scope, place, plans, beliefs: &mut program.beliefs };
    rewrite.pattern(call)?;
    program.plans.append(&mut rewrite.plans);
    Ok(())
}

/// Puts every part of a term at one place.
struct Relocation(Option<Place>);

impl<'a> Rewriter<'a> for Relocation {
    type Context = ();
    type Error = Infallible;

    fn enter(&mut self, term: &'a Term, (): ()) -> Visit<'a, ()> {
        Visit::Descend(term, ())
    }

    fn leave(&mut self, rebuilt: Term, (): ()) -> Result<Term, Infallible> {
        Ok(rebuilt.at(self.0))
    }
}

struct Rewrite<'a> {
    scope: &'a Scope,
    place: Place,
    plans: Vec<Term>,
    beliefs: &'a mut Vec<Term>,
}

impl Rewrite<'_> {
    fn pattern(&mut self, call: &Term) -> Result<(), Diagnostic> {
        let name = name_of(call);
        let wrong = || match PATTERNS.iter().find(|(known, _)| *known == name) {
            Some((_, arguments)) => misuse(call, &format!("`{name}({arguments})`")),
            None => Diagnostic::error(format!("`{}` is not a goal pattern", call.brief())),
        };
        if let ("sga", [trigger, context, goal]) = (name, call.args()) {
            return self.sequenced_adoption(
                &trigger.text(),
                &context.text(),
                &self.qualified(goal),
            );
        }
        let literals = call.args().iter().all(Term::is_literal);
        let (goal, others) = call.args().split_first().filter(|_| literals).ok_or_else(wrong)?;
        let goal = &self.qualified(goal);
        let g = format!("{:#}", goal.without_annotations());
        match (name, others) {
            ("dg", []) => self.declarative(goal, &g),
            ("bdg", []) => self.backtracking(goal, &g),
            ("ebdg", []) => self.exclusive(goal, &g),
            ("bc", []) => self.committed(goal, &g),
            ("bc", [inner]) => self.inner_pattern(inner).and_then(|()| self.insist(&g)),
            ("smc", [failure]) => self.committed(goal, &g).and_then(|()| self.fail_on(failure, &g)),
            ("rc", [motive]) => {
                self.committed(goal, &g).and_then(|()| self.end_without(motive, &g))
            }
            ("omc", [failure, motive]) => {
                self.committed(goal, &g)?;
                self.fail_on(failure, &g)?;
                self.end_without(motive, &g)
            }
            ("mg", [] | [_]) => {
                match others {
                    [inner] => self.inner_pattern(inner)?,
                    _ => self.committed(goal, &g)?,
                }
                self.beliefs.push(goal.renumbered());
                self.append(&format!("-{g} <- !{g}"))
            }
            _ => Err(wrong()),
        }
    }

    fn inner_pattern(&mut self, call: &Term) -> Result<(), Diagnostic> {
        match call.args() {
            [_, inner] if matches!(name_of(inner), "bc" | "mg") => {
                Err(Diagnostic::error("these goal patterns are nested too deeply"))
            }
            _ => self.pattern(call),
        }
    }

    fn qualified(&self, literal: &Term) -> Term {
        match literal.head().filter(|head| head.namespace == sym::DEFAULT) {
            Some(_) => {
                Term::open(self.scope.namespace.into(), false, literal.clone(), Annotations::None)
            }
            None => literal.clone(),
        }
    }

    /// A plan that the pattern adds, placed at the directive.
    fn plan(&self, text: &str) -> Result<Term, Diagnostic> {
        let place = Some(self.place);
        let plan = parse_clause_in(text, self.scope).map_err(|error| {
            Diagnostic::error(format!("this pattern makes a faulty plan: {}", error.message()))
                .note(format!("the plan is `{text}`"))
        })?;
        let Ok(placed) = Relocation(place).rewrite(&plan, ());
        Ok(placed)
    }

    fn append(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.plans.push(self.plan(text)?);
        Ok(())
    }

    fn prepend(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.plans.insert(0, self.plan(text)?);
        Ok(())
    }

    /// Changes each plan for `goal`, given its number among them and its own form of the goal.
    fn change_plans(&mut self, goal: &Term, change: impl Fn(&mut PlanParts, usize, Term)) {
        let mut number = 0;
        for plan in &mut self.plans {
            let Some(mut parts) = plan.as_plan() else { continue };
            if let Some((TriggerKind::Goal, own)) = parts.trigger.as_trigger()
                && own.predicate() == goal.predicate()
            {
                let own = own.without_annotations();
                number += 1;
                change(&mut parts, number, own);
                *plan = Term::plan(parts);
            }
        }
    }

    fn test_at_end(&mut self, goal: &Term) {
        let place = Some(self.place);
        self.change_plans(goal, |plan, _, own| {
            let test = Term::step(StepKind::Test, own, Term::EMPTY_BODY, place);
            plan.body = Term::step(StepKind::Do, plan.body.clone(), test, place);
        });
    }

    fn declarative(&mut self, goal: &Term, g: &str) -> Result<(), Diagnostic> {
        self.test_at_end(goal);
        let goal_here = format!("{g}[|Marks__]");
        self.prepend(&format!("+!{goal_here} : not .member({RETRY}, Marks__) & .intend({g})"))?;
        self.prepend(&format!("+!{g} : {g}"))?;
        self.append(&format!("+{g} <- .succeed_goal({g})"))
    }

    fn backtracking(&mut self, goal: &Term, g: &str) -> Result<(), Diagnostic> {
        self.declarative(goal, g)?;
        self.append(&format!("-!{g} <- !{g}[{RETRY}]"))
    }

    fn committed(&mut self, goal: &Term, g: &str) -> Result<(), Diagnostic> {
        self.backtracking(goal, g)?;
        self.insist(g)
    }

    /// Keeps posting the goal while no plan applies.
    fn insist(&mut self, g: &str) -> Result<(), Diagnostic> {
        self.append(&format!("+!{g} <- !{g}[{RETRY}]"))
    }

    fn fail_on(&mut self, failure: &Term, g: &str) -> Result<(), Diagnostic> {
        self.prepend(&format!("-!{g} : {failure:#} <- .fail"))?;
        self.append(&format!("+{failure:#} <- .fail_goal({g})"))
    }

    fn end_without(&mut self, motive: &Term, g: &str) -> Result<(), Diagnostic> {
        self.append(&format!("-{motive:#} <- .succeed_goal({g})"))
    }

    /// Each plan is tried once, which a belief `p__f(Number, Goal)` records.
    fn exclusive(&mut self, goal: &Term, g: &str) -> Result<(), Diagnostic> {
        let place = Some(self.place);
        self.test_at_end(goal);
        self.change_plans(goal, |plan, number, own| {
            let tried = Term::compound("p__f", [number.into(), own]);
            let untried = Term::compound(sym::NOT, [tried.clone()]);
            plan.context = Term::compound(sym::AND, [untried, plan.context.clone()]);
            plan.body = Term::step(StepKind::Add, tried, plan.body.clone(), place);
        });
        let forget = format!(".abolish(p__f(_, {g}))");
        self.prepend(&format!("+!{g} : {g}"))?;
        self.append(&format!("-!{g} <- !{g}"))?;
        self.append(&format!("+{g} <- {forget}; .succeed_goal({g})"))?;
        self.append(&format!("-{g} <- {forget}"))
    }

    /// The goals that the trigger calls for are pursued one at a time; `f__l` lists those waiting.
    fn sequenced_adoption(
        &mut self,
        trigger: &str,
        context: &str,
        goal: &Term,
    ) -> Result<(), Diagnostic> {
        let g = format!("{goal:#}");
        self.append(&format!("{trigger} : not f__l(_) & ({context}) <- !f__g({g})"))?;
        self.append(&format!("{trigger} : f__l(_) & ({context}) <- +f__l({g})"))?;
        self.append(&format!("+!f__g({g}) <- +f__l({g}); !{g}; -f__l({g})"))?;
        self.append(&format!("-!f__g({g}) <- -f__l({g})"))?;
        self.append(&format!("-f__l(_) : f__l({g}) <- !f__g({g})"))
    }
}
