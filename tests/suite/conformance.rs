//! Programs whose output was recorded from Jason 3.3.2, in `tests/conformance`.
//!
//! A case is `NAME.asl` beside `NAME.out`, or a folder with `main.mas2j` and `expected.out`. Only
//! the lines `[agent] = ...` count, and they are compared agent by agent.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Run, tertulia};

pub struct Case {
    pub folder: PathBuf,
    pub program: String,
    expected: PathBuf,
}

impl Case {
    pub fn run(&self, options: &[&str]) -> Run {
        tertulia(&self.folder, &[&["run", &self.program], options].concat())
    }
}

/// The cases of `core` or `library`, sorted.
pub fn cases(group: &str) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(group);
    let mut paths: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let case = |path: PathBuf| {
        if path.is_dir() {
            return Some(Case {
                expected: path.join("expected.out"),
                folder: path,
                program: "main.mas2j".into(),
            });
        }
        let program = path.file_name()?.to_str().filter(|name| name.ends_with(".asl"))?.to_owned();
        Some(Case { folder: folder.clone(), program, expected: path.with_extension("out") })
    };
    paths.into_iter().filter_map(case).collect()
}

fn by_agent(output: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for (agent, text) in output.lines().filter_map(|line| line.split_once("] ")) {
        if text.starts_with("= ") {
            lines.entry(agent).or_default().push(text.trim_end());
        }
    }
    lines
}

fn agrees_with_jason(group: &str) {
    let cases = cases(group);
    assert!(cases.len() > 50, "the cases of {group} are missing");
    for case in cases {
        let run = case.run(&[]);
        let expected = fs::read_to_string(&case.expected).unwrap();
        assert_eq!(
            by_agent(&run.stdout),
            by_agent(&expected),
            "{:?}\n{}",
            case.expected,
            run.stderr
        );
        assert_eq!(run.status, 0, "{:?}", case.expected);
    }
}

#[test]
fn the_language_agrees_with_jason() {
    agrees_with_jason("core");
}

#[test]
fn the_library_agrees_with_jason() {
    agrees_with_jason("library");
}
