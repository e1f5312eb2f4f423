//! Group decisions and their settings.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::agent::{Action, Call, ResultTarget, Wait};
use crate::logic::{Answer, Fault, Limit};
use crate::madem::{
    Favours, OpenDecision, Options, Settings, Space, assignments_of, combinations, cost_view,
    not_one_of,
};
use crate::term::{Symbol, Term, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".madem_decide",
        &["(Allocations, Targets, Views, Winner[, Report])"],
        4..=5,
        "Asks the targets what each allocation is worth from each view, and waits for the group's choice. \
         `Allocations` is a list, `subsets(Items, Budget)` or `matchings(Tasks, Agents)`.",
        decide,
    )
    .body_only(),
    Action::new(
        ".madem_launch",
        &["(Allocations, Targets, Views, Id)"],
        4..=4,
        "Starts a decision and goes on. The event `+madem_result(Id, Winner, Report)` follows. \
         A free `Id` is given a number.",
        launch,
    )
    .body_only(),
    Action::new(
        ".madem_allocations",
        &["(Task, Slots, Allocations)"],
        3..=3,
        "Gives every way to fill a task's slots, each written `slot(Name, List)` or `slot(Name, class(Class))`.",
        allocations,
    ),
    Action::new(
        ".set_weights",
        &["(utility, Weights)", "(personal, Weights)", "(personal, Attitude)"],
        2..=2,
        "Sets how much each view, or each bidder, weighs in this agent's decisions.",
        set_weights,
    ),
    Action::new(".get_weights", &["(Kind, Weights)"], 2..=2, "Gives the `utility` or `personal` weights as they were set.", get_weights),
    Action::new(
        ".set_welfare",
        &["(Welfare)"],
        1..=1,
        "Decides by `utilitarian`, `egalitarian`, `elitist`, `nash` or `leximin` welfare, or by `rule(Name)`.",
        |call| set(call, (0, "Welfare"), Settings::set_welfare),
    ),
    Action::new(
        ".set_selection",
        &["(Selection)"],
        1..=1,
        "Chooses among the views by their `weighted` welfare, or by a `probabilistic` draw.",
        |call| set(call, (0, "Selection"), Settings::set_selection),
    ),
    Action::new(".set_bid_timeout", &["(Ms)"], 1..=1, "Sets how long a decision waits for its bids.", |call| {
        set(call, (0, "Ms"), Settings::set_timeout)
    }),
    Action::new(
        ".add_favour",
        &["(to, Agent)", "(from, Agent)"],
        2..=2,
        "Counts a task passed to an agent, or from it, for the `reciprocity` attitude.",
        add_favour,
    ),
    Action::new(
        ".favours",
        &["(Agent, From, To)"],
        3..=3,
        "Gives the favours counted from and to an agent, or for each agent that has any.",
        favours,
    )
    .backtracking(),
];

/// A position among an action's arguments, and its name in the manual.
type Argument = (usize, &'static str);

const ALLOCATIONS: Argument = (0, "Allocations");
const TARGETS: Argument = (1, "Targets");
const VIEWS: Argument = (2, "Views");
const SLOTS: Argument = (1, "Slots");
const WEIGHTS: Argument = (1, "Weights");

/// The error for a bad argument. `problem` completes a sentence about the argument.
#[cold]
fn bad(call: &Call, (index, name): Argument, problem: impl std::fmt::Display) -> Fault {
    Fault::wrong_arguments(format!("argument {} of `{}` ({name}) {problem}", index + 1, call.name))
}

#[cold]
fn not_a(call: &Call, argument: Argument, wanted: &str) -> Fault {
    bad(call, argument, format!("must be {wanted}, not `{}`", call.args[argument.0].brief()))
}

/// The argument with its sets and maps copied by value. It must be ground.
fn ground(call: &Call, argument: Argument) -> Result<Term, Fault> {
    let term = &call.args[argument.0];
    if term.is_ground() {
        Ok(call.agent.freeze(term.clone()))
    } else {
        Err(not_a(call, argument, "ground"))
    }
}

fn ground_list(call: &Call, argument: Argument) -> Result<Term, Fault> {
    Some(ground(call, argument)?)
        .filter(Term::is_list)
        .ok_or_else(|| not_a(call, argument, "a list"))
}

fn filled_list(call: &Call, argument: Argument) -> Result<Term, Fault> {
    match ground_list(call, argument)? {
        Term::Nil => Err(bad(call, argument, "must not be empty")),
        list => Ok(list),
    }
}

/// Whether the first argument is the first of two allowed words.
fn is_first_of(call: &Call, name: &'static str, words: [&str; 2]) -> Result<bool, Fault> {
    let found = call.args[0]
        .as_atom()
        .and_then(|word| words.iter().position(|known| *known == word.as_str()));
    found.map(|at| at == 0).ok_or_else(|| bad(call, (0, name), not_one_of(&call.args[0], &words)))
}

/// The name of an agent, which need not exist.
fn agent_name(call: &Call, term: &Term) -> Option<Symbol> {
    let name = match term {
        Term::String(text) => Symbol::new(text),
        _ => term.functor().filter(|_| term.args().is_empty())?,
    };
    Some(if name == sym::SELF { call.agent.name } else { name })
}

/// The distinct names in a list, in order.
fn names(
    call: &Call,
    argument: Argument,
    list: &Term,
    name: impl Fn(&Term) -> Option<Symbol>,
) -> Result<Vec<Symbol>, Fault> {
    let mut names = IndexSet::with_capacity_and_hasher(list.items().count(), FxBuildHasher);
    for item in list.items() {
        names.insert(name(item).ok_or_else(|| {
            bad(call, argument, format!("must hold only names, not `{}`", item.brief()))
        })?);
    }
    Ok(names.into_iter().collect())
}

fn task_and_slot(assignment: &Term) -> Option<(Symbol, Symbol)> {
    match assignment.args() {
        [task, slot, _] if assignment.functor() == Some(sym::ASSIGN) => {
            task.functor().zip(slot.functor())
        }
        _ => None,
    }
}

fn voters(call: &Call, allocations: &[Term]) -> Result<Vec<Symbol>, Fault> {
    let targets = ground(call, TARGETS)?;
    let everybody = || call.cx.society.directory.iter().map(|(_, name)| name).collect();
    match targets.as_atom().map(Symbol::as_str) {
        Some("all") => Ok(everybody()),
        Some("typed") => {
            let slots = allocations.iter().flat_map(assignments_of).filter_map(task_and_slot);
            Ok(call
                .ontology()
                .and_then(|ontology| ontology.typed_targets(slots))
                .unwrap_or_else(everybody))
        }
        _ if targets.is_list() => names(call, TARGETS, &targets, |target| agent_name(call, target)),
        _ => Err(bad(call, TARGETS, not_one_of(&targets, &["all", "typed", "a list of agents"]))),
    }
}

fn options(call: &mut Call) -> Result<Options, Fault> {
    let term = ground(call, ALLOCATIONS)?;
    if term.is_list() {
        return Ok(Options::Listed(filled_list(call, ALLOCATIONS)?.items().cloned().collect()));
    }
    call.cx.society.limits.check(Limit::Allocations, Space::size_of(&term).unwrap_or(0))?;
    let space = Space::read(&term).map_err(|problem| bad(call, ALLOCATIONS, problem))?;
    if let Some(budget) = space.useless_budget() {
        let fault = Fault::wrong_arguments(format!("no item fits in the budget of {budget}"));
        let place = call.place();
        call.agent.warn_once(&fault, "the winner is the empty list", place, call.cx);
    }
    Ok(Options::Described(Arc::new(space)))
}

/// All the views, and those of them that are costs.
fn views(call: &Call) -> Result<(Vec<Symbol>, Vec<Symbol>), Fault> {
    let list = filled_list(call, VIEWS)?;
    let views = names(call, VIEWS, &list, |view| cost_view(view).unwrap_or(view).as_atom())?;
    let costs: Vec<Symbol> = list.items().filter_map(|view| cost_view(view)?.as_atom()).collect();
    match list.items().filter_map(Term::as_atom).find(|view| costs.contains(view)) {
        Some(view) => Err(bad(call, VIEWS, format!("holds both `{view}` and `minimise({view})`"))),
        None => Ok((views, costs)),
    }
}

/// Reads the first three arguments, and fixes the weights.
fn prepare(call: &mut Call) -> Result<OpenDecision, Fault> {
    let options = options(call)?;
    let voters = match &options {
        Options::Listed(allocations) => voters(call, allocations)?,
        Options::Described(space) => voters(call, &space.assignments)?,
    };
    let (views, costs) = views(call)?;
    let mut random = call.agent.random.clone();
    let views = call.agent.madem_settings().select(views, &mut random);
    let views = views.map_err(|problem| bad(call, VIEWS, problem))?;
    call.agent.random = random;
    let (me, id) = (call.agent.name, call.agent.next_decision());
    OpenDecision::new(me, id, options, voters, views, &costs, call.agent.madem_settings())
        .map_err(|error| bad(call, ALLOCATIONS, format!("is too long: {error}")))
}

fn decide(call: &mut Call) -> Result<Answer, Fault> {
    let decision = prepare(call)?;
    let with_report = call.args.len() == 5;
    let pattern =
        if with_report { Term::list(call.args[3..].iter().cloned()) } else { call.args[3].clone() };
    let wait_id = call.wait(Wait::Decision(decision.call.id, pattern), None)?.wait_id;
    call.agent.launch(decision, ResultTarget::Intention { wait_id, with_report }, call.cx);
    Ok(Answer::Yes)
}

fn launch(call: &mut Call) -> Result<Answer, Fault> {
    let given = &call.args[3];
    if !given.is_variable() && !given.is_ground() {
        return Err(not_a(call, (3, "Id"), "a free variable or a ground term"));
    }
    let decision = prepare(call)?;
    let id = if given.is_variable() { f64::from(decision.call.id).into() } else { given.clone() };
    let target = ResultTarget::Event { id: id.clone(), place: call.place() };
    call.agent.launch(decision, target, call.cx);
    call.give(3, id)
}

fn slot(call: &Call, slot: &Term) -> Result<(Term, Vec<Term>), Fault> {
    let is =
        |term: &Term, name: &str| term.functor().is_some_and(|functor| functor.as_str() == name);
    if let ([name, candidates], true) = (slot.args(), is(slot, "slot")) {
        if candidates.is_list() {
            return Ok((name.clone(), candidates.items().cloned().collect()));
        }
        if let ([Term::Atom(class)], true) = (candidates.args(), is(candidates, "class")) {
            let refuse = |why: &str| bad(call, SLOTS, format!("holds `class({class})`, but {why}"));
            let ontology = call.ontology().ok_or_else(|| refuse("the world has no ontology"))?;
            let instances = ontology.instances(*class).map_err(|error| refuse(error.message()))?;
            return Ok((name.clone(), instances.into_iter().map(Term::Atom).collect()));
        }
    }
    Err(bad(
        call,
        SLOTS,
        format!(
            "must hold only `slot(Name, List)` and `slot(Name, class(Class))`, not `{}`",
            slot.brief()
        ),
    ))
}

fn allocations(call: &mut Call) -> Result<Answer, Fault> {
    let task = ground(call, (0, "Task"))?;
    let slots = ground_list(call, SLOTS)?
        .items()
        .map(|item| slot(call, item))
        .collect::<Result<Vec<_>, _>>()?;
    call.cx.society.limits.check(Limit::Allocations, crate::madem::option_set_size(&slots))?;
    let all = combinations(&task, &slots);
    call.give(2, all)
}

fn set(
    call: &mut Call,
    argument: Argument,
    change: fn(&mut Settings, &Term) -> Result<(), String>,
) -> Result<Answer, Fault> {
    let value = ground(call, argument)?;
    change(call.agent.madem_settings(), &value).map_err(|problem| bad(call, argument, problem))?;
    Ok(Answer::Yes)
}

const KINDS: [&str; 2] = ["utility", "personal"];

fn set_weights(call: &mut Call) -> Result<Answer, Fault> {
    match is_first_of(call, "Kind", KINDS)? {
        true => set(call, WEIGHTS, Settings::set_view_weights),
        false => set(call, WEIGHTS, Settings::set_personal_weights),
    }
}

fn get_weights(call: &mut Call) -> Result<Answer, Fault> {
    let weights = match is_first_of(call, "Kind", KINDS)? {
        true => call.agent.madem_settings().utility_term.clone(),
        false => call.agent.madem_settings().personal_term.clone(),
    };
    call.give(1, weights)
}

fn other_agent(call: &Call, index: usize) -> Result<Symbol, Fault> {
    agent_name(call, &call.args[index])
        .ok_or_else(|| not_a(call, (index, "Agent"), "an agent's name"))
}

fn add_favour(call: &mut Call) -> Result<Answer, Fault> {
    let is_to = is_first_of(call, "Direction", ["to", "from"])?;
    let other = other_agent(call, 1)?;
    let Favours { from, to } = call.agent.madem_settings().favours.entry(other).or_default();
    *(if is_to { to } else { from }) += 1;
    Ok(Answer::Yes)
}

fn favours(call: &mut Call) -> Result<Answer, Fault> {
    let row = |agent: Term, Favours { from, to }| {
        Term::list([agent, (from as f64).into(), (to as f64).into()])
    };
    let candidates = if call.args[0].is_variable() {
        Term::list(
            call.agent
                .madem_settings()
                .favours
                .iter()
                .map(|(agent, counts)| row((*agent).into(), *counts)),
        )
    } else {
        let other = other_agent(call, 0)?;
        Term::list([row(call.args[0].clone(), call.agent.madem_settings().favours_with(other))])
    };
    Ok(Answer::OneOf { pattern: Term::list(call.args.iter().cloned()), candidates })
}
