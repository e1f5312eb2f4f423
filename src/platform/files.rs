//! The file system.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub(crate) use super::replace::{check_replaceable, destination, replace};
use super::sandbox::{readable, writable};

pub(crate) fn exists(path: impl AsRef<Path>) -> bool {
    readable(path.as_ref()).is_ok_and(Path::exists)
}

pub(crate) fn is_file(path: impl AsRef<Path>) -> bool {
    readable(path.as_ref()).is_ok_and(Path::is_file)
}

pub(crate) fn is_folder(path: impl AsRef<Path>) -> bool {
    readable(path.as_ref()).is_ok_and(Path::is_dir)
}

pub(crate) fn is_link(path: impl AsRef<Path>) -> bool {
    readable(path.as_ref()).is_ok_and(Path::is_symlink)
}

/// The empty path if the working directory is gone.
pub(crate) fn working_directory() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

/// The absolute path, without resolving symbolic links.
pub(crate) fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    std::path::absolute(path)
}

/// The absolute path of an existing file, with symbolic links resolved.
pub(crate) fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::canonicalize(readable(path.as_ref())?)
}

/// The paths in a folder, in no fixed order; none if it cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    readable(folder)
        .and_then(Path::read_dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

pub(crate) fn open(path: &Path) -> io::Result<impl Read + use<>> {
    File::open(readable(path)?)
}

/// The bytes of a file. If there are more than `most`, the error is [`ErrorKind::FileTooLarge`].
pub(crate) fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = File::open(readable(path)?)?;
    let size = file.metadata()?.len();
    if size > most {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe or a device does not report its size.
    match file.take(most.saturating_add(1)).read_to_end(&mut bytes)? as u64 {
        read if read > most => Err(ErrorKind::FileTooLarge.into()),
        _ => Ok(bytes),
    }
}

/// Makes the folder, and those above it that are missing.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(writable(path)?)
}

/// A new folder inside `parent`, which is removed with its contents when the value is dropped.
pub(crate) fn scratch_folder(parent: &Path) -> io::Result<tempfile::TempDir> {
    create_folder(parent)?;
    tempfile::tempdir_in(writable(parent)?)
}

/// A [`scratch_folder`] among the system's temporary files.
#[cfg(feature = "tools")]
pub(crate) fn temporary_folder() -> io::Result<tempfile::TempDir> {
    scratch_folder(&std::env::temp_dir())
}

/// Writes a scratch file. A user's file is written with [`replace`].
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(writable(path)?, bytes)
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(writable(path)?)
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(writable(from)?, writable(to)?)
}

/// Removes a folder if it is empty.
pub(crate) fn prune(folder: &Path) {
    let _ = writable(folder).and_then(fs::remove_dir);
}

#[cfg(not(windows))]
fn open_alone(options: &mut fs::OpenOptions, path: &Path) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    Ok(match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => None,
        // Some cluster file systems have no locks.
        Ok(()) | Err(fs::TryLockError::Error(_)) => Some(file),
    })
}

/// A lock on Windows would keep readers out too, so the file is opened without sharing writes.
#[cfg(windows)]
fn open_alone(options: &mut fs::OpenOptions, path: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    match options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        file => file.map(Some),
    }
}

/// A file that one process at a time appends to, and that any may read.
pub(crate) struct LockedFile(File);

impl LockedFile {
    /// Opens or creates the file. `None` if someone else holds its lock.
    pub(crate) fn open(path: &Path) -> io::Result<Option<LockedFile>> {
        // Windows cannot truncate a file that was opened for appending.
        let mut options = File::options();
        options.create(true).read(true).write(true).truncate(false);
        let Some(mut file) = open_alone(&mut options, writable(path)?)? else { return Ok(None) };
        file.seek(SeekFrom::End(0))?;
        Ok(Some(LockedFile(file)))
    }

    pub(crate) fn truncate(&self, length: u64) -> io::Result<()> {
        self.0.set_len(length)?;
        (&self.0).seek(SeekFrom::End(0)).map(drop)
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    /// Waits until what was appended would survive a power cut.
    pub(crate) fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}

impl Write for LockedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
