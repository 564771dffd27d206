//! Simulation between the states of both operands, and the pruning that it allows.
//!
//! Source: Abdulla, Chen, Holík, Mayr and Vojnar, "When simulation meets antichains", TACAS 2010.
//! A set keeps only its greatest states, and is closed downwards for the subsumption test.

use omega_core::relation::{self, Move, Partition, Preorder};
use omega_core::set::{self, BitMatrix};
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::Trimmed;
use crate::nfa;
use crate::sparse::{self, Chunk};

pub(super) struct Simulation {
    /// On the right states, followed by the left ones.
    preorder: Preorder,
    right_count: usize,
    /// The first state that is equivalent to each, on its own side.
    representative: Vec<StateId>,
    /// For each right representative, the others that it simulates.
    below: BitMatrix,
    /// The right states whose row in `below` is not empty.
    dominant: Vec<u64>,
    scratch: Vec<u64>,
}

impl Simulation {
    pub fn least_cost(left: &Trimmed, right: &Trimmed) -> Option<u64> {
        let states = left.len() + right.len();
        let edges = left.edges.items().len() + right.edges.items().len();
        (states <= Preorder::MAX_STATES).then(|| (states * states / 16 + 32 * edges) as u64)
    }

    pub fn new(left: &Trimmed, right: &Trimmed, budget: &Budget) -> Result<Self, Stop> {
        let right_count = right.len();
        let preorder = preorder(left, right, budget)?;
        let classes = preorder.equivalence()?;
        let members = classes.blocks();
        let representative: Vec<_> = StateId::range(right_count + left.len())
            .map(|state| members[classes.of(state).index()][0])
            .collect();
        let mut below = BitMatrix::new(right_count, right_count);
        let scratch = vec![0; set::words_for(right_count)];
        let mut dominant = scratch.clone();
        let stands = |state: &StateId| representative[state.index()] == *state;
        for state in StateId::range(right_count).filter(stands) {
            budget.spend(set::count(preorder.row(state)) + preorder.row(state).len())?;
            for upper in preorder.above(state).filter(|upper| stands(upper) && *upper != state) {
                below.insert(upper.index(), state.index());
                set::insert(&mut dominant, upper.index());
            }
        }
        Ok(Self { preorder, right_count, representative, below, dominant, scratch })
    }

    /// Both automata, with each edge led to a representative, and dropped if a sibling simulates it.
    pub fn reduce(
        &self,
        left: &Trimmed,
        right: &Trimmed,
        budget: &Budget,
    ) -> Result<[Trimmed; 2], Stop> {
        Ok([self.reduce_one(left, self.right_count, budget)?, self.reduce_one(right, 0, budget)?])
    }

    fn reduce_one(&self, old: &Trimmed, offset: usize, budget: &Budget) -> Result<Trimmed, Stop> {
        let (mut edges, mut siblings) = (Rows::default(), Vec::new());
        for row in old.edges.iter() {
            for same in nfa::by_symbol(row) {
                siblings.clear();
                siblings
                    .extend(same.iter().map(|edge| self.representative[edge.1.index() + offset]));
                siblings.sort_unstable();
                siblings.dedup();
                budget.spend(2 * same.len() + siblings.len().pow(2) / 4)?;
                for &target in &siblings {
                    let is_above = |&other| other != target && self.preorder.holds(target, other);
                    if !siblings.iter().any(is_above) {
                        edges.push((same[0].0, StateId::at(target.index() - offset)));
                    }
                }
            }
            edges.close_row();
        }
        Ok(Trimmed { initial: old.initial.clone(), edges, distance: old.distance.clone() })
    }

    /// Whether a member of `set` simulates the left state.
    #[inline]
    pub fn covers(&self, set: &[Chunk], left: StateId) -> bool {
        sparse::meets(set, self.preorder.row(StateId::at(left.index() + self.right_count)))
    }

    /// `set` with all states below it, unless there are none. Adds to `work`.
    #[inline]
    pub fn closure(&mut self, set: &[Chunk], work: &mut usize) -> Option<&[u64]> {
        self.collect_below(set, work).then(|| {
            set.iter().map(|chunk| chunk.word()).for_each(|(at, word)| self.scratch[at] |= word);
            &self.scratch[..]
        })
    }

    /// Drops the members that another one simulates. Returns the work done.
    #[inline]
    pub fn keep_maximal(&mut self, set: &mut Vec<Chunk>) -> usize {
        let mut work = 0;
        if self.collect_below(set, &mut work) {
            sparse::narrow(set, |chunk| chunk.bits() & !chunk.within(&self.scratch).bits());
        }
        work
    }

    /// Tells whether any states lie strictly below members of `set`, and then puts them in `scratch`.
    fn collect_below(&mut self, set: &[Chunk], work: &mut usize) -> bool {
        if !sparse::meets(set, &self.dominant) {
            return false;
        }
        self.scratch.fill(0);
        for chunk in set {
            for state in chunk.within(&self.dominant).members() {
                let row = self.below.row(state.index());
                set::include(&mut self.scratch, row);
                *work += 1 + row.len() / 8;
            }
        }
        true
    }
}

/// The greatest simulation in which no left state simulates a right one.
fn preorder(left: &Trimmed, right: &Trimmed, budget: &Budget) -> Result<Preorder, Stop> {
    let (mut moves, mut row) = (Rows::default(), Vec::new());
    for edges in right.shifted(0).chain(left.shifted(right.len())) {
        row.clear();
        row.extend(edges.map(|(on, to)| (to, on.index())));
        budget.spend(4 + 4 * row.len())?;
        moves.push_row(Move::pack(&mut row));
    }
    // A state simulates only those that are no nearer to acceptance.
    let keys = [(false, right), (true, left)].into_iter().flat_map(|(is_left, automaton)| {
        automaton.distance.iter().map(move |&distance| (is_left, distance))
    });
    let mut levels: Vec<_> = keys.clone().collect();
    levels.dedup();
    let may_hold = |lower: StateId, upper: StateId| {
        let (lower, upper) = (levels[lower.index()], levels[upper.index()]);
        upper.0 <= lower.0 && upper.1 <= lower.1
    };
    let within = Preorder::of_blocks(&Partition::by_key(keys)?, may_hold, budget)?;
    relation::simulation(&moves, |demand, answer| demand == answer, within, budget)
}
