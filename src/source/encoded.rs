//! A file that is to be written back as its editor saved it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{SourceFile, decode, missing, not_text, storage};
use crate::diagnostic::Diagnostic;

/// A text with what decoding drops: the encoding, the byte-order mark and the kind of line end.
pub(crate) struct Encoded {
    pub file: SourceFile,
    encoding: &'static Encoding,
    has_mark: bool,
    line_end: &'static str,
}

/// The most common line end of a text.
pub(crate) fn line_end(text: &str) -> &'static str {
    let [both, returns, feeds] = ["\r\n", "\r", "\n"].map(|end| text.matches(end).count());
    let counts = [("\r", returns - both), ("\r\n", both), ("\n", feeds - both)];
    counts.into_iter().max_by_key(|(_, count)| *count).map_or("\n", |(end, _)| end)
}

impl Encoded {
    pub(crate) fn open(name: &str) -> Result<Encoded, Diagnostic> {
        let unreadable = |error| Diagnostic::error(format!("cannot read `{name}`: {error}"));
        let bytes = storage::read(name).map_err(unreadable)?;
        Encoded::new(name, &bytes.ok_or_else(|| missing(name, [&name.to_owned()]))?)
    }

    pub(crate) fn new(name: &str, bytes: &[u8]) -> Result<Encoded, Diagnostic> {
        let (text, encoding) = decode::as_saved(name, bytes).map_err(|it| not_text(name, it))?;
        let (has_mark, line_end) = (Encoding::for_bom(bytes).is_some(), line_end(&text));
        let file = SourceFile { name: name.into(), text: decode::tidy(text).into() };
        Ok(Encoded { file, encoding, has_mark, line_end })
    }

    /// The bytes of another text, saved in the same way.
    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u8>, Diagnostic> {
        let mark = if self.has_mark { "\u{feff}" } else { "" };
        let text = mark.to_owned() + &text.replace('\n', self.line_end);
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        } else if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        match self.encoding.encode(&text) {
            (bytes, used, false) if used == self.encoding => Ok(bytes.into_owned()),
            _ => {
                let (name, encoding) = (&self.file.name, self.encoding.name());
                Err(Diagnostic::error(format!("`{name}` cannot be written back as {encoding}"))
                    .help(format!("save it as {}", UTF_8.name())))
            }
        }
    }
}
