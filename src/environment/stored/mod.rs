//! How a world's own state goes into a checkpoint.

use serde::Serialize;
use serde::de::DeserializeOwned;

mod bounded;

/// A stored world. Only its kind can make sense of it.
#[derive(Clone)]
pub(crate) struct WorldBytes {
    /// Each kind of world counts its own versions, from 1.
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

/// The world's own type in postcard, as version 1.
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

fn unknown_version(version: u32, latest: u32) -> String {
    format!("it has version {version}, and this Tertulia reads versions 1 to {latest}")
}
