//! The hash table under every interner, made for searches that outgrow the processor's caches.
//!
//! A general hash table cannot be asked for several slots at once, so each lookup waits for memory
//! alone. Here [`IdTable::key`] lets the misses of a batch overlap, and growing is one pass in the
//! order of memory that reads no value.

use std::hash::{BuildHasher as _, Hash};
use std::marker::PhantomData;

use hugealloc::HugeAlloc;

use crate::batch::prefetch;
use crate::hash::BuildHasher;
use crate::{Budget, Id, Stop};

/// In huge pages once they are many, or most lookups would miss the TLB too.
type Slots = allocator_api2::vec::Vec<u64, HugeAlloc>;

const LEAST_SLOTS: usize = 32;

/// The hash of a value, of which the high bits choose the slot.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Key(u32);

/// Finds ids by the hashes of their values, which the caller keeps. Open addressing, linear probing.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct IdTable<I> {
    /// A key above an id plus one, or zero. Their number is zero or a power of two.
    slots: Slots,
    len: usize,
    ids: PhantomData<I>,
}

impl<I> Default for IdTable<I> {
    fn default() -> Self {
        Self { slots: Slots::new_in(HugeAlloc), len: 0, ids: PhantomData }
    }
}

impl<I: Id> IdTable<I> {
    #[inline]
    fn home(&self, Key(key): Key) -> usize {
        ((u64::from(key) * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of ids in the table.
    #[inline]
    pub fn count(&self) -> usize {
        self.len
    }

    /// The key of `value`, whose slot is on its way into the cache.
    #[inline]
    pub fn key(&self, value: &(impl Hash + ?Sized)) -> Key {
        let hash = BuildHasher.hash_one(value);
        let key = Key(((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32);
        // A probe may run on into the next line.
        prefetch(&self.slots, self.home(key));
        prefetch(&self.slots, self.home(key) + 3);
        key
    }

    /// The id, or else the free slot at which the probe ends.
    #[inline]
    fn probe(&self, key: Key, is_same: impl Fn(I) -> bool) -> Result<I, usize> {
        let mut at = self.home(key);
        while let Some(&slot @ 1..) = self.slots.get(at) {
            let id = I::from_raw(slot as u32 - 1);
            if (slot >> 32) as u32 == key.0 && is_same(id) {
                return Ok(id);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    /// The id that has `key` and `is_same`, if there is one.
    #[inline]
    pub fn get(&self, key: Key, is_same: impl Fn(I) -> bool) -> Option<I> {
        self.probe(key, is_same).ok()
    }

    /// Like [`get`](Self::get). If there is no such id, `fresh` becomes it.
    #[inline]
    pub fn intern(
        &mut self,
        key: Key,
        is_same: impl Fn(I) -> bool,
        fresh: usize,
    ) -> Result<I, Stop> {
        if 8 * self.len >= 5 * self.slots.len() {
            self.grow();
        }
        self.probe(key, is_same).or_else(|free| {
            let id = I::new(fresh)?;
            self.slots[free] = u64::from(key.0) << 32 | u64::from(id.raw() + 1);
            self.len += 1;
            Ok(id)
        })
    }

    /// Checks that the memory limit allows the growth that `more` ids may cause.
    #[inline]
    pub fn check_room(&self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let grows = 8 * (self.len + more) >= 5 * self.slots.len();
        budget.reserve(if grows { 2 * size_of_val(&self.slots[..]) } else { 0 })
    }

    #[cold]
    fn grow(&mut self) {
        let count = LEAST_SLOTS.max(2 * self.slots.len());
        // A key reaches no more slots than this, and there are fewer ids.
        if count as u64 > 1 << 32 {
            return;
        }
        let larger = allocator_api2::vec::from_elem_in(0, count, HugeAlloc);
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot != 0
                && let Err(free) = self.probe(Key((slot >> 32) as u32), |_| false)
            {
                self.slots[free] = slot;
            }
        }
    }

    /// Forgets all ids, in time linear in their number.
    pub(super) fn clear(&mut self) {
        self.slots.truncate(LEAST_SLOTS.max(4 * self.len.next_power_of_two()));
        self.slots.fill(0);
        self.len = 0;
    }
}
