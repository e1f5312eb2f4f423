//! What a world is built from.

use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::Ontology;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::Files;
use crate::random::Random;
use crate::term::Symbol;

/// A project's settings, seed, agents and files.
pub struct Setup<'a> {
    /// The `[world]` table without its `kind`.
    pub(crate) settings: &'a toml::Table,
    /// Where that table is.
    pub(crate) place: Option<Place>,
    pub(crate) seed: u64,
    pub(crate) agents: &'a [Symbol],
    pub(crate) files: &'a Files,
}

impl Setup<'_> {
    /// The project's `[world]` table, without its `kind`.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        self.settings.clone().try_into().map_err(|cause: toml::de::Error| {
            let cause = cause.to_string();
            let cause = cause.trim().replace('\n', " ").replace("field", "setting");
            Diagnostic::error(format!("in `[world]`: {cause}")).at(self.place)
        })
    }

    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// A stream of random numbers under the run's seed. Each name gives a stream of its own.
    pub fn random(&self, name: &str) -> Random {
        Random::new(self.seed, &format!("world {name}"))
    }

    /// The project's agents, in order.
    pub fn agents(&self) -> &[Symbol] {
        self.agents
    }

    /// The project's folder. A bundled example has none on disk.
    pub fn folder(&self) -> Option<PathBuf> {
        let folder = PathBuf::from(".").join(self.files.base());
        folder.is_dir().then_some(folder)
    }

    /// The text of a file of the project.
    pub fn read(&self, file: &str) -> Result<String, Diagnostic> {
        Ok(self.files.find(file, None)?.text.to_string())
    }

    /// The ontology in a file of the project, with the project's agents among its instances.
    pub fn ontology(&self, file: &str) -> Result<Ontology, Diagnostic> {
        let file = self.files.find(file, None)?;
        Ontology::read(&file, self.agents).map_err(|error| error.quoting(&file.text))
    }
}
