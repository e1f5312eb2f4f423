//! The open documents, and the indexes of the files around them.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentFormattingParams, Location, TextDocumentContentChangeEvent, TextDocumentPositionParams,
    TextEdit, Uri,
};

use super::checker::{Job, Results};
use super::document::Document;
use super::index::Index;
use super::{Answer, names};
use crate::format::format;
use crate::platform::files;
use crate::project::{MANIFEST, is_project_file};
use crate::source::{self, Files, SourceFile, path};

/// A larger file is checked, but not indexed or formatted, since an answer would be too slow.
pub(super) const LARGEST: usize = 1 << 20;

/// A search for sources looks at no more names than this.
const MOST_ENTRIES: usize = 5000;

struct Open {
    uri: Uri,
    version: i32,
    text: Arc<str>,
    line_end: &'static str,
}

/// Everything that the editor has told the server. It must stay on one thread.
pub(crate) struct Workspace {
    pub(super) roots: Vec<String>,
    open: BTreeMap<Arc<str>, Open>,
    indexes: RefCell<BTreeMap<Arc<str>, Rc<Index>>>,
    pub(super) results: Arc<Results>,
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The project files in a folder.
pub(super) fn projects_in(folder: &str) -> Vec<String> {
    let is_project = |name: &String| {
        name == MANIFEST
            || is_project_file(name) && !name.ends_with(".toml") && !name.starts_with('.')
    };
    source::list(folder).into_iter().filter(is_project).map(|it| path::join(folder, &it)).collect()
}

/// The project files in the nearest folder, from that of this file upwards, that has any.
pub(super) fn projects_around(name: &str) -> Vec<String> {
    if is_project_file(name) {
        return vec![name.to_owned()];
    }
    let above =
        |folder: &&'_ str| Some(path::folder_of(folder).len()).filter(|it| *it < folder.len());
    let folders = std::iter::successors(Some(path::folder_of(name)), |it| Some(&it[..above(it)?]));
    let mut found = folders.take_while(|it| !it.is_empty()).map(projects_in);
    found.find(|projects| !projects.is_empty()).unwrap_or_default()
}

/// The `.asl` files in a folder and down to `depth` levels below it, the nearest first.
pub(super) fn sources_in(folder: &str, depth: usize) -> Vec<String> {
    let (mut folders, mut found) = (VecDeque::from([(folder.to_owned(), depth)]), Vec::new());
    let mut left = MOST_ENTRIES;
    while let Some((folder, depth)) = folders.pop_front().filter(|_| left > 0) {
        for entry in source::list(&folder).into_iter().take(left) {
            left -= 1;
            let name = path::join(&folder, &entry);
            if entry.starts_with('.') || ["node_modules", "target", "build"].contains(&&*entry) {
                continue;
            } else if path::stem_and_extension(&entry).1 == "asl" {
                found.push(name);
            } else if depth > 0 && source::is_folder(&name) && !files::is_link(&name) {
                folders.push_back((name, depth - 1));
            }
        }
    }
    found
}

impl Workspace {
    pub(crate) fn new(roots: &[Uri], results: Arc<Results>) -> Workspace {
        let (roots, (open, indexes)) = (roots.iter().map(names::name_of), Default::default());
        Workspace { roots: roots.collect(), open, indexes, results }
    }

    pub(crate) fn open(&mut self, params: DidOpenTextDocumentParams) {
        let lsp_types::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let name = names::name_of(&uri);
        // An editor may send every TOML file.
        if !name.ends_with(".toml") || path::file_name(&name) == MANIFEST {
            let (text, line_end) = (with_lf(&text).into(), source::line_end(&text));
            self.open.insert(name.into(), Open { uri, version, text, line_end });
        }
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) {
        use TextDocumentContentChangeEvent as Change;
        let name = names::name_of(&params.text_document.text_document_identifier.uri);
        let Some(open) = self.open.get_mut(&*name) else { return };
        open.version = params.text_document.version;
        for change in params.content_changes {
            open.text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    open.line_end = source::line_end(&whole.text);
                    with_lf(&whole.text).into()
                }
                Change::TextDocumentContentChangePartial(part) => {
                    let old = Document::new(open.text.clone());
                    let [start, end] = [part.range.start, part.range.end].map(|it| old.offset(it));
                    let (before, after) = (&old.text[..start], &old.text[end.max(start)..]);
                    [before, &with_lf(&part.text), after].concat().into()
                }
            };
        }
    }

    pub(crate) fn close(&mut self, params: DidCloseTextDocumentParams) {
        self.open.remove(&*names::name_of(&params.text_document.uri));
    }

    /// Makes this thread read the documents as they are now, and gives the checker's next job.
    pub(crate) fn commit(&self, is_edit: bool) -> Job {
        let texts = self.open.iter().map(|(name, open)| (name.clone(), open.text.clone()));
        let texts: source::Unsaved = Arc::new(texts.collect());
        source::read_unsaved(texts.clone());
        let versions =
            self.open.iter().map(|(name, it)| (name.clone(), (it.uri.clone(), it.version)));
        Job { texts, versions: versions.collect(), roots: self.roots.clone(), is_edit }
    }

    pub(super) fn open_names(&self) -> impl Iterator<Item = String> {
        self.open.keys().map(|name| name.to_string())
    }

    pub(super) fn version(&self, name: &str) -> Option<i32> {
        self.open.get(name).map(|open| open.version)
    }

    /// The URI as the editor spells it, if the document is open.
    pub(super) fn uri(&self, name: &str) -> Uri {
        self.open.get(name).map_or_else(|| names::uri_of(name), |open| open.uri.clone())
    }

    pub(super) fn location(&self, file: &Index, range: &std::ops::Range<usize>) -> Location {
        Location { uri: self.uri(&file.name), range: file.document.range(range) }
    }

    fn read(&self, name: &str) -> Answer<SourceFile> {
        let files = Files::default();
        files.set_size_limit(LARGEST);
        let file = files.open(name).map_err(|error| error.message().to_owned())?;
        Ok(SourceFile { name: name.into(), text: file.text })
    }

    /// `None` for a file that is missing, too large or not text.
    pub(super) fn index(&self, name: &str) -> Option<Rc<Index>> {
        let (file, mut indexes) = (self.read(name).ok()?, self.indexes.borrow_mut());
        if indexes.get(name).is_none_or(|known| known.document.text != file.text) {
            indexes.insert(file.name.clone(), Rc::new(Index::new(file)));
        }
        indexes.get(name).cloned()
    }

    /// The file and the offset of the cursor.
    pub(super) fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(Rc<Index>, usize)> {
        let file = self.index(&names::name_of(&at.text_document.uri))?;
        let offset = file.document.offset(at.position);
        Some((file, offset))
    }

    /// One edit, of the lines from the first change to the last. A faulty file gets none.
    pub(crate) fn format(&self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        let name = names::name_of(&params.text_document.uri);
        let open = self.open.get(&*name);
        if open.is_some_and(|open| open.text.len() > LARGEST) {
            return Err("this file is too large to format here: use `tertulia fmt`".to_owned());
        }
        let file = self.read(&name)?;
        let new = crate::diagnostic::Places::collect(|| format(&file).ok()).0;
        let Some(new) = new.filter(|new| !is_project_file(&name) && *new != *file.text) else {
            return Ok(Vec::new());
        };
        let [old_lines, new_lines] = [&*file.text, &*new].map(|it| it.split_inclusive('\n'));
        let same = old_lines.zip(new_lines).take_while(|(old, new)| old == new);
        let start: usize = same.map(|(line, _)| line.len()).sum();
        let [old_lines, new_lines] =
            [&*file.text, &*new].map(|it| it[start..].split_inclusive('\n'));
        let same = old_lines.rev().zip(new_lines.rev()).take_while(|(old, new)| old == new);
        let kept: usize = same.map(|(line, _)| line.len()).sum();
        let lines = new[start..new.len() - kept].replace('\n', open.map_or("\n", |it| it.line_end));
        Ok(vec![Document::new(file.text.clone()).edit(&(start..file.text.len() - kept), lines)])
    }
}
