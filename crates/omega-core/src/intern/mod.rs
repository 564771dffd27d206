//! Interning: each distinct value is stored once, and gets the next dense id.
//!
//! Ids follow the order of first appearance, so walking them in order is a breadth-first search.

mod names;
mod table;

use std::hash::Hash;
use std::ops::Index;

use indexmap::Equivalent;
use smallvec::SmallVec;

pub use names::Names;
pub use table::{IdTable, Key};

use crate::batch::BATCH;
use crate::{Budget, Id, Rows, Stop};

/// So many fit the cache.
const FEW_SLICES: usize = 1 << 12;

/// Gives ids to values of any hashable type.
#[derive(Clone, Debug)]
pub struct Interner<I, T> {
    values: Vec<T>,
    table: IdTable<I>,
}

impl<I, T> Default for Interner<I, T> {
    fn default() -> Self {
        Self { values: Vec::new(), table: IdTable::default() }
    }
}

impl<I: Id, T: Eq + Hash> Interner<I, T> {
    /// The id of `value`, which is new if the value is.
    #[inline]
    pub fn intern(&mut self, value: T) -> Result<I, Stop> {
        self.intern_keyed(self.key(&value), value)
    }

    /// The first half of [`intern`](Self::intern). A large table is faster if several of them come
    /// before their second halves.
    #[inline]
    #[doc(hidden)]
    pub fn key(&self, value: &T) -> Key {
        self.table.key(value)
    }

    /// The second half, given the [`key`](Self::key) of `value`.
    #[inline]
    #[doc(hidden)]
    pub fn intern_keyed(&mut self, key: Key, value: T) -> Result<I, Stop> {
        let fresh = self.values.len();
        let id = self.table.intern(key, |id| self.values[id.index()] == value, fresh)?;
        if id.index() == fresh {
            self.values.push(value);
        }
        Ok(id)
    }

    /// As [`IdTable::check_room`].
    #[inline]
    #[doc(hidden)]
    pub fn check_room(&self, more: usize, budget: &Budget) -> Result<(), Stop> {
        self.table.check_room(more, budget)
    }

    /// The id of `value`, if it has one.
    #[inline]
    pub fn get<Q: Hash + Equivalent<T> + ?Sized>(&self, value: &Q) -> Option<I> {
        self.table.get(self.table.key(value), |id| value.equivalent(&self[id]))
    }

    /// The values, in the order of their ids, without the table that finds them.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// The number of ids issued.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether no id was issued.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The values, in the order of their ids.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.values.iter()
    }
}

impl<I: Id, T> Index<I> for Interner<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.values[id.index()]
    }
}

/// Gives ids to slices, which it keeps in one arena: a lookup allocates nothing.
#[derive(Clone, Debug)]
pub struct SliceInterner<I, T> {
    slices: Rows<T>,
    table: IdTable<I>,
}

impl<I, T> Default for SliceInterner<I, T> {
    fn default() -> Self {
        Self { slices: Rows::default(), table: IdTable::default() }
    }
}

impl<I: Id, T: Copy + Eq + Hash> SliceInterner<I, T> {
    /// The id of `slice`, which is new if the slice is.
    #[inline]
    pub fn intern(&mut self, slice: &[T]) -> Result<I, Stop> {
        self.intern_keyed(self.table.key(slice), slice)
    }

    /// Appends the id of each of `slices` to `ids`. In a large table that is faster than one at a time.
    #[doc(hidden)]
    pub fn intern_all(&mut self, slices: &Rows<T>, ids: &mut Vec<I>) -> Result<(), Stop> {
        let keys: SmallVec<[Key; 2 * BATCH]> =
            slices.iter().map(|slice| self.table.key(slice)).collect();
        if self.len() > FEW_SLICES {
            let likely: SmallVec<[I; 2 * BATCH]> =
                keys.iter().filter_map(|&key| self.table.get(key, |_| true)).collect();
            likely.iter().for_each(|id| _ = self.slices.fetch(id.index()));
        }
        for (&key, slice) in keys.iter().zip(slices.iter()) {
            ids.push(self.intern_keyed(key, slice)?);
        }
        Ok(())
    }

    #[inline]
    fn intern_keyed(&mut self, key: Key, slice: &[T]) -> Result<I, Stop> {
        let fresh = self.slices.len();
        let id = self.table.intern(key, |id| self.slices[id.index()] == *slice, fresh)?;
        if id.index() == fresh {
            self.slices.push_row(slice.iter().copied());
        }
        Ok(id)
    }

    /// The id of `slice`, if it has one.
    #[inline]
    pub fn get(&self, slice: &[T]) -> Option<I> {
        self.table.get(self.table.key(slice), |id| self[id] == *slice)
    }

    /// The number of ids issued.
    #[inline]
    pub fn len(&self) -> usize {
        self.slices.len()
    }

    /// Whether no id was issued.
    pub fn is_empty(&self) -> bool {
        self.slices.is_empty()
    }

    /// The slices, in the order of their ids.
    #[inline]
    pub fn rows(&self) -> &Rows<T> {
        &self.slices
    }

    /// Forgets all slices, and keeps the memory.
    pub fn clear(&mut self) {
        self.slices.clear();
        self.table.clear();
    }
}

impl<I: Id, T> Index<I> for SliceInterner<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.slices[id.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StateId;
    use crate::hash::IndexSet;

    #[test]
    fn ids_follow_first_appearance_through_growth_and_clearing() {
        let mut slices = SliceInterner::<StateId, u32>::default();
        for modulus in [5000, 3, 700, 1, 5000] {
            let (mut plain, mut values) = (IndexSet::default(), Interner::<StateId, _>::default());
            slices.clear();
            for value in (0..9000).map(|n: u32| [n * n % modulus, n % 2]) {
                let known = plain.get_index_of(&value).map(StateId::at);
                assert_eq!([slices.get(&value), values.get(&value)], [known; 2]);
                let id = Ok(StateId::at(plain.insert_full(value).0));
                assert_eq!([slices.intern(&value), values.intern(value)], [id; 2]);
            }
            let (mut ids, all) = (Vec::new(), plain.iter().chain([&[9, 9]; 2]).copied().collect());
            slices.intern_all(&all, &mut ids).unwrap();
            assert!(
                ids.into_iter().eq(StateId::range(plain.len() + 1).chain([Id::at(plain.len())]))
            );
        }
    }
}
