//! How a world's own state goes into a checkpoint.

mod bounded;
mod convert;
mod parts;
#[cfg(test)]
pub(crate) mod schema;
mod term;

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use super::ion::stored::Elements;
pub(crate) use super::ontology::stored::Ontology;
use crate::checkpoint::cbor;
pub(crate) use convert::{Map, Stored, stored};
pub(crate) use parts::{Action, ActionId, Motion, Point, Random, Space};
pub(crate) use term::Term;

/// A stored world. Only its kind can decode it.
#[derive(Clone)]
pub(crate) struct WorldBytes {
    /// Each kind of world numbers its own versions, from 1.
    pub version: u32,
    pub bytes: Vec<u8>,
}

/// A way to store worlds of the type `W`. An error is the end of a sentence.
pub(crate) trait Format<W>: 'static {
    /// Writes the latest version.
    fn store(world: &W) -> Result<WorldBytes, String>;
    /// Reads any version that has been written.
    fn restore(saved: &WorldBytes) -> Result<W, String>;
}

/// The format of an embedder's world: its own type in postcard, as version 1.
pub(super) struct Positional;

impl<W: Serialize + DeserializeOwned> Format<W> for Positional {
    fn store(world: &W) -> Result<WorldBytes, String> {
        let bytes = postcard::to_stdvec(world).map_err(|error| error.to_string())?;
        Ok(WorldBytes { version: 1, bytes })
    }

    fn restore(saved: &WorldBytes) -> Result<W, String> {
        match saved.version {
            1 => bounded::from_bytes(&saved.bytes).map_err(|error| error.to_string()),
            version => Err(unknown_version(version, 1)),
        }
    }
}

/// The format of the built-in worlds: the stored type `S` in CBOR, by field name, as version 2.
///
/// Version 1 is the same type in postcard, by position. So no field or variant of a stored type may
/// be added, moved, renamed or removed. A world that has more to store needs a [`Format`] of its
/// own, which writes new types as version 3 and converts to them from these.
pub(crate) struct Named<S>(PhantomData<S>);

impl<W, S: Stored<W> + Serialize + DeserializeOwned + 'static> Format<W> for Named<S> {
    fn store(world: &W) -> Result<WorldBytes, String> {
        let mut bytes = Vec::new();
        cbor::write(&S::of(world), &mut bytes)?;
        Ok(WorldBytes { version: 2, bytes })
    }

    fn restore(saved: &WorldBytes) -> Result<W, String> {
        let (stored, rest): (S, _) = match saved.version {
            1 => postcard::take_from_bytes(&saved.bytes).map_err(|it| it.to_string())?,
            2 => cbor::read(&saved.bytes)?,
            version => return Err(unknown_version(version, 2)),
        };
        match rest.len() {
            0 => stored.restore(),
            left => Err(format!("{left} bytes are left over")),
        }
    }
}

pub(crate) fn unknown_version(version: u32, latest: u32) -> String {
    format!("it has version {version}, and this Tertulia reads versions 1 to {latest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    type Terms = Named<Term>;

    fn restore(version: u32, bytes: &[u8]) -> Result<crate::Term, String> {
        <Terms as Format<crate::Term>>::restore(&WorldBytes { version, bytes: bytes.to_vec() })
    }

    #[test]
    fn a_term_is_read_from_both_versions() {
        let text = r#"till::~p(-0.5, "año", [a, X | Rest], q[source(bo)], [])[b(1), c]"#;
        let term: crate::Term = text.parse().unwrap();
        for saved in [Positional::store(&term).unwrap(), Terms::store(&term).unwrap()] {
            let restored = restore(saved.version, &saved.bytes).unwrap();
            assert_eq!((&restored, restored.place()), (&term, term.place()));
            for length in 0..saved.bytes.len() {
                assert!(restore(saved.version, &saved.bytes[..length]).is_err(), "{length}");
            }
            let longer = [&saved.bytes[..], &[0, 0]].concat();
            assert_eq!(restore(saved.version, &longer).unwrap_err(), "2 bytes are left over");
        }
    }

    #[test]
    fn a_malformed_term_or_a_later_version_is_refused() {
        let (nil, cons) = (0, 5);
        assert_eq!(restore(1, &[2, nil, cons]).unwrap_err(), "a term lacks some of its parts");
        let two_terms = restore(1, &[2, nil, nil]).unwrap_err();
        assert_eq!(two_terms, "the nodes of a term do not make one term");
        let later = restore(3, &[]).unwrap_err();
        assert_eq!(later, "it has version 3, and this Tertulia reads versions 1 to 2");
    }
}
