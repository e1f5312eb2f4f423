//! Keeping the run's clock in step with Java's, which is the real one.
//!
//! That matters only while Java is active: an action is blocked, a thread runs or a window is open.
//! At other times the run's clock is simulated as usual.

use std::time::Duration;

use crate::environment::{Context, Directive, Round};
use crate::platform::clock::Stopwatch;
use crate::term::Term;

/// How often busy agents hear from active Java, on the run's clock.
pub(super) const POLL: Duration = Duration::from_millis(1);

/// The longest wait for news, and so how late an agent's timer can be.
const LONGEST_WAIT: Duration = Duration::from_millis(4);

/// More time than this between updates is a pause, as in the debugger, and does not count.
const LONGEST_GAP: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Pace {
    /// While Java is active: its time on the run's clock, and how long ago that was.
    java_time: Option<(Duration, Stopwatch)>,
}

impl Pace {
    /// Called before an update. Returns how long Java should wait for news before it replies.
    pub(super) fn wait(&mut self, round: &Round) -> Duration {
        let Some((time, since)) = &mut self.java_time else { return Duration::ZERO };
        (*time, *since) = (*time + since.elapsed().min(LONGEST_GAP), Stopwatch::start());
        match round.idle {
            _ if !round.actions.is_empty() => Duration::ZERO,
            true => LONGEST_WAIT,
            false => round.now.saturating_sub(*time).min(LONGEST_WAIT),
        }
    }

    /// Called after it. Moves the clock up to Java's time, and asks for the next update.
    pub(super) fn follow(&mut self, is_active: bool, context: &mut Context) {
        let time = self.java_time.map(|(time, since)| time + since.elapsed());
        let (now, tag) = (context.now(), Term::atom("poll"));
        if is_active || time.is_some() {
            context.direct(Directive::Elapse(time.unwrap_or(now)));
        }
        if is_active {
            context.set_timer_at(time.unwrap_or(now).max(now) + POLL, tag);
            context.wake_when_idle();
        } else if time.is_some() {
            context.cancel_timer(tag);
        }
        self.java_time = is_active.then(|| (time.unwrap_or(now), Stopwatch::start()));
    }
}
