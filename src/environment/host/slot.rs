//! The world itself within the run's state: cloned for a snapshot, and stored as bytes.

use std::sync::Arc;

use crate::environment::WorldBytes;
use crate::environment::kind::World;

pub(super) enum WorldSlot {
    Live(Box<dyn World>),
    /// Just read from a checkpoint. Only the world's kind can decode the bytes.
    Stored(Arc<WorldBytes>),
}

impl WorldSlot {
    pub(super) fn get(&self) -> Option<&dyn World> {
        match self {
            WorldSlot::Live(world) => Some(&**world),
            WorldSlot::Stored(_) => None,
        }
    }

    pub(super) fn store(&self) -> Result<WorldBytes, String> {
        match self {
            WorldSlot::Live(world) => world.store().ok_or("the world cannot be saved")?,
            WorldSlot::Stored(saved) => Ok(WorldBytes::clone(saved)),
        }
    }
}

impl Clone for WorldSlot {
    fn clone(&self) -> WorldSlot {
        match self {
            WorldSlot::Live(world) => WorldSlot::Live(world.duplicate()),
            WorldSlot::Stored(bytes) => WorldSlot::Stored(Arc::clone(bytes)),
        }
    }
}
