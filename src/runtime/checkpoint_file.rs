//! Checkpoint files, and the guard that keeps any output from replacing a source.

use std::io::Read;
use std::path::Path;

use super::{RunState, Simulation};
use crate::checkpoint::{self, MAGIC};
use crate::diagnostic::Diagnostic;
use crate::platform::files;
use crate::project::Extensions;
use crate::source::{cannot_write, check_replaceable, replace};

/// Fails if writing to `path` would overwrite a source file of this or another program.
pub(crate) fn check_not_a_source(state: &RunState, path: &Path) -> Result<(), Diagnostic> {
    let Ok(target) = files::canonical(path) else { return Ok(()) };
    let sources = state.society.files.given_out();
    if sources.iter().any(|file| files::canonical(&*file.name).is_ok_and(|it| it == target)) {
        return Err(cannot_write(path, "it is one of the program's own files"));
    }
    match target.extension().and_then(|it| it.to_str()) {
        Some("asl" | "mas2j" | "jcm" | "toml") => {
            Err(cannot_write(path, "that would replace a source file"))
        }
        _ => Ok(()),
    }
}

/// Checks, before a long run, that a checkpoint can be written to `path`.
pub(crate) fn check_savable(state: &RunState, path: &Path) -> Result<(), Diagnostic> {
    state.society.world.iter().try_for_each(|world| world.check_storable())?;
    if state.nodes.is_some() {
        let error = Diagnostic::error("a node of a society cannot be saved");
        return Err(error.note("the rest of the society would not be in the checkpoint"));
    }
    check_not_a_source(state, path)?;
    check_replaceable(path)
}

/// Writes a checkpoint. On failure, any existing file is left intact.
pub(super) fn save(state: &RunState, path: &Path) -> Result<(), Diagnostic> {
    check_savable(state, path)?;
    state.society.files.gather_named_sources();
    let stored = state.export().map_err(|cause| cannot_write(path, cause))?;
    replace(path, &[&checkpoint::write(&stored)])
}

/// Opens a checkpoint, ready for its next round.
pub(super) fn resume(path: &Path, extensions: &Extensions) -> Result<Simulation, Diagnostic> {
    let state = files::open(path)
        .map_err(|error| format!("cannot be read: {error}"))
        .and_then(|mut file| checkpoint::read(&mut file))
        .and_then(|stored| RunState::import(&stored, extensions).map_err(checkpoint::unusable));
    let refusal = |problem| Diagnostic::error(format!("`{}` {problem}", path.display()));
    state.map(Simulation::from_state).map_err(refusal)
}

pub(crate) fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    files::is_file(path)
        && files::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MAGIC
}
