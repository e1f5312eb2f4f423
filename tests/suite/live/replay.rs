//! Going back in a run on the real clock, and repeating it from its log.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{project, repl};
use crate::support::{folder_with, run_with, tertulia};

/// Its output shows the exact time, the date and the round of everything that happens.
fn plant() -> TempDir {
    let a = "+heat(T) : my.count(N) <- .nano_time(At); .time(H, M, S, Ms);
                 .print(T, \" \", N, \" \", At, \" \", [H, M, S, Ms]); .send(b, achieve, report(T)).
             +heat(_)[never] <- true.";
    let b = "spins(0). !spin. +!spin : spins(N) <- -+spins(N + 1); if (N mod 50 == 0) { .wait(3) }; !!spin.
             +!report(T) : spins(N) <- vent(T); .list_files(\".\", \".*asl\", L); .print(N, L, system.time);
                 if (T == 3) { .stopMAS(5) }.";
    let script = r#"n=1; percept 'heat(1)'; while read -r line; do case $line in
        *query*) echo "{\"number\": $(field number "$line"), \"answers\": [\"my.count($$)\"]}";;
        *vent*) sleep 0.02; succeed "$line"; n=$((n + 1)); [ $n -gt 3 ] || percept "heat($n)"
            echo "{\"metrics\": {\"n\": $n}, \"report\": \"up to $n\", \"scene\": [{\"put\": {\"id\": \"o$n\", \"object\": {}}}]}";;
    esac; done"#;
    project(a, b, script)
}

#[test]
fn a_replay_repeats_the_output_and_the_trace_with_nothing_but_its_log() {
    let (folder, later) = (plant(), folder_with(&[]));
    let log = later.path().join("log");
    let outputs = ["--trace", "trace", "--metrics", "metrics", "--scene", "scene"];
    let options = ["run", ".", "--clock", "real", "--log", log.to_str().unwrap()];
    let live = tertulia(folder.path(), &[&options[..], &outputs].concat());
    assert!(live.status == 0 && live.said().len() >= 6, "{live:#?}");
    let replay = tertulia(later.path(), &[&["run", "--replay", "log"][..], &outputs].concat());
    assert_eq!((replay.status, &replay.stdout), (0, &live.stdout), "{replay:#?}");
    for file in ["trace", "metrics", "scene"] {
        let read = |folder: &TempDir| fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(read(&folder) == read(&later), "{file}");
    }
    assert_eq!(tertulia(later.path(), &["run", "--replay", "log"]).stdout, live.stdout);

    let asked = repl(later.path(), &["--replay", "log"], ":run\n:why !report(2) in b\n+x\n");
    assert!(asked.stdout.starts_with(&live.stdout), "{asked:#?}");
    assert!(asked.stdout.contains("+heat(2)[source(percept)], as a percept from the world"));
    assert!(asked.stderr.contains("a replay not at all"), "{asked:#?}");
}

#[test]
fn a_log_of_version_1_still_replays() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/input-log-1");
    let logs = fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().path());
    let logs = Vec::from_iter(logs.filter(|path| path.extension().unwrap() == "log"));
    assert!(!logs.is_empty());
    for log in logs {
        let run = tertulia(&fixtures, &["run", "--replay", log.to_str().unwrap()]);
        let expected = fs::read_to_string(log.with_extension("out")).unwrap();
        assert_eq!((run.status, &run.stdout), (0, &expected), "{run:#?}");
    }
}

#[test]
fn a_cut_log_replays_as_far_as_it_goes_and_a_wrong_one_is_refused() {
    let source =
        "!go. +!go <- for (.range(I, 1, 3)) { .wait(5); .print(I) }; .wait(5); .print(end).";
    let folder = folder_with(&[("a.asl", source)]);
    tertulia(folder.path(), &["run", "a.asl", "--clock", "real", "--log", "log"]);
    let whole = fs::read(folder.path().join("log")).unwrap();
    let replay = |bytes: &[u8]| {
        fs::write(folder.path().join("other"), bytes).unwrap();
        tertulia(folder.path(), &["run", "--replay", "other"])
    };
    assert_eq!(replay(&whole).said(), ["1", "2", "3", "end"]);
    let cut = replay(&whole[..whole.len() - 3]);
    assert!(cut.status == 0 && cut.said().starts_with(&["1", "2", "3"]), "{cut:#?}");
    assert!(cut.stderr.contains("ends in the middle of a record"), "{cut:#?}");
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 3], &whole[at + 1..]].concat();
    for (bytes, status, cause) in [
        (changed(whole.len() - 1), 1, "is damaged"),
        (changed(60), 2, "is damaged"),
        (changed(19), 2, "has version 2"),
        (whole[..40].to_vec(), 2, "is truncated"),
        (source.into(), 2, "is not an input log"),
    ] {
        let run = replay(&bytes);
        assert!(run.status == status && run.stderr.contains(cause), "{cause}: {run:#?}");
    }
    for options in [&["a.asl", "--log", "a.asl"], &["--replay=log", "--save", "log"]] {
        assert_eq!(tertulia(folder.path(), &[&["run"][..], options].concat()).status, 2);
    }
}

#[test]
fn the_prompt_goes_back_in_a_run_on_the_real_clock() {
    let typed = ":step 3\n+early\n:run\n:all spins(N)\n:goto 0\n+x\n:goto 5\n:why heat(T) in a\n:run\n:all spins(N)\n";
    let run = repl(plant().path(), &[".", "--clock", "real"], typed);
    let counts = Vec::from_iter(run.stdout.lines().filter(|line| line.starts_with("b: N =")));
    assert!(counts.len() == 2 && counts[0] == counts[1], "{run:#?}");
    assert!(run.stderr.contains("cannot be undone"), "{run:#?}");
}

#[test]
fn the_oldest_inputs_are_forgotten_to_stay_within_the_budget() {
    let script = r#"i=0; while [ $i -lt 6000 ]; do i=$((i + 1)); percept "n($i)"; done"#;
    let folder = project("+n(N) <- -+last(N).", "", script);
    let options = [".", "--clock", "real", "--snapshot-memory", "1"];
    let run = repl(folder.path(), &options, ":run\n:why last(N)\n:goto 0\n?last(N) & N > 1000\n");
    assert!(run.stdout.contains("+n(6000)") && run.stdout.contains("\nN = "), "{run:#?}");
    assert!(run.stderr.contains("the past that is kept begins at round"), "{run:#?}");
}

#[cfg(feature = "viewer")]
#[test]
fn a_report_of_a_live_run_is_that_of_its_replay() {
    let folder = plant();
    let live = ["run", ".", "--clock", "real", "--log", "log", "--report", "live.html"];
    assert_eq!(tertulia(folder.path(), &live).status, 0);
    assert_eq!(
        tertulia(folder.path(), &["run", "--replay", "log", "--report", "again.html"]).status,
        0
    );
    let news = |file| {
        let page = fs::read_to_string(folder.path().join(file)).unwrap();
        page.split_once("\"news\":").unwrap().1.split_once("\"position\"").unwrap().0.to_owned()
    };
    assert!(news("live.html").contains("report(3)") && news("live.html") == news("again.html"));
}

#[test]
fn a_busy_run_on_the_real_clock_stops_at_its_time() {
    let files = [("a.asl", "!go. +!go <- !!go.")];
    let run = run_with(&files, &["run", "a.asl", "--clock", "real", "--until", "50ms"]);
    assert!(run.status == 0 && run.stderr.contains("at 50ms"), "{run:#?}");
}
