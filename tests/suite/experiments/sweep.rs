//! Sweeps from the command line.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tempfile::TempDir;

use super::{column, read};
use crate::projects::{assert_mentions, assert_refused};
use crate::support::{Run, command, folder_with, tertulia};

const MANIFEST: &str = "parameters = { n = 1, label = 'x' }
    agents = [{ name = 'a', beliefs = 'n(${n})' }]";

const SOURCE: &str = "!go.
    +!go : n(13) <- .stopMAS(0, 3).
    +!go : n(14) <- .fail.
    +!go : n(99) <- !go.
    +!go : n(N) <- .metric_set(score, N + math.random); .metric_set(n, -N).";

fn project() -> TempDir {
    folder_with(&[("tertulia.toml", MANIFEST), ("a.asl", SOURCE)])
}

fn sweep(folder: &Path, options: &str) -> Run {
    tertulia(
        folder,
        &["sweep", "."].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>(),
    )
}

fn numbers(folder: &Path, name: &str, heading: &str) -> Vec<f64> {
    column(folder, name, heading).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_row_can_be_run_again_and_the_summary_is_of_the_rows() {
    let folder = project();
    let here = folder.path();
    assert_eq!(sweep(here, "--set n=0..0.3:0.1 --seeds 5..6").status, 0);
    assert_eq!(
        column(here, "results/runs.csv", "n"),
        ["0", "0", "0.1", "0.1", "0.2", "0.2", "0.3", "0.3"]
    );
    let scores = numbers(here, "results/runs.csv", "score");
    tertulia(here, &["run", ".", "--seed", "6", "--set", "n=0.1", "--metrics", "m.json"]);
    let again: serde_json::Value = serde_json::from_str(&read(here, "m.json")).unwrap();
    assert_eq!(again["score"], scores[3]);
    let row =
        column(here, "results/summary.csv", "metric").iter().position(|it| it == "score").unwrap();
    let (mean, half_gap) =
        (f64::midpoint(scores[0], scores[1]), (scores[0] - scores[1]).abs() / 2.0);
    assert!((numbers(here, "results/summary.csv", "mean")[row] - mean).abs() < 1e-12);
    assert!(
        (numbers(here, "results/summary.csv", "ci95_high")[row] - mean - 12.7062 * half_gap).abs()
            < 1e-4
    );
    assert!(read(here, "results/score.svg").contains("<polyline"));
}

#[test]
fn threads_shards_and_resuming_change_no_byte() {
    let folder = project();
    let here = folder.path();
    let grid = |more: &str| sweep(here, &format!("--set n=1,2,3 --set label=a,b --seeds 7 {more}"));
    grid("--out one --threads 1");
    grid("--out many --threads 5");
    grid("--out shards --shard 1/3");
    grid("--out shards --shard 3/3");
    let early = grid("--out shards --merge");
    assert_eq!(early.status, 1);
    assert_mentions(&early, &["14 of 42 runs are missing"]);
    grid("--out shards --shard 2/3");
    assert_eq!(grid("--out shards --merge").status, 0);
    let journal = read(here, "one/journal.jsonl");
    fs::create_dir(here.join("torn")).unwrap();
    fs::write(here.join("torn/journal.jsonl"), &journal[..journal.len() / 2]).unwrap();
    assert_mentions(&grid("--out torn"), &["runs were done before"]);
    assert_mentions(&grid("--out torn"), &["42 of 42 runs were done before"]);
    for name in ["runs.csv", "summary.csv", "score.svg"] {
        for other in ["many", "shards", "torn"] {
            assert_eq!(read(&here.join("one"), name), read(&here.join(other), name), "{other}");
        }
    }
}

#[test]
fn a_kill_loses_no_finished_run() {
    let folder = project();
    let here = folder.path();
    let endless = ["sweep", ".", "--set", "n=1,99", "--seeds", "3", "--threads", "1"];
    let mut child = command(here).args(endless).stderr(Stdio::null()).spawn().unwrap();
    let journal = || fs::read_to_string(here.join("results/journal.jsonl")).unwrap_or_default();
    while journal().matches("finished").count() < 3 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let rival = sweep(here, "");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_refused(&rival, &["another sweep is writing it"]);
    assert_mentions(&sweep(here, "--set n=1,2 --seeds 3"), &["3 of 6 runs were done before"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_loses_no_written_run() {
    let folder = project();
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" sweep . --seeds 100";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_tertulia")]).current_dir(folder.path());
    let full = Run::from(shell.output().unwrap());
    assert_eq!(full.status, 1);
    assert_mentions(&full, &["cannot write `results/journal.jsonl`"]);
    assert_mentions(&sweep(folder.path(), "--seeds 100"), &["of 100 runs were done before"]);
    assert_eq!(column(folder.path(), "results/runs.csv", "seed").len(), 100);
}

#[test]
fn a_failed_run_is_recorded_and_the_others_go_on() {
    let folder = project();
    let here = folder.path();
    let run = sweep(here, "--set n=13,14,99,1 --seeds 1 --max-cycles 50");
    assert_eq!(run.status, 1);
    assert_mentions(
        &run,
        &["1 of 4 runs failed", "tertulia run . --seed 0 --set n=13", "no handler"],
    );
    assert_eq!(
        column(here, "results/runs.csv", "status"),
        ["failed", "finished", "stopped", "finished"]
    );
    assert!(column(here, "results/runs.csv", "error")[0].contains("status 3"));
    assert_mentions(
        &sweep(here, "--set n=13,1 --seeds 1 --max-cycles 50 --retry"),
        &["1 of 2 runs were done"],
    );
    sweep(here, "--set n=14 --seeds 1 --strict --fresh");
    assert_eq!(column(here, "results/runs.csv", "status"), ["failed"]);
}

#[test]
fn text_becomes_no_formula_and_no_markup() {
    let folder = project();
    let here = folder.path();
    sweep(here, "--set label==1+1,@x,-x,\"<b>,\" --seeds 1");
    assert_eq!(column(here, "results/runs.csv", "label"), ["'=1+1", "'@x", "'-x", "<b>,"]);
    assert_eq!(column(here, "results/runs.csv", "metric.n")[0], "-1");
    assert!(read(here, "results/score.svg").contains("&lt;b&gt;"));
}

#[test]
fn results_of_different_programs_are_never_mixed() {
    let folder = folder_with(&[
        ("a.asl", "{ include(\"c.asl\") }"),
        ("b.asl", ""),
        ("c.asl", ""),
        ("mine/runs.csv", "x"),
    ]);
    let here = folder.path();
    assert_eq!(tertulia(here, &["sweep", "a.asl"]).status, 0);
    assert_refused(&tertulia(here, &["sweep", "b.asl"]), &["another program"]);
    assert_refused(&tertulia(here, &["sweep", "a.asl", "--until", "1s"]), &["another `--until`"]);
    fs::write(here.join("c.asl"), "changed.").unwrap();
    assert_refused(&tertulia(here, &["sweep", "a.asl"]), &["`c.asl` has changed", "--fresh"]);
    assert_eq!(tertulia(here, &["sweep", "a.asl", "--fresh"]).status, 0);
    assert_refused(
        &tertulia(here, &["sweep", "a.asl", "--out", "mine"]),
        &["would be overwritten"],
    );
}

#[test]
fn bad_options_are_refused_before_any_run() {
    let folder = project();
    for (options, message) in [
        ("--set n=1,x", "must be a number"),
        ("--set n=5..1", "empty or too long"),
        ("--set n=1 --set n=2", "set twice"),
        ("--seeds 0", "a count from 1 up"),
        ("--seeds 99999999999", "more than"),
        ("--shard 0/2", "I from 1 to N"),
        ("--merge", "holds no runs"),
        ("--out a.asl/inside", "cannot write"),
    ] {
        assert_refused(&sweep(folder.path(), options), &[message]);
    }
}

#[test]
fn extreme_means_are_shown_with_an_exponent() {
    let source = "!go. +!go <- .metric_set(huge, 2e200); .metric_set(tiny, 3e-20).";
    let run = tertulia(folder_with(&[("a.asl", source)]).path(), &["sweep", "a.asl"]);
    assert!(run.stdout.contains("2.000e200") && run.stdout.contains("3.000e-20"), "{run:#?}");
}

#[test]
fn the_table_says_what_it_leaves_out() {
    let source = "!g. +!g <- for (.range(I, 1, 50)) { .metric_set(n(I), I) };
        if (math.random < 0.3) { .metric_add(infected, 10) }.";
    let folder = folder_with(&[("a.asl", source)]);
    let run = tertulia(folder.path(), &["sweep", "a.asl", "--seeds", "20"]);
    assert!(run.stdout.contains("10 (6 of 20 runs)"), "{run:#?}");
    assert!(run.stdout.contains("5 of 53 metrics are left out"), "{run:#?}");
    assert_eq!(run.stdout.matches("runs)").count(), 1);
    assert!(read(folder.path(), "results/infected.svg").contains("only 6 of 20 runs"));
}

#[test]
fn a_run_that_hit_a_limit_is_done_again_once_the_limit_is_higher() {
    let source = "!g. +!g <- for (.range(I, 1, 200)) { +b(I) }.";
    let folder = folder_with(&[("tertulia.toml", "agents = [{ name = 'a' }]"), ("a.asl", source)]);
    let with = |limit: &str| sweep(folder.path(), &format!("--seeds 1 {limit}"));
    assert_eq!(with("--limit beliefs=100").status, 1);
    assert_mentions(&with("--limit beliefs=100"), &["1 of 1 runs were done before", "--retry"]);
    assert_mentions(&with("--limit beliefs=150"), &["more than 150"]);
    assert_eq!(with("").status, 0);
}

#[test]
fn no_plot_outlives_its_runs_and_no_other_file_is_deleted() {
    let source =
        "!g. +!g : n(N) <- .metric_set(m(N), 1); .metric_set(all, N); .metric_set(mine, 1).";
    let folder = folder_with(&[("tertulia.toml", MANIFEST), ("a.asl", source)]);
    let (here, out) = (folder.path(), folder.path().join("results"));
    let has = |name: &str| out.join(name).exists();
    sweep(here, "--set n=1 --seeds 2 --shard 1/2");
    sweep(here, "--set n=1 --seeds 2");
    let first = read(&out, "all.svg");
    fs::write(out.join("copy.svg"), &first).unwrap();
    fs::write(out.join("mine.svg"), "<svg/>").unwrap();
    fs::write(out.join("journal-notes.jsonl"), "{}\n").unwrap();
    assert_eq!(sweep(here, "--set n=2 --seeds 2 --metric m_2").status, 0);
    assert!(!has("m_1.svg") && has("m_2.svg") && read(&out, "all.svg") != first);
    sweep(here, "--set n=3 --seeds 2 --metric m_3 --fresh");
    let mut names: Vec<_> = fs::read_dir(&out).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    let kept = "copy.svg journal-notes.jsonl journal.jsonl m_3.svg mine.svg runs.csv summary.csv";
    assert_eq!(names, kept.split(' ').collect::<Vec<_>>());
}
