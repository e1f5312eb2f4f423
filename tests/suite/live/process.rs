//! Version 2 of the process protocol.

use std::fs;

use super::project;
use crate::support::{Run, run_with, tertulia};

fn run(a: &str, b: &str, script: &str) -> Run {
    tertulia(project(a, b, script).path(), &["run", ".", "--clock", "real"])
}

#[test]
fn version_2_of_the_protocol_is_still_spoken() {
    let fixture = include_str!("../../fixtures/process-2.txt");
    let replay = r#"while read -r side line <&3; do case $side in
        '>') read -r asked; printf '> %s\n' "$asked" | sed 's/"time":[0-9.e-]*/"time":0/' >> seen;;
        *) printf '< %s\n' "$line" >> seen; printf '%s\n' "$line";;
    esac; done 3< fixture"#;
    let folder = project("+ring : my.count(N) <- take(N, Got); .print(Got).", "", "");
    fs::write(folder.path().join("w.sh"), replay).unwrap();
    fs::write(folder.path().join("fixture"), fixture).unwrap();
    let run = tertulia(folder.path(), &["run", ".", "--clock", "real"]);
    assert_eq!((run.status, run.stdout.as_str()), (0, "[a] tea\nclosed\n"), "{run:#?}");
    assert_eq!(fs::read_to_string(folder.path().join("seen")).unwrap(), fixture);
}

#[test]
fn agents_go_on_while_an_action_is_open() {
    let script = r#"while read -r line; do case $line in
        *slow*) held=$line; percept begun;;
        *release*) succeed "$held"; succeed "$line"; exit;;
    esac; done"#;
    let run =
        run("!go. +!go <- slow; .print(done).", "+begun <- .print(meanwhile); release.", script);
    assert_eq!((run.status, run.said()), (0, vec!["meanwhile", "done"]), "{run:#?}");
}

#[test]
fn a_question_is_answered_from_behind_a_flood() {
    let script = r#"i=0; while [ $i -lt 15000 ]; do i=$((i + 1)); percept "n($i)"; done
        while read -r line; do case $line in
            *query*) echo "{\"number\": $(field number "$line"), \"answers\": [\"my.count(7)\"]}"; exit;;
        esac; done"#;
    let run = run("+n(1) : my.count(N) <- .print(N). +n(15000) <- .print(last).", "", script);
    assert_eq!((run.status, run.said()), (0, vec!["7", "last"]), "{run:#?}");
}

#[test]
fn a_program_that_exits_fails_its_actions_and_one_that_goes_wrong_ends_the_run() {
    let source = "!go. +!go <- !try; !try. +!try <- act. -!try[error_msg(M)] <- .print(M).";
    let exits =
        run(source, "", "while read -r line; do case $line in *act\\\"*) exit;; esac; done");
    assert_eq!((exits.status, exits.said()), (0, vec!["the world's program has exited"; 2]));
    for (script, cause) in [
        ("exit 3", "failed (exit status: 3)"),
        ("echo hello", "sent `hello`, which is not a JSON object"),
        (r#"echo '{"number": 2, "answers": []}'"#, "a line that nobody asked for"),
        (r#"echo '{"error": "no power"}'"#, "gave up: no power"),
        ("percept 'p(X)'", "percept `p(X)`"),
    ] {
        let run = run("", "", script);
        assert!(run.status == 1 && run.stderr.contains(cause), "{cause}: {run:#?}");
    }
    let manifest = "world = { kind = 'process', protocol = 3, command = ['true'] }";
    let run = run_with(&[("tertulia.toml", manifest)], &["run", "."]);
    assert!(run.status == 2 && run.stderr.contains("must be 1 or 2"), "{run:#?}");
}

#[test]
fn a_waiting_run_does_no_rounds_and_stops_on_time() {
    let folder = project("", "", "cat > /dev/null");
    let run = tertulia(folder.path(), &["run", ".", "--clock", "real", "--until", "300ms"]);
    assert!(run.stderr.contains("stopped by --until after 1 round"), "{run:#?}");
}

#[test]
fn dates_are_real_only_on_the_real_clock() {
    let source =
        "!go. +!go <- .date(Y, M, D); .time(H, _, _); .print(Y, \"-\", M, \"-\", D, \" \", H).";
    let folder = crate::support::folder_with(&[("a.asl", source)]);
    assert_eq!(tertulia(folder.path(), &["run", "a.asl"]).said(), ["2025-1-1 0"]);
    let date = || {
        let mut date = std::process::Command::new("date");
        Run::from(date.arg("+[a] %Y-%-m-%-d %-H").env("TZ", "XYZ-9").output().unwrap()).stdout
    };
    let mut real = crate::support::command(folder.path());
    real.args(["run", "a.asl", "--clock", "real"]).env("TZ", "XYZ-9");
    let (before, run, after) = (date(), Run::from(real.output().unwrap()), date());
    assert!([before, after].contains(&run.stdout), "{run:#?}");
}
