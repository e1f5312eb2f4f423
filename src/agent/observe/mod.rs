//! What the debugger, the trace and the profile see of an agent. None of it affects a run.

pub(super) mod profile;
pub(crate) mod trace;
mod variables;
