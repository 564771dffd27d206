//! Macrostates, packed and interned.

use omega_core::{Id, Rows, SliceInterner, StateId, Stop};

use super::Tag;

/// The first word of each holds the level, the number of tags and their width. The tags follow, as
/// wide as the least power of two that the greatest needs.
#[derive(Debug, Default)]
pub(crate) struct Macrostates {
    table: SliceInterner<StateId, u64>,
    /// Those that wait for their ids, which are found faster together.
    queue: Rows<u64>,
}

const COUNT_BITS: u32 = 26;

/// Calls `function::<N>`, where `N` tags of `width` bits fill a word. The compiler unrolls each.
macro_rules! for_width {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            1 => $function::<64> $arguments,
            2 => $function::<32> $arguments,
            4 => $function::<16> $arguments,
            8 => $function::<8> $arguments,
            16 => $function::<4> $arguments,
            _ => $function::<2> $arguments,
        }
    };
}

#[inline]
fn pack<const N: usize>(tags: &[Tag], out: &mut Rows<u64>) {
    let word = |tags: &[Tag]| {
        (0..N).zip(tags).fold(0, |bits, (at, &tag)| bits | u64::from(tag) << (at * (64 / N)))
    };
    let (whole, rest) = tags.as_chunks::<N>();
    whole.iter().for_each(|tags| out.push(word(tags)));
    out.push_row((!rest.is_empty()).then(|| word(rest)));
}

#[inline]
fn unpack<const N: usize>(words: &[u64], tags: &mut Vec<Tag>) {
    for word in words {
        tags.extend((0..N).map(|at| (word >> (at * (64 / N)) & ((1 << (64 / N)) - 1)) as Tag));
    }
}

impl Macrostates {
    /// The number of ids issued.
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.table.len()
    }

    /// Queues a macrostate for [`flush`](Self::flush), and tells how many wait.
    #[inline]
    pub(super) fn enqueue(&mut self, level: StateId, tags: &[Tag]) -> Result<usize, Stop> {
        if tags.len() >> COUNT_BITS != 0 {
            return Err(Stop::Capacity { of: "tags in a macrostate", limit: 1 << COUNT_BITS });
        }
        let width = (tags.iter().fold(1, |all, tag| all | tag).ilog2() + 1).next_power_of_two();
        self.queue.push(
            u64::from(level.raw()) << 32 | u64::from(width) << COUNT_BITS | tags.len() as u64,
        );
        for_width!(width, pack(tags, &mut self.queue));
        Ok(self.queue.len())
    }

    /// Appends the id of each macrostate that waits.
    pub(super) fn flush(&mut self, ids: &mut Vec<StateId>) -> Result<(), Stop> {
        let outcome = self.table.intern_all(&self.queue, ids);
        self.queue.clear();
        outcome
    }

    /// The id of one macrostate. None may be waiting.
    #[inline]
    pub(super) fn intern(&mut self, level: StateId, tags: &[Tag]) -> Result<StateId, Stop> {
        self.enqueue(level, tags)?;
        let id = self.table.intern(self.queue.items());
        self.queue.clear();
        id
    }

    /// Writes the tags of `state`.
    #[inline]
    pub fn unpack(&self, state: StateId, tags: &mut Vec<Tag>) {
        let packed = &self.table[state];
        tags.clear();
        for_width!(packed[0] as u32 >> COUNT_BITS, unpack(&packed[1..], tags));
        tags.truncate(packed[0] as usize % (1 << COUNT_BITS));
    }

    #[inline]
    pub fn level(&self, state: StateId) -> StateId {
        StateId::from_raw((self.table[state][0] >> 32) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_of_every_width_and_number_come_back() {
        let (mut all, mut back) = (Macrostates::default(), Vec::new());
        for (bits, count) in (1..=32).flat_map(|bits| (0..70).map(move |count| (bits, count))) {
            let tag = |at: u32| !at.wrapping_mul(0x9e37_79b9) >> (32 - bits);
            let tags: Vec<_> = (0..count).map(tag).collect();
            let state = all.intern(StateId::from_raw(count), &tags).unwrap();
            all.unpack(state, &mut back);
            assert_eq!((all.level(state).raw(), &back), (count, &tags));
        }
    }
}
