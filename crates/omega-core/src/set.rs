//! Sets of states.
//!
//! A working set is a [`FixedBitSet`]. Sets that are stored by the thousand are slices of words,
//! in a [`BitMatrix`] or a [`SliceInterner`](crate::SliceInterner), and this module has their algebra.

pub use fixedbitset::FixedBitSet;

/// The words that a set over `0..universe` takes.
#[inline]
pub fn words_for(universe: usize) -> usize {
    universe.div_ceil(64)
}

/// Whether `member` is in `set`.
#[inline]
pub fn contains(set: &[u64], member: usize) -> bool {
    set[member / 64] >> (member % 64) & 1 != 0
}

/// Adds `member` to `set`.
#[inline]
pub fn insert(set: &mut [u64], member: usize) {
    set[member / 64] |= 1 << (member % 64);
}

/// Takes `member` out of `set`.
#[inline]
pub fn remove(set: &mut [u64], member: usize) {
    set[member / 64] &= !(1 << (member % 64));
}

/// Adds the members of `more` to `set`.
#[inline]
pub fn include(set: &mut [u64], more: &[u64]) {
    set.iter_mut().zip(more).for_each(|(word, more)| *word |= more);
}

/// Whether every member of `set` is in `other`, which is as wide.
#[inline]
pub fn is_subset(set: &[u64], other: &[u64]) -> bool {
    set.iter().zip(other).all(|(word, other)| word & !other == 0)
}

/// The number of members.
#[inline]
pub fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

/// The positions of the ones in `word`, in ascending order.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The members of `set`, in ascending order.
#[inline]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> + Clone {
    set.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
}

/// Equally wide sets in one block of memory: a relation, or a set for each state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitMatrix {
    width: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    /// `rows` empty sets over `0..columns`.
    pub fn new(rows: usize, columns: usize) -> Self {
        let width = words_for(columns);
        Self { width, words: vec![0; rows * width] }
    }

    /// One of the sets.
    #[inline]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    /// One of the sets, to change.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.width..][..self.width]
    }

    /// Whether `column` is in the set `row`.
    #[inline]
    pub fn contains(&self, row: usize, column: usize) -> bool {
        contains(&self.words, row * self.width * 64 + column)
    }

    /// Adds `column` to the set `row`.
    #[inline]
    pub fn insert(&mut self, row: usize, column: usize) {
        insert(self.row_mut(row), column);
    }
}
