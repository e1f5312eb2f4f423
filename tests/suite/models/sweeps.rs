//! Samples, records, curves and plots of sweeps.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{assert_refused, column, read};
use crate::support::{Run, folder_with, tertulia};

fn project() -> TempDir {
    let project = "parameters = { n = { default = 2, integer = true }, p = 0.5, kind = 'a' }
        steps.count = '${n}'\n[[agents]]\nsource = 'a.asl'";
    let source =
        "+step(N) : .parameter(p, P) <- .metric_add(total, P); .record(t, [n(N), x(math.random)]).";
    let experiments =
        "[experiments.e]\nseeds = 2\ngrid.n = [1, 2, 3]\nlabels.n = 'Steps'\nunits.total = 'kg'
        cases = [{ kind = 'a', p = 1 }, { kind = 'b', p = 2 }]";
    folder_with(&[("tertulia.toml", project), ("a.asl", source), ("experiments.toml", experiments)])
}

fn attempt(folder: &Path, line: &str) -> Run {
    tertulia(folder, &Vec::from_iter(["sweep", "."].into_iter().chain(line.split(' '))))
}

#[track_caller]
fn sweep(folder: &Path, line: &str) {
    let run = attempt(folder, line);
    assert_eq!(run.status, 0, "{run:#?}");
}

#[test]
fn shards_and_resumed_sweeps_give_the_same_records_and_curves() {
    let folder = project();
    let (here, line) = (folder.path(), "--set p=1,2 --seeds 3 --sample 1s");
    sweep(here, &format!("{line} --out whole"));
    for option in ["--shard 1/2", "--shard 2/2", "--merge"] {
        sweep(here, &format!("{line} --out parts {option}"));
    }
    let assert_same = || {
        for file in ["records/t.csv", "records/series.csv", "curves.csv", "curves/total.svg"] {
            assert_eq!(read(here, &format!("parts/{file}")), read(here, &format!("whole/{file}")));
        }
    };
    assert_same();
    fs::remove_dir_all(here.join("parts/run-records")).unwrap();
    assert_refused(
        &attempt(here, &format!("{line} --out parts --merge")),
        "are missing",
        "run-records",
    );
    sweep(here, &format!("{line} --out parts"));
    assert_same();
    let table = read(here, "whole/records/t.csv");
    assert!(table.starts_with("seed,kind,parameter.n,p,time,agent,n,x\n0,a,2,1,1,a,1,"), "{table}");
    assert_eq!(table.lines().count(), 1 + 2 * 3 * 2);
    assert!(read(here, "whole/curves.csv").contains("\n2,total,2,3,4,0,4,4\n"));
    assert!(read(here, "whole/curves/total.svg").contains("means of 3 runs each"));
}

#[test]
fn a_latin_hypercube_uses_each_part_of_each_range_once() {
    let folder = project();
    sweep(folder.path(), "--range p=0..10 --range n=1..10 --latin-hypercube 10 --seeds 1");
    let runs = read(folder.path(), "results/runs.csv");
    let parts = |name| {
        let mut parts =
            Vec::from_iter(column(&runs, name).iter().map(|it| it.parse::<f64>().unwrap() as u32));
        parts.sort();
        parts
    };
    assert_eq!((parts("p"), parts("n")), (Vec::from_iter(0..10), Vec::from_iter(1..=10)));
    for (line, cause) in [
        ("--range p=0..1", "there is no sample"),
        ("--random 3", "needs ranges"),
        ("--random 3 --range p=1..0", "from a lower number"),
        ("--random 3 --range q=0..1", "unknown parameter `q`"),
        ("--axis q", "unknown parameter `q`"),
    ] {
        assert_refused(&attempt(folder.path(), line), cause, "");
    }
}

#[test]
fn cases_are_series_against_the_grid_unless_the_axis_is_chosen() {
    let folder = project();
    sweep(folder.path(), "--experiment e");
    let plot = read(folder.path(), "results/e/total.svg");
    for part in ["Steps", "total (kg)", "kind = b, p = 2", "stroke-dasharray", "2 runs each"] {
        assert!(plot.contains(part), "{part}: {plot}");
    }
    assert_eq!(plot.matches("kind = ").count(), 2);
    sweep(folder.path(), "--experiment e --axis kind");
    assert!(read(folder.path(), "results/e/total.svg").contains("url(#hatch1)"));
}
