//! Questions about an agent's neighbours, in a space or a network, and changes to its links.

use smallvec::SmallVec;

use super::arguments::Outcome;
use super::filter::{Filter, check_size};
use crate::agent::{Action, AgentId, Call, Effect, Society};
use crate::environment::network::Network;
use crate::environment::space::Point;
use crate::environment::spatial::{Neighbour, Neighbours, Spatial};
use crate::logic::{Answer, Fault};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".near",
        &["(Where, Filter, Name)"],
        3..=3,
        "Each [neighbour](spaces.md#asking-about-neighbours) that passes the filter, whose variables \
         it binds. `Where` is a radius, `links` or `links(Hops)`.",
        |call| {
            let found = passing(call)?;
            give_each(call, &found)
        },
    )
    .backtracking(),
    Action::new(
        ".pick_near",
        &["(Where, Filter, Name)"],
        3..=3,
        "One of those neighbours, at random; false if there is none.",
        |call| {
            let found = passing(call)?;
            pick(call, &found)
        },
    ),
    Action::new(
        ".nearest",
        &["(Radius, Filter, Name)"],
        3..=3,
        "The nearest of them in a straight line, or one of the nearest at random.",
        nearest,
    ),
    Action::new(".all_near", &["(Where, Filter, Names)"], 3..=3, "The list of their names.", |call| {
        let found = passing(call)?;
        let names = Term::list(found.iter().map(|it| name_of(call.cx.society, it)));
        call.give(2, names)
    }),
    Action::new(".count_near", &["(Where, Filter, Count)"], 3..=3, "How many they are.", |call| {
        let mut count = 0_usize;
        visit(call, |_, _| {
            count += 1;
            Ok(())
        })?;
        call.give(2, count)
    }),
    Action::new(
        ".sum_near",
        &["(Where, Filter, Value, Sum)"],
        4..=4,
        "The sum over them of an expression in the filter's variables. A list of expressions \
         gives a list of sums.",
        |call| total(call, false),
    ),
    Action::new(
        ".mean_near",
        &["(Where, Filter, Value, Mean)"],
        4..=4,
        "The same for the mean; false if there are none.",
        |call| total(call, true),
    ),
    Action::new(".position", &["(X, Y)"], 2..=2, "Where the agent's body is.", |call| {
        let Point { x, y } = position(call)?;
        call.give_each(0, [x.into(), y.into()])
    }),
    Action::new(
        ".cell",
        &["(Name, Value)", "(Name, X, Y, Value)"],
        2..=4,
        "A [value](spaces.md#values-in-cells) of the agent's cell or of another; false off the \
         floor. `bodies` is the number of bodies in it.",
        cell,
    ),
    Action::new(
        ".link",
        &["(Agent)", "(Agent, Other)"],
        1..=2,
        "Links this agent, or `Other`, to an agent in the network.",
        |call| relink(call, true),
    ),
    Action::new(
        ".unlink",
        &["(Agent)", "(Agent, Other)"],
        1..=2,
        "Cuts such a link, if there is one.",
        |call| relink(call, false),
    ),
];

fn space<'t>(call: &Call<'_, 't>) -> Result<&'t dyn Spatial, Fault> {
    let society = call.cx.society;
    society.world.as_ref().and_then(|world| world.space()).ok_or_else(|| {
        Fault::internal_action(format!("`{}` needs a space here, and there is none", call.name))
            .with_help("give the project a `[world]` of the kind `grid` or `continuous`")
    })
}

fn network<'t>(call: &Call<'_, 't>) -> Result<&'t Network, Fault> {
    let society = call.cx.society;
    society.network.as_ref().ok_or_else(|| {
        Fault::internal_action(format!("`{}` needs a network, and there is none", call.name))
            .with_help(
                "give the project a `[network]`; one of the kind `empty` starts with no links",
            )
    })
}

#[cold]
fn bodiless(call: &Call) -> Fault {
    Fault::internal_action(format!("`{}` has no body", call.agent.name))
}

fn position(call: &Call) -> Result<Point, Fault> {
    space(call)?.position(call.agent.name).ok_or_else(|| bodiless(call))
}

fn name_of(society: &Society, neighbour: &Neighbour) -> Term {
    society.directory.name(AgentId(neighbour.id)).map(Term::Atom).unwrap_or_default()
}

/// Finds everybody in the first argument.
fn gather(call: &Call, found: &mut Neighbours) -> Result<(), Fault> {
    let linked = |id: &u32| Neighbour { id: *id, offset: [0.0; 2] };
    let scope = &call.args[0];
    match (scope, scope.functor().map(|name| name.as_str()), scope.args()) {
        (Term::Number(radius), ..) if *radius >= 0.0 => {
            if !space(call)?.near(call.agent.name, *radius, found) {
                return Err(bodiless(call));
            }
        }
        (_, Some("links"), []) => {
            found.extend(network(call)?.neighbours(call.cx.me.0).iter().map(linked))
        }
        (_, Some("links"), [Term::Number(hops)]) if *hops >= 0.0 => {
            found.extend(network(call)?.within(call.cx.me.0, *hops as u32).iter().map(linked));
        }
        _ => return Err(call.wrong(0, "a radius from 0 up, `links` or `links(Hops)`")),
    }
    Ok(())
}

fn filter<'a>(call: &'a Call) -> Result<Filter<'a>, Fault> {
    Filter::new(&call.args[1], call.cx.society, call.args[0].as_number().is_some())
}

/// Shows `see` each neighbour that passes, with the filter's variables bound for it.
#[inline(always)]
fn visit<'a>(
    call: &'a Call,
    mut see: impl FnMut(Neighbour, &Filter<'a>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut found, mut filter) = (Neighbours::new(), filter(call)?);
    gather(call, &mut found)?;
    for &neighbour in &found {
        if filter.admits(neighbour)? {
            see(neighbour, &filter)?;
        }
    }
    Ok(())
}

fn passing(call: &Call) -> Result<Vec<Neighbour>, Fault> {
    let mut found = Vec::new();
    visit(call, |neighbour, _| {
        found.push(neighbour);
        Ok(())
    })?;
    Ok(found)
}

/// One answer for each of these neighbours, which have passed the filter.
fn give_each(call: &mut Call, found: &[Neighbour]) -> Outcome {
    let society = call.cx.society;
    if call.args[1].is_ground() {
        return match found {
            [only] => call.give(2, name_of(society, only)),
            _ => call.one_of(2, found.iter().map(|it| name_of(society, it))),
        };
    }
    let variables = call.args[1].variables().map(|(slot, name)| Term::Variable(slot, name));
    let (variables, mut filter) = (Term::list(variables), filter(call)?);
    let mut answers = Vec::new();
    for neighbour in found {
        filter.admits(*neighbour)?;
        answers.push(Term::cons(name_of(society, neighbour), filter.instance(&variables)));
    }
    let pattern = Term::cons(call.args[2].clone(), variables);
    Ok(Answer::OneOf { pattern, candidates: Term::list(answers) })
}

fn pick(call: &mut Call, found: &[Neighbour]) -> Outcome {
    if found.is_empty() {
        return Ok(Answer::No);
    }
    let index = call.agent.random.below(found.len());
    give_each(call, &found[index..=index])
}

fn nearest(call: &mut Call) -> Outcome {
    call.number(0)?;
    let squared = |Neighbour { offset: [x, y], .. }: &Neighbour| x * x + y * y;
    let mut found = passing(call)?;
    let least = found.iter().map(squared).fold(f64::INFINITY, f64::min);
    found.retain(|it| squared(it) == least);
    pick(call, &found)
}

fn total(call: &mut Call, is_mean: bool) -> Outcome {
    let value = &call.args[2];
    check_size(value)?;
    let parts = value.items().chain(Some(value).filter(|it| !it.is_list()));
    let mut sums: SmallVec<[(&Term, f64); 8]> = parts.map(|part| (part, 0.0)).collect();
    let mut count = 0.0;
    visit(call, |_, filter| {
        count += 1.0;
        for (part, sum) in &mut sums {
            *sum += filter.number(part)?;
        }
        Ok(())
    })?;
    if is_mean && count == 0.0 {
        return Ok(Answer::No);
    }
    let divisor = if is_mean { count } else { 1.0 };
    let mut results = sums.iter().map(|(_, sum)| Term::Number(sum / divisor));
    let result = match value.is_list() {
        true => Term::list_with_tail(results, Term::Nil),
        false => results.next().unwrap_or_default(),
    };
    call.give(3, result)
}

fn cell(call: &mut Call) -> Outcome {
    let name = call.args[0].as_atom().ok_or_else(|| call.wrong(0, "the name of a cell value"))?;
    let at = match call.args.len() {
        2 => position(call)?,
        4 => Point::new(call.number(1)?, call.number(2)?),
        _ => return Err(Fault::wrong_arguments("`.cell` takes 2 or 4 arguments")),
    };
    match space(call)?.cell_value(name, at).map_err(Fault::internal_action)? {
        Some(value) => call.give(call.last(), value),
        None => Ok(Answer::No),
    }
}

fn relink(call: &mut Call, is_linked: bool) -> Outcome {
    network(call)?;
    let end = |index: usize| match call.args.get(index) {
        None => Ok(Some(call.cx.me)),
        Some(name) => call.agent_named(name).ok_or_else(|| call.wrong(index, "an agent's name")),
    };
    match (end(0)?, end(1)?) {
        (Some(one), Some(other)) if one != other => {
            call.cx.emit(Effect::Link(one, other, is_linked))
        }
        _ if !is_linked => {}
        (Some(_), Some(_)) => {
            return Err(Fault::internal_action("an agent cannot be linked to itself"));
        }
        (one, _) => return Err(call.wrong(usize::from(one.is_some()), "a living agent")),
    }
    Ok(Answer::Yes)
}
