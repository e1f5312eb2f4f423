//! Where a Jason or JaCaMo project keeps its sources.
//!
//! Jason takes paths from the folder that it is started in, which need not hold the project file.

use super::Project;
use crate::source::{self, Files, path};

/// Where Jason's and JaCaMo's project templates keep the agents.
pub(crate) const USUAL_FOLDERS: [&str; 4] = ["src/agt", "src/agt/inc", "src/asl", "src/asl/inc"];

/// How far above the project file its root may be, as from `src/main/resources/config`.
const HIGHEST_ROOT: usize = 4;

/// Sets the search path, given the source folders that the project file names.
pub(super) fn search(project: &mut Project, named: &[String]) {
    let base = project.files.base().to_owned();
    named.iter().for_each(|folder| project.search_in(folder));
    for folder in USUAL_FOLDERS {
        if source::is_folder(&path::join(&base, folder)) {
            project.search_in(folder);
        }
    }
    let Some(root) = other_root(project, named) else { return };
    for folder in folders(named).map(|folder| path::join(&root, folder)) {
        if source::is_folder(&folder) {
            project.search_in(&path::relative(&base, &folder));
        }
    }
}

fn folders(named: &[String]) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(named.iter().map(String::as_str)).chain(USUAL_FOLDERS)
}

/// The working directory, or else the nearest folder above, that has what the project's own lacks.
fn other_root(project: &Project, named: &[String]) -> Option<String> {
    let base = project.files.base();
    let sources = project.agents.iter().map(|agent| agent.source.as_str());
    let lacking: Vec<&str> = sources.filter(|it| project.files.find(it, None).is_err()).collect();
    let above = (1..=HIGHEST_ROOT).map(|height| path::join(base, &"../".repeat(height)));
    [String::new()].into_iter().chain(above).find(|root| {
        let is_in = |root: &str, folder: &str| source::is_folder(&path::join(root, folder));
        if lacking.is_empty() {
            // The agents may still include files from there.
            return root.is_empty() && named.iter().any(|it| !is_in(base, it) && is_in(root, it));
        }
        let has = |source: &&str| {
            // A file that merely lies in some folder above is not taken for the project's.
            let skips_root = !root.is_empty() && path::folder_of(&path::normal(source)).is_empty();
            let mut places =
                folders(named).filter(|it| !skips_root || !path::normal(it).is_empty());
            let source = source.strip_prefix("file:").unwrap_or(source);
            places
                .any(|it| Files::default().open(&path::join(&path::join(root, it), source)).is_ok())
        };
        lacking.iter().any(has)
    })
}
