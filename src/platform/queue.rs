//! A bounded queue that many threads fill and one takes from.
//!
//! The taker sleeps by parking its thread, so it can wait for several queues at once.

use std::collections::VecDeque;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};

/// How many times its capacity a queue holds while it is [overfilled](Queue::overfill).
const OVERFILL: usize = 20;

/// What a queue has to offer, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Supply {
    Ended,
    /// Nothing yet, but a source is open.
    Expected,
    Ready,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Full,
    Closed,
}

pub(crate) struct Queue<T> {
    contents: Mutex<Contents<T>>,
    /// Notified when a waiting sender may go on.
    room: Condvar,
    capacity: usize,
}

struct Contents<T> {
    /// Oldest first, each with its share of the capacity.
    items: VecDeque<(T, usize)>,
    weight: usize,
    open_sources: usize,
    is_overfilled: bool,
    is_closed: bool,
    taker: Option<Thread>,
}

/// A [`Queue`] of any type.
pub(crate) trait Supplier: Send + Sync + RefUnwindSafe {
    /// Items and sources are read under one lock, so an item that is sent just before its source
    /// closes is not missed.
    fn supply(&self) -> Supply;
    /// Has every later change wake this thread from [`super::clock::sleep`].
    fn watch(&self);
    fn count_sources(&self, change: isize);
}

/// While this value exists, a run with nothing to do waits for input instead of ending.
#[must_use = "the source closes when this is dropped"]
pub struct InputSource(Arc<dyn Supplier>);

impl Drop for InputSource {
    fn drop(&mut self) {
        self.0.count_sources(-1);
    }
}

impl<T> Contents<T> {
    fn wake_taker(&self) {
        self.taker.iter().for_each(Thread::unpark);
    }

    fn add(&mut self, item: T, weight: usize) -> Result<(), Refusal> {
        if self.is_closed {
            return Err(Refusal::Closed);
        }
        self.items.push_back((item, weight));
        self.weight += weight;
        self.wake_taker();
        Ok(())
    }
}

impl<T: Send + 'static> Queue<T> {
    pub(crate) fn new(capacity: usize) -> Arc<Queue<T>> {
        let contents = Mutex::new(Contents {
            items: VecDeque::new(),
            weight: 0,
            open_sources: 0,
            is_overfilled: false,
            is_closed: false,
            taker: None,
        });
        Arc::new(Queue { contents, room: Condvar::new(), capacity })
    }

    pub(crate) fn open_source(self: &Arc<Self>) -> InputSource {
        self.count_sources(1);
        InputSource(self.clone())
    }
}

impl<T> Queue<T> {
    fn contents(&self) -> MutexGuard<'_, Contents<T>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lacks_room(&self, contents: &Contents<T>) -> bool {
        let factor = if contents.is_overfilled { OVERFILL } else { 1 };
        contents.weight >= self.capacity * factor && !contents.is_closed
    }

    pub(crate) fn try_send(&self, item: T, weight: usize) -> Result<(), Refusal> {
        let mut contents = self.contents();
        if self.lacks_room(&contents) { Err(Refusal::Full) } else { contents.add(item, weight) }
    }

    /// Waits for room, unless this is the thread that would have to make it.
    pub(crate) fn send(&self, item: T, weight: usize) -> Result<(), Refusal> {
        let must_wait = |contents: &mut Contents<T>| {
            self.lacks_room(contents)
                && contents.taker.as_ref().is_none_or(|it| it.id() != thread::current().id())
        };
        let contents = self.room.wait_while(self.contents(), must_wait);
        contents.unwrap_or_else(PoisonError::into_inner).add(item, weight)
    }

    /// Takes the oldest items.
    pub(crate) fn take(&self, most: usize) -> Vec<T> {
        let contents = &mut *self.contents();
        let was_full = contents.weight >= self.capacity;
        let taken = contents.items.drain(..most.min(contents.items.len()));
        let taken = taken.inspect(|(_, weight)| contents.weight -= weight).map(|(item, _)| item);
        let taken = taken.collect();
        if was_full {
            self.room.notify_all();
        }
        taken
    }

    /// Makes extra room, for as long as the taker itself is waiting for a sender.
    pub(crate) fn overfill(&self, is_overfilled: bool) {
        self.contents().is_overfilled = is_overfilled;
        self.room.notify_all();
    }

    pub(crate) fn wake_taker(&self) {
        self.contents().wake_taker();
    }

    /// Drops the items, and refuses any more.
    pub(crate) fn close(&self) {
        let mut contents = self.contents();
        contents.is_closed = true;
        let items = std::mem::take(&mut contents.items);
        // An item may hold a source, which takes the lock as it closes.
        drop(contents);
        drop(items);
        self.room.notify_all();
    }
}

impl<T: Send> Supplier for Queue<T> {
    fn supply(&self) -> Supply {
        match &*self.contents() {
            contents if !contents.items.is_empty() => Supply::Ready,
            contents if contents.open_sources > 0 && !contents.is_closed => Supply::Expected,
            _ => Supply::Ended,
        }
    }

    fn watch(&self) {
        self.contents().taker = Some(thread::current());
    }

    fn count_sources(&self, change: isize) {
        let mut contents = self.contents();
        contents.open_sources = contents.open_sources.saturating_add_signed(change);
        if contents.open_sources == 0 {
            contents.wake_taker();
        }
    }
}
