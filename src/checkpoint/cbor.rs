//! Serde values to CBOR, and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Checked;

/// Appends a value to `bytes`.
pub(crate) fn write(value: &impl Serialize, bytes: &mut Vec<u8>) -> Checked {
    let written = value.serialize(&mut minicbor_serde::Serializer::new(bytes));
    written.map_err(|error| error.to_string())
}

/// The value at the start of `bytes`, and the bytes after it. The reader has no limit on nesting,
/// so a type that is read from a file must not be recursive.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Checked<(T, &[u8])> {
    let mut reader = minicbor_serde::Deserializer::new(bytes);
    let value = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
    Ok((value, &bytes[reader.decoder().position()..]))
}
