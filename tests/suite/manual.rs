//! The README and `docs/`: their programs, commands and links.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{command, folder_with, run_with, tertulia};

struct Page {
    path: PathBuf,
    text: String,
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["docs", "docs/libraries"].map(|name| fs::read_dir(root.join(name)).unwrap());
    let paths = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .chain(["README.md", "benches/README.md", "editors/README.md"].map(|name| root.join(name)))
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| Page { text: fs::read_to_string(&path).unwrap(), path })
        .collect()
}

impl Page {
    /// The language and text of each fenced block.
    fn blocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    }

    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    fn has_anchor(&self, anchor: &str) -> bool {
        let headings = self.prose().flat_map(str::lines).filter(|line| line.starts_with('#'));
        let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        headings
            .map(|line| line.chars().filter(is_kept).collect::<String>())
            .any(|heading| heading.trim().to_lowercase().replace(' ', "-") == anchor)
    }
}

/// Writes a listing whose first line is a comment that names its file.
fn write_listing(folder: &Path, listing: &str) {
    let first = listing.lines().next().unwrap_or_default();
    let Some(title) = first.strip_prefix("// ").or(first.strip_prefix("# ")) else { return };
    let name = title.trim_end_matches(", continued");
    if name.ends_with(".asl") || name.ends_with(".toml") {
        let path = folder.join(name);
        let before = if name == title { String::new() } else { fs::read_to_string(&path).unwrap() };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, before + listing).unwrap();
    }
}

/// What a terminal shows for a command, with these lines typed into it.
fn screen(folder: &Path, arguments: &str, typed: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    let [out, err] = [(); 2].map(|()| file.as_file().try_clone().unwrap());
    let mut command = command(folder);
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(out).stderr(err);
    let mut child = command.spawn().unwrap();
    let mut keys = child.stdin.take().unwrap();
    typed.iter().for_each(|line| writeln!(keys, "{line}").unwrap());
    drop(keys);
    assert!(child.wait().unwrap().success(), "tertulia {arguments}");
    fs::read_to_string(file.path()).unwrap()
}

fn typed_at_prompt(line: &str) -> Option<&str> {
    line.split_once("> ").filter(|(prompt, _)| prompt.contains(" @")).map(|(_, typed)| typed)
}

#[test]
fn transcripts_show_what_the_listings_do() {
    let mut replayed = 0;
    for page in pages() {
        let folder = folder_with(&[]);
        for (language, block) in page.blocks() {
            write_listing(folder.path(), block);
            for transcript in block.split("$ tertulia ").skip(1).filter(|_| language == "console") {
                let (arguments, rest) = transcript.split_once('\n').unwrap();
                let typed: Vec<_> = rest.lines().filter_map(typed_at_prompt).collect();
                let shown: Vec<_> =
                    rest.lines().filter(|line| typed_at_prompt(line).is_none()).collect();
                assert_eq!(
                    screen(folder.path(), arguments, &typed).trim(),
                    shown.join("\n").trim(),
                    "{}: tertulia {arguments}",
                    page.path.display()
                );
                replayed += 1;
            }
        }
    }
    assert!(replayed >= 15, "only {replayed} transcripts were found");
}

#[test]
fn every_listing_parses() {
    for page in pages() {
        for (_, listing) in page.blocks().filter(|(language, _)| *language == "prolog") {
            let run = run_with(&[("a.asl", listing)], &["check", "--syntax-only", "a.asl"]);
            assert_eq!(run.status, 0, "{}: {}", page.path.display(), run.stderr);
        }
    }
}

/// Commands that need only the binary are run. The rest name a user's own files, wait for a
/// browser or take minutes, so only their options are checked.
#[cfg(feature = "viewer")]
#[test]
fn commands_run_or_at_least_parse() {
    for page in pages() {
        let folder = folder_with(&[]);
        let scripts = page.blocks().filter(|(language, _)| *language == "sh");
        for line in scripts.flat_map(|(_, script)| script.lines()) {
            let line = line.split(" #").next().unwrap();
            let starts = ["tertulia ", "cargo run --release -- "];
            let Some(line) = starts.iter().find_map(|start| line.strip_prefix(start)) else {
                continue;
            };
            let mut arguments: Vec<_> = line.split_whitespace().collect();
            let has = |words: &[&str]| words.iter().any(|word| arguments.contains(word));
            if !has(&["--example", "--resume", "new"]) || has(&["--view", "sweep"]) {
                arguments.push("--help");
            }
            let run = tertulia(folder.path(), &arguments);
            assert_eq!(run.status, 0, "{}: {line}\n{}", page.path.display(), run.stderr);
        }
    }
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        let targets = page.prose().flat_map(|prose| prose.split("](").skip(1));
        for target in targets.filter_map(|rest| rest.split(')').next()) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = match file {
                "" => page.path.clone(),
                _ if file.contains("://") => continue,
                _ => page.path.with_file_name(file),
            };
            let leads_somewhere = path.exists()
                && (anchor.is_empty()
                    || Page { text: fs::read_to_string(&path).unwrap(), path }.has_anchor(anchor));
            assert!(leads_somewhere, "{}: {target}", page.path.display());
        }
    }
}
