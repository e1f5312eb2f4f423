//! Finding, reading and caching the files of a program.
//!
//! A file's name is its path from the working directory. Bundled files start with `<agents>/` or
//! `<stdlib>/`.

mod decode;
mod encoded;
mod lines;
pub(crate) mod path;
mod storage;
mod store;
mod unsaved;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, nearest};
use crate::platform::{files, sandbox};
use crate::term::Symbol;
pub(crate) use encoded::{Encoded, line_end};
pub(crate) use lines::Lines;
use storage::EXAMPLES;
pub(crate) use storage::{DEFAULT_SIZE_LIMIT, STDLIB, check_readable, is_folder, list, read};
use unsaved::Origin;
pub(crate) use unsaved::{Unsaved, read_unsaved};
pub(crate) use write::{cannot_write, check_replaceable, replace};

/// The bundled files that tests rely on. Under the sandbox, no other file can take their names.
pub(crate) const TEST_LIBRARIES: [&str; 4] =
    ["tester_agent.asl", "test_assert.asl", "test_performance.asl", "mock_agent.asl"];

/// A decoded text with LF line ends, and its name in diagnostics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceFile {
    pub name: Arc<str>,
    pub text: Arc<str>,
}

/// A function that `register_function` finds among the project's Java classes.
#[derive(Clone, Debug)]
pub(crate) struct JavaFunction {
    pub class: String,
    pub name: Symbol,
    pub arities: std::ops::RangeInclusive<u32>,
    /// The internal action that evaluates it into an extra last argument.
    pub action: Symbol,
}

/// Where a program's files come from. A stored copy includes the files already found, so it needs
/// no disk access for them.
///
/// The default looks in the working directory.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Files {
    base: String,
    search_path: Vec<String>,
    memory: Mutex<Memory>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Memory {
    texts: BTreeMap<Arc<str>, Arc<str>>,
    /// The file that each name resolved to, keyed by the name and the file that referred to it.
    found: BTreeMap<(String, Option<String>), Arc<str>>,
    nesting_limit: Option<usize>,
    size_limit: Option<usize>,
    #[serde(skip)]
    revision: usize,
    #[serde(skip)]
    remarked_on: BTreeSet<Arc<str>>,
    #[serde(skip)]
    java_functions: Vec<JavaFunction>,
    /// The offset of each line, for the texts that have been quoted.
    #[serde(skip)]
    line_starts: BTreeMap<Arc<str>, Arc<[usize]>>,
}

impl Clone for Files {
    fn clone(&self) -> Files {
        let memory = Mutex::new(self.memory().clone());
        Files { base: self.base.clone(), search_path: self.search_path.clone(), memory }
    }
}

/// The names of the bundled examples.
pub(crate) fn examples() -> Vec<String> {
    list(EXAMPLES).into_iter().filter(|name| is_folder(&path::join(EXAMPLES, name))).collect()
}

/// The `.asl` files in and below a folder, sorted, leaving out hidden ones and linked folders.
pub(crate) fn sources_under(folder: &str) -> Vec<String> {
    let (mut folders, mut found) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for name in list(&folder).iter().filter(|name| !name.starts_with('.')) {
            let name = path::join(&folder, name);
            if !is_folder(&name) {
                found.extend((path::stem_and_extension(&name).1 == "asl").then_some(name));
            } else if !files::is_link(&name) {
                folders.push(name);
            }
        }
    }
    found.sort();
    found
}

/// The folder of a bundled example.
pub(crate) fn example_folder(name: &str) -> Result<String, Diagnostic> {
    let examples = examples();
    if examples.iter().any(|example| example == name) {
        return Ok(path::join(EXAMPLES, name));
    }
    let error = Diagnostic::error(format!("there is no example called `{name}`"))
        .note(format!("the examples are: {}", examples.join(", ")));
    Err(match nearest(name, examples.iter().map(String::as_str)) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error,
    })
}

/// The folder of a bundled example, or of a variant within one, such as `bar/fitted`.
pub(crate) fn variant_folder(name: &str) -> Result<String, Diagnostic> {
    let (example, variant) = name.split_once('/').unwrap_or((name, ""));
    let folder = example_folder(example)?;
    let is_variant = list(&folder).iter().any(|it| it == variant);
    match path::join(&folder, variant) {
        _ if variant.is_empty() => Ok(folder),
        inner if is_variant && is_folder(&inner) => Ok(inner),
        _ => Err(Diagnostic::error(format!("the example `{example}` has no variant `{variant}`"))),
    }
}

impl Files {
    /// Files under a folder on disk, or under an [`example_folder`].
    pub(crate) fn new(base: impl AsRef<std::path::Path>) -> Files {
        Files { base: path::normal(&base.as_ref().to_string_lossy()), ..Files::default() }
    }

    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    /// A file as programs see it in `code_src`: a `file:` URL as in Jason, relative to the base so
    /// that it does not depend on where the project is.
    pub(crate) fn url(&self, name: &str) -> String {
        let inside = name.strip_prefix(&self.base).and_then(|rest| rest.strip_prefix('/'));
        match inside.filter(|_| !self.base.is_empty()).unwrap_or(name) {
            name if name.starts_with(['/', '<']) => ["file:", name].concat(),
            name => ["file:./", name].concat(),
        }
    }

    /// True once for each file, so that one which is read for a check and for each run gets one
    /// warning.
    pub(crate) fn is_first_remark_on(&self, file: &SourceFile) -> bool {
        self.memory().remarked_on.insert(file.name.clone())
    }

    /// Adds a folder, relative to the base, at the end of the search path.
    pub(crate) fn search_in(&mut self, folder: &str) {
        self.search_path.push(path::join(&self.base, folder));
    }

    /// Looks beside the file called `near`, in the base, along the search path, then in stdlib.
    pub(crate) fn find(&self, name: &str, near: Option<&str>) -> Result<SourceFile, Diagnostic> {
        let question = (name.to_owned(), near.map(str::to_owned));
        let known = self.memory().found.get(&question).cloned();
        let candidates = match known {
            Some(known) => IndexSet::from([known.to_string()]),
            None => self.candidates(name, near),
        };
        let is_allowed =
            |it: &&String| self.text(it).is_some() || storage::check_readable(it).is_ok();
        for candidate in candidates.iter().filter(is_allowed) {
            if let Some(file) = self.load(candidate)? {
                self.memory().found.insert(question, file.name.clone());
                return Ok(file);
            }
        }
        // A plain name is only missing, even if some folders of the search path are out of reach.
        let is_plain = !name.contains("..") && !std::path::Path::new(name).has_root();
        let is_in_reach = |it: &&String| {
            it.strip_suffix(name).is_none_or(|folder| storage::check_readable(folder).is_ok())
        };
        let mut meant = candidates.iter().filter(|it| !is_plain || is_in_reach(it));
        if let Some(cause) = meant.find_map(|it| storage::check_readable(it).err()) {
            return Err(Diagnostic::error(format!("cannot read `{name}`: {cause}")));
        }
        Err(missing(name, &candidates))
    }

    /// The name by which [`Files::find`] finds this file again, with no `near`. The file's own name
    /// is from the working directory, and `find` would join it to the base a second time.
    pub(crate) fn name_to_find(&self, file: &SourceFile) -> String {
        match path::join(&self.base, &file.name) == *file.name {
            true => file.name.to_string(),
            false => path::relative(&self.base, &file.name),
        }
    }

    /// The file at exactly this path from the working directory, such as a [`SourceFile::name`].
    pub(crate) fn open(&self, name: &str) -> Result<SourceFile, Diagnostic> {
        let name = if self.text(name).is_some() { name.into() } else { self.one_name(name) };
        self.load(&name)?.ok_or_else(|| missing(&name, [&name]))
    }

    /// Adds the source line, if the diagnostic points into a file that has been returned before.
    pub(crate) fn quote(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(place) = diagnostic.place() else { return diagnostic };
        let Memory { texts, line_starts, .. } = &mut *self.memory();
        let Some((name, text)) = texts.get_key_value(&place.span().file) else { return diagnostic };
        let starts = line_starts.entry(name.clone()).or_insert_with(|| {
            std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        diagnostic.quoting_with(|index| text[*starts.get(index)?..].lines().next())
    }

    /// The text that was returned earlier under this name.
    pub(crate) fn text(&self, name: &str) -> Option<Arc<str>> {
        self.memory().texts.get(name).cloned()
    }

    /// Every file that has been found or added from memory.
    pub(crate) fn given_out(&self) -> Vec<SourceFile> {
        let file = |(name, text): (&Arc<str>, &Arc<str>)| SourceFile {
            name: name.clone(),
            text: text.clone(),
        };
        self.memory().texts.iter().map(file).collect()
    }

    /// Registers an in-memory text as a file that can be found and quoted.
    pub(crate) fn remember(&self, name: &str, text: &str) -> SourceFile {
        let file = SourceFile { name: name.into(), text: decode::tidy(text.to_owned()).into() };
        let mut memory = self.memory();
        memory.texts.insert(file.name.clone(), file.text.clone());
        memory.line_starts.remove(name);
        memory.found.insert((name.to_owned(), None), file.name.clone());
        file
    }

    /// Drops a file from the cache. Takes its name, or the name that it was requested by.
    pub(crate) fn forget(&self, name: &str) {
        let Memory { texts, found, revision, line_starts, .. } = &mut *self.memory();
        let known = texts.len();
        texts.remove(name);
        for ((asked, _), file) in found.iter() {
            if asked == name {
                texts.remove(file);
            }
        }
        found.retain(|_, file| texts.contains_key(file));
        line_starts.retain(|file, _| texts.contains_key(file));
        *revision += known - texts.len();
    }

    /// A number that changes whenever a text is dropped from the cache.
    pub(crate) fn revision(&self) -> usize {
        self.memory().revision
    }

    /// The limit on bracket nesting in these sources, if the user has set one.
    pub(crate) fn nesting_limit(&self) -> Option<usize> {
        self.memory().nesting_limit
    }

    pub(crate) fn set_java_functions(&self, functions: &[JavaFunction]) {
        self.memory().java_functions = functions.to_vec();
    }

    pub(crate) fn java_function(&self, class: &str) -> Option<JavaFunction> {
        self.memory().java_functions.iter().find(|function| function.class == class).cloned()
    }

    pub(crate) fn set_size_limit(&self, size: usize) {
        self.memory().size_limit = Some(size);
    }

    pub(crate) fn set_limits(&self, size: usize, nesting: usize) {
        let mut memory = self.memory();
        (memory.size_limit, memory.nesting_limit) = (Some(size), Some(nesting));
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The paths at which [`Files::find`] looks for a name, in order.
    pub(crate) fn candidates(&self, name: &str, near: Option<&str>) -> IndexSet<String> {
        let is_protected = TEST_LIBRARIES.contains(&path::file_name(name)) && sandbox::is_active();
        if name.starts_with("$jason") || is_protected {
            return IndexSet::from([path::join(STDLIB, path::file_name(name))]);
        }
        let name = name.strip_prefix("file:").unwrap_or(name);
        let beside = near.map(path::folder_of);
        let search_path = self.search_path.iter().map(String::as_str);
        let folders = beside.into_iter().chain([&*self.base]).chain(search_path).chain([STDLIB]);
        folders.map(|folder| self.one_name(&path::join(folder, name))).collect()
    }

    /// The canonical name of a file under the base, even if reached by an absolute or outside path.
    pub(crate) fn one_name(&self, name: &str) -> String {
        match path::relative(&self.base, name) {
            outside if outside.starts_with("..") => path::normal(name),
            inside => path::join(&self.base, &inside),
        }
    }

    fn load(&self, name: &str) -> Result<Option<SourceFile>, Diagnostic> {
        let unreadable = |error| Diagnostic::error(format!("cannot read `{name}`: {error}"));
        let most = self.memory().size_limit.unwrap_or(DEFAULT_SIZE_LIMIT) as u64;
        // A file may have been read before the limit was known.
        let checked = |text: Arc<str>| match text.len() as u64 > most && !name.starts_with('<') {
            true => Err(unreadable(storage::too_big(most))),
            false => Ok(Some(SourceFile { name: name.into(), text })),
        };
        if let Some(text) = self.text(name) {
            return checked(text);
        }
        let text = match unsaved::origin_of(name) {
            Origin::Editor(text) => text,
            Origin::Nowhere => return Ok(None),
            Origin::Storage => match storage::read_at_most(name, most).map_err(unreadable)? {
                Some(bytes) => decode::decode(name, bytes).map_err(|it| not_text(name, it))?.into(),
                None => return Ok(None),
            },
        };
        let text = self.memory().texts.entry(name.into()).or_insert(text).clone();
        checked(text)
    }
}

fn not_text(name: &str, kind: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is not text: it is {kind}"))
        .help("save it as plain text; a table, as CSV")
}

fn missing<'a>(name: &str, tried: impl IntoIterator<Item = &'a String>) -> Diagnostic {
    if ["$jacamo", "$moise"].iter().any(|jar| name.starts_with(jar)) {
        return Diagnostic::error(format!("`{name}` is part of JaCaMo, which needs Java")).help(
            "remove the include; in place of artifacts, use a `[world]` in tertulia.toml, and in \
             place of an organisation, messages",
        );
    }
    if let Some(error) = path::stray_escape(name) {
        return error;
    }
    let tried: Vec<&str> = tried.into_iter().map(String::as_str).collect();
    if let Some(folder) = tried.iter().find(|candidate| is_folder(candidate)) {
        return Diagnostic::error(format!("`{folder}` is a folder, not a file"));
    }
    let mut error = Diagnostic::error(format!("cannot find `{name}`"));
    if tried != [name] {
        error = error.note(format!("looked for {}", tried.join(", ")));
    }
    match tried.iter().filter_map(|candidate| similar(candidate)).min() {
        Some((_, near)) => error.help(format!("did you mean `{near}`?")),
        None => error,
    }
}

/// The file in the same folder whose name is closest to the missing one, and the edit distance.
fn similar(missing: &str) -> Option<(usize, String)> {
    let (folder, wanted) = (path::folder_of(missing), path::file_name(missing).to_lowercase());
    let stem = path::stem_and_extension(&wanted).0;
    let close = |name: &String| {
        let name = name.to_lowercase();
        name.starts_with(&format!("{wanted}."))
            || nearest(stem, [path::stem_and_extension(&name).0]).is_some()
    };
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted, &name.to_lowercase());
    let neighbours = list(folder).into_iter().filter(close);
    neighbours.map(|name| (distance(&name), path::join(folder, &name))).min()
}
