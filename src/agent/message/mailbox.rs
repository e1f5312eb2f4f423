//! An agent's unread messages.

use std::collections::VecDeque;

use super::Message;
use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};

/// A long backlog is kept in blocks of so many, so that it is never copied as it grows, and gives
/// its memory back as it is read. Blocks this small fit where other small things have been freed.
const BLOCK: usize = 128;

/// Oldest first.
#[derive(Clone, Default)]
pub(crate) struct Mailbox(Option<Box<Messages>>);

#[derive(Clone)]
struct Messages {
    /// `None` only if there is no message.
    first: Option<Message>,
    len: usize,
    backlog: Option<Box<Backlog>>,
}

#[derive(Clone, Default)]
struct Backlog {
    /// Empty only if `blocks` is.
    front: VecDeque<Message>,
    blocks: VecDeque<Vec<Message>>,
}

impl Backlog {
    #[inline(never)]
    fn push(&mut self, message: Message) {
        match self.blocks.back_mut() {
            None if self.front.len() < BLOCK => self.front.push_back(message),
            Some(block) if block.len() < BLOCK => block.push(message),
            _ => {
                let mut block = Vec::with_capacity(BLOCK);
                block.push(message);
                self.blocks.push_back(block);
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Message> {
        let message = self.front.pop_front();
        if self.front.is_empty() && !self.blocks.is_empty() {
            self.front = self.blocks.pop_front().unwrap_or_default().into();
        }
        message
    }
}

impl Mailbox {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |messages| messages.len)
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub(super) fn first(&self) -> Option<&Message> {
        self.0.as_ref()?.first.as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Message> {
        self.0.iter().flat_map(|messages| {
            let backlog = messages.backlog.iter();
            let later = backlog.flat_map(|it| it.front.iter().chain(it.blocks.iter().flatten()));
            messages.first.iter().chain(later)
        })
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, message: Message) {
        match self.0.as_deref_mut() {
            Some(Messages { first, len: len @ 0, .. }) => {
                *len = 1;
                // Forgetting the `None` avoids the drop code for a message.
                std::mem::forget(first.replace(message));
            }
            Some(Messages { len, backlog, .. }) => {
                *len += 1;
                backlog.get_or_insert_default().push(message);
            }
            None => {
                self.0 = Some(Box::new(Messages { first: Some(message), len: 1, backlog: None }))
            }
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Message> {
        let Messages { first, len, backlog } = self.0.as_deref_mut()?;
        *len = len.checked_sub(1)?;
        match backlog {
            Some(backlog) if *len > 0 => std::mem::replace(first, backlog.pop()),
            _ => first.take(),
        }
    }

    /// Frees the memory of an empty mailbox.
    #[inline(always)]
    pub(in crate::agent) fn shrink(&mut self) {
        self.0.take_if(|messages| messages.len == 0);
    }
}

impl Stored<Vec<v2::Message>> for Mailbox {
    fn to_stored(&self, to: &mut Exporter) -> Vec<v2::Message> {
        to.export_all(self.iter())
    }

    fn from_stored(stored: &Vec<v2::Message>, from: &Importer) -> Checked<Self> {
        let mut mailbox = Mailbox::default();
        for message in stored {
            mailbox.push(from.import(message)?);
        }
        Ok(mailbox)
    }
}
