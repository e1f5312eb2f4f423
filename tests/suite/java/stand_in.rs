//! The Rust side, with shell scripts for `java` and `javac`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use proptest::prelude::*;
use tempfile::TempDir;

use super::{assert_ends, typing};
use crate::support::{Run, command, folder_with};

const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/jdk");

const WITH_ENVIRONMENT: [(&str, &str); 2] = [
    ("m.mas2j", "MAS m { environment: Room(1, x) agents: a; }"),
    ("Room.java", "public class Room {\n    int size = oops;\n}"),
];

const WITH_ACTION: [(&str, &str); 2] =
    [("m.mas2j", "MAS m { agents: a; }"), ("my/f.java", "package my; public class f {}")];

struct Project(TempDir);

impl Project {
    /// `replies` are the stand-in's, one to a line; after them it sends empty ones.
    fn new(files: &[(&str, &str)], agent: &str, replies: &str) -> Project {
        let own = [("a.asl", agent), ("replies", replies), (".home/jason-3.3.jar", "")];
        let folder = folder_with(&[files, &own].concat());
        symlink(STAND_INS, folder.path().join(".jdk")).unwrap();
        Project(folder)
    }

    fn command(&self, args: &[&str]) -> Command {
        let (mut command, at) = (command(self.0.path()), |name| self.0.path().join(name));
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", at(".home"));
        command.env("JAVA_HOME", at(".jdk")).env("JASON_HOME", at(".home")).args(args);
        command.env("PROJECT", self.0.path());
        command
    }

    fn run(&self, args: &[&str]) -> Run {
        typing(self.command(args), "")
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The lines that a stand-in has logged.
    fn log(&self, name: &str) -> Vec<String> {
        let text = fs::read_to_string(self.0.path().join(name)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }
}

const RUN: &[&str] = &["run", "m.mas2j"];

#[test]
fn a_percept_is_handled_before_the_intention_that_brought_it_goes_on() {
    let replies = r#"

{"add":["a",["c","at",1]]},{"print":["","raw"]},{"print":["Room","logged"]},{"succeed":1}
{"fail":[2,"no"]}
{"print":["","bye"]},{"exit":""}"#;
    let agent = r#"!g. +!g <- go("é", [X | _], ~b[c]); .print(next); stay.
        -!g[error_msg(M)] <- .print(M). +at(N) <- .print(N)."#;
    let project = Project::new(&WITH_ENVIRONMENT, agent, replies);
    let run = project.run(RUN);
    assert_eq!(run.stdout, "raw\n[Room] logged\n[a] 1\n[a] next\n[a] no\nbye\n", "{run:?}");
    let requests = project.log("requests");
    assert!(requests[0].ends_with(r#""Room","(1, x)",["a"]]"#), "{requests:?}");
    let action =
        r#"["c","go",["s","é"],["t",[["v",0,"X"]],["v",1,"_"]],["p","default","~","b",[],["c"]]]"#;
    assert_eq!(requests[2], format!(r#"["update",[],[],[[1,"a",{action}]],0]"#));
    assert_eq!((requests.len(), &*requests[4]), (5, r#"["stop"]"#));
}

#[test]
fn calls_backtrack_read_beliefs_and_replay_in_the_debugger() {
    let replies = r#"

{"need":"b"}
{"answer":[["l",1],9]}
{"answer":[["l",["o",0,"thing"]],9]}"#;
    let agent = "b(1). c(2). !g. +!g : my.f(X) & not .number(X) <- .print(X); +seen(X).";
    let project = Project::new(&WITH_ACTION, agent, replies);
    let run = typing(project.command(&["repl", "m.mas2j"]), ":run\n:goto 0\n:run\n:why seen(_)\n");
    assert!(
        run.stdout.starts_with("[a] thing\n") && run.stdout.contains("a does +seen("),
        "{run:?}"
    );
    let mut requests = project.log("requests");
    requests.retain(|request| !request.contains("update") && !request.contains("scene"));
    let beliefs = r#"["beliefs",0,[["p","default","","b",[1.0],[["c","source","self"]]]]]"#;
    let call = r#"["call","a","query","my.f",[["v",0,"X"]]]"#;
    assert_eq!(requests[1..], [call, beliefs, r#"["next",9]"#, r#"["stop"]"#]);
}

#[test]
fn a_pending_call_and_a_function_give_their_values() {
    let function = "package my; class G { String getName() { return \"my.g\"; } }";
    let replies = r#"

{"pending":4}
{"resume":[4,["l",3]]},{"event":["a","+!","extra"]}
{"answer":[["l",6],null]}"#;
    let agent = r#"{ register_function("my.G") } !g. +!g <- my.f(X); .print(my.g(X)). +!extra <- .print(hi)."#;
    let files = [&WITH_ACTION[..], &[("my/G.java", function)]].concat();
    let run = Project::new(&files, agent, replies).run(RUN);
    assert_eq!((run.said(), &*run.stderr), (vec!["hi", "6"], ""));
}

#[test]
fn only_the_sources_in_use_are_compiled_and_only_when_they_change() {
    let files = [
        ("src/m.mas2j", "MAS m { environment: p.Room agents: a; }"),
        ("src/a.asl", ""),
        (
            "src/elsewhere/Room.java",
            "package p; import q.*; /* Broken */ class Room { Door d; Key k; }",
        ),
        ("src/elsewhere/Parts.java", "package p; class Door { String s = \"Broken\"; }"),
        ("other/Key.java", "package q; class Key {}"),
        ("src/elsewhere/Broken.java", "package p; class Broken {"),
        ("lib/x.jar", ""),
        ("lib/jason-2.4.jar", ""),
    ];
    let project = Project::new(&files, "", "");
    let compilations = || {
        assert_ends(&project.run(&["run", "src/m.mas2j"]), 0, &[]);
        project.log("compiled")
    };
    let last = &compilations()[1];
    assert!(last.ends_with("lib/x.jar 0/Key.java 1/Parts.java 2/Room.java"), "{last}");
    assert!(!last.contains("jason-2.4"), "{last}");
    project.write("src/elsewhere/Broken.java", "");
    assert_eq!(compilations().len(), 2);
    project.write("other/Key.java", "package q; class Key { int teeth; }");
    assert_eq!(compilations().len(), 3);
}

#[test]
fn check_starts_nothing() {
    let project = Project::new(&WITH_ENVIRONMENT, "+at(_) <- go.", "");
    let run = project.run(&["check", "m.mas2j"]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    assert_eq!((project.log("compiled").len(), project.log("requests").len()), (0, 0));
    project.write("m.mas2j", "MAS m { environment: jaca.CartagoEnvironment agents: a; }");
    assert_ends(&project.run(&["check", "m.mas2j"]), 2, &["CArtAgO"]);
}

#[test]
fn without_a_jdk_or_jar_only_an_environment_prevents_a_run() {
    for (variable, cause) in
        [("JAVA_HOME", "no JDK"), ("JASON_HOME", "--jason-jar"), ("JASON_JAR", "`none`")]
    {
        for (files, status, output) in [(WITH_ENVIRONMENT, 2, ""), (WITH_ACTION, 0, "[a] hi\n")] {
            let project = Project::new(&files, "!g. +!g <- .print(hi). +!h <- my.f.", "");
            let mut command = project.command(RUN);
            command.env(variable, "none");
            let run = typing(command, "");
            assert_ends(&run, status, &[cause]);
            assert_eq!(run.stdout, output);
        }
    }
}

#[test]
fn the_option_comes_first_and_the_newest_cached_jar_last() {
    let project = Project::new(&WITH_ENVIRONMENT, "", "");
    let gradle = ".home/.gradle/caches/modules-2/files-2.1/io.github.jason-lang/jason-interpreter";
    for version in ["3.9.0", "3.10.0"] {
        project.write(&format!("{gradle}/{version}/abc/jason-interpreter-{version}.jar"), "");
    }
    project.write("mine.jar", "");
    for (option, jar) in [(&["--jason-jar", "mine.jar"][..], "mine.jar"), (&[], "3.10.0.jar")] {
        let mut command = project.command(&[RUN, option].concat());
        command.env_remove("JASON_HOME");
        assert_ends(&typing(command, ""), 0, &[]);
        assert!(project.log("compiled").pop().unwrap().contains(jar));
    }
}

#[test]
fn what_javac_says_is_explained() {
    let project = Project::new(&WITH_ENVIRONMENT, "", "");
    project.write("javac-Bridge", "    class file has wrong version 65.0, should be 61.0\n");
    assert_ends(&project.run(RUN), 2, &["needs Java 21", "is Java 17", "JAVA_HOME"]);
    project.write("javac-Bridge", "");
    let log = "0/Room.java:2: error: cannot find symbol\n    int size = oops;\n               ^\n  symbol: variable oops\n";
    project.write("javac-Room", log);
    assert_ends(&project.run(RUN), 2, &["Room.java:2:16", "cannot find symbol", "variable oops"]);
}

#[test]
fn a_jvm_that_fails_ends_the_run_after_what_it_printed() {
    for (reply, cause) in [
        (r#"{"error":["it broke","mend it"]}"#, "mend it"),
        ("die", "the JVM died (exit status: 9)"),
        (r#"{"add":["a",["?"]]}"#, "is not a term"),
    ] {
        let replies = format!("\n{{\"print\":[\"\",\"before\"]}}\n{reply}");
        let run =
            Project::new(&WITH_ENVIRONMENT, "!g. +!g <- go; .print(after).", &replies).run(RUN);
        assert_ends(&run, 1, &[cause]);
        assert_eq!(run.stdout, "before\n");
    }
}

#[test]
fn the_clock_follows_real_time_only_while_java_is_active() {
    let agent = "!g. +!g <- go; .wait(3600000); .print(math.floor(system.time / 100) mod 36000).";
    let replies = "\n\n{\"active\":true}\nsleep\n{\"succeed\":1}";
    let run = Project::new(&WITH_ENVIRONMENT, agent, replies).run(RUN);
    assert!(run.said()[0].parse::<u32>().unwrap() >= 2, "{run:?}");
}

#[test]
fn a_grid_model_is_drawn() {
    let replies = r#"

{"grid":[3,2]},{"cell":[[1,0],4,"gold",true]},{"body":[0,[2,1]]}"#;
    let project = Project::new(&WITH_ENVIRONMENT, "", replies);
    assert_ends(&project.run(&["run", "m.mas2j", "--scene", "scene"]), 0, &[]);
    let scene = project.log("scene").concat();
    for part in [r#""to":[3.0,2.0]"#, r#""id":"gold@1,0""#, r#""position":[2.5,1.5]"#] {
        assert!(scene.contains(part), "{scene}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_java_text_upsets_the_search_for_sources(
        text in r#"(class |Room|package |[a-b.{}"'\\/*é \n]){0,40}"#,
    ) {
        let project = Project::new(&WITH_ENVIRONMENT, "", "");
        project.write("Room.java", &format!("class Room {text}"));
        prop_assert!([0, 2].contains(&project.run(&["check", "m.mas2j"]).status));
    }
}
