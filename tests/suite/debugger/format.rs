//! Version 2 of the checkpoint, seen as the CBOR that it is.

use std::fs;
use std::path::Path;

use ciborium::Value;
use tertulia::Random;

use crate::support::{Run, folder_with, tertulia};

const HEADER: usize = 36;

fn decoded(file: &Path) -> Value {
    ciborium::from_reader(&fs::read(file).unwrap()[HEADER..]).unwrap()
}

fn fixture(name: &str) -> Value {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/checkpoints-2");
    decoded(&fixtures.join(name).with_extension("bin"))
}

/// The state in which a run of one agent is saved.
fn saved(source: &str, options: &[&str]) -> Value {
    let folder = folder_with(&[("a.asl", source)]);
    tertulia(folder.path(), &[&["run", "a.asl", "--save", "c"], options].concat());
    decoded(&folder.path().join("c"))
}

/// Resumes a state, under a sound header.
fn resume(state: &Value) -> Run {
    let mut body = Vec::new();
    ciborium::into_writer(state, &mut body).unwrap();
    let (length, checksum) = (body.len() as u64, crc32fast::hash(&body));
    let start = b"tertulia checkpoint\n\x02\0\0\0";
    let file = [&start[..], &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat();
    let folder = folder_with(&[]);
    fs::write(folder.path().join("c"), file).unwrap();
    tertulia(folder.path(), &["run", "--resume", "c", "--until", "10s"])
}

/// The value of every field with this name, at any depth.
fn fields<'a>(value: &'a mut Value, name: &str) -> Vec<&'a mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(|item| fields(item, name)).collect(),
        Value::Map(entries) => {
            (entries.iter_mut())
                .flat_map(|(key, value)| {
                    if key.as_text() == Some(name) { vec![value] } else { fields(value, name) }
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

fn field(value: &Value, name: &str) -> Value {
    fields(&mut value.clone(), name).swap_remove(0).clone()
}

/// The declarations of the stored types, without comments. They may only be added to.
#[test]
fn the_schema_is_as_pinned() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/checkpoint/v2");
    let (mut schema, mut is_inside) = (String::new(), false);
    for file in ["run.rs", "tables.rs", "agent.rs"] {
        for line in fs::read_to_string(folder.join(file)).unwrap().lines() {
            is_inside |= ["records! {", "variants! {", "tables! {"].contains(&line);
            let is_declaration = is_inside || line.starts_with("pub(crate) type");
            if is_declaration && !line.is_empty() && !line.trim_start().starts_with("//") {
                schema += &format!("{line}\n");
            }
            is_inside &= line != "}";
        }
    }
    insta::assert_snapshot!(schema);
}

/// A row of the terms as text. Cursors hold no compound terms.
fn term(state: &Value, index: &Value) -> String {
    let row = |table, index: &Value| {
        field(state, table).as_array().unwrap()[index.deserialized::<usize>().unwrap()].clone()
    };
    let stored = row("terms", index);
    let Some([(kind, content)]) = stored.as_map().map(Vec::as_slice) else { return "[]".into() };
    match kind.as_text().unwrap() {
        "number" => content.as_float().unwrap().to_string(),
        "atom" => row("symbols", content).into_text().unwrap(),
        "string" => format!("{:?}", content.as_text().unwrap()),
        "cons" => {
            let [head, tail] = ["head", "tail"].map(|part| term(state, &field(content, part)));
            format!("[{head}|{tail}]")
        }
        _ => panic!("a new kind of cursor: {stored:?}"),
    }
}

#[test]
fn the_cursors_of_actions_are_as_checkpoints_expect() {
    let source = include_str!("../../fixtures/checkpoints-1/programs/retries.asl");
    let state = saved(source, &["--until", "150ms"]);
    let cursors = |state: &Value| {
        let mut cursors =
            Vec::from_iter(fields(&mut state.clone(), "retry").iter().map(|it| term(state, it)));
        cursors.sort();
        cursors.join("\n")
    };
    assert_eq!(cursors(&state), cursors(&fixture("retries")));
    insta::assert_snapshot!(cursors(&state));
}

#[test]
fn an_index_that_is_out_of_range_is_refused_with_the_cause() {
    let mut random = Random::new(0, "indexes");
    for (name, key, cause) in [
        ("loops", "functor", "no symbol number 99999"),
        ("loops", "place", "no place number 99999"),
        ("loops", "tail", "no term number 99999"),
        ("loops", "plan", "no plan number 99999"),
        ("loops", "rule", "no rule number 99999"),
        ("loops", "library", "no library number 99999"),
        ("loops", "steps", "compiles differently"),
        ("loops", "instructions", "compiles differently"),
        ("retries", "step", "at step 99999"),
        ("loops", "floor", "beyond the last cell"),
        ("loops", "activation", "no running rule number 99999"),
        ("loops", "choices", "beyond its stacks"),
        ("loops", "order", "out of order"),
        ("loops", "wake", "no agent number 99999"),
        ("intentions", "frame", "missing frame"),
        ("steps-4", "internal", "no intention slot number 99999"),
        ("grid-25", "world", "no world number 99999"),
        ("grid-25", "version", "version 99999"),
    ] {
        let mut state = fixture(name);
        let mut indexes = fields(&mut state, key);
        indexes.retain(|value| value.is_integer());
        assert!(!indexes.is_empty(), "{name} has no {key}");
        let chosen = random.below(indexes.len());
        *indexes[chosen] = 99_999.into();
        let run = resume(&state);
        assert!(run.status == 2 && run.stderr.contains(cause), "{key}: {run:#?}");
    }
}

#[test]
fn a_field_from_a_later_build_is_refused_by_name() {
    let mut state = fixture("waits");
    assert_eq!(resume(&state).status, 0);
    fields(&mut state, "agent")[0].as_map_mut().unwrap().push(("mood".into(), 1.into()));
    let run = resume(&state);
    assert!(
        run.status == 2 && run.stderr.contains("newer Tertulia: unknown field `mood`"),
        "{run:#?}"
    );
}

#[test]
fn only_the_limits_that_were_set_are_stored() {
    assert!(fields(&mut saved("", &[]), "limits").is_empty());
    // This value is also the default.
    let limits = field(&saved("", &["--limit", "agents=2000000"]), "limits");
    assert_eq!(limits, Value::Map(vec![("agents".into(), 2_000_000.into())]));
}

#[test]
fn a_deep_term_comes_back() {
    let source = "!g(100000, x).
        +!g(0, T) <- T = f(f(_)); .print(deep).
        +!g(N, T) <- !g(N - 1, f(T)).";
    let folder = folder_with(&[("a.asl", source)]);
    let whole = tertulia(folder.path(), &["run", "a.asl"]);
    tertulia(folder.path(), &["run", "a.asl", "--max-cycles", "90000", "--save", "c"]);
    let resumed = tertulia(folder.path(), &["run", "--resume", "c"]);
    assert!(whole.stdout.contains("deep"), "{whole:#?}");
    assert_eq!((resumed.status, resumed.stdout), (0, whole.stdout));
}

/// What is worked out again on import must be what was left out on export.
#[test]
fn a_version_1_file_saved_again_is_the_same_after_one_more_round_trip() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/checkpoints-1");
    let folder = folder_with(&[]);
    for name in ["bar-busy", "loops", "intentions", "values", "society", "talk-6", "grid-26"] {
        let old = fixtures.join(name).with_extension("bin");
        for (from, to) in [(old.to_str().unwrap(), "once"), ("once", "twice")] {
            tertulia(folder.path(), &["run", "--resume", from, "--max-cycles", "0", "--save", to]);
        }
        let [once, twice] = ["once", "twice"].map(|it| fs::read(folder.path().join(it)).unwrap());
        assert!(once == twice, "{name}");
    }
}
