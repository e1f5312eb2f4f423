//! The process's memory use, sampled in the background so that checking it costs one atomic load.

use std::sync::atomic::{AtomicUsize, Ordering};

static MEGABYTES: AtomicUsize = AtomicUsize::new(0);

/// The latest sample. It stays 0 in a program that has not called `watch`.
#[inline(always)]
pub(crate) fn megabytes_in_use() -> usize {
    MEGABYTES.load(Ordering::Relaxed)
}

/// A number from a line of a file under `/proc`, which only Linux has.
fn read_figure(file: &str, label: &str) -> Option<usize> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// A memory limit that leaves room to report the error: a share of RAM or of `ulimit -v`.
pub(crate) fn megabytes_available() -> usize {
    let machine =
        read_figure("/proc/meminfo", "MemTotal:").map(|kilobytes| (kilobytes >> 10) * 3 / 4);
    // The allocator reserves more addresses than it fills, and a growing vector needs two copies.
    let cap =
        read_figure("/proc/self/limits", "Max address space").map(|bytes| (bytes >> 20) * 11 / 20);
    machine.into_iter().chain(cap).min().unwrap_or(usize::MAX)
}

/// Samples until the process ends. Where that cannot be done, the limit on memory is never hit.
#[cfg(feature = "cli")]
pub(crate) fn watch() {
    let sample = || {
        while let Some(kilobytes) = read_figure("/proc/self/status", "VmRSS:") {
            MEGABYTES.store(kilobytes >> 10, Ordering::Relaxed);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };
    drop(std::thread::Builder::new().stack_size(64 << 10).spawn(sample));
}
