//! Starting tests in a run that something other than `tertulia test` drives.

use std::sync::Arc;

use super::run::unfinished;
use super::{Test, protection, search_for_tests, take_tests};
use crate::agent::AgentId;
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::plan::Seal;
use crate::project::{Project, ResolvedProject};
use crate::runtime::{Ending, Programs, RunState, Simulation, load_programs};
use crate::term::{TriggerKind, sym};

/// A test, and the agent and tag of its intention.
pub(crate) struct StartedTest {
    test: Test,
    agent: AgentId,
    tag: usize,
}

impl StartedTest {
    pub(crate) fn is_running(&self, state: &RunState) -> bool {
        state.agent(self.agent).is_some_and(|agent| agent.tagged(self.tag).is_some())
    }

    /// The problem, if the test is still running when its run is over.
    pub(crate) fn unfinished(
        &self,
        state: &RunState,
        ending: Option<&Ending>,
    ) -> Option<Diagnostic> {
        let intention = state.agent(self.agent)?.tagged(self.tag)?;
        Some(unfinished(&self.test, Some(intention), ending, state.round))
    }
}

/// Gives each test an intention, tagged with its position.
pub(super) fn post_tests(simulation: &mut Simulation, tester: AgentId, tests: &[Test]) {
    simulation.with_agent(tester, &mut drop, |agent, cx| {
        for (number, test) in tests.iter().enumerate() {
            agent.post(TriggerKind::Goal, test.goal.clone().or_source(sym::SELF), test.place);
            let intention = agent.promote_event(agent.events.len() - 1, cx);
            intention.into_iter().for_each(|name| agent.tag(name, number));
        }
    });
}

/// A project ready to start, with the tests of each agent that has some.
type Loaded = (ResolvedProject, Programs, Vec<(AgentId, Vec<Test>, Option<Arc<Seal>>)>);

fn load(project: &Project) -> Result<Loaded, Vec<Diagnostic>> {
    let mut setup = project.resolve()?;
    search_for_tests(Arc::make_mut(&mut setup.files));
    let (mut programs, mut testers) = (load_programs(&setup)?, Vec::new());
    for (source, program) in &mut programs {
        let program = Arc::make_mut(program);
        let seal = protection::seal_for(program, &setup.files, &[]).map_err(|it| vec![it])?;
        let tests = take_tests(program).map_err(|it| vec![setup.files.quote(it)])?;
        let mut first = 0_usize;
        for group in setup.agents.iter().filter(|_| !tests.is_empty()) {
            let ids = first..first.saturating_add(group.count);
            first = ids.end;
            if group.source.as_ref() == Some(source) {
                testers.extend(ids.map(|id| (AgentId::new(id), tests.clone(), seal.clone())));
            }
        }
    }
    Ok((setup, programs, testers))
}

/// Whether the project loads, and one of its agents has a test.
pub(crate) fn has_tests(project: &Project) -> bool {
    load(project).is_ok_and(|(_, _, testers)| !testers.is_empty())
}

/// The project's run, with the tests of all its agents started as `tertulia test` starts them.
pub(crate) fn start_with_tests(
    project: &Project,
    seed: u64,
) -> Result<(Simulation, Vec<StartedTest>), Vec<Diagnostic>> {
    let (setup, programs, testers) = load(project)?;
    let mut simulation = Simulation::start(setup, programs, seed).map_err(|error| vec![error])?;
    let mut started = Vec::new();
    for (agent, tests, seal) in testers {
        seal.into_iter().for_each(|seal| protection::protect(&mut simulation, agent, seal));
        post_tests(&mut simulation, agent, &tests);
        started.extend(tests.into_iter().zip(0..).map(|(test, tag)| StartedTest {
            test,
            agent,
            tag,
        }));
    }
    Ok((simulation, started))
}
