//! The header that every version shares: a mark, the version, and the state's length and checksum.

use std::io::Read;

use super::VERSION;

pub(crate) const MAGIC: &[u8; 20] = b"tertulia checkpoint\n";
pub(super) const LENGTH: usize = MAGIC.len() + 4 + 8 + 4;

/// Writes the header into the room that was left for it before the state.
pub(super) fn fill(file: &mut [u8]) {
    let (header, state) = file.split_at_mut(LENGTH);
    let length = (state.len() as u64).to_le_bytes();
    let checksum = crc32fast::hash(state).to_le_bytes();
    header.copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum].concat());
}

/// The version and the state, or the end of a sentence that says what is wrong with the file.
pub(super) fn read(file: &mut dyn Read) -> Result<(u32, Vec<u8>), String> {
    let mut take = |most: u64| {
        let mut bytes = Vec::new();
        let read = (&mut *file).take(most).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| format!("cannot be read: {error}"))
    };
    let magic = take(MAGIC.len() as u64)?;
    if magic.is_empty() || !MAGIC.starts_with(&magic) {
        return Err("is not a Tertulia checkpoint".to_owned());
    }
    let truncated = |_| "is truncated: it ends within its header".to_owned();
    let version = u32::from_le_bytes(take(4)?.try_into().map_err(truncated)?);
    if !(1..=VERSION).contains(&version) {
        let age = if version > VERSION { "a newer" } else { "an older" };
        return Err(format!(
            "was saved by {age} Tertulia: it has checkpoint version {version}, and this one reads \
             versions 1 to {VERSION}"
        ));
    }
    let length = u64::from_le_bytes(take(8)?.try_into().map_err(truncated)?);
    let checksum = u32::from_le_bytes(take(4)?.try_into().map_err(truncated)?);
    let state = take(length.saturating_add(1))?;
    if (state.len() as u64) < length {
        return Err(format!("is truncated: it has {} of {length} bytes of state", state.len()));
    }
    if state.len() as u64 > length || crc32fast::hash(&state) != checksum {
        return Err("is damaged: its checksum does not match".to_owned());
    }
    Ok((version, state))
}
