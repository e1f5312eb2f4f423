//! Running ahead through the rounds in which one intention is all that happens.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::agent::{Agent, CycleContext};

/// The memory limit and interrupts are checked at least this often.
const MOST_ROUNDS_AHEAD: u64 = 4096;

/// The rounds after the present one in which only this agent can do anything.
pub(crate) struct Lookahead<'a> {
    pub rounds: u64,
    pub round_length: u64,
    pub interrupt: &'a AtomicBool,
}

impl Lookahead<'_> {
    /// Leaves out the rounds that would begin after `last_time`.
    #[inline(always)]
    pub(crate) fn rounds_until(&self, now: u64, last_time: u64) -> u64 {
        let time_left = last_time.saturating_sub(now);
        match self.rounds.saturating_mul(self.round_length) <= time_left {
            _ if now > last_time => 0,
            true => self.rounds,
            false => time_left / self.round_length,
        }
    }

    /// Moves on to the next round, if it is such a round.
    #[inline(always)]
    pub(crate) fn next_round(&mut self, now: &mut u64) -> bool {
        let is_free = self.rounds > 0 && !self.interrupt.load(Ordering::Relaxed);
        if is_free {
            self.skip(1, now);
        }
        is_free
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, rounds: u64, now: &mut u64) {
        self.rounds -= rounds;
        *now = now.saturating_add(rounds.saturating_mul(self.round_length));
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
        let rounds = match self.next_timer() {
            None => ahead.rounds,
            Some(time) => time.checked_sub(1).map_or(0, |last| ahead.rounds_until(cx.now, last)),
        };
        rounds.min(MOST_ROUNDS_AHEAD)
    }
}
