//! Plans that can never be selected, because an earlier one always is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Name;
use crate::diagnostic::{Diagnostic, Place};
use crate::program::Program;
use crate::term::{Form, PlanParts, Term, TriggerKind, sym};

/// At most this many general plans per event are compared with later ones, to keep this linear.
const MOST_RIVALS: usize = 32;

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let heads = program.beliefs.iter().filter_map(|belief| Name::of(belief.as_rule()?.0));
    let rules: FxHashSet<Name> = heads.collect();
    let mut warnings = Vec::new();
    let mut libraries = vec![program.plans.iter().filter_map(Term::as_plan).collect::<Vec<_>>()];
    while let Some(plans) = libraries.pop() {
        let mut earlier = Earlier::default();
        for plan in &plans {
            if let Some((first, reason)) = earlier.winner_over(plan) {
                warnings.extend(warning(plan, first, reason));
            }
            earlier.add(plan, &rules);
            if !matches!(plan.sub_plans, Term::Nil) {
                libraries.push(plan.sub_plans.items().filter_map(Term::as_plan).collect());
            }
        }
    }
    warnings
}

#[derive(Default)]
struct Earlier<'a> {
    /// By trigger and context.
    exact: FxHashMap<(&'a Term, &'a Term), &'a PlanParts>,
    /// Those that have no context; under `None` if the trigger is a variable.
    general: FxHashMap<(TriggerKind, Option<Name>), Vec<&'a PlanParts>>,
}

impl<'a> Earlier<'a> {
    fn add(&mut self, plan: &'a PlanParts, rules: &FxHashSet<Name>) {
        let Some((kind, literal)) = plan.trigger.as_trigger() else { return };
        // Actions and rules may draw random numbers, and so answer differently a second time.
        let may_vary = |term: &Term| {
            term.form() == Some(Form::Action)
                || Name::of(term).is_some_and(|name| rules.contains(&name))
        };
        if plan.context != Term::FALSE && !plan.context.subterms(|_| true).any(may_vary) {
            self.exact.entry((&plan.trigger, &plan.context)).or_insert(plan);
        }
        let rivals = self.general.entry((kind, Name::of(literal))).or_default();
        if plan.context == Term::TRUE && rivals.len() < MOST_RIVALS {
            rivals.push(plan);
        }
    }

    fn winner_over(&self, plan: &PlanParts) -> Option<(&'a PlanParts, &'static str)> {
        let (kind, literal) = plan.trigger.as_trigger()?;
        let rivals = [Name::of(literal), None].map(|name| self.general.get(&(kind, name)));
        let mut rivals = rivals.into_iter().flatten().flatten();
        match rivals.find(|rival| covers(&rival.trigger, &plan.trigger)) {
            Some(rival) => Some((rival, "answers the same events and has no context")),
            None => {
                let twin = self.exact.get(&(&plan.trigger, &plan.context))?;
                Some((twin, "has the same trigger and context"))
            }
        }
    }
}

/// Whether every event that `special` unifies with also unifies with `general`.
fn covers(general: &Term, special: &Term) -> bool {
    let mut values = FxHashMap::default();
    let mut pending = vec![(general, special)];
    while let Some((general, special)) = pending.pop() {
        let fits = match (general, special) {
            // A plain variable does not match a literal in another namespace.
            (Term::Variable(number, _), _) => {
                special.form() != Some(Form::Open)
                    && special.head().is_none_or(|head| head.namespace == sym::DEFAULT)
                    && *values.entry(*number).or_insert(special) == special
            }
            (Term::Cons(_), Term::Cons(_)) => {
                pending.extend(general.children().zip(special.children()));
                true
            }
            (Term::Compound(_) | Term::Atom(_), _) => {
                let key = |term: &Term| {
                    term.head().map(|h| (h.namespace, h.functor, h.negated, term.args().len()))
                };
                pending.extend(general.args().iter().zip(special.args()));
                key(general) == key(special) && general.annotations().is_empty()
            }
            _ => general == special,
        };
        if !fits {
            return false;
        }
    }
    true
}

fn warning(plan: &PlanParts, first: &PlanParts, reason: &str) -> Option<Diagnostic> {
    let (here, there): (Place, Place) = (plan.trigger.place()?, first.trigger.place()?);
    // A goal pattern gives all its plans the directive's location, and adds fallbacks on purpose.
    let is_generated = plan.place == Some(here) || first.place == Some(there);
    // A plan in one file may be meant to override a library's default, or be included twice.
    let is_override = here.span().file != there.span().file || here == there;
    // Annotations on a label suggest custom plan selection.
    let is_ranked = plan.label.as_ref().is_some_and(|label| {
        label.annotations().to_list().items().any(|annotation| !annotation.args().is_empty())
    });
    (!is_generated && !is_override && !is_ranked).then(|| {
        Diagnostic::warning("this plan can never be chosen")
            .at(here)
            .note(format!("the plan on line {} {reason}", there.span().line))
            .help("the first plan that applies is chosen: put the special case first, or merge the two")
    })
}
