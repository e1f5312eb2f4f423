//! Paths as text with forward slashes, the same on disk and among the bundled files.

use crate::diagnostic::Diagnostic;

pub(crate) const BACKSLASH_HELP: &str = "write paths with `/`, or between single quotes";

/// The error for a path in which a backslash began an escape, as in TOML's `"agents\bob.asl"`.
pub(crate) fn stray_escape(path: &str) -> Option<Diagnostic> {
    let escaped = |character: char| match character {
        '\u{8}' => "\\b".to_owned(),
        '\u{c}' => "\\f".to_owned(),
        '\u{1b}' => "\\e".to_owned(),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    let escape = escaped(path.chars().find(|it| it.is_control())?);
    let written: String = path.chars().map(escaped).collect();
    let message =
        format!("the backslash in `{written}` starts an escape: `{escape}` is a control character");
    Some(Diagnostic::error(message).help(BACKSLASH_HELP))
}

/// The path with forward slashes and no needless `.`, `..` or doubled slash.
pub(crate) fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = match path.as_bytes() {
        [b'\\' | b'/', b'\\' | b'/', ..] if cfg!(windows) => "//",
        [b'\\' | b'/', ..] => "/",
        _ => "",
    };
    format!("{root}{}", parts.join("/"))
}

/// `name` resolved against `folder`. The empty folder is the working directory.
pub(crate) fn join(folder: &str, name: &str) -> String {
    let absolute = matches!(name.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    if folder.is_empty() || absolute || super::storage::is_bundled(name) {
        normal(name)
    } else {
        normal(&format!("{}/{name}", folder.trim_end_matches('/')))
    }
}

/// The absolute form of a path relative to the working directory.
pub(crate) fn absolute(path: &str) -> String {
    join(&crate::platform::files::working_directory().to_string_lossy(), path)
}

/// `path` relative to `folder`. Both arguments are relative to the working directory.
pub(crate) fn relative(folder: &str, path: &str) -> String {
    let [from, to] = [folder, path].map(absolute);
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to;
    }
    let up = from.split('/').skip(shared).filter(|part| !part.is_empty()).map(|_| "..");
    up.chain(to.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

pub(crate) fn folder_of(path: &str) -> &str {
    match path.rfind(['/', '\\']) {
        Some(at) => &path[..at.max(1)],
        None => "",
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The file's name without its extension, and the extension in lower case.
pub(crate) fn stem_and_extension(path: &str) -> (&str, String) {
    let name = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem, extension.to_lowercase())
}
