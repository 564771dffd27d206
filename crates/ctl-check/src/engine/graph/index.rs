//! Finds the id of a state by its hash, for searches that outgrow the processor's caches.
//!
//! A general hash table cannot be asked for several slots at once, so each lookup waits for memory
//! alone. Here [`StateIndex::key`] lets the misses of a batch overlap, and growing is one pass in
//! the order of memory that reads no state.

use std::hash::{BuildHasher as _, Hash};

use hugealloc::HugeAlloc;
use omega_core::hash::BuildHasher;
use omega_core::{Budget, Id, StateId, Stop};
use prefetch_index::prefetch_index;

/// In huge pages once they are many, or most lookups would miss the TLB too.
type Slots = allocator_api2::vec::Vec<u64, HugeAlloc>;

/// A hash of 32 bits, of which the high ones choose the slot.
#[derive(Clone, Copy)]
pub(crate) struct Key(u64);

/// Open addressing with linear probing. The caller keeps the states, in the order of their ids.
pub(crate) struct StateIndex {
    /// A key above an id plus one, or zero. Their number is a power of two.
    slots: Slots,
    len: usize,
}

fn empty(slots: usize) -> Slots {
    allocator_api2::vec::from_elem_in(0, slots, HugeAlloc)
}

impl Default for StateIndex {
    fn default() -> Self {
        Self { slots: empty(64), len: 0 }
    }
}

impl StateIndex {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        ((key * self.slots.len() as u64) >> 32) as usize
    }

    /// The key of `state`, whose slot is on its way into the cache.
    #[inline]
    pub fn key(&self, state: &(impl Hash + ?Sized)) -> Key {
        let hash = BuildHasher.hash_one(state);
        let key = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        // A probe may run on into the next line.
        prefetch_index(&self.slots, self.home(key));
        prefetch_index(&self.slots, self.home(key) + 3);
        Key(key)
    }

    /// The id of the state that has `key` and `is_same`. If there is none, the next id is issued.
    #[inline]
    pub fn intern(
        &mut self,
        Key(key): Key,
        is_same: impl Fn(StateId) -> bool,
        budget: &Budget,
    ) -> Result<StateId, Stop> {
        let mut at = self.home(key);
        while let slot @ 1.. = self.slots[at] {
            let id = StateId::from_raw(slot as u32 - 1);
            if slot >> 32 == key && is_same(id) {
                return Ok(id);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        let id = StateId::new(self.len)?;
        self.len += 1;
        self.slots[at] = key << 32 | self.len as u64;
        if 8 * self.len > 5 * self.slots.len() && (self.slots.len() as u64) < 1 << 32 {
            self.grow(budget)?;
        }
        budget.check_states(self.len).map(|()| id)
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<(), Stop> {
        let count = 2 * self.slots.len();
        budget.reserve(8 * count)?;
        for slot in std::mem::replace(&mut self.slots, empty(count)) {
            if slot != 0 {
                let mut at = self.home(slot >> 32);
                while self.slots[at] != 0 {
                    at = (at + 1) & (count - 1);
                }
                self.slots[at] = slot;
            }
        }
        Ok(())
    }
}
