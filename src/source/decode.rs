//! Bytes to text, whichever editor saved them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use compact_enc_det::{DetectHints, detect_encoding};
use encoding_rs::{Encoding, UTF_8};

/// Documents that users take for text. They are named in the error, and some would decode.
const SIGNATURES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "a zip archive, such as a .xlsx, .docx or .jar file"),
    (b"\xD0\xCF\x11\xE0", "an Office document"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich text document"),
    (b"\x1F\x8B", "a gzip archive"),
];

/// The text of the file `name` with LF line ends, or else what kind of file this is.
pub(super) fn decode(name: &str, bytes: Vec<u8>) -> Result<String, &'static str> {
    as_saved(name, &bytes).map(|(text, _)| tidy(text))
}

/// The text with its own line ends, and its encoding.
pub(super) fn as_saved(
    name: &str,
    bytes: &[u8],
) -> Result<(String, &'static Encoding), &'static str> {
    const NOT_TEXT: &str = "a binary file, or in an encoding that is damaged or unknown";
    if let Some((_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(kind);
    }
    let (text, encoding, is_damaged) = encoding_of(bytes).ok_or(NOT_TEXT)?.decode(bytes);
    if is_damaged || text.contains('\0') {
        return Err(NOT_TEXT);
    }
    // Only UTF-8 and UTF-16 are certain; a few bytes can be read in many legacy encodings.
    // An editor reads the same file after every edit.
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let is_first = || WARNED.lock().is_ok_and(|mut names| names.insert(name.to_owned()));
    if encoding.output_encoding() != UTF_8 && is_first() {
        tracing::warn!(
            "warning: `{name}` is not UTF-8, and was read as {}; if its text comes out wrong, \
             save it as UTF-8",
            encoding.name()
        );
    }
    Ok((text.into_owned(), encoding))
}

fn encoding_of(bytes: &[u8]) -> Option<&'static Encoding> {
    // The detector samples only the start of a file, so it must not get to doubt valid UTF-8.
    if str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) {
        return Some(UTF_8);
    }
    // The address is never used as one: `.com` makes Western encodings win a close call.
    let hints = DetectHints { url_hint: "http://example.com/", ..DetectHints::default() };
    Encoding::for_label_no_replacement(detect_encoding(bytes, hints).mime_name.as_bytes())
}

/// Drops byte-order marks and the end-of-file mark of DOS, and makes every line end LF.
pub(super) fn tidy(mut text: String) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    text.truncate(text.trim_end_matches('\u{1a}').len());
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    text
}
