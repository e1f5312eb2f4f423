//! The relational operators: `=`, `=..` and the comparisons.

use std::cmp::Ordering;

use super::{Base, Bindings, Fault};
use crate::term::{Annotations, Contents, Form, Head, PlanParts, Relation, Term, sym};

#[inline(always)]
pub(crate) fn accepts(relation: Relation, order: Option<Ordering>) -> bool {
    match relation {
        Relation::NotEqual => order != Some(Ordering::Equal),
        Relation::Less => order == Some(Ordering::Less),
        Relation::LessOrEqual => order.is_some_and(Ordering::is_le),
        Relation::Greater => order == Some(Ordering::Greater),
        Relation::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        Relation::Equal | Relation::Unify | Relation::Univ => order == Some(Ordering::Equal),
    }
}

impl Bindings {
    /// `freeze` copies sets, maps and queues by value.
    #[inline(never)]
    pub(super) fn relate(
        &mut self,
        relation: Relation,
        left: &Term,
        right: &Term,
        base: Base,
        freeze: &dyn Fn(Term) -> Term,
    ) -> Result<bool, Fault> {
        if let ((Term::Atom(a), _), (Term::Atom(b), _), Relation::Equal | Relation::NotEqual) =
            (self.deref(left, base), self.deref(right, base), relation)
        {
            return Ok((a == b) == (relation == Relation::Equal));
        }
        let has_handle = |term| self.deref(term, base).0.contents().has(Contents::HANDLE);
        let by_content = has_handle(left) && has_handle(right);
        let value = |bindings: &Bindings, term| bindings.resolve(term, base).map(freeze);
        match relation {
            Relation::Unify if by_content && value(self, left)? == value(self, right)? => Ok(true),
            Relation::Unify => self.unify(left, base, right, base),
            Relation::Univ => self.univ(&self.resolve(left, base)?, &self.resolve(right, base)?),
            _ => Ok(match (value(self, left)?, value(self, right)?) {
                (Term::Number(a), Term::Number(b)) => accepts(relation, a.partial_cmp(&b)),
                (a, b) => accepts(relation, Some(a.cmp(&b))),
            }),
        }
    }

    fn univ(&mut self, whole: &Term, parts: &Term) -> Result<bool, Fault> {
        let items: Vec<&Term> = parts.items().collect();
        if let Some(own) =
            take_apart(whole, items.len() == 3 && matches!(parts.list_end(), Term::Nil))
        {
            return self.unify(&own, Base::ZERO, parts, Base::ZERO);
        }
        match put_together(&items) {
            Some(built) => self.unify(whole, Base::ZERO, &built, Base::ZERO),
            None if !whole.is_variable() && whole.form() != Some(Form::Open) => Ok(false),
            None => Err(Fault::wrong_arguments(format!(
                "`=..` needs a literal or a plan on its left, or [Functor, Args, Annotations] on its right, but got `{}` and `{}`",
                whole.brief(),
                parts.brief()
            ))),
        }
    }
}

fn take_apart(whole: &Term, without_namespace: bool) -> Option<Term> {
    if let Some(plan) = whole.as_plan() {
        return Some(Term::list([
            plan.label.unwrap_or_default(),
            plan.trigger,
            plan.context,
            plan.body,
        ]));
    }
    let head = whole.head().filter(|_| whole.form() != Some(Form::Open))?;
    let functor = Term::Atom(head.functor).with_head(|bare| Head { negated: head.negated, ..bare });
    let parts = [
        Term::Atom(head.namespace),
        functor,
        Term::list(whole.args().iter().cloned()),
        whole.annotations().to_list(),
    ];
    Some(Term::list(parts.into_iter().skip(usize::from(without_namespace))))
}

fn put_together(parts: &[&Term]) -> Option<Term> {
    let default = Term::Atom(sym::DEFAULT);
    let (namespace, functor, args, annotations) = match *parts {
        [label, trigger, context, body] if trigger.as_trigger().is_some() => {
            return Some(Term::plan(PlanParts {
                label: label.is_literal().then(|| label.clone()),
                trigger: trigger.clone(),
                context: context.clone(),
                body: Term::step(crate::term::StepKind::Do, body.clone(), Term::EMPTY_BODY, None),
                goal_condition: None,
                sub_plans: Term::Nil,
                place: None,
            }));
        }
        [namespace, functor, args, annotations] => (namespace, functor, args, annotations),
        [functor, args, annotations] => (&default, functor, args, annotations),
        _ => return None,
    };
    let head = functor.head().or_else(|| functor.as_str().map(|name| Head::plain(name.into())))?;
    let head = Head { namespace: namespace.as_atom()?, ..head };
    args.is_list().then(|| {
        Term::build(head, args.items().cloned().collect(), Annotations::from_list(annotations))
    })
}
