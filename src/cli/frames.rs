//! JSON messages with a `Content-Length` header, as both `lsp` and `dap` exchange them.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

const HEADER: &str = "content-length:";
const LONGEST_HEADER: u64 = 4096;
/// A greater length is taken for a mistake, so that the server does not wait for the rest.
const LONGEST_BODY: u64 = 1 << 30;

/// The next message, or why it is not JSON. `None` at the end of the input.
///
/// Anything before a header with a length is skipped, so one damaged message loses no others.
pub(super) fn read(input: &mut impl BufRead) -> Option<serde_json::Result<Value>> {
    let (mut length, mut bytes) = (None, Vec::new());
    let length = loop {
        bytes.clear();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut bytes).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        match (line.rsplit_once(HEADER), length) {
            (Some((_, value)), _) => {
                length = value.trim().parse().ok().filter(|it| *it <= LONGEST_BODY);
            }
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    bytes.clear();
    input.take(length).read_to_end(&mut bytes).ok().filter(|read| *read as u64 == length)?;
    Some(serde_json::from_str(&String::from_utf8_lossy(&bytes)))
}

/// Writes to standard output, from any thread. If the editor has gone, the input ends too.
pub(super) fn write(message: &impl Serialize) {
    let Ok(body) = serde_json::to_string(message) else { return };
    let mut output = io::stdout().lock();
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())
        .and_then(|()| output.flush());
}
