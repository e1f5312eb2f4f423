//! Tertulia: an AgentSpeak interpreter with social decision making built in.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, unused_imports, reason = "the lower layers also serve the commands")
)]
#![warn(missing_docs)]

// One module per layer. A layer uses only those listed above it.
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

mod java;

mod plan;

mod agent;

mod actions;

mod project;

mod runtime;

#[cfg(feature = "tools")]
mod debugger;

#[cfg(feature = "tools")]
mod check;

#[cfg(feature = "tools")]
mod experiment;

#[cfg(feature = "tools")]
mod testing;

#[cfg(feature = "cli")]
mod explore;

#[cfg(feature = "cli")]
mod format;

#[cfg(feature = "cli")]
mod editor;

#[cfg(feature = "nats")]
mod nats;

#[cfg(feature = "viewer")]
mod viewer;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use actions::Invocation;
pub use diagnostic::{Diagnostic, Location};
pub use platform::queue::InputSource;
pub use project::{Project, duration};
pub use random::Random;
pub use runtime::{Clock, Driver, Ending, Inbox, Input, Output, Pause, Row, Simulation};
pub use term::{Symbol, Term};

/// The checker, the debugger, tests and sweeps, without the command line.
#[cfg(feature = "tools")]
pub mod tools {
    pub use crate::check::{check, check_and_start, check_syntax};
    pub use crate::debugger::{Debugger, Hit, Stop};
    pub use crate::experiment::{Experiment, RunStatus, Sweep, SweepJob, SweepResult, SweepRun};
    pub use crate::testing::{TestOptions, TestReport, TestSuite, TestVerdict};
    #[cfg(feature = "viewer")]
    pub use crate::viewer::report_page;
}

/// The examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/worlds.md")]
#[doc = include_str!("../docs/ion.md")]
#[doc = include_str!("../docs/live.md")]
#[cfg_attr(feature = "tools", doc = include_str!("../docs/embedding.md"))]
struct Manual;
