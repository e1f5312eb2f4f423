//! Checkpoints of every built-in world and kind of state, as each version of the format stored them.
//!
//! `checkpoints-1/runs.txt` lists the runs, whose programs are in `checkpoints-1/programs`. Beside
//! each checkpoint is all that resuming it gave, with the build that saved it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{folder_with, tertulia};

const VERSION: u32 = 2;

/// The name of each checkpoint, and the options of the run that saved it.
fn runs() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let lines = include_str!("../../fixtures/checkpoints-1/runs.txt").lines();
    lines.filter(|line| !line.starts_with('#')).map(|line| {
        let mut words = line.split_whitespace();
        (words.next().unwrap(), words.collect())
    })
}

fn fixtures(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/checkpoints-{version}"))
}

fn fixture(version: u32, name: &str) -> PathBuf {
    fixtures(version).join(name).with_extension("bin")
}

fn save(options: &[&str], file: &Path) {
    let saving = ["run", "--save", file.to_str().unwrap()];
    let run = tertulia(&fixtures(1).join("programs"), &[&saving, options].concat());
    assert!(file.exists(), "{options:?}: {run:#?}");
}

/// The output, warnings, figures and exit status of the rest of a run, away from its sources.
fn resume(file: &Path) -> String {
    let folder = folder_with(&[]);
    let args = ["run", "--strict", "--metrics", "metrics.json", "--resume", file.to_str().unwrap()];
    let run = tertulia(folder.path(), &args);
    let metrics = fs::read_to_string(folder.path().join("metrics.json")).unwrap_or_default();
    let (stdout, stderr, status) = (run.stdout, run.stderr, run.status);
    format!("{stdout}--- stderr\n{stderr}--- metrics\n{metrics}--- status {status}\n")
}

fn expected(file: &Path) -> String {
    fs::read_to_string(file.with_extension("out")).unwrap()
}

/// With `UPDATE_FIXTURES=1`, the files that the present version lacks are written first.
#[test]
fn every_stored_checkpoint_goes_on_as_it_did() {
    for (name, options) in runs() {
        let latest = fixture(VERSION, name);
        if std::env::var_os("UPDATE_FIXTURES").is_some() && !latest.exists() {
            fs::create_dir_all(fixtures(VERSION)).unwrap();
            save(&options, &latest);
            fs::write(latest.with_extension("out"), resume(&latest)).unwrap();
        }
        for file in (1..=VERSION).map(|version| fixture(version, name)) {
            assert_eq!(resume(&file), expected(&file), "{file:?}");
        }
    }
}

/// The bundled examples are left out, since their programs may change.
#[test]
fn the_same_runs_saved_today_go_on_in_the_same_way() {
    let folder = folder_with(&[]);
    for (name, options) in runs().filter(|(_, options)| options[0] != "--example") {
        let file = folder.path().join(name);
        save(&options, &file);
        assert_eq!(resume(&file), expected(&fixture(1, name)), "{name}");
    }
}

#[test]
fn every_stored_checkpoint_is_listed() {
    let listed: Vec<_> = runs().map(|(name, _)| name).collect();
    for entry in (1..=VERSION).flat_map(|version| fs::read_dir(fixtures(version)).unwrap()) {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name.strip_suffix(".bin").is_none_or(|name| listed.contains(&name)), "{name}");
    }
}
