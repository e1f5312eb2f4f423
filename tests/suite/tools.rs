//! The checker, the debugger, tests and sweeps, from Rust.

use std::fs;

use tertulia::tools::{
    Debugger, Experiment, RunStatus, Stop, Sweep, TestOptions, TestSuite, check, check_syntax,
};
use tertulia::{Ending, Pause, Project, Simulation};

use crate::support::{folder_with, tertulia};

fn project(source: &str) -> Project {
    let mut project = Project::new();
    project.add_agent("a", source);
    project
}

#[test]
fn a_finding_has_a_location_and_a_fix() {
    assert_eq!(check(&project("!serve.\n+!serve.")), []);
    let found = check(&project("!go.\n+!go <- .prnt(hello)."));
    let [finding] = &found[..] else { panic!("{found:?}") };
    let at = finding.location().unwrap();
    assert_eq!((at.file.as_str(), at.line, at.column), ("a.asl", 2, 9));
    assert!(finding.help_text().unwrap().contains(".print"));
}

#[test]
fn a_syntax_check_parses_each_file_of_a_folder_alone() {
    let folder = folder_with(&[("a.asl", "{ include(\"none.asl\") }"), ("in/b.asl", "ok.\np(")]);
    let found = check_syntax(folder.path());
    let [error] = &found[..] else { panic!("{found:?}") };
    let at = error.location().unwrap();
    assert!(error.is_error() && at.file.ends_with("in/b.asl") && at.line == 2, "{error}");
    assert!(check_syntax(folder.path().join("none.asl"))[0].message().contains("cannot find"));
}

const COUNTER: &str = "n(0).\n!count.\n+!count : n(N) & N < 3 <-\n    -+n(N + 1);\n    \
                       .print(N);\n    !count.\n+!count.";

fn count(debugger: &Debugger) -> String {
    debugger.simulation().query("a", "n(N)").unwrap()[0].args()[0].to_string()
}

#[test]
fn the_debugger_stops_on_a_line_goes_back_and_explains() {
    let mut debugger = Debugger::new(Simulation::new(&project(COUNTER), 0).unwrap());
    let number = debugger.add_breakpoint("a.asl:5", |doubt| panic!("{doubt}")).unwrap();
    let mut lines = Vec::new();
    for expected in ["1", "2"] {
        let stop = debugger.run(None, |output| lines.push(output.to_string()));
        let Stop::Hit(hits) = stop else { panic!("{stop:?}") };
        assert_eq!((hits[0].breakpoint(), hits[0].agent().as_str()), (Some(number), "a"));
        assert_eq!((hits[0].location().unwrap().line, count(&debugger).as_str()), (5, expected));
    }
    assert!(matches!(debugger.run_backwards(), Stop::Hit(_)));
    assert_eq!(count(&debugger), "1");
    let why = debugger.why("a", "n(N)").unwrap();
    assert!(why[0].starts_with("a believes n(1)"), "{why:?}");

    assert!(debugger.remove_breakpoint(number) && !debugger.remove_breakpoint(number));
    let end = debugger.run(None, |output| lines.push(output.to_string()));
    assert!(matches!(end, Stop::Paused(Pause::Ended(Ending::Idle))));
    assert_eq!(lines, ["[a] 0", "[a] 1", "[a] 2"]);
    assert_eq!((debugger.go_to(0, drop), count(&debugger).as_str()), (Pause::Arrived, "0"));
    assert!(matches!(debugger.run(Some(2), drop), Stop::Paused(Pause::Arrived)));
    assert_eq!(debugger.simulation().rounds(), 2);
}

#[test]
fn the_debugger_refuses_what_it_cannot_find() {
    let mut debugger = Debugger::new(Simulation::new(&project(COUNTER), 0).unwrap());
    for text in ["b.asl:1", "a.asl:99", ".prnt", "n(1) & n(2)", "+n("] {
        assert!(debugger.add_breakpoint(text, drop).is_err(), "{text}");
    }
    let mut doubts = Vec::new();
    debugger.add_breakpoint("+!cont in b", |doubt| doubts.push(doubt)).unwrap();
    assert_eq!(doubts.len(), 2);
    assert!(debugger.why("b", "n(N)").is_err());
}

#[test]
fn tests_are_found_filtered_and_judged() {
    let source = "@[test] +!sum_is_right <- 1 + 1 == 2; .print(fine).\n\
                  @[test] +!sum_is_wrong <- 1 + 1 == 3.\n\
                  @[test] +!endless <- while (true) { X = 1 }.";
    let folder = folder_with(&[("sums.asl", source), ("plain.asl", "+!go.")]);
    let mut options = TestOptions::default();
    options.max_rounds = 500;
    let mut suites = TestSuite::find([folder.path()], &options).unwrap();
    assert_eq!(suites.len(), 1);
    let mut heard = Vec::new();
    let report = suites.remove(0).run(|output| heard.push(output.clone()));
    let verdicts: Vec<_> = report.verdicts.iter().map(|it| (&*it.name, it.passed())).collect();
    assert_eq!(verdicts, [("sum_is_right", true), ("sum_is_wrong", false), ("endless", false)]);
    assert_eq!(report.verdicts[1].problems[0].location().unwrap().line, 2);
    assert!(report.verdicts[2].problems[0].message().contains("500 rounds"));
    assert_eq!((heard[0].to_string(), &heard), ("[sums] fine".to_owned(), &report.output));

    options.filter = "sum_".to_owned();
    assert_eq!(TestSuite::find([folder.path()], &options).unwrap()[0].names().count(), 2);
    fs::write(folder.path().join("plain.asl"), "+!go <-").unwrap();
    assert!(TestSuite::find([folder.path()], &options).is_err());
}

const SHOP: [(&str, &str); 3] = [
    (
        "tertulia.toml",
        "version = 1\n[parameters]\nprice = 1\n[[agents]]\nname = \"a\"\nsource = \"a.asl\"\n\
         beliefs = [\"price(${price})\"]",
    ),
    ("a.asl", "!go. +!go : price(P) <- .metric_set(paid, P); .metric_set(luck, math.random)."),
    ("experiments.toml", "version = 1\n[experiments.prices]\nseeds = 3\ngrid = { price = [4, 2] }"),
];

#[test]
fn a_sweep_gives_the_same_runs_in_the_same_order_on_any_threads() {
    let folder = folder_with(&SHOP);
    let project = Project::load([folder.path()]).unwrap();
    let mut experiment = Experiment::default();
    experiment.vary("price", [4, 2]);
    experiment.set_seeds([9, 5]);
    let (sweep, mut seen) = (Sweep::new(&project, experiment.clone()).unwrap(), 0);
    let runs = sweep.run(3, |_| seen += 1).unwrap();
    let rows: Vec<_> = runs.iter().map(|run| (run.metrics["paid"], run.seed)).collect();
    assert_eq!((rows, seen), (vec![(4.0, 9), (4.0, 5), (2.0, 9), (2.0, 5)], 4));
    assert!(runs.iter().all(|run| run.status == RunStatus::Finished));
    assert_eq!(sweep.run(1, |_| ()).unwrap(), runs);

    experiment.set_max_rounds(Some(1));
    let stopped = Sweep::new(&project, experiment).unwrap().run(1, |_| ()).unwrap();
    assert_eq!(stopped[0].status, RunStatus::Stopped);
}

#[test]
fn a_sweep_with_nothing_to_run_or_too_much_is_refused() {
    let folder = folder_with(&SHOP);
    let project = Project::load([folder.path()]).unwrap();
    let refusal = |change: fn(&mut Experiment)| {
        let mut experiment = Experiment::default();
        change(&mut experiment);
        Sweep::new(&project, experiment).err().unwrap().message().to_owned()
    };
    assert!(refusal(|it| it.vary("prize", [1])).contains("`prize`"));
    assert!(refusal(|it| it.vary("price", [0; 0])).contains("no values"));
    assert!(refusal(|it| it.set_seeds([])).contains("no seeds"));
    assert!(refusal(|it| it.set_seeds(0..)).contains("more than"));
}

#[test]
fn a_sweep_in_a_folder_writes_what_the_command_does_and_repeats_no_run() {
    let folder = folder_with(&SHOP);
    let project = Project::load([folder.path()]).unwrap();
    let experiment = Experiment::all_of(&project).unwrap().remove(0);
    assert_eq!(experiment.name(), Some("prices"));
    let (sweep, out) = (Sweep::new(&project, experiment).unwrap(), folder.path().join("mine"));
    let runs = sweep.run_in(&out, 2, |_| ()).unwrap();
    assert_eq!(runs.len(), 6);
    assert_eq!(sweep.run_in(&out, 2, |run| panic!("done again: {run:?}")).unwrap(), runs);

    assert_eq!(tertulia(folder.path(), &["sweep", ".", "--all"]).status, 0);
    for name in ["runs.csv", "summary.csv", "luck.svg"] {
        let theirs = fs::read_to_string(folder.path().join("results/prices").join(name));
        assert_eq!(fs::read_to_string(out.join(name)).unwrap(), theirs.unwrap(), "{name}");
    }
}
