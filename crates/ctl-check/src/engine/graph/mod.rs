//! The explicit engine: a graph of the reachable states, on which each operator takes linear time.

mod closure;
mod fair;

use std::cell::OnceCell;

use num_bigint::BigUint;
use omega_core::graph::shortest_path;
use omega_core::set::{self, FixedBitSet};
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::{Constraints, Mark, Structure};
use crate::logic::AtomId;

/// Transitions, added state by state. Parallel ones merge, and keep the marks of all.
pub(crate) struct Edges {
    targets: Rows<StateId>,
    /// For each mark, the positions of its edges in `targets`.
    marked: Vec<FixedBitSet>,
    /// The edges of the open state, and the marks that some of them have.
    open: Vec<StateId>,
    open_marks: Vec<(StateId, Mark)>,
}

impl Edges {
    pub fn new(marks: usize) -> Self {
        let marked = vec![FixedBitSet::new(); marks];
        Self { targets: Rows::default(), marked, open: Vec::new(), open_marks: Vec::new() }
    }

    /// The number of states whose edges are complete.
    pub fn closed(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn add(&mut self, target: StateId, marks: impl Iterator<Item = usize>) {
        self.open.push(target);
        self.open_marks.extend(marks.map(|mark| (target, Mark::at(mark))));
    }

    pub fn close_state(&mut self) {
        self.open.sort_unstable();
        self.open.dedup();
        let first = self.targets.items().len();
        for (target, mark) in self.open_marks.drain(..) {
            let edge = first + self.open.partition_point(|&other| other < target);
            let marked = &mut self.marked[mark.index()];
            if marked.len() <= edge {
                marked.grow(2 * edge + 64);
            }
            marked.insert(edge);
        }
        self.targets.push_row(self.open.drain(..));
    }
}

pub(crate) struct Graph {
    edges: Edges,
    /// The states below this number are initial.
    initial: usize,
    pub atoms: Vec<FixedBitSet>,
    predecessors: OnceCell<Rows<StateId>>,
}

fn members(set: &FixedBitSet) -> impl Iterator<Item = StateId> {
    set.ones().map(StateId::at)
}

impl Graph {
    pub fn new(edges: Edges, initial: usize, atoms: Vec<FixedBitSet>) -> Self {
        Self { edges, initial, atoms, predecessors: OnceCell::new() }
    }

    pub fn state_count(&self) -> usize {
        self.edges.targets.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.targets.items().len()
    }

    pub fn successors(&self, state: StateId) -> &[StateId] {
        &self.edges.targets[state.index()]
    }

    /// The successors of `state` by edges with the mark `via`.
    #[inline]
    fn along(&self, state: StateId, via: Option<Mark>) -> impl Iterator<Item = StateId> {
        let marked = via.map(|mark| &self.edges.marked[mark.index()]);
        let edges = self.edges.targets.span(state.index()).zip(self.successors(state));
        edges
            .filter(move |(edge, _)| marked.is_none_or(|marked| marked.contains(*edge)))
            .map(|(_, &target)| target)
    }

    fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.state_count())
    }
}

impl Structure for Graph {
    type Set = FixedBitSet;
    type State = StateId;

    fn all(&self) -> FixedBitSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    fn initial(&self) -> FixedBitSet {
        let mut initial = self.none();
        initial.insert_range(..self.initial);
        initial
    }

    fn atom(&self, atom: AtomId, _: &Budget) -> Result<FixedBitSet, Stop> {
        Ok(self.atoms[atom.index()].clone())
    }

    fn set_of(&self, states: &[StateId], _: &Budget) -> Result<FixedBitSet, Stop> {
        let mut set = self.none();
        set.extend(states.iter().map(|state| state.index()));
        Ok(set)
    }

    fn and(&self, a: &FixedBitSet, b: &FixedBitSet, budget: &Budget) -> Result<FixedBitSet, Stop> {
        budget.spend(set::words_for(a.len())).map(|()| a & b)
    }

    fn minus(
        &self,
        a: &FixedBitSet,
        b: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let mut rest = a.clone();
        rest.difference_with(b);
        budget.spend(set::words_for(a.len())).map(|()| rest)
    }

    fn is_empty(&self, set: &FixedBitSet) -> bool {
        set.is_clear()
    }

    fn contains(&self, set: &FixedBitSet, state: &StateId) -> bool {
        set.contains(state.index())
    }

    fn pick(&self, set: &FixedBitSet) -> Option<StateId> {
        members(set).next()
    }

    fn count(&self, set: &FixedBitSet) -> BigUint {
        set.count_ones(..).into()
    }

    fn reachable(&self, _: &Budget) -> Result<FixedBitSet, Stop> {
        Ok(self.all())
    }

    fn visited(&self) -> FixedBitSet {
        self.all()
    }

    fn reaches(&self, set: &FixedBitSet, _: &Budget) -> Result<bool, Stop> {
        Ok(!set.is_clear())
    }

    fn pre(
        &self,
        within: &FixedBitSet,
        via: Option<Mark>,
        to: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let mut sources = self.none();
        for state in members(within) {
            budget.spend(2)?;
            sources.set(
                state.index(),
                self.along(state, via).any(|target| to.contains(target.index())),
            );
        }
        Ok(sources)
    }

    fn post(&self, set: &FixedBitSet, budget: &Budget) -> Result<FixedBitSet, Stop> {
        let mut targets = self.none();
        for successors in members(set).map(|state| self.successors(state)) {
            budget.spend(1 + successors.len())?;
            targets.extend(successors.iter().map(|target| target.index()));
        }
        Ok(targets)
    }

    fn until(
        &self,
        within: &FixedBitSet,
        goal: &FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        self.backward(within, goal, budget)
    }

    fn fair_core(
        &self,
        within: &FixedBitSet,
        fairness: &Constraints,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        if fairness.is_empty() {
            self.infinite(within, budget)
        } else {
            self.fair_components(within, fairness, budget)
        }
    }

    fn successor(
        &self,
        from: &StateId,
        via: Option<Mark>,
        to: &FixedBitSet,
        budget: &Budget,
    ) -> Result<Option<StateId>, Stop> {
        budget.spend(4)?;
        Ok(self.along(*from, via).find(|target| to.contains(target.index())))
    }

    fn path(
        &self,
        from: &FixedBitSet,
        within: &FixedBitSet,
        goal: &FixedBitSet,
        budget: &Budget,
    ) -> Result<Option<Vec<StateId>>, Stop> {
        if let Some(state) = from.intersection(goal).next() {
            return Ok(Some(vec![StateId::at(state)]));
        }
        let edges = |state: StateId| {
            let targets = if within.contains(state.index()) { self.successors(state) } else { &[] };
            targets.iter().map(|&target| (target, target))
        };
        let is_goal = |_, target: StateId| goal.contains(target.index());
        let steps = shortest_path(self.state_count(), members(from), edges, is_goal, budget)?;
        Ok(steps
            .map(|steps| [steps[0].0].into_iter().chain(steps.iter().map(|step| step.1)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use omega_core::graph::Sccs;
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Long paths through shuffled states outlast the sweeps, and leave many components.
    #[test]
    fn fixpoints_on_long_paths_follow_their_definitions() {
        let (random, budget) =
            (&mut rand_chacha::ChaCha8Rng::seed_from_u64(1), &Budget::unlimited());
        for round in 0..60 {
            let mut order: Vec<_> = StateId::range(200).collect();
            order.shuffle(random);
            let mut edges = Edges::new(1);
            for state in StateId::range(200) {
                let at = order.iter().position(|&other| other == state).unwrap();
                let back = random
                    .random_ratio(1, 8)
                    .then(|| at.saturating_sub(random.random_range(0..=round)));
                for &target in [at + 1].into_iter().chain(back).filter_map(|at| order.get(at)) {
                    edges.add(target, (0..1).filter(|_| random.random_ratio(1, 9)));
                }
                edges.close_state();
            }
            let graph = Graph::new(edges, 1, Vec::new());
            let mut within = graph.all();
            (0..round % 3).for_each(|_| within.remove(random.random_range(0..200)));
            let goal = graph.set_of(&order[150..151], budget).unwrap();
            let (mut least, mut greatest) = (goal.clone(), within.clone());
            for _ in 0..200 {
                least |= graph.pre(&within, None, &least, budget).unwrap();
                greatest = graph.pre(&within, None, &greatest, budget).unwrap();
            }
            assert_eq!(graph.backward(&within, &goal, budget).unwrap(), least);
            assert_eq!(graph.infinite(&within, budget).unwrap(), greatest);

            let inside = |state| graph.along(state, None).filter(|to| within.contains(to.index()));
            let sccs = Sccs::new(200, inside, budget).unwrap();
            let is_fair = |state: &StateId| {
                let has_mark = |&from: &StateId| {
                    graph.along(from, Some(Mark::at(0))).any(|to| sccs.together(from, to))
                };
                sccs.members(sccs.of(*state)).iter().any(has_mark)
            };
            let fairness = Constraints { justice: vec![Mark::at(0)], compassion: Vec::new() };
            let fair = graph.fair_core(&within, &fairness, budget).unwrap();
            assert!(members(&fair).eq(members(&within).filter(is_fair)));
        }
    }
}
