//! Goals with no plan, beliefs that nothing adds, and MADeM views with no utility.

use std::collections::BTreeSet;

use super::agent_types::{AgentType, AgentTypes};
use super::hint;
use super::outline::{Name, Outline, Usage, Use};
use crate::diagnostic::{Diagnostic, nearest};
use crate::term::{Symbol, Term, sym};

/// The beliefs and signals that the interpreter itself produces.
const BUILT_IN: [&str; 7] = [
    "provider",
    "madem_result",
    "jag_sleeping",
    "jag_awaking",
    "jag_shutting_down",
    "node_left",
    "node_joined",
];

/// `.wait(never)` is the idiom for waiting until the intention is dropped.
const NEVER: [&str; 2] = ["never", "forever"];

/// What reaches agents from outside their own programs.
pub(super) struct Supply<'a> {
    types: &'a AgentTypes<'a>,
    told: BTreeSet<Name>,
    tells_variables: bool,
    /// Whether the program acts on a world, or talks to agents, that the project does not have.
    pub is_partial: bool,
}

impl<'a> Supply<'a> {
    pub(super) fn new(types: &'a AgentTypes<'a>) -> Supply<'a> {
        let messages = || types.outlines().flat_map(|outline| &outline.messages);
        // The answer to a question is a `tell` of what was asked.
        let informative = messages().filter(|message| {
            message
                .performative
                .is_none_or(|kind| ![sym::ACHIEVE, sym::UNACHIEVE, sym::UNTELL].contains(&kind))
        });
        let (told, variables): (Vec<_>, Vec<_>) =
            informative.map(|message| Name::of(&message.content)).partition(Option::is_some);
        let acts = |outline: &Outline| {
            outline
                .uses
                .iter()
                .any(|it| it.usage == Usage::WorldAction && Name::of(&it.term).is_some())
        };
        let is_absent = |name: &Term| {
            *name != sym::SELF.into()
                && !types.all.iter().any(|agent_type| agent_type.has_agent(&name.text()))
        };
        Supply {
            types,
            told: told.into_iter().flatten().collect(),
            tells_variables: !variables.is_empty(),
            is_partial: types.world.is_none() && types.outlines().any(acts)
                || types.is_lone_agent()
                    && messages().any(|message| message.to.as_ref().is_none_or(is_absent)),
        }
    }

    /// Adds events that every agent gets, with one argument or none.
    pub(super) fn with_events(mut self, names: impl Iterator<Item = Symbol>) -> Supply<'a> {
        let forms = |functor| [0, 1].map(|arity| Name { functor, arity, negated: false });
        self.told.extend(names.flat_map(forms));
        self
    }

    /// Whether some agent could have a belief with this name, of any arity.
    pub(super) fn anyone_could_know(&self, functor: Symbol) -> bool {
        let own = self.types.outlines().flat_map(|outline| &outline.beliefs.known);
        self.is_unknowable()
            || self.tells_variables
            || self.types.outlines().any(|outline| outline.beliefs.open)
            || own
                .chain(&self.told)
                .copied()
                .chain(self.percepts(0))
                .any(|it| it.functor == functor)
    }

    fn percepts(&self, arity: usize) -> impl Iterator<Item = Name> + Clone {
        let listed =
            self.types.world.and_then(|world| world.percepts.as_ref()).into_iter().flatten();
        listed.map(move |it| Name {
            functor: it.name,
            arity: it.arity.unwrap_or(arity),
            negated: false,
        })
    }

    fn is_unknowable(&self) -> bool {
        self.types.has_unseen_code || self.types.world.is_some_and(|world| world.percepts.is_none())
    }

    /// Whether an agent of this type could believe this without being told.
    pub(super) fn could_know(&self, agent_type: &AgentType, name: Name) -> bool {
        let outline = &agent_type.outline;
        let is_dynamic =
            outline.beliefs.open || self.tells_variables || self.types.plans_may_arrive(agent_type);
        self.is_unknowable()
            || outline.beliefs.known.contains(&name)
            || outline.test_plans.may_hold(name)
            || BUILT_IN.contains(&name.functor.as_str())
            || self.percepts(name.arity).any(|percept| percept == Name { negated: false, ..name })
            || is_dynamic
                && (self.types.could_circulate(name)
                    || self.types.outlines().any(|other| other.beliefs.known.contains(&name)))
    }

    pub(super) fn belief(&self, agent_type: &AgentType, test: &Use) -> Option<Diagnostic> {
        let name = Name::of(&test.term)
            .filter(|name| name.arity > 0 || !NEVER.contains(&name.functor.as_str()))?;
        // A single file that names a source expects another agent.
        let awaits_partner = self.types.all.len() == 1
            && test
                .term
                .annotations()
                .find(sym::SOURCE, 1)
                .is_some_and(|source| source.args()[0] != sym::SELF.into());
        if self.told.contains(&name) || self.could_know(agent_type, name) {
            return None;
        }
        let own = agent_type.outline.beliefs.known.iter().copied().chain(self.percepts(name.arity));
        let known = own.clone().chain(self.told.iter().copied());
        let is_query = test.usage == Usage::Query;
        if awaits_partner || self.is_partial {
            // The missing part of the project may add it, so report only an obvious typo.
            own.clone().find(|other| hint::is_typo_of(name, *other))?;
        } else if !is_query {
            // A plan for an event that never occurs may be intentional.
            hint::near(name, own)?;
        }
        let warning = Diagnostic::warning(match is_query {
            true => format!("`{name}` is tested, but nothing can add it"),
            false => format!("this plan can never be chosen: nothing can add `{name}`"),
        });
        Some(hint::suggest(warning, name, known))
    }

    pub(super) fn could_achieve(&self, agent_type: &AgentType, name: Name) -> bool {
        let is_somewhere =
            || self.types.outlines().any(|other| other.goal_plans.known.contains(&name));
        self.types.has_unseen_code
            || agent_type.outline.goal_plans.may_hold(name)
            // A failure plan for this exact goal shows that having no plan was expected.
            || agent_type.outline.failure_plans.known.contains(&name)
            || name.functor == sym::KQML_RECEIVED
            || self.types.plans_may_arrive(agent_type)
                && (self.is_partial || is_somewhere() || self.types.could_circulate(name))
    }

    pub(super) fn goal(&self, agent_type: &AgentType, goal: &Use) -> Option<Diagnostic> {
        let name = Name::of(&goal.term).filter(|name| !self.could_achieve(agent_type, *name))?;
        let warning = Diagnostic::warning(format!("no plan for the goal `{name}`"));
        if agent_type.outline.belief_plans.known.contains(&name) {
            let functor = name.functor;
            return Some(warning.help(format!(
                "the plan for `+{functor}` answers a belief; one for a goal starts `+!{functor}`"
            )));
        }
        Some(hint::suggest(warning, name, agent_type.outline.goal_plans.known.iter().copied()))
    }

    /// The views of a decision for which no agent has a `utility` or `pair_utility`.
    pub(super) fn views(&self, call: &Term) -> Vec<Diagnostic> {
        let (Some(".madem_decide" | ".madem_launch"), [_, _, views, ..]) =
            (call.functor().map(Symbol::as_str), call.args())
        else {
            return Vec::new();
        };
        let is_preference = |name: Name| {
            matches!((name.functor.as_str(), name.arity), ("utility", 4) | ("pair_utility", 5))
        };
        let stated = self.types.outlines().flat_map(|outline| {
            outline.belief_terms().chain(outline.messages.iter().map(|message| &message.content))
        });
        let valued: BTreeSet<&Term> = stated
            .filter(|belief| Name::of(belief).is_some_and(is_preference))
            .filter_map(|belief| belief.args().first())
            .collect();
        let is_dynamic =
            self.tells_variables || self.types.outlines().any(|outline| outline.beliefs.open);
        let utility = Name { functor: "utility".into(), arity: 4, negated: false };
        if self.types.has_unseen_code
            || self.is_partial
            || valued.iter().any(|view| !view.is_ground())
            || self.percepts(4).any(is_preference)
            || is_dynamic && self.types.could_circulate(utility)
        {
            return Vec::new();
        }
        let names = views.items().map(|view| crate::madem::cost_view(view).unwrap_or(view));
        let is_native =
            |view: &Term| view.as_atom().is_some_and(|it| self.types.utilities.contains_key(&it));
        let unvalued =
            names.filter(|view| view.is_ground() && !valued.contains(view) && !is_native(view));
        let warning = |view: &Term| {
            let warning = Diagnostic::warning(format!(
                "nobody has a utility for the view `{}`",
                view.brief()
            ));
            match nearest(
                &view.text(),
                valued.iter().filter_map(|view| Some(view.as_atom()?.as_str())),
            ) {
                Some(near) => warning.help(format!("did you mean `{near}`?")),
                None => warning.help(format!(
                    "give the bidders a rule for `utility({}, Asker, Assignment, U)`",
                    view.brief()
                )),
            }
        };
        unvalued.map(warning).collect()
    }
}
