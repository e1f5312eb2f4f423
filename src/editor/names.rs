//! Converts between an editor's URIs and paths, and the absolute names of sources.

use std::path::Path;

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::platform::{files, settings};
use crate::source::{self, path};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Where the built-in libraries are copied, since an editor can show only a file.
fn copies() -> String {
    let folder = settings::cache_folder().join(concat!("stdlib-", env!("CARGO_PKG_VERSION")));
    path::normal(&folder.to_string_lossy())
}

/// The file that shows a source.
pub(crate) fn path_of(name: &str) -> String {
    if !name.starts_with(source::STDLIB) {
        return path::absolute(name);
    }
    let copy = path::join(&copies(), path::file_name(name));
    let text = source::read(name).ok().flatten().unwrap_or_default();
    if source::read(&copy).ok().flatten().as_ref() != Some(&text) {
        let written = files::create_folder(Path::new(path::folder_of(&copy)))
            .and_then(|()| files::replace(Path::new(&copy), &[&text]));
        written.unwrap_or_else(|error| tracing::warn!("warning: cannot write `{copy}`: {error}"));
    }
    copy
}

pub(crate) fn name_of_path(given: &str) -> String {
    let name = path::absolute(given);
    match path::folder_of(&name) == copies() {
        true => path::join(source::STDLIB, path::file_name(&name)),
        false => name,
    }
}

pub(super) fn name_of(uri: &Uri) -> String {
    let Some(rest) = uri.0.strip_prefix("file:") else {
        // A text that was never saved is a file with nothing around it.
        return format!("/unsaved/{}.asl", utf8_percent_encode(&uri.0, NON_ALPHANUMERIC));
    };
    let decoded = percent_decode_str(rest).decode_utf8_lossy();
    let local = decoded.strip_prefix("//localhost").or(decoded.strip_prefix("//"));
    let local = local.filter(|it| it.starts_with('/')).unwrap_or(&decoded);
    let has_drive = cfg!(windows) && local.get(2..3) == Some(":");
    name_of_path(&local[usize::from(has_drive)..])
}

pub(super) fn uri_of(name: &str) -> Uri {
    let path = path_of(name);
    let slash = if path.starts_with('/') { "" } else { "/" };
    Uri(format!("file://{slash}{}", utf8_percent_encode(&path, ESCAPED)))
}
