//! Partitions of states, and their refinement by signatures: bisimulation for any kind of edge.
//!
//! Source: Jacobs and Wißmann, "Fast coalgebraic bisimilarity minimization", POPL 2023.
//! When a block splits, its largest part keeps the id, and only the predecessors of the other parts
//! are signed again. So a state changes its block at most log n times. While the blocks multiply,
//! nearly all states are signed again anyway, and plain sweeps in the order of memory do that faster.

use std::borrow::Borrow;
use std::hash::Hash;
use std::ops::Range;

use crate::batch::BATCH;
use crate::hash::HashMap;
use crate::{Budget, Id, Interner, Rows, SliceInterner, StateId, Stop};

/// How many sweeps that gain little may follow once most states are alone.
const CHEAP_SWEEPS: usize = 4;

/// A partition of `0..count`. Blocks are numbered by their first members, and are the states of
/// the quotient.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    block: Vec<StateId>,
    block_count: usize,
}

impl Partition {
    /// Puts states with equal keys together. `keys` has one for each state.
    pub fn by_key<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Result<Self, Stop> {
        let mut distinct = Interner::default();
        let block = keys.into_iter().map(|key| distinct.intern(key)).collect::<Result<_, _>>()?;
        Ok(Self { block, block_count: distinct.len() })
    }

    /// Each of `count` states alone.
    pub fn discrete(count: usize) -> Self {
        Self { block: StateId::range(count).collect(), block_count: count }
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// Whether every state is alone in its block.
    pub fn is_discrete(&self) -> bool {
        self.block_count == self.block.len()
    }

    /// The block of `state`.
    #[inline]
    pub fn of(&self, state: StateId) -> StateId {
        self.block[state.index()]
    }

    /// The block of each state.
    #[inline]
    pub fn as_slice(&self) -> &[StateId] {
        &self.block
    }

    /// The members of each block, in ascending order.
    pub fn blocks(&self) -> Rows<StateId> {
        let members =
            self.block.iter().enumerate().map(|(state, block)| (block.index(), StateId::at(state)));
        Rows::grouped(self.block_count, members)
    }

    /// The coarsest refinement in which the states of a block have equal signatures.
    ///
    /// `sign(state, blocks, out)` writes the signature in a canonical form, given the block of every
    /// state. It must depend on the block of `other` only if `predecessors[other]` lists `state`.
    pub fn refine<T: Copy + Eq + Hash>(
        &self,
        predecessors: &Rows<StateId>,
        sign: impl FnMut(StateId, &[StateId], &mut Vec<T>) -> Result<(), Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        self.refine_lazily(|| predecessors, sign, budget)
    }

    /// Like [`refine`](Self::refine), with predecessors that are computed only if they are needed.
    #[doc(hidden)]
    pub fn refine_lazily<T: Copy + Eq + Hash, P: Borrow<Rows<StateId>>>(
        &self,
        predecessors: impl FnOnce() -> P,
        mut sign: impl FnMut(StateId, &[StateId], &mut Vec<T>) -> Result<(), Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut before, mut swept) = (self.block_count, self.sweep(&mut sign, budget)?);
        // A sweep signs no state that is alone, so the last few blocks are cheap to split too.
        let mut cheap_sweeps = 0..CHEAP_SWEEPS;
        while swept.block_count > before && !swept.is_discrete() {
            let is_nearly_discrete = 8 * swept.block_count > 7 * swept.block.len();
            if 4 * swept.block_count <= 5 * before
                && !(is_nearly_discrete && cheap_sweeps.next().is_some())
            {
                return swept.split_stale(predecessors().borrow(), sign, budget);
            }
            (before, swept) = (swept.block_count, swept.sweep(&mut sign, budget)?);
        }
        Ok(swept)
    }

    fn split_stale<T: Copy + Eq + Hash>(
        &self,
        predecessors: &Rows<StateId>,
        mut sign: impl FnMut(StateId, &[StateId], &mut Vec<T>) -> Result<(), Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut refiner = Refiner::new(self);
        let mut signature = Vec::new();
        let mut signed: Vec<(StateId, StateId)> = Vec::new();
        let mut moved = Vec::new();
        while !refiner.pending.is_empty() {
            // A round splits all pending blocks before it spreads the news, which saves signatures.
            for block in std::mem::take(&mut refiner.pending) {
                let Block { span, stale } = refiner.blocks[block.index()].clone();
                // The states that are not stale share one signature, so the first stands for all.
                let to_sign = span.start..span.end.min(span.start + stale + 1);
                let mut signatures = SliceInterner::<StateId, T>::default();
                signed.clear();
                for &state in refiner.order[to_sign].iter().rev() {
                    signature.clear();
                    sign(state, &refiner.block, &mut signature)?;
                    budget.spend(8 + 2 * signature.len())?;
                    signed.push((signatures.intern(&signature)?, state));
                }
                refiner.blocks[block.index()].stale = 0;
                if signatures.len() > 1 {
                    refiner.split(block, &mut signed, &mut moved);
                }
            }
            for (state, block) in moved.drain(..) {
                refiner.block[state.index()] = block;
                refiner.news.push(state);
            }
            while let Some(state) = refiner.news.pop() {
                budget.spend(predecessors[state.index()].len())?;
                predecessors[state.index()].iter().for_each(|&before| refiner.make_stale(before));
            }
        }
        let mut numbers = vec![None; refiner.blocks.len()];
        let mut fresh = StateId::range(numbers.len());
        let renumber = |old: &StateId| {
            *numbers[old.index()].get_or_insert_with(|| fresh.next().unwrap_or_default())
        };
        let block = refiner.block.iter().map(renumber).collect();
        Ok(Self { block, block_count: refiner.blocks.len() })
    }

    /// Splits each block by the signatures of its states, once.
    fn sweep<T: Copy + Eq + Hash>(
        &self,
        mut sign: impl FnMut(StateId, &[StateId], &mut Vec<T>) -> Result<(), Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut sizes = vec![0_u8; self.block_count];
        for block in &self.block {
            sizes[block.index()] = sizes[block.index()].saturating_add(1);
        }
        let (mut signatures, mut signature) = (SliceInterner::<StateId, T>::default(), Vec::new());
        // The old and the new block of the first state with each signature. Few have a second old one.
        let (mut first, mut others) = (Vec::new(), HashMap::default());
        let mut next = Self { block: Vec::with_capacity(self.block.len()), block_count: 0 };
        let (mut batch, mut ids) = (Rows::default(), Vec::new());
        let is_shared = |block: &StateId| sizes[block.index()] > 1;
        for blocks in self.block.chunks(BATCH) {
            batch.clear();
            for (at, _) in blocks.iter().enumerate().filter(|(_, block)| is_shared(block)) {
                signature.clear();
                sign(StateId::at(next.block.len() + at), &self.block, &mut signature)?;
                budget.spend(8 + 2 * signature.len())?;
                batch.push_row(signature.iter().copied());
            }
            signatures.intern_all(&batch, &mut ids)?;
            let mut ids = ids.drain(..);
            for &old in blocks {
                let mut new = StateId::at(next.block_count);
                if is_shared(&old)
                    && let Some(signed) = ids.next()
                {
                    match first.get(signed.index()) {
                        None => first.push((old, new)),
                        Some(&(same, known)) if same == old => new = known,
                        Some(_) => new = *others.entry((old, signed)).or_insert(new),
                    }
                }
                next.block_count = next.block_count.max(new.index() + 1);
                next.block.push(new);
            }
        }
        budget.spend(self.block.len())?;
        Ok(next)
    }
}

#[derive(Clone)]
struct Block {
    /// Its part of `Refiner::order`.
    span: Range<usize>,
    /// How many states, at the start of the span, may have a new signature.
    stale: usize,
}

struct Refiner {
    block: Vec<StateId>,
    blocks: Vec<Block>,
    order: Vec<StateId>,
    position: Vec<usize>,
    /// The blocks with stale states.
    pending: Vec<StateId>,
    /// The states whose block has changed in this round.
    news: Vec<StateId>,
}

impl Refiner {
    fn new(partition: &Partition) -> Self {
        let members = partition.blocks();
        let order = members.items().to_vec();
        let mut position = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, state)| position[state.index()] = at);
        let all_stale = |block| Block { span: members.span(block), stale: members[block].len() };
        Self {
            block: partition.block.clone(),
            blocks: (0..members.len()).map(all_stale).collect(),
            order,
            position,
            pending: StateId::range(members.len())
                .filter(|block| members[block.index()].len() > 1)
                .collect(),
            news: Vec::new(),
        }
    }

    fn make_stale(&mut self, state: StateId) {
        let id = self.block[state.index()];
        let block = &mut self.blocks[id.index()];
        let (at, boundary) = (self.position[state.index()], block.span.start + block.stale);
        if at < boundary || block.span.len() == 1 {
            return;
        }
        if block.stale == 0 {
            self.pending.push(id);
        }
        block.stale += 1;
        self.order.swap(at, boundary);
        self.position[self.order[at].index()] = at;
        self.position[state.index()] = boundary;
    }

    /// Splits `block` by the `(signature, state)` pairs of its first states. The remaining states
    /// have signature 0. Appends each state that gets a new block to `moved`.
    fn split(
        &mut self,
        block: StateId,
        signed: &mut [(StateId, StateId)],
        moved: &mut Vec<(StateId, StateId)>,
    ) {
        let span = self.blocks[block.index()].span.clone();
        signed.sort_unstable_by_key(|&(signature, _)| std::cmp::Reverse(signature));
        for (at, &(_, state)) in span.clone().zip(signed.iter()) {
            self.order[at] = state;
            self.position[state.index()] = at;
        }
        let mut start = span.start;
        let parts = signed.chunk_by(|a, b| a.0 == b.0).map(|part| {
            let end = if part[0].0.index() == 0 { span.end } else { start + part.len() };
            std::mem::replace(&mut start, end)..end
        });
        let mut largest = span.start..span.start;
        for mut part in parts {
            if part.len() > largest.len() {
                std::mem::swap(&mut part, &mut largest);
            }
            if !part.is_empty() {
                let id = StateId::at(self.blocks.len());
                moved.extend(self.order[part.clone()].iter().map(|&state| (state, id)));
                self.blocks.push(Block { span: part, stale: 0 });
            }
        }
        self.blocks[block.index()].span = largest;
    }
}
