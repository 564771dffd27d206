//! The fixpoints of the explicit engine.
//!
//! Each begins with a few sweeps in the order of the states. A sweep reads the edges as they lie in
//! memory, and looks nothing up but a bit set, so its speed does not depend on the size of the graph.
//! States are numbered breadth first, so few sweeps usually settle all. Whatever they leave goes to
//! a worklist, which keeps the time linear.

use omega_core::graph::reachable;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::{Graph, members};

const SWEEPS: usize = 8;
const BLOCK: usize = usize::BITS as usize;

impl Graph {
    fn predecessors(&self, budget: &Budget) -> Result<&Rows<StateId>, Stop> {
        if self.predecessors.get().is_none() {
            budget.reserve(4 * self.edge_count() + 8 * self.state_count())?;
            budget.spend(self.edge_count())?;
        }
        let reversed = StateId::range(self.state_count()).flat_map(|source| {
            self.successors(source).iter().map(move |target| (target.index(), source))
        });
        Ok(self.predecessors.get_or_init(|| Rows::grouped(self.state_count(), reversed)))
    }

    /// Takes out of `open` the states that `settle`, going down and up by turns. `settle` gets the
    /// successors and `open`. The result tells whether no more can settle.
    #[inline]
    fn sweep(
        &self,
        open: &mut FixedBitSet,
        mut settle: impl FnMut(StateId, &[StateId], &FixedBitSet) -> bool,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let blocks = open.as_slice().len();
        for sweep in 0..if self.predecessors.get().is_some() { 2 } else { SWEEPS } {
            let (is_down, mut is_stable) = (sweep % 2 == 0, true);
            for step in 0..blocks {
                let block = if is_down { blocks - 1 - step } else { step };
                let mut bits = open.as_slice()[block];
                budget.spend(1 + 4 * bits.count_ones() as usize)?;
                while bits != 0 {
                    let bit = if is_down { bits.ilog2() } else { bits.trailing_zeros() };
                    bits ^= 1 << bit;
                    let state = StateId::at(block * BLOCK + bit as usize);
                    if settle(state, self.successors(state), open) {
                        open.remove(state.index());
                        is_stable = false;
                    }
                }
            }
            if is_stable {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The states with a path through `within` to `goal`.
    pub(super) fn backward(
        &self,
        within: &FixedBitSet,
        goal: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let (mut open, mut found) = (within.clone(), goal.clone());
        open.difference_with(goal);
        let leads_on = |targets: &[StateId], found: &FixedBitSet| {
            targets.iter().any(|target| found.contains(target.index()))
        };
        let settle = |state: StateId, targets: &[StateId], _: &_| {
            leads_on(targets, &found) && !found.put(state.index())
        };
        if goal.is_clear() || self.sweep(&mut open, settle, budget)? || open.is_clear() {
            return Ok(found);
        }
        let predecessors = self.predecessors(budget)?;
        let border = members(&open).filter(|&state| leads_on(self.successors(state), &found));
        let sources = |state: StateId| {
            predecessors[state.index()].iter().copied().filter(|from| open.contains(from.index()))
        };
        let rest = reachable(self.state_count(), border, sources, budget)?;
        found.extend(rest.into_iter().map(Id::index));
        Ok(found)
    }

    /// The states that `from` reaches without leaving `within`.
    pub(super) fn forward(
        &self,
        from: StateId,
        within: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let (mut open, mut found) = (within.clone(), self.none());
        found.insert(from.index());
        let settle = |state: StateId, targets: &[StateId], _: &_| {
            let is_found = found.contains(state.index());
            if is_found {
                targets.iter().for_each(|target| found.insert(target.index()));
            }
            is_found
        };
        if !self.sweep(&mut open, settle, budget)? {
            let border = open.intersection(&found).map(StateId::at);
            let targets = |state: StateId| {
                self.successors(state).iter().copied().filter(|to| open.contains(to.index()))
            };
            let rest = reachable(self.state_count(), border, targets, budget)?;
            found.extend(rest.into_iter().map(Id::index));
        }
        found.intersect_with(within);
        Ok(found)
    }

    /// The states with an infinite path in `within`: a state leaves when its last successor has.
    pub(super) fn infinite(
        &self,
        within: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let mut alive = within.clone();
        let is_dead = |_, targets: &[StateId], alive: &FixedBitSet| {
            !targets.iter().any(|target| alive.contains(target.index()))
        };
        if self.sweep(&mut alive, is_dead, budget)? {
            return Ok(alive);
        }
        let (mut left, mut dead) = (vec![0u32; self.state_count()], Vec::new());
        for state in members(&alive) {
            let successors = self.successors(state);
            budget.spend(1 + successors.len())?;
            left[state.index()] =
                successors.iter().map(|to| u32::from(alive.contains(to.index()))).sum();
            if left[state.index()] == 0 {
                dead.push(state);
            }
        }
        while let Some(state) = dead.pop() {
            alive.remove(state.index());
            let sources = &self.predecessors(budget)?[state.index()];
            budget.spend(1 + sources.len())?;
            for &source in sources.iter().filter(|source| alive.contains(source.index())) {
                left[source.index()] -= 1;
                if left[source.index()] == 0 {
                    dead.push(source);
                }
            }
        }
        Ok(alive)
    }
}
