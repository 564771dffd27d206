//! Automata as tables.

use omega_core::set::FixedBitSet;
use omega_core::{Automaton, Explicit, Id, Rows, State, StateId, Symbol, SymbolId};

/// A symbol, and the state that it leads to.
pub type Edge = (SymbolId, StateId);

/// A source, a symbol and a target.
pub type Transition = (StateId, SymbolId, StateId);

/// A finite automaton whose states and symbols are numbers.
///
/// Automata that are compared must number their symbols alike, as those of one
/// [`Collection`](crate::Collection) do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nfa {
    initial: Vec<StateId>,
    accepting: FixedBitSet,
    edges: Rows<Edge>,
}

impl Nfa {
    /// An automaton with at least `states` states, and with every state that the other arguments
    /// name. Order and repetition do not matter.
    pub fn new(
        states: usize,
        initial: &[StateId],
        accepting: &[StateId],
        transitions: &[Transition],
    ) -> Self {
        let ends = transitions.iter().map(|&(source, _, target)| source.max(target));
        let last = ends.chain(initial.iter().chain(accepting).copied()).max();
        let states = states.max(last.map_or(0, |state| state.index() + 1));
        let by_source = transitions.iter().map(|&(source, on, to)| (source.index(), (on, to)));
        let mut edges = Rows::grouped(states, by_source);
        let mut repeats = false;
        for state in 0..states {
            sort_edges(&mut edges[state]);
            repeats |= edges[state].windows(2).any(|pair| pair[0] == pair[1]);
        }
        if repeats {
            edges = edges.iter().map(|row| row.chunk_by(Edge::eq).map(|same| same[0])).collect();
        }
        let mut initial = initial.to_vec();
        initial.sort_unstable();
        initial.dedup();
        let mut accepting: FixedBitSet = accepting.iter().map(|state| state.index()).collect();
        accepting.grow(states);
        Self { initial, accepting, edges }
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.edges.len()
    }

    /// The number of transitions.
    pub fn transition_count(&self) -> usize {
        self.edges.items().len()
    }

    /// The initial states, in ascending order.
    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    /// The accepting states, in ascending order.
    pub fn accepting(&self) -> impl Iterator<Item = StateId> + Clone {
        StateId::range(self.state_count()).filter(|state| self.is_accepting(state))
    }

    /// The edges that leave `state`, in ascending order.
    #[inline]
    pub fn edges(&self, state: StateId) -> &[Edge] {
        &self.edges[state.index()]
    }

    /// All transitions, in ascending order.
    pub fn transitions(&self) -> impl Iterator<Item = Transition> + Clone {
        StateId::range(self.state_count())
            .flat_map(|source| self.edges(source).iter().map(move |&(on, to)| (source, on, to)))
    }

    /// Whether no word has two runs.
    pub(crate) fn is_deterministic(&self) -> bool {
        let has_choice = |row: &[Edge]| row.windows(2).any(|pair| pair[0].0 == pair[1].0);
        self.initial.len() <= 1 && !self.edges.iter().any(has_choice)
    }

    /// The automaton with only the edges whose symbol is `kept`.
    pub(crate) fn restricted(&self, kept: impl Fn(SymbolId) -> bool) -> Self {
        let edges = self.edges.iter().map(|row| row.iter().copied().filter(|edge| kept(edge.0)));
        Self {
            initial: self.initial.clone(),
            accepting: self.accepting.clone(),
            edges: edges.collect(),
        }
    }

    pub(crate) fn rows(&self) -> &Rows<Edge> {
        &self.edges
    }
}

impl Automaton for Nfa {
    type State = StateId;
    type Symbol = SymbolId;

    fn initial_states(&self) -> impl Iterator<Item = StateId> {
        self.initial.iter().copied()
    }

    fn symbols(&self, from: &StateId, out: &mut Vec<SymbolId>) {
        out.extend(by_symbol(self.edges(*from)).map(|same| same[0].0));
    }

    fn successors(&self, from: &StateId, on: &SymbolId, out: &mut Vec<StateId>) {
        out.extend(targets(self.edges(*from), *on));
    }

    fn is_accepting(&self, state: &StateId) -> bool {
        self.accepting.contains(state.index())
    }
}

#[inline]
pub(crate) fn sort_edges(row: &mut [Edge]) {
    row.sort_unstable_by_key(|&(on, to)| u64::from(on.raw()) << 32 | u64::from(to.raw()));
}

/// The runs of one symbol in a row that is sorted by symbol.
#[inline]
pub(crate) fn by_symbol(row: &[Edge]) -> impl Iterator<Item = &[Edge]> {
    row.chunk_by(|a, b| a.0 == b.0)
}

/// Where `symbol` leads in a row that is sorted by symbol.
#[inline]
pub(crate) fn targets(row: &[Edge], symbol: SymbolId) -> impl Iterator<Item = StateId> {
    let rest = &row[row.partition_point(|edge| edge.0 < symbol)..];
    rest.iter().take_while(move |edge| edge.0 == symbol).map(|edge| edge.1)
}

/// The edges turned round. The rows are not sorted.
pub(crate) fn transposed(edges: &Rows<Edge>) -> Rows<Edge> {
    let turned = edges.iter().enumerate().flat_map(|(source, row)| {
        row.iter().map(move |&(on, to)| (to.index(), (on, StateId::from_raw(source as u32))))
    });
    Rows::grouped(edges.len(), turned)
}

/// Keeps the ids. To compare two automata, explore the second over the alphabet of the first, with
/// [`Explicit::explore_over`].
impl<S: State, Y: Symbol> From<&Explicit<S, Y>> for Nfa {
    fn from(explicit: &Explicit<S, Y>) -> Self {
        let states = StateId::range(explicit.states().len());
        let mut accepting = FixedBitSet::with_capacity(states.len());
        accepting
            .extend(states.clone().filter(|state| explicit.is_accepting(state)).map(Id::index));
        let edges = states.map(|state| explicit.transitions(state).iter().copied()).collect();
        Self { initial: explicit.initial_states().collect(), accepting, edges }
    }
}
