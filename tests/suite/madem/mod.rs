//! Group decisions.

mod actions;
mod embedding;
mod end_to_end;
mod equations;
mod examples;
mod libraries;
mod mathematics;
mod protocol;
mod spaces;

use tertulia::{Ending, Output, Project, Simulation};

use crate::support::Run;

/// Runs one agent for each name and source. The command would add the checker's remarks on
/// programs that are odd on purpose, so this goes through the library.
fn society(agents: &[(&str, &str)]) -> Run {
    let mut project = Project::new();
    agents.iter().for_each(|(name, source)| project.add_agent(name, source));
    let (mut stdout, mut stderr) = (String::new(), String::new());
    let ending = Simulation::new(&project, 0).unwrap().run(|output| {
        let stream = if matches!(output, Output::Line(..)) { &mut stdout } else { &mut stderr };
        *stream += &format!("{output}\n");
    });
    Run { stdout, stderr, status: i32::from(ending != Ending::Idle) }
}

/// What the agents print, in a run that must end well and warn of nothing.
#[track_caller]
fn printed(agents: &[(&str, &str)]) -> Vec<String> {
    let run = society(agents);
    assert_eq!((run.status, &*run.stderr), (0, ""), "{}", run.stdout);
    run.said().into_iter().map(str::to_owned).collect()
}
