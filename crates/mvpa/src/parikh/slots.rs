//! Where the contexts of an accepted word can begin and end, as far as the plain graph tells.
//!
//! The contexts that a bound offers are numbered slots. A word fills the earliest slot that it can
//! with each of its contexts, and leaves the others empty.

use omega_core::graph::reachable;
use omega_core::hash::{HashMap, IndexSet};
use omega_core::{Budget, Id, StateId, Stop};

use crate::{Bound, Mvpa, StackId, Table};

pub(super) struct Slots {
    /// The number of slots. None that comes later can be filled.
    pub count: usize,
    /// How far the next context may lie from the last.
    reach: usize,
    /// The states in which a context of a stack may begin in a slot, and those in which it may end.
    states: HashMap<(usize, StackId), [IndexSet<StateId>; 2]>,
    /// The states in which any context may begin in each slot.
    entries: Vec<IndexSet<StateId>>,
}

impl Slots {
    pub fn new(table: &Table, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        let stacks = table.stacks();
        let reach = if let Bound::Rounds(_) = bound { stacks } else { 1 };
        let mut slots = Self { count: 0, reach, states: HashMap::default(), entries: Vec::new() };
        // Each state at a switch, with the stack that led there and the last slot that it may go on in.
        let mut waiting: Vec<_> = table.initial_states().map(|it| (it, None, reach - 1)).collect();
        while (slots.count as u64) < bound.contexts(stacks) && !waiting.is_empty() {
            let (slot, before, mut all) = (slots.count, waiting.len(), IndexSet::default());
            for stack in StackId::range(stacks).filter(|&it| bound.offers(slot as u64, it, stacks))
            {
                let successors = |state: StateId| {
                    let edges = table.edges(state).iter();
                    edges
                        .filter(move |edge| table.role(&edge.symbol).stack == stack)
                        .map(|edge| edge.target)
                };
                budget.spend(64 + 16 * before + table.state_count() / 16)?;
                let others =
                    waiting[..before].iter().filter(|it| it.1 != Some(stack)).map(|it| it.0);
                let entries: IndexSet<_> =
                    others.filter(|&it| successors(it).next().is_some()).collect();
                let first = entries.iter().flat_map(|&entry| successors(entry));
                let exits = reachable(table.state_count(), first, successors, budget)?;
                waiting.extend(exits.iter().map(|&exit| (exit, Some(stack), slot + reach)));
                all.extend(&entries);
                if !entries.is_empty() {
                    slots.states.insert((slot, stack), [entries, exits.into_iter().collect()]);
                }
            }
            waiting.retain(|it| it.2 > slot);
            slots.entries.push(all);
            slots.count += 1;
            budget.check_states(slots.count)?;
        }
        Ok(slots)
    }

    pub fn entries(&self, slot: usize, stack: StackId) -> Vec<StateId> {
        self.states
            .get(&(slot, stack))
            .map_or(Vec::new(), |[entries, _]| entries.iter().copied().collect())
    }

    pub fn is_exit(&self, slot: usize, stack: StackId, state: StateId) -> bool {
        self.states.get(&(slot, stack)).is_some_and(|[_, exits]| exits.contains(&state))
    }

    /// The slots in which a word can go on from `state`, after `slot` or at its start.
    pub fn following(&self, slot: Option<usize>, state: StateId) -> Vec<usize> {
        // A whole round later, it would be the turn of the same stack.
        let near = slot.map_or(0..self.reach, |slot| slot + 1..slot + self.reach.max(2));
        near.filter(|&next| self.entries.get(next).is_some_and(|it| it.contains(&state))).collect()
    }
}
