//! A queue whose first item is stored inline.
//!
//! An agent seldom has more than one message, event or ready intention, and then the heap is not
//! used.

use std::collections::VecDeque;

use crate::checkpoint::{Checked, Exporter, Importer, Stored};

#[derive(Clone)]
pub(crate) struct InlineQueue<T> {
    first: Option<T>,
    /// Empty if `first` is `None`.
    #[expect(clippy::box_collection, reason = "it takes a quarter of the room while unused")]
    rest: Option<Box<VecDeque<T>>>,
}

impl<T> Default for InlineQueue<T> {
    fn default() -> InlineQueue<T> {
        InlineQueue { first: None, rest: None }
    }
}

impl<T> InlineQueue<T> {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.rest.as_ref().map_or(0, |rest| rest.len())
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.first.iter().chain(self.rest.as_deref().into_iter().flatten())
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        match index {
            0 => self.first.as_mut(),
            _ => self.rest.as_mut()?.get_mut(index - 1),
        }
    }

    #[inline(always)]
    pub(crate) fn push_back(&mut self, item: T) {
        match &mut self.first {
            // Forgetting the `None` avoids the drop code for an item.
            vacant @ None => std::mem::forget(vacant.replace(item)),
            Some(_) => self.rest.get_or_insert_default().push_back(item),
        }
    }

    #[inline(always)]
    pub(super) fn pop_front(&mut self) -> Option<T> {
        let first = self.first.take()?;
        if let Some(next) = self.rest.as_mut().and_then(|rest| rest.pop_front()) {
            std::mem::forget(self.first.replace(next));
        }
        Some(first)
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.first.take_if(|item| !keep(item));
        let Some(rest) = &mut self.rest else { return };
        rest.retain(keep);
        if self.first.is_none() {
            self.first = rest.pop_front();
        }
    }

    /// Makes any other change.
    pub(super) fn rearrange(&mut self, change: impl FnOnce(&mut VecDeque<T>)) {
        let mut all = self.rest.take().map_or_else(VecDeque::new, |rest| *rest);
        self.first.take().into_iter().for_each(|item| all.push_front(item));
        change(&mut all);
        *self = all.into();
    }
}

impl<T> From<VecDeque<T>> for InlineQueue<T> {
    fn from(mut all: VecDeque<T>) -> InlineQueue<T> {
        InlineQueue { first: all.pop_front(), rest: (!all.is_empty()).then(|| Box::new(all)) }
    }
}

impl<L: Stored<S>, S> Stored<Vec<S>> for InlineQueue<L> {
    fn to_stored(&self, to: &mut Exporter) -> Vec<S> {
        to.export_all(self.iter())
    }

    fn from_stored(stored: &Vec<S>, from: &Importer) -> Checked<Self> {
        from.import::<VecDeque<L>, _>(stored).map(InlineQueue::from)
    }
}
