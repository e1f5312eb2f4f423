//! Bodies, triggers, plans and rules as terms.

use super::{Annotations, Form, Head, StepKind, Symbol, Term, TriggerKind, sym};
use crate::diagnostic::Place;

/// The components of a plan.
#[derive(Clone)]
pub(crate) struct PlanParts {
    pub label: Option<Term>,
    pub trigger: Term,
    /// `true` when the plan has none.
    pub context: Term,
    pub body: Term,
    /// What follows `<:`.
    pub goal_condition: Option<Term>,
    /// A list of plans. They share variable numbering with the enclosing plan.
    pub sub_plans: Term,
    pub place: Option<Place>,
}

fn node(functor: Symbol, args: impl IntoIterator<Item = Term>, place: Option<Place>) -> Term {
    let head = Head { place, ..Head::plain(functor) };
    Term::build(head, args.into_iter().collect(), Annotations::None)
}

impl Term {
    pub(crate) const EMPTY_BODY: Term = Term::Atom(sym::EMPTY_BODY);

    /// The body that does one step and then `rest`. A body given as a bare step is spliced in.
    pub(crate) fn step(kind: StepKind, operand: Term, rest: Term, place: Option<Place>) -> Term {
        if kind != StepKind::Do || !operand.is_body() {
            return node(kind.functor(), [operand, rest], place);
        }
        let steps: Vec<_> = operand.steps().collect();
        steps.into_iter().rfold(rest, |rest, (kind, operand, place)| {
            node(kind.functor(), [operand.clone(), rest], place)
        })
    }

    pub(crate) fn is_body(&self) -> bool {
        matches!(self.form(), Some(Form::Step(_))) || self.is_empty_body()
    }

    pub(crate) fn is_empty_body(&self) -> bool {
        self.as_atom() == Some(sym::EMPTY_BODY)
    }

    /// The steps of a body; none for any other term.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (StepKind, &Term, Option<Place>)> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let Some(Form::Step(kind)) = rest.form() else { return None };
            let step = (kind, &rest.args()[0], rest.place());
            rest = &rest.args()[1];
            Some(step)
        })
    }

    pub(crate) fn trigger(kind: TriggerKind, literal: Term, place: Option<Place>) -> Term {
        match kind {
            TriggerKind::Added | TriggerKind::Removed => {
                node(kind.functor(), [literal, Term::EMPTY_BODY], place)
            }
            _ => node(kind.functor(), [literal], place),
        }
    }

    pub(crate) fn as_trigger(&self) -> Option<(TriggerKind, &Term)> {
        let kind = match self.form()? {
            Form::Trigger(kind) => kind,
            Form::Step(StepKind::Add) if self.args()[1].is_empty_body() => TriggerKind::Added,
            Form::Step(StepKind::Remove) if self.args()[1].is_empty_body() => TriggerKind::Removed,
            _ => return None,
        };
        Some((kind, &self.args()[0]))
    }

    pub(crate) fn rule(head: Term, body: Term, place: Option<Place>) -> Term {
        node(sym::RULE, [head, body], place)
    }

    pub(crate) fn as_rule(&self) -> Option<(&Term, &Term)> {
        (self.form()? == Form::Rule).then(|| (&self.args()[0], &self.args()[1]))
    }

    pub(crate) fn plan(parts: PlanParts) -> Term {
        let PlanParts { label, trigger, context, body, goal_condition, sub_plans, place } = parts;
        let (label, goal_condition) =
            (label.unwrap_or_default(), goal_condition.unwrap_or_default());
        node(sym::PLAN, [label, trigger, context, body, goal_condition, sub_plans], place)
    }

    /// Whether two plans differ at most in their labels.
    pub(crate) fn is_same_plan(&self, other: &Term) -> bool {
        let unlabelled = |parts| Term::plan(PlanParts { label: None, ..parts }).renumbered();
        self.as_plan().map(unlabelled) == other.as_plan().map(unlabelled)
    }

    pub(crate) fn as_plan(&self) -> Option<PlanParts> {
        let (Form::Plan, [label, trigger, context, body, goal_condition, sub_plans]) =
            (self.form()?, self.args())
        else {
            return None;
        };
        let present = |part: &Term| (!matches!(part, Term::Nil)).then(|| part.clone());
        Some(PlanParts {
            label: present(label),
            trigger: trigger.clone(),
            context: context.clone(),
            body: body.clone(),
            goal_condition: present(goal_condition),
            sub_plans: sub_plans.clone(),
            place: self.place(),
        })
    }
}
