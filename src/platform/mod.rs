//! The operating system: files, clocks, memory readings, threads and child processes.
//!
//! No other layer of the library may use these directly; `clippy.toml` lists what is forbidden.
//! Only the shells around it, the command line and the viewer, do their own input and output.

#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this layer wraps what the others must not use"
)]

mod cgroup;
pub(crate) mod clock;
pub(crate) mod files;
pub(crate) mod memory;
#[cfg_attr(fuzzing, path = "scripted.rs")]
pub(crate) mod process;
pub(crate) mod queue;
mod replace;
pub(crate) mod sandbox;
pub(crate) mod settings;
pub(crate) mod threads;
