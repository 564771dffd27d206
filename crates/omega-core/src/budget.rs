//! Limits on time, states and memory; cancellation; progress.
//!
//! Algorithms report their work with [`Budget::spend`], and that is where a limit is noticed. Work
//! is a count of elementary steps, the same on every run, so a choice that rests on it repeats.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::contest::Bar;

/// Why a computation ended without a result. The answer is then unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The time ran out.
    #[error("the time limit ran out")]
    Timeout,
    /// One automaton or search grew past this many states.
    #[error("more than {0} states are needed")]
    States(usize),
    /// The process would hold more than this many bytes.
    #[error("more than {0} bytes of memory are needed")]
    Memory(u64),
    /// [`Budget::cancel`] was called.
    #[error("the work was cancelled")]
    Cancelled,
    /// The allowance of [`Budget::with_allowance`] is spent.
    #[error("the allowance of work is spent")]
    Work,
    /// A table of fixed width is full.
    #[error("more than {limit} {of} are needed")]
    Capacity {
        /// What the table holds, in the plural.
        of: &'static str,
        /// How many fit.
        limit: u64,
    },
}

/// What a computation is doing, for a display on another thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The name last given to [`Budget::enter`].
    pub phase: &'static str,
    /// The number last given to [`Budget::check_states`].
    pub states: usize,
}

type Logger = Arc<dyn Fn(std::fmt::Arguments<'_>) + Send + Sync>;

#[derive(Default)]
struct Shared {
    stop: OnceLock<Stop>,
    memory: OnceLock<u64>,
    phase: Mutex<&'static str>,
    states: AtomicUsize,
}

#[derive(Clone)]
struct Limits {
    deadline: Option<Instant>,
    states: usize,
    memory: Option<u64>,
    threads: Option<usize>,
    work: u64,
}

/// The resources that a computation may use.
///
/// A clone has the same limits and shares cancellation and progress, but counts its own work from
/// zero. Give each thread a clone.
///
/// ```
/// use std::time::Duration;
/// use omega_core::{Budget, Stop};
///
/// let budget = Budget::unlimited().with_timeout(Duration::from_secs(10)).with_max_states(100);
/// assert_eq!(budget.check_states(101), Err(Stop::States(100)));
/// budget.clone().cancel();
/// assert_eq!(budget.check(), Err(Stop::Cancelled));
/// ```
pub struct Budget {
    limits: Limits,
    logger: Option<Logger>,
    shared: Arc<Shared>,
    spent: AtomicU64,
    /// The bar of each contest that it works in, outermost first, with the work done there before it.
    bars: Vec<(Arc<Bar>, u64)>,
}

/// The clock is read once in 2^16 steps, and the size of the process once in 2^20.
const CLOCK_SHIFT: u32 = 16;
const MEMORY_SHIFT: u32 = 20;

impl Budget {
    /// No limit but cancellation.
    pub fn unlimited() -> Self {
        let limits = Limits {
            deadline: None,
            states: usize::MAX,
            memory: None,
            threads: None,
            work: u64::MAX,
        };
        Self {
            limits,
            logger: None,
            shared: Arc::default(),
            spent: AtomicU64::new(0),
            bars: Vec::new(),
        }
    }

    /// Stops once `timeout` has passed, counted from now.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.limits.deadline = Instant::now().checked_add(timeout);
        self
    }

    /// Stops when one automaton or search needs more than `states` states.
    #[must_use]
    pub fn with_max_states(mut self, states: usize) -> Self {
        self.limits.states = states;
        self
    }

    /// Stops when the resident size of the whole process passes `bytes`.
    #[must_use]
    pub fn with_max_memory(mut self, bytes: u64) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Uses at most `threads` threads; by default, one for each core. No result depends on it.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.limits.threads = Some(threads.max(1));
        self
    }

    /// Stops with [`Stop::Work`] after `work` more steps, at the same point on every run.
    #[must_use]
    pub fn with_allowance(mut self, work: u64) -> Self {
        self.limits.work = self.spent().saturating_add(work);
        self
    }

    /// Passes the algorithms' account of their steps to `logger`, a line at a time.
    #[must_use]
    pub fn with_logger(
        mut self,
        logger: impl Fn(std::fmt::Arguments<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.logger = Some(Arc::new(logger));
        self
    }

    /// Ends the work of this budget and of its clones, from any thread.
    pub fn cancel(&self) {
        self.shared.stop.get_or_init(|| Stop::Cancelled);
    }

    /// Gives this budget and its clones a memory limit while they work, unless they have one.
    #[doc(hidden)]
    pub fn limit_memory(&self, bytes: u64) {
        self.shared.memory.get_or_init(|| bytes);
    }

    /// The memory limit in bytes, for sizing a table that cannot grow later.
    pub fn max_memory(&self) -> Option<u64> {
        self.limits.memory.or(self.shared.memory.get().copied())
    }

    /// The number of threads that an algorithm may use.
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.limits.threads.unwrap_or_else(cores)
    }

    /// Counts `work` steps of a few nanoseconds each, and now and then checks the limits.
    #[inline]
    pub fn spend(&self, work: usize) -> Result<(), Stop> {
        // No atomic addition: each thread counts in a clone of its own.
        let before = self.spent.load(Relaxed);
        let after = before.saturating_add(work as u64);
        if after > self.limits.work {
            // Work is often announced before it is done, so what is refused does not count.
            return Err(Stop::Work);
        }
        self.spent.store(after, Relaxed);
        if (before ^ after) >> CLOCK_SHIFT == 0 { Ok(()) } else { self.poll(before ^ after) }
    }

    #[cold]
    fn poll(&self, changed_bits: u64) -> Result<(), Stop> {
        if changed_bits >> MEMORY_SHIFT != 0 {
            self.check_memory(0)?;
        }
        self.check()
    }

    /// The steps counted so far.
    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// Runs an optional step, and gives `None` if it needs more than `work` steps or too many states.
    ///
    /// What it spends counts against this budget too.
    pub fn attempt<T>(
        &self,
        work: u64,
        step: impl FnOnce(&Budget) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        let left = self.limits.work.saturating_sub(self.spent());
        let share = self.clone().with_allowance(work.min(left));
        let outcome = step(&share);
        self.spend(usize::try_from(share.spent()).unwrap_or(usize::MAX))?;
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Work) if left < work => Err(Stop::Work),
            Err(Stop::Work | Stop::States(_)) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// A budget for a contender, which is cancelled once its work passes `bar`.
    pub(crate) fn under(&self, bar: Arc<Bar>) -> Self {
        let mut share = self.clone().with_allowance(self.limits.work.saturating_sub(self.spent()));
        share.bars.push((bar, 0));
        share
    }

    /// Checks cancellation and the clock now.
    pub fn check(&self) -> Result<(), Stop> {
        if let Some(&stop) = self.shared.stop.get() {
            return Err(stop);
        }
        if Bar::stops(&self.bars, self.spent()) {
            return Err(Stop::Cancelled);
        }
        match self.limits.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Stop::Timeout),
            _ => Ok(()),
        }
    }

    /// Checks the size of a growing automaton or search, and shows it as progress.
    #[inline]
    pub fn check_states(&self, states: usize) -> Result<(), Stop> {
        // Threads would otherwise fight over this cache line.
        if states.is_multiple_of(64) {
            self.shared.states.store(states, Relaxed);
        }
        if states > self.limits.states { Err(Stop::States(self.limits.states)) } else { Ok(()) }
    }

    /// Checks that the process may grow by `bytes`. Call it before one large allocation.
    pub fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        if bytes >> MEMORY_SHIFT == 0 { Ok(()) } else { self.check_memory(bytes) }
    }

    /// Checks now that the process, grown by `extra` bytes, is within the memory limit.
    pub fn check_memory(&self, extra: usize) -> Result<(), Stop> {
        let Some(limit) = self.max_memory() else {
            return Ok(());
        };
        let resident = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem);
        if resident.saturating_add(extra) as u64 > limit {
            Err(Stop::Memory(limit))
        } else {
            Ok(())
        }
    }

    /// Names the phase that begins, for [`progress`](Self::progress).
    pub fn enter(&self, phase: &'static str) {
        *self.shared.phase.lock().unwrap_or_else(PoisonError::into_inner) = phase;
        self.shared.states.store(0, Relaxed);
    }

    /// What the computation is doing now.
    pub fn progress(&self) -> Progress {
        let phase = *self.shared.phase.lock().unwrap_or_else(PoisonError::into_inner);
        Progress { phase, states: self.shared.states.load(Relaxed) }
    }

    /// Passes a line to the logger, if there is one.
    #[inline]
    pub fn log(&self, line: std::fmt::Arguments<'_>) {
        if let Some(logger) = &self.logger {
            logger(line);
        }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::unlimited()
    }
}

impl Clone for Budget {
    fn clone(&self) -> Self {
        Self {
            limits: self.limits.clone(),
            logger: self.logger.clone(),
            shared: Arc::clone(&self.shared),
            spent: AtomicU64::new(0),
            bars: self
                .bars
                .iter()
                .map(|(bar, before)| (Arc::clone(bar), before.saturating_add(self.spent())))
                .collect(),
        }
    }
}

impl std::fmt::Debug for Budget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Budget").field("spent", &self.spent()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spin(budget: &Budget) -> Result<(), Stop> {
        (0..1 << 22).try_for_each(|_| budget.spend(1))
    }

    #[test]
    fn each_limit_names_itself() {
        assert_eq!(spin(&Budget::unlimited()), Ok(()));
        assert_eq!(spin(&Budget::unlimited().with_timeout(Duration::ZERO)), Err(Stop::Timeout));
        assert_eq!(spin(&Budget::unlimited().with_max_memory(1)), Err(Stop::Memory(1)));
        assert_eq!(spin(&Budget::unlimited().with_allowance(9)), Err(Stop::Work));
    }

    #[test]
    fn an_attempt_gives_up_alone_but_is_paid_for() {
        let budget = Budget::unlimited();
        assert_eq!(budget.attempt(10, spin), Ok(None));
        assert_eq!(budget.spent(), 10);
        budget.cancel();
        assert_eq!(budget.attempt(u64::MAX, spin), Err(Stop::Cancelled));
    }

    #[test]
    fn an_attempt_cannot_outlast_its_parent() {
        assert_eq!(Budget::unlimited().with_allowance(5).attempt(10, spin), Err(Stop::Work));
    }
}
