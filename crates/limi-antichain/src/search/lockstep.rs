//! The search where no subsets arise: the product with a deterministic right side, breadth first.

use omega_core::batch::BATCH;
use omega_core::{Automaton, Budget, Id, Interner, Key, Stop};

use super::{PairId, word_to};

/// The right state is `None` once the right side has no run on the word.
type Pair<L, R> = (<L as Automaton>::State, Option<<R as Automaton>::State>);
type Arrival<L> = Option<(PairId, <L as Automaton>::Symbol)>;

/// How far a [`Lockstep`] has come.
pub(crate) enum Stride<Y> {
    Running,
    /// With a shortest counterexample, if there is any.
    Answered(Option<Vec<Y>>),
    /// The right side has two runs on some word, so the search is of no use.
    Branched,
}

pub(crate) struct Lockstep<L: Automaton, R: Automaton> {
    left: L,
    right: R,
    pairs: Interner<PairId, Pair<L, R>>,
    arrivals: Vec<Arrival<L>>,
    /// The number of pairs that are expanded, once it has begun.
    expanded: Option<usize>,
    found: Vec<(Key, Pair<L, R>, Arrival<L>)>,
    symbols: Vec<L::Symbol>,
    targets: (Vec<L::State>, Vec<R::State>),
}

impl<L: Automaton, R: Automaton<Symbol = L::Symbol>> Lockstep<L, R> {
    pub fn new(left: L, right: R) -> Self {
        let (pairs, arrivals, expanded, found, symbols, targets) = Default::default();
        Self { left, right, pairs, arrivals, expanded, found, symbols, targets }
    }

    /// Deals with a batch of pairs. `fetch` hears of each a little before its turn.
    pub fn step(
        &mut self,
        fetch: impl Fn(&L, &R, &Pair<L, R>),
        budget: &Budget,
    ) -> Result<Stride<L::Symbol>, Stop> {
        let stride =
            if self.expand(fetch, budget)? { self.admit(budget)? } else { Stride::Branched };
        self.left.status().and(self.right.status()).map(|()| stride)
    }

    /// Fills `found` with the next pairs, unless the right side branches.
    fn expand(
        &mut self,
        fetch: impl Fn(&L, &R, &Pair<L, R>),
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let Self { left, right, pairs, expanded, found, symbols, targets, .. } = self;
        let mut offer = |(lefts, rights): &mut (Vec<_>, Vec<_>), arrival: Arrival<L>| {
            let other = rights.pop();
            let pair = |one| (one, other.clone());
            found.extend(lefts.drain(..).map(pair).map(|to| (pairs.key(&to), to, arrival.clone())));
            rights.is_empty()
        };
        let Some(expanded) = expanded else {
            *expanded = Some(0);
            targets.1.extend(right.initial_states().take(2));
            for state in left.initial_states() {
                budget.spend(16)?;
                targets.0.push(state);
                budget.check_states(targets.0.len())?;
            }
            return Ok(offer(targets, None));
        };
        let batch = (*expanded..pairs.len()).take(BATCH).map(PairId::at);
        batch.clone().for_each(|id| fetch(left, right, &pairs[id]));
        for id in batch {
            let (one, other) = &pairs[id];
            left.symbols(one, symbols);
            for symbol in symbols.drain(..) {
                left.successors(one, &symbol, &mut targets.0);
                other.iter().for_each(|other| right.successors(other, &symbol, &mut targets.1));
                budget.spend(4 + 10 * targets.0.len())?;
                if !offer(targets, Some((id, symbol))) {
                    return Ok(false);
                }
            }
            *expanded += 1;
        }
        Ok(true)
    }

    fn admit(&mut self, budget: &Budget) -> Result<Stride<L::Symbol>, Stop> {
        budget.spend(8)?;
        for (key, pair, arrival) in self.found.drain(..) {
            let id = self.pairs.intern_keyed(key, pair)?;
            if id.index() < self.arrivals.len() {
                continue;
            }
            self.arrivals.push(arrival);
            budget.check_states(self.arrivals.len())?;
            let (one, other) = &self.pairs[id];
            if self.left.is_accepting(one) && !other.iter().any(|q| self.right.is_accepting(q)) {
                let word = word_to(id, |pair| self.arrivals[pair.index()].clone());
                return Ok(Stride::Answered(Some(word)));
            }
        }
        let is_done = self.expanded == Some(self.pairs.len());
        Ok(if is_done { Stride::Answered(None) } else { Stride::Running })
    }

    /// The number of pairs met so far.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }
}
