//! The world itself within the run's state: cloned for a snapshot, and stored as bytes.

use std::sync::Arc;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::environment::kind::World;

pub(super) enum Held {
    Live(Box<dyn World>),
    /// Just read from a checkpoint. Only the world's kind can make sense of the bytes.
    Stored(Arc<[u8]>),
}

impl Held {
    pub(super) fn get(&self) -> Option<&dyn World> {
        match self {
            Held::Live(world) => Some(&**world),
            Held::Stored(_) => None,
        }
    }
}

impl Clone for Held {
    fn clone(&self) -> Held {
        match self {
            Held::Live(world) => Held::Live(world.duplicate()),
            Held::Stored(bytes) => Held::Stored(Arc::clone(bytes)),
        }
    }
}

impl Serialize for Held {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Held::Stored(bytes) => bytes.serialize(serializer),
            Held::Live(world) => {
                let stored = crate::sharing::apart(|| world.store())
                    .ok_or(S::Error::custom("the world cannot be saved"))?;
                stored.map_err(S::Error::custom)?.serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Held {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Held, D::Error> {
        Ok(Held::Stored(Vec::deserialize(deserializer)?.into()))
    }
}
