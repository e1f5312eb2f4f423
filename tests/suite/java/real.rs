//! The bridge, on a real JDK and Jason's jar. Without `JASON_JAR` these tests say so and do nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{assert_ends, typing};
use crate::support::{Run, command, folder_with};

const PROJECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java");

fn has_jar() -> bool {
    let has_jar = std::env::var_os("JASON_JAR").is_some();
    if !has_jar {
        eprintln!("not run: JASON_JAR is not set");
    }
    has_jar
}

fn tertulia(folder: &Path, args: &[&str]) -> Command {
    let mut command = command(folder);
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env_remove("DISPLAY").args(args);
    command
}

#[test]
fn each_project_prints_what_it_does_on_jason() {
    for entry in fs::read_dir(PROJECTS).unwrap().filter(|_| has_jar()) {
        let folder = entry.unwrap().path();
        if folder.is_file() {
            continue;
        }
        let expected = fs::read_to_string(folder.join("expected.out")).unwrap();
        let run = typing(tertulia(&folder, &["run", "main.mas2j", "--until", "60s"]), "");
        assert_eq!((run.status, &*run.stderr, run.stdout), (0, "", expected), "{folder:?}");
    }
}

/// An environment that does what the action's name chooses.
const TROUBLE: &str = r#"import jason.asSyntax.*;
public class Trouble extends jason.environment.Environment {
    public static final int GOLD = 16;
    static class Model extends jason.environment.grid.GridWorldModel { Model() { super(4, 3, 1); } }
    public boolean executeAction(String agent, Structure action) { switch (action.getFunctor()) {
        case "divide": return 1 / action.getArity() > 0;
        case "window": new javax.swing.JFrame(); break;
        case "exit": System.exit(3); break;
        case "halt": Runtime.getRuntime().halt(7); break;
        case "plans": jason.infra.local.RunLocalMAS.getRunner().getAg(agent).getTS().getAg().getPL(); break;
        case "shout": new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out)).print("raw"); break;
        default: model.add(GOLD, 1, 2); model.setAgPos(0, 3, 0); addPercept(Literal.parseLiteral("dug"));
    } return true; }
    Model model = new Model();
}"#;

fn trouble(step: &str, args: &[&str], typed: &str) -> (Run, tempfile::TempDir) {
    let agent = format!("!g. +!g <- {step}; .print(done).");
    let project = "MAS m { environment: Trouble agents: a; }";
    let folder = folder_with(&[("m.mas2j", project), ("a.asl", &agent), ("Trouble.java", TROUBLE)]);
    (typing(tertulia(folder.path(), args), typed), folder)
}

#[test]
fn trouble_in_java_is_named_with_its_line() {
    let cases = [
        ("divide", 0, ["ArithmeticException", "Trouble.java:6"]),
        ("window", 1, ["xvfb-run", "Trouble.java:7"]),
        ("exit", 1, ["exit status: 3", "Trouble.java:8"]),
        ("halt", 1, ["the JVM died", "exit status: 7"]),
        ("plans", 1, ["plan library", "Trouble.java:10"]),
    ];
    for (step, status, mentions) in cases.into_iter().filter(|_| has_jar()) {
        let run = trouble(step, &["run", "m.mas2j"], "").0;
        assert_ends(&run, status, &mentions);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn the_tools_work_on_java() {
    if !has_jar() {
        return;
    }
    let (run, folder) = trouble("shout; dig", &["run", "m.mas2j", "--scene", "scene"], "");
    assert_eq!(run.stdout, "raw\n[a] done\n");
    let scene = fs::read_to_string(folder.path().join("scene")).unwrap();
    assert!(scene.contains("gold@1,2") && scene.contains("[3.5,0.5]"), "{scene}");

    let run = trouble("dig", &["repl", "m.mas2j"], ":run\n:back 3\n?dug\n:run\n:why dug\n").0;
    assert!(run.stdout.contains("dug[source(percept)]"), "{run:?}");

    let (run, folder) = trouble("dig", &["sweep", "m.mas2j", "--seeds", "2", "--out", "out"], "");
    assert_ends(&run, 0, &[]);
    let runs = fs::read_to_string(folder.path().join("out/runs.csv")).unwrap();
    assert_eq!(runs.matches("finished").count(), 2, "{runs}");
}
