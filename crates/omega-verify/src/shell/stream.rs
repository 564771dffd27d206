//! The jobs of a stream, spread over the threads and delivered in order.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use omega_core::Budget;
use omega_core::parallel::spawn;

use super::{Context, Failure};

const UNPOISONED: &str = "no job panics";

/// Sharing out jobs that are this quick costs more than it saves, so further threads then rest.
const QUICK: Duration = Duration::from_micros(20);
const REST: Duration = Duration::from_micros(500);

impl Context {
    /// How many jobs may run at once. The lines of a log must not mix.
    pub fn threads_for_jobs(&self) -> usize {
        if self.options.verbose { 1 } else { self.budget.threads() }
    }

    /// Passes what `step` makes of each job to `deliver`, in the order of the jobs.
    ///
    /// A lone job gets all threads, and others get one each. A failure comes in its place, after
    /// the results before it; it may end the process from here, so as not to wait for later jobs.
    pub fn in_order<T: Send, R: Send>(
        &self,
        jobs: impl Iterator<Item = Result<T, Failure>> + Send,
        step: impl Fn(T, &Budget) -> Result<R, Failure> + Sync,
        mut deliver: impl FnMut(R) -> Result<(), Failure> + Send,
    ) -> Result<(), Failure> {
        let mut jobs = jobs.peekable();
        let first = jobs.next();
        let threads = if jobs.peek().is_none() { 1 } else { self.threads_for_jobs() };
        let mut jobs = first.into_iter().chain(jobs);
        if threads == 1 {
            return jobs.try_for_each(|job| deliver(step(job?, &self.budget)?));
        }
        let (jobs, done) =
            (Mutex::new(jobs.enumerate()), Mutex::new((0, BTreeMap::new(), deliver)));
        let work = |may_rest: bool| {
            let budget = self.budget.clone().with_threads(1);
            let next = || jobs.lock().expect(UNPOISONED).next();
            let mut last = 0;
            while let Some((number, job)) = next() {
                let started = Instant::now();
                let result = job.and_then(|job| step(job, &budget));
                // Unless another thread is taking jobs too, it is busy with a long one.
                let has_company = number > std::mem::replace(&mut last, number) + 1;
                let rests = may_rest && has_company && started.elapsed() < QUICK;
                let mut done = done.lock().expect(UNPOISONED);
                let (due, waiting, deliver) = &mut *done;
                waiting.insert(number, result);
                while let Some(result) = waiting.remove(due) {
                    result.and_then(&mut *deliver).unwrap_or_else(|failure| self.fail(&failure));
                    *due += 1;
                }
                drop(done);
                if rests {
                    thread::sleep(REST);
                }
            }
        };
        thread::scope(|scope| {
            (1..threads).for_each(|_| _ = spawn(scope, || work(true)));
            work(false);
        });
        Ok(())
    }
}
