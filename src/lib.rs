//! Tertulia: an AgentSpeak interpreter with social decision making built in.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, unused_imports, reason = "the lower layers also serve the commands")
)]
#![warn(missing_docs)]

// One module a layer. A layer uses only those above it.
mod platform;

mod checkpoint;

mod index;

mod diagnostic;

mod term;

mod random;

mod source;

mod syntax;

mod program;

mod logic;

pub mod madem;

mod planner;

pub mod environment;

mod worlds;

mod plan;

mod agent;

mod actions;

mod project;

mod runtime;

#[cfg(feature = "cli")]
mod debugger;

#[cfg(feature = "cli")]
mod check;

#[cfg(feature = "cli")]
mod experiment;

#[cfg(feature = "cli")]
mod testing;

#[cfg(feature = "viewer")]
mod viewer;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use actions::Invocation;
pub use diagnostic::Diagnostic;
pub use project::Project;
pub use random::Random;
pub use runtime::{Ending, Output, Simulation};
pub use term::{Symbol, Term};

/// The examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/worlds.md")]
#[doc = include_str!("../docs/ion.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
