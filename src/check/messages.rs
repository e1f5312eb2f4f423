//! Messages that have no effect.

use super::agent_types::{AgentType, AgentTypes};
use super::hint;
use super::missing::Supply;
use super::outline::{Message, Name};
use crate::diagnostic::{Diagnostic, nearest};
use crate::term::{Symbol, Term, sym};

pub(crate) const PERFORMATIVES: [Symbol; 10] = [
    sym::TELL,
    sym::UNTELL,
    sym::ACHIEVE,
    sym::UNACHIEVE,
    sym::SIGNAL,
    sym::ASK_ONE,
    sym::ASK_ALL,
    sym::ASK_HOW,
    sym::TELL_HOW,
    sym::UNTELL_HOW,
];

pub(super) fn check(
    types: &AgentTypes,
    supply: &Supply,
    sender: &AgentType,
    message: &Message,
) -> Option<Diagnostic> {
    if types.has_unseen_code {
        return None;
    }
    let receivers = match receivers(types, sender, message.to.as_ref()) {
        Ok(receivers) => receivers,
        Err(name) => return unknown_receiver(types, &name),
    };
    if receivers.is_empty() || receivers.iter().any(|agent_type| agent_type.reads_own_mail()) {
        return None;
    }
    let performative = message.performative?;
    if !PERFORMATIVES.contains(&performative) {
        let known = PERFORMATIVES.map(Symbol::as_str);
        let help = match nearest(performative.as_str(), known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the performatives are: {}", known.join(", ")),
        };
        return Some(
            Diagnostic::warning(format!("unknown performative `{performative}`")).help(help),
        );
    }
    let name = Name::of(&message.content)?;
    let outlines = receivers.iter().map(|agent_type| &agent_type.outline);
    let is_told = || {
        let mut messages = types.outlines().flat_map(|outline| &outline.messages);
        messages.any(|other| {
            other.performative == Some(sym::TELL) && Name::of(&other.content) == Some(name)
        })
    };
    let (problem, known): (_, Vec<&Name>) = match performative.as_str() {
        "achieve" if !receivers.iter().any(|agent_type| supply.could_achieve(agent_type, name)) => {
            (
                format!("no receiver has a plan for the goal `{name}`"),
                outlines.flat_map(|outline| &outline.goal_plans.known).collect(),
            )
        }
        "askOne" | "askAll"
            if !receivers.iter().any(|agent_type| supply.could_know(agent_type, name))
                && !supply.is_partial
                && !is_told() =>
        {
            (
                format!("`{name}` is asked for, but no receiver can believe it"),
                outlines
                    .flat_map(|it| it.beliefs.known.iter().chain(&it.test_plans.known))
                    .collect(),
            )
        }
        "tell" | "signal"
            if !message.is_paired
                && !receivers.iter().any(|agent_type| could_use(types, agent_type, name)) =>
        {
            if receivers
                .iter()
                .any(|agent_type| agent_type.outline.goal_plans.known.contains(&name))
            {
                let warning =
                    Diagnostic::warning(format!("no plan or query uses the message `{name}`"));
                return Some(
                    warning
                        .help("the receiver has a plan for it as a goal: send it with `achieve`"),
                );
            }
            (
                format!("no plan or query uses the message `{name}`"),
                outlines
                    .flat_map(|it| it.belief_plans.known.iter().chain(&it.queries.known))
                    .collect(),
            )
        }
        _ => return None,
    };
    Some(hint::suggest(Diagnostic::warning(problem), name, known.into_iter().copied()))
}

/// The agent types that may receive the message, or the name of a receiver that does not exist.
fn receivers<'a>(
    types: &'a AgentTypes,
    sender: &'a AgentType,
    to: Option<&Term>,
) -> Result<Vec<&'a AgentType<'a>>, String> {
    let Some(to @ (Term::Atom(_) | Term::String(_))) = to else {
        // If there is only one agent, the receiver is outside what is being checked.
        return Ok(if types.is_lone_agent() { Vec::new() } else { types.all.iter().collect() });
    };
    let name = to.text();
    if name == "self" {
        return Ok(vec![sender]);
    }
    let declared: Vec<_> =
        types.all.iter().filter(|agent_type| agent_type.has_agent(&name)).collect();
    if !declared.is_empty() {
        Ok(declared)
    } else if types.anyone_calls(".create_agent")
        || types.anyone_calls(".clone")
        || types.world.is_some()
        || name == "df"
    {
        Ok(Vec::new())
    } else {
        Err(name.into_owned())
    }
}

/// Reported only if a similar name exists, since the files may be part of a larger project.
fn unknown_receiver(types: &AgentTypes, name: &str) -> Option<Diagnostic> {
    let groups = || {
        types.all.iter().flat_map(|agent_type| &agent_type.groups).filter(|group| group.count > 0)
    };
    let near = nearest(name, groups().map(|group| &*group.name))
        .filter(|_| name.len() > 2 && !types.is_lone_agent())?;
    let number = if groups().any(|group| group.name == near && !group.numbered) { "" } else { "1" };
    Some(
        Diagnostic::warning(format!("there is no agent called `{name}`"))
            .help(format!("did you mean `{near}{number}`?")),
    )
}

fn could_use(types: &AgentTypes, receiver: &AgentType, name: Name) -> bool {
    let outline = &receiver.outline;
    let is_used_elsewhere = || {
        types
            .outlines()
            .any(|it| it.belief_plans.known.contains(&name) || it.queries.known.contains(&name))
    };
    outline.belief_plans.may_hold(name)
        || outline.queries.known.contains(&name)
        || matches!(name.functor.as_str(), "utility" | "pair_utility" | "select__option")
        || outline.mentions(name.functor)
        || types.asked.open
        || types.asked.known.contains(&name)
        || (outline.queries.open || types.plans_may_arrive(receiver))
            && (types.could_circulate(name) || is_used_elsewhere())
}
