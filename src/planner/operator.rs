//! Reading `operator(Task, Preconditions, Adds, Deletes)`, which may end in `agents(N)`.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::logic::{Base, Bindings, Fault};
use crate::term::{Form, Predicate, Relation, Term};

/// A task schema. Its variables are numbered from 0.
pub(crate) struct Operator {
    pub(super) task: Term,
    pub(super) needs: Vec<Term>,
    pub(super) tests: Vec<Test>,
    /// The facts of the preconditions that are written with `not`.
    pub(super) forbids: Vec<Term>,
    pub(super) adds: Vec<Term>,
    pub(super) deletes: Vec<Term>,
    pub(super) slots: u32,
    /// How many agents must do the task together.
    pub(crate) agents: usize,
}

/// A comparison, or a calculation such as `Sum = X + Y`.
pub(super) struct Test {
    relation: Relation,
    left: Term,
    right: Term,
}

/// A fact without its annotations, which the planner does not look at.
pub(crate) fn plain_fact(term: &Term) -> Option<Term> {
    (term.form() == Some(Form::Literal)).then(|| term.without_annotations())
}

impl Operator {
    pub(crate) fn read(term: &Term) -> Result<Operator, Fault> {
        let term = term.renumbered();
        let named = term.functor().is_some_and(|name| name.as_str() == "operator");
        let (true, [task, conditions, adds, deletes, team @ ..]) = (named, term.args()) else {
            return Err(malformed(&term, "write `operator(Task, Preconditions, Adds, Deletes)`"));
        };
        if task.form() != Some(Form::Literal) {
            return Err(malformed(task, "its task must be a literal, such as `go(From, To)`"));
        }
        let mut operator = Operator {
            agents: team_size(task, team)?,
            task: task.clone(),
            needs: Vec::new(),
            tests: Vec::new(),
            forbids: Vec::new(),
            adds: facts(task, adds, "adds")?,
            deletes: facts(task, deletes, "deletes")?,
            slots: term.slot_count(),
        };
        for condition in list(task, conditions, "preconditions")? {
            operator.require(condition)?;
        }
        operator.check_variables()?;
        Ok(operator)
    }

    fn require(&mut self, condition: &Term) -> Result<(), Fault> {
        let unfit = |task, why: &str| {
            Err(malformed(task, &format!("the precondition `{}` {why}", condition.brief())))
        };
        match (condition.form(), condition.args()) {
            (Some(Form::Literal), _) if condition.awaits_calculation() => {
                return unfit(&self.task, "calculates; use a variable, and add `Variable = ...`");
            }
            (Some(Form::Literal), _) => self.needs.extend(plain_fact(condition)),
            (Some(Form::Not), [fact]) if fact.form() == Some(Form::Literal) => {
                self.forbids.extend(plain_fact(fact));
            }
            (Some(Form::Relation(relation)), [left, right]) if relation != Relation::Univ => {
                self.tests.push(Test { relation, left: left.clone(), right: right.clone() });
            }
            _ => return unfit(&self.task, "is not a fact, `not` a fact or a comparison"),
        }
        Ok(())
    }

    /// Every variable must be bound by a positive precondition, or be on the left of an `=`.
    fn check_variables(&self) -> Result<(), Fault> {
        let slots = |term: &Term| term.variables().map(|(slot, _)| slot).collect::<Vec<_>>();
        let mut bound: FxHashSet<_> = self.needs.iter().flat_map(slots).collect();
        let check = |term: &Term, bound: &FxHashSet<_>| {
            let Some((_, name)) = term.variables().find(|(slot, _)| !bound.contains(slot)) else {
                return Ok(());
            };
            let why = format!("no precondition gives a value to `{name}` in `{}`", term.brief());
            Err(malformed(&self.task, &why))
        };
        for Test { relation, left, right } in &self.tests {
            check(right, &bound)?;
            if *relation == Relation::Unify && !left.awaits_calculation() {
                bound.extend(slots(left));
            }
            check(left, &bound)?;
        }
        let rest = [&self.task].into_iter().chain(&self.forbids).chain(self.effects());
        rest.into_iter().try_for_each(|term| check(term, &bound))
    }

    /// Whether a task may be an instance of this operator's.
    pub(crate) fn may_give(&self, task: &Term) -> bool {
        let mut bindings = Bindings::default();
        bindings.allocate(self.slots);
        bindings.unify(&self.task, Base::ZERO, task, Base::ZERO).unwrap_or(false)
    }

    fn effects(&self) -> impl Iterator<Item = &Term> {
        self.adds.iter().chain(&self.deletes)
    }

    /// The predicates that decide whether the operator is applicable.
    pub(crate) fn predicates(&self) -> impl Iterator<Item = Predicate> {
        self.needs.iter().chain(&self.forbids).filter_map(Term::predicate)
    }

    /// Applies the task's effects to the facts, without checking its preconditions.
    pub(crate) fn imagine(&self, facts: &mut Vec<Term>) -> Result<(), Fault> {
        if self.slots > 0 {
            return Err(malformed(
                &self.task,
                "a task that is taken as done can have no variables",
            ));
        }
        facts.retain(|fact| !self.effects().any(|changed| changed == fact));
        facts.extend(self.adds.iter().cloned());
        Ok(())
    }
}

impl Test {
    pub(super) fn holds(&self, bindings: &mut Bindings) -> Result<bool, Fault> {
        let (left, right) =
            (bindings.resolve(&self.left, Base::ZERO)?, bindings.resolve(&self.right, Base::ZERO)?);
        let accepts = match self.relation {
            Relation::Unify | Relation::Univ => {
                return bindings.unify(&left, Base::ZERO, &right, Base::ZERO);
            }
            Relation::Equal => Ordering::is_eq,
            Relation::NotEqual => Ordering::is_ne,
            Relation::Less => Ordering::is_lt,
            Relation::LessOrEqual => Ordering::is_le,
            Relation::Greater => Ordering::is_gt,
            Relation::GreaterOrEqual => Ordering::is_ge,
        };
        Ok(accepts(left.cmp(&right)))
    }
}

/// Reads what follows an operator's deletes.
fn team_size(task: &Term, rest: &[Term]) -> Result<usize, Fault> {
    let size = match rest {
        [] => Some(1.0),
        [team] if team.functor().is_some_and(|name| name.as_str() == "agents") => {
            team.args().first().filter(|_| team.args().len() == 1).and_then(Term::as_number)
        }
        _ => None,
    };
    size.filter(|size| *size >= 1.0 && size.fract() == 0.0).map(|size| size as usize).ok_or_else(
        || malformed(task, "only `agents(N)` may follow its deletes, with a whole number from 1"),
    )
}

fn list<'a>(
    task: &Term,
    part: &'a Term,
    name: &str,
) -> Result<impl Iterator<Item = &'a Term> + use<'a>, Fault> {
    match part.list_end() {
        Term::Nil => Ok(part.items()),
        _ => Err(malformed(task, &format!("its {name} must be a list, not `{}`", part.brief()))),
    }
}

fn facts(task: &Term, part: &Term, name: &str) -> Result<Vec<Term>, Fault> {
    let unfit = |item: &Term| {
        malformed(task, &format!("it {name} `{}`, which is not a fact", item.brief()))
    };
    list(task, part, name)?.map(|item| plain_fact(item).ok_or_else(|| unfit(item))).collect()
}

pub(super) fn malformed(name: &Term, why: &str) -> Fault {
    Fault::new("malformed_operator", format!("the operator `{}` is malformed: {why}", name.brief()))
}
