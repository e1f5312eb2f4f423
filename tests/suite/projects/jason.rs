//! .mas2j and .jcm files.

use super::{TELLER, assert_mentions, assert_refused};
use crate::support::{Run, folder_with, run_with, tertulia};

fn run(name: &str, project: &str) -> Run {
    run_with(&[(name, project), ("a.asl", TELLER), ("more/in/c.asl", TELLER)], &["run", name])
}

#[test]
fn projects_of_every_age_load() {
    for infrastructure in ["Centralised", "Local", "Local(pool, 2, 100)"] {
        let project = format!(
            r#"/* old */ MAS m {{
                infrastructure: {infrastructure}
                agents: a [beliefs="b(1), b(\"x\")", verbose=1]; // a comment
                        ant a.asl #2 at "host"; none a #0; bee .\in\c [beliefs="b(2)"] #1
                classpath: "lib/x.jar";
                aslSourcePath: "spare"; "more";
            }}"#
        );
        let run = run("m.mas2j", &project);
        assert_eq!(run.stdout, "[a] [\"x\",1]\n[ant1] []\n[ant2] []\n[bee] [2]\n", "{run:?}");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn java_is_named_before_the_run() {
    let agents = "agents: a agentClass my.Agent // why\n agentArchClass my.Arch beliefBaseClass my.Base(\")\");";
    let harmless = run("m.mas2j", &format!("MAS m {{ {agents} }}"));
    assert_eq!((harmless.status, harmless.said()), (0, vec!["[]"]));
    assert_mentions(&harmless, &["`my.Agent`", "`my.Arch`", "`my.Base`"]);
    let fatal = run("m.mas2j", &format!("MAS m {{ environment: my.Mars(1, f(x)) {agents} }}"));
    assert_refused(&fatal, &["`my.Mars`", "[world]", "`my.Arch`"]);
}

#[test]
fn each_mistake_has_its_line() {
    for (line, message) in [
        ("agents: a #2\nb;", "expected `;`"),
        ("agent: a;", "did you mean `agents`?"),
        ("agents: a #-1;", "a whole number"),
        ("agents: a [beliefs=“b”];", "curly quote"),
        ("infrastructure: Local(pool agents: a; {", "brackets that are closed"),
        ("agents: a; d;", "cannot find `d.asl`"),
    ] {
        assert_refused(&run("m.mas2j", &format!("MAS m {{\n{line}\n}}")), &["m.mas2j:2:", message]);
    }
}

#[test]
fn deep_brackets_need_no_stack() {
    let brackets = "(".repeat(50_000) + &")".repeat(50_000);
    let run = run("m.mas2j", &format!("MAS m {{ infrastructure: Local{brackets} agents: a; }}"));
    assert_eq!(run.said(), ["[]"]);
}

#[test]
fn jacamo_agents_load_and_the_rest_is_named() {
    let agents = "agent a { beliefs: b(1), b(\"x, y\")\n b(3) }
        agent ant : a.asl { instances: 2 }
        agent c { instances: ana, bob }
        asl-path: spare, more/in";
    let expected = "[a] [3,\"x, y\",1]\n[ant1] []\n[ant2] []\n[ana] []\n[bob] []\n";
    assert_eq!(run("m.jcm", &format!("mas m {{ {agents} }}")).stdout, expected);
    let java =
        "workspace w { artifact c: my.Counter(\"}\") } organisation o : o.xml { group g: h }";
    let run = run("m.jcm", &format!("mas m {{ {agents}\n{java} }}"));
    assert_refused(&run, &["workspace `w`", "organisation `o`"]);
}

#[test]
fn the_rarer_forms_of_both_grammars_load() {
    for (name, project, expected) in [
        ("m.jcm", "mas my.app { agent a }", "[a] []\n"),
        ("m.jcm", "mas m { agent my.bob : a.asl }", "[my.bob] []\n"),
        ("m.jcm", "mas m { node n1\n agent a }", "[a] []\n"),
        ("m.jcm", "mas m { agent a\n node n1 running @ 10.1.1.17:30 }", "[a] []\n"),
        ("m.jcm", "mas m { agent a { beliefs: b(1) [x], b(1e+3) } }", "[a] [1000,1]\n"),
        ("m.mas2j", "MAS m { agents: a [x=1.5e+3]; }", "[a] []\n"),
    ] {
        let run = run(name, project);
        assert_eq!((run.status, &*run.stdout), (0, expected), "{project}\n{run:?}");
    }
    let twice = run("m.mas2j", r#"MAS m { agents: a [beliefs="b(1)", beliefs="b(2)"]; }"#);
    assert_eq!(twice.said(), ["[2]"]);
    assert_mentions(&twice, &["only the last `beliefs`"]);
    assert_refused(&run("m.mas2j", "MAS m { agents: self a.asl; }"), &["called `self`"]);
}

#[test]
fn a_project_file_may_be_in_a_subfolder() {
    let folder = folder_with(&[
        ("config/named.mas2j", r#"MAS m { agents: a; aslSourcePath: "src/agents"; }"#),
        ("config/path.mas2j", "MAS m { agents: a src/agents/a.asl; }"),
        ("src/main/resources/usual.jcm", "mas m { agent a : c.asl }"),
        ("config/own.mas2j", r#"MAS m { agents: a own.asl; aslSourcePath: "src/agents"; }"#),
        ("config/own.asl", r#"{ include("a.asl") }"#),
        ("config/stray.mas2j", "MAS m { agents: a stray.asl; }"),
        ("own.asl", "b(wrong)."),
        ("stray.asl", TELLER),
        ("src/agents/a.asl", TELLER),
        ("src/agt/c.asl", TELLER),
    ]);
    for (from, project) in [
        ("", "config/named.mas2j"),
        ("config", "named.mas2j"),
        ("config", "path.mas2j"),
        ("src", "main/resources/usual.jcm"),
        ("", "config/own.mas2j"),
        ("", "config/stray.mas2j"),
    ] {
        let run = tertulia(&folder.path().join(from), &["run", project]);
        assert_eq!((run.status, &*run.stdout), (0, "[a] []\n"), "{project}\n{run:?}");
    }
    let stray = tertulia(&folder.path().join("config"), &["run", "stray.mas2j"]);
    assert_refused(&stray, &["cannot find `stray.asl`"]);
}

#[test]
fn a_project_that_starts_the_test_runner_points_to_the_test_command() {
    for (name, project) in [
        ("t.jcm", r#"mas t { agent test_manager { goals: create_tester_agents("./src", ".*") } }"#),
        ("t.mas2j", "MAS t { agents: boss test_manager.asl; }"),
    ] {
        assert_refused(&run(name, project), &["Jason's test runner", "`tertulia test src/test`"]);
    }
}
