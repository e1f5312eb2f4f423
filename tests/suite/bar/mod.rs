//! The virtual university bar, and the libraries that its waiters are built on.

mod behaviour;
mod invariants;
mod libraries;
mod physics;
mod variants;

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Run, folder_with, tertulia};

/// A finished run of the bar, with its metrics.
struct Day {
    run: Run,
    metrics: BTreeMap<String, serde_json::Value>,
}

impl Day {
    /// Runs the example with settings such as `"waiters=3 customers=20"`. No goal may fail.
    fn new(seed: u64, settings: &str) -> Day {
        Day::of("bar", seed, settings)
    }

    fn of(example: &str, seed: u64, settings: &str) -> Day {
        let (folder, seed) = (folder_with(&[]), seed.to_string());
        let mut args = vec!["run", "--example", example, "--strict", "--metrics", "m.json"];
        args.extend(["--seed", &seed]);
        args.extend(settings.split_whitespace().flat_map(|setting| ["--set", setting]));
        let run = tertulia(folder.path(), &args);
        assert_eq!((run.status, &*run.stderr), (0, ""), "seed {seed}, {settings}");
        let metrics = fs::read_to_string(folder.path().join("m.json")).unwrap();
        Day { run, metrics: serde_json::from_str(&metrics).unwrap() }
    }

    fn metric(&self, name: &str) -> f64 {
        self.metrics[name].as_f64().unwrap_or_else(|| panic!("{name} is not a number"))
    }
}
