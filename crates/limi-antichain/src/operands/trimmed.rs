//! The useful part of an automaton or of its mirror image, numbered by distance to acceptance.
//!
//! With that numbering the first member of a set is its nearest to acceptance.

use omega_core::batch::BATCH;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop, SymbolId, graph};
use smallvec::SmallVec;

use crate::Nfa;
use crate::nfa::{self, Edge};

/// The end of the words at which a search begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

#[derive(Debug)]
pub(crate) struct Trimmed {
    pub initial: Vec<StateId>,
    /// Each row is sorted by symbol.
    pub edges: Rows<Edge>,
    /// The length of each state's shortest word, in ascending order.
    pub distance: Vec<u32>,
}

impl Trimmed {
    pub fn new(nfa: &Nfa, direction: Direction, budget: &Budget) -> Result<Self, Stop> {
        budget.spend(3 * nfa.transition_count())?;
        let count = nfa.state_count();
        let (turned, accepting) =
            (nfa::transposed(nfa.rows()), nfa.accepting().collect::<Vec<_>>());
        let (initial, accepting, leaving, arriving) = match direction {
            Direction::Forward => (nfa.initial(), &accepting[..], nfa.rows(), &turned),
            Direction::Backward => (&accepting[..], nfa.initial(), &turned, nfa.rows()),
        };
        let targets = |state: StateId| leaving.fetch(state.index()).iter().map(|edge| edge.1);
        let mut waiting = FixedBitSet::with_capacity(count);
        let reached = graph::reachable(count, initial.iter().copied(), targets, budget)?;
        waiting.extend(reached.into_iter().map(Id::index));
        let mut is_new = |state: &StateId| {
            let is_new = waiting.contains(state.index());
            waiting.remove(state.index());
            is_new
        };
        let mut order: Vec<_> = accepting.iter().copied().filter(&mut is_new).collect();
        let (mut distance, mut number) = (vec![0; order.len()], vec![0_u32; count]);
        let mut next = 0;
        while next < order.len() {
            let batch = order[next..].iter().take(BATCH).map(|state| arriving.fetch(state.index()));
            for row in batch.collect::<SmallVec<[_; BATCH]>>() {
                number[order[next].index()] = next as u32 + 1;
                order.extend(row.iter().map(|edge| edge.1).filter(&mut is_new));
                distance.resize(order.len(), distance[next] + 1);
                next += 1;
            }
        }
        let number = |state: &StateId| number[state.index()].checked_sub(1).map(StateId::from_raw);
        let renumber = |(on, to): &Edge| Some((*on, number(to)?));
        let rows = leaving.gather(order.iter().map(|state| state.index()));
        let mut edges: Rows<_> = rows.map(|row| row.iter().filter_map(renumber)).collect();
        if direction == Direction::Backward {
            (0..edges.len()).for_each(|state| nfa::sort_edges(&mut edges[state]));
        }
        let initial = initial.iter().filter_map(number).collect();
        Ok(Self { initial, edges, distance })
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    /// Appends a shortest word of `state`.
    pub fn complete(&self, mut state: StateId, word: &mut Vec<SymbolId>) {
        let nearer =
            |from: StateId, to: StateId| self.distance[to.index()] < self.distance[from.index()];
        while let Some(&(on, to)) = self.edges[state.index()].iter().find(|e| nearer(state, e.1)) {
            word.push(on);
            state = to;
        }
    }

    /// The rows, with `offset` added to every state.
    pub fn shifted(&self, offset: usize) -> impl Iterator<Item = impl Iterator<Item = Edge>> {
        let shift = move |&(on, to): &Edge| (on, StateId::at(to.index() + offset));
        self.edges.iter().map(move |row| row.iter().map(shift))
    }
}
