//! Keeping the run's clock, and its dates, in step with real time.

use std::time::Duration;

use crate::platform::clock::{Stopwatch, local_time};
use crate::runtime::Simulation;

/// While a log is kept, busy agents see the clock move in steps of this many microseconds, since
/// each step takes an entry.
const LOGGED_STEP: u64 = 1000;
/// How often the date is compared with the system's, which may be set or change its zone.
const DATE_INTERVAL: Duration = Duration::from_secs(1);
/// A smaller difference, in milliseconds, is left alone.
const DATE_TOLERANCE: u64 = 50;

/// Converts between real time and the run's time, in microseconds.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct Pace {
    started: Stopwatch,
    /// Real time since then that does not count.
    skipped: Duration,
    /// The run's time at `started`.
    offset: u64,
    speed: f64,
}

impl Pace {
    pub(in crate::runtime) fn start(offset: u64, speed: f64) -> Pace {
        Pace { started: Stopwatch::start(), skipped: Duration::ZERO, offset, speed }
    }

    pub(in crate::runtime) fn now(&self) -> u64 {
        let seconds = self.started.elapsed().saturating_sub(self.skipped).as_secs_f64();
        self.offset.saturating_add((seconds * self.speed * 1e6) as u64)
    }

    /// The real time until the run's clock may show `time`. `None` if it is too long to hold.
    pub(in crate::runtime) fn until(&self, time: u64) -> Option<Duration> {
        let seconds = time.saturating_sub(self.now()) as f64 / 1e6 / self.speed;
        Duration::try_from_secs_f64(seconds).ok().filter(|_| time < u64::MAX)
    }
}

pub(super) struct RealClock {
    pub pace: Pace,
    /// Since the date was last compared.
    dated: Option<Stopwatch>,
}

impl Simulation {
    /// Makes the run's clock follow real time from now on, at this speed, or stop following it.
    pub(crate) fn follow_real_clock(&mut self, speed: Option<f64>) {
        let start = |speed| RealClock { pace: Pace::start(self.state.now, speed), dated: None };
        self.outside.clock = speed.map(start);
        self.state.log.is_real = speed.is_some();
    }

    #[cfg(feature = "tools")]
    pub(super) fn restart_real_clock(&mut self) {
        if let Some(clock) = &self.outside.clock {
            self.follow_real_clock(Some(clock.pace.speed));
        }
    }

    /// Keeps a pause in the debugger off the run's clock.
    #[cfg(feature = "tools")]
    pub(crate) fn skip_real_time(&mut self, pause: Duration) {
        if let Some(clock) = &mut self.outside.clock {
            (clock.pace.skipped, clock.dated) = (clock.pace.skipped + pause, None);
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn follows_real_clock(&self) -> bool {
        self.outside.clock.is_some()
    }

    pub(super) fn real_time(&self) -> Option<u64> {
        Some(self.outside.clock.as_ref()?.pace.now().max(self.state.now))
    }

    /// The time for a round that takes no input and begins at the time `real`.
    pub(super) fn coarse_time(&self, real: u64) -> u64 {
        let state = &self.state;
        let may_lag = (state.log.is_kept() || self.outside.writer.is_some())
            && real - state.now < LOGGED_STEP
            && state.next_alarm().is_none_or(|alarm| alarm > real || alarm <= state.now);
        if may_lag { state.now } else { real }
    }

    /// The date of the run's time 0, if it has to change. At another speed than 1, dates are real
    /// only at the start.
    pub(super) fn new_epoch(&mut self, now: u64) -> Option<u64> {
        let RealClock { pace, dated } = self.outside.clock.as_mut()?;
        if dated.is_some_and(|it| pace.speed != 1.0 || it.elapsed() < DATE_INTERVAL) {
            return None;
        }
        *dated = Some(Stopwatch::start());
        let epoch = local_time().saturating_sub(now / 1000);
        (epoch.abs_diff(self.state.society.epoch) > DATE_TOLERANCE).then_some(epoch)
    }
}
