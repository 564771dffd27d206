//! Strongly connected components, in linear time and without recursion.
//!
//! Source: Tarjan, "Depth-first search and linear graph algorithms", 1972, with one number for each
//! state as in Pearce, "A space-efficient algorithm for finding strongly connected components", 2016.
//! In a large graph, the search starts with the core of a [giant](super::giant) component on its stack.

use super::giant::Giant;
use crate::{Budget, Id, Rows, StateId, Stop, define_id, set};

define_id!(
    /// A component. No edge leads to a component with a greater id.
    pub SccId, "components"
);

/// The strongly connected components of a graph, successors first.
#[derive(Clone, Debug)]
pub struct Sccs {
    component: Vec<SccId>,
    members: Rows<StateId>,
    /// Some states of one component, in a set that fits the cache where `component` does not.
    giant: (Vec<u64>, SccId),
}

/// A graph with fewer states fits the cache.
const LARGE: usize = 1 << 15;

const UNSEEN: u32 = 0;
const FINISHED: u32 = u32::MAX;

struct Tarjan<F, I> {
    successors: F,
    sccs: Sccs,
    /// For a state in `open`: the least position there, counted from 1, that it is known to reach.
    low: Vec<u32>,
    open: Vec<StateId>,
    path: Vec<(StateId, u32, I)>,
}

impl<F: FnMut(StateId) -> I, I: Iterator<Item = StateId>> Tarjan<F, I> {
    #[inline]
    fn search(&mut self, root: StateId, budget: &Budget) -> Result<(), Stop> {
        let mut fresh = (self.low[root.index()] == UNSEEN).then_some(root);
        loop {
            let Self { successors, low, open, path, .. } = self;
            if let Some(state) = fresh.take() {
                open.push(state);
                low[state.index()] = StateId::new(open.len())?.raw();
                path.push((state, low[state.index()], successors(state)));
            }
            let Some((state, position, targets)) = path.last_mut() else { return Ok(()) };
            let (mut least, mut work) = (low[state.index()], 4);
            fresh = targets.find(|target| {
                work += 1;
                let seen = low[target.index()] != UNSEEN;
                if seen {
                    least = least.min(low[target.index()]);
                }
                !seen
            });
            low[state.index()] = least;
            budget.spend(work)?;
            if fresh.is_some() {
                continue;
            }
            let is_root = least == *position;
            path.pop();
            if is_root {
                self.close(least);
            } else if let Some((parent, ..)) = path.last() {
                low[parent.index()] = low[parent.index()].min(least);
            }
        }
    }

    /// Makes a component of the open states from `position` on.
    #[inline]
    fn close(&mut self, position: u32) {
        let Self { sccs, low, open, .. } = self;
        let component = SccId::at(sccs.members.len());
        sccs.members.push_row(open.drain(position as usize - 1..).inspect(|member| {
            low[member.index()] = FINISHED;
            sccs.component[member.index()] = component;
        }));
    }

    /// The core reaches all of `after`. So what reaches the core belongs to it, and stays open.
    fn complete(&mut self, Giant { after, core }: Giant, budget: &Budget) -> Result<(), Stop> {
        self.open.extend(set::members(&core).map(StateId::at));
        self.open.iter().for_each(|state| self.low[state.index()] = 1);
        set::members(&after).try_for_each(|root| self.search(StateId::at(root), budget))?;
        self.sccs.giant = (core, SccId::at(self.sccs.count()));
        self.close(1);
        Ok(())
    }
}

impl Sccs {
    /// Decomposes the graph on `0..count`. `successors` may be asked about a state several times.
    pub fn new<I: Iterator<Item = StateId>>(
        count: usize,
        mut successors: impl FnMut(StateId) -> I,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let giant = if count < LARGE { None } else { Giant::find(count, &mut successors, budget)? };
        Self::around(giant, count, successors, budget)
    }

    fn around<I: Iterator<Item = StateId>>(
        giant: Option<Giant>,
        count: usize,
        successors: impl FnMut(StateId) -> I,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (members, giant_states) = Default::default();
        let sccs = Self { component: vec![SccId::default(); count], members, giant: giant_states };
        let low = vec![UNSEEN; count];
        let mut tarjan = Tarjan { successors, sccs, low, open: Vec::new(), path: Vec::new() };
        if let Some(giant) = giant {
            tarjan.complete(giant, budget)?;
        }
        StateId::range(count).try_for_each(|root| tarjan.search(root, budget))?;
        Ok(tarjan.sccs)
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The components, each after all that it reaches.
    pub fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = SccId> + ExactSizeIterator + Clone + use<> {
        SccId::range(self.count())
    }

    /// The component of `state`.
    #[inline]
    pub fn of(&self, state: StateId) -> SccId {
        match self.giant.0.get(state.index() / 64) {
            Some(word) if word >> (state.index() % 64) & 1 != 0 => self.giant.1,
            _ => self.component[state.index()],
        }
    }

    /// Whether two states share a component: an edge between them then lies on a cycle.
    #[inline]
    pub fn together(&self, one: StateId, other: StateId) -> bool {
        self.of(one) == self.of(other)
    }

    /// The states of a component, in the order in which the search found them. In a large
    /// component, most are found at once.
    #[inline]
    pub fn members(&self, component: SccId) -> &[StateId] {
        &self.members[component.index()]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_giant_on_the_stack_changes_no_component(
            (count, edges) in (1..300_usize)
                .prop_flat_map(|n| (Just(n), prop::collection::vec((0..n, 0..n), n..=3 * n)))
        ) {
            let rows = Rows::grouped(count, edges.iter().map(|&(from, to)| (from, StateId::at(to))));
            let (mut targets, budget) =
                (|state: StateId| rows[state.index()].iter().copied(), Budget::unlimited());
            let giant = Giant::find(count, &mut targets, &budget)?;
            prop_assume!(giant.is_some());
            let plain = Sccs::around(None, count, targets, &budget)?;
            let sccs = Sccs::around(giant, count, targets, &budget)?;
            prop_assert_eq!(sccs.count(), plain.count());
            for state in StateId::range(count) {
                prop_assert!(sccs.members(sccs.of(state)).contains(&state));
                prop_assert!(sccs.together(state, plain.members(plain.of(state))[0]));
                prop_assert!(targets(state).all(|target| sccs.of(target) <= sccs.of(state)));
            }
        }
    }
}
