//! Threads. One that the system refuses is missed only for its speed.

use std::thread::{self, Scope, ScopedJoinHandle};

/// As much as a main thread has, so that a job does the same on either.
const STACK: usize = 8 << 20;

/// Starts `job` on a thread of its own, if one can be had.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    job: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK).spawn_scoped(scope, job).ok()
}

/// Waits for the result of `thread`, and passes on its panic.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs both jobs, the second on a thread of its own if that is wanted and can be had.
pub fn both<A, B: Send>(
    in_parallel: bool,
    first: impl FnOnce() -> A,
    mut second: impl FnMut() -> B + Send,
) -> (A, B) {
    if !in_parallel {
        return (first(), second());
    }
    let (a, b) = thread::scope(|scope| {
        let helper = spawn(scope, &mut second);
        (first(), helper.map(join))
    });
    (a, b.unwrap_or_else(second))
}
