//! The sandbox, which confines the whole process from the moment that it is entered.
//!
//! Every function of this layer that takes a path or starts a program asks here first. Paths are
//! judged by where they lead, so a link is no way out, and a refusal does not tell whether a file
//! exists.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Serialize};

/// What may be touched. Each path stands for all that is below it too.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub readable: Vec<PathBuf>,
    /// Exceptions to `readable`, which a longer readable path overrides in turn.
    pub hidden: Vec<PathBuf>,
    /// What the user has told the command to write or to resume from.
    pub named: Vec<PathBuf>,
}

static SCOPE: RwLock<Option<Scope>> = RwLock::new(None);

/// The absolute path without links, whether or not it exists. `None` for a broken link.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok().filter(|rest| rest.iter().all(|it| it != ".."))?;
    Some(fs::canonicalize(existing).ok()?.iter().chain(rest).collect())
}

/// The length of the longest of these paths that holds `path`.
fn depth_in(paths: &[PathBuf], path: &Path) -> Option<usize> {
    paths.iter().filter(|it| path.starts_with(it)).map(|it| it.as_os_str().len()).max()
}

impl Scope {
    fn is_in_project(&self, path: &Path) -> bool {
        let depth = depth_in(&self.readable, path);
        depth.is_some() && depth >= depth_in(&self.hidden, path)
    }

    fn is_named(&self, path: &Path) -> bool {
        depth_in(&self.named, path).is_some()
    }
}

/// Enters the sandbox, or changes its scope.
pub(crate) fn enter(mut scope: Scope) {
    for paths in [&mut scope.readable, &mut scope.hidden, &mut scope.named] {
        *paths = paths.iter().filter_map(|path| resolved(path)).collect();
    }
    *SCOPE.write().unwrap_or_else(PoisonError::into_inner) = Some(scope);
}

/// `None` outside the sandbox.
pub(crate) fn scope() -> Option<Scope> {
    SCOPE.read().unwrap_or_else(PoisonError::into_inner).clone()
}

pub(crate) fn is_active() -> bool {
    SCOPE.read().unwrap_or_else(PoisonError::into_inner).is_some()
}

/// Lets the command use a path that its user has named, unless that goes through a link in the
/// project.
pub(crate) fn allow(path: &Path) {
    let Some(scope) = &mut *SCOPE.write().unwrap_or_else(PoisonError::into_inner) else { return };
    let is_planted = |it: &Path| {
        it.is_symlink() && it.parent().and_then(resolved).is_none_or(|it| scope.is_in_project(&it))
    };
    if !path.ancestors().any(is_planted) {
        scope.named.extend(resolved(path));
    }
}

pub(crate) fn refusal(rule: &str) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, format!("`--sandbox` {rule}"))
}

fn check<'a>(
    path: &'a Path,
    rule: &str,
    allows: fn(&Scope, &Path) -> bool,
) -> io::Result<&'a Path> {
    // While fuzzing, nothing exists outside the working directory.
    if cfg!(fuzzing) && (path.has_root() || path.iter().any(|part| part == "..")) {
        return Err(ErrorKind::NotFound.into());
    }
    match &*SCOPE.read().unwrap_or_else(PoisonError::into_inner) {
        Some(scope) if !resolved(path).is_some_and(|it| allows(scope, &it)) => Err(refusal(rule)),
        _ => Ok(path),
    }
}

/// The same path, if it may be read.
pub(crate) fn readable(path: &Path) -> io::Result<&Path> {
    check(path, "reads only plain files and folders inside the project", |scope, path| {
        // Reading a pipe or a device might never end.
        let is_plain = || path.metadata().ok().is_none_or(|it| it.is_file() || it.is_dir());
        scope.is_named(path) || scope.is_in_project(path) && is_plain()
    })
}

/// The same path, if it may be written, made or removed.
pub(super) fn writable(path: &Path) -> io::Result<&Path> {
    check(
        path,
        "writes only the files that the command names, and follows no link",
        Scope::is_named,
    )
}

/// Fails if no program may be started and no connection made.
pub(crate) fn check_outside() -> io::Result<()> {
    if is_active() { Err(refusal("starts no program and makes no connection")) } else { Ok(()) }
}
