//! `tertulia._native`: the public Rust API, for the Python package around it.
//!
//! Users call only that package. It holds the defaults and the documentation, and `_native.pyi`
//! has the types of this module.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a shell does its own input and output"
)]

mod callbacks;
mod errors;
mod output;
mod project;
mod simulation;
mod sweep;
mod values;
mod world;

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

// The same allocator as the command's, for the same speed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `tertulia` command, and returns its exit status.
#[pyfunction]
fn command(py: Python, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = tertulia::cli::main_within(launcher, arguments);
        // Rust does this only at the end of its own programs.
        let _ = std::io::stdout().flush();
        status
    })
}

#[pyfunction]
fn duration(text: &str) -> PyResult<f64> {
    Ok(tertulia::duration(text).map_err(errors::error)?.as_secs_f64())
}

#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::callbacks::{Bidder, Call};
    #[pymodule_export]
    use super::project::{Program, Project};
    #[pymodule_export]
    use super::simulation::Simulation;
    #[pymodule_export]
    use super::sweep::{run_job, sweep};
    #[pymodule_export]
    use super::values::{Term, read, term_of, value_of, write};
    #[pymodule_export]
    use super::{command, cores, duration};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
