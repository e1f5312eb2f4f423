//! Layers depend one way, in the order that the architecture page gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter((path.extension() == Some("rs".as_ref())).then(|| path.to_owned()))
        }
    }
}

/// The words and marks of the code, without its lines of comment.
fn tokens(text: &str) -> Vec<&str> {
    let is_mark = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let pieces = code.flat_map(|line| line.split_inclusive(is_mark));
    let parts = pieces.flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
        [word, mark.trim()]
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// The first name of a path, or of each path in a group such as `{a::b, c}`.
fn first_names<'a>(path: &[&'a str]) -> Vec<&'a str> {
    if path[0] != "{" {
        return vec![path[0]];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for pair in path.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (depth, pair[0], pair[1]) {
            (0, ..) => break,
            (1, "{" | ",", name) if name != "}" => names.push(name),
            _ => {}
        }
    }
    names
}

/// What a module `depth` levels down takes from the crate's root, by `crate::` or by `super::`.
fn names_from_the_root(text: &str, depth: usize) -> BTreeSet<&str> {
    let tokens = tokens(text);
    let roots = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    let paths = (0..tokens.len()).flat_map(|at| roots.each_ref().map(|root| (at, root)));
    paths
        .filter_map(|(at, root)| tokens[at..].strip_prefix(&**root))
        .flat_map(first_names)
        .collect()
}

/// The layer of each item that the crate's root exports, such as `Project`.
fn exported_items() -> BTreeMap<&'static str, &'static str> {
    let tokens = tokens(include_str!("../../src/lib.rs"));
    let mut layers = BTreeMap::new();
    for statement in tokens.split(|token| *token == ";") {
        if let Some(at) = statement.windows(2).position(|pair| pair == ["pub", "use"]) {
            let (layer, rest) = statement[at + 2..].split_first().unwrap();
            let items = rest.iter().filter(|word| word.starts_with(char::is_uppercase));
            layers.extend(items.map(|item| (*item, *layer)));
        }
    }
    layers
}

#[test]
fn each_layer_uses_only_those_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let layers: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let exported = exported_items();
    for file in sources(&root) {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        let own = module.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main", "build"].contains(&own) {
            continue;
        }
        let rank = layers
            .iter()
            .position(|layer| *layer == own)
            .unwrap_or_else(|| panic!("{own} is not on the page"));
        let depth = module.iter().filter(|name| *name != "mod").count();
        for name in names_from_the_root(&fs::read_to_string(&file).unwrap(), depth) {
            let layer = exported.get(name).unwrap_or(&name);
            assert!(
                !layers[rank + 1..].contains(layer),
                "{file:?} uses `{name}`, of a later layer"
            );
        }
    }
}

#[test]
fn every_way_to_name_another_layer_is_seen() {
    let text = "
        use crate::plain;
        use crate::renamed as other;
        use crate::{first, second::{inner, Other}, Third};
        use crate::{
            wrapped::Type,
            last,
        };
        use super::super::relative::Type;
        use super::sibling;
        // use crate::remark;
        pub(crate) fn f() { $crate::called::g(a, b) }";
    let seen =
        ["Third", "called", "first", "last", "plain", "relative", "renamed", "second", "wrapped"];
    assert_eq!(names_from_the_root(text, 2), BTreeSet::from(seen));
    assert_eq!(exported_items()["Project"], "project");
    assert_eq!(exported_items()["Simulation"], "runtime");
}
