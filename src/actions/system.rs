//! The run and the agents in it.

use crate::agent::{Action, Call, Effect};
use crate::diagnostic::nearest;
use crate::environment::spatial::group_of;
use crate::logic::{Answer, Fault};
use crate::term::{Symbol, Term, TriggerKind, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".print",
        &["(Term, ...)"],
        0..=usize::MAX,
        "Writes the terms as one line. A string is written without its quotes.",
        |call| call.print(call.line_from(0)?, ""),
    ),
    Action::new(
        ".println",
        &["(Term, ...)"],
        0..=usize::MAX,
        "The same as `.print`, but it ends the line even at `.verbose(0)`.",
        |call| call.print(call.line_from(0)?, "\n"),
    ),
    Action::new(
        ".fail",
        &["", "(Annotation, ...)"],
        0..=usize::MAX,
        "Fails the plan. The arguments annotate the failure event.",
        fail,
    ),
    Action::new(
        ".stopMAS",
        &["", "(Ms[, Status])"],
        0..=2,
        "Ends the run. With `Ms`, every agent gets `+jag_shutting_down(Ms)` and that long to \
         finish.",
        stop,
    )
    .body_only(),
    Action::new(
        ".version",
        &["(Version)"],
        1..=1,
        "The version of Tertulia, as a string.",
        |call| call.give(0, Term::string(env!("CARGO_PKG_VERSION"))),
    ),
    Action::new(
        ".perceive",
        &[""],
        0..=0,
        "Does nothing: an agent's percepts are up to date in every round.",
        |_| Ok(Answer::Yes),
    ),
    Action::new(".my_name", &["(Name)"], 1..=1, "The agent's own name.", |call| {
        call.give(0, call.agent.name)
    }),
    Action::new(
        ".my_number",
        &["(Number)"],
        1..=1,
        "The agent's position among all that the run has made, from 1.",
        |call| call.give(0, f64::from(call.cx.me.0) + 1.0),
    ),
    Action::new(".all_names", &["(Names)"], 1..=1, "The sorted names of all agents.", all_names),
    Action::new(
        ".create_agent",
        &["(Name[, \"file\"[, Options]])"],
        1..=3,
        "Makes an agent. A taken name gets a suffix, and a free `Name` is given a new one. \
         `Options` are ignored.",
        create_agent,
    ),
    Action::new(
        ".kill_agent",
        &["(Name[, Ms])"],
        1..=2,
        "Removes an agent; false if there is none. With `Ms`, it first gets \
         `+jag_shutting_down(Ms)` and that long to finish.",
        kill_agent,
    ),
    Action::new(
        ".clone",
        &["(\"name\")"],
        1..=1,
        "Makes a copy of this agent with its beliefs, plans, events and other intentions.",
        clone,
    )
    .body_only(),
    Action::new(
        ".hatch",
        &["", "(Goal)"],
        0..=1,
        "Makes a child with this agent's beliefs and plans, where this agent stands. It starts \
         with the goal, or idle.",
        hatch,
    )
    .body_only(),
    Action::new(
        ".parameter",
        &["(Name, Value)"],
        2..=2,
        "The value of a parameter of the project.",
        parameter,
    )
    .backtracking(),
    Action::new(
        "math.random",
        &["", "(Bound)"],
        1..=2,
        "As a function, a random number from 0 up to 1, or up to `Bound`.",
        random,
    ),
    Action::new(
        "system.time",
        &[""],
        1..=1,
        "As a function, the milliseconds since the run began.",
        |call| call.give(0, (call.cx.now / 1000) as f64),
    ),
];

fn fail(call: &mut Call) -> Result<Answer, Fault> {
    if call.args.is_empty() || !call.is_whole_step() {
        return Ok(Answer::No);
    }
    let message = call
        .args
        .iter()
        .find(|arg| arg.functor() == Some(crate::term::sym::ERROR_MSG) && arg.args().len() == 1);
    let message = message.map_or_else(
        || format!("`{}` was reached", Term::compound(call.name, call.args.to_vec()).brief()),
        |own| own.args()[0].text().into_owned(),
    );
    Err(Fault::internal_action(message).with_annotations(call.args.to_vec()))
}

fn stop(call: &mut Call) -> Result<Answer, Fault> {
    let delay = if call.args.is_empty() { 0 } else { call.delay(0)? };
    let status = if call.args.len() == 2 { call.number(1)? as i32 } else { 0 };
    call.cx.emit(Effect::Stop { delay, status });
    Ok(Answer::Yes)
}

fn all_names(call: &mut Call) -> Result<Answer, Fault> {
    let mut names: Vec<Symbol> = call.cx.society.directory.iter().map(|(_, name)| name).collect();
    names.sort();
    call.give(0, Term::list(names.into_iter().map(Term::Atom)))
}

fn create_agent(call: &mut Call) -> Result<Answer, Fault> {
    let source = match call.args.get(1) {
        None => None,
        Some(file) => {
            let file = file.as_str().ok_or_else(|| call.wrong(1, "a file name in a string"))?;
            let near = call.place().map(|place| place.span().file);
            crate::platform::threads::wait_for_earlier_jobs();
            let files = &call.cx.society.files;
            let found = files.find(file, near.as_deref());
            let found = found.map_err(|error| Fault::internal_action(error.message()))?;
            Some(Term::string(files.name_to_find(&found)))
        }
    };
    let name = match &call.args[0] {
        Term::Variable(..) => {
            let serial = call.agent.next_serial();
            // Use the creator's number in place of its generated name, which would otherwise grow
            // with each generation.
            let name = match call.agent.name.as_str().split_once("_ag_") {
                Some((founder, _)) => format!("{founder}_ag_{serial}_by_{}", call.cx.me.0),
                None => format!("{}_ag_{serial}", call.agent.name),
            };
            call.give(0, Term::string(&*name))?;
            Symbol::new(&name)
        }
        name @ (Term::Atom(_) | Term::String(_)) => Symbol::new(&name.text()),
        _ => return Err(call.wrong(0, "an atom or a string")),
    };
    let place = call.place();
    call.cx.emit(Effect::Create { name, source, place });
    Ok(Answer::Yes)
}

fn kill_agent(call: &mut Call) -> Result<Answer, Fault> {
    call.require_value(1)?;
    let delay = if call.args.len() == 2 { call.delay(1)? } else { 0 };
    let nameless = || call.wrong(0, "an agent's name").into_ia_failed();
    let victim = call.agent_named(&call.args[0]).ok_or_else(nameless)?;
    if let Some(victim) = victim {
        call.cx.emit(Effect::Kill { victim, delay });
    }
    Ok(victim.is_some().into())
}

fn clone(call: &mut Call) -> Result<Answer, Fault> {
    let name = call.args[0].as_str().ok_or_else(|| call.wrong(0, "a string"))?;
    let copy = call.agent.copy_without(call.running.intention);
    let place = call.place();
    call.cx.emit(Effect::Adopt(Symbol::new(name), Box::new(copy), place));
    Ok(Answer::Yes)
}

fn hatch(call: &mut Call) -> Result<Answer, Fault> {
    let (mut child, place) = (call.agent.offspring(), call.place());
    match call.args.first() {
        Some(goal) if !goal.is_literal() => return Err(call.wrong(0, "a goal without its `!`")),
        Some(goal) => {
            child.post(TriggerKind::Goal, goal.clone().into_stored().or_source(sym::SELF), place)
        }
        None => {}
    }
    // No name may come twice, since an agent's random numbers follow from it.
    let (parent, serial) = (call.cx.me.0 + 1, call.agent.next_serial());
    let name = format!("{}_{parent}_{serial}", group_of(call.agent.name.as_str()));
    call.cx.emit(Effect::Hatch(Symbol::new(&name), Box::new(child), place));
    Ok(Answer::Yes)
}

fn parameter(call: &mut Call) -> Result<Answer, Fault> {
    let parameters = &call.cx.society.parameters;
    if call.args[0].is_variable() {
        let pairs =
            parameters.iter().map(|(name, value)| Term::list([Term::atom(&**name), value.clone()]));
        return Ok(Answer::OneOf {
            pattern: Term::list(call.args.to_vec()),
            candidates: Term::list(pairs),
        });
    }
    let name = call.args[0].text();
    let Some(value) = parameters.get(&*name) else {
        let fault = Fault::internal_action(format!("the project has no parameter `{name}`"));
        return Err(match nearest(&name, parameters.keys().map(String::as_str)) {
            Some(near) => fault.with_help(format!("did you mean `{near}`?")),
            None => fault,
        });
    };
    let value = call.bindings.import(value);
    call.give(1, value)
}

fn random(call: &mut Call) -> Result<Answer, Fault> {
    let bound = if call.args.len() == 2 { call.number(0)? } else { 1.0 };
    let value = call.agent.random.unit() * bound;
    call.give(call.args.len() - 1, value)
}
