//! Under the sandbox, keeping the code under test from replacing the tests and the assertions, or
//! from cutting them short.
//!
//! That code may be in the same agent as the tests. What tells the two apart is the file that a
//! plan was written in.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::is_test;
use crate::agent::{Action, AgentId, Call, Registry};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Answer, Fault};
use crate::plan::Seal;
use crate::platform::{files, sandbox};
use crate::program::Program;
use crate::runtime::Simulation;
use crate::source::{Files, STDLIB, TEST_LIBRARIES, path};
use crate::term::{Term, TriggerKind};

/// Works out which files and goals belong to the tests, and removes the tests of other files.
/// `None` outside the sandbox. `helpers` are trusted like the program's own file.
pub(super) fn seal_for(
    program: &mut Program,
    sources: &Files,
    helpers: &[PathBuf],
) -> Result<Option<Arc<Seal>>, Diagnostic> {
    if !sandbox::is_active() {
        return Ok(None);
    }
    let file_of = |plan: &Term| plan.place().map(|place| place.span().file);
    let is_a_test =
        |plan: &Term| plan.as_plan().and_then(|it| it.label).is_some_and(|it| is_test(&it));
    let mut trusted =
        BTreeSet::from_iter(program.plans.iter().filter(|it| is_a_test(it)).filter_map(file_of));
    if trusted.is_empty() {
        return Ok(None);
    }
    let own = program.origin.as_ref().map(|origin| origin.file.clone());
    if !helpers.is_empty() || own.as_ref().is_some_and(|own| trusted.contains(own)) {
        let helpers = Vec::from_iter(helpers.iter().filter_map(|it| files::canonical(it).ok()));
        let read = sources.given_out().into_iter().map(|file| file.name);
        let is_helper =
            |name: &Arc<str>| files::canonical(&**name).is_ok_and(|it| helpers.contains(&it));
        trusted = read.filter(is_helper).chain(own).collect();
    }
    trusted.extend(TEST_LIBRARIES.map(|name| path::join(STDLIB, name).into()));
    let mut seal = Seal { files: trusted, goals: BTreeSet::new() };
    program.plans.retain(|plan| seal.trusts(plan.place()) || !is_a_test(plan));

    let trigger = |plan: &Term| {
        let parts = plan.as_plan()?;
        parts.trigger.as_trigger().map(|(kind, goal)| (kind, goal.clone()))
    };
    let (own, others): (Vec<&Term>, Vec<&Term>) =
        program.plans.iter().partition(|it| seal.trusts(it.place()));
    for (_, goal) in
        own.into_iter().filter_map(trigger).filter(|(kind, _)| *kind == TriggerKind::Goal)
    {
        // The name of a function is a call wherever it is written, even as a goal.
        if let Some(function) = program.functions.iter().find(|it| Some(it.name) == goal.functor())
        {
            return Err(Diagnostic::error(format!(
                "the function `{}` has the name of a goal of the tests",
                function.name
            )));
        }
        seal.goals.extend(goal.predicate());
    }
    let is_ignored = |plan: &&Term| {
        trigger(plan).is_some_and(|(kind, goal)| seal.covers(kind, goal.predicate()))
    };
    let ignored =
        others.into_iter().filter(is_ignored).map(|plan| sources.quote(ignored(plan.place())));
    let ignored = Vec::from_iter(ignored.take(20));
    program.warnings.extend(ignored);
    Ok(Some(Arc::new(seal)))
}

fn ignored(place: Option<Place>) -> Diagnostic {
    Diagnostic::warning("this plan is for a goal of the tests, so `--sandbox` ignores it").at(place)
}

/// Applies the seal to the tester, and has the actions that end goals look at who calls them.
pub(super) fn protect(simulation: &mut Simulation, tester: AgentId, seal: Arc<Seal>) {
    simulation.with_agent(tester, &mut drop, |agent, _| agent.library_mut().seal(seal));
    let actions: &mut Registry = Arc::make_mut(&mut simulation.state.society.actions);
    for action in crate::actions::registry().all() {
        if action.name.starts_with(".drop_")
            || [".succeed_goal", ".fail_goal", ".done"].contains(&action.name)
        {
            actions.add(Action { run: guarded, ..action.clone() });
        }
    }
}

fn guarded(call: &mut Call) -> Result<Answer, Fault> {
    let run = crate::actions::registry().get(call.name).map(|action| action.run);
    let answer = run.map_or(Ok(Answer::No), |run| run(call));
    call.report_tampering();
    answer
}
