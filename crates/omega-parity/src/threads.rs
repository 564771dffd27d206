//! Two jobs at once.

use std::thread;

/// Runs both jobs, the second on a thread of its own if that is wanted and can be had.
pub(crate) fn both<A, B: Send>(
    in_parallel: bool,
    first: impl FnOnce() -> A,
    mut second: impl FnMut() -> B + Send,
) -> (A, B) {
    if !in_parallel {
        return (first(), second());
    }
    let (a, b) = thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &mut second);
        let join = |helper: thread::ScopedJoinHandle<B>| {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        (first(), helper.ok().map(join))
    });
    (a, b.unwrap_or_else(second))
}
