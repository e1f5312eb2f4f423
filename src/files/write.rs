//! Writing a file so that a failure leaves the old one whole.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;

pub(crate) fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()))
}

/// A file beside `path` that can be moved over it, and where `path` really leads.
fn draft_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let draft = builder.tempfile_in(folder.unwrap_or(Path::new(".")));
    // The error would name the draft, which the user has never heard of.
    Ok((draft.map_err(|error| error.kind())?, target))
}

pub(crate) fn check_replaceable(path: &Path) -> Result<(), Diagnostic> {
    draft_for(path).map(drop).map_err(|error| cannot_write(path, error))
}

/// Makes the file hold these parts, one after another.
pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<(), Diagnostic> {
    let write = || {
        let (mut draft, target) = draft_for(path)?;
        if let Ok(old) = fs::metadata(&target) {
            // Some file systems have no permissions, which is no reason not to write.
            let _ = draft.as_file().set_permissions(old.permissions());
        }
        parts.iter().try_for_each(|part| draft.as_file_mut().write_all(part))?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| cannot_write(path, error))
}
