//! Pools of threads. Callers keep their results independent of the order in which work ends.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use rayon::iter::{ParallelBridge, ParallelIterator};

/// How many threads can run at once on this machine.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Raises the flag at every interval while `work` goes on, if a thread can be started for that.
pub(crate) fn with_ticks<T>(interval: Duration, flag: &AtomicBool, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, is_over) = mpsc::channel::<()>();
        let tick = move || {
            while is_over.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        drop(std::thread::Builder::new().spawn_scoped(scope, tick));
        work()
    })
}

/// Whether each job of a call of [`ThreadPool::for_each`] has ended, and the index of one of them.
type Job = (Arc<[OnceLock<()>]>, usize);

thread_local! {
    /// The job that this thread is doing.
    static JOB: RefCell<Option<Job>> = const { RefCell::new(None) };
}

/// Within a job of [`ThreadPool::for_each`], waits until the jobs before it have ended. Work that
/// always follows this call therefore happens in the order that one thread would give.
pub(crate) fn wait_for_earlier_jobs() {
    JOB.with_borrow(|job| {
        let earlier = job.iter().flat_map(|(ended, index)| &ended[..*index]);
        earlier.for_each(|ended| *ended.wait());
    });
}

/// Marks this thread's job as ended, even by a panic.
struct EndOfJob;

impl Drop for EndOfJob {
    fn drop(&mut self) {
        if let Some((ended, index)) = JOB.take() {
            ended[index].get_or_init(|| ());
        }
    }
}

/// Waking a thread can take as long as its job, so it first yields up to so many times.
const MOST_YIELDS: usize = 1000;

/// Gives way to other threads for a short while, or until the condition holds.
fn spin_until(is_over: impl Fn() -> bool) {
    (0..MOST_YIELDS).take_while(|_| !is_over()).for_each(|_| std::thread::yield_now());
}

pub(crate) struct ThreadPool {
    pool: rayon::ThreadPool,
    /// How often [`ThreadPool::for_each`] has handed out jobs.
    calls: Arc<AtomicUsize>,
}

impl ThreadPool {
    pub(crate) fn new(threads: usize) -> Result<ThreadPool, impl std::error::Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
        pool.map(|pool| ThreadPool { pool, calls: Arc::default() })
    }

    /// Does the first job on this thread and the others in the pool, and waits for all of them.
    /// Each job needs a thread of its own, since it may wait for the earlier ones.
    pub(crate) fn for_each<T: Send>(&self, jobs: Vec<T>, work: impl Fn(T) + Sync) {
        assert!(jobs.len() <= self.pool.current_num_threads() + 1);
        let ended: Arc<[OnceLock<()>]> = jobs.iter().map(|_| OnceLock::new()).collect();
        let work = &|(index, job): (usize, T)| {
            JOB.set(Some((ended.clone(), index)));
            let _end = EndOfJob;
            work(job);
        };
        let mut jobs = jobs.into_iter().enumerate();
        self.pool.in_place_scope(|scope| {
            let own = jobs.next();
            let call = self.calls.load(Ordering::Relaxed) + 1;
            for job in jobs {
                let calls = self.calls.clone();
                scope.spawn(move |_| {
                    work(job);
                    // This goes to the same thread, and keeps it awake for the next call.
                    rayon::spawn(move || spin_until(|| calls.load(Ordering::Relaxed) > call));
                });
            }
            self.calls.store(call, Ordering::Relaxed);
            own.into_iter().for_each(work);
            spin_until(|| ended.iter().all(|it| it.get().is_some()));
        });
    }

    /// Does the jobs in the pool, and gives each result to `consume` on this thread as it comes.
    /// After the first error from `consume`, the jobs under way finish and the rest are skipped.
    pub(crate) fn map_unordered<T: Sync, R: Send, E>(
        &self,
        jobs: &[T],
        work: impl Fn(&T) -> R + Send + Sync,
        consume: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        // With no buffer, a result waits in memory only while earlier ones are consumed.
        let (sender, results) = mpsc::sync_channel(0);
        self.pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                // Sending fails only when `consume` has, and that error is the one to report.
                let _ = jobs.iter().par_bridge().try_for_each(|job| sender.send(work(job)).ok());
            });
            results.into_iter().try_for_each(consume)
        })
    }
}
