//! The memory that the process holds, sampled on the side so that checking it costs one load.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// No limit is enforced below this many megabytes, so a small run never looks one up.
pub(crate) const ALWAYS_FINE: usize = 64;

static MEGABYTES: AtomicUsize = AtomicUsize::new(0);
/// The same, but 0 while it is always fine, and `usize::MAX` once it is over the default limit.
static PRESSURE: AtomicUsize = AtomicUsize::new(0);
/// The most that this process may take while others of its batch run beside it.
static SHARE: AtomicUsize = AtomicUsize::new(usize::MAX);
/// The limit while a program loads, and 0 at other times.
#[cfg(feature = "tools")]
static LOADING: AtomicUsize = AtomicUsize::new(0);

/// The latest sample. It stays 0 in a program that has not called `watch`.
pub(crate) fn megabytes_in_use() -> usize {
    MEGABYTES.load(Ordering::Relaxed)
}

/// False if the latest sample is certainly within what [`megabytes_allowed`] makes of this limit.
#[inline(always)]
pub(crate) fn may_exceed(limit: usize) -> bool {
    PRESSURE.load(Ordering::Relaxed) >= limit
}

/// A number from a line of a file under `/proc`, which only Linux has.
fn read_figure(file: &str, label: &str) -> Option<usize> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// Three quarters of what the machine, or the control group, has for all our processes together.
pub(crate) fn megabytes_to_share() -> usize {
    static MOST: LazyLock<usize> = LazyLock::new(|| {
        let machine = read_figure("/proc/meminfo", "MemTotal:").map(|kilobytes| kilobytes >> 10);
        let group = super::cgroup::memory_limit(&|file| std::fs::read_to_string(file).ok());
        let group = group.and_then(|bytes| usize::try_from(bytes >> 20).ok());
        machine.into_iter().chain(group).min().map_or(usize::MAX, |all| all * 3 / 4)
    });
    *MOST
}

/// The most that one process can hold and still have room to report it.
pub(crate) fn megabytes_available() -> usize {
    // The allocator reserves more addresses than it fills, and a growing vector needs two copies.
    static ADDRESSES: LazyLock<usize> = LazyLock::new(|| {
        let bytes = read_figure("/proc/self/limits", "Max address space");
        bytes.map_or(usize::MAX, |bytes| (bytes >> 20) * 11 / 20)
    });
    megabytes_to_share().min(*ADDRESSES)
}

/// What a limit comes to in this process. `usize::MAX` stands for the default.
pub(crate) fn megabytes_allowed(limit: usize) -> usize {
    let limit = if limit == usize::MAX { megabytes_available() } else { limit };
    limit.min(SHARE.load(Ordering::Relaxed))
}

/// Lowers every limit in this process to so many megabytes.
#[cfg(feature = "cli")]
pub(crate) fn set_share(megabytes: usize) {
    SHARE.store(megabytes, Ordering::Relaxed);
}

/// Loading has no steps at which to check a limit, so until [`end_loading`] the sampler does.
#[cfg(feature = "tools")]
pub(crate) fn begin_loading(limit: usize) {
    LOADING.store(limit.max(1), Ordering::Relaxed);
}

#[cfg(feature = "tools")]
pub(crate) fn end_loading() {
    LOADING.store(0, Ordering::Relaxed);
}

/// Reads the memory in use now.
#[cfg(feature = "cli")]
pub(crate) fn sample() -> Option<usize> {
    let megabytes = read_figure("/proc/self/status", "VmRSS:")? >> 10;
    MEGABYTES.store(megabytes, Ordering::Relaxed);
    let pressure = match megabytes {
        0..=ALWAYS_FINE => 0,
        _ if megabytes > megabytes_allowed(usize::MAX) => usize::MAX,
        _ => megabytes,
    };
    PRESSURE.store(pressure, Ordering::Relaxed);
    Some(megabytes)
}

/// Samples until the process ends. Where that cannot be done, the limit on memory is never hit.
/// `give_up` gets the limit that loading has exceeded.
#[cfg(feature = "cli")]
pub(crate) fn watch(give_up: fn(usize) -> !) {
    let watch = move || {
        while let Some(used) = sample() {
            let limit = LOADING.load(Ordering::Relaxed);
            if limit > 0 && used > ALWAYS_FINE && used > megabytes_allowed(limit) {
                give_up(megabytes_allowed(limit));
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };
    drop(std::thread::Builder::new().stack_size(256 << 10).spawn(watch));
}
