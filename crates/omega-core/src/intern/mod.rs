//! Interning: each distinct value is stored once, and gets the next dense id.
//!
//! Ids follow the order of first appearance, so walking them in order is a breadth-first search.

mod names;
mod table;

use std::hash::Hash;
use std::ops::Index;

use indexmap::Equivalent;

pub use names::Names;
pub use table::{IdTable, Key};

use crate::{Id, Rows, Stop};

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
    pub fn key(&self, value: &T) -> Key {
        self.table.key(value)
    }

    /// The second half, given the [`key`](Self::key) of `value`.
    #[inline]
    pub fn intern_keyed(&mut self, key: Key, value: T) -> Result<I, Stop> {
        let fresh = self.values.len();
        let id = self.table.intern(key, |id| self.values[id.index()] == value, fresh)?;
        if id.index() == fresh {
            self.values.push(value);
        }
        Ok(id)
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
        self.intern_keyed(self.key(slice), slice)
    }

    /// As [`Interner::key`].
    #[inline]
    pub fn key(&self, slice: &[T]) -> Key {
        self.table.key(slice)
    }

    /// As [`Interner::intern_keyed`].
    #[inline]
    pub fn intern_keyed(&mut self, key: Key, slice: &[T]) -> Result<I, Stop> {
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
        self.table.get(self.key(slice), |id| self[id] == *slice)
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
        }
    }
}
