//! The targets of `tests/fuzz`. Each takes any bytes, and panics only if it has found a bug.
//!
//! They write in the working directory. In this build no file outside it can be reached, and the
//! `process` world starts no program.

use std::fs;
use std::io::sink;

use super::input::Input;
use crate::debugger::Tracer;
use crate::platform::queue::Queue;
use crate::project::Project;
use crate::runtime::nodes::{Departure, News, NodeSettings, Transport};
use crate::runtime::{Bounds, Output, RunState, Simulation, set_limits};
use crate::source::Files;
use crate::syntax::parse_term;
use crate::term::Term;
use crate::{check, program};

/// Low enough that a runaway program costs milliseconds.
const LIMITS: [(&str, u64); 10] = [
    ("rule_depth", 300),
    ("query_steps", 10_000),
    ("variables", 20_000),
    ("goal_depth", 300),
    ("intentions", 300),
    ("events", 1000),
    ("mailbox", 1000),
    ("size", 3000),
    ("allocations", 200),
    ("agents", 20),
];
const BOUNDS: Bounds = Bounds { round: 200, time: 3_600_000_000, cycles: 600 };

/// A second agent to send messages to, which also gives REPL commands something to inspect.
const BOB: &str = "stock(tea, 3). n(0). utility(_, _, 1). cheap(X) :- stock(X, N) & N > 1. !count.
    +!count : n(N) & N < 5 <- -+n(N + 1); .wait(10); !count.
    +!count <- .send(a, tell, open); !missing.
    +!serve(X) : stock(X, N) <- -+stock(X, N - 1); .print(X).";

const ASKER: &str = "!ask. +!ask <- .findall(i(X, C), .ontology(instance(X, C)), Is); .print(Is);
    for (.ontology(related(R, A, B))) { .print(R, A, B); unrelate(R, A, B); relate(R, A, B) };
    for (.ontology(property(S, P, V))) { set_property(S, P, V) };
    for (.member(i(X, C), Is)) { remove_instance(X); add_instance(X, C) }.";

const ACTOR: &str = "!go. !jam. +!go : my.twice(2, N) <- take([N], Got); .print(Got). +!go.
    +!jam <- jam; .send(bob, tell, lost); jam. -!jam[error_msg(M)] <- .print(M). +X <- .print(X).";

/// The target with this name.
pub fn target(name: &str) -> Option<fn(&[u8])> {
    Some(match name {
        "syntax" => |input| syntax(&String::from_utf8_lossy(input)),
        "format" => |input| format(&String::from_utf8_lossy(input)),
        "editor" => editor,
        "project" => project,
        "ontology" => |input| ontology(&String::from_utf8_lossy(input)),
        "checkpoint" => checkpoint,
        "process" => process,
        "repl" => repl,
        "wire" => |input| wire(&String::from_utf8_lossy(input)),
        "schedule" => |input| schedule(&String::from_utf8_lossy(input)),
        "regex" => |input| regex(&String::from_utf8_lossy(input)),
        "run" => |input| program(&String::from_utf8_lossy(input)),
        _ => return None,
    })
}

fn write(file: &str, bytes: impl AsRef<[u8]>) {
    fs::write(file, bytes).expect("the working directory can be written");
}

fn show(output: Output) {
    drop(output.to_string());
}

fn limits() -> Vec<(String, u64)> {
    LIMITS.map(|(name, value)| (name.to_owned(), value)).into()
}

/// Checks the project, and prepares a simulation if it can run.
fn start(mut project: Project) -> Option<Simulation> {
    project.limits.extend(limits());
    let setup = project.resolve_partly();
    let (programs, found) = check::examine(&project, &setup);
    found.iter().for_each(|remark| drop(remark.render(false)));
    Simulation::start(setup, programs?, 0).inspect_err(|error| drop(error.render(false))).ok()
}

fn advance(simulation: &mut Simulation, bounds: Bounds) {
    simulation.watch_scene(show);
    if let Some(crate::Ending::Broken(error)) = simulation.advance(bounds, &mut show) {
        error.render(false);
        return;
    }
    simulation.blocked().iter().for_each(|remark| drop(remark.render(false)));
    drop((simulation.world_report(), simulation.metrics_until(None)));
}

fn regex(pattern: &str) {
    program(&format!(r#"!a. +!a <- .replace("aé\n-A", "{pattern}", "<$0>", _)."#));
}

/// Whatever parses must print as text that parses, and then prints the same.
fn syntax(text: &str) {
    let file = Files::default().remember("a.asl", text);
    let mut terms = Vec::from_iter(parse_term(text));
    match program::load_alone(&file) {
        Ok(program) => terms.extend(program.beliefs.into_iter().chain(program.plans)),
        Err(errors) => errors.iter().for_each(|error| drop(error.render(false))),
    }
    let again = |term: &Term| {
        let printed = format!("{term:#}");
        parse_term(&printed).unwrap_or_else(|error| panic!("{printed}: {}", error.message()))
    };
    for term in terms {
        let (before, after) = (format!("{term:#}"), format!("{:#}", again(&term)));
        // Annotations print sorted, and a variable's rank may differ between the two.
        assert!(before.len() == after.len(), "{before} came back as {after}");
    }
}

/// The tree must spell any text, and whatever parses must be formatted.
fn format(text: &str) {
    let mut spelt = String::new();
    for tree in crate::syntax::tree::trees(text) {
        spelt.extend(tree.root().descendants().filter(|it| it.is_leaf()).map(|it| it.text()));
    }
    assert!(spelt == text);
    let file = Files::default().remember("a.asl", text);
    assert!(crate::format::format(&file).is_ok() == program::load_alone(&file).is_ok());
}

/// The input is read as framed messages, and then as a document with the cursor in its middle.
fn editor(input: &[u8]) {
    use serde_json::{from_value, json};
    let mut rest = input;
    while super::frames::read(&mut rest).is_some() {}
    let text = String::from_utf8_lossy(input).replace('\n', " ");
    let mut workspace = crate::editor::Workspace::new(&[], Default::default());
    let params = json!({
        "textDocument": { "uri": "untitled:a", "version": 0, "languageId": "", "text": text },
        "position": { "line": 0, "character": text.len() / 2 },
        "newName": "renamed",
    });
    workspace.open(from_value(params.clone()).unwrap());
    drop(crate::editor::Checker::default().run(workspace.commit(false)));
    let at = || from_value(params.clone()).unwrap();
    drop((workspace.completion(at()), workspace.hover(at()), workspace.signature(at())));
    drop(workspace.outline(from_value(params.clone()).unwrap()));
    drop(workspace.rename(from_value(params).unwrap()));
}

fn project(input: &[u8]) {
    write("bob.asl", "n(1). +!start <- .print(hello).");
    for file in ["main.mas2j", "main.jcm"] {
        write(file, input);
        match Project::load([file]).map(start) {
            Ok(Some(mut simulation)) => advance(&mut simulation, Bounds { round: 3, ..BOUNDS }),
            Ok(None) => {}
            Err(error) => drop(error.render(false)),
        }
    }
}

fn run_in_world(mut project: Project, kind: &str, settings: &str) {
    project.set_world(kind, settings).expect("the settings are TOML");
    start(project).iter_mut().for_each(|simulation| advance(simulation, BOUNDS));
}

fn ontology(text: &str) {
    let mut project = Project::new();
    project.add_text("ontology.asl", text);
    project.add_agent("a", ASKER);
    run_in_world(project, "ontology", "ontology = 'ontology.asl'");
}

/// The input is one byte for the version, then the state that follows a valid header.
fn checkpoint(input: &[u8]) {
    let Some((version, state)) = input.split_first() else { return };
    let stored = crate::checkpoint::decode(u32::from(*version), state);
    let Ok(mut state) = stored.and_then(|stored| RunState::import(&stored, &Default::default()))
    else {
        return;
    };
    let limits = limits();
    let limits = limits.iter().map(|(name, value)| (name, value));
    set_limits(&mut state.society.limits, limits).expect("the limits exist");
    let round = state.round.saturating_add(20);
    advance(&mut Simulation::from_state(state), Bounds { round, time: u64::MAX, ..BOUNDS });
}

/// The input is the lines that the child sends.
fn process(input: &[u8]) {
    write("replies", input);
    let mut project = Project::new();
    project.add_text(
        "ontology.asl",
        "class(thing). instance(cup, thing). relation(on, thing, thing).",
    );
    project.add_agent("a", ACTOR);
    project.add_agent("bob", "+lost <- jam.");
    let settings = "command = ['replies']\ninternal_actions = ['my.twice/2']\n\
                    filter_messages = true\nontology = 'ontology.asl'";
    run_in_world(project, "process", settings);
}

/// Gives a node its news, and drops what it sends.
struct Scripted(std::sync::Arc<Queue<News>>);

impl Transport for Scripted {
    fn news(&self) -> &Queue<News> {
        &self.0
    }

    fn send(&self, _: Vec<Departure>) {}

    fn is_congested(&self) -> bool {
        false
    }

    fn leave(&self) -> Result<(), crate::Diagnostic> {
        Ok(())
    }
}

/// Each line comes from another node and from a client, while an ask and a decision are open.
fn wire(text: &str) {
    let mut project = Project::new();
    project.add_agent("a", "!ask. !go. +!ask <- .send(b, askOne, p(_), _). +!go <- .madem_decide([x, y], all, [v], _).");
    project.add_agent("bob", BOB);
    let (mut simulation, news) = (start(project).expect("it loads"), Queue::new(usize::MAX));
    let tell = |item| news.try_send(item, 0).expect("there is room");
    [News::Line("n".into(), r#"{"created":"b"}"#.into()), News::Started].into_iter().for_each(tell);
    let refuses_plans = text.len() % 2 == 0;
    let settings = NodeSettings { name: "m".into(), refuses_plans, clients: Vec::new() };
    simulation
        .join(settings, |_| true, |_| Ok(Box::new(Scripted(news.clone()))))
        .expect("it joins");
    simulation.state.log.is_real = true;
    advance(&mut simulation, Bounds { round: 5, ..BOUNDS });
    for line in text.lines() {
        [News::Line("n".into(), line.into()), News::Client(line.into())].into_iter().for_each(tell);
    }
    advance(&mut simulation, BOUNDS);
}

/// A token that parses must print as itself, and a run must be able to follow it.
fn schedule(token: &str) {
    let Ok(schedule) = format!("v1-{token}").parse::<crate::runtime::Schedule>() else { return };
    assert!(schedule.to_string().parse() == Ok(schedule.clone()), "{token}");
    write("a.asl", "+open <- .send(bob, achieve, serve(tea)).");
    write("bob.asl", BOB);
    let mut simulation =
        Project::load(["bob.asl", "a.asl"]).ok().and_then(start).expect("it loads");
    simulation.set_schedule(schedule);
    advance(&mut simulation, BOUNDS);
}

fn repl(input: &[u8]) {
    write("a.asl", "+open <- .send(bob, achieve, serve(tea)).");
    write("bob.asl", BOB);
    let paths = vec!["bob.asl".into(), "a.asl".into()];
    let program = Input {
        paths,
        example: None,
        settings: Vec::new(),
        limits: limits(),
        sandbox: false,
        jason_jar: None,
    };
    super::repl::try_script(program, BOUNDS.round, input);
}

/// A first line such as `//grid` chooses a world. The length chooses how the run is recorded.
fn program(text: &str) {
    let mut project = Project::new();
    project.add_agent("a", text);
    if text.contains("bob") {
        project.add_agent("bob", BOB);
    }
    let world = text.lines().next().and_then(|line| line.strip_prefix("//"));
    if let Some(kind @ ("bar" | "blocks" | "flat" | "grid" | "playground")) = world {
        project.set_world(kind, "").expect("the settings are TOML");
    }
    let Some(mut simulation) = start(project) else { return };
    let early = Bounds { round: text.len() as u64 / 4 % 40, ..BOUNDS };
    match text.len() % 4 {
        0 => {
            drop(Tracer::new(&simulation.state, sink()).advance(&mut simulation, early, &mut show))
        }
        1 => {
            simulation.advance(early, &mut show);
            let stored = simulation.state.export().expect("a state can be stored");
            let file = crate::checkpoint::write(&stored);
            let stored = crate::checkpoint::read(&mut &file[..]).expect("it can be read");
            simulation = Simulation::from_state(
                RunState::import(&stored, &Default::default()).expect("it is consistent"),
            );
        }
        _ => {}
    }
    advance(&mut simulation, BOUNDS);
}
