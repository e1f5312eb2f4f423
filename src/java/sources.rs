//! Finding the Java files and jars that a project really uses.
//!
//! Course projects often keep unrelated or broken files beside the rest, and packages that do not
//! match their folders. So files are followed by the names that they mention.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::scan::{self, Token};
use super::toolchain;
use crate::platform::files;
use crate::source::{self, Files, SourceFile, path};

/// A project file may lie in a home folder, which must not be searched whole.
const MOST_ENTRIES: usize = 20_000;

const BUILD_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "pom.xml", ".classpath"];

/// How far above the project file its root may be.
const HIGHEST_ROOT: usize = 4;

pub(super) struct Sources<'a> {
    files: &'a Files,
    root: String,
    /// The Java files under the root, nearest first.
    all: IndexSet<String>,
    /// The classes that each file declares, once it has been looked at.
    declared: BTreeMap<String, Vec<String>>,
    /// The file of each class that is used.
    taken: IndexMap<String, SourceFile>,
    libraries: IndexSet<String>,
    /// The jars among them, once they have been looked at.
    jars: Option<Vec<Vec<u8>>>,
}

/// The files in and below a folder, nearest first, leaving out hidden ones and linked folders.
fn files_under(folder: &str) -> Vec<String> {
    let (mut folders, mut found, mut seen) = (VecDeque::from([folder.to_owned()]), Vec::new(), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MOST_ENTRIES) {
        for name in source::list(&folder).iter().filter(|name| !name.starts_with('.')) {
            seen += 1;
            let entry = path::join(&folder, name);
            if name.ends_with(".java") || name.ends_with(".jar") {
                found.push(entry);
            } else if name != "node_modules" && source::is_folder(&entry) && !files::is_link(&entry)
            {
                folders.push_back(entry);
            }
        }
    }
    found
}

fn split(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("", class))
}

/// The jars and folders that a `classpath` entry stands for. Jason's entries are Ant patterns.
fn expand(entry: &str) -> Vec<String> {
    let Some((before, _)) = entry.split_once('*') else {
        return Vec::from_iter(files::exists(Path::new(".").join(entry)).then(|| entry.to_owned()));
    };
    let folder = path::folder_of(before);
    let mut jars = files_under(folder);
    jars.retain(|jar| jar.ends_with(".jar") && jar.starts_with(before));
    jars.retain(|jar| entry.contains("**") || path::folder_of(jar) == folder);
    jars
}

impl<'a> Sources<'a> {
    pub(super) fn new(files: &'a Files, class_path: &[String], wanted: &[String]) -> Sources<'a> {
        let (all, declared, taken, libraries) = Default::default();
        let base = files.base();
        let root = base.to_owned();
        let mut sources = Sources { files, root, all, declared, taken, libraries, jars: None };
        sources.search(base, class_path);
        let above = (1..=HIGHEST_ROOT).map(|height| path::join(base, &"../".repeat(height)));
        let holds_it = |root: &str| path::relative(root, base).split('/').next() == Some("src");
        let is_built =
            |root: &str| BUILD_FILES.iter().any(|it| files::is_file(path::join(root, it)));
        if !is_built(base)
            && let Some(root) = above.into_iter().find(|root| holds_it(root) || is_built(root))
            && (holds_it(&root) || !wanted.iter().any(|class| sources.has(class)))
        {
            sources.search(&root, class_path);
        }
        sources
    }

    fn search(&mut self, root: &str, class_path: &[String]) {
        self.all.extend(files_under(root).into_iter().filter(|file| file.ends_with(".java")));
        let usual = ["lib/**/*.jar", "libs/**/*.jar"];
        let entries = class_path.iter().map(String::as_str).chain(usual);
        self.libraries.extend(entries.flat_map(|entry| expand(&path::join(root, entry))));
        for build in BUILD_FILES.iter().filter(|name| name.contains("gradle")) {
            let text = source::read(&path::join(root, build)).ok().flatten().unwrap_or_default();
            self.libraries.extend(toolchain::fetched_jars(&String::from_utf8_lossy(&text)));
        }
        // A copy of Jason, often an old one, would mix its classes with those of the one in use.
        self.libraries.retain(|library| !toolchain::is_jason(library));
        (self.root, self.jars) = (root.to_owned(), None);
    }

    /// The file that declares a class: one named after it, or else any in the folder `near`.
    fn file_of(&mut self, class: &str, near: Option<&str>) -> Option<String> {
        let name = format!("{}.java", split(class).1);
        let is_near = |file: &&String| Some(path::folder_of(file)) == near;
        let named = self.all.iter().filter(|file| path::file_name(file) == name);
        let mut candidates =
            named.clone().filter(is_near).chain(named).chain(self.all.iter().filter(is_near));
        let declares = |file: &&String| {
            let classes = self.declared.entry((*file).clone()).or_insert_with(|| {
                let bytes = source::read(file).ok().flatten().unwrap_or_default();
                scan::classes(&String::from_utf8_lossy(&bytes))
            });
            classes.iter().any(|declared| declared == class)
        };
        candidates.find(declares).cloned()
    }

    /// A jar lists its entries' names uncompressed.
    fn is_in_library(&mut self, class: &str) -> bool {
        let entry = format!("{}.class", class.replace('.', "/"));
        let jars = self.jars.get_or_insert_with(|| {
            self.libraries
                .iter()
                .filter_map(|jar| files::read(jar.as_ref(), u64::MAX).ok())
                .collect()
        });
        self.libraries.iter().any(|folder| files::is_file(path::join(folder, &entry)))
            || jars.iter().any(|jar| memchr::memmem::find(jar, entry.as_bytes()).is_some())
    }

    fn has(&mut self, class: &str) -> bool {
        self.file_of(class, None).is_some() || self.is_in_library(class)
    }

    /// Marks a class as used, with all that it needs, and returns whether the project has it.
    pub(super) fn take(&mut self, class: &str) -> bool {
        let mut pending = vec![(class.to_owned(), None::<String>)];
        let mut tried = BTreeSet::new();
        while let Some((class, near)) = pending.pop() {
            if self.taken.contains_key(&class) || !tried.insert((class.clone(), near.clone())) {
                continue;
            }
            let Some(name) = self.file_of(&class, near.as_deref()) else { continue };
            let Ok(file) = self.files.open(&name) else { continue };
            let near = Some(path::folder_of(&name).to_owned());
            let mentioned = mentioned_classes(&file.text, split(&class).0);
            pending.extend(mentioned.into_iter().map(|class| (class, near.clone())));
            self.taken.extend(self.declared[&name].iter().map(|it| (it.clone(), file.clone())));
        }
        self.taken.contains_key(class) || self.is_in_library(class)
    }

    pub(super) fn taken(&self) -> Vec<SourceFile> {
        let by_name: BTreeMap<_, _> = self.taken.values().map(|file| (&file.name, file)).collect();
        by_name.into_values().cloned().collect()
    }

    pub(super) fn text(&self, class: &str) -> Option<&str> {
        Some(&self.taken.get(class)?.text)
    }

    pub(super) fn root(&self) -> &str {
        &self.root
    }

    pub(super) fn libraries(&self) -> Vec<String> {
        self.libraries.iter().map(|library| path::absolute(library)).collect()
    }

    /// The folders from which `getResource` finds files under Jason's builds.
    pub(super) fn resources(&self) -> Vec<String> {
        let roots = self.taken.iter().map(|(class, file)| {
            path::join(path::folder_of(&file.name), &"../".repeat(class.matches('.').count()))
        });
        let usual =
            ["", "src/main/resources", "src/resources"].map(|it| path::join(&self.root, it));
        let folders: IndexSet<_> = roots.chain(usual).map(|it| path::absolute(&it)).collect();
        folders.into_iter().filter(|folder| files::is_folder(folder)).collect()
    }

    pub(super) fn where_sought(&self, class: &str) -> String {
        let name = split(class).1;
        match self.declared.values().flatten().find(|other| split(other).1 == name) {
            Some(other) => {
                format!("did you mean `{other}`? The name must have the class's package")
            }
            None => format!(
                "there is no {name}.java in the project's folders, and no jar in `lib` or `classpath:` has it"
            ),
        }
    }
}

/// Every class that the words of a file could refer to, given its package and its imports.
fn mentioned_classes(text: &str, package: &str) -> BTreeSet<String> {
    let word = |token| if let Token::Word(word) = token { Some(word) } else { None };
    let words: BTreeSet<&str> = scan::tokens(text).filter_map(word).collect();
    let own = if package.is_empty() { String::new() } else { format!("{package}.") };
    let is_foreign = |word: &str| ["java.", "javax.", "."].iter().any(|it| word.starts_with(it));
    let imported = words.iter().copied().filter(|word| word.ends_with('.') && !is_foreign(word));
    let packages: Vec<&str> = imported.chain([own.as_str()]).collect();
    let mut classes = BTreeSet::new();
    for word in words.iter().filter(|word| !is_foreign(word)) {
        let first = word.split('.').next().unwrap_or_default();
        classes.extend(packages.iter().map(|package| format!("{package}{first}")));
        let ends = word.match_indices('.').map(|(at, _)| at).chain([word.len()]).skip(1);
        classes.extend(ends.map(|end| word[..end].to_owned()));
    }
    classes
}
