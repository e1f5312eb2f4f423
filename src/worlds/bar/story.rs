//! The narration of a run. In brief mode, only the first event of each kind is printed.

use serde::Deserialize;

use super::Bar;
use super::figures::Record;
use crate::Symbol;
use crate::environment::Context;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Detail {
    None,
    Brief,
    Full,
}

#[derive(Clone)]
pub(super) struct Story {
    pub detail: Detail,
    pub told: Vec<Symbol>,
}

impl Story {
    pub(super) fn new(detail: Detail) -> Story {
        Story { detail, told: Vec::new() }
    }

    pub(super) fn is_told(&self) -> bool {
        self.detail != Detail::None
    }
}

/// Minutes and seconds.
fn clock(second: u64) -> String {
    format!("{}:{:02}", second / 60, second % 60)
}

impl Bar {
    fn narrate(&self, context: &mut Context, line: &str) {
        context.print("bar", format!("{:>5}  {line}", clock(self.second)));
    }

    pub(super) fn tell(&mut self, context: &mut Context, kind: &str, line: impl Fn() -> String) {
        if self.story.detail == Detail::Brief
            && !self.story.told.iter().any(|told| told.as_str() == kind)
        {
            self.story.told.push(kind.into());
            self.narrate(context, &line());
        }
        self.tell_in_full(context, line);
    }

    pub(super) fn tell_in_full(&self, context: &mut Context, line: impl Fn() -> String) {
        if self.story.detail == Detail::Full {
            self.narrate(context, &line());
        }
    }

    /// Prints a summary whenever another quarter of the customers has been served.
    pub(super) fn tell_progress(&self, context: &mut Context) {
        let (served, all) = (self.totals.served, self.plan.visits.len());
        if self.story.is_told() && served * 4 / all > (served - 1) * 4 / all {
            let sum = |count: fn(&Record) -> usize| -> usize {
                self.waiters.values().map(|waiter| count(&waiter.record)).sum()
            };
            let (favours, chats) = (sum(|record| record.helped), sum(|record| record.chats) / 2);
            let line = format!("Served {served} of {all}. Favours: {favours}. Chats: {chats}.");
            self.narrate(context, &line);
        }
    }
}
