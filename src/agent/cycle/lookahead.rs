//! Running ahead through the rounds in which one intention is all that happens.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::agent::{Agent, CycleContext};

/// The memory limit and interrupts are checked at least this often.
const MOST_ROUNDS_AHEAD: u64 = 4096;

/// The rounds after the present one in which only this agent can do anything.
pub(crate) struct Lookahead<'a> {
    pub rounds: u64,
    pub round_length: u64,
    /// No such round begins after this time.
    pub last_time: u64,
    pub interrupt: &'a AtomicBool,
}

impl Lookahead<'_> {
    /// Moves on to the next round, if it is such a round.
    #[inline(always)]
    pub(crate) fn next_round(&mut self, cx: &mut CycleContext) -> bool {
        let is_free = self.rounds > 0
            && cx.outbox.effects.is_empty()
            && cx.now.saturating_add(self.round_length) <= self.last_time
            && !self.interrupt.load(Ordering::Relaxed);
        if is_free {
            self.skip(1, cx);
        }
        is_free
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, rounds: u64, cx: &mut CycleContext) {
        self.rounds -= rounds;
        cx.now = cx.now.saturating_add(rounds.saturating_mul(self.round_length));
    }
}

impl Agent {
    /// For how many further rounds a quiet agent would do nothing but serve the running intention.
    #[inline(always)]
    pub(super) fn rounds_alone(&self, cx: &CycleContext, ahead: &Lookahead) -> u64 {
        let is_alone = self.mailbox.is_empty()
            && self.events.is_empty()
            && !self.intentions.has_ready()
            && !self.intentions.has_atomic()
            && cx.outbox.effects.is_empty()
            && !self.beliefs.changed;
        if !is_alone {
            return 0;
        }
        let before_timer = self.next_timer().map_or(u64::MAX, |time| time.saturating_sub(1));
        let time_left = ahead.last_time.min(before_timer).saturating_sub(cx.now);
        let rounds = ahead.rounds.min(MOST_ROUNDS_AHEAD);
        match rounds.saturating_mul(ahead.round_length) < time_left {
            true => rounds,
            false => rounds.min(time_left.checked_div(ahead.round_length).unwrap_or(0)),
        }
    }
}
