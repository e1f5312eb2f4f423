//! .mas2j and .jcm files.

use super::{TELLER, assert_mentions, assert_refused};
use crate::support::{Run, run_with};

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
