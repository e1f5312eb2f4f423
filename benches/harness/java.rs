//! Projects with a Java environment, on the same JDK and jar for both systems.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::measure::{Job, side_by_side};
use crate::modes::{compare, comparison_table};
use crate::program::{JASON, Program};
use crate::{Options, Result};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/java");

/// The name, the agents' source, their number, the work of each, and Jason's infrastructure.
const PROGRAMS: [(&str, &str, u32, u32, &str); 3] = [
    ("one agent acts", "actor", 1, 100_000, "Local"),
    ("100 agents act", "actor", 100, 3_000, "Local(pool,2,100)"),
    ("one agent reasons", "thinker", 1, 400, "Local"),
];

fn jdk(program: &str) -> PathBuf {
    env::var_os("JAVA_HOME")
        .map_or(program.into(), |home| Path::new(&home).join("bin").join(program))
}

pub fn run(options: &Options) -> Result<()> {
    let jar = env::var("JASON_JAR").map_err(|_| "set JASON_JAR to Jason's jar")?;
    let class_path = env::join_paths(env::split_paths(&jar).chain([".".into()]))?;
    let class_path = class_path.to_string_lossy();
    let mut table = comparison_table("A Java environment, start-up included and compiling not");
    for (name, source, count, size, infrastructure) in PROGRAMS {
        let program = Program::new(name, "", format!("[judge] = {count}"))?;
        for file in fs::read_dir(SOURCES)? {
            let file = file?;
            fs::copy(file.path(), program.path(&file.file_name().to_string_lossy()))?;
        }
        let project = format!(
            "MAS bench {{ infrastructure: {infrastructure} environment: Counter agents: \
             judge [beliefs=\"agents({count})\"]; {source} [beliefs=\"size({size})\"] #{count}; }}"
        );
        fs::write(program.path("main.mas2j"), project)?;
        let folder = program.path("");
        let mut javac = Command::new(jdk("javac"));
        if !javac.args(["-cp", &jar, "Counter.java"]).current_dir(&folder).status()?.success() {
            return Err("the environment does not compile".into());
        }
        // This fills Tertulia's cache of classes. A run with no rounds prints no result.
        let first = program.on_tertulia(options, &["--max-cycles", "0"])?;
        side_by_side(&[Job { repeats: 1, ..first }], options);
        let java = jdk("java").to_string_lossy().into_owned();
        let words = [&*java, "-Djava.awt.headless=true", "-cp", &class_path]
            .into_iter()
            .chain(["jason.infra.local.RunLocalMAS", "main.mas2j", "--no-net"])
            .chain(["--log-conf", "logging.properties"]);
        let jason = program.job(JASON, words, options.peer_repeats.unwrap_or(options.repeats));
        compare(&program, vec![jason], &mut table, options)?;
    }
    table.finish()
}
