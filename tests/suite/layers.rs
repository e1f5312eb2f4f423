//! Layers depend one way, in the order that the architecture page gives.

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

#[test]
fn each_layer_uses_only_those_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let layers: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in sources(&root) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap();
        let own = top.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "build"].contains(&own) {
            continue;
        }
        let rank = layers
            .iter()
            .position(|layer| *layer == own)
            .unwrap_or_else(|| panic!("{own} is not on the page"));
        let text = fs::read_to_string(&file).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for line in code {
            let later =
                layers[rank + 1..].iter().find(|later| line.contains(&format!("crate::{later}::")));
            assert_eq!(later, None, "{file:?}: {line}");
        }
    }
}
