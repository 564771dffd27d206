//! Two jobs at once.

use std::thread;

/// As much as a main thread has.
const STACK: usize = 8 << 20;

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
        let helper = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, &mut second);
        let join = |helper: thread::ScopedJoinHandle<B>| {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        (first(), helper.ok().map(join))
    });
    (a, b.unwrap_or_else(second))
}
