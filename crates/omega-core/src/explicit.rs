//! Materialising: the reachable part of any on-the-fly automaton, as tables.

use crate::batch::BATCH;
use crate::set::FixedBitSet;
use crate::{Automaton, Budget, Id, Interner, Rows, State, StateId, Stop, Symbol, SymbolId};

/// An automaton with dense ids, which remembers the state `S` and the symbol `Y` behind each.
#[derive(Clone, Debug)]
pub struct Explicit<S, Y> {
    states: Interner<StateId, S>,
    symbols: Interner<SymbolId, Y>,
    initial_count: usize,
    /// Each row is sorted, and holds no pair twice.
    transitions: Rows<(SymbolId, StateId)>,
    accepting: FixedBitSet,
}

impl<S: State, Y: Symbol> Explicit<S, Y> {
    /// Explores `automaton` breadth first. The alphabet is every symbol that a state offers.
    pub fn explore(
        automaton: &impl Automaton<State = S, Symbol = Y>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        Self::explore_over(automaton, [], budget)
    }

    /// Like [`explore`](Self::explore), with `alphabet` as the first symbols, used or not.
    pub fn explore_over(
        automaton: &impl Automaton<State = S, Symbol = Y>,
        alphabet: impl IntoIterator<Item = Y>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        Self::explore_part(automaton, alphabet, usize::MAX, budget)
    }

    /// Like [`explore_over`](Self::explore_over), where only the first `limit` states get their
    /// transitions. The result is whole if it has no more states than that.
    #[doc(hidden)]
    pub fn explore_part(
        automaton: &impl Automaton<State = S, Symbol = Y>,
        alphabet: impl IntoIterator<Item = Y>,
        limit: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut states = Interner::<StateId, S>::default();
        let mut symbols = Interner::<SymbolId, Y>::default();
        for symbol in alphabet {
            symbols.intern(symbol)?;
        }
        for state in automaton.initial_states() {
            states.intern(state)?;
            budget.check_states(states.len())?;
        }
        let initial_count = states.len();
        let mut transitions = Rows::default();
        let (mut offered, mut targets, mut row) = (Vec::new(), Vec::new(), Vec::new());
        let (mut found, mut degrees) = (Vec::new(), Vec::new());
        while transitions.len() < states.len() {
            // Several states at a time, so that the lookups of their targets overlap.
            for from in (transitions.len()..states.len()).take(BATCH) {
                let (state, before) = (&states[StateId::at(from)], found.len());
                if from < limit {
                    automaton.symbols(state, &mut offered);
                }
                for symbol in offered.drain(..) {
                    automaton.successors(state, &symbol, &mut targets);
                    budget.spend(8 * (1 + targets.len()))?;
                    let symbol = symbols.intern(symbol)?;
                    found.extend(targets.drain(..).map(|to| (symbol, states.key(&to), to)));
                }
                degrees.push(found.len() - before);
                if found.len() >= BATCH {
                    break;
                }
            }
            states.check_room(found.len(), budget)?;
            let mut found = found.drain(..);
            for degree in degrees.drain(..) {
                for (symbol, key, target) in found.by_ref().take(degree) {
                    row.push((symbol, states.intern_keyed(key, target)?));
                }
                budget.check_states(states.len())?;
                row.sort_unstable();
                row.dedup();
                transitions.push_row(row.drain(..));
            }
        }
        let mut accepting = FixedBitSet::with_capacity(states.len());
        for (index, state) in states.iter().enumerate() {
            accepting.set(index, automaton.is_accepting(state));
        }
        automaton.status()?;
        Ok(Self { states, symbols, initial_count, transitions, accepting })
    }

    /// The states, by id.
    pub fn states(&self) -> &Interner<StateId, S> {
        &self.states
    }

    /// The symbols, by id.
    pub fn alphabet(&self) -> &Interner<SymbolId, Y> {
        &self.symbols
    }

    /// The transitions that leave `from`, sorted by symbol and then by target.
    pub fn transitions(&self, from: StateId) -> &[(SymbolId, StateId)] {
        &self.transitions[from.index()]
    }
}

impl<S: State, Y: Symbol> Automaton for Explicit<S, Y> {
    type State = StateId;
    type Symbol = Y;

    fn initial_states(&self) -> impl Iterator<Item = StateId> {
        StateId::range(self.initial_count)
    }

    fn symbols(&self, from: &StateId, out: &mut Vec<Y>) {
        let by_symbol = self.transitions(*from).chunk_by(|a, b| a.0 == b.0);
        out.extend(by_symbol.map(|group| self.symbols[group[0].0].clone()));
    }

    fn successors(&self, from: &StateId, on: &Y, out: &mut Vec<StateId>) {
        let Some(on) = self.symbols.get(on) else { return };
        let row = self.transitions(*from);
        let rest = &row[row.partition_point(|&(symbol, _)| symbol < on)..];
        out.extend(rest.iter().take_while(|&&(symbol, _)| symbol == on).map(|&(_, target)| target));
    }

    fn is_accepting(&self, state: &StateId) -> bool {
        self.accepting.contains(state.index())
    }
}
