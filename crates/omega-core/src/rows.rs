//! Many short lists in one block of memory.

use std::ops::{Index, IndexMut, Range};

use crate::batch::{batched, prefetch};

/// A list of lists, stored end to end: adjacency lists, or an arena of slices.
///
/// Rows are written in order, by [`push`](Self::push) and [`close_row`](Self::close_row).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows<T> {
    /// Row `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T> Rows<T> {
    /// No rows, with room for this many and their items.
    pub fn with_capacity(rows: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(rows + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items) }
    }

    /// The number of closed rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether no row is closed.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds an item to the open row.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Closes the open row, and opens the next.
    #[inline]
    pub fn close_row(&mut self) {
        self.bounds.push(self.items.len());
    }

    /// Adds `items` to the open row, and closes it.
    #[inline]
    pub fn push_row(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.close_row();
    }

    /// Where a row lies in [`items`](Self::items), for tables with an entry for each item.
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.bounds[row]..self.bounds[row + 1]
    }

    /// The items of all rows.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items of all rows, to change in place.
    #[inline]
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// The closed rows, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }

    /// The row at `index`, which is on its way into the cache.
    #[inline]
    #[doc(hidden)]
    pub fn fetch(&self, index: usize) -> &[T] {
        let row = &self[index];
        prefetch(row, 0);
        prefetch(row, row.len().saturating_sub(1));
        row
    }

    /// The rows at `indices`, which may jump about: their cache misses overlap.
    #[inline]
    #[doc(hidden)]
    pub fn gather(&self, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = &[T]> {
        batched(indices.map(|index| self.fetch(index)))
    }

    /// Removes all rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.bounds.truncate(1);
        self.items.clear();
    }
}

impl<T: Copy> Rows<T> {
    /// Sorts `(row, item)` pairs into `count` rows in linear time. Each row keeps the order given.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut bounds = vec![0; count + 2];
        pairs.clone().for_each(|(row, _)| bounds[row + 2] += 1);
        for row in 2..bounds.len() {
            bounds[row] += bounds[row - 1];
        }
        let total = bounds[count + 1];
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; total]);
        // `bounds[row + 1]` moves from the start of the row to its end.
        pairs.for_each(|(row, item)| {
            items[bounds[row + 1]] = item;
            bounds[row + 1] += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.span(row)]
    }
}

impl<T> IndexMut<usize> for Rows<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let span = self.span(row);
        &mut self.items[span]
    }
}

impl<T, R: IntoIterator<Item = T>> FromIterator<R> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut collected = Self::default();
        rows.into_iter().for_each(|row| collected.push_row(row));
        collected
    }
}
