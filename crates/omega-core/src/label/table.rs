//! Functions of the first eight propositions, as truth tables of four words.

use std::ops::{BitAnd, BitOr, Not};

use crate::Id;

use super::Proposition;

/// A function of the first eight propositions. Bit `i` is its value on the letter in which
/// proposition `p` is bit `p` of `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TruthTable(pub [u64; 4]);

/// The tables of the propositions that vary within a word.
#[doc(hidden)]
pub const WITHIN_WORD: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// One word of a table, with the proposition `index`, one of the first six, set to false and to true.
#[inline]
#[doc(hidden)]
pub fn word_cofactors(word: u64, index: usize) -> (u64, u64) {
    let (low, high, shift) = (word & !WITHIN_WORD[index], word & WITHIN_WORD[index], 1 << index);
    (low | low << shift, high | high >> shift)
}

impl TruthTable {
    /// The number of propositions in a table.
    pub const PROPOSITIONS: usize = 8;
    /// No letter.
    pub const FALSE: Self = Self([0; 4]);
    /// Every letter.
    pub const TRUE: Self = Self([!0; 4]);

    /// The letters in which `proposition`, one of the first eight, has `value`.
    #[inline]
    pub fn literal(proposition: Proposition, value: bool) -> Self {
        let table = match proposition.index() {
            6 => Self([0, !0, 0, !0]),
            7 => Self([0, 0, !0, !0]),
            index => Self([WITHIN_WORD[index]; 4]),
        };
        if value { table } else { !table }
    }

    /// The function with `proposition`, one of the first eight, set to false and set to true.
    #[inline]
    pub fn cofactors(self, proposition: Proposition) -> (Self, Self) {
        let [a, b, c, d] = self.0;
        match proposition.index() {
            6 => (Self([a, a, c, c]), Self([b, b, d, d])),
            7 => (Self([a, b, a, b]), Self([c, d, c, d])),
            index => {
                let [a, b, c, d] = [a, b, c, d].map(|word| word_cofactors(word, index));
                (Self([a.0, b.0, c.0, d.0]), Self([a.1, b.1, c.1, d.1]))
            }
        }
    }

    /// The letters in the table, as numbers, in ascending order.
    pub fn letters(&self) -> impl Iterator<Item = usize> {
        crate::set::members(&self.0)
    }

    /// Whether `letter`, a number below 256, is in the table.
    #[inline]
    pub fn contains(&self, letter: usize) -> bool {
        crate::set::contains(&self.0, letter)
    }
}

impl BitAnd for TruthTable {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for TruthTable {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for TruthTable {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
