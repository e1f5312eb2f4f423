//! Agents that need the JaCaMo files that they include. Most only have them from a template.

use super::agent_types::{AgentType, AgentTypes};
use super::outline::{Name, Usage, Use};
use crate::diagnostic::Diagnostic;

/// The operations of workspaces and of an organisation's artifacts.
const OPERATIONS: &str = "makeArtifact lookupArtifact lookupArtifactByType disposeArtifact \
    linkArtifacts focus focusWhenAvailable stopFocus createWorkspace joinWorkspace \
    joinRemoteWorkspace quitWorkspace createGroup createScheme removeScheme addScheme adoptRole \
    leaveRole commitMission leaveMission goalAchieved resetGoal setArgumentValue";

/// What they make an agent believe, and the rules and goals that the included files define.
const SUPPLIED: &str = "focused focusing joined joinedWsp obligation permission prohibition \
    oblFulfilled oblUnfulfilled goalState goalArgument commitment play formationStatus scheme \
    schemes group specification role_mission role_cardinality mission_goal focus_env_art \
    join_workspace initial_roles";

/// One warning for the project, at the include of the first agent that shows a need for JaCaMo.
pub(super) fn check(types: &AgentTypes, has_world: bool) -> Option<Diagnostic> {
    let starts = |agent_type: &AgentType| {
        agent_type.programs.iter().any(|program| !program.goals.is_empty())
            || agent_type.groups.iter().any(|group| !group.goals.is_empty())
            || agent_type.outline.belief_plans.open
            || !agent_type.outline.belief_plans.known.is_empty()
    };
    let is_inert = !has_world && !types.all.iter().any(starts);
    types.all.iter().find_map(|agent_type| {
        let include = agent_type.programs.iter().find_map(|it| it.omitted_include.as_ref())?;
        let outline = &agent_type.outline;
        let reason = match outline.uses.iter().find(|it| !has_world && needs_jacamo(types, it)) {
            Some(Use { term, place, .. }) => {
                let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
                format!("the agent needs JaCaMo for `{}`{place}", term.brief())
            }
            None if is_inert && !outline.goal_plans.known.is_empty() => {
                "without an organisation, nothing gives this agent a goal".to_owned()
            }
            None => return None,
        };
        Some(include.clone().note(reason))
    })
}

fn needs_jacamo(types: &AgentTypes, it: &Use) -> bool {
    let Some(name) = Name::of(&it.term) else { return false };
    let is_among = |names: &str| names.split(' ').any(|it| it == name.functor.as_str());
    let is_own = || {
        types.outlines().any(|outline| {
            outline.beliefs.known.contains(&name)
                || outline.goal_plans.known.contains(&name)
                || outline.messages.iter().any(|sent| Name::of(&sent.content) == Some(name))
        })
    };
    match it.usage {
        Usage::WorldAction => is_among(OPERATIONS),
        Usage::Goal | Usage::Query | Usage::Reaction => is_among(SUPPLIED) && !is_own(),
        _ => false,
    }
}
