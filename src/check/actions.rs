//! Actions and functions that do not exist, or are called incorrectly.

use super::agent_types::{AgentType, AgentTypes};
use super::hint;
use super::outline::{Name, Usage, Use};
use crate::agent::Registry;
use crate::diagnostic::{Diagnostic, nearest};
use crate::logic::DISTRIBUTIONS;
use crate::term::{Form, Symbol, sym};

pub(crate) const FUNCTIONS: [&str; 26] = [
    "math.abs",
    "math.acos",
    "math.asin",
    "math.atan",
    "math.average",
    "math.ceil",
    "math.cos",
    "math.e",
    "math.exp",
    "math.floor",
    "math.log",
    "math.max",
    "math.mean",
    "math.median",
    "math.min",
    "math.pi",
    "math.random",
    "math.round",
    "math.sin",
    "math.sqrt",
    "math.std_dev",
    "math.sum",
    "math.tan",
    "system.time",
    ".count",
    ".length",
];

pub(super) fn internal(
    types: &AgentTypes,
    registry: &Registry,
    agent_type: &AgentType,
    call: &Use,
) -> Option<Diagnostic> {
    let name = Name::of(&call.term)?;
    let functor = name.functor;
    let queries = || types.world.into_iter().flat_map(|world| &world.queries);
    if agent_type.outline.functions.contains(&name) || queries().any(|query| query.fits(&call.term))
    {
        return None;
    }
    if let Some(action) = registry.get(functor) {
        return if !action.arity.contains(&name.arity) {
            let message = format!(
                "wrong arity: `{functor}` cannot be called with {}",
                hint::arguments(name.arity)
            );
            Some(Diagnostic::warning(message).help(format!("write {}", action.usage())))
        } else {
            (action.body_only && call.usage == Usage::Condition).then(|| {
                Diagnostic::warning(format!("`{functor}` can only be a step of a plan's body"))
            })
        };
    }
    let of_world = queries().map(|it| Name {
        functor: it.name,
        arity: it.arity.unwrap_or(name.arity),
        negated: false,
    });
    let unknown = Diagnostic::warning(format!("unknown action `{functor}`"));
    Some(if hint::near(name, of_world.clone()).is_some() {
        hint::suggest(unknown, name, of_world)
    } else if let Some(help) = crate::madem::in_place_of_jmadem(functor.as_str()) {
        unknown.help(help)
    } else if functor.as_str().starts_with('.') {
        match registry.nearest(functor.as_str()) {
            Some(near) => unknown.help(format!("did you mean `{near}`?")),
            None => {
                unknown.help("if it is the project's own, in Java, write it as a rule or a plan")
            }
        }
    } else {
        Diagnostic::warning(format!("the action `{functor}` needs Java")).help(
            "write it as a rule or a plan, or let a world answer it: a `process` world can be in any language",
        )
    })
}

pub(super) fn function(agent_type: &AgentType, call: &Use) -> Option<Diagnostic> {
    let name = Name::of(&call.term).filter(|name| !agent_type.outline.functions.contains(name))?;
    let functor = name.functor;
    let fits = match functor.as_str() {
        "math.random" => name.arity <= 1,
        "system.time" => name.arity == 0,
        other => {
            functor == sym::COUNT && name.arity == 1 || DISTRIBUTIONS.contains(&(other, name.arity))
        }
    };
    let registered = agent_type.outline.functions.iter().map(|function| function.functor.as_str());
    let known = FUNCTIONS.into_iter().chain(DISTRIBUTIONS.map(|(name, _)| name)).chain(registered);
    let unknown = Diagnostic::warning(format!("unknown function `{name}`"));
    (!fits).then(|| match nearest(functor.as_str(), known) {
        Some(near) if near == functor.as_str() => Diagnostic::warning(format!(
            "wrong arity: the function `{functor}` cannot take {}",
            hint::arguments(name.arity)
        )),
        Some(near) => unknown.help(format!("did you mean `{near}`?")),
        None => unknown.help(
            "write it as a rule, and name that with `register_function(\"name\", Arity, \"rule\")`",
        ),
    })
}

/// A step with no prefix and no dot goes to the world.
pub(super) fn of_world(
    types: &AgentTypes,
    registry: &Registry,
    agent_type: &AgentType,
    step: &Use,
) -> Option<Diagnostic> {
    let name = Name::of(&step.term).filter(|_| step.term.form() == Some(Form::Literal))?;
    let functor = name.functor;
    let (warning, listed) = match types.world.map(|world| &world.actions) {
        Some(None) => return None,
        Some(Some(listed)) if listed.iter().any(|action| action.fits(&step.term)) => return None,
        Some(Some(listed)) => (
            Diagnostic::warning(format!("unknown action `{name}`: the world does not have it")),
            &listed[..],
        ),
        None => (
            Diagnostic::warning(format!("the action `{name}` needs a world, and there is none")),
            &[][..],
        ),
    };
    let listed = listed.iter().map(|it| Name {
        functor: it.name,
        arity: it.arity.unwrap_or(name.arity),
        negated: false,
    });
    let dotted =
        Symbol::existing(&format!(".{functor}")).filter(|dotted| registry.get(*dotted).is_some());
    Some(if hint::near(name, listed.clone()).is_some() {
        hint::suggest(warning, name, listed)
    } else if let Some(dotted) = dotted {
        warning.help(format!("did you mean `{dotted}`, with a dot?"))
    } else if agent_type.outline.goal_plans.known.contains(&name) {
        warning.help(format!("did you mean the goal `!{functor}`?"))
    } else if agent_type.outline.beliefs.known.contains(&name) {
        warning
            .help(format!("did you mean the test `?{functor}`, or `+{functor}` to add a belief?"))
    } else if types.world.is_none() {
        warning.help("choose a world under `[world]` in tertulia.toml")
    } else {
        warning
    })
}

pub(super) fn stray(belief: &Use) -> Diagnostic {
    Diagnostic::warning(format!("`{}` is outside any plan, so it never runs", belief.term.brief()))
        .help("if it belongs to the plan above, change the `.` before it to `;`")
}
