//! The checkpoint format: bytes to plain stored types, and back. See `docs/checkpoints.md`.
//!
//! This layer uses no other, so a change to a live type cannot change the format. Each live type
//! converts itself to and from its stored type by implementing [`Stored`].

pub(crate) mod cbor;
mod header;
mod stored;
mod v1;
pub(crate) mod v2;

use std::io::Read;

pub(crate) use header::MAGIC;
pub(crate) use stored::{Exporter, Identity, Importer, Stored, stored_enum, stored_struct};

/// The version that this build writes. It reads every earlier one too.
pub(crate) const VERSION: u32 = 2;

/// A value, or a clause that says what is wrong with the stored state.
pub(crate) type Checked<T = ()> = Result<T, String>;

pub(crate) fn ensure(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

/// A row of a table, where `what` names one row.
fn row<'a, T>(table: &'a [T], index: u32, what: &str) -> Checked<&'a T> {
    table.get(index as usize).ok_or_else(|| missing(what, index))
}

#[cold]
fn missing(what: &str, index: u32) -> String {
    format!("there is no {what} number {index}")
}

/// The bytes of a checkpoint file.
pub(crate) fn write(checkpoint: &v2::Checkpoint) -> Vec<u8> {
    let mut file = vec![0; header::LENGTH];
    cbor::write(checkpoint, &mut file).expect("plain data can be written to memory");
    header::fill(&mut file);
    file
}

/// Reads a file of any version. An error is the end of a sentence about the file.
pub(crate) fn read(file: &mut dyn Read) -> Result<v2::Checkpoint, String> {
    let (version, state) = header::read(file)?;
    decode(version, &state).map_err(unusable)
}

/// Decodes the state that follows a header.
pub(crate) fn decode(version: u32, state: &[u8]) -> Checked<v2::Checkpoint> {
    if version == 1 { v1::read(state) } else { v2::read(state) }
}

/// Ends a sentence about a file whose state has this problem.
pub(crate) fn unusable(problem: String) -> String {
    format!("holds a state that cannot be resumed: {problem}")
}
