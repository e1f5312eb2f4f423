//! Uniform path-based access to the disk and to the folders built into the binary.

use std::io::{self, ErrorKind};
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::path;
use crate::platform::{files, sandbox};

pub(super) const EXAMPLES: &str = "<agents>";
pub(crate) const STDLIB: &str = "<stdlib>";

static BUNDLES: [(&str, Dir); 2] = [
    (EXAMPLES, include_dir!("$CARGO_MANIFEST_DIR/agents")),
    (STDLIB, include_dir!("$CARGO_MANIFEST_DIR/stdlib")),
];

/// The maximum size of a source file, in bytes.
pub(crate) const DEFAULT_SIZE_LIMIT: usize = 1_000_000_000;

fn bundled(path: &str) -> Option<(&'static Dir<'static>, &str)> {
    let (root, rest) = path.split_once('/').unwrap_or((path, ""));
    BUNDLES.iter().find(|(name, _)| *name == root).map(|(_, bundle)| (bundle, rest))
}

pub(super) fn is_bundled(path: &str) -> bool {
    bundled(path).is_some()
}

fn on_disk(path: &str) -> &Path {
    Path::new(if path.is_empty() { "." } else { path })
}

/// Fails if the sandbox keeps this path from being read.
pub(crate) fn check_readable(path: &str) -> io::Result<()> {
    if is_bundled(path) || !sandbox::is_active() {
        return Ok(());
    }
    sandbox::readable(on_disk(path)).map(drop)
}

pub(crate) fn is_folder(path: &str) -> bool {
    match bundled(path) {
        Some((bundle, rest)) => rest.is_empty() || bundle.get_dir(rest).is_some(),
        None => files::is_folder(on_disk(path)),
    }
}

/// The names in a folder, sorted; none if it cannot be read.
pub(crate) fn list(folder: &str) -> Vec<String> {
    let name = |entry: &Path| path::file_name(&entry.to_string_lossy()).to_owned();
    let mut names: Vec<String> = match bundled(folder) {
        Some((bundle, rest)) => {
            let inner = if rest.is_empty() { Some(bundle) } else { bundle.get_dir(rest) };
            inner.into_iter().flat_map(Dir::entries).map(|entry| name(entry.path())).collect()
        }
        None => files::entries(on_disk(folder)).map(|entry| name(&entry)).collect(),
    };
    names.sort();
    names
}

/// The file's bytes, or `None` if there is no such file.
pub(crate) fn read(path: &str) -> io::Result<Option<Vec<u8>>> {
    read_at_most(path, DEFAULT_SIZE_LIMIT as u64)
}

pub(super) fn too_big(most: u64) -> io::Error {
    io::Error::other(format!("it is over the limit `source_size` of {most} bytes"))
}

pub(super) fn read_at_most(path: &str, most: u64) -> io::Result<Option<Vec<u8>>> {
    if let Some((bundle, rest)) = bundled(path) {
        return Ok(bundle.get_file(rest).map(|file| file.contents().to_vec()));
    }
    match files::read(on_disk(path), most) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(_) if is_folder(path) => Ok(None),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(too_big(most)),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
        Err(error) if files::exists(on_disk(path)) => Err(error),
        Err(_) => Ok(None),
    }
}
