//! Writing whole files, with errors that name them.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::platform::files;

pub(crate) fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()))
}

pub(crate) fn check_replaceable(path: &Path) -> Result<(), Diagnostic> {
    files::check_replaceable(path).map_err(|error| cannot_write(path, error))
}

/// Replaces the file's contents with these parts. On failure the old file is left intact.
pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<(), Diagnostic> {
    files::replace(path, parts).map_err(|error| cannot_write(path, error))
}
