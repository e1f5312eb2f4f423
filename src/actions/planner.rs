//! The `planner.*` actions: choosing the next task, finding a whole plan, and comparing goals.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::agent::{Action, Call};
use crate::diagnostic::nearest;
use crate::logic::{Answer, Base, Fault, Limit};
use crate::planner::{
    Budget, Failure, Goal, Heuristic, Kinship, Operator, Problem, Request, plain_fact,
};
use crate::term::{Head, Predicate, StepKind, Symbol, Term, VarSlot, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        "planner.next",
        &["(Goal, Task)", "(Goal, Task, Options)"],
        2..=3,
        "Looks a few tasks ahead and gives the best one to do now.",
        next,
    ),
    Action::new(
        "planner.solve",
        &["(Goal, Body)", "(Goal, Body, Options)"],
        2..=3,
        "Finds a whole plan for the goal, as a body that can be run.",
        solve,
    ),
    Action::new(
        "planner.state",
        &["(Goal, Facts)"],
        2..=2,
        "Gives the believed facts from which planning for the goal would start, sorted.",
        state,
    ),
    Action::new(
        "planner.partition",
        &["(Goal, Subgoals)"],
        2..=2,
        "Splits a goal into subgoals that have no object in common.",
        partition,
    ),
    Action::new(
        "planner.match",
        &["(Goal, Other, Relation)"],
        3..=3,
        "Tells whether two goals are `fully_related`, `partially_related` or `not_related`.",
        match_goals,
    ),
];

const MAX_DEPTH: f64 = 100.0;
const MAX_WEIGHT: f64 = 1e6;

const SHARED_OPTIONS: [&str; 11] = [
    "operators",
    "state",
    "after",
    "locked",
    "heuristic",
    "weight",
    "budget",
    "best_effort",
    "outcome",
    "team",
    "agents",
];

/// The list of options of one call.
struct Options(Vec<Term>);

impl Options {
    fn read(call: &Call, own: &[&str]) -> Result<Options, Fault> {
        let list = call.args.get(2).unwrap_or(&Term::Nil);
        if !matches!(list.list_end(), Term::Nil) {
            return Err(call.wrong(2, "a list of options"));
        }
        let known = || SHARED_OPTIONS.iter().chain(own).copied();
        for option in list.items() {
            let name = option.functor().map_or("", Symbol::as_str);
            if !known().any(|known| known == name) {
                let fault = Fault::wrong_arguments(format!(
                    "`{}` has no option `{}`",
                    call.name,
                    option.brief()
                ));
                return Err(fault.with_help(match nearest(name, known()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("its options are {}", known().collect::<Vec<_>>().join(", ")),
                }));
            }
            let is_flag = matches!(name, "best_effort" | "as_goals");
            if option.args().len() != usize::from(!is_flag) {
                let wanted = if is_flag { "no argument" } else { "one argument" };
                return Err(Fault::wrong_arguments(format!(
                    "the planner's option `{name}` takes {wanted}"
                )));
            }
        }
        Ok(Options(list.items().cloned().collect()))
    }

    fn find(&self, name: &str) -> Option<&Term> {
        self.0.iter().find(|option| option.functor().is_some_and(|own| own.as_str() == name))
    }

    /// The option's argument, converted by `convert`. `wanted` describes it in errors, as in "a
    /// list".
    fn value<T>(
        &self,
        name: &str,
        wanted: &str,
        convert: impl Fn(&Term) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let Some(value) = self.find(name).map(|option| &option.args()[0]) else { return Ok(None) };
        convert(value).map(Some).ok_or_else(|| {
            Fault::wrong_arguments(format!(
                "the planner's option `{name}` takes {wanted}, not `{}`",
                value.brief()
            ))
        })
    }

    fn list(&self, name: &str) -> Result<Option<Vec<Term>>, Fault> {
        self.value(name, "a list", |list| {
            matches!(list.list_end(), Term::Nil).then(|| list.items().cloned().collect())
        })
    }

    fn number(&self, name: &str, least: f64, most: f64) -> Result<Option<f64>, Fault> {
        self.find(name).map_or(Ok(None), |_| {
            let wanted = format!("a number from {least} to {most}");
            self.value(name, &wanted, |value| {
                value.as_number().filter(|value| (least..=most).contains(value))
            })
        })
    }

    /// Unifies the arguments of the options that ask for results.
    fn report(&self, call: &mut Call, results: &[(&str, Term)]) -> Result<bool, Fault> {
        for (name, value) in results {
            if let Some(option) = self.find(name)
                && !call.bindings.unify(&option.args()[0], Base::ZERO, value, Base::ZERO)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A search result: the call's second argument, and the extra values that options can request.
type Found = (Term, Vec<(&'static str, Term)>);

/// A search function. It returns `None` when the goal already holds.
type Search<'a> =
    &'a mut dyn FnMut(&Problem, Heuristic, &mut Budget) -> Result<Option<Found>, Failure>;

fn next(call: &mut Call) -> Result<Answer, Fault> {
    let options = Options::read(call, &["depth", "estimate", "gain"])?;
    let depth = options.number("depth", 1.0, MAX_DEPTH)?.map_or(4, |depth| depth as usize);
    let pattern = call.args[1].renumbered();
    let mut bindings = crate::logic::Bindings::default();
    bindings.allocate(pattern.slot_count());
    let mut allows = |task: &Term| {
        let mark = bindings.mark();
        let fits = bindings.unify(&pattern, Base::ZERO, task, Base::ZERO).unwrap_or(false);
        bindings.undo(mark);
        fits
    };
    // Cloned because a user-supplied heuristic borrows the agent.
    let mut random = call.agent.random.clone();
    let answer = plan(call, &options, &mut |problem, heuristic, budget| {
        if problem.is_solved() {
            return Ok(None);
        }
        let choice = problem.next_task(heuristic, depth, &mut allows, &mut random, budget)?;
        Ok(Some((
            choice.task,
            vec![("estimate", choice.estimate.into()), ("gain", choice.gain.into())],
        )))
    });
    call.agent.random = random;
    answer
}

fn solve(call: &mut Call) -> Result<Answer, Fault> {
    let options = Options::read(call, &["tasks", "as_goals"])?;
    let kind = if options.find("as_goals").is_some() { StepKind::Achieve } else { StepKind::Do };
    plan(call, &options, &mut |problem, heuristic, budget| {
        let tasks = problem.whole_plan(heuristic, budget)?;
        let body = tasks
            .iter()
            .rfold(Term::EMPTY_BODY, |rest, task| Term::step(kind, task.clone(), rest, None));
        Ok(Some((body, vec![("tasks", Term::list(tasks))])))
    })
}

fn plan(call: &mut Call, options: &Options, search: Search) -> Result<Answer, Fault> {
    let goal = Goal::read(&call.args[0])?;
    let mut operators = operators(call, options.list("operators")?)?;
    if let Some(team) = options.number("team", 1.0, 1e9)? {
        operators.retain(|operator| operator.agents as f64 <= team);
    }
    let mut facts = match options.list("state")? {
        Some(facts) => facts.iter().map(state_fact).collect::<Result<_, _>>()?,
        None => believed_facts(call, &operators, &goal)?,
    };
    for promised in options.list("after")?.unwrap_or_default() {
        Operator::read(&promised)?.imagine(&mut facts)?;
    }
    let locked: FxHashSet<Term> = options.list("locked")?.into_iter().flatten().collect();
    let weight = options.number("weight", 0.0, MAX_WEIGHT)?.unwrap_or(2.0);
    let steps =
        options.number("budget", 0.0, 1e15)?.map_or(Budget::DEFAULT, |steps| steps as usize);
    let rule = options.value("heuristic", "the name of a rule", Term::as_atom)?;
    let best_effort = options.find("best_effort").is_some();

    let request =
        Request { operators: &operators, facts, goal: &goal, locked: &locked, best_effort, weight };
    let (mut budget, wishes) = (Budget(steps), goal.to_term());
    let result = Problem::new(request, &mut budget).and_then(|problem| match rule {
        Some(rule) => {
            let mut estimate = |state| ask_estimate(call, rule, state, &wishes);
            search(&problem, Heuristic::Supplied(&mut estimate), &mut budget)
        }
        None => search(&problem, Heuristic::Additive, &mut budget),
    });
    let (outcome, why) = match result {
        Ok(Some((answer, mut results))) => {
            results.push(("outcome", Term::atom("found")));
            if options.find("agents").is_some() {
                let plan = results.iter().find(|(name, _)| *name == "tasks");
                let tasks = plan.map_or(vec![&answer], |(_, tasks)| tasks.items().collect());
                let agents = tasks.into_iter().map(|task| agents_for(task, &operators)).max();
                results.push(("agents", (agents.unwrap_or(1) as f64).into()));
            }
            return if options.report(call, &results)? {
                call.give(1, answer)
            } else {
                Ok(Answer::No)
            };
        }
        Ok(None) => ("done", "it holds already".to_owned()),
        Err(Failure::NoPlan) => ("no_plan", "no plan reaches it".to_owned()),
        Err(Failure::OutOfBudget) => {
            ("out_of_budget", format!("the budget of {steps} steps ran out"))
        }
        Err(Failure::Fault(fault)) => return Err(fault),
    };
    if options.find("outcome").is_some() {
        return options.report(call, &[("outcome", Term::atom(outcome))]).map(Answer::from);
    }
    Err(Fault::new(
        outcome,
        format!("the planner has no task for the goal `{}`: {why}", wishes.brief()),
    ))
}

/// The fewest agents with which some operator gives this task.
fn agents_for(task: &Term, operators: &[Operator]) -> usize {
    let own = operators.iter().filter(|operator| operator.may_give(task));
    own.map(|operator| operator.agents).min().unwrap_or(1)
}

/// Every instance of a predicate that the agent's beliefs and rules give.
fn believed(call: &mut Call, predicate: Predicate) -> Result<Vec<Term>, Fault> {
    let Predicate { namespace, functor, negated, arity } = predicate;
    let query = Term::compound(
        functor,
        (0..arity).map(|slot| Term::Variable(VarSlot(slot), sym::ANONYMOUS)),
    )
    .with_head(|head| Head { namespace, negated, ..head });
    let limits = &call.cx.society.limits;
    let most = limits[Limit::Variables];
    let answers = call.agent.ask(&query, &query, most.saturating_add(1), call.cx)?;
    call.cx.society.limits.check(Limit::Variables, answers.len())?;
    Ok(answers)
}

fn operators(call: &mut Call, given: Option<Vec<Term>>) -> Result<Vec<Operator>, Fault> {
    let terms = match given {
        Some(terms) => terms,
        None => believed_operators(call)?,
    };
    terms.iter().map(Operator::read).collect()
}

fn believed_operators(call: &mut Call) -> Result<Vec<Term>, Fault> {
    let mut terms = Vec::new();
    // Accept any arity, so that one with a missing argument is reported rather than ignored.
    for predicate in call.agent.beliefs.predicates() {
        if predicate == Predicate::new(Symbol::new("operator"), predicate.arity)
            && predicate.arity > 1
        {
            terms.extend(believed(call, predicate)?);
        }
    }
    if terms.is_empty() {
        return Err(Fault::new("malformed_operator", "the planner has no operators").with_help(
            "add beliefs such as `operator(go(A, B), [at(A), road(A, B)], [at(B)], [at(A)])`",
        ));
    }
    Ok(terms)
}

/// The facts relevant to the operators or the goal, sorted so that plans do not depend on the order
/// in which the beliefs were added.
fn believed_facts(
    call: &mut Call,
    operators: &[Operator],
    goal: &Goal,
) -> Result<Vec<Term>, Fault> {
    let predicates: IndexSet<Predicate, FxBuildHasher> =
        operators.iter().flat_map(Operator::predicates).chain(goal.predicates()).collect();
    let mut facts = Vec::new();
    for predicate in predicates {
        for fact in believed(call, predicate)? {
            facts.push(state_fact(&fact)?);
        }
    }
    facts.sort();
    facts.dedup();
    Ok(facts)
}

fn state_fact(term: &Term) -> Result<Term, Fault> {
    plain_fact(term).filter(Term::is_ground).ok_or_else(|| {
        let message = format!(
            "the planner's state holds `{}`, which is not a fact without variables",
            term.brief()
        );
        Fault::new("malformed_state", message)
    })
}

fn ask_estimate(call: &mut Call, rule: Symbol, state: Term, goal: &Term) -> Result<f64, Fault> {
    let estimate = Term::Variable(VarSlot(0), sym::ANONYMOUS);
    let query = Term::compound(rule, [state.clone(), goal.clone(), estimate.clone()]);
    let answer = call.agent.ask(&query, &estimate, 1, call.cx)?.pop();
    let number = answer.as_ref().and_then(Term::as_number);
    number.filter(|number| *number >= 0.0).map(f64::abs).ok_or_else(|| {
        let given = answer.map_or("no answer".to_owned(), |answer| format!("`{}`", answer.brief()));
        Fault::new(
            "malformed_heuristic",
            format!("the heuristic `{rule}` gave {given} for the state `{}`", state.brief()),
        )
        .with_help(format!("`{rule}(State, Goal, Estimate)` must give a number that is 0 or more"))
    })
}

fn state(call: &mut Call) -> Result<Answer, Fault> {
    let (goal, operators) = (Goal::read(&call.args[0])?, operators(call, None)?);
    let facts = believed_facts(call, &operators, &goal)?;
    call.give(1, Term::list(facts))
}

fn partition(call: &mut Call) -> Result<Answer, Fault> {
    let parts = Goal::read(&call.args[0])?.partition();
    call.give(1, Term::list(parts.iter().map(Goal::to_term)))
}

fn match_goals(call: &mut Call) -> Result<Answer, Fault> {
    let relation = match Goal::read(&call.args[0])?.kinship(&Goal::read(&call.args[1])?) {
        Kinship::Full => "fully_related",
        Kinship::Partial => "partially_related",
        Kinship::None => "not_related",
    };
    call.give(2, Term::atom(relation))
}
