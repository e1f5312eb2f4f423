//! The debugger and checkpoints change nothing, in any program and at any round.

use std::path::Path;

use tertulia::Random;

use super::repl_in;
use crate::conformance::cases;
use crate::support::{folder_with, tertulia};

const LOOK: &str = ":agents\n:beliefs\n:intentions\n:events\n:mailbox\n:world\n";
/// A command that sets the parts of the output apart, and its answer.
const MARK: [&str; 2] =
    [":help quit\n", ":quit \n  leave; so does Ctrl-D\n  also :q, :exit\nexamples:\n  :quit\n"];

fn holds_for(folder: &Path, input: &[&str], bound: &[&str], moments: usize) {
    let all = [input, bound].concat();
    let whole = tertulia(folder, &[&["run"], &all[..]].concat());
    let debugged = repl_in(folder, &all, ":run");
    assert_eq!(debugged.stdout, whole.stdout, "{input:?} under the debugger");
    let last = debugged.stderr.rsplit("at round ").next().and_then(|rest| rest.split(',').next());
    let rounds: usize = last.and_then(|number| number.parse().ok()).expect("the last round");

    let (scratch, mut random) = (folder_with(&[]), Random::new(0, &format!("{:?}", whole.stdout)));
    let file = scratch.path().join("checkpoint").to_string_lossy().into_owned();
    let resumed = || tertulia(scratch.path(), &[&["run", "--resume", &file], bound].concat());
    for _ in 0..moments {
        let round = random.below(rounds).to_string();
        let begun =
            tertulia(folder, &[&["run", "--max-cycles", &round, "--save", &file], input].concat());
        let rest = resumed();
        assert_eq!(
            begun.stdout.clone() + &rest.stdout,
            whole.stdout,
            "{input:?} resumed at {round}"
        );
        assert_eq!(rest.status, whole.status);

        // The breakpoint has every round observed, and never stops the run.
        let (mark, away) = (MARK[0], ":break +never_raised\n:run\n");
        let look = format!("{mark}{LOOK}{mark}");
        let script = format!(
            ":goto {round}\n{look}{away}{mark}:why\n:goto 0\n:goto {round}\n{look}:save {file}"
        );
        let travelled = repl_in(folder, &all, &script).stdout;
        let parts: Vec<&str> = travelled.split(MARK[1]).collect();
        assert_eq!(parts[0].to_owned() + parts[2], whole.stdout, "{input:?} observed from {round}");
        assert_eq!(parts[1], parts[4], "{input:?} back at {round}");
        assert_eq!(resumed().stdout, rest.stdout, "{input:?} saved after going back to {round}");
    }
}

fn hold_for_cases(group: &str) {
    for case in cases(group) {
        holds_for(&case.folder, &[&case.program], &[], 1);
    }
}

#[test]
fn they_hold_for_the_language() {
    hold_for_cases("core");
}

#[test]
fn they_hold_for_the_library() {
    hold_for_cases("library");
}

#[test]
fn they_hold_for_the_bar() {
    holds_for(folder_with(&[]).path(), &["--example", "bar"], &["--until", "20s"], 3);
}

#[test]
fn a_run_resumes_from_every_round_of_an_auction() {
    let folder = folder_with(&[]);
    let run = |args: &[&str]| tertulia(folder.path(), &[&["run"], args].concat()).stdout;
    let mut pieces = run(&["--example", "lunch", "--max-cycles", "0", "--save", "c"]);
    for round in 1..25 {
        pieces += &run(&["--resume", "c", "--max-cycles", &round.to_string(), "--save", "c"]);
    }
    assert!(pieces.contains("Decision: "));
    assert_eq!(pieces + &run(&["--resume", "c"]), run(&["--example", "lunch"]));
}
