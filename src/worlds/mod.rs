//! The built-in worlds. They use nothing but the crate's public interface.

mod grid;
mod playground;
mod process;
mod semantic;

use crate::environment::WorldKind;

pub(crate) fn built_in() -> Vec<WorldKind> {
    vec![
        WorldKind::new::<grid::Grid>("grid"),
        WorldKind::new::<semantic::Semantic>("ontology"),
        WorldKind::new::<playground::Playground>("playground"),
        WorldKind::external::<process::Process>("process"),
    ]
}
