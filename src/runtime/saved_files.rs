//! What agents save during one run of a batch. The other runs must not see it, so it is kept in
//! memory, and written when the batch is over.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Simulation;
use crate::diagnostic::Diagnostic;
use crate::source::replace;

/// Texts by their paths from the working directory.
pub(crate) type SavedFiles = BTreeMap<String, String>;

impl Simulation {
    /// From now on a saved file exists only for this run. The exception is a run whose world is
    /// another program, which may read the file.
    pub(crate) fn withhold_saved_files(&mut self) {
        let society = &mut self.state.society;
        // The runs of a project share the texts that they have read.
        Arc::make_mut(&mut society.files);
        if society.world.as_ref().is_none_or(|world| world.check_storable().is_ok()) {
            society.withheld_files = Some(Arc::default());
        }
    }

    pub(crate) fn take_saved_files(&mut self) -> SavedFiles {
        let files = self.state.society.withheld_files();
        files.map(|mut files| std::mem::take(&mut *files)).unwrap_or_default()
    }
}

pub(crate) fn write_saved_files(files: SavedFiles) -> Result<(), Diagnostic> {
    files.iter().try_for_each(|(name, text)| replace(Path::new(name), &[text.as_bytes()]))
}
