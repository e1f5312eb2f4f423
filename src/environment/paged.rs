//! A sparse array whose clones share the pages that neither has changed.

use triomphe::Arc;

const PAGE: usize = 256;

/// Nearly as quick as a vector, and cheap to put in a snapshot.
#[derive(Clone)]
pub(crate) struct Paged<T>(Vec<Option<Arc<[T; PAGE]>>>);

impl<T> Default for Paged<T> {
    fn default() -> Paged<T> {
        Paged(Vec::new())
    }
}

impl<T: Clone + Default> Paged<T> {
    /// `None` stands for the default value.
    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        let page = self.0.get(index as usize / PAGE)?.as_ref()?;
        Some(&page[index as usize % PAGE])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: u32) -> &mut T {
        let number = index as usize / PAGE;
        if self.0.get(number).is_none_or(Option::is_none) {
            self.add_page(number);
        }
        let page = self.0[number].as_mut().expect("the page was added above");
        &mut Arc::make_mut(page)[index as usize % PAGE]
    }

    #[cold]
    fn add_page(&mut self, number: usize) {
        self.0.resize(self.0.len().max(number + 1), None);
        self.0[number] = Some(Arc::new(std::array::from_fn(|_| T::default())));
    }

    /// In order, every item that was set, and some that were not.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages = (0_u32..).step_by(PAGE).zip(&self.0);
        pages.flat_map(|(first, page)| (first..).zip(page.iter().flat_map(|page| page.iter())))
    }
}
