//! Lets the cache misses of a loop overlap.

pub use prefetch_index::prefetch_index as prefetch;
use smallvec::SmallVec;

/// About as many misses as a processor can wait for at once.
pub const BATCH: usize = 32;

/// The same items, computed [`BATCH`] at a time.
///
/// A loop that looks something up in a large table and then works on it waits for each lookup alone.
/// With the lookup in `items`, they follow each other closely enough to wait together.
#[inline]
pub fn batched<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut batch = SmallVec::<[T; BATCH]>::new();
    std::iter::from_fn(move || {
        if batch.is_empty() {
            batch.extend(items.by_ref().take(BATCH));
            batch.reverse();
        }
        batch.pop()
    })
}
