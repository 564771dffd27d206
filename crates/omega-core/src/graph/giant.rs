//! Most of a large component, found without a depth-first search, which misses the cache at each step.
//!
//! Source: Fleischer, Hendrickson and Pınar, "On identifying strongly connected components in
//! parallel", 2000: a component is the states both after and before a pivot. Sweeps find them. A
//! sweep reads the edges as they lie in memory, and looks nothing up but a bit set.

use crate::{Budget, Id, StateId, Stop, set};

/// The steps of a walk, which should end well inside the component.
const WALK: usize = 48;
/// How many walks may come to nothing.
const WALKS: usize = 8;
/// The sweeps for the states after the pivot. Each costs a step for every 64 states of the graph.
const SWEEPS: usize = 256;

pub(super) struct Giant {
    /// All states that the pivot reaches.
    pub after: Vec<u64>,
    /// The pivot, and those of `after` that are known to reach it.
    pub core: Vec<u64>,
}

impl Giant {
    /// `None` if it finds no pivot from which a few sweeps reach a fair share of the graph.
    pub fn find<I: Iterator<Item = StateId>>(
        count: usize,
        successors: &mut impl FnMut(StateId) -> I,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        for walk in 0..WALKS {
            let start = StateId::at(walk * count / WALKS);
            let end = (0..WALK).try_fold(start, |state, step| {
                successors(state).filter(|&next| next != state).take(1 + (step + walk) % 4).last()
            });
            let Some(pivot) = end else { continue };
            let Some(after) = after(pivot, count, successors, budget)? else { break };
            if set::count(&after) >= count / 16 {
                let core = before(pivot, &after, successors, budget)?;
                return Ok(Some(Self { after, core }));
            }
        }
        Ok(None)
    }
}

fn only(state: StateId, words: usize) -> Vec<u64> {
    let mut states = vec![0; words];
    set::insert(&mut states, state.index());
    states
}

/// The states that `pivot` reaches, unless they lie too deep.
fn after<I: Iterator<Item = StateId>>(
    pivot: StateId,
    count: usize,
    successors: &mut impl FnMut(StateId) -> I,
    budget: &Budget,
) -> Result<Option<Vec<u64>>, Stop> {
    let words = set::words_for(count);
    let (mut found, mut expanded) = (only(pivot, words), vec![0; words]);
    for _ in 0..SWEEPS {
        budget.spend(words)?;
        for word in 0..words {
            while let waiting @ 1.. = found[word] & !expanded[word] {
                expanded[word] |= waiting;
                let mut work = 0;
                for bit in set::ones(waiting) {
                    successors(StateId::at(64 * word + bit)).for_each(|target| {
                        set::insert(&mut found, target.index());
                        work += 1;
                    });
                }
                budget.spend(work)?;
            }
        }
        if found == expanded {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// States of `within` that reach `pivot`: as many as sweeps find while they repay their cost.
fn before<I: Iterator<Item = StateId>>(
    pivot: StateId,
    within: &[u64],
    successors: &mut impl FnMut(StateId) -> I,
    budget: &Budget,
) -> Result<Vec<u64>, Stop> {
    let (mut found, total, mut known) = (only(pivot, within.len()), set::count(within), 1);
    loop {
        // Downwards, because a numbering by breadth has an edge to each state from a lesser one.
        for word in (0..within.len()).rev() {
            let (mut open, mut work) = (within[word] & !found[word], 1);
            while let Some(bit) = open.checked_ilog2() {
                open ^= 1 << bit;
                let targets = successors(StateId::at(64 * word + bit as usize));
                let leads_on = targets.fold(false, |any, target| {
                    work += 1;
                    any | set::contains(&found, target.index())
                });
                found[word] |= u64::from(leads_on) << bit;
            }
            budget.spend(work / 2)?;
        }
        let gain = set::count(&found) - known;
        // Go on while the states found grow by half, or those left shrink by an eighth.
        if 2 * gain < known && 8 * gain < (total - known).max(within.len()) {
            return Ok(found);
        }
        known += gain;
    }
}
