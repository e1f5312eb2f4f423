//! Real time. It may pace a run or schedule housekeeping, but no simulated result depends on it.

use std::sync::{Condvar, MutexGuard};
use std::time::{Duration, Instant};

/// Measures time on the monotonic clock.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub(crate) fn start() -> Stopwatch {
        Stopwatch(Instant::now())
    }

    pub(crate) fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}

/// Sleeps while `condition` holds, and for no longer than `timeout` if there is one. Whoever
/// changes the guarded value must notify `waker`.
pub(crate) fn sleep_while<T>(
    waker: &Condvar,
    guard: MutexGuard<T>,
    timeout: Option<Duration>,
    condition: impl FnMut(&mut T) -> bool,
) {
    match timeout {
        Some(timeout) => drop(waker.wait_timeout_while(guard, timeout, condition)),
        None => drop(waker.wait_while(guard, condition)),
    }
}

/// Sleeps until a [queue](super::queue) that this thread watches has news, and for no longer than
/// `timeout` if there is one. It may wake for no reason.
pub(crate) fn sleep(timeout: Option<Duration>) {
    timeout.map_or_else(std::thread::park, std::thread::park_timeout);
}

/// The date and time in the system's zone, as milliseconds since 1970 began there.
pub(crate) fn local_time() -> u64 {
    chrono::Local::now().naive_local().and_utc().timestamp_millis().try_into().unwrap_or(0)
}
