//! The greatest simulation of a labelled graph.
//!
//! Each state has a row: the states that may still simulate it. When the row of `t` shrinks, the
//! rows of its predecessors keep only the states that can answer their moves into it (the schematic
//! algorithm of Henzinger, Henzinger and Kopke, "Computing simulations on finite and infinite
//! graphs", 1995). Short rows go first, since they are cheap and cut the most. A move carries up to
//! 64 letters as a mask, so symbolic labels are matched a word at a time. Memory: n² bits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Partition;
use super::candidates::Candidates;
use crate::set::{self, BitMatrix, FixedBitSet};
use crate::{Budget, Id, Rows, StateId, Stop, define_id};

define_id!(
    /// What a move shows besides its letters: which 64 letters the mask stands for, and any marks.
    pub MoveKind, "kinds of move"
);

/// An edge, or the part of it that lies within one group of 64 letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The state at the other end.
    pub state: StateId,
    /// Its kind.
    pub kind: MoveKind,
    /// Its letters. Not zero.
    pub letters: u64,
}

impl Move {
    /// The moves of a state, from the target and the letter of each of its `edges`, which it sorts.
    /// A move answers those of its own kind.
    pub fn pack(edges: &mut [(StateId, usize)]) -> impl Iterator<Item = Self> {
        edges.sort_unstable();
        edges.chunk_by(|a, b| a.0 == b.0 && a.1 / 64 == b.1 / 64).map(|same| Self {
            state: same[0].0,
            kind: MoveKind::at(same[0].1 / 64),
            letters: same.iter().fold(0, |all, &(_, letter)| all | 1 << (letter % 64)),
        })
    }
}

/// A reflexive and transitive relation on states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preorder {
    count: usize,
    above: BitMatrix,
}

impl Preorder {
    /// The most states that the inclusion checks relate. At a bit for each pair, they take 128 MiB.
    #[doc(hidden)]
    pub const MAX_STATES: usize = 1 << 15;

    /// Relates two states when the blocks of `partition` that hold them are related by `below`.
    pub fn of_blocks(
        partition: &Partition,
        below: impl Fn(StateId, StateId) -> bool,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (blocks, below) = (StateId::range(partition.block_count()), &below);
        budget.spend(blocks.len().saturating_mul(blocks.len()))?;
        let uppers = |lower| blocks.clone().filter(move |&upper| below(lower, upper));
        Self::lifted(partition, uppers, budget)
    }

    /// Relates the states that share a block.
    pub fn of_partition(partition: &Partition, budget: &Budget) -> Result<Self, Stop> {
        Self::lifted(partition, std::iter::once, budget)
    }

    /// The least work that a simulation of `count` states takes: it passes over the relation a few times.
    #[doc(hidden)]
    pub fn least_work(count: usize) -> usize {
        count.saturating_mul(3 * set::words_for(count))
    }

    /// Puts the states of the blocks `uppers(block)` above those of `block`.
    fn lifted<I: Iterator<Item = StateId>>(
        partition: &Partition,
        uppers: impl Fn(StateId) -> I,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let blocks = partition.blocks();
        let count = blocks.items().len();
        budget.spend(Self::least_work(count))?;
        budget.reserve(count.saturating_mul(8 * set::words_for(count)))?;
        let mut above = BitMatrix::new(count, count);
        let mut row = vec![0; set::words_for(count)];
        for lower in StateId::range(blocks.len()) {
            row.fill(0);
            for upper in uppers(lower) {
                blocks[upper.index()].iter().for_each(|state| set::insert(&mut row, state.index()));
            }
            blocks[lower.index()]
                .iter()
                .for_each(|state| above.row_mut(state.index()).copy_from_slice(&row));
        }
        Ok(Self { count, above })
    }

    /// Relates all pairs of `count` states.
    pub fn full(count: usize, budget: &Budget) -> Result<Self, Stop> {
        Self::of_partition(&Partition::by_key(std::iter::repeat_n((), count))?, budget)
    }

    /// Whether `lower` ≤ `upper`. In a simulation: whether `upper` simulates `lower`.
    #[inline]
    pub fn holds(&self, lower: StateId, upper: StateId) -> bool {
        self.above.contains(lower.index(), upper.index())
    }

    /// The states at or above `state`, as a [`set`].
    #[inline]
    pub fn row(&self, state: StateId) -> &[u64] {
        self.above.row(state.index())
    }

    /// The states at or above `state`, in ascending order.
    #[inline]
    pub fn above(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        set::members(self.row(state)).map(StateId::at)
    }

    /// The order between the classes of [`equivalence`](Self::equivalence).
    pub fn quotient(self, classes: &Partition, budget: &Budget) -> Result<Self, Stop> {
        if classes.is_discrete() {
            return Ok(self);
        }
        let count = classes.block_count();
        let mut above = BitMatrix::new(count, count);
        for (class, members) in classes.blocks().iter().enumerate() {
            budget.spend(self.row(members[0]).len() + set::count(self.row(members[0])))?;
            self.above(members[0]).for_each(|upper| above.insert(class, classes.of(upper).index()));
        }
        Ok(Self { count, above })
    }

    /// The classes of states that are related both ways.
    pub fn equivalence(&self) -> Result<Partition, Stop> {
        Partition::by_key(StateId::range(self.count).map(|state| self.row(state)))
    }
}

/// The greatest simulation within `within`.
///
/// `moves[p]` lists the moves that leave `p`. Each letter of a move of kind `k` must be answered by
/// a move with that letter whose kind `l` has `answers(k, l)`, which must be a preorder.
pub fn simulation(
    moves: &Rows<Move>,
    answers: impl Fn(MoveKind, MoveKind) -> bool,
    within: Preorder,
    budget: &Budget,
) -> Result<Preorder, Stop> {
    let count = moves.len();
    let reversed = moves.iter().enumerate().flat_map(|(source, row)| {
        row.iter()
            .map(move |step| (step.state.index(), Move { state: StateId::at(source), ..*step }))
    });
    let mut arrivals = Rows::grouped(count, reversed);
    (0..count).for_each(|target| arrivals[target].sort_by_key(|step| step.kind));
    let mut refiner = Refiner {
        moves,
        arrivals: &arrivals,
        answers,
        above: Candidates::new(within.above, count),
        offers: vec![0; count],
        offering: Vec::new(),
        scratch: vec![0; set::words_for(count)],
        pending: FixedBitSet::with_capacity(count),
        queue: BinaryHeap::new(),
        budget,
    };
    refiner.require_first_moves()?;
    (0..count).for_each(|state| refiner.schedule(state));
    while let Some(Reverse((_, target))) = refiner.queue.pop() {
        if refiner.pending.contains(target) {
            refiner.pending.remove(target);
            for demands in arrivals[target].chunk_by(|a, b| a.kind == b.kind) {
                refiner.require_moves_into(target, demands)?;
            }
        }
    }
    Ok(Preorder { count, above: refiner.above.into_matrix() })
}

struct Refiner<'a, F> {
    moves: &'a Rows<Move>,
    /// The moves by target, sorted by kind. `Move::state` is the source.
    arrivals: &'a Rows<Move>,
    answers: F,
    above: Candidates,
    /// For each state, the letters on which it can answer the moves at hand.
    offers: Vec<u64>,
    /// The states whose offer is not zero.
    offering: Vec<usize>,
    scratch: Vec<u64>,
    /// The states whose row has shrunk since their predecessors last saw it.
    pending: FixedBitSet,
    queue: BinaryHeap<Reverse<(usize, usize)>>,
    budget: &'a Budget,
}

impl<F: Fn(MoveKind, MoveKind) -> bool> Refiner<'_, F> {
    fn schedule(&mut self, state: usize) {
        self.pending.insert(state);
        self.queue.push(Reverse((self.above.size(state), state)));
    }

    /// Requires an answer to each move, wherever it leads. States with the same demand share the work.
    fn require_first_moves(&mut self) -> Result<(), Stop> {
        let mut demands = Vec::new();
        let mut own = Vec::new();
        for (state, row) in self.moves.iter().enumerate() {
            own.clear();
            own.extend_from_slice(row);
            own.sort_unstable_by_key(|step| step.kind);
            for same in own.chunk_by(|a, b| a.kind == b.kind) {
                demands.push((
                    same[0].kind,
                    same.iter().fold(0, |all, step| all | step.letters),
                    state,
                ));
            }
        }
        demands.sort_unstable();
        let by_kind: Vec<_> = demands.chunk_by(|a, b| a.0 == b.0).collect();
        for same_kind in &by_kind {
            self.budget.spend(by_kind.len())?;
            for answering in &by_kind {
                if (self.answers)(same_kind[0].0, answering[0].0) {
                    answering.iter().for_each(|&(_, letters, state)| {
                        offer(&mut self.offers, &mut self.offering, state, letters)
                    });
                }
            }
            for same in same_kind.chunk_by(|a, b| a.1 == b.1) {
                let letters = same[0].1;
                let one_by_one: usize =
                    same.iter().map(|&(.., state)| self.above.size(state)).sum();
                let at_once = self.offering.len() + same.len() * self.scratch.len();
                self.budget.spend(one_by_one.min(at_once))?;
                if at_once < one_by_one {
                    self.collect_offers(letters);
                    same.iter()
                        .for_each(|&(.., state)| _ = self.above.intersect(state, &self.scratch));
                } else {
                    let offers = &self.offers;
                    same.iter().for_each(|&(.., state)| {
                        _ = self.above.retain(state, |_, upper| letters & !offers[upper] == 0)
                    });
                }
            }
            self.withdraw_offers();
        }
        Ok(())
    }

    /// Requires an answer into the row of `target` to each of `demands`, the moves of one kind into it.
    fn require_moves_into(&mut self, target: usize, demands: &[Move]) -> Result<(), Stop> {
        let kind = demands[0].kind;
        // A state simulates itself, so a row of one is final.
        let open = |step: &Move| Some(self.above.size(step.state.index())).filter(|&size| size > 1);
        let candidates: usize = demands.iter().filter_map(open).sum();
        self.budget.spend(demands.len())?;
        if candidates == 0 {
            return Ok(());
        }
        // Offers come from the moves of the candidates, or from the moves into the row: take the fewer.
        let forwards = candidates * (1 + self.moves.items().len() / self.moves.len());
        let mut backwards = 0;
        let from_row = self.above.all(target, |upper| {
            backwards += 1 + self.arrivals[upper].len();
            backwards < forwards
        });
        self.budget.spend(8 + backwards.min(forwards))?;
        let Self { above, arrivals, answers, offers, offering, .. } = self;
        if from_row {
            above.all(target, |upper| {
                let fitting = arrivals[upper].iter().filter(|step| answers(kind, step.kind));
                fitting.for_each(|step| offer(offers, offering, step.state.index(), step.letters));
                true
            });
        }
        for demand in demands {
            let (source, size) = (demand.state.index(), self.above.size(demand.state.index()));
            if size == 1 {
                continue;
            }
            let at_once = self.offering.len() + self.scratch.len();
            self.budget.spend(4 + if from_row { size.min(at_once) } else { size })?;
            let shrunk = if !from_row {
                self.above.retain(source, |above, upper| {
                    let fits = |step: &&Move| {
                        above.contains(target, step.state.index())
                            && (self.answers)(kind, step.kind)
                    };
                    demand.letters
                        & !self.moves[upper]
                            .iter()
                            .filter(fits)
                            .fold(0, |all, step| all | step.letters)
                        == 0
                })
            } else if at_once < size {
                self.collect_offers(demand.letters);
                self.above.intersect(source, &self.scratch)
            } else {
                self.above.retain(source, |_, upper| demand.letters & !self.offers[upper] == 0)
            };
            if shrunk {
                self.schedule(source);
            }
        }
        self.withdraw_offers();
        Ok(())
    }

    fn withdraw_offers(&mut self) {
        self.offering.drain(..).for_each(|state| self.offers[state] = 0);
    }

    /// Sets `scratch` to the states that offer all of `letters`.
    fn collect_offers(&mut self, letters: u64) {
        self.scratch.fill(0);
        for &state in &self.offering {
            self.scratch[state / 64] |=
                u64::from(letters & !self.offers[state] == 0) << (state % 64);
        }
    }
}

#[inline]
fn offer(offers: &mut [u64], offering: &mut Vec<usize>, state: usize, letters: u64) {
    if offers[state] == 0 {
        offering.push(state);
    }
    offers[state] |= letters;
}
