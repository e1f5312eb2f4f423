//! The user's environment variables and folders.

use std::path::PathBuf;

/// The value of an environment variable, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn home() -> Option<PathBuf> {
    std::env::home_dir()
}

/// Where Tertulia keeps what it can make again. The path is absolute.
pub(crate) fn cache_folder() -> PathBuf {
    let named = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")).map(PathBuf::from);
    let caches = named.unwrap_or_else(|| home().unwrap_or_default().join(".cache"));
    super::files::working_directory().join(caches).join("tertulia")
}
