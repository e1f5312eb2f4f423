//! The built-in worlds. Apart from their stored forms and the spaces' interface, they use only what
//! the crate makes public.

mod bar;
mod blocks;
mod bodies;
mod continuous;
mod flat;
mod grid;
mod playground;
mod process;
mod semantic;
mod stacking;

#[cfg(feature = "cli")]
pub(crate) use grid::PERCEPTS as GRID_PERCEPTS;

use crate::environment::WorldKind;
use crate::environment::stored::{self, Named};

pub(crate) fn built_in() -> Vec<WorldKind> {
    vec![
        WorldKind::with_format::<bar::Bar, Named<bar::stored::Bar>>("bar"),
        WorldKind::with_format::<
            stacking::Stacking<blocks::Blocks>,
            Named<stacking::stored::Stacking>,
        >("blocks"),
        WorldKind::with_format::<stacking::Stacking<flat::Flat>, Named<stacking::stored::Stacking>>(
            "flat",
        ),
        WorldKind::spatial::<grid::Grid, grid::stored::Versions>("grid"),
        WorldKind::spatial::<continuous::Continuous, Named<continuous::Saved>>("continuous"),
        WorldKind::with_format::<semantic::Semantic, Named<stored::Ontology>>("ontology"),
        WorldKind::with_format::<playground::Playground, Named<playground::stored::Playground>>(
            "playground",
        ),
        WorldKind::external::<process::Process>("process"),
    ]
}
