//! The search for automata that need no subsets: the product with a deterministic one, breadth first.

use omega_core::batch::BATCH;
use omega_core::{Automaton, Budget, Id, Interner, Key, StateId, Stop, SymbolId};
use smallvec::SmallVec;

use super::{Arrival, PairId, word_to};
use crate::answer::Goals;
use crate::{Answer, Nfa, Side};

/// A state of each automaton, or `None` for one that has no run on the word.
type Pair = [Option<StateId>; 2];

pub(crate) struct Lockstep<'a> {
    automata: [&'a Nfa; 2],
    goals: Goals,
    pairs: Interner<PairId, Packed>,
    arrivals: Vec<Arrival>,
    expanded: usize,
    found: Vec<(Packed, Key, Arrival)>,
}

/// A [`Pair`] in half the space.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Packed([u32; 2]);

impl Packed {
    fn new(pair: Pair) -> Self {
        Self(pair.map(|state| state.map_or(u32::MAX, Id::raw)))
    }

    fn pair(self) -> Pair {
        self.0.map(|raw| (raw != u32::MAX).then(|| StateId::from_raw(raw)))
    }
}

impl<'a> Lockstep<'a> {
    /// `None` unless each automaton that is to include the other is deterministic.
    pub fn new(automata: [&'a Nfa; 2], goals: Goals) -> Option<Self> {
        let [left, right] = automata;
        let applies = (!goals.contains(Side::Left) || right.is_deterministic())
            && (!goals.contains(Side::Right) || left.is_deterministic());
        let (pairs, arrivals, found) = Default::default();
        let mut search =
            applies.then_some(Self { automata, goals, pairs, arrivals, expanded: 0, found })?;
        search.offer(left.initial().iter().copied(), right.initial().iter().copied(), None);
        Some(search)
    }

    /// Queues the pairs of these states. A side that has none is `None` in them.
    #[inline]
    fn offer(
        &mut self,
        left: impl ExactSizeIterator<Item = StateId> + Clone,
        right: impl ExactSizeIterator<Item = StateId> + Clone,
        arrival: Arrival,
    ) {
        let mut push = |pair| {
            let pair = Packed::new(pair);
            self.found.push((pair, self.pairs.key(&pair), arrival));
        };
        if right.len() == 0 && self.goals.contains(Side::Left) {
            left.for_each(|one| push([Some(one), None]));
        } else if left.len() == 0 && self.goals.contains(Side::Right) {
            right.for_each(|other| push([None, Some(other)]));
        } else {
            left.for_each(|one| right.clone().for_each(|other| push([Some(one), Some(other)])));
        }
    }

    /// Deals with a batch of pairs, and gives the answer once there is one.
    pub fn step(&mut self, budget: &Budget) -> Result<Option<Answer<SymbolId>>, Stop> {
        let (automata, goals) = (self.automata, self.goals);
        budget.spend(8 + 12 * self.found.len())?;
        for (packed, key, arrival) in self.found.drain(..) {
            let id = self.pairs.intern_keyed(key, packed)?;
            if id.index() < self.arrivals.len() {
                continue;
            }
            self.arrivals.push(arrival);
            budget.check_states(self.arrivals.len())?;
            let accepts = [0, 1].map(|side| {
                packed.pair()[side].is_some_and(|state| automata[side].is_accepting(&state))
            });
            let side = if accepts[0] { Side::Left } else { Side::Right };
            if accepts[0] != accepts[1] && goals.contains(side) {
                let word = word_to(id, |pair| self.arrivals[pair.index()]);
                return Ok(Some(Answer::new(Some(word), side, 0)));
            }
        }
        if self.expanded == self.pairs.len() {
            return Ok(Some(Answer::new(None, Side::Left, 0)));
        }
        let waiting = (self.expanded..self.pairs.len()).take(BATCH).map(PairId::at);
        let rows = waiting.map(|id| {
            let pair = self.pairs[id].pair();
            let row = |side: usize| pair[side].map(|q| automata[side].rows().fetch(q.index()));
            (id, [0, 1].map(|side| row(side).unwrap_or_default()))
        });
        for (id, mut rows) in rows.collect::<SmallVec<[_; BATCH]>>() {
            self.expanded += 1;
            budget.spend(rows[0].len() + rows[1].len())?;
            while let Some(symbol) = rows.iter().filter_map(|row| Some(row.first()?.0)).min() {
                let [left, right] = rows.each_mut().map(|row| {
                    let on_symbol;
                    (on_symbol, *row) =
                        row.split_at(row.iter().take_while(|edge| edge.0 == symbol).count());
                    on_symbol.iter().map(|edge| edge.1)
                });
                self.offer(left, right, Some((id, symbol)));
            }
        }
        Ok(None)
    }

    /// The number of pairs met so far.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }
}
