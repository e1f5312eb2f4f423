//! An editor's texts, which take the place of the files on disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{path, storage};
use crate::platform::files;

/// Texts with LF line ends, by absolute name.
pub(crate) type Unsaved = Arc<BTreeMap<Arc<str>, Arc<str>>>;

thread_local! {
    static ACTIVE: RefCell<Option<Unsaved>> = const { RefCell::new(None) };
}

/// From now on, every [`super::Files`] on this thread reads these texts.
pub(crate) fn read_unsaved(texts: Unsaved) {
    ACTIVE.set(Some(texts));
}

pub(super) enum Origin {
    Editor(Arc<str>),
    Storage,
    Nowhere,
}

pub(super) fn origin_of(name: &str) -> Origin {
    ACTIVE.with_borrow(|active| match active {
        Some(texts) if !storage::is_bundled(name) => match texts.get(&*path::absolute(name)) {
            Some(text) => Origin::Editor(text.clone()),
            None if files::is_file(name) => Origin::Storage,
            // Reading a pipe or a device could block, or take the editor's own messages.
            None => Origin::Nowhere,
        },
        _ => Origin::Storage,
    })
}
