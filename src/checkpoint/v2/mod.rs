//! Version 2: plain types with named fields, in CBOR.
//!
//! The names of fields and variants are the format. An optional field or a variant may be added
//! within the version; any other change needs a new one.

mod agent;
mod check;
mod run;
mod tables;

pub(crate) use agent::*;
pub(crate) use run::*;
pub(crate) use tables::*;

use super::{Checked, cbor, ensure};

/// Declares stored structs. The fields under `optional` are left out of the file while they are
/// empty, 0 or false. An unknown field is refused, because to skip it would lose state.
macro_rules! records {
    ($(
        $(#[$meta:meta])*
        struct $name:ident {
            $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        } $(optional {
            $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*
        })?
    )*) => {$(
        $(#[$meta])*
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $($(
                $(#[$optional_meta])*
                #[serde(default, skip_serializing_if = "super::Optional::is_absent")]
                pub $optional: $optional_type,
            )*)?
        }
    )*};
}
use records;

/// Declares stored enums, whose variants are stored under their names in snake case.
macro_rules! variants {
    ($($(#[$meta:meta])* enum $name:ident $body:tt)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        $(#[$meta])*
        pub(crate) enum $name $body
    )*};
}
use variants;

/// The type of an optional field. It is absent when it has its default value.
trait Optional: Default {
    fn is_absent(&self) -> bool;
}

impl<T> Optional for Vec<T> {
    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

impl<K, V> Optional for std::collections::BTreeMap<K, V> {
    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

impl<T> Optional for Option<T> {
    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

macro_rules! optional_by_default {
    ($($plain:ty),*) => {$(
        impl Optional for $plain {
            fn is_absent(&self) -> bool {
                *self == Self::default()
            }
        }
    )*};
}
optional_by_default!(bool, u32, u64, i64, SleepState);

pub(super) fn read(state: &[u8]) -> Checked<Checkpoint> {
    let (checkpoint, rest) = cbor::read(state).map_err(|cause| match cause.find("unknown ") {
        Some(at) => format!("it may be from a newer Tertulia: {}", &cause[at..]),
        None => cause,
    })?;
    ensure(rest.is_empty(), "it goes on after its end")?;
    Ok(checkpoint)
}
