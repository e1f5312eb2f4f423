//! What a world is built from.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::Ontology;
use crate::diagnostic::{Diagnostic, Place};
use crate::random::Random;
use crate::source::Files;
use crate::term::Symbol;

/// A project's settings, seed, agents and files.
///
/// An error from building a world is shown at the first setting that it names in backquotes.
pub struct Setup<'a> {
    /// The `[world]` table without its `kind`.
    pub(crate) settings: &'a toml::Table,
    /// The location of that table.
    pub(crate) place: Option<Place>,
    /// The location of each of its keys.
    pub(crate) places: &'a BTreeMap<String, Place>,
    pub(crate) seed: u64,
    pub(crate) agents: &'a [Symbol],
    pub(crate) files: &'a Files,
    /// Whether the project goes in steps.
    pub(crate) has_steps: bool,
    pub(crate) provided: Option<&'a (dyn Any + Send + Sync)>,
}

// Embedders may rely on these, and a provided value is only ever read.
impl std::panic::UnwindSafe for Setup<'_> {}
impl std::panic::RefUnwindSafe for Setup<'_> {}

/// Phrases in serde's errors, and their plain replacements for authors of project files.
const PLAIN_WORDS: [(&str, &str); 11] = [
    ("unknown field", "unknown setting"),
    ("missing field", "missing setting"),
    ("there are no fields", "there are no settings"),
    ("expected u16", "expected a whole number from 0 to 65535"),
    ("expected u32", "expected a whole number from 0 to 4294967295"),
    ("expected u64", "expected a whole number from 0 up"),
    ("expected usize", "expected a whole number from 0 up"),
    ("expected f64", "expected a number"),
    ("expected a sequence", "expected a list"),
    ("expected a map", "expected a table"),
    ("\n", " "),
];

impl Setup<'_> {
    /// Gives an error without a location that of the first setting it names, or else that of the
    /// table.
    pub(super) fn locate(&self, error: Diagnostic) -> Diagnostic {
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let named = quoted.find_map(|path| self.places.get(path.split('.').next()?).copied());
        let place = error.place().or(named).or(self.place);
        self.files.quote(error.at(place))
    }

    /// The project's `[world]` table, without its `kind`.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        self.settings.clone().try_into().map_err(|cause: toml::de::Error| {
            let cause = cause.to_string().trim().to_owned();
            let cause = PLAIN_WORDS.iter().fold(cause, |text, (from, to)| text.replace(from, to));
            Diagnostic::error(format!("in `[world]`: {cause}"))
        })
    }

    /// The value that was given to [`Project::add_world_with`](crate::Project::add_world_with), if
    /// it has this type.
    pub fn provided<T: Any>(&self) -> Option<&T> {
        self.provided?.downcast_ref()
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
        crate::platform::files::is_folder(&folder).then_some(folder)
    }

    /// The text of a file of the project.
    pub fn read(&self, file: &str) -> Result<String, Diagnostic> {
        Ok(self.files.find(file, None)?.text.to_string())
    }

    /// The ontology in a file of the project, with the project's agents among its instances.
    pub fn ontology(&self, file: &str) -> Result<Ontology, Diagnostic> {
        let file = self.files.find(file, None)?;
        Ontology::read(&file, self.files, self.agents).map_err(|error| self.files.quote(error))
    }
}
