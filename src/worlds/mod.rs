//! The built-in worlds. They use nothing but the crate's public interface.

mod bar;
mod blocks;
mod flat;
mod grid;
mod playground;
mod process;
mod semantic;
mod stacking;

use crate::environment::WorldKind;

pub(crate) fn built_in() -> Vec<WorldKind> {
    vec![
        WorldKind::new::<bar::Bar>("bar"),
        WorldKind::new::<stacking::Stacking<blocks::Blocks>>("blocks"),
        WorldKind::new::<stacking::Stacking<flat::Flat>>("flat"),
        WorldKind::new::<grid::Grid>("grid"),
        WorldKind::new::<semantic::Semantic>("ontology"),
        WorldKind::new::<playground::Playground>("playground"),
        WorldKind::external::<process::Process>("process"),
    ]
}
