//! Checkpoints of every built-in world and kind of wait, as each version of the format stored them.

use std::fs;
use std::path::Path;

use crate::support::{folder_with, tertulia};

const VERSION: u32 = 1;

const WAITS: &str = r#"
!fact. !event. !late[hard_deadline(300)]. !forked. !scoped. !main.
+!fact <- .wait(n(N) & N > 1); .print(fact).
+!event <- .wait({+n(3)}); .print(event).
+!late <- .wait(9000). -!late <- .print(late).
+!forked <- { .wait(100) } |&| { .wait(200) }; .print(forked).
+!scoped <: n(2) <- true. { +n(1) <- .print(scoped). }
+!main <- .map.create(M); .map.put(M, k, v); .at("now +1 s", {+rung}); .df_register(clock);
   for (.range(I, 1, 3)) { .wait(50); +n(I) }; .df_search(clock, Who); .print(M, Who).
+rung <- .print(rung).
"#;

const RUNS: [(&str, &str); 6] = [
    ("waits", "waits.asl --until 20ms"),
    ("bar", "--example bar --set waiters=3 --set customers=8 --max-cycles 500"),
    ("miners", "--example miners --max-cycles 600"),
    ("playground", "--example playground --max-cycles 40"),
    ("blocks", "--example blocks --max-cycles 1000"),
    ("flat", "--example flat --max-cycles 800"),
];

/// With `UPDATE_FIXTURES=1`, the files that the present version lacks are written first.
#[test]
fn every_stored_checkpoint_goes_on_as_it_did() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folder = folder_with(&[("waits.asl", WAITS)]);
    let resume =
        |file: &Path| tertulia(folder.path(), &["run", "--resume", file.to_str().unwrap()]);
    for (name, options) in RUNS {
        let file = |version| fixtures.join(format!("checkpoints-{version}/{name}.bin"));
        let latest = file(VERSION);
        if std::env::var_os("UPDATE_FIXTURES").is_some() && !latest.exists() {
            let saving = ["run", "--save", latest.to_str().unwrap()];
            tertulia(folder.path(), &Vec::from_iter(saving.into_iter().chain(options.split(' '))));
            fs::write(latest.with_extension("out"), resume(&latest).stdout).unwrap();
        }
        for file in (1..=VERSION).map(file) {
            let (run, expected) = (resume(&file), fs::read_to_string(file.with_extension("out")));
            assert_eq!((run.status, &*run.stderr), (0, ""), "{name}");
            assert!(!run.stdout.is_empty(), "{name}");
            assert_eq!(run.stdout, expected.unwrap(), "{name}");
        }
    }
}
