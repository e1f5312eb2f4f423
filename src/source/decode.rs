//! Bytes to text, whichever editor saved them.

/// Windows-1252 differs from Latin-1 only in the bytes 0x80 to 0x9F.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

const SIGNATURES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "a zip archive, such as a .xlsx, .docx or .jar file"),
    (b"\xD0\xCF\x11\xE0", "an Office document"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich text document"),
    (b"\x1F\x8B", "a gzip archive"),
];

/// The text with LF line ends, or else what kind of file this is.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    if let Some((_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(kind);
    }
    let text = match utf16_order(&bytes) {
        Some(unit) => utf16(&bytes, unit).ok_or("a binary file or damaged UTF-16")?,
        None => String::from_utf8(bytes).unwrap_or_else(|error| western(error.as_bytes())),
    };
    if text.contains('\0') {
        return Err("a binary file");
    }
    Ok(tidy(text))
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

/// Without a mark, UTF-16 shows in the zero half of every ASCII character.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let start = &bytes[..bytes.len().min(4096)];
    let zeros = |from| start.iter().skip(from).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    let mostly = |these: usize, those: usize| these > start.len() / 8 && these > those * 8;
    match bytes {
        [0xFF, 0xFE, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => Some(u16::from_be_bytes),
        _ if mostly(odd, even) => Some(u16::from_le_bytes),
        _ if mostly(even, odd) => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Keeps what is valid UTF-8, since files that passed through two editors mix the encodings.
fn western(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| {
            WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(byte.into())
        }));
    }
    text
}
