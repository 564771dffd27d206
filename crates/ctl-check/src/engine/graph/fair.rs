//! The strongly connected components that hold a fair cycle.
//!
//! A depth-first search misses the cache at every step. So large components are found as the states
//! both before and after a pivot (Fleischer, Hendrickson and Pınar, "On identifying strongly connected
//! components in parallel", 2000), and Tarjan's algorithm gets only what is left.

use omega_core::graph::Sccs;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, StateId, Stop};

use super::{Graph, members};
use crate::engine::Constraints;

/// The outcome so far.
struct Verdicts<'a> {
    fairness: &'a Constraints,
    fair: FixedBitSet,
    /// What is left of components that never grant a request, without the states that make it.
    again: FixedBitSet,
}

impl Graph {
    /// The states of the fair components of `within`. A state is looked at again once at most for
    /// each pair of compassion.
    pub(super) fn fair_components(
        &self,
        within: &FixedBitSet,
        fairness: &Constraints,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let mut verdicts = Verdicts { fairness, fair: self.none(), again: within.clone() };
        while !verdicts.again.is_clear() {
            let within = std::mem::replace(&mut verdicts.again, self.none());
            let mut rest = self.infinite(&within, budget)?;
            while let Some(pivot) = rest.maximum() {
                let (before, mut goal) = (rest.count_ones(..), self.none());
                goal.insert(pivot);
                let above = self.backward(&rest, &goal, budget)?;
                let component = self.forward(StateId::at(pivot), &above, budget)?;
                let is_inside = |state: StateId| component.contains(state.index());
                self.judge(|| members(&component), is_inside, &mut verdicts, budget)?;
                rest.difference_with(&component);
                // Each round must take a share of both the graph and the rest, or time is not linear.
                if component.count_ones(..) < (before / 4).max(self.state_count() / 64) {
                    break;
                }
            }
            self.judge_all(&rest, &mut verdicts, budget)?;
        }
        Ok(verdicts.fair)
    }

    /// Judges each component of `within`, whose states are numbered anew to keep the tables small.
    fn judge_all(
        &self,
        within: &FixedBitSet,
        verdicts: &mut Verdicts,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (states, blocks): (Vec<_>, _) = (members(within).collect(), within.as_slice());
        budget.reserve(32 * states.len())?;
        let count = |total: &mut u32, block: &usize| {
            Some(std::mem::replace(total, *total + block.count_ones()))
        };
        let earlier: Vec<_> = blocks.iter().scan(0, count).collect();
        let rank = |state: StateId| {
            let (block, bit) = (state.index() / usize::BITS as usize, state.raw() % usize::BITS);
            let below = || (blocks[block] & ((1 << bit) - 1)).count_ones();
            within.contains(state.index()).then(|| StateId::from_raw(earlier[block] + below()))
        };
        let targets =
            |at: StateId| self.successors(states[at.index()]).iter().filter_map(|&to| rank(to));
        let sccs = Sccs::new(states.len(), targets, budget)?;
        sccs.ids().try_for_each(|scc| {
            let members = || sccs.members(scc).iter().map(|at| states[at.index()]);
            let is_inside = |state| rank(state).is_some_and(|at| sccs.of(at) == scc);
            self.judge(members, is_inside, verdicts, budget)
        })
    }

    fn judge<I: Iterator<Item = StateId>>(
        &self,
        component: impl Fn() -> I,
        is_inside: impl Fn(StateId) -> bool,
        Verdicts { fairness, fair, again }: &mut Verdicts,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let has = |via| {
            let mut work = 0;
            let has = component()
                .inspect(|_| work += 4)
                .any(|state| self.along(state, via).any(&is_inside));
            budget.spend(work).map(|()| has)
        };
        for via in [None].into_iter().chain(fairness.justice.iter().copied().map(Some)) {
            if !has(via)? {
                return Ok(());
            }
        }
        let mut denied = Vec::new();
        for &(request, grant) in &fairness.compassion {
            let requests = &self.atoms[request.index()];
            if component().any(|state| requests.contains(state.index())) && !has(Some(grant))? {
                denied.push(requests);
            }
        }
        let states = component().map(Id::index);
        let set = if denied.is_empty() { fair } else { again };
        set.extend(states.filter(|&state| !denied.iter().any(|requests| requests.contains(state))));
        Ok(())
    }
}
