//! Sets of interfaces of a small automaton, as bit vectors.
//!
//! A sequence of states is a number in base |Q|, the last state being the lowest digit.

use omega_core::antichain::Signature;
use omega_core::set;

/// Up to 64 bits from any offset.
#[inline]
pub(super) fn read(bits: &[u64], offset: usize, length: usize) -> u64 {
    let (word, shift) = (offset / 64, offset % 64);
    let high = if shift + length > 64 { bits[word + 1] << (64 - shift) } else { 0 };
    (bits[word] >> shift | high) & (u64::MAX >> (64 - length))
}

#[inline]
fn add(bits: &mut [u64], offset: usize, value: u64) {
    let (word, shift) = (offset / 64, offset % 64);
    bits[word] |= value << shift;
    if shift > 0 && value >> (64 - shift) != 0 {
        bits[word + 1] |= value >> (64 - shift);
    }
}

/// Adds to `out` each u·v for which `first` has u·q and `second` has q·v, for some state q.
///
/// There are `rows` sequences u, and `columns` sequences v. Returns the work done.
pub(super) fn compose(
    (first, rows): (&[u64], usize),
    (second, columns): (&[u64], usize),
    states: usize,
    out: &mut [u64],
) -> usize {
    let mut work = rows;
    for row in 0..rows {
        let middle = read(first, row * states, states);
        for column in (0..if middle == 0 { 0 } else { columns }).step_by(64) {
            let length = (columns - column).min(64);
            let part = |state| read(second, state * columns + column, length);
            add(
                out,
                row * columns + column,
                set::ones(middle).map(part).fold(0, |all, one| all | one),
            );
            work += 1 + middle.count_ones() as usize;
        }
    }
    work
}

/// Sets of few states are dense, and folding would fill their signatures.
pub(super) fn signature(bits: &[u64], states: usize) -> Signature {
    let stride = bits.len().div_ceil(4);
    match states {
        ..=8 => Signature::of_indexed_words(bits.iter().copied().step_by(stride).enumerate()),
        _ => Signature::of_words(bits),
    }
}

pub(super) fn zeros(bits: usize) -> Vec<u64> {
    vec![0; set::words_for(bits)]
}

pub(super) fn with_bits(universe: usize, members: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut bits = zeros(universe);
    members.for_each(|member| set::insert(&mut bits, member));
    bits
}
