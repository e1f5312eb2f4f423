//! A queue whose first item is stored inline.
//!
//! An agent seldom has more than one event or ready intention, and then no heap buffer is used.

use std::collections::VecDeque;

use crate::checkpoint::{Checked, Exporter, Importer, Stored};

#[derive(Clone)]
pub(super) struct InlineQueue<T> {
    first: Option<T>,
    /// Empty if `first` is `None`.
    rest: VecDeque<T>,
}

impl<T> Default for InlineQueue<T> {
    fn default() -> InlineQueue<T> {
        InlineQueue { first: None, rest: VecDeque::new() }
    }
}

impl<T> InlineQueue<T> {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.rest.len()
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.first.iter().chain(&self.rest)
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.first.iter_mut().chain(&mut self.rest).nth(index)
    }

    #[inline(always)]
    pub(super) fn push_back(&mut self, item: T) {
        match &mut self.first {
            // Forgetting the `None` avoids the drop code for an item.
            vacant @ None => std::mem::forget(vacant.replace(item)),
            Some(_) => self.rest.push_back(item),
        }
    }

    #[inline(always)]
    pub(super) fn pop_front(&mut self) -> Option<T> {
        match self.rest.is_empty() {
            true => self.first.take(),
            false => std::mem::replace(&mut self.first, self.rest.pop_front()),
        }
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.first.take_if(|item| !keep(item));
        self.rest.retain(keep);
        if self.first.is_none() {
            self.first = self.rest.pop_front();
        }
    }

    /// Makes any other change.
    pub(super) fn rearrange(&mut self, change: impl FnOnce(&mut VecDeque<T>)) {
        self.first.take().into_iter().for_each(|item| self.rest.push_front(item));
        change(&mut self.rest);
        self.first = self.rest.pop_front();
    }
}

impl<T> From<VecDeque<T>> for InlineQueue<T> {
    fn from(mut rest: VecDeque<T>) -> InlineQueue<T> {
        InlineQueue { first: rest.pop_front(), rest }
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
