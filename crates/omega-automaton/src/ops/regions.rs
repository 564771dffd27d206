//! Sets of edges, as sorted lists.

use super::cycles::{EdgeId, Region};

/// Where each edge of `part` is in `whole`. Both are sorted, so each search gallops on from the last.
pub(super) fn positions(
    part: &[EdgeId],
    whole: &[EdgeId],
) -> impl Iterator<Item = Option<usize>> + Clone {
    let mut from = 0;
    part.iter().map(move |id| {
        let mut stride = 1;
        while whole.get(from + stride).is_some_and(|later| later <= id) {
            (from, stride) = (from + stride, 2 * stride);
        }
        Some(from + whole[from..whole.len().min(from + stride)].binary_search(id).ok()?)
    })
}

pub(super) fn is_subset(part: &[EdgeId], whole: &[EdgeId]) -> bool {
    part.len() <= whole.len() && positions(part, whole).all(|position| position.is_some())
}

/// The edges of `whole` that are not in its subset `part`.
pub(super) fn without(whole: &[EdgeId], part: &[EdgeId]) -> Vec<EdgeId> {
    let mut part = part.iter().peekable();
    whole.iter().copied().filter(|id| part.next_if_eq(&id).is_none()).collect()
}

/// Finds the regions that may contain another: they have its first edge.
pub(super) struct Holders {
    firsts: Vec<EdgeId>,
    /// For each of `firsts`, the numbers of at most `most` regions that have it.
    numbers: Vec<Vec<usize>>,
    most: usize,
}

impl Holders {
    /// With no region added yet. Only `regions` may be asked for.
    pub fn new<'a>(regions: impl Iterator<Item = &'a Region>, most: usize) -> Self {
        let mut firsts: Vec<_> = regions.map(|region| region[0]).collect();
        firsts.sort_unstable();
        firsts.dedup();
        Self { numbers: vec![Vec::new(); firsts.len()], firsts, most }
    }

    pub fn of(&self, region: &Region) -> &[usize] {
        &self.numbers[self.firsts.partition_point(|&id| id < region[0])]
    }

    pub fn add(&mut self, region: &Region, number: usize) {
        for position in positions(region, &self.firsts).flatten() {
            let numbers = &mut self.numbers[position];
            numbers.extend((numbers.len() < self.most).then_some(number));
        }
    }
}
