//! The files of the page, which are built into the binary.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde_json::json;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/viewer/page");

/// The content security policy of a report, which has no server and may make no requests.
const REPORT_POLICY: &str = "default-src 'none'; script-src data: 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

fn text(name: &str) -> Option<&'static str> {
    PAGE.get_file(name)?.contents_utf8()
}

/// A file's media type and text.
pub(super) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let name = if name.is_empty() { "index.html" } else { name };
    let media = match name.rsplit_once('.')?.1 {
        "html" => "text/html",
        "css" => "text/css",
        _ => "text/javascript",
    };
    Some((media, text(name)?))
}

fn data_address(script: &str) -> String {
    let escaped = |byte: u8| match byte {
        b'%' | b'#' | b'?' | b'<' | ..b' ' | 127.. => format!("%{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    format!("data:text/javascript,{}", script.bytes().map(escaped).collect::<String>())
}

/// The page as one file, with a recording in JSON.
pub(super) fn bundle(recording: &str) -> String {
    // A module at a `data:` address has no folder, so its imports use bare names.
    let module = |file: &include_dir::File<'static>| {
        let name = file.path().to_str().filter(|name| name.ends_with(".js"))?;
        Some((name, data_address(&text(name)?.replace("from \"./", "from \""))))
    };
    let files = PAGE.files().chain(PAGE.dirs().flat_map(Dir::files));
    let imports: BTreeMap<_, _> = files.filter_map(module).collect();
    let imported = |line: &'static str| text(line.strip_prefix("@import \"")?.strip_suffix("\";")?);
    let style = text("style.css").unwrap_or_default().lines();
    let head = format!(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{REPORT_POLICY}\">\n<style>{}</style>",
        style.map(|line| imported(line).unwrap_or(line)).collect::<Vec<_>>().join("\n")
    );
    // With `<` escaped, no text from an agent can close the element that holds the recording.
    let scripts = format!(
        "<script type=\"application/json\" id=\"recording\">{}</script>\n\
         <!-- The plots are drawn by uPlot.\n{}-->\n\
         <script type=\"importmap\">{}</script>\n<script type=\"module\">import \"main.js\";</script>",
        recording.replace('<', "\\u003c"),
        text("uplot/LICENSE").unwrap_or_default(),
        json!({ "imports": imports })
    );
    let page = text("index.html").unwrap_or_default();
    page.replacen(r#"<link rel="stylesheet" href="style.css">"#, &head, 1).replacen(
        r#"<script type="module" src="main.js"></script>"#,
        &scripts,
        1,
    )
}
