//! The agent types in a project, including those created at run time.

use std::sync::Arc;

use super::outline::{Name, Names, Outline};
use crate::diagnostic::Diagnostic;
use crate::environment::Vocabulary;
use crate::program;
use crate::program::Program;
use crate::project::{AgentGroup, ResolvedProject};
use crate::runtime::Programs;
use crate::term::{Symbol, Term, sym};

/// The agents that run one source.
pub(super) struct AgentType<'a> {
    pub groups: Vec<&'a AgentGroup>,
    /// The source, and then what `.include` adds to it.
    pub programs: Vec<&'a Program>,
    pub outline: Outline<'a>,
    /// Whether `.create_agent` creates agents of this type, under any name.
    pub is_created: bool,
}

pub(super) struct AgentTypes<'a> {
    /// The views whose utilities an embedder computes.
    pub utilities: &'a crate::madem::Utilities,
    pub all: Vec<AgentType<'a>>,
    pub world: Option<&'a Vocabulary>,
    /// Whether some code is known only at run time, so that it might do anything.
    pub has_unseen_code: bool,
    /// What any agent asks for. These summaries spare each message a pass over all the others.
    pub asked: Names,
    sends_plans: bool,
    takes_any_term: bool,
}

/// The source arguments that the program passes to `.include` and `.create_agent`.
fn sources(program: &Program) -> impl Iterator<Item = (&Term, &Term)> {
    program.plans.iter().flat_map(|plan| plan.subterms(|_| true)).filter_map(|call| {
        match (call.functor()?.as_str(), call.args()) {
            (".include", [source, ..]) | (".create_agent", [_, source, ..]) => Some((call, source)),
            _ => None,
        }
    })
}

fn is_include(call: &Term) -> bool {
    call.functor().is_some_and(|name| name.as_str() == ".include")
}

/// Loads the files named by `.include` and `.create_agent`, and returns their diagnostics.
pub(super) fn load_later_sources(
    setup: &ResolvedProject,
    programs: &mut Programs,
) -> Vec<Diagnostic> {
    let mut reports = Vec::new();
    let mut pending: Vec<Arc<Program>> = programs.values().cloned().collect();
    while let Some(program) = pending.pop() {
        for (call, source) in sources(&program) {
            let Some(name) = source.as_str().filter(|name| !programs.contains_key(*name)) else {
                continue;
            };
            // A file that is not there yet may be written by the run.
            let near = call.place().map(|place| place.span().file);
            let Ok(file) = setup.files.find(name, near.as_deref()) else {
                continue;
            };
            let loaded =
                Arc::new(program::load_file(&setup.files, &file, None).unwrap_or_else(|errors| {
                    reports.extend(errors);
                    Program::default()
                }));
            reports.extend(loaded.warnings.iter().cloned());
            programs.insert(name.to_owned(), loaded.clone());
            pending.push(loaded);
        }
    }
    reports
}

impl<'a> AgentTypes<'a> {
    pub(super) fn new(
        setup: &'a ResolvedProject,
        programs: &'a Programs,
        world: Option<&'a Vocabulary>,
    ) -> AgentTypes<'a> {
        let mut types = AgentTypes {
            all: Vec::new(),
            world,
            utilities: &setup.extensions.utilities,
            has_unseen_code: setup.has_other_nodes,
            asked: Names::default(),
            sends_plans: false,
            takes_any_term: false,
        };
        for group in &setup.agents {
            let Some(program) = group.source.as_ref().and_then(|source| programs.get(source))
            else {
                types.has_unseen_code = true;
                continue;
            };
            let agent_type = types.type_of(program);
            let seen = agent_type.groups.last().map_or(&[][..], |last| &last.facts);
            let is_new = |facts: &&Arc<[Term]>| !seen.iter().any(|it| Arc::ptr_eq(it, facts));
            agent_type.groups.push(group);
            agent_type.outline.add_beliefs(&group.beliefs);
            group.facts.iter().filter(is_new).for_each(|it| agent_type.outline.add_beliefs(it));
            group.goals.iter().for_each(|goal| agent_type.outline.add_goal(goal, group.place));
        }
        // Both lists grow during the loop.
        let (mut agent_type, mut index) = (0, 0);
        while let Some(current) = types.all.get(agent_type) {
            let Some(&program) = current.programs.get(index) else {
                (agent_type, index) = (agent_type + 1, 0);
                continue;
            };
            types.all[agent_type].outline.add_program(program);
            for (call, source) in sources(program) {
                let Some(named) = source.as_str().and_then(|name| programs.get(name)) else {
                    types.has_unseen_code = true;
                    continue;
                };
                if !is_include(call) {
                    types.type_of(named).is_created = true;
                } else if !types.all[agent_type]
                    .programs
                    .iter()
                    .any(|own| std::ptr::eq(*own, &**named))
                {
                    types.all[agent_type].programs.push(named);
                }
            }
            index += 1;
        }
        types.summarise();
        types
    }

    fn summarise(&mut self) {
        for AgentType { outline, .. } in &self.all {
            self.takes_any_term |= outline.builds_terms
                || outline.calls(".term2string")
                || outline.goal_plans.open
                || outline.belief_plans.open;
            for message in &outline.messages {
                let may_be =
                    |kinds: [Symbol; 2]| message.performative.is_none_or(|it| kinds.contains(&it));
                self.sends_plans |= may_be([sym::TELL_HOW, sym::ASK_HOW]);
                if may_be([sym::ASK_ONE, sym::ASK_ALL]) {
                    self.asked.add(&message.content);
                }
            }
        }
    }

    fn type_of(&mut self, program: &'a Program) -> &mut AgentType<'a> {
        let known =
            self.all.iter().position(|agent_type| std::ptr::eq(agent_type.programs[0], program));
        let index = known.unwrap_or_else(|| {
            let (groups, outline) = Default::default();
            self.all.push(AgentType {
                groups,
                programs: vec![program],
                outline,
                is_created: false,
            });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    pub(super) fn outlines(&self) -> impl Iterator<Item = &Outline<'a>> + Clone {
        self.all.iter().map(|agent_type| &agent_type.outline)
    }

    pub(super) fn is_lone_agent(&self) -> bool {
        match &self.all[..] {
            [only] => !only.is_created && matches!(only.groups[..], [group] if group.count <= 1),
            _ => false,
        }
    }

    pub(super) fn anyone_calls(&self, action: &str) -> bool {
        self.outlines().any(|outline| outline.calls(action))
    }

    /// Whether some variable could be bound to a literal with this name.
    pub(super) fn could_circulate(&self, name: Name) -> bool {
        self.takes_any_term || self.outlines().any(|outline| outline.mentions(name.functor))
    }

    /// Whether plans can be added in a way that the outlines do not show.
    pub(super) fn plans_may_arrive(&self, agent_type: &AgentType) -> bool {
        agent_type.outline.calls(".add_plan") || agent_type.outline.beliefs.open || self.sends_plans
    }
}

impl AgentType<'_> {
    /// Whether a declared agent of this type is called `name`.
    pub(super) fn has_agent(&self, name: &str) -> bool {
        self.groups.iter().any(|group| match name.strip_prefix(&group.name) {
            Some("") => !group.numbered,
            Some(suffix) => {
                suffix.strip_prefix('_').is_some_and(|copy| copy.parse::<usize>().is_ok())
                    || group.numbered && suffix.parse::<usize>().is_ok()
            }
            None => false,
        })
    }

    /// Whether it has its own plans for messages, so that a performative may mean anything.
    pub(super) fn reads_own_mail(&self) -> bool {
        let kqml = Name { functor: sym::KQML_RECEIVED, arity: 4, negated: false };
        self.outline.goal_plans.known.contains(&kqml)
    }
}
