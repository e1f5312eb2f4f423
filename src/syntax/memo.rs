//! Remembers what files parsed to, so that after an edit only the edited file is parsed again.
//!
//! A directive can change how the text after it is read. What is remembered is therefore each
//! stretch up to a directive, together with the scope in which it was read.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reader::{Advance, Progress};
use super::{Item, Reader, Scope};
use crate::diagnostic::{Diagnostic, Places};
use crate::source::SourceFile;

#[derive(Default)]
pub(crate) struct Memo(FxHashMap<Arc<str>, Rc<Parsed>>);

struct Parsed {
    text: Arc<str>,
    nesting_limit: usize,
    stretches: RefCell<FxHashMap<Progress, Vec<Rc<Stretch>>>>,
}

struct Stretch {
    scope: Scope,
    items: Vec<Item>,
    advance: Advance,
    is_used: Cell<bool>,
    _places: Places,
}

thread_local! {
    static ACTIVE: RefCell<Option<Memo>> = const { RefCell::new(None) };
}

impl Memo {
    /// Lets `work` load programs with this memo, and then forgets whatever that did not need.
    /// `work` must not unwind, and no term or place that it loads may outlive the next call.
    pub(crate) fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        ACTIVE.set(Some(std::mem::take(self)));
        let result = work();
        *self = ACTIVE.take().unwrap_or_default();
        self.0.retain(|_, parsed| {
            let mut stretches = parsed.stretches.borrow_mut();
            stretches.retain(|_, all| {
                all.retain(|stretch| stretch.is_used.take());
                !all.is_empty()
            });
            !stretches.is_empty()
        });
        result
    }

    fn parsed(&mut self, file: &SourceFile, nesting_limit: usize) -> Rc<Parsed> {
        let known = self.0.get(&file.name).filter(|it| it.nesting_limit == nesting_limit);
        if let Some(parsed) = known.filter(|it| it.text == file.text) {
            return parsed.clone();
        }
        let (text, stretches) = (file.text.clone(), RefCell::default());
        let parsed = Rc::new(Parsed { text, nesting_limit, stretches });
        self.0.insert(file.name.clone(), parsed.clone());
        parsed
    }
}

/// A [`Reader`] that goes through this thread's memo, if it has one.
pub(crate) struct MemoReader<'a> {
    reader: Reader<'a>,
    parsed: Option<Rc<Parsed>>,
    /// The stretch being given out, and the index of its next item.
    current: Option<(Rc<Stretch>, usize)>,
}

impl<'a> MemoReader<'a> {
    pub(crate) fn new(file: &'a SourceFile, nesting_limit: usize) -> MemoReader<'a> {
        let parsed =
            ACTIVE.with_borrow_mut(|memo| Some(memo.as_mut()?.parsed(file, nesting_limit)));
        let reader = Reader::new(&file.name, &file.text, nesting_limit);
        MemoReader { reader, parsed, current: None }
    }

    /// The scope may change only after a directive.
    pub(crate) fn next(&mut self, scope: &Scope) -> Option<Item> {
        let Some(parsed) = &self.parsed else { return self.reader.next(scope) };
        self.current.take_if(|(stretch, next)| *next >= stretch.items.len());
        let (stretch, next) =
            self.current.get_or_insert_with(|| (parsed.stretch(&mut self.reader, scope), 0));
        *next += 1;
        stretch.items.get(*next - 1).cloned()
    }

    pub(crate) fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.reader.finish()
    }
}

impl Parsed {
    /// The items from where the reader is to the next directive. The reader moves past them.
    fn stretch(&self, reader: &mut Reader, scope: &Scope) -> Rc<Stretch> {
        let (start, mut stretches) = (reader.progress(), self.stretches.borrow_mut());
        let known = stretches.entry(start).or_default();
        if let Some(stretch) = known.iter().find(|it| it.scope == *scope) {
            stretch.is_used.set(true);
            reader.repeat(&stretch.advance);
            return stretch.clone();
        }
        let mut items = Vec::new();
        let ((), _places) = Places::collect(|| {
            while !matches!(items.last(), Some(Item::Directive { .. }))
                && let Some(item) = reader.next(scope)
            {
                items.push(item);
            }
        });
        let (scope, advance) = (scope.clone(), reader.advance_since(start));
        let stretch = Rc::new(Stretch { scope, items, advance, is_used: true.into(), _places });
        known.push(stretch.clone());
        stretch
    }
}
