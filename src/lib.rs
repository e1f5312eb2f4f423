//! Tertulia: an AgentSpeak interpreter with social decision making built in.

// One module a layer. A layer uses only those above it.
mod diagnostic;

mod term;

mod random;

mod files;

mod syntax;

mod program;

pub mod madem;

pub mod environment;

mod project;

mod worlds;

pub use diagnostic::Diagnostic;
pub use project::Project;
pub use random::Random;
pub use term::{Symbol, Term};
