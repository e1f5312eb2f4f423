//! Atomic file replacement: a failure leaves the old file intact.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::sandbox::writable;

/// The path with symbolic links resolved, even if there is no such file yet.
pub(crate) fn destination(path: &Path) -> PathBuf {
    let new = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(new).unwrap_or_else(|| path.to_owned())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn fill(mut draft: &File, target: &Path, parts: &[&[u8]]) -> io::Result<()> {
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions.
        let _ = draft.set_permissions(old.permissions());
    }
    parts.iter().try_for_each(|part| draft.write_all(part))?;
    draft.sync_all()
}

/// A temporary file that has no name until it is complete, so that a kill leaves nothing behind.
/// `None` if the system does not support that.
#[cfg(target_os = "linux")]
fn unnamed_draft(target: &Path, parts: &[&[u8]]) -> Option<io::Result<TempPath>> {
    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
    use std::os::{fd::AsRawFd, unix::fs::OpenOptionsExt};

    let (folder, flags) = (folder_of(target), OFlag::O_TMPFILE.bits());
    let draft = File::options().write(true).custom_flags(flags).open(folder).ok()?;
    if let Err(error) = fill(&draft, target, parts) {
        return Some(Err(error));
    }
    let handle = format!("/proc/self/fd/{}", draft.as_raw_fd());
    let link = |name: &Path| {
        Ok(nix::unistd::linkat(AT_FDCWD, &*handle, AT_FDCWD, name, AtFlags::AT_SYMLINK_FOLLOW)?)
    };
    Some(Ok(Builder::new().make_in(folder, link).ok()?.into_temp_path()))
}

fn check_target(target: &Path) -> io::Result<()> {
    if target.exists() {
        if !target.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        // Renaming a temporary file would bypass the protection of a read-only file.
        File::options().append(true).open(target)?;
    }
    Ok(())
}

/// A file beside `target` that holds the parts, and can be moved over it.
fn draft_for(target: &Path, parts: &[&[u8]]) -> io::Result<TempPath> {
    check_target(target)?;
    #[cfg(target_os = "linux")]
    if let Some(draft) = unnamed_draft(target, parts) {
        return draft;
    }
    let draft = Builder::new().make_in(folder_of(target), |name| File::create_new(name))?;
    fill(draft.as_file(), target, parts).map(|()| draft.into_temp_path())
}

pub(crate) fn check_replaceable(path: &Path) -> io::Result<()> {
    let target = destination(writable(path)?);
    check_target(&target)?;
    // A trial file with a name could be seen by another run that lists the folder.
    tempfile::tempfile_in(folder_of(&target)).map(drop)
}

/// Replaces the file's contents with these parts.
pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let target = destination(writable(path)?);
    Ok(draft_for(&target, parts)?.persist(&target)?)
}
