//! One run of a sweep.

use std::collections::BTreeMap;

use super::{RunStatus, Stopping};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::runtime::{Bounds, Driver, Ending, Output, Pause, Simulation};

/// Loads the program without starting it, and returns its warnings.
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
) -> Result<(RunStatus, BTreeMap<String, f64>, u64), Diagnostic> {
    let mut simulation = Simulation::new(project, seed)?;
    simulation.set_threads(1);
    let mut driver = Driver::within(Bounds::up_to(stopping.max_cycles, stopping.until));
    let mut first_warning = None;
    let pause = driver.run(&mut simulation, |output| {
        if let Output::Warning(warning) = output {
            first_warning.get_or_insert(warning);
        }
    });
    let failures = simulation.state.failures;
    let status = match pause {
        Pause::Ended(Ending::Broken(error)) => return Err(error),
        Pause::Ended(Ending::Stopped(status)) if status != 0 => {
            return Err(Diagnostic::error(format!("the program stopped with status {status}")));
        }
        Pause::Ended(_) => RunStatus::Finished,
        Pause::Arrived | Pause::Interrupted => RunStatus::Stopped,
    };
    match first_warning {
        Some(warning) if stopping.strict && failures > 0 => Err(warning),
        _ => Ok((status, simulation.metrics_until(stopping.until), failures)),
    }
}
