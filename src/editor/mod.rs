//! What an editor asks about AgentSpeak text, answered in the types of the Language Server Protocol.
//!
//! The [`Workspace`] answers from an index of each file's lossless tree, which is quick and works
//! on faulty text. The [`Checker`] runs `check`, which may be slow, and so has a thread of its own.

mod agents;
mod checker;
mod completion;
mod document;
mod fixes;
mod hover;
mod index;
mod names;
mod navigation;
mod outline;
mod recovery;
mod rename;
mod workspace;

pub(crate) use checker::{Checker, Job, Results};
pub(crate) use names::{name_of_path, path_of};
pub(crate) use workspace::Workspace;

/// The answer to a request, or why it is refused.
pub(crate) type Answer<T> = Result<T, String>;
