//! One run of a sweep.

use std::collections::BTreeMap;

use super::{Status, Stopping};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::runtime::{Bounds, Ending, Output, Simulation};

/// Loads the program without starting it, and gives its warnings.
pub(super) fn check(project: &Project) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    match crate::check::examine(project, &project.resolve_partly()) {
        (Some(_), found) => Ok(found.into_iter().map(Diagnostic::into_warning).collect()),
        (None, found) => Err(found),
    }
}

pub(super) fn run(
    project: &Project,
    seed: u64,
    stopping: Stopping,
) -> Result<(Status, BTreeMap<String, f64>, u64), Diagnostic> {
    let mut simulation = Simulation::new(project, seed)?;
    simulation.set_threads(1);
    let bounds = Bounds {
        round: stopping.max_cycles.unwrap_or(u64::MAX),
        time: stopping.until.unwrap_or(u64::MAX),
        ..Bounds::NONE
    };
    let mut first_warning = None;
    let ending = simulation.advance(bounds, &mut |output| {
        if let Output::Warning(warning) = output {
            first_warning.get_or_insert(warning);
        }
    });
    let failures = simulation.state.failures;
    let status = match ending {
        Some(Ending::Broken(error)) => return Err(error),
        Some(Ending::Stopped(status)) if status != 0 => {
            return Err(Diagnostic::error(format!("the program stopped with status {status}")));
        }
        Some(_) => Status::Finished,
        None => Status::Stopped,
    };
    match first_warning {
        Some(warning) if stopping.strict && failures > 0 => Err(warning),
        _ => Ok((status, simulation.metrics_until(stopping.until), failures)),
    }
}
